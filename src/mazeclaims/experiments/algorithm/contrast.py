"""Does a model need the routes between cells, or the cells' places on the grid?

Three edits are made to the same junctions of the two-target test. Renaming the cells keeps the
routes and destroys the places. Scrambling the routes does the opposite. The source's own edit
changes the choice of both kinds of model, and so cannot tell them apart. That edit also makes the
true move illegal, so it is repeated in a form that leaves both moves legal.
"""

from dataclasses import dataclass

from mazeclaims.experiments.algorithm.counts import (
    JUNCTIONS,
    accuracy_after_edit,
    edited_twins,
    unchanged,
)
from mazeclaims.experiments.algorithm.reach import LONG, two_target_accuracy
from mazeclaims.experiments.conditions import with_conditions
from mazeclaims.experiments.subject import Subject
from mazeclaims.experiments.together import ask_together
from mazeclaims.mazes.edits import scramble_routes, swap_first_cells
from mazeclaims.mazes.junctions import Junction
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Stream
from mazeclaims.stats import Estimate
from mazeclaims.stats.provenance import WithRows


@dataclass(frozen=True)
class Contrast(WithRows):
    """Two-target accuracy at five and six edges under each edit, as in the paper's first figure.

    Attributes:
        intact: The accuracy on the unedited mazes.
        shuffled: With the cells renamed at random. A search survives this edit.
        repaired: With the routes scrambled, and each cell listed as often as before. A model that
            counts the cells (the shortcut) survives this edit.
        relabelled: With the source's swap of the two moves along the chain, which reverses the
            choice of both kinds of model. It also makes the true move illegal, so that any solver
            that moves legally scores 0.
        both_legal: With that swap made only after the chain's first edge, which leaves both moves
            legal. The paper's first figure shows this one.
    """

    intact: Estimate
    shuffled: Estimate
    repaired: Estimate
    relabelled: Estimate
    both_legal: Estimate


def relabelled(item: Junction, _: Stream) -> Prompt:
    """Make the source's edit: swap the branches' first cells along the chain."""
    return swap_first_cells(item, "chain")


def relabelled_onward(item: Junction, _: Stream) -> Prompt:
    """Make the same swap after the chain's first edge, so that both moves stay legal."""
    return swap_first_cells(item, "onward")


@with_conditions
def contrast(subject: Subject) -> Contrast:
    """Test whether a model needs the routes or the places of the cells.

    Args:
        subject: The model to test: anything that ``load`` takes, or a ``Subject``, which also names
            the mazes and the number of items.

    Returns:
        The accuracy under each edit, scored against the unedited maze's answer.

    Example:
        >>> import mazeclaims as mc
        >>> search = mc.lab.contrast(mc.Subject(mc.Mazes(), "bfs", limit=20))
        >>> round(search.shuffled.value), round(search.relabelled.value)
        (100, 0)
    """
    mazes, count = subject.mazes, subject.sample(JUNCTIONS)
    alike = unchanged, relabelled, relabelled_onward
    ask_together(subject, (edited_twins(mazes, count, edit, LONG, False)[1] for edit in alike))
    return Contrast(
        intact=accuracy_after_edit(subject, unchanged),
        shuffled=two_target_accuracy(subject.capped(JUNCTIONS), LONG, shuffled=True),
        repaired=accuracy_after_edit(subject, scramble_routes),
        relabelled=accuracy_after_edit(subject, relabelled),
        both_legal=accuracy_after_edit(subject, relabelled_onward),
    )
