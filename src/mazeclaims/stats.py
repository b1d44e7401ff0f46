"""Estimates with intervals by whole mazes, and one-sided tests that invert those intervals.

Every function takes one entry a maze. Samples of equal length are resampled with the same
bootstrap draws, so arithmetic on estimates from the same mazes is paired without further ado.

Wilson (1927) intervals serve for one outcome a maze, and the percentile bootstrap (Efron, 1979)
for the rest. When every maze gives the same result the bootstrap has no spread; the interval
then comes from Clopper and Pearson's (1934) bound on the share of mazes that could differ.
"""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats
from scipy.special import expit, ndtr, ndtri

DRAWS = 10_000
Floats = NDArray[np.float64]
Unit = Literal["percent", "points", "nats", "bits", "correlation", "auc", "count", "number"]
RANGES: dict[Unit, tuple[float, float]] = {
    "percent": (0, 100),
    "points": (-100, 100),
    "correlation": (-1, 1),
    "auc": (0, 1),
}


@dataclass(frozen=True, repr=False)
class Estimate:
    """A value that is NaN is undefined, such as phi for a solver that never errs."""

    value: float
    n: int  # mazes
    unit: Unit
    method: Literal["wilson", "bootstrap", "exact"]
    draws: Floats = field(compare=False)

    def __repr__(self) -> str:
        low, high = self.interval()
        return f"{self.value:.4g} {self.unit} (95% interval {low:.4g} to {high:.4g}, n = {self.n})"

    @property
    def defined(self) -> bool:
        return math.isfinite(self.value)

    @property
    def per_maze(self) -> float:
        """Roughly how far the value moves when one maze's outcome changes."""
        if self.method == "exact":
            return 0.02 if self.unit == "percent" else 0.0  # one probability, as CPUs round it
        if self.unit == "count":
            return 1.0
        return (100 if self.unit in ("percent", "points") else 1) / max(self.n, 1)

    def _usable_draws(self) -> Floats | None:
        draws = self.draws[np.isfinite(self.draws)]
        return draws if len(draws) and np.ptp(draws) > 1e-9 else None

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        tail = (1 - level) / 2
        if self.method == "exact" or not self.defined:
            return self.value, self.value
        floor, ceiling = RANGES.get(self.unit, (-math.inf, math.inf))
        if self.method == "wilson":
            # scipy's binomtest needs whole counts, and ties count one half here.
            p, spread = self.value / 100, ndtri(tail) ** 2 / self.n
            reach = math.sqrt(spread * (p * (1 - p) + spread / 4))
            low, high = (100 * (p + spread / 2 + side * reach) / (1 + spread) for side in (-1, 1))
        elif (draws := self._usable_draws()) is not None:
            low, high = np.quantile(draws, [tail, 1 - tail])
            floor = -math.inf  # signed shares, and differences of AUCs, can be negative
        else:
            reach = self.per_maze * self.n * (1 - tail ** (1 / self.n))
            low, high = self.value - reach, self.value + reach
        floor = floor if self.value >= floor else -math.inf
        return float(max(low, floor)), float(min(high, ceiling))

    def p_value(self, side: Literal[1, -1], bound: float) -> float:
        """Small if the true value is shown to lie above (1) or below (-1) the bound."""
        lead = side * (self.value - bound)
        if not self.defined:
            return 1.0
        if self.method == "wilson" and 0 < bound < 100:
            return float(ndtr(-lead / math.sqrt(bound * (100 - bound) / self.n)))
        if self.method != "bootstrap":
            return float(lead <= 0)
        if (draws := self._usable_draws()) is not None:
            return float((1 + (side * (draws - bound) <= 0).sum()) / (1 + len(draws)))
        return float(np.clip(1 - lead / (self.per_maze * self.n), 0, 1) ** self.n)

    def apply(self, function: Callable[[Any], Any], unit: Unit | None = None) -> "Estimate":
        return combine(function, [self], unit or self.unit)

    def __sub__(self, other: "Estimate | float") -> "Estimate":
        unit: Unit = "points" if self.unit == "percent" else self.unit
        if isinstance(other, Estimate):
            return combine(operator.sub, [self, other], unit)
        return self.apply(lambda x: x - other, unit)

    def times(self, factor: float) -> "Estimate":
        return self.apply(lambda x: factor * x)

    __rmul__ = times

    def __abs__(self) -> "Estimate":
        return self.apply(abs)

    def __gt__(self, other: "Estimate | float") -> "Inequality":
        return Inequality.between(self, 1, other)

    def __lt__(self, other: "Estimate | float") -> "Inequality":
        return Inequality.between(self, -1, other)

    def within(self, margin: float, of: float = 0.0) -> list["Inequality"]:
        """An equivalence test: two one-sided tests."""
        return [self > of - margin, self < of + margin]


@dataclass(frozen=True)
class Inequality:
    quantity: Estimate
    side: Literal[1, -1]
    bound: float

    @classmethod
    def between(cls, left: Estimate, side: Literal[1, -1], right: Estimate | float) -> "Inequality":
        return cls(left - right, side, 0) if isinstance(right, Estimate) else cls(left, side, right)

    @property
    def p_holds(self) -> float:
        return self.quantity.p_value(self.side, self.bound)

    @property
    def p_fails(self) -> float:
        return self.quantity.p_value(-1 if self.side == 1 else 1, self.bound)

    def __bool__(self) -> bool:
        raise TypeError("an inequality between estimates has p-values, not a truth value")


def combine(function: Callable[..., Any], parts: Sequence[Estimate], unit: Unit) -> Estimate:
    """An elementwise function of several estimates, applied draw by draw."""
    with np.errstate(all="ignore"):
        value = float(function(*(np.float64(part.value) for part in parts)))
        draws = function(*(part.draws for part in parts))
    sizes = [part.n for part in parts if part.method != "exact"]
    return Estimate(value, min(sizes, default=0), unit, "bootstrap" if sizes else "exact", draws)


def average(parts: Sequence[Estimate]) -> Estimate:
    if all(np.array_equal(part.draws, parts[0].draws) for part in parts):
        return parts[0]
    return combine(lambda *values: sum(values) / len(values), parts, parts[0].unit)


def largest(parts: Sequence[Estimate]) -> Estimate:
    return combine(lambda *values: np.max(values, axis=0), parts, parts[0].unit)


def smallest(parts: Sequence[Estimate]) -> Estimate:
    return combine(lambda *values: np.min(values, axis=0), parts, parts[0].unit)


def exact(value: float, unit: Unit = "count") -> Estimate:
    return Estimate(float(value), 0, unit, "exact", np.full(DRAWS, float(value)))


@lru_cache(maxsize=8)
def _multiplicities(n: int) -> NDArray[np.uint8]:
    """How often each maze (rows) occurs in each resample (columns)."""
    bits, counts = np.random.PCG64(n), np.empty((DRAWS, n), dtype=np.uint8)
    for draw in range(DRAWS):  # from raw bits, which NumPy keeps stable across versions
        picks = ((bits.random_raw(n) >> np.uint64(32)) * np.uint64(n)) >> np.uint64(32)
        counts[draw] = np.bincount(picks.view(np.int64), minlength=n)
    return np.ascontiguousarray(counts.T)


def of_sums(statistic: Callable[..., Any], columns: ArrayLike, n: int, unit: Unit) -> Estimate:
    """Bootstraps a function of the sums of some columns, given as (column, maze)."""
    table = np.asarray(columns, dtype=np.float64)
    mazes = table.shape[1]
    # Only mazes that differ from the usual value need adding up, and errors are rare.
    usual = np.sort(table)[:, mazes // 2, None]
    unusual = np.flatnonzero((table != usual).any(axis=0))
    sums = np.repeat(usual * mazes, DRAWS, axis=1)
    for start in range(0, len(unusual), 256):
        chunk = unusual[start : start + 256]
        excess = (table[:, chunk] - usual).astype(np.float32)
        sums += excess @ _multiplicities(mazes)[chunk].astype(np.float32)
    with np.errstate(all="ignore"):
        return Estimate(
            float(statistic(*table.sum(axis=1))), n, unit, "bootstrap", statistic(*sums)
        )


def ratio(amounts: ArrayLike, trials: ArrayLike, unit: Unit = "percent") -> Estimate:
    """Total amount over total trials, such as illegal steps among all steps."""
    scale = 100 if unit == "percent" else 1
    n = int(np.count_nonzero(trials))
    return of_sums(lambda a, b: scale * a / b, np.stack([amounts, trials]), n, unit)


def mean(values: ArrayLike, unit: Unit, where: ArrayLike = True) -> Estimate:
    """The mean over the mazes selected by ``where``. For "percent", values are shares of one."""
    values, where = np.broadcast_arrays(values, where)
    return ratio(np.where(where, values, 0), where, unit)


def rate(outcomes: ArrayLike, where: ArrayLike = True) -> Estimate:
    """The share of successes, from one outcome a maze: 0, 1, or between for a tie."""
    return replace(mean(outcomes, "percent", where), method="wilson")


def count(outcomes: ArrayLike, where: ArrayLike = True) -> Estimate:
    share = mean(outcomes, "number", where)
    return share.apply(lambda x: x * share.n, "count")


def phi(first: ArrayLike, second: ArrayLike, where: ArrayLike = True) -> Estimate:
    """The correlation of two binary outcomes. A tie counts as a coin that was not yet tossed."""
    x, y, used = np.broadcast_arrays(first, second, where)

    def statistic(n: Floats, a: Floats, b: Floats, both: Floats) -> Any:
        return (n * both - a * b) / np.sqrt(a * (n - a) * b * (n - b))

    columns = [used, x * used, y * used, x * y * used]
    return of_sums(statistic, np.stack(columns), int(used.sum()), "correlation")


def auc_terms(scores: Floats, positive: NDArray[np.bool_]) -> Floats:
    """One number a maze whose mean is the AUC and whose spread is DeLong's (1988)."""
    if positive.all() or not positive.any():
        return np.full(len(scores), np.nan)
    terms = stats.rankdata(scores)
    for group in (positive, ~positive):  # the share of the other group that each score beats
        terms[group] = (terms[group] - stats.rankdata(scores[group])) / (~group).sum()
    area, share = terms[positive].mean(), positive.mean()
    return np.asarray(
        area + np.where(positive, (terms - area) / share, (1 - terms - area) / (1 - share))
    )


def logistic_slope(feature: Floats, outcomes: Floats) -> Estimate:
    """The slope of a logistic regression. Resamples take one Newton step from the fit."""
    design, weights = np.column_stack([np.ones(len(feature)), feature]), np.zeros(2)
    for _ in range(30):
        fitted = expit(design @ weights)
        curvature = design.T @ (design * (fitted * (1 - fitted))[:, None])
        if np.linalg.cond(curvature) > 1e10:
            break
        pulls = np.linalg.solve(curvature, design.T * (outcomes - fitted))
        weights += pulls.sum(axis=1)
        if np.abs(pulls.sum(axis=1)).max() < 1e-9:
            return mean(weights[1] + len(feature) * pulls[1], "number")
    return exact(math.nan, "number")  # the outcomes are constant, or perfectly separated


def t_interval(values: Sequence[float], level: float = 0.95) -> tuple[float, float]:
    """For the mean over training seeds."""
    reach = stats.t.ppf((1 + level) / 2, len(values) - 1) * stats.sem(values)
    return float(np.mean(values) - reach), float(np.mean(values) + reach)
