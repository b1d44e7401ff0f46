"""Minimal pairs: two valid mazes that differ in an edge or two, and have opposite answers.

A model can solve both mazes of a pair only if it responds to the edges that differ. In a *rewired*
pair, one edge of the chain is moved so that the target hangs from the other branch. A *sham* move,
which keeps the answer, is its control. In a *crossed* pair, two edges exchange their ends, so that
every cell also keeps its degree.
"""

from dataclasses import dataclass
from itertools import islice

from mazeclaims import stats
from mazeclaims._util.caches import remembered, remembered_property
from mazeclaims._util.errors import NotApplicable
from mazeclaims.experiments import stimuli
from mazeclaims.experiments.conditions import with_conditions
from mazeclaims.experiments.junction import Choices, choose
from mazeclaims.experiments.subject import Subject
from mazeclaims.experiments.together import ask_together
from mazeclaims.mazes.edits import Rewired, cross_branches, may_cross, rewire_chain
from mazeclaims.mazes.junctions import Junction, sifted_junctions
from mazeclaims.mazes.lattice import layout_of
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Bools, Floats
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.tree_likelihood import can_generate
from mazeclaims.stats import Estimate
from mazeclaims.stats.provenance import WithRows

# The search is always long enough for this many crossed pairs, so that a small sample still finds
# some.

TWO_EDGE_PAIRS = 60
SEARCHED_PER_PAIR = 4500  # the most junctions to search for each two-edge pair that is wanted


@remembered
def rewired_pairs(mazes: Mazes, number: int, far: bool) -> list[Rewired]:
    """Return rewired pairs. With ``far``, the moved edge touches neither a move nor the target."""
    rng = mazes.stream("minimal")

    def make(item: Junction) -> Rewired | None:
        pair = rewire_chain(item, rng)
        return pair if pair and (pair.far or not far) else None

    return stimuli.build_items(mazes, number, make)


@dataclass(frozen=True)
class RewiredChoices:
    """A model's choices on each version of some pairs, scored against the original's answer."""

    subject: Subject
    pairs: list[Rewired]

    def _choose(self, condition: str, prompts: list[Prompt | None]) -> Choices:
        """Show the model one version of every pair."""
        return choose(self.subject, [pair.item for pair in self.pairs], prompts, condition)

    @remembered_property
    def original(self) -> Choices:
        """The choices in the unedited mazes."""
        return self._choose("unedited", [pair.item.prompt for pair in self.pairs])

    @remembered_property
    def flipped(self) -> Choices:
        """The choices after the move that reverses the answer."""
        return self._choose("an edge moved", [pair.flipped for pair in self.pairs])

    @remembered_property
    def sham(self) -> Choices:
        """The choices after the move that keeps the answer."""
        return self._choose("a sham move", [pair.sham for pair in self.pairs])

    @property
    def outcomes(self) -> Floats:
        """For each pair, 1 if both mazes are solved and 0 if not. A tie counts one half."""
        return self.original.correct * (1 - self.flipped.correct)

    def both_right(self, where: Bools | bool = True) -> Estimate:
        """Estimate how often both are solved. Ignoring the edge scores 0, and a coin 25%."""
        return stats.rate(self.outcomes, where, of=[self.original, self.flipped])


@remembered
def rewired_choices(subject: Subject, *, far: bool = False) -> RewiredChoices:
    """Return the model's choices on rewired pairs. ``far`` is as for ``minimal_pairs``."""
    number = subject.sample(stimuli.RARE if far else stimuli.PRIMARY)
    return RewiredChoices(subject, rewired_pairs(subject.mazes, number, far))


@dataclass(frozen=True)
class MinimalPairs(WithRows):
    """Accuracy on pairs of mazes that differ in one edge and have opposite answers.

    Attributes:
        both: How often both mazes of a pair are solved.
        original: The accuracy on the unedited mazes.
        flipped: The accuracy on the edited mazes, against their own answer.
        sham: The accuracy when the edge is moved so that the answer stays the same.
    """

    both: Estimate
    original: Estimate
    flipped: Estimate
    sham: Estimate


@with_conditions
def minimal_pairs(subject: Subject, *, far: bool = False) -> MinimalPairs:
    """Test whether a model's choice follows one moved edge that reverses the answer.

    Args:
        subject: The model to test: anything that ``load`` takes, or a ``Subject``, which also names
            the mazes and the number of items.
        far: Whether to keep only pairs whose moved edge touches neither the junction's cells nor
            the target.

    Returns:
        The accuracy on each version of the mazes, and on whole pairs.

    Example:
        >>> import mazeclaims as mc
        >>> round(mc.lab.minimal_pairs(mc.Subject(mc.Mazes(), "bfs", limit=20)).both.value)
        100
    """
    pairs = rewired_choices(subject, far=far)
    ask_together(subject, ((pair.item.prompt, pair.flipped, pair.sham) for pair in pairs.pairs))
    return MinimalPairs(
        both=pairs.both_right(),
        original=pairs.original.accuracy(),
        flipped=pairs.flipped.errors(),
        sham=pairs.sham.accuracy(),
    )


def both_solved(subject: Subject, pairs: list[tuple[Junction, Prompt]]) -> dict[str, Estimate]:
    """Estimate the accuracy on junctions, on partners with the opposite answer, and on both."""
    ask_together(subject, ((item.prompt, partner) for item, partner in pairs))
    items, partners = zip(*pairs, strict=True)
    original, flipped = choose(subject, items), choose(subject, items, partners, "its partner")
    both = stats.rate(original.correct * (1 - flipped.correct), of=[original, flipped])
    return {"both": both, "original": original.accuracy(), "flipped": flipped.errors()}


@remembered
def two_edge_pairs(mazes: Mazes, number: int) -> list[tuple[Junction, Prompt]]:
    """Return up to ``number`` crossed pairs, of which the generator can make both mazes."""
    rng = mazes.stream("crossed")
    drawn = sifted_junctions(mazes, SEARCHED_PER_PAIR * number, may_cross)
    crossed = ((item, partner) for item in drawn if (partner := cross_branches(item, rng)))

    def can_be_made(pair: tuple[Junction, Prompt]) -> bool:
        layout = layout_of(mazes.size, pair[1].edges)
        return bool(can_generate(mazes.generator, mazes.size, layout[None])[0])

    pairs = list(islice(filter(can_be_made, crossed), number))
    if not pairs:
        raise NotApplicable("none of these mazes has room to cross two edges")
    return pairs


def solve_two_edge_pairs(subject: Subject) -> dict[str, Estimate]:
    """Estimate the accuracy on two-edge pairs, which the cells' degrees cannot tell apart."""
    return both_solved(subject, two_edge_pairs(subject.mazes, subject.sample(TWO_EDGE_PAIRS)))
