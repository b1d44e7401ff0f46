"""Audits a user's models into a report. It never touches a ledger."""

import platform
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from mazeclaims import stats
from mazeclaims.audit.inputs import installed_libraries
from mazeclaims.audit.inventory import read_claims, roles, select
from mazeclaims.audit.measure import Scope
from mazeclaims.audit.roles import Roles
from mazeclaims.audit.runner import Runner, read_tests
from mazeclaims.catalogue import CLAIMS
from mazeclaims.errors import printable
from mazeclaims.experiments.generation import solve_rate
from mazeclaims.experiments.overview import overview
from mazeclaims.mazes.samples import Mazes
from mazeclaims.models.loading import load
from mazeclaims.models.players import Player
from mazeclaims.models.resolving import weight_hashes
from mazeclaims.reporting.report import EVERY_ROLE, Report, Role
from mazeclaims.suites import Suite

NOT_RUN = "the audit stopped before this claim"
ADAPTED = {"transformers": "transformers", "transformer_lens": "transformer-lens"}  # by module


def say(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version(), **installed_libraries()}
    for package in ["mazeclaims", *(ADAPTED[name] for name in ADAPTED if name in sys.modules)]:
        with suppress(PackageNotFoundError):  # a checkout that is run without being installed
            versions[package] = version(package)
    return versions


def _role(runner: Runner, role: str) -> Role:
    suite, models = runner.suite, runner.suite.roles[role]
    subjects = [Roles(suite, [role], runner.cache, seed)[role] for seed in range(len(models))]
    return Role(
        models=[model.name for model in models],
        mazes=subjects[0].mazes,
        solve_rates=list(map(solve_rate, subjects)),
        weights=list(map(weight_hashes, models)),
        tokenisers=[str(getattr(model.solver, "description", "uniform")) for model in models],
        overview=overview(subjects[0]),
    )


def empty_report(runner: Runner, chosen: Iterable[str]) -> Report:
    """With each role's solve rates and overview."""
    suite = runner.suite
    if suite.alone:
        played = {EVERY_ROLE: _role(runner, "prim")}
    else:
        played = {role: _role(runner, role) for role in suite.roles}
    solved = stats.average(next(iter(played.values())).solve_rates)
    pending, notes = dict.fromkeys(chosen, NOT_RUN), runner.notes
    return Report(
        suite.name, suite.items, played, solved, runner.claims, pending, _versions(), notes
    )


def start(runner: Runner, chosen: Sequence[str]) -> Report:
    for note in runner.notes:
        say(f"note: {note}")
    say(f"[0/{len(chosen)}] {runner.suite.name}: solve rate, reach, geometry and likeness")
    return empty_report(runner, chosen)


def fill(report: Report, runner: Runner, chosen: Sequence[str]) -> None:
    tests = read_tests(CLAIMS)
    for number, name in enumerate(chosen, start=1):
        say(f"[{number}/{len(chosen)}] {name}")
        report.add(name, runner.run(tests[name]))


def every_role(model: Player) -> dict[str, tuple[Player, ...]]:
    """The roles of a suite of one."""
    return dict.fromkeys(roles(read_claims(CLAIMS).values()), (model,))


def audit_model(
    solver: Any,
    mazes: Mazes,
    *,
    name: str = "your model",
    headline: bool = False,
    items: int | None = None,
) -> Report:
    """Every claim that applies to one model, which is a solver or anything that ``load`` takes.

    ``items`` caps the samples. Progress goes to standard error.
    """
    suite = Suite(
        name,
        every_role(Player(name, solver=load(solver))),
        items,
        generator=mazes.generator,
        size=mazes.size,
        split=mazes.split,
        stimulus_seed=mazes.seed,
        alone=True,
    )
    runner = Runner(CLAIMS, suite, Scope(first_only=headline))
    chosen = [claim.id for claim in select(runner.claims, headline=headline)]
    report = start(runner, chosen)
    fill(report, runner, chosen)
    return report
