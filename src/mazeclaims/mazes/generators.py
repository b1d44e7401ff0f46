"""Random spanning trees of the grid, many at once.

A generator returns one row a maze, holding each cell's parent; the root is its own parent.
"""

from collections.abc import Callable

import numpy as np

from mazeclaims.errors import InputError
from mazeclaims.mazes.lattice import MAX_SIZE, neighbour_table
from mazeclaims.mazes.rng import Bools, Ints, Stream


class _Growing:
    """Trees that grow from their roots. Tables are (cell, maze), so that a step is a few sweeps."""

    def __init__(self, size: int, count: int, rng: Stream) -> None:
        # As in maze-dataset, never the last row or column. This shifts the wall rates measurably.
        row, col = rng.integers(size - 1, 2, count)
        self.root, self.rng = row * size + col, rng
        self.sides, self._mazes = neighbour_table(size).T.copy(), np.arange(count)
        self.parent = np.tile(self.root, (size * size, 1))
        self.fresh = np.ones((size * size + 1, count), dtype=bool)  # the last row is off the grid
        self.fresh[-1] = self.fresh[self.root, self._mazes] = False

    def places(self, cells: Ints) -> Ints:
        """Where each maze's cell lies in a flattened table."""
        return cells * len(self._mazes) + self._mazes

    def grow(self, here: Ints) -> Ints:
        """Joins a random unvisited neighbour, and gives it. Without one, it gives the parent."""
        neighbours = self.sides.take(here, axis=1)
        options = self.fresh.take(self.places(neighbours))
        forward = options.any(axis=0)
        chosen = neighbours.take(self.places(self.rng.pick(options)))
        joined = self.places(chosen)[forward]
        self.parent.put(joined, here[forward])
        self.fresh.put(joined, False)
        return np.where(forward, chosen, self.parent.take(self.places(here)))


def dfs(size: int, count: int, rng: Stream) -> Ints:
    """The backtracker: step to a random unvisited neighbour, or else step back."""
    trees = _Growing(size, count, rng)
    here = trees.root
    for _ in range(2 * size * size - 3):
        here = trees.grow(here)
    return trees.parent.T


def prim(size: int, count: int, rng: Stream) -> Ints:
    """maze-dataset's ``gen_prim``, which is a growing tree and not Prim's algorithm.

    Each step draws a visited *cell* that can still grow, then one of its unvisited
    neighbours. Prim's algorithm would draw among the frontier's *edges*.
    """
    trees = _Growing(size, count, rng)
    for _ in range(size * size - 1):
        has_room = trees.fresh[trees.sides].any(axis=0)
        trees.grow(rng.pick(has_room & ~trees.fresh[:-1]))
    return trees.parent.T


def wilson(size: int, count: int, rng: Stream) -> Ints:
    """Uniform spanning trees, by Wilson's algorithm in its cycle-popping form.

    Every cell but the root points at a random neighbour. Cells on a cycle draw again.
    """
    area, table = size * size, neighbour_table(size)
    parent = np.zeros((count, area), dtype=np.int64)
    active = np.arange(count)
    redraw: Bools = np.ones((count, area), dtype=bool)
    while len(active):
        redraw[:, 0] = False
        row, cell = np.nonzero(redraw)
        parent[active[row], cell] = table[cell, rng.pick(area > table[cell].T)]
        # After `area` hops or more, every walk stands on a cycle or on the root.
        far = parent[active]
        for _ in range(area.bit_length()):
            far = np.take_along_axis(far, far, axis=1)
        cyclic = far.any(axis=1)
        active, far = active[cyclic], far[cyclic]
        redraw = np.zeros(far.shape, dtype=bool)
        np.put_along_axis(redraw, far, True, axis=1)
    return parent


GENERATORS: dict[str, Callable[[int, int, Stream], Ints]] = {
    "dfs": dfs,
    "prim": prim,
    "wilson": wilson,
}


def check_kind(generator: str, size: int) -> None:
    if generator not in GENERATORS:
        raise InputError(f"unknown generator {generator!r}; choose from {', '.join(GENERATORS)}")
    if not 2 <= size <= MAX_SIZE:
        raise InputError(f"grid size must be from 2 to {MAX_SIZE}, not {size}")


def generate(generator: str, size: int, count: int, rng: Stream) -> Ints:
    check_kind(generator, size)
    return GENERATORS[generator](size, count, rng)
