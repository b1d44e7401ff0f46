"""All that a file in claims/ imports from the audit."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from mazeclaims.audit.finding import Finding
from mazeclaims.audit.measure import Test
from mazeclaims.audit.results import Discrimination, Verdict

__all__ = ["Discrimination", "Finding", "Verdict", "claim"]

Controls = Literal["solvers", "positions", "probes"] | None


@dataclass(frozen=True)
class ClaimTest:
    name: str
    function: Test
    controls: Controls
    expected: dict[str, str]  # by the default suite: both verdicts, and those of further readings

    @property
    def place(self) -> str:
        return f"claims/{Path(self.function.__code__.co_filename).name}::{self.function.__name__}"


def claim(
    name: str,
    verdict: Verdict,
    discrimination: Discrimination,
    *,
    controls: Controls = "solvers",
    also: Mapping[str, Verdict] | None = None,
) -> Callable[[Test], Callable[[Any], None]]:
    """Turns a function of the models into the test of a claim in claims/source.toml.

    The verdicts are literals so that recording cannot turn a reversed finding green. ``also``
    holds those of secondary readings.
    """
    expected = {"verdict": verdict, "discrimination": discrimination, **(also or {})}

    def decorate(function: Test) -> Callable[[Any], None]:
        test = ClaimTest(name, function, controls, dict(expected))

        def run(check_claim: Callable[[ClaimTest], None]) -> None:  # the plugin's fixture
            check_claim(test)

        run.__doc__ = function.__doc__
        vars(run)["claim"] = test
        return run

    return decorate
