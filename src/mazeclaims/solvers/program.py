"""The base class of *programs*: written-down algorithms that we compare with the networks.

Unlike the other reference solvers, a program scores every cell, and so says how sure it is.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mazeclaims.mazes.lattice import cell_number
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Floats
from mazeclaims.solvers.reference import Moves, Uniform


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
        listed = np.zeros((len(prompts), size**2, size**2))
        target, here = np.zeros((2, len(prompts), size**2))
        free = np.ones_like(target)
        for row, prompt in enumerate(prompts):
            for u, v in filter(None, prompt.edges):
                listed[row, cell_number(u, size), cell_number(v, size)] += 1
            target[row, cell_number(prompt.target, size)] = 1
            free[row, [cell_number(cell, size) for cell in prompt.path]] = 0
            here[row, cell_number(prompt.path[-1], size)] = 1
        return cls(size, listed + listed.mT, target, free, here)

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

    def costs(self, prompt: Prompt, options: Moves) -> list[float]:
        """Return minus each move's score, rounded so that float error cannot break a tie."""
        (scores,) = self.scores(Board.of([prompt]))
        return [-round(scores[cell_number(cell, prompt.size)], 9) for cell in options]
