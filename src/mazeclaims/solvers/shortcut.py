"""The shortcut: what a network can do when labels stand for places. It joins no two cells.

1. Count how often each cell is listed, and lay the counts out on the grid.
2. Guess the walls. Start from how often each is open in training, and open the ones around a
   cell until they add up to its count. Two dead ends are never joined.
3. Let the target's signal seep across the grid through the guessed passages, but not through
   the path, and hardly through a dead end.
4. Take the move with the most signal, and favour one that seems to lead to many cells.

The defaults come from ``data/fit.py``, on validation mazes.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import expit, logit

from mazeclaims.mazes.lattice import lattice_edges
from mazeclaims.mazes.rng import Floats, Stream
from mazeclaims.mazes.splits import draw_trees, open_edges
from mazeclaims.solvers.program import Board, Program, along, number

ROUNDS = 4  # of guessing


@cache
def usual_walls(size: int) -> tuple[Floats, Floats]:
    """Which two cells each wall lies between, (wall, cell); and the log odds that it is open."""
    ends = np.eye(size**2)[[[number(cell, size) for cell in edge] for edge in lattice_edges(size)]]
    training = open_edges(draw_trees("prim", size, 5000, "train", Stream("usual walls")))
    return ends.sum(axis=1), logit(training.mean(axis=0))


@dataclass(frozen=True)
class Shortcut(Program):
    habit: float = 5.8  # the weight of how often a wall is open
    step: float = 0.41  # of a round of guessing
    seep: float = 0.52  # what a passage lets through
    dead_end: float = 0.3  # what a dead end lets through
    noise: float = 0.064  # signal below this is lost
    bulk: float = 0.96  # the weight of a branch's seeming size

    def scores(self, board: Board) -> Floats:
        counts, (sides, usual) = board.listed.sum(axis=2), usual_walls(board.size)
        dead_ends = counts <= 1

        belief = np.where(dead_ends @ sides.T == 2, -np.inf, self.habit * usual)
        for _ in range(ROUNDS):
            belief = belief + self.step * (counts - expit(belief) @ sides) @ sides.T
        passages = sides.T * expit(belief)[:, None] @ sides * (1 - np.eye(board.size**2))

        signal, passes = board.target, board.free * np.where(dead_ends, self.dead_end, 1)
        for _ in range(2 * board.size - 2):
            signal = np.maximum(board.target, self.seep * passes * along(passages, signal))

        exits = (counts - 1).clip(min=0)
        cells = 1 + exits * (1 + along(passages, exits * board.free))
        return np.asarray(np.log(signal + self.noise) + self.bulk * np.log(cells))
