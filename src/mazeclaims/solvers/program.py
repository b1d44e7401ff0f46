"""The base class of *programs*: written-down algorithms that we compare with the networks.

Unlike the other reference solvers, a program scores every cell, and so says how sure it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Floats
from mazeclaims.mazes.tokens.vocabulary import cell_ids
from mazeclaims.solvers.graphs import Graphs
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
        rows, (u, v) = np.arange(len(prompts))[:, None], graphs.entries.transpose(2, 0, 1)
        listed = np.zeros((*graphs.visited.shape, graphs.visited.shape[1]), np.int16)
        np.add.at(listed, (rows, u, v), np.int16(1))
        listed = listed.take(ids, axis=1).take(ids, axis=2)
        target, here = (1.0 * (cell[:, None] == ids) for cell in (graphs.targets, graphs.here))
        return cls(
            size, 1.0 * (listed + listed.mT), target, 1.0 * ~graphs.visited.take(ids, axis=1), here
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

    def costs(self, graphs: Graphs) -> Floats:
        """Return minus each move's score, rounded so that float error cannot break a tie."""
        costs = np.zeros(graphs.legal.shape)
        for row in graphs.forks:
            prompt = graphs.prompts[row]
            costs[row, cell_ids(prompt.size)] = -self.scores(Board.of([prompt]))[0].round(9)
        return costs
