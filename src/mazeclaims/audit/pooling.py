"""The mean over training seeds, with an interval that covers both the items and the seeds.

Seeds are tested on the same items and share their resamples, so the mean of their draws carries
the items' share. The seeds' share is added by a generalised pivot for their variance. If seeds
alone vary, that gives Student's t interval.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import chdtri, ndtri

from mazeclaims import stats
from mazeclaims.audit.finding import Condition, Finding
from mazeclaims.stats import Estimate, Floats, Inequality

Mean = Callable[[Sequence[Estimate]], Estimate]


@cache
def _pivots(seeds: int) -> tuple[Floats, Floats]:
    """Draws of a standard normal, and of the true variance as a multiple of the sample's."""
    first, second = stats.uniform_draws(seeds, 2)
    return ndtri(first), (seeds - 1) / chdtri(seeds - 1, second)


def over_items(seeds: Sequence[Estimate]) -> Estimate:
    """The mean of just these seeds. A rate's draws allow for events too rare to have been seen."""
    mean = stats.average(seeds)
    if mean.method != "bootstrap" or any(seed.method != "wilson" for seed in seeds):
        return mean
    successes, failures, *_ = stats.half_counts()
    whole = mean.n if mean.unit == "count" else 100
    draws = (mean.n * mean.draws + whole * successes) / (mean.n + successes + failures)
    return replace(mean, draws=draws)


def over_items_and_seeds(seeds: Sequence[Estimate]) -> Estimate:
    mean, values = over_items(seeds), np.array([seed.value for seed in seeds])
    if not mean.defined or np.ptp(values) == 0:
        return mean
    # Seeds also differ by their luck on these items, which the items' share already holds.
    deviations = np.array([seed.draws for seed in seeds]) - values[:, None]
    by_luck = np.nanmean(deviations.var(axis=0, ddof=1))
    normal, multiple = _pivots(len(seeds))
    variance = np.maximum(values.var(ddof=1) * multiple - by_luck, 0)
    draws = mean.draws + normal * np.sqrt(variance / len(seeds))
    floors, ceilings = zip(*(seed.limits() for seed in seeds), strict=True)
    return replace(mean, method="bootstrap", draws=draws.clip(min(floors), max(ceilings)))


def _condition(seeds: Sequence[Condition], mean: Mean) -> Condition:
    """A fact that holds for only some of the seeds is left undecided."""
    tests = [seed for seed in seeds if isinstance(seed, Inequality)]
    if tests:
        return replace(tests[0], quantity=mean([test.quantity for test in tests]))
    if len(set(seeds)) == 1:
        return seeds[0]
    return stats.exact(np.nan) > 0


def pooled(seeds: Sequence[Finding], mean: Mean = over_items_and_seeds) -> Finding:
    """One finding for all seeds. Each of them must meet the preconditions."""
    directions = zip(*(seed.direction for seed in seeds), strict=True)
    return Finding(
        {key: mean([seed.values[key] for seed in seeds]) for key in seeds[0].values},
        [_condition(conditions, mean) for conditions in directions],
        [condition for seed in seeds for condition in seed.gate],
    )
