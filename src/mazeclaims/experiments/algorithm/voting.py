"""At one junction with one target, is a model's margin a linear vote of the cells' counts?

A cell's count is its node degree, and the margin is the log-probability of one move less that of
the other. If the model just weighs the counts, then among mazes that ask the same question (the
same junction, moves and target) its margin is a linear function of them. We collect many mazes for
each question, and measure the share of the margin's variance that a regression or a program
explains.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from mazeclaims import stats
from mazeclaims._util.caches import remembered, remembered_property
from mazeclaims._util.errors import NotApplicable
from mazeclaims.experiments import stimuli
from mazeclaims.experiments.algorithm.programs import program_margins
from mazeclaims.experiments.algorithm.reach import twin_junctions
from mazeclaims.experiments.junction import Choices, choose
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.junctions import Junction, junction_at
from mazeclaims.mazes.lattice import Cell, cell_number, cells, grid_neighbours, layout_of
from mazeclaims.mazes.rng import Bools, Floats
from mazeclaims.mazes.samples import Chunk, Mazes
from mazeclaims.mazes.trees import open_edges, tree_paths
from mazeclaims.solvers.program import Board, Program
from mazeclaims.stats import Estimate

JUNCTIONS = 30  # for each seed
MAZES = 80  # for each junction
MAPPED = 400  # mazes for the one junction whose weights the paper draws
POOL = 4000  # mazes to search for those with a given junction
Margins = Callable[[Sequence[Junction]], Floats]  # predicts the true branch's margins


@remembered
def _pool(mazes: Mazes, number: int) -> tuple[Chunk, Bools]:
    """Return the mazes among which to search for a junction, and their layouts."""
    chunk = mazes.take_chunk(number, "one fork")
    return chunk, open_edges(chunk.trees)


def same_question(mazes: Mazes, item: Junction, number: int, pool: int = POOL) -> list[Junction]:
    """Return up to ``number`` mazes with this junction and target, each with a one-step path."""
    size, before, (chunk, layouts) = mazes.size, item.prompt.path[-2], _pool(mazes, pool)
    moves = before, item.true.first, item.dead.first
    passages = layout_of(size, [(item.cell, move) for move in moves])
    sides = layout_of(size, [(item.cell, side) for side in grid_neighbours(size, item.cell)])
    chunk = chunk.only((layouts[:, sides] == passages[sides]).all(axis=1))

    ends = (np.full(len(chunk.trees), cell_number(end, size)) for end in (before, item.route[-1]))
    chunk = replace(chunk, paths=tree_paths(chunk.trees, *ends))
    through = chunk.only(chunk.paths[:, 1] == cell_number(item.cell, size))
    return [junction_at(solved, 1) for solved in islice(through.prompts(), number)]


@remembered
def _groups(mazes: Mazes, questions: int) -> list[Junction]:
    """Return ``MAZES`` mazes in a row for each question. The questions come from long chains."""
    groups = (
        same_question(mazes, item, MAZES) for item in stimuli.long_chains(mazes, 2 * questions)
    )
    full = [group for group in groups if len(group) == MAZES][:questions]
    if not full:
        raise NotApplicable("too few of these mazes share a junction")
    return [item for group in full for item in group]


def _sides(items: Sequence[Junction]) -> Floats:
    """Return the signs that turn the true branch's margin into the margin of a fixed side."""
    return np.array([1.0 if item.true.first < item.dead.first else -1.0 for item in items])


def _counts(items: Sequence[Junction]) -> Floats:
    """Return each cell's degree, with shape (maze, cell)."""
    return np.asarray(Board.of([item.prompt for item in items]).degrees)


def by_program(program: Program) -> Margins:
    """Return a function that predicts the margins by a program's."""
    return lambda items: program_margins(program, items)


def by_model(other: Subject) -> Margins:
    """Return a function that predicts the margins by another model's."""
    return lambda items: choose(other, items).margin


def by_the_answer(items: Sequence[Junction]) -> Floats:
    """Predict only which move is right: a baseline that any accurate model would agree with."""
    return np.ones(len(items))


@dataclass(frozen=True)
class Voting:
    """Measures how much of a model's margin is explained by a rule."""

    subject: Subject

    @remembered_property
    def _choices(self) -> Choices:
        items = _groups(self.subject.mazes, self.subject.full_sample().sample(JUNCTIONS))
        return choose(self.subject, items, condition="one junction in many mazes")

    def _by_question(self, margin: Floats) -> Floats:
        """Return the margin of a fixed side, with shape (question, maze)."""
        return (margin * _sides(self._choices.items)).reshape(-1, MAZES)

    def explained(self, predicted: Margins) -> Estimate:
        """Estimate the share of variance within questions that is explained, with one scale."""
        own, theirs = self._choices.margin, predicted(self._choices.items)
        return stats.variance_explained(*map(self._by_question, (own, theirs)), of=self._choices)

    def linear(self) -> Estimate:
        """Estimate the same share for each question's regression on the counts, leaving one out."""
        margin = self._by_question(self._choices.margin)
        # The counts have a constant sum, so the regression needs no intercept.
        counts = _counts(self._choices.items).reshape(*margin.shape, -1)
        hat = counts @ np.linalg.pinv(counts, rcond=1e-8)
        # A count that only one maze has would give that maze a leverage of 1.
        leverage = hat.diagonal(axis1=1, axis2=2).clip(max=0.9)
        residuals = (margin - (hat @ margin[..., None])[..., 0]) / (1 - leverage)
        whole = margin.var(axis=1)
        return stats.ratio(whole - np.square(residuals).mean(axis=1), whole, of=self._choices)

    def explained_across_junctions(self, predicted: Margins) -> Estimate:
        """Estimate the signed squared correlation, in percent, across ordinary junctions."""
        items = stimuli.first(self.subject.mazes, self.subject.sample(stimuli.PRIMARY))
        choices, sides = choose(self.subject, items), _sides(items)
        r = stats.correlation(choices.margin * sides, predicted(items) * sides, of=choices)
        return r.apply(lambda r: 100 * r * abs(r), "percent")


def mapped_junction(mazes: Mazes) -> Junction:
    """Return the junction of the paper's first figure, which is the same for every seed."""
    return twin_junctions(replace(mazes, split="test", seed=0), 2, 5, False)[2]


def cell_weights(subject: Subject) -> dict[Cell, Estimate]:
    """Estimate by regression what one more listing of each cell adds to the margin.

    The junction is ``mapped_junction``, and the margin is that of the move which is right in its
    own maze.
    """
    junction = mapped_junction(subject.mazes)
    items = same_question(subject.mazes, junction, MAPPED, 2 * POOL)
    choices = choose(subject, items, condition="one junction in many mazes")
    lead = choices.margin * _sides(items) * _sides([junction])
    lead, counts = lead - lead.mean(), _counts(items)
    counts -= counts.mean(axis=0)
    inverse = np.linalg.pinv(counts, rcond=1e-8)  # (cell, maze)
    fitted = inverse @ lead
    # Each maze gets its influence on a weight. The mean of these terms is the fitted weight.
    terms = fitted[:, None] + len(items) * inverse * (lead - counts @ fitted)
    by_cell = zip(cells(subject.mazes.size), terms, strict=True)
    return {
        cell: stats.mean(own, "nats", of=choices) for cell, own in by_cell if cell != junction.cell
    }
