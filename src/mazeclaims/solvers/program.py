"""The base class of *programs*: written-down algorithms that we compare with the networks.

Unlike the other reference solvers, a program scores every cell, and so says how sure it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Floats
from mazeclaims.mazes.tokens.vocabulary import cell_ids
from mazeclaims.solvers.graphs import Graphs, Table
from mazeclaims.solvers.reference import Uniform


@dataclass(frozen=True)
class Board:
    """Prompts on grids of one size, as arrays of shape (prompt, cell) unless noted.

    Attributes:
        size: The side of the grid.
        listed: How often two cells share an entry of the list, as (prompt, cell, cell).
        target: 1 at the target, and 0 elsewhere.
        free: 1 at the cells that the path has not visited.
        here: 1 at the cell where the path ends.
    """

    size: int
    listed: Floats
    target: Floats
    free: Floats
    here: Floats

    @classmethod
    def of(cls, prompts: Sequence[Prompt]) -> "Board":
        """Return the board of these prompts, each of which must have begun its path."""
        size = prompts[0].size
        graphs, ids = Graphs(prompts), cell_ids(size)
        count, tokens = graphs.visited.shape
        first, second = graphs.entries.transpose(2, 0, 1)
        entries = np.zeros((count, tokens, tokens), np.int16)
        np.add.at(entries, (np.arange(count)[:, None], first, second), np.int16(1))
        entries = entries.take(ids, axis=1).take(ids, axis=2)
        return cls(
            size,
            listed=(entries + entries.mT).astype(float),
            target=(graphs.targets[:, None] == ids).astype(float),
            free=(~graphs.visited).take(ids, axis=1).astype(float),
            here=(graphs.here[:, None] == ids).astype(float),
        )

    @property
    def degrees(self) -> Floats:
        """How often each cell is listed."""
        return np.asarray(self.listed.sum(axis=2))


@dataclass(frozen=True)
class Program(Uniform):
    """A reference solver that takes the legal move with the highest score."""

    def scores(self, board: Board) -> Floats:
        """Return a score for moving to each cell, as (prompt, cell)."""
        raise NotImplementedError

    def costs(self, graphs: Graphs) -> Table:
        """Return minus each move's score, rounded so that float error cannot break a tie."""
        costs = np.zeros(graphs.legal.shape)
        for row in graphs.forks:
            prompt = graphs.prompts[row]
            costs[row, cell_ids(prompt.size)] = -self.scores(Board.of([prompt]))[0].round(9)
        return costs
