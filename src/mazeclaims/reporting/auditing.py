"""Audits a user's models into a report. It never touches a ledger."""

from collections.abc import Iterable
from pathlib import Path

from mazeclaims import stats
from mazeclaims.audit.inputs import installed_libraries
from mazeclaims.audit.inventory import read_claims, roles, select
from mazeclaims.audit.measure import Scope
from mazeclaims.audit.roles import Roles
from mazeclaims.audit.runner import Runner, read_tests
from mazeclaims.catalogue import CLAIMS
from mazeclaims.experiments.generation import solve_rate
from mazeclaims.mazes.samples import Mazes
from mazeclaims.reporting.report import Report, Role
from mazeclaims.solvers.protocol import Solver
from mazeclaims.suites import Model, Suite

NOT_RUN = "the audit stopped before this claim"
EVERY_ROLE = "all"


def _role(suite: Suite, role: str, cache: Path | None) -> Role:
    models = suite.roles[role]
    subjects = [Roles(suite, [role], cache, seed)[role] for seed in range(len(models))]
    return Role([m.name for m in models], subjects[0].mazes, list(map(solve_rate, subjects)))


def empty_report(runner: Runner, chosen: Iterable[str]) -> Report:
    """With the models' solve rates, which also shows up a faulty solver before any claim."""
    suite = runner.suite
    if suite.alone:
        played = {EVERY_ROLE: _role(suite, "prim", runner.cache)}
    else:
        played = {role: _role(suite, role, runner.cache) for role in suite.roles}
    solved = stats.average(next(iter(played.values())).solve_rates)
    pending = dict.fromkeys(chosen, NOT_RUN)
    libraries = installed_libraries()
    return Report(suite.name, suite.items, played, solved, runner.claims, pending, libraries)


def every_role(model: Model) -> dict[str, tuple[Model, ...]]:
    """The roles of a suite of one."""
    return dict.fromkeys(roles(read_claims(CLAIMS).values()), (model,))


def audit_model(
    solver: Solver,
    mazes: Mazes,
    *,
    name: str = "your model",
    headline: bool = False,
    items: int | None = None,
) -> Report:
    """Every claim that applies to one model. ``items`` caps the samples."""
    suite = Suite(
        name,
        every_role(Model(name, solver=solver)),
        items,
        generator=mazes.generator,
        size=mazes.size,
        split=mazes.split,
        stimulus_seed=mazes.seed,
        alone=True,
    )
    runner, tests = Runner(CLAIMS, suite, Scope(first_only=headline)), read_tests(CLAIMS)
    chosen = [claim.id for claim in select(runner.claims, headline=headline)]
    report = empty_report(runner, chosen)
    for claim in chosen:
        report.add(claim, runner.run(tests[claim]))
    return report
