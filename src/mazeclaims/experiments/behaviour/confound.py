"""Do simple cues predict when the solver is right?

A cue is a number that needs no search: its value for the true branch less that for the dead one.
"""

from collections.abc import Callable
from dataclasses import dataclass

from mazeclaims import stats
from mazeclaims._util.caches import remembered
from mazeclaims.experiments import stimuli
from mazeclaims.experiments.junction import Choices, junction, unedited
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.junctions import Junction
from mazeclaims.mazes.lattice import manhattan
from mazeclaims.stats import Estimate
from mazeclaims.stats.provenance import WithRows


def distance(item: Junction) -> int:
    """Return how much further the true branch starts from the target, on the grid."""
    target = item.prompt.target
    return manhattan(item.true.first, target) - manhattan(item.dead.first, target)


def degree(item: Junction) -> int:
    """Return how many more edges the true branch's first cell has."""
    return item.true.degree - item.dead.degree


def subtree(item: Junction) -> int:
    """Return how many more cells the true branch has."""
    return len(item.true.cells) - len(item.dead.cells)


def proximity(item: Junction) -> int:
    """Return how much further the true branch's first edge is, in the list, from the target.

    The distance is the number of entries to the nearest one that names the target.
    """
    target = item.prompt.target
    naming = [slot for slot, edge in enumerate(item.edges) if target in edge]
    slots = (item.slot(item.cell, branch.first) for branch in (item.true, item.dead))
    true, dead = (min(abs(slot - other) for other in naming) for slot in slots)
    return true - dead


def is_balanced(item: Junction) -> bool:
    """Return whether both branches start equally far from the target, in cells of equal degree."""
    return distance(item) == 0 and degree(item) == 0


def choices_for_cues(subject: Subject) -> Choices:
    """Return the unedited choices on a sample that is large enough to hold many errors."""
    return unedited(subject, subject.sample(stimuli.ERRORS))


def _auc(choices: Choices, cue: Callable[[Junction], float]) -> Estimate:
    """Estimate how well a cue separates right choices from wrong ones, leaving out ties."""
    return stats.auc(choices.feature(cue), choices.correct == 1, choices.correct != 0.5, of=choices)


@dataclass(frozen=True)
class Cues(WithRows):
    """How well each cue separates right choices from wrong ones, as an AUC. 0.5 is not at all.

    Each cue is its value for the true branch less that for the dead one.

    Attributes:
        distance: For the distance on the grid from the branch's first cell to the target.
        degree: For the number of edges of the branch's first cell.
        subtree: For the number of cells in the branch.
        proximity: For the distance in the list from the branch's first edge to the nearest entry
            that names the target.
    """

    distance: Estimate
    degree: Estimate
    subtree: Estimate
    proximity: Estimate


@remembered
def cues(subject: Subject, *, n: int | None = None) -> Cues:
    """Measure whether simple cues predict at which junctions a model is right.

    Args:
        subject: The model, and the mazes to test it on.
        n: The number of junctions, as in ``junction``. The usual number is 10,000.

    Returns:
        The ``Cues``: an AUC for each of ``distance``, ``degree``, ``subtree`` and ``proximity``.
    """
    choices = choices_for_cues(subject) if n is None else junction(subject, n)
    return Cues(*(_auc(choices, cue) for cue in (distance, degree, subtree, proximity)))
