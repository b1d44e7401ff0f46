"""The two-target test, and reach: how far down a branch can a model see its target?

At an ordinary junction a model can often guess well without finding the target, for example by
taking the bigger branch. The two-target test removes all such cues. It shows the same junction
twice, once with a target in each branch, both equally many edges away. The two versions are called
*twins*. They have opposite answers, so any rule that ignores the target scores exactly 50%.

The test has two harder versions. In the *equidistant* one, heading towards the target on the grid
also scores exactly 50%. In the *shuffled* one, the cells are renamed at random, so that a cell's
name no longer says where it lies.

A model's *reach* is the chain length at which its accuracy first falls below 75%, interpolated
between whole lengths. Every experiment that reports a reach uses the one rule in this module.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import Any

import numpy as np

from mazeclaims import stats
from mazeclaims._util.caches import remembered
from mazeclaims._util.errors import NotApplicable
from mazeclaims.experiments.junction import Choices, choose
from mazeclaims.experiments.subject import Subject
from mazeclaims.experiments.together import ask_together
from mazeclaims.mazes.edits import permute_labels
from mazeclaims.mazes.junctions import Junction, JunctionPair, two_targets
from mazeclaims.mazes.samples import Mazes
from mazeclaims.stats import Estimate
from mazeclaims.stats.provenance import InTurn, WithRows

JUNCTIONS = 300  # for each length
LENGTHS = range(2, 7)  # edges from the junction to each target
EQUIDISTANT_LENGTHS = range(3, 7)  # at two edges, no junction has such targets in both branches
LONG = 5, 6  # the lengths that count as long
SOLVED = 75  # percent right at which a length counts as solved: halfway from guessing to certainty
SEARCHED = 100  # the most mazes to search for each junction that is wanted


@cache
def twin_junctions(mazes: Mazes, number: int, length: int, equidistant: bool) -> list[Junction]:
    """Return the twins of up to ``number`` junctions in one list, with each two side by side."""
    drawn = islice(two_targets(mazes, length, equidistant=equidistant), SEARCHED * number)
    items = [twin for twins in islice(filter(None, drawn), number) for twin in twins]
    if not items:
        raise NotApplicable(
            f"none of these mazes has a junction with two targets {length} edges away"
        )
    return items


def junction_pairs(mazes: Mazes, number: int, length: int) -> list[JunctionPair]:
    """Return the ordinary version's twins as pairs."""
    items = twin_junctions(mazes, number, length, False)
    return list(map(JunctionPair, items[::2], items[1::2]))


@remembered
def _renamed_twins(mazes: Mazes, number: int, length: int, equidistant: bool) -> list[Junction]:
    """Rename the cells. Twins get the same names, so that they still differ in the target alone."""
    items = twin_junctions(mazes, number, length, equidistant)
    streams = (mazes.stream("two targets", "labels", length, n // 2) for n in range(len(items)))
    return list(map(permute_labels, items, streams))


def ask_lengths_together(
    subject: Subject, lengths: Iterable[int], *, equidistant: bool = False
) -> None:
    """Ask a cached model the test at all these lengths at once, since they share most mazes."""
    number = subject.sample(JUNCTIONS)
    samples = (twin_junctions(subject.mazes, number, length, equidistant) for length in lengths)
    ask_together(subject, ([item.prompt for item in items] for items in samples))


@remembered
def _choices(subject: Subject, length: int, equidistant: bool, shuffled: bool) -> Choices:
    """Return the model's choices in one version of the test, at one length."""
    version = subject.mazes, subject.sample(JUNCTIONS), length, equidistant
    items = twin_junctions(*version)
    if not shuffled:
        return choose(subject, items)
    renamed = _renamed_twins(*version)
    return choose(subject, renamed, condition="labels shuffled").paired_with(items)


def two_target_accuracy(
    subject: Subject, lengths: Iterable[int], *, equidistant: bool = False, shuffled: bool = False
) -> Estimate:
    """Estimate the accuracy on the two-target test, pooled over the junctions of these lengths."""
    samples = [_choices(subject, length, equidistant, shuffled) for length in lengths]
    return stats.rate(np.concatenate([each.by_junction() for each in samples]), of=InTurn(samples))


def accuracy_by_length(
    subject: Subject, *, equidistant: bool = False, shuffled: bool = False
) -> dict[str, Estimate]:
    """Estimate the two-target accuracy at each length, under keys such as ``length_2``."""
    lengths = EQUIDISTANT_LENGTHS if equidistant else LENGTHS
    if not shuffled:
        ask_lengths_together(subject, lengths, equidistant=equidistant)
    return {
        f"length_{n}": two_target_accuracy(subject, [n], equidistant=equidistant, shuffled=shuffled)
        for n in lengths
    }


def accuracy_profile(subject: Subject, *, equidistant: bool = False) -> dict[str, Estimate]:
    """Return the accuracy at each length, preceded by ``long``, which pools five and six edges."""
    by_length = accuracy_by_length(subject, equidistant=equidistant)
    return {"long": two_target_accuracy(subject, LONG, equidistant=equidistant)} | by_length


def ordinary_and_equidistant(subject: Subject) -> dict[str, Estimate]:
    """Return the accuracy profiles of the ordinary and the equidistant test in one table."""
    equidistant = accuracy_profile(subject, equidistant=True)
    return accuracy_profile(subject) | {
        f"equidistant_{key}": value for key, value in equidistant.items()
    }


def _crossing(*accuracies: Any) -> Any:
    """Return the length at which accuracies at lengths 2, 3, ... first fall below ``SOLVED``.

    This is the definition of reach. Each accuracy is a number, or an array of resampled values.
    """
    reach: Any = 1.0  # a chain of one edge needs no search
    previous, solved_so_far = 100.0, np.True_
    for accuracy in accuracies:
        is_solved = accuracy >= SOLVED
        step = np.where(is_solved, 1, (previous - SOLVED) / (previous - accuracy))
        reach = reach + np.where(solved_so_far, step, 0)
        previous, solved_so_far = accuracy, solved_so_far & is_solved
    return reach


def estimate_reach(accuracies: Iterable[Estimate]) -> Estimate:
    """Estimate the reach, in edges, from the accuracies at chains of 2, 3, ... edges."""
    return stats.combine(_crossing, list(accuracies), "number")


@dataclass(frozen=True)
class Reach(WithRows):
    """How far ahead a model sees its target, by the two-target test.

    Attributes:
        accuracy: The accuracy, by the number of edges from the junction to the targets.
    """

    accuracy: dict[int, Estimate]

    @property
    def length(self) -> float:
        """The length at which accuracy falls below 75%, by interpolation.

        It is NaN if that happens at a length that was not measured. The equidistant test starts at
        three edges, so its length is NaN if the accuracy is already below 75% there.
        """
        shortest, longest = self._bounds([rate.value for rate in self.accuracy.values()])
        return shortest if shortest == longest else math.nan

    def interval(self) -> tuple[float, float]:
        """Return bounds on ``length``.

        Returns:
            The reach given by the lower ends of the accuracies' 95% intervals, and the reach given
            by their upper ends.
        """
        lows, highs = zip(*(rate.interval() for rate in self.accuracy.values()), strict=True)
        return self._bounds(list(lows))[0], self._bounds(list(highs))[1]

    @property
    def edges(self) -> int:
        """The whole edges that the interval shows the model to reach, or 0 if it shows none."""
        shown = math.floor(self.interval()[0])
        return shown if shown in self.accuracy else 0

    def _bounds(self, rates: list[float]) -> tuple[float, float]:
        """Return the least and the greatest reach that these accuracies allow."""
        first = min(self.accuracy)
        skipped = first - 2  # the rule counts from two edges
        if skipped and rates[0] < SOLVED:
            return 1.0, float(first)  # a chain of one edge needs no search, and the rest is unknown
        with np.errstate(all="ignore"):  # it also interpolates where the curve is flat
            length = float(_crossing(*np.array(rates))) + skipped
        return length, length
