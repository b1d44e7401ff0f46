"""How does a model read routes: from which end, in how many layers, and must they be whole?

Removing an entry of the list also changes the cells' degrees, which some models count. Every edit
here but that of ``delete_edges`` keeps the degrees, and spoils only which cells are paired. Each
edit is the same for both targets of the two-target test.

Two of the experiments use *activation patching*. The network runs on the true list and on an edited
*donor* list, and at chosen layers and tokens it then reads the donor's activations in place of its
own. If the accuracy falls, the network was reading the routes there.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mazeclaims import stats
from mazeclaims._util.errors import NotApplicable
from mazeclaims.experiments.algorithm.reach import junction_pairs, twin_junctions
from mazeclaims.experiments.conditions import require_at_least, with_conditions
from mazeclaims.experiments.junction import Choices, choose, score
from mazeclaims.experiments.subject import Subject
from mazeclaims.experiments.together import ask_together
from mazeclaims.mazes.edits import disconnect_beyond, keep_entries, keep_positions, scramble_routes
from mazeclaims.mazes.junctions import Junction, JunctionPair
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Bools, Floats, Stream
from mazeclaims.mazes.tokens.layout import question_end, tree_list_length
from mazeclaims.solvers.vote import PassageVote
from mazeclaims.stats import Estimate
from mazeclaims.stats.provenance import WithRows

JUNCTIONS = 150
SHORTEST = 4  # edges: a chain needs a near part and a far part, besides its first edge
# Chooses the entries to edit. None stands for all that do not touch the junction.
Slots = Callable[[JunctionPair, Stream], Sequence[int] | None]
Edit = Callable[[Junction, Sequence[int] | None, Stream], Prompt]


def with_passage_vote(subject: Subject) -> Subject:
    """Return the subject with its model replaced by the vote of passages for its kind of maze."""
    return replace(subject, solver=PassageVote(subject.mazes.generator))


def _scramble(item: Junction, slots: Sequence[int] | None, rng: Stream) -> Prompt:
    """Scramble the routes among these slots. The arguments are in the order of an ``Edit``."""
    return scramble_routes(item, rng, slots)


def for_both_twins(pair: JunctionPair, edited: Prompt) -> tuple[Prompt, Prompt]:
    """Return an edited prompt of the first twin, and the same with the second twin's target."""
    return edited, replace(edited, target=pair.second.prompt.target)


@dataclass(frozen=True)
class RouteTest:
    """A model, with junctions whose two targets are ``length`` edges away."""

    subject: Subject
    length: int

    @property
    def pairs(self) -> list[JunctionPair]:
        """The twins of each junction."""
        return junction_pairs(self.subject.mazes, self.subject.sample(JUNCTIONS), self.length)

    @property
    def items(self) -> list[Junction]:
        """The same twins in one list, side by side."""
        mazes, number = self.subject.mazes, self.subject.sample(JUNCTIONS)
        return twin_junctions(mazes, number, self.length, False)

    def edited(self, slots: Slots, edit: Edit = _scramble) -> list[Prompt]:
        """Edit the chosen slots of each junction's list, and show that list to both twins."""
        prompts: list[Prompt] = []
        for place, pair in enumerate(self.pairs):
            rng = self.subject.mazes.stream("routes", self.length, place)
            prompts += for_both_twins(pair, edit(pair.first, slots(pair, rng), rng))
        return prompts

    def ask_together(self, edited: Iterable[Sequence[Prompt]]) -> None:
        """Ask a cached model the unedited prompts and these edits of them at once."""
        ask_together(self.subject, [[item.prompt for item in self.items], *edited])

    def choices(self, condition: str = "", shown: Sequence[Prompt] | None = None) -> Choices:
        """Return the choices on the given prompts, or else on the unedited ones."""
        return choose(self.subject, self.items, shown, condition)

    def accuracy(self, condition: str = "", shown: Sequence[Prompt] | None = None) -> Estimate:
        """Estimate the two-target accuracy of those choices."""
        return self.choices(condition, shown).two_target_accuracy()

    def patched(self, patches: Mapping[str, tuple[list[Prompt], Bools]]) -> list[Choices]:
        """Return the choices under each patch.

        Each condition gives a donor for every item, and a mask of shape (layer, token) that is true
        where the donor's activations are read.
        """
        items = self.items
        donors, masks = zip(*patches.values(), strict=True)
        # An item's conditions stand side by side, so that its lists are read once for them all.
        answers = self.subject.patchable().patched(
            [item.prompt for item in items for _ in patches],
            [donor for together in zip(*donors, strict=True) for donor in together],
            np.tile(masks, (len(items), 1, 1)),
        )
        label = self.subject.label
        return [
            score(label(condition), items, answers[place :: len(patches)])
            for place, condition in enumerate(patches)
        ]


def junction_margins(choices: Choices) -> Floats:
    """Return the true branch's margin at each junction, as the mean over its two targets.

    A preference for one branch that ignores the target cancels in this mean.
    """
    return np.asarray(choices.margin.reshape(-1, 2).mean(axis=1))


def _list_tokens(subject: Subject) -> int:
    """Return the number of tokens in the adjacency list."""
    return tree_list_length(subject.mazes.size)


@dataclass(frozen=True)
class Ends(WithRows):
    """Two-target accuracy when one end of the question alone reads a partly scrambled list.

    Each table has three keys, for the part that is scrambled: the edges of both chains that are
    ``near`` the junction, as many ``far`` ones, or as many ``others`` off the chains.

    Attributes:
        path: The accuracy when the cells of the path read the scrambled list, and all tokens before
            them read the true one.
        target: The accuracy when the tokens between the list and the path read the scrambled list.
        intact: The accuracy without any patch.
    """

    path: dict[str, Estimate]
    target: dict[str, Estimate]
    intact: Estimate


@with_conditions
def route_ends(subject: Subject, length: int = 6) -> Ends:
    """Find which end of the question reads which end of the chain, by activation patching.

    This needs one of our networks, or a hooked model.

    Args:
        subject: The model to test: anything that ``load`` takes, or a ``Subject``, which also names
            the mazes and the number of items.
        length: The edges from the junction to the targets, at least 4.

    Returns:
        The accuracy for each end of the question and each scrambled part of the list.
    """
    require_at_least("length", length, SHORTEST)
    test = RouteTest(subject, length)
    edges = (length - 1) // 2  # in each of a chain's near and far parts
    parts: dict[str, Slots] = {
        "near": lambda pair, _: pair.chain_slots(range(2, 2 + edges)),
        "far": lambda pair, _: pair.chain_slots(range(length + 1 - edges, length + 1)),
        "others": lambda pair, rng: rng.shuffled(pair.other_slots())[: 2 * edges],
    }
    donors = {part: test.edited(slots) for part, slots in parts.items()}
    is_list = np.arange(question_end(subject.mazes.size)) < _list_tokens(subject)
    for_path = np.tile(is_list, (subject.layers, 1))
    patched = test.patched(
        {
            f"{part} entries scrambled for the {end}": (donors[part], mask)
            for end, mask in (("path", for_path), ("target", ~for_path))
            for part in parts
        }
    )
    rates = [choices.two_target_accuracy() for choices in patched]
    path = dict(zip(parts, rates[: len(parts)], strict=True))
    target = dict(zip(parts, rates[len(parts) :], strict=True))
    return Ends(path, target, test.accuracy())


@dataclass(frozen=True)
class Depth(WithRows):
    """Two-target accuracy when the question reads the true routes in only its first layers.

    Attributes:
        after: At index ``k``, the accuracy when the first ``k`` layers read the true routes and the
            rest read scrambled ones. It runs from no layers to all of them.
        margins: The true branch's mean margin, in nats, under the same conditions.
    """

    after: list[Estimate]
    margins: list[Estimate] = field(default_factory=list)

    def layers(self) -> Estimate:
        """Estimate how many layers must read the routes.

        Returns:
            The mean number of layers, in which each layer is weighted by the accuracy that it adds.
        """
        return stats.combine(_mean_layers, self.after, "number")

    def layers_by_margin(self) -> Estimate:
        """Estimate the same from the margin, for a model whose accuracy hardly needs the routes.

        Returns:
            The mean number of layers, in which each layer is weighted by the margin that it adds.
        """
        return stats.combine(_mean_layers, self.margins, "number")


def _mean_layers(*scores: float) -> float:
    """Return the mean number of layers after which a score has risen to its last value."""
    return sum(scores[-1] - each for each in scores) / (scores[-1] - scores[0])


@with_conditions
def route_depth(subject: Subject, length: int = 6) -> Depth:
    """Find in how many layers a model reads a chain, by activation patching.

    A search that takes one hop at a time needs a layer for each edge. This needs one of our
    networks or a hooked model, with at least two layers.

    Args:
        subject: The model to test: anything that ``load`` takes, or a ``Subject``, which also names
            the mazes and the number of items.
        length: The edges from the junction to the targets, at least 2.

    Returns:
        The accuracy and the margin after each number of layers.
    """
    require_at_least("length", length, 2)
    if subject.layers < 2:
        raise NotApplicable("needs at least two layers")
    test, layers = RouteTest(subject, length), np.arange(subject.layers)
    donors = test.edited(lambda *_: None)
    patches = {}
    for first in layers[1:]:
        mask = np.repeat(layers[:, None] >= first, _list_tokens(subject), axis=1)
        patches[f"routes scrambled from layer {first} on"] = donors, mask
    after = [test.choices("routes scrambled", donors), *test.patched(patches), test.choices()]
    return Depth(
        after=[choices.two_target_accuracy() for choices in after],
        margins=[stats.mean(junction_margins(choices), "nats", of=choices) for choices in after],
    )


@dataclass(frozen=True)
class Gap(WithRows):
    """Two-target accuracy with a gap in the route, against the unedited maze's answer.

    Attributes:
        broken: The accuracy when both chains are cut in the middle, so that no route reaches a
            target.
        sham: The accuracy when two entries off the chains are changed in the same way.
        scrambled: The accuracy when all routes are scrambled.
        intact: The accuracy on the unedited mazes.
    """

    broken: Estimate
    sham: Estimate
    scrambled: Estimate
    intact: Estimate


@with_conditions
def route_gap(subject: Subject, length: int = 6) -> Gap:
    """Test whether a model needs an unbroken route. A search can only guess at a broken one.

    The edit leaves every cell listed as often as before, so a high score does not show that a model
    bridges a missing passage. A linear vote of single passages scores well above guessing too.

    Args:
        subject: The model to test: anything that ``load`` takes, or a ``Subject``, which also names
            the mazes and the number of items.
        length: The edges from the junction to the targets, at least 4.

    Returns:
        The accuracy with a gap in both chains, and under three controls.

    Example:
        >>> import mazeclaims as mc
        >>> search = mc.lab.route_gap(mc.Subject(mc.Mazes("dfs"), "bfs", limit=20))
        >>> round(search.intact.value), round(search.broken.value)
        (100, 50)
    """
    require_at_least("length", length, SHORTEST)
    test = RouteTest(subject, length)

    def disconnect(item: Junction, slots: Sequence[int] | None, _: Stream) -> Prompt:
        return disconnect_beyond(item, slots) if slots and len(slots) == 2 else item.prompt

    middle = test.edited(lambda pair, _: pair.chain_slots([length // 2 + 1]), disconnect)
    elsewhere = test.edited(lambda pair, rng: rng.shuffled(pair.other_slots())[:2], disconnect)
    test.ask_together([middle, elsewhere])
    return Gap(
        broken=test.accuracy("both chains broken", middle),
        sham=test.accuracy("two other entries broken", elsewhere),
        scrambled=test.accuracy("routes scrambled", test.edited(lambda *_: None)),
        intact=test.accuracy(),
    )


@dataclass(frozen=True)
class Deletions(WithRows):
    """Two-target accuracy with two entries deleted, against the unedited maze's answer.

    Attributes:
        by_edge: The accuracy when one edge of both chains is deleted, keyed by its place from the
            junction. The first edge is never deleted, since it makes the move legal.
        sham: The accuracy when two random entries off the chains are deleted.
        intact: The accuracy on the unedited mazes.
    """

    by_edge: dict[int, Estimate]
    sham: Estimate
    intact: Estimate

    def mean(self) -> Estimate:
        """Estimate the accuracy across a gap, as the mean over the places of the gap."""
        return stats.average(list(self.by_edge.values()))


def _delete(item: Junction, slots: Sequence[int] | None, _: Stream) -> Prompt:
    """Delete these entries, and leave every other token at its position."""
    kept = set(range(len(item.edges))).difference(slots or ())
    return keep_positions(item, keep_entries(item, kept))


def delete_edges(subject: Subject, length: int = 6) -> Deletions:
    """Measure the accuracy across a real gap in both chains, at each place in turn."""
    test = RouteTest(subject, length)

    def without(edge: int) -> list[Prompt]:
        return test.edited(lambda pair, _: pair.chain_slots([edge]), _delete)

    gaps = {edge: without(edge) for edge in range(2, length + 1)}
    elsewhere = test.edited(lambda pair, rng: rng.shuffled(pair.other_slots())[:2], _delete)
    test.ask_together([*gaps.values(), elsewhere])
    return Deletions(
        by_edge={
            edge: test.accuracy(f"edge {edge} of both chains deleted", shown)
            for edge, shown in gaps.items()
        },
        sham=test.accuracy("two other entries deleted", elsewhere),
        intact=test.accuracy(),
    )
