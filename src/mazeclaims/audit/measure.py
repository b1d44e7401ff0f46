"""Runs a claim's test on every seed and control."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from mazeclaims.audit.finding import Finding
from mazeclaims.audit.inventory import Claim
from mazeclaims.audit.results import Result, Verdict
from mazeclaims.audit.roles import Roles, StandIn
from mazeclaims.audit.summary import Control, summarise
from mazeclaims.errors import InputError, NotApplicable
from mazeclaims.experiments import stimuli
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.tokens import encode
from mazeclaims.storage import digest
from mazeclaims.suites import Suite

# Given the models, returns one finding, or yields named readings with the primary one first.
Test = Callable[[Roles], Finding | Iterator[tuple[str, Finding]]]
NOT_FOR_ONE_MODEL = {"a comparison": "compares several models", "our set-up": "is about our set-up"}
HASHED_JUNCTIONS = 100


@dataclass(frozen=True)
class Scope:
    """How much of a claim is measured."""

    first_only: bool = False  # the first seed and the primary reading
    controls: bool = True

    @property
    def whole(self) -> bool:
        return self.controls and not self.first_only


def _readings(test: Test, models: Roles, scope: Scope) -> dict[str, Finding]:
    """As many as the models can give. Without the primary one, there are none."""
    found, readings = test(models), {}
    if isinstance(found, Finding):
        return {"main": found}
    try:
        for name, finding in found:
            readings[name] = finding
            if scope.first_only:
                break
    except NotApplicable as reason:
        if not readings:
            raise
        models.left_out[f"those after {[*readings][-1]}"] = str(reason)
    return readings


def _further_seeds(claim: Claim, test: Test, first: Roles) -> Iterator[dict[str, Finding]]:
    """Up to the last seed that every role of the primary reading has."""
    most = max(len(first.suite.roles.get(role, ())) for role in claim.models)
    for seed in range(1, min(most, claim.seeds or most)):
        try:
            yield _readings(test, replace(first, seed=seed, left_out={}), Scope())
        except NotApplicable:
            return


def _check_primary(claim: Claim, finding: Finding) -> None:
    if not finding.direction:
        raise InputError(f"{claim.id} tests nothing: its primary reading has no direction")
    if missing := sorted(claim.figures.keys() - finding.values.keys()):
        raise InputError(f"{claim.id} has no value for the source's {', '.join(missing)}")


@cache
def _drawn(mazes: Mazes) -> str:
    return digest([encode(item.prompt) for item in stimuli.first(mazes, HASHED_JUNCTIONS)])[:16]


def measure(
    claim: Claim,
    test: Test,
    controls: Mapping[Control, StandIn],
    suite: Suite,
    scope: Scope,
    cache_folder: Path | None,
) -> Result:
    """The claim's result, less its verdicts. Raises ``NotApplicable`` if the suite has none."""
    if suite.alone and claim.about in NOT_FOR_ONE_MODEL:
        raise NotApplicable(NOT_FOR_ONE_MODEL[claim.about])
    models = Roles(suite, claim.models, cache_folder)
    first = _readings(test, models, scope)
    _check_primary(claim, next(iter(first.values())))
    seeds = [first] if scope.first_only else [first, *_further_seeds(claim, test, models)]
    known = {
        control: _readings(test, replace(models, stand_in=stand_in, left_out={}), scope)
        for control, stand_in in controls.items()
    }
    readings = {
        name: summarise(
            claim,
            [seed[name] for seed in seeds if name in seed],
            {control: found[name] for control, found in known.items() if name in found},
        )
        for name in first
    }
    return Result(
        readings,
        verdict=Verdict.UNTESTED,
        discrimination=next(iter(readings.values())).discrimination,
        drawn=_drawn(models[claim.models[0]].mazes),
        left_out=models.left_out,
    )
