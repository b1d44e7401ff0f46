"""The choice at a fork, as it is and under each edit of the list."""

from dataclasses import dataclass
from typing import Literal

from mazeclaims.experiments import confound, lists, minimal, stimuli
from mazeclaims.experiments import contrast as contrasts
from mazeclaims.experiments import donor as donors
from mazeclaims.experiments import inversion as inversions
from mazeclaims.experiments import junction as junctions
from mazeclaims.experiments import overview as overviews
from mazeclaims.experiments import pair as pairs
from mazeclaims.experiments import relabel as swaps
from mazeclaims.experiments import symmetry as symmetries
from mazeclaims.experiments.junction import Choices
from mazeclaims.experiments.lists import Gaps
from mazeclaims.experiments.overview import Geometry, Likeness, Overview, Reach
from mazeclaims.experiments.pair import Pairing, Pairs
from mazeclaims.experiments.subject import Subject
from mazeclaims.experiments.symmetry import Turn
from mazeclaims.lab.subjects import experiment, require_at_least
from mazeclaims.mazes.edits import Scramble, Swap
from mazeclaims.stats import Estimate


@dataclass(frozen=True)
class Contrast:
    """Accuracy on the two-target test at five and six edges, under each edit."""

    intact: Estimate
    shuffled: Estimate  # routes without places: a search survives it
    repaired: Estimate  # places without routes: the shortcut survives it
    relabelled: Estimate  # the source's swap along the chain, which flips both


@dataclass(frozen=True)
class Cues:
    """How well each cue separates right choices from wrong ones, as an AUC. 0.5 is not at all."""

    distance: Estimate  # from each branch's first cell to the target, on the grid
    degree: Estimate
    subtree: Estimate  # the number of cells in each branch
    proximity: Estimate  # in the list, to an entry that names the target


@dataclass(frozen=True)
class Flips:
    """How often the choice changes."""

    excess: Estimate  # turned less reordered
    turned: Estimate  # under the turn and a fresh order of the list
    reordered: Estimate  # under the fresh order alone
    independent: Estimate  # if errors were unrelated


@dataclass(frozen=True)
class MinimalPairs:
    """Accuracy on mazes that differ in one edge and have opposite answers."""

    both: Estimate
    original: Estimate
    flipped: Estimate
    sham: Estimate  # an edge is moved, and the answer stays


@experiment
def overview(model: Subject) -> Overview:
    """What a report opens with: solve rate, reach, geometry, likeness and a few paths."""
    return overviews.overview(model)


@experiment
def junction(model: Subject, min_length: int = 2) -> Choices:
    """Unedited forks, with the target at least so many edges away."""
    return junctions.junction(model, stimuli.PRIMARY, min_length)


@experiment
def reach_curve(model: Subject, *, equidistant: bool = False, shuffled: bool = False) -> Reach:
    """The two-target test by length. ``equidistant`` defeats heading for the target, and
    ``shuffled`` renames the cells at random."""
    return overviews.reach(model, equidistant=equidistant, shuffled=shuffled)


@experiment
def geometry(model: Subject) -> Geometry:
    """What shuffling the cells' labels costs on the two-target test."""
    return overviews.geometry(model)


@experiment
def algorithm(model: Subject) -> Likeness:
    """The reference solver that best predicts the errors."""
    return overviews.likeness(model)


@experiment
def relabel(model: Subject, where: Swap = "chain") -> Choices:
    """Exchanges the two branches' labels in part of the list. Scores are for the old answer."""
    return swaps.relabel(model, where)


@experiment
def truncate(model: Subject, hops: int, gaps: Gaps = "kept") -> Choices:
    """Keeps the edges within ``hops`` of the fork, on chains of five edges or more."""
    require_at_least("hops", hops, 1)
    return lists.truncated(model, hops, gaps)


@experiment
def remove_edge(
    model: Subject, which: Literal["target", "irrelevant"], gaps: Gaps = "kept"
) -> Choices:
    """Deletes the chain's last edge or, as a control, one that does not matter."""
    if which == "irrelevant":
        return lists.without_an_irrelevant_edge(model, gaps)
    return lists.without_chain_edges(model, -1, None, gaps)


@experiment
def shift(model: Subject) -> Choices:
    """A control: the intact prompt, one entry further on."""
    return lists.shifted(model)


@experiment
def scramble(model: Subject, how: Scramble, replaced: int) -> Choices:
    """Replaces so many edges: at random, sparing the chain, or the chain's first."""
    require_at_least("replaced", replaced, 0)
    return lists.scrambled(model, how, replaced)


@experiment
def donor(model: Subject, generator: Literal["dfs", "prim", "wilson"]) -> Choices:
    """Shows another maze's list. ``rescored()`` says whether the model follows it."""
    return donors.donor(model, generator)


@experiment
def no_list(model: Subject, how: Literal["deleted", "padded", "kept"] = "kept") -> Choices:
    """Shows no edge at all."""
    return donors.no_list(model, how)


@experiment
def inversion(model: Subject, cycles: Literal["none", "closed", "kept"] = "none") -> Choices:
    """Forks whose dead branch looks like the way through, with or without cycles added to it."""
    if cycles == "kept":
        return inversions.cyclic_in_place(model)
    return inversions.inverted(model, cyclic=cycles == "closed")


@experiment
def pair(model: Subject, pairing: Pairing = "exact") -> Pairs:
    """Two versions of each fork. ``phi()`` is the correlation of success between them."""
    return pairs.pair(model, pairing)


@experiment
def contrast(model: Subject) -> Contrast:
    """Whether the model needs the routes or the places: the paper's first figure."""
    return Contrast(**contrasts.contrast(model))


@experiment
def cues(model: Subject) -> Cues:
    """Whether simple cues predict when the model is right."""
    every = confound.distance, confound.degree, confound.subtree, confound.proximity
    return Cues(*(confound.cue_auc(model, cue) for cue in every))


@experiment
def symmetry(model: Subject, turn: Turn = "transposed") -> Flips:
    """Whether renaming the cells disturbs a choice more than reordering the list does."""
    return Flips(**symmetries.label_effect(model, turn))


@experiment
def minimal_pairs(model: Subject, *, far: bool = False) -> MinimalPairs:
    """With ``far``, the moved edge touches neither the fork's cells nor the target."""
    return MinimalPairs(**minimal.minimal(model, far=far).summary())
