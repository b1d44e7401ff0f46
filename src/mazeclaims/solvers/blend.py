"""One small program for every model: a weighted sum of four reasons to take a move.

A cell's *count* is the number of entries that name it, and a *passage* is an entry that joins two
neighbours on the grid. Imagine a random walk that starts with the move, and reaches the target
without coming back to the cell where the path stands. The walk can cross walls, but takes a passage
twice as readily. The terms of a move's score are:

``route``
    1 if the passages lead from the move to the target, and 0 if they lead there from another
    move. If no move has a route, the move that must cross the fewest walls gets the 1. Ties share
    it.
``counts``
    The sum, over the cells, of the count less two times the time that the walk spends there. So the
    cells on the way to the target vote for the move if they are listed often.
``heading``
    The logarithm of the chance that a walk from the move reaches the target before it comes back.
``dead_end``
    -1 if the move's cell is listed only once and is not the target.

The margin between two moves is the difference of their scores, which levels off at ``limit``. The
four weights and the limit are fitted to each model. A sixth number, the walk's preference for
passages, was chosen once for all models. The program says what a network's margin depends on, and
not how the network computes it.

The walk's times and chances are the potentials of a resistor network, so each is a linear solve.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from mazeclaims.mazes.lattice import numbered_edges
from mazeclaims.mazes.rng import Floats
from mazeclaims.solvers.program import Board, Program

TERMS = "route", "counts", "heading", "dead_end"
PREFERENCE = 2.0  # how many times as readily the walk takes a passage as it crosses a wall
# The same for the term `route`. It stands for infinity, and is not fitted.
STRICT = 1e6


@cache
def _open_grid(size: int) -> Floats:
    """Return 1 for each two neighbours on the grid, as (cell, cell)."""
    first, second = numbered_edges(size).T
    grid = np.zeros((size**2, size**2))
    grid[first, second] = grid[second, first] = 1
    return grid


def _potentials(board: Board, preference: float) -> Floats:
    """Return the potentials when a unit current enters at a cell, as (prompt, that cell, cell).

    A wall has a conductance of 1, and a passage of ``preference``. The path's end is the ground.
    """
    conductances = _open_grid(board.size) * np.where(board.listed > 0, preference, 1)
    matrix, cells = -conductances, np.arange(board.size**2)
    rows, ground = np.arange(len(matrix)), board.here.argmax(axis=1)
    matrix[rows, ground] = matrix[rows, :, ground] = 0
    matrix[:, cells, cells] = conductances.sum(axis=2)
    return np.asarray(np.linalg.inv(matrix) * (1 - board.here[:, None]))


def _row_of(cell: Floats, table: Floats) -> Floats:
    """Return each prompt's row of a (prompt, cell, cell) table, at the cell that is marked by 1."""
    return np.asarray(table[np.arange(len(cell)), cell.argmax(axis=1)])


def _divided(amounts: Floats, wholes: Floats) -> Floats:
    """Return the quotients, with 0 where the whole is 0."""
    return np.asarray(np.divide(amounts, wholes, out=np.zeros_like(amounts), where=wholes > 0))


def walk(board: Board, preference: float = PREFERENCE) -> tuple[Floats, Floats]:
    """Return where the walk from each move spends its time, and its chance to reach the target.

    The times have the shape (prompt, move, cell). They include what the walk does after it first
    reaches the target, which is the same for every move. The chances have the shape (prompt, move).
    """
    potentials = _potentials(board, preference)
    to_target = _row_of(board.target, potentials)
    times = _divided(potentials * to_target[:, None], to_target[:, :, None])
    return times, _divided(to_target, to_target.max(axis=1, keepdims=True))


def _route_shares(board: Board) -> Floats:
    """Return each legal move's share of a current that flows from the target to the path's end."""
    is_legal = (_row_of(board.here, board.listed) > 0) * board.free
    currents = _row_of(board.target, _potentials(board, STRICT)) * is_legal
    return _divided(currents, currents.sum(axis=1, keepdims=True))


def move_terms(board: Board, preference: float = PREFERENCE) -> Floats:
    """Return the terms of a move to each cell, as (prompt, cell, term) in the order of TERMS.

    With a ``preference`` of 1, only the term ``route`` sees which cells an entry joins.
    """
    times, chances = walk(board, preference)
    votes = np.einsum("pmc,pc->pm", times, board.degrees - 2)
    heading = np.log(chances, out=np.zeros_like(chances), where=chances > 0)
    dead_end = (board.degrees <= 1) * (board.target - 1)
    return np.stack([_route_shares(board), votes, heading, dead_end], axis=2)


@dataclass(frozen=True)
class Blend(Program):
    """Takes the move with the highest weighted sum of the four terms.

    Args:
        route: The weight of having a route to the target, in nats.
        counts: The weight of the vote of the counts.
        heading: The weight of heading for the target.
        dead_end: What a move into a cell that is listed only once loses.
        limit: The margin at which the program's confidence levels off. It changes no choice.

    Example:
        >>> import mazeclaims as mc
        >>> exact = mc.Subject(mc.Mazes(), Blend(route=1), limit=20)
        >>> round(mc.lab.junction(exact).accuracy().value)
        100
    """

    route: float = 0
    counts: float = 0
    heading: float = 0
    dead_end: float = 0
    limit: float = 15

    @property
    def weights(self) -> Floats:
        """The weights, in the order of ``TERMS``."""
        return np.array([getattr(self, term) for term in TERMS], float)

    def scores(self, board: Board) -> Floats:
        """Return the weighted sum of the terms for a move to each cell, as (prompt, cell)."""
        return move_terms(board) @ self.weights

    def margins(self, leads: Floats) -> Floats:
        """Predict a model's margins, given one move's terms less the other's as (prompt, term)."""
        return np.asarray(self.limit * np.tanh(leads @ self.weights / self.limit))
