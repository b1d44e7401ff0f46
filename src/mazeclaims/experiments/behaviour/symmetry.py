"""Does renaming the cells disturb a choice more than reordering the list already does?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mazeclaims import stats
from mazeclaims._util.caches import remembered
from mazeclaims.experiments import stimuli
from mazeclaims.experiments.conditions import with_conditions
from mazeclaims.experiments.junction import Choices, Edited, choose, junction
from mazeclaims.experiments.shown import condition_name
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.edits import apply_symmetry, permute_labels, reshuffle_list
from mazeclaims.mazes.lattice import SYMMETRIES
from mazeclaims.mazes.rng import Floats
from mazeclaims.mazes.samples import Mazes
from mazeclaims.stats import Estimate
from mazeclaims.stats.provenance import WithRows

# A turn is a way to rename the cells; ``symmetry`` describes each. Of the symmetries of the square,
# only the transposition leaves the generators' distribution unchanged.
Turn = Literal["none", "transposed", "others", "permuted"]
TURNS: dict[Turn, range] = {"none": range(1), "transposed": range(1, 2), "others": range(2, 8)}
ORDERS, DESIGN_ITEMS = 8, 250  # the list orders and the junctions in the analysis of variance


@remembered
def _reordered_lists(mazes: Mazes, number: int, turn: Turn, min_length: int) -> Edited:
    """Give every turn the same fresh order, so that only the labels differ between turns."""
    order, which = mazes.stream("symmetry order"), mazes.stream("symmetry turn")
    shuffled = (
        reshuffle_list(item, order) for item in stimuli.long_chains(mazes, number, min_length)
    )
    items = [
        permute_labels(item, which)
        if turn == "permuted"
        else apply_symmetry(item, which.choice(TURNS[turn]))
        for item in shuffled
    ]
    return items, [item.prompt for item in items]


@with_conditions
@remembered
def _reordered(subject: Subject, turn: Turn, min_length: int) -> Choices:
    """Return the choices under a fresh order of the list, with the cells renamed by ``turn``."""
    number = subject.sample(stimuli.PRIMARY)
    items, prompts = _reordered_lists(subject.mazes, number, turn, min_length)
    return choose(subject, items, prompts, condition_name("reordered", turn, min_length))


def renamed(subject: Subject, turn: Turn) -> Choices:
    """Return the choices on long chains, under a fresh order of the list together with the turn."""
    choices = _reordered(subject, turn, stimuli.LONG)
    return choices.paired_with(stimuli.long_chains(subject.mazes, len(choices.items)))


def flips(subject: Subject, turn: Turn, min_length: int = 2) -> Estimate:
    """Estimate how often the choice changes under a fresh order together with the turn."""
    versions = junction(subject, min_length=min_length), _reordered(subject, turn, min_length)
    a, b = (version.correct for version in versions)
    return stats.rate(a * (1 - b) + b * (1 - a), of=versions)


@dataclass(frozen=True)
class Flips(WithRows):
    """How often a model's choice changes, in percent of junctions.

    Attributes:
        excess: ``turned`` less ``reordered``, which is what renaming the cells adds.
        turned: The rate when the cells are renamed and the list has a fresh order.
        reordered: The rate under the fresh order alone.
        independent: The rate to expect if errors on the two versions were unrelated.
    """

    excess: Estimate
    turned: Estimate
    reordered: Estimate
    independent: Estimate


@with_conditions
def symmetry(subject: Subject, turn: Turn = "transposed", *, min_length: int = 2) -> Flips:
    """Measure whether renaming the cells disturbs a choice more than reordering the list does.

    Args:
        subject: The model, and the mazes to test it on.
        turn: How the cells are renamed. "none" leaves them, "transposed" exchanges rows and
            columns, "others" applies one of the square's six other symmetries, and "permuted"
            renames them at random.
        min_length: The fewest edges from a junction to its target.

    Returns:
        The ``Flips``.
    """
    both, order = flips(subject, turn, min_length), flips(subject, "none", min_length)
    errors = junction(subject, min_length=min_length).errors()
    independent = errors.apply(lambda e: 2 * e * (1 - e / 100))
    return Flips(excess=both - order, turned=both, reordered=order, independent=independent)


@remembered
def variance_shares(subject: Subject, symmetries: int = SYMMETRIES) -> dict[str, Estimate]:
    """Split the variance of the margin among the labels, the order, their interaction and the maze.

    Each junction is shown under every symmetry in each of eight orders. The shares are the
    components of a two-way random-effects analysis within each maze. With two ``symmetries``, those
    are the identity and the transposition.
    """
    items = stimuli.first(subject.mazes, subject.sample(DESIGN_ITEMS))
    rng = subject.mazes.stream("symmetry design")
    orders = [[reshuffle_list(item, rng) for item in items] for _ in range(ORDERS)]
    versions = [
        apply_symmetry(item, index)
        for index in range(symmetries)
        for order in orders
        for item in order
    ]
    margins = choose(subject, versions).margin.reshape(symmetries, ORDERS, len(items))
    means = margins.mean(axis=(0, 1))
    by_label = margins.mean(axis=1)
    by_order = margins.mean(axis=0)
    rest = margins - by_label[:, None] - by_order + means
    interaction = np.square(rest).sum(axis=(0, 1)) / ((symmetries - 1) * (ORDERS - 1))
    labels = by_label.var(axis=0, ddof=1) - interaction / ORDERS
    order = by_order.var(axis=0, ddof=1) - interaction / symmetries
    noise = labels / symmetries + order / ORDERS + interaction / (symmetries * ORDERS)
    parts: dict[str, Floats] = {"labels": labels, "order": order, "interaction": interaction}
    parts["maze"] = np.square(means - means.mean()) - noise
    whole = sum(parts.values())
    of = subject.shown("under every turn and order", [item.prompt for item in items])
    return {name: stats.ratio(part, whole, of=of) for name, part in parts.items()}
