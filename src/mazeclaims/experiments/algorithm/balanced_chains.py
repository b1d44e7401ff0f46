"""How long a chain can a model follow where no simple cue tells the branches apart?

A junction is *balanced* if both branches start equally far from the target on the grid, in cells of
equal degree. These experiments measure accuracy and reach (see ``reach.py``) on balanced junctions
alone. Subtler cues remain, such as the size of each branch.
"""

from collections.abc import Mapping
from functools import cache

import numpy as np

from mazeclaims._util.caches import remembered
from mazeclaims.experiments import stimuli
from mazeclaims.experiments.algorithm.growth import slope_per_layer
from mazeclaims.experiments.algorithm.reach import estimate_reach
from mazeclaims.experiments.behaviour.confound import is_balanced
from mazeclaims.experiments.junction import Choices, by_length, choose
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.junctions import Junction, NaturalJunctions, sifted_junctions
from mazeclaims.mazes.rng import Bools
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.trees import cell_degrees
from mazeclaims.stats import Estimate

LONGEST = 7  # longer chains are pooled with this length
PER_LENGTH = 200  # junctions
# The least depth of a deep dead branch. A shallower one is soon seen to end, whatever the chain's
# length.
DEEP = 3


def _equal_degrees(found: NaturalJunctions) -> Bools:
    """Mark where both branches start in cells of equal degree."""
    degrees, rows = cell_degrees(found.mazes.edges), np.arange(len(found.steps))
    return np.asarray(degrees[rows, found.on_path(1)] == degrees[rows, found.dead])


@cache
def _balanced_among(mazes: Mazes, searched: int) -> list[Junction]:
    """Return the balanced ones among the first junctions. The others are too many to cache."""
    return list(filter(is_balanced, sifted_junctions(mazes, searched, _equal_degrees)))


@cache
def _items(mazes: Mazes, number: int, searched: int, deep: bool) -> list[Junction]:
    """Return up to ``number`` balanced junctions of each length, with deep or shallow dead ends."""
    pool = [item for item in _balanced_among(mazes, searched) if (item.dead.depth >= DEEP) == deep]
    return [
        item
        for length in range(2 if deep else stimuli.LONG, LONGEST + 1)
        for item in [item for item in pool if min(item.length, LONGEST) == length][:number]
    ]


@remembered
def balanced_choices(subject: Subject, *, deep: bool = True) -> Choices:
    """Return the choices at equally many chains of each length.

    With a shallow dead branch, only long chains are taken. Those are rarer, so the search may end
    before it has as many of each length.
    """
    number = subject.sample(PER_LENGTH)
    searched = stimuli.SEARCHED * number // PER_LENGTH  # the number is already this seed's share
    return choose(subject, _items(subject.mazes, number, searched, deep))


def balanced_reach(subject: Subject) -> Estimate:
    """Estimate the reach on balanced junctions, in edges, up to ``LONGEST``."""
    return estimate_reach(by_length(balanced_choices(subject), LONGEST).values())


def edges_per_layer(subjects: Mapping[int, Subject]) -> Estimate:
    """Estimate the reach that one more layer adds, from subjects keyed by their layers."""
    return slope_per_layer(
        {layers: balanced_reach(subject) for layers, subject in subjects.items()}
    )
