"""A claim's fingerprint: a hash of every input on which its result depends.

A result is *stale* if the ledger holds another fingerprint for it than today's inputs give.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from mazeclaims._util.codehash import Closure, CodeHasher, file_hash
from mazeclaims._util.errors import InputError
from mazeclaims._util.schema import to_table
from mazeclaims._util.storage import digest
from mazeclaims.audit.claim_parser import Claim, preludes, without_terms
from mazeclaims.audit.ledger.file import Ledger
from mazeclaims.audit.project import SETTINGS, Project
from mazeclaims.audit.results import Inputs, LeftOut, Result
from mazeclaims.audit.staleness import libraries
from mazeclaims.audit.staleness.data_files import data_files
from mazeclaims.audit.suite import Suite

HASH_LENGTH = 16
MOST_SUMMARISED = 200  # data files that a ledger lists one by one
MOST_NAMED = 8  # of the stale claims, for each reason
# What runs a test, and what then judges and keeps its result.
MEASURING, KEEPING = "mazeclaims.audit.running.worker", "mazeclaims.audit.session"
# The parts of a claim that its fingerprint omits. Every audit checks the expected verdicts itself.
BEAR_ON_NOTHING = {"verdict", "discrimination", "also", "caveat", "quoted"}
FACTS_OF_CONTROLS = "discrimination", "isolates", "vacuous"


def required_versions(project: Project) -> libraries.Versions:
    """Return the library versions that a recorded result must come from: the pins, if any."""
    pins = project.settings.pins
    return libraries.pinned(project.folder / pins) if pins else libraries.installed


def _claims_files(project: Project) -> list[Path]:
    names = dict.fromkeys(claim.file for claim in project.claims.values())
    return [project.folder / name for name in names]


def _closures(project: Project) -> Callable[..., Closure]:
    """Return ``CodeHasher.closure`` for a project's code, which it reads only once."""
    trims = dict.fromkeys(_claims_files(project), without_terms)
    return cache(CodeHasher([project.folder, *project.search], trims).closure)


class Fingerprints:
    """Works out the fingerprints of one suite's claims.

    It reads each file once, so make a new one to notice an edit. It never runs a test, and so needs
    none of the libraries that the tests use.
    """

    def __init__(
        self,
        project: Project,
        suite: Suite,
        versions: libraries.Versions,
        closure: Callable[..., Closure] | None = None,  # from `_closures`, to share among suites
    ) -> None:
        self.project, self.suite, self.versions = project, suite, versions
        self._claims_files = _claims_files(project)
        self._closure = closure or _closures(project)
        self._preludes = cache(preludes)
        self._measuring = cache(self._code_for)
        self._libraries = cache(self._versions_for)
        self._measurements: dict[str, tuple[Claim, Inputs | None]] = {}  # by the claim's id
        self._checkpoints = cache(suite.checkpoints)
        self._data_beside = cache(self._hash_data_beside)
        # Whether one process measures every claims file, which is quicker and needs no ledger.
        self.shares_a_process = project.is_pure and suite.ledger is None

    @cached_property
    def data_files(self) -> dict[str, Path]:
        """The files that count for every claim, by their paths from the project's root."""
        own = [self.suite.ledger] if self.suite.ledger else []
        return data_files(self.project, [*self.project.ledger_files, *own])

    @cached_property
    def _data_hashes(self) -> dict[str, str]:
        return {name: file_hash(file) for name, file in self.data_files.items()}

    def _hash_data_beside(self, code: Closure) -> str:
        """Hash the data files, less those that already count as a claim's code."""
        others = (name for name, file in self.data_files.items() if file not in code.files)
        return digest({_portable(name): self._data_hashes[name] for name in others})

    def data_summary(self) -> dict[str, str]:
        """Return a hash for each data file, or for each folder if there are many files.

        A ledger keeps it, only so that a message can name what has changed.
        """
        groups = defaultdict(list)
        for name, hashed in sorted(self._data_hashes.items()):
            name = _portable(name)
            group = name if len(self._data_hashes) <= MOST_SUMMARISED else name.split("/")[0]
            groups[group].append([name, hashed])
        return {group: _short(files) for group, files in groups.items()}

    def data_changed_since(self, summary: Mapping[str, str]) -> str:
        """Return the advice that names the changed data files, or nothing if there are none."""
        now = self.data_summary()
        changed = sorted({name for name, _ in now.items() ^ summary.items()})
        advice = f"list any that no claim reads under `ignore` in {SETTINGS}"
        return f" (new, changed or missing: {_some(changed)}; {advice})" if changed else ""

    def measuring(self, claim: Claim) -> Closure:
        """Return all the code that the process which measures the claim may load."""
        return self._measuring(None if self.shares_a_process else claim.file)

    def _code_for(self, name: str | None) -> Closure:
        """Return the code that measures one claims file, or with None all of them."""
        folder = self.project.folder
        files = [folder / name] if name else self._claims_files
        before = (prelude for file in files for prelude in self._preludes(folder, file))
        return self._closure(MEASURING, *self.suite.modules(), *before, *files)

    def libraries(self, claim: Claim) -> dict[str, str]:
        """Return the versions of the libraries that the claim imports, by their installed names."""
        return self._libraries(self.measuring(claim).libraries)

    def _versions_for(self, names: frozenset[str]) -> dict[str, str]:
        versions = {libraries.distribution(name): self.versions(name) for name in sorted(names)}
        return {name: version for name, version in versions.items() if version}

    def settled(self, claim: Claim) -> dict[str, dict[str, Any]]:
        """Return what the default suite's controls showed, by reading, if this suite runs fewer.

        Whether a claim discriminates is a fact about its test, and the same for any models.
        """
        if self.suite.runs_every_control or not self.suite.given_as or claim.is_attack:
            return {}
        result = self.project.default_ledger.results.get(claim.id)
        return {
            name: {fact: getattr(reading, fact) for fact in FACTS_OF_CONTROLS}
            for name, reading in (result.readings if result else {}).items()
        }

    def of_measurement(self, claim: Claim) -> Inputs | None:
        """Return the fingerprint of the inputs on which a claim's measurement depends.

        There is none if one of its models is a user's code, whose changes cannot be seen.
        """
        known = self._measurements.get(claim.id)
        if known is None or known[0] is not claim:
            known = self._measurements[claim.id] = claim, self._hash_inputs(claim)
        return known[1]

    def _hash_inputs(self, claim: Claim) -> Inputs | None:
        checkpoints = list(map(self._checkpoints, claim.models))
        if None in checkpoints:
            return None
        terms = {key: term for key, term in to_table(claim).items() if key not in BEAR_ON_NOTHING}
        terms["deviation"] = bool(claim.deviation)
        parts = {
            "code": self.measuring(claim).hash,
            "checkpoints": checkpoints,
            "terms": [terms, self.suite.why_left_out(claim)],
            "stimuli": self.suite.stimuli(),
            "libraries": self.libraries(claim),
            "data": self._data_beside(self.measuring(claim)),
        }
        return Inputs(**{kind: _short(part) for kind, part in parts.items()})

    def of(self, claim: Claim) -> Inputs | None:
        """Return the fingerprint that the ledger stores with a claim's result.

        Beyond the measurement, it covers the code that gives the verdict, and the family of primary
        claims, which Holm's correction couples.
        """
        if (measured := self.of_measurement(claim)) is None:
            return None
        coupled = self.project.claims.values() if claim.primary else ()
        family = sorted(other.id for other in coupled if other.primary)
        return replace(
            measured,
            code=_short([measured.code, self._closure(KEEPING).hash]),
            terms=_short([measured.terms, family, self.settled(claim)]),
        )

    def _why_stale(self, claim: Claim, recorded: Result | LeftOut | None) -> str:
        if recorded is None:
            return "never recorded"
        current = self.of(claim)
        if recorded.inputs is None or current is None:
            return "no fingerprint"
        changes = recorded.inputs.changes(current)
        return f"{' and '.join(changes)} changed" if changes else ""

    def stale(self, ledger: Ledger) -> dict[str, str]:
        """Return the claims whose result did not come from today's inputs, each with the reason."""
        known, claims = ledger.outcomes, self.project.claims
        reasons = {name: self._why_stale(claim, known.get(name)) for name, claim in claims.items()}
        return {name: reason for name, reason in reasons.items() if reason}

    def refuse_leftovers(self, ledger: Ledger) -> None:
        """Refuse a ledger that holds the result of a claim which no longer exists."""
        if extra := sorted(ledger.results.keys() - self.project.claims.keys()):
            remedy = self.project.command(self.suite.given_as, "--record --stale")
            raise InputError(f"no claim is left for {', '.join(extra)}; run `{remedy}`")

    def verify(self, ledger: Ledger) -> None:
        """Refuse a ledger with a stale claim, in a message that says how to measure it again."""
        self.refuse_leftovers(ledger)
        by_reason = defaultdict(list)
        for name, reason in self.stale(ledger).items():
            by_reason[reason].append(name)
        if by_reason:
            listed = "; ".join(f"{_some(names)} ({why})" for why, names in by_reason.items())
            options = "--record --stale" if "never recorded" in by_reason else "--stale"
            remedy = self.project.command(self.suite.given_as, options)
            is_data = any("data" in why for why in by_reason)
            files = self.data_changed_since(ledger.data) if is_data else ""
            raise InputError(f"stale claims: {listed}; run `{remedy}`{files}")


def _portable(name: str) -> str:
    """Spell a file's name alike everywhere: macOS may store an accent apart from its letter."""
    return unicodedata.normalize("NFC", name)


def _short(content: object) -> str:
    return digest(content)[:HASH_LENGTH]


def _some(names: list[str]) -> str:
    """Join the first few names, and count the rest."""
    more = f" and {len(names) - MOST_NAMED} more" if names[MOST_NAMED:] else ""
    return ", ".join(names[:MOST_NAMED]) + more


def verified_ledgers(project: Project) -> list[tuple[Suite, Ledger]]:
    """Return each suite with its ledger, the default first. Refuse any ledger that is stale."""
    ledgers, versions, closure = project.ledgers(), required_versions(project), _closures(project)
    for suite, ledger in ledgers:
        Fingerprints(project, suite, versions, closure).verify(ledger)
    return ledgers


def verified_attacks(project: Project) -> dict[str, Result]:
    """Return the recorded attacks on the default suite's claims. Refuse any that is stale."""
    attacking = project.attacking
    if not attacking.claims:
        return {}
    versions = required_versions(project)
    Fingerprints(attacking, attacking.suite(), versions).verify(attacking.default_ledger)
    return attacking.default_ledger.results
