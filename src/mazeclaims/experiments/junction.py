"""At a junction, does the solver rank the true branch above the dead one?

The solver is shown a maze's list of edges and the path as far as a junction. Of the two moves from
there, one leads to the target, so chance is 50%. Most other experiments edit the list, and then
call ``choose`` to ask the same question.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from mazeclaims import stats
from mazeclaims._util import near_ties
from mazeclaims._util.caches import remembered
from mazeclaims._util.errors import InputError, NotApplicable
from mazeclaims._util.keys import LongKey
from mazeclaims.experiments import stimuli
from mazeclaims.experiments.shown import Label, Shown, maze_ids
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.junctions import Junction
from mazeclaims.mazes.lattice import cell_name
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Bools, Floats, Ints
from mazeclaims.mazes.tokens.encoding import encode, to_text
from mazeclaims.mazes.tokens.vocabulary import ID_OF
from mazeclaims.solvers.cached import Cached
from mazeclaims.solvers.graphs import shared_graphs
from mazeclaims.solvers.protocol import reads_slots
from mazeclaims.solvers.rollout import distribution
from mazeclaims.stats import Estimate
from mazeclaims.stats.provenance import Items, Row, WithRows

MARGIN_CAP = 50  # nats; it keeps the margin finite where a solver rules a branch out altogether
FEWEST_JUNCTIONS = 20  # the smallest n that may be asked for
# Junctions, and the edited prompt of each. None marks a junction at which the edit is impossible.
Edited = tuple[Sequence[Junction], Sequence[Prompt | None]]


@dataclass(frozen=True, repr=False)
class Choices(WithRows, Items):
    """A model's choices at some junctions. Each array has one entry for each junction.

    The scores are against the unedited maze's answer, except in ``rescored``. ``rows()`` gives the
    items as records for ``pandas.DataFrame``.

    Attributes:
        label: The model, seed and condition.
        items: The junctions.
        shown: The prompt that the model was shown at each junction.
        used: False where the edit was impossible. Estimates leave those junctions out.
        correct: 1 where the true branch outranks the dead one, 0.5 for a tie, and otherwise 0.
        top_true: 1 where the true branch is the most likely of all tokens. Ties share that 1.
        top_dead: The same for the dead branch.
        entropy: The entropy of the next token, in nats.
        margin: The true branch's log-probability less the dead one's, within 50 nats either way.
        origins: The junctions as they were drawn, if the items are versions of them.
    """

    label: Label
    items: Sequence[Junction]
    shown: Sequence[Prompt]
    used: Bools
    correct: Floats
    top_true: Floats
    top_dead: Floats
    entropy: Floats
    margin: Floats
    origins: Sequence[Junction] = ()

    def __repr__(self) -> str:
        return f"Choices(accuracy={self.accuracy()!r})"

    def _values(self) -> Mapping[str, Estimate]:
        return {"accuracy": self.accuracy()}

    @cached_property
    def ids(self) -> NDArray[np.int64]:
        """The id of each junction's unedited maze, by which estimates are paired."""
        return maze_ids([item.prompt for item in self.origins or self.items])

    def paired_with(self, origins: Sequence[Junction]) -> "Choices":
        """Return these choices, where each item is a version of, or a match for, one of those."""
        return replace(self, origins=origins)

    def described(self) -> list[Row]:
        # Without the word "to", a spreadsheet with decimal commas would read (2,3) as a number.
        """Return one row for each junction, with its two moves and its prompts."""
        moves = np.array(
            [[f"to {cell_name(b.first)}" for b in (i.true, i.dead)] for i in self.items]
        )
        unedited = [
            "" if shown is item.prompt else to_text(encode(item.prompt))
            for item, shown in zip(self.items, self.shown, strict=True)
        ]
        columns = {"correct": self.correct, "margin": self.margin, "chain_length": self.lengths}
        columns |= {
            "true_move": moves[:, 0],
            "dead_move": moves[:, 1],
            "unedited": np.array(unedited, object),
        }
        return Shown(self.label, self.shown, columns).described()

    @cached_property
    def key(self) -> Floats:
        """The shown list's own answer: 1 for the true branch, 0 the dead, 0.5 both or neither."""
        key, (cell, true, dead) = np.zeros(len(self.items)), _cell_ids(LongKey(self.items))
        for rows, graphs in shared_graphs(self.shown):
            each, hops = np.arange(len(graphs.prompts)), graphs.distances
            is_step = graphs.beside(cell[rows]) & (hops < hops[each, cell[rows], None])
            key[rows] = (1 + is_step[each, true[rows]] - is_step[each, dead[rows]]) / 2
        return key

    def accuracy(self, where: Bools | bool = True) -> Estimate:
        """Estimate how often the true branch is chosen, by the unedited maze's answer.

        Args:
            where: A mask of the junctions to count. The default counts all.

        Returns:
            A rate in percent, with ``value``, ``n`` and ``interval()``. A tie counts one half.
        """
        return stats.rate(self.correct, self.used & where, of=self)

    def errors(self) -> Estimate:
        """Estimate how often the dead branch is chosen, in percent."""
        return stats.rate(1 - self.correct, self.used, of=self)

    def by_junction(self) -> Floats:
        """Return each junction's mean score, where adjacent items are its two targets."""
        return np.asarray(self.correct.reshape(-1, 2).mean(axis=1))

    def two_target_accuracy(self) -> Estimate:
        """Estimate the accuracy where each junction is asked twice, with a target on each side."""
        return stats.rate(self.by_junction(), of=self)

    def unrestricted(self) -> Estimate:
        """Estimate how often the true branch is the most likely of all tokens, in percent."""
        return stats.rate(self.top_true, self.used, of=self)

    def rescored(self, where: Bools | bool = True) -> Estimate:
        """Estimate the accuracy against the shown list's own answer.

        Args:
            where: A mask of the junctions to count. The default counts all.

        Returns:
            A rate in percent, over the junctions at which the shown list favours one branch.
        """
        agrees = np.where(self.key == 1, self.correct, 1 - self.correct)
        return stats.rate(agrees, self.used & (self.key != 0.5) & where, of=self)

    def feature(self, of: Callable[[Junction], float]) -> Floats:
        """Return the value of the function ``of`` at each junction."""
        return np.array([of(item) for item in self.items], dtype=np.float64)

    @property
    def lengths(self) -> Ints:
        """The number of edges from each junction to its target."""
        return np.array([item.length for item in self.items])


@partial(remembered, most=256)
def _cell_ids(items: Sequence[Junction]) -> Ints:
    """Return three rows of token ids: the junctions, their true moves and their dead moves."""
    cells = [cell for item in items for cell in (item.cell, item.true.first, item.dead.first)]
    return np.array([ID_OF[cell] for cell in cells], int).reshape(-1, 3).T


def _entropy(log_probs: Floats) -> Floats:
    """Return each row's entropy. A token that is ruled out adds nothing."""
    finite = np.where(log_probs == -np.inf, 0, log_probs)
    return np.asarray(0 - np.einsum("pt,pt->p", np.exp(finite), finite))


def choose(
    subject: Subject,
    items: Sequence[Junction],
    edited: Sequence[Prompt | None] | None = None,
    condition: str = "",
) -> Choices:
    """Ask a model for its move at each junction.

    Args:
        subject: The model to ask.
        items: The junctions, such as those from ``stimuli.first``.
        edited: For each junction, the prompt to show in place of its own, or None to leave that
            junction out of the estimates. The default shows the unedited prompts.
        condition: The name of the edit in the rows behind a number. The default is "edited" or
            "unedited".

    Returns:
        The choices, scored against each unedited maze's answer.

    Raises:
        NotApplicable: If a prompt places its tokens at chosen positions, and the model cannot.

    Example:
        >>> import mazeclaims as mc
        >>> from mazeclaims.mazes.edits import with_list
        >>> subject = mc.Subject(mc.Mazes(), mc.load("bfs"))
        >>> items = stimuli.first(subject.mazes, 20)
        >>> backwards = [with_list(item, item.edges[::-1]) for item in items]
        >>> round(choose(subject, items, backwards).accuracy().value)
        100
    """
    prompts = [item.prompt for item in items] if edited is None else edited
    shown = [prompt or item.prompt for item, prompt in zip(items, prompts, strict=True)]
    used = np.array([prompt is not None for prompt in prompts])
    if any(prompt.slots for prompt in shown) and not reads_slots(subject.solver):
        raise NotApplicable("needs a model whose tokens can be given positions")
    label = subject.label(condition or ("unedited" if edited is None else "edited"))
    return score(label, items, subject.solver.log_probs(shown), shown, used)


def score(
    label: Label,
    items: Sequence[Junction],
    log_probs: Floats,
    shown: Sequence[Prompt] | None = None,
    used: Bools | None = None,
) -> Choices:
    """Return the choices that some next-token log-probabilities make, one row for each junction.

    ``shown`` and ``used`` default to the unedited prompts and to all junctions.
    """
    rows, (_, true, dead) = np.arange(len(items)), _cell_ids(LongKey(items))
    of_true, of_dead = log_probs[rows, true], log_probs[rows, dead]
    margin = of_true.clip(min=-MARGIN_CAP) - of_dead.clip(min=-MARGIN_CAP)
    greedy = distribution(log_probs, temperature=0)
    near_ties.note(margin)
    return Choices(
        label=label,
        items=items,
        shown=shown or [item.prompt for item in items],
        used=np.full(len(items), True) if used is None else used,
        correct=(of_true > of_dead) + 0.5 * (of_true == of_dead),
        top_true=greedy[rows, true],
        top_dead=greedy[rows, dead],
        entropy=_entropy(log_probs),
        margin=margin,
    )


@remembered
def unedited(subject: Subject, number: int, min_length: int = 2) -> Choices:
    """Return the choices at exactly ``number`` unedited junctions, whatever the subject's limit."""
    items = stimuli.long_chains(subject.mazes, number, min_length)
    if isinstance(subject.solver, Cached):  # most claims files ask for these
        subject.solver.prefetch([item.prompt for item in items])
    return choose(subject, items)


def junction(subject: Subject, n: int | None = None, *, min_length: int = 2) -> Choices:
    """Measure how often a model takes the branch that leads to the target, in unedited mazes.

    Args:
        subject: The model, and the mazes to test it on.
        n: The number of junctions, at least 20. A subject's ``limit`` or ``cap`` can lower it. The
            default is the subject's ``limit``, or else 2,000.
        min_length: The fewest edges from a junction to its target.

    Returns:
        The ``Choices``, whose ``accuracy()`` has ``value``, ``n`` and ``interval()``.

    Example:
        >>> import mazeclaims as mc
        >>> accuracy = mc.junction("bfs", 50).accuracy()
        >>> round(accuracy.value), accuracy.n
        (100, 50)
    """
    if n is not None and not (isinstance(n, Integral) and n >= FEWEST_JUNCTIONS):
        raise InputError(
            f"n counts junctions, and must be a whole number from {FEWEST_JUNCTIONS} up, "
            f"not {n!r}; for long chains, give min_length="
        )
    number = subject.sample(stimuli.PRIMARY) if n is None else subject.at_most(n)
    return unedited(subject, number, min_length)


def by_length(choices: Choices, longest: int = 7) -> dict[str, Estimate]:
    """Return the accuracy at each length of chain. The last entry pools ``longest`` and above."""
    lengths = choices.lengths.clip(max=longest)
    names = {n: f"length_{n}" for n in range(2, longest)} | {longest: f"length_{longest}_up"}
    return {key: choices.accuracy(lengths == length) for length, key in names.items()}
