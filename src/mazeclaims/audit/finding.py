"""What a claim's test finds on one seed or control."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from mazeclaims.stats import Estimate, Inequality

Condition = Inequality | bool  # a bool is a fact that needs no statistics


@dataclass(frozen=True)
class Precondition:
    """A model that misses it gets "inconclusive", whatever it scores."""

    need: str
    check: Callable[[], Condition]  # never run for a control, which is not gated


def p_holds(condition: Condition) -> float:
    return condition.p_holds if isinstance(condition, Inequality) else float(not condition)


def p_fails(condition: Condition) -> float:
    return condition.p_fails if isinstance(condition, Inequality) else float(condition)


@dataclass(frozen=True)
class Finding:
    values: Mapping[str, Estimate]  # the first is the claim's headline
    direction: Sequence[Condition] = ()  # all must hold; with none, the reading is descriptive
    gate: Sequence[Precondition | Condition] = ()  # without these the verdict is inconclusive

    def __post_init__(self) -> None:
        if not self.values or not all(isinstance(v, Estimate) for v in self.values.values()):
            raise TypeError("a finding needs at least one value, and each must be an Estimate")

    @property
    def p_holds(self) -> float:
        return max(map(p_holds, self.direction))

    @property
    def p_fails(self) -> float:
        return min(1.0, len(self.direction) * min(map(p_fails, self.direction)))
