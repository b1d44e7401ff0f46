"""Check a suite of models against its ledger, or put your own through the claims."""

import os
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from mazeclaims.audit.inventory import read_claims, roles, select
from mazeclaims.catalogue import CLAIMS, find_checkpoint
from mazeclaims.cli.options import MODEL_HELP, add_generator, add_suite
from mazeclaims.errors import InputError, printable
from mazeclaims.reporting.report import OUT
from mazeclaims.storage import make_folder
from mazeclaims.suites import DEFAULT, Model, Suite, read_suite

OVERRIDES = ("generator", "size", "items")  # of a suite's settings


def configure(parser: ArgumentParser) -> None:
    add_suite(parser)
    parser.add_argument("--headline", action="store_true", help="the eight primary claims only")
    parser.add_argument("-k", default="", metavar="TEXT", help="claims whose id contains this")
    parser.add_argument("--stale", action="store_true", help="claims whose inputs have changed")
    parser.add_argument("--no-cache", action="store_true", help="recompute everything")
    group = parser.add_argument_group("your own models")
    group.add_argument("--model", metavar="MODEL", help=f"a suite of one: {MODEL_HELP}")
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


def _suite_of_one(name: str, seed: int | None) -> Suite:
    from mazeclaims.models.loading import is_checkpoint, load
    from mazeclaims.reporting.auditing import every_role

    if is_checkpoint(name):
        model = Model(name, find_checkpoint(name, seed).resolve())
    else:
        model = Model(name, solver=load(name, seed))
    return Suite(name, every_role(model), alone=True)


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
    options += ["-o", f"cache_dir={cache}"] if cache else ["-p", "no:cacheprovider"]
    # The user's own pytest options and bytecode files have no place in an installed package.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1", "PYTEST_ADDOPTS": ""}
    # With no path pytest takes the absolute one, in which it reads a bracket as a test's parameter.
    command = [sys.executable, "-m", "pytest", ".", *options]
    return subprocess.call(command, cwd=CLAIMS, env=environment)


def _into_report(arguments: Namespace, suite: Suite, chosen: list[str]) -> None:
    from mazeclaims.audit.measure import Scope
    from mazeclaims.audit.runner import Runner, read_tests
    from mazeclaims.reporting.auditing import empty_report

    if arguments.stale:
        raise InputError(
            "--stale needs a ledger; without one, unchanged claims come from the cache"
        )
    given = {name: getattr(arguments, name) for name in OVERRIDES}
    suite = replace(suite, **{name: value for name, value in given.items() if value is not None})
    runner = Runner(CLAIMS, suite, Scope(first_only=arguments.headline), _cache(arguments))
    tests = read_tests(CLAIMS)
    if sys.stderr.isatty():
        print("Measuring solve rates", file=sys.stderr, flush=True)
    report = empty_report(runner, chosen)
    folder = make_folder(arguments.out or OUT)
    try:
        for number, name in enumerate(chosen, start=1):
            print(f"[{number}/{len(chosen)}] {name}", file=sys.stderr, flush=True)
            report.add(name, runner.run(tests[name]))
    except (KeyboardInterrupt, InputError):
        if report.results:
            print(f"Kept so far: {printable(report.save(folder / 'partial'))}")
        raise
    page = report.save(folder)
    print(f"{report}\n\nWrote {printable(page)} and report.json")


def run(arguments: Namespace) -> int:
    claims = read_claims(CLAIMS)
    chosen = [claim.id for claim in select(claims, arguments.k, headline=arguments.headline)]
    if arguments.model is not None and arguments.suite is not None:
        raise InputError("--model and --suite exclude each other; a suite can list that model")
    if arguments.model is not None:
        suite = _suite_of_one(arguments.model, arguments.seed)
    elif arguments.seed is not None:
        raise InputError("--seed goes with --model")
    else:
        suite = read_suite(arguments.suite or DEFAULT, CLAIMS, roles(claims.values()))
    if suite.ledger:
        return _against_ledger(arguments, chosen)
    _into_report(arguments, suite, chosen)
    return 0
