"""Show a suite's verdicts, or explain one claim. Measures nothing."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mazeclaims._util.errors import InputError, printable
from mazeclaims._util.schema import to_table
from mazeclaims.audit.claim_parser import Claim
from mazeclaims.audit.project import Project
from mazeclaims.audit.results import Discrimination, Result, Verdict
from mazeclaims.audit.terminal.claims import attacked, by_topic, in_full
from mazeclaims.audit.terminal.layout import fitted
from mazeclaims.audit.terminal.search import find
from mazeclaims.cli.claims_folder import add_claims_folder, claims_folder
from mazeclaims.models.loading.catalogue import CLAIMS
from mazeclaims.report.folder import OUT
from mazeclaims.report.report import is_of_one_model, read_report

UNTESTED = {"verdict": Verdict.UNTESTED, "discrimination": Discrimination.NOT_APPLICABLE}
JSON_KEYS = """id statement protocol models tolerance quoted n primary ours about seeds deviation
    caveat test"""


def configure(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument
    add("id", nargs="*", metavar="ID", help="a claim's id, its start, or words to look for")
    add("--attack", action="store_true", help="what the recorded attacks on the claims found")
    add("--suite", metavar="NAME|FILE", help="whose results to show")
    add_claims_folder(parser)
    add("--out", type=Path, metavar="DIR", help=f"where an audit left its report (default: {OUT})")
    add("--json", action="store_true", help="print one JSON object a claim")


def _outcomes(arguments: Namespace, project: Project) -> tuple[dict[str, Result], dict[str, str]]:
    """Return the results, and why other claims have none, from a ledger or a saved report."""
    if arguments.out and arguments.attack:
        raise InputError("--attack is for a ledger, and --out for a report")
    if arguments.out and arguments.suite is None:
        return read_report(arguments.out)[1:]
    suite = project.suite(arguments.suite, allow_code=True)  # since no model is loaded
    if suite.ledger and arguments.out:
        raise InputError(f"--out is for a suite without a ledger, and {suite.name} has one")
    if suite.ledger:
        ledger = project.ledger(suite)
        return ledger.results, {name: left.reason for name, left in ledger.left_out.items()}
    name, results, left_out = read_report(folder := arguments.out or OUT)
    if name != suite.name:
        raise InputError(f"{folder} holds the report of {name}, not of {suite.name}; use --out")
    return results, left_out


def _five_numbers_each(node: Any) -> Any:
    """Cut each measured value to ``[value, low, high, n, drift]``, which programs unpack."""
    if isinstance(node, dict):
        return {key: _five_numbers_each(child) for key, child in node.items()}
    if isinstance(node, list) and node and isinstance(node[0], float):
        return node[:5]
    return [*map(_five_numbers_each, node)] if isinstance(node, list) else node


def _as_json(claim: Claim, result: Result | None) -> dict[str, Any]:
    described = {key: getattr(claim, key) for key in JSON_KEYS.split()}
    described |= {"experiment": claim.topic, "figures": to_table(claim.source)}
    described |= {"points": claim.tolerance_in("points")}
    return {**described, **(_five_numbers_each(to_table(result)) if result else UNTESTED)}


def _lines(claims: dict[str, Claim], results: dict[str, Result], control: str) -> Iterator[str]:
    found = {name: (claim, results[name]) for name, claim in claims.items() if name in results}
    first, *others = claims.values()
    if first.is_attack:
        for claim, result in found.values():
            yield from attacked(claim, result)
    elif not others:
        yield from in_full(first, results.get(first.id), control)
    elif found:
        yield from by_topic(found)


def run(arguments: Namespace) -> None:
    """Print a list of the chosen claims, or one claim in full."""
    is_of_models = arguments.out and arguments.suite is None  # as `audit --model` writes it
    folder = (arguments.claims or CLAIMS) if is_of_models else claims_folder(arguments)
    project = Project(folder, attack=arguments.attack)
    claims = find(project.claims, " ".join(arguments.id))
    results, left_out = _outcomes(arguments, project)
    if arguments.json:
        for name, claim in claims.items():
            print(json.dumps(_as_json(claim, results.get(name))))
        return
    if is_of_models and is_of_one_model(arguments.out):
        claims = {name: claim.of_any_model() for name, claim in claims.items()}
    print("\n".join(_lines(claims, results, project.settings.shown_control)))

    record, suite = project.command(options="--record"), arguments.suite or ""
    unmeasured = "not audited" if suite else f"not yet tested; run `{record}`"
    pending = [(n, printable(left_out.get(n, unmeasured))) for n in claims if n not in results]
    if len(claims) > 1:
        if pending:
            print("\n".join(["", *fitted([("not tested", "reason"), *pending])]))
    elif pending:
        print(f"Not tested: {pending[0][1]}")
    else:
        (name,) = claims
        print(f"Rerun: {printable(project.command(suite, f'-k {name}'))}")
        print(f"Its items: {printable(project.tool('evidence', name, suite))} --show 3")
