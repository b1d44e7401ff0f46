"""Check a suite of models against its ledger, or put your own through the claims."""

import os
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from itertools import cycle, repeat
from pathlib import Path
from typing import TYPE_CHECKING

from mazeclaims.audit.inventory import read_claims, roles, select
from mazeclaims.catalogue import CLAIMS, find_checkpoint
from mazeclaims.cli.options import (
    MODEL_HELP,
    add_device,
    add_generator,
    add_suite,
    note_hidden_folder,
)
from mazeclaims.errors import InputError, printable
from mazeclaims.mazes.descriptions import GRAMMAR, Description
from mazeclaims.models.players import Player, find_players
from mazeclaims.reporting import comparison
from mazeclaims.reporting.report import OUT, Report
from mazeclaims.storage import make_folder
from mazeclaims.suites import DEFAULT, Suite, read_suite

if TYPE_CHECKING:
    from mazeclaims.audit.runner import Runner

OVERRIDES = ("generator", "size", "items")  # of a suite's settings


def configure(parser: ArgumentParser) -> None:
    add_suite(parser)
    parser.add_argument("--headline", action="store_true", help="the eight primary claims only")
    parser.add_argument("-k", default="", metavar="TEXT", help="claims whose id contains this")
    parser.add_argument("--stale", action="store_true", help="claims whose inputs have changed")
    parser.add_argument("--no-cache", action="store_true", help="recompute everything")
    add_device(parser, "cpu")
    group = parser.add_argument_group("your own models")
    group.add_argument(
        "--model", action="append", metavar="MODEL", help=f"{MODEL_HELP}; repeat it to compare"
    )
    group.add_argument(
        "--tokeniser",
        action="append",
        metavar="TOKENISER",
        help=f"once, or once for each --model: {GRAMMAR}",
    )
    group.add_argument("--seed", type=int, help="which run of a shipped model (default: 0)")
    add_generator(group, "the run's own, or else ")
    group.add_argument("--items", type=int, metavar="N", help="cap samples at N, for a slow model")
    group.add_argument("--out", type=Path, metavar="DIR", help=f"for the report (default: {OUT})")


def _cache(arguments: Namespace) -> Path | None:
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("MAZECLAIMS_CACHE") or user_cache_path("mazeclaims")).resolve()
    try:
        return None if arguments.no_cache or not os.access(make_folder(folder), os.W_OK) else folder
    except InputError:  # a read-only home only makes reruns slower
        return None


def _suite_of_one(name: str, seed: int | None, tokeniser: str | None) -> Suite:
    from mazeclaims.reporting.auditing import every_role

    note_hidden_folder(name)
    model, *_ = find_players(name, Path(), tokeniser and str(Description.parse(tokeniser)))
    if model.checkpoint:
        model = Player(name, find_checkpoint(name, seed).resolve())
    elif seed is not None:
        raise InputError(f"{name} has no seeds; a seed chooses a run of a shipped model")
    return Suite(name, every_role(model), alone=True)


def _suites_of_one(arguments: Namespace) -> list[Suite]:
    """A single tokeniser goes to each model that can take one."""
    names, tokenisers = arguments.model, arguments.tokeniser or [None]
    if len(tokenisers) not in (1, len(names)):
        raise InputError(f"give --tokeniser once, or once for each of the {len(names)} models")
    suites = list(map(_suite_of_one, names, repeat(arguments.seed), cycle(tokenisers)))
    if arguments.tokeniser and not any(suite.roles["prim"][0].tokeniser for suite in suites):
        raise InputError(f"{names[0]} has its own token ids, and takes no tokeniser")
    return suites


def _against_ledger(arguments: Namespace, chosen: list[str]) -> int:
    """Through pytest, which spreads the claims over the cores."""
    for name in (*OVERRIDES, "out"):
        if getattr(arguments, name) is not None:
            raise InputError(f"--{name} goes with --model, or with a suite that has no ledger")
    suite, cache = arguments.suite or DEFAULT, _cache(arguments)
    if not (CLAIMS / "suites" / f"{suite}.toml").exists():
        suite = Path(suite).resolve()
    options = ["--read-only", f"--suite={suite}", "-k", " or ".join(chosen) if arguments.k else ""]
    options += [f"--{flag}" for flag in ("headline", "stale") if getattr(arguments, flag)]
    options += [f"--device={arguments.device}"] if arguments.device else []
    options += ["-o", f"cache_dir={cache}"] if cache else ["-p", "no:cacheprovider"]
    # The user's own pytest options and bytecode files have no place in an installed package.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1", "PYTEST_ADDOPTS": ""}
    # With no path pytest takes the absolute one, in which it reads a bracket as a test's parameter.
    command = [sys.executable, "-m", "pytest", ".", *options]
    return subprocess.call(command, cwd=CLAIMS, env=environment)


def _runner(arguments: Namespace, suite: Suite) -> "Runner":
    from mazeclaims.audit.measure import Scope
    from mazeclaims.audit.runner import Runner

    if arguments.stale:
        raise InputError(
            "--stale needs a ledger; without one, unchanged claims come from the cache"
        )
    given = {name: getattr(arguments, name) for name in OVERRIDES}
    suite = replace(suite, **{name: value for name, value in given.items() if value is not None})
    scope = Scope(first_only=arguments.headline)
    return Runner(CLAIMS, suite, scope, _cache(arguments), arguments.device)


def _into_report(runner: "Runner", chosen: list[str], folder: Path) -> Report:
    from mazeclaims.reporting.auditing import fill, start

    make_folder(folder)
    report = start(runner, chosen)
    try:
        fill(report, runner, chosen)
    except (KeyboardInterrupt, InputError):
        if report.results:
            print(f"Kept so far: {printable(report.save(folder / 'partial'))}")
        raise
    report.save(folder)
    return report


def _suites(arguments: Namespace, known_roles: list[str]) -> list[Suite]:
    if arguments.model and arguments.suite is not None:
        raise InputError("--model and --suite exclude each other; a suite can list that model")
    if arguments.model:
        return _suites_of_one(arguments)
    for flag in ("seed", "tokeniser"):
        if getattr(arguments, flag) is not None:
            raise InputError(f"--{flag} goes with --model")
    return [read_suite(arguments.suite or DEFAULT, CLAIMS, known_roles)]


def run(arguments: Namespace) -> int:
    claims = read_claims(CLAIMS)
    chosen = [claim.id for claim in select(claims, arguments.k, headline=arguments.headline)]
    suites = _suites(arguments, roles(claims.values()))
    if suites[0].ledger:
        return _against_ledger(arguments, chosen)
    # Every model is checked before any is measured.
    runners, folder = [_runner(arguments, suite) for suite in suites], arguments.out or OUT
    if len(runners) == 1:
        report = _into_report(runners[0], chosen, folder)
        print(f"{report}\n\nWrote {printable(folder / 'report.html')} and report.json")
        return 0
    reports = [
        _into_report(runner, chosen, folder / comparison.folder_of(number))
        for number, runner in enumerate(runners, start=1)
    ]
    page = comparison.save(reports, folder)
    print(f"{comparison.as_text(reports)}\n\nWrote {printable(page)} and each model's report")
    return 0
