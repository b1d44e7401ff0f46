"""A suite's ledger: every verified result, each with the fingerprint of its inputs."""

import hashlib
import json
import shlex
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mazeclaims.audit.inputs import Fingerprints
from mazeclaims.audit.inventory import Claim, read_claims, roles
from mazeclaims.audit.results import LeftOut, Result
from mazeclaims.errors import InputError
from mazeclaims.schema import convert, to_table
from mazeclaims.storage import digest, read_document, write_atomically
from mazeclaims.suites import DEFAULT, Suite, read_suite, shipped_suites

FORMAT = 2
AUDIT = "python3 noxfile.py -s claims"
RECORD = f"{AUDIT} -- --record"
ONE_LINE_DEPTH = 6  # that of a value, a seed or a control


def audit_command(suite: str, options: str) -> str:
    """What to type to audit a suite, given by its name or its file."""
    chosen = "" if suite == DEFAULT else f"--suite {shlex.quote(suite)} "
    return f"{AUDIT} -- {chosen}{options}"


def _layout(node: Any, depth: int = 0) -> str:
    """JSON with one line for each value, seed and control, so that diffs can be read."""
    if depth == ONE_LINE_DEPTH or not node or not isinstance(node, dict | list):
        return json.dumps(node, separators=(",", ":"), allow_nan=False)
    if isinstance(node, list):
        rows, brackets = [_layout(child, depth + 1) for child in node], "[]"
    else:
        rows = [f"{json.dumps(key)}: {_layout(child, depth + 1)}" for key, child in node.items()]
        brackets = "{}"
    inside = ",\n".join(" " * (depth + 1) + row for row in rows)
    return f"{brackets[0]}\n{inside}\n{' ' * depth}{brackets[1]}"


def _seal(document: Mapping[str, Any]) -> str:
    if document["format"] == 1:
        return digest([document.get(key) for key in ("claims", "hashes", "stimuli")])
    # The order of keys counts, since it says which reading and which value come first.
    content = {key: part for key, part in document.items() if key != "seal"}
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()


@dataclass(frozen=True)
class Ledger:
    results: dict[str, Result]
    left_out: dict[str, LeftOut] = field(default_factory=dict)  # each other claim
    libraries: dict[str, str] = field(default_factory=dict)  # of the last audit that wrote it

    @property
    def outcomes(self) -> dict[str, Result | LeftOut]:
        return {**self.results, **self.left_out}

    @classmethod
    def read(cls, path: Path, suite: str = DEFAULT) -> "Ledger":
        """Refuses a file that anything but an audit has changed.

        Format 1 had one set of hashes for all claims. Its results are read without fingerprints,
        so they count as stale until an audit has confirmed them.
        """
        record = audit_command(suite, "--record")
        if not path.exists():
            raise InputError(f"{path} is missing; run `{record}`")
        try:
            document = read_document(path, FORMAT)
            if document.get("seal") != _seal(document):
                raise InputError(f"{path} was edited by hand")
            return cls(
                convert(dict[str, Result], document.get("claims"), f"{path}: claims"),
                convert(dict[str, LeftOut], document.get("left_out", {}), f"{path}: left_out"),
                convert(dict[str, str], document.get("libraries", {}), f"{path}: libraries"),
            )
        except InputError as error:
            raise InputError(f"{error}; restore it, or record every claim: `{record}`") from None

    def write(self, path: Path) -> None:
        document = {
            "format": FORMAT,
            "libraries": self.libraries,
            "claims": to_table(self.results),
            "left_out": to_table(self.left_out),
        }
        write_atomically(path, (_layout({"seal": _seal(document), **document}) + "\n").encode())

    def stale(self, claims: Mapping[str, Claim], fingerprints: Fingerprints) -> dict[str, str]:
        """The claims whose result did not come from today's inputs, each with the reason."""
        known = self.outcomes
        reasons = {name: fingerprints.why_stale(c, known.get(name)) for name, c in claims.items()}
        return {name: reason for name, reason in reasons.items() if reason}

    def refuse_leftovers(self, claims: Mapping[str, Claim], suite: str) -> None:
        if extra := sorted(self.results.keys() - claims.keys()):
            remedy = audit_command(suite, "--record --stale")
            raise InputError(f"no claim is left for {', '.join(extra)}; run `{remedy}`")

    def verify(self, claims: Mapping[str, Claim], fingerprints: Fingerprints) -> None:
        suite = fingerprints.suite.name
        self.refuse_leftovers(claims, suite)
        by_reason = defaultdict(list)
        for name, reason in self.stale(claims, fingerprints).items():
            by_reason[reason].append(name)
        if by_reason:
            listed = "; ".join(f"{', '.join(names)} ({why})" for why, names in by_reason.items())
            raise InputError(f"stale claims: {listed}; run `{audit_command(suite, '--stale')}`")


def _with_ledger(name: str, claims_folder: Path) -> tuple[Suite, Ledger]:
    suite = read_suite(name, claims_folder, roles(read_claims(claims_folder).values()))
    if suite.ledger is None:
        raise InputError(f"the suite {name} names no ledger")
    return suite, Ledger.read(suite.ledger, name)


def default_ledger(claims_folder: Path) -> Ledger:
    """That of the suite which the paper is about."""
    return _with_ledger(DEFAULT, claims_folder)[1]


def shipped_ledgers(claims_folder: Path) -> list[tuple[Suite, Ledger]]:
    """Each shipped suite with its ledger, the default first."""
    return [_with_ledger(name, claims_folder) for name in shipped_suites(claims_folder)]
