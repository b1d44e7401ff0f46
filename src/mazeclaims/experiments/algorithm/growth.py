"""How does reach grow with a network's depth?

A search that takes one hop in each layer gains one edge of reach for each added layer, whereas one
that joins routes in pairs doubles its reach. These functions measure the reach (see ``reach.py``)
of networks of several depths, and fit its slope.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from mazeclaims import stats
from mazeclaims._util.errors import NotApplicable
from mazeclaims.experiments.algorithm.reach import (
    LENGTHS,
    LONG,
    ask_lengths_together,
    estimate_reach,
    two_target_accuracy,
)
from mazeclaims.experiments.subject import Subject
from mazeclaims.stats import Estimate

JUNCTIONS = 150  # for each length and model
# The longest chain, in edges. No searching model of the depth sweep reaches it, and few Prim mazes
# offer a longer one.
LONGEST = 8


def reach_profile(subject: Subject) -> dict[str, Estimate]:
    """Return ``reach``, the accuracy on ``long`` chains and the accuracy at each length."""
    subject, lengths = subject.capped(JUNCTIONS), range(LENGTHS[0], LONGEST + 1)
    ask_lengths_together(subject, lengths)
    curve = {f"length_{n}": two_target_accuracy(subject, [n]) for n in lengths}
    reach = estimate_reach(curve.values())
    return {"reach": reach, "long": two_target_accuracy(subject, LONG)} | curve


def subjects_by_layers(subjects: Sequence[Subject]) -> dict[int, Subject]:
    """Return the subjects keyed by their numbers of layers, which must all differ."""
    found = {subject.layers: subject for subject in subjects}
    if len(found) < len(subjects):
        raise NotApplicable("needs models of different depths")
    return found


def slope_per_layer(values: Mapping[int, Estimate]) -> Estimate:
    """Estimate the least-squares slope of values that are keyed by layer or by number of layers."""
    centred = np.array(list(values)) - np.mean(list(values))
    weights = centred / np.square(centred).sum()
    return stats.weighted_sum(weights.tolist(), list(values.values()), "number")
