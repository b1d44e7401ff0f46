"""Random spanning trees of the grid, many at once.

A generator returns an array of shape (tree, cell) that holds the number of each cell's parent. A
tree's root is its own parent.
"""

from collections.abc import Callable

import numpy as np

from mazeclaims._util.errors import InputError
from mazeclaims.mazes.lattice import MAX_SIZE, neighbour_table
from mazeclaims.mazes.rng import Bools, Ints, Stream


class _GrowingTrees:
    """Trees that grow from random roots, all in step.

    The tables have the shape (cell, tree), so that a step is a few sweeps over contiguous rows.
    """

    def __init__(self, size: int, count: int, rng: Stream) -> None:
        # As in maze-dataset, a root is never in the last row or column. That measurably changes
        # how often each edge is a wall.
        row, col = rng.integers(size - 1, 2, count)
        self.root, self.rng = row * size + col, rng
        self.sides, self._trees = neighbour_table(size).T.copy(), np.arange(count)
        self.parent = np.tile(self.root, (size * size, 1))
        # The last row stands for the cells off the grid.
        self.unvisited = np.ones((size * size + 1, count), dtype=bool)
        self.unvisited[-1] = self.unvisited[self.root, self._trees] = False

    def flat_index(self, cells: Ints) -> Ints:
        """Return the index, in a flattened table, of one cell in each tree."""
        return cells * len(self._trees) + self._trees

    def grow(self, here: Ints) -> tuple[Ints, Bools]:
        """Join a random unvisited neighbour to each tree's cell.

        Returns:
            The neighbours, and which trees had one to join.
        """
        neighbours = self.sides.take(here, axis=1)
        options = self.unvisited.take(self.flat_index(neighbours))
        can_grow = np.asarray(options.any(axis=0))
        chosen = neighbours.take(self.flat_index(self.rng.pick(options)))
        joined = self.flat_index(chosen)[can_grow]
        self.parent.ravel()[joined] = here[can_grow]
        self.unvisited.ravel()[joined] = False
        return chosen, can_grow


def dfs(size: int, count: int, rng: Stream) -> Ints:
    """Generate trees by depth-first search: step to a random unvisited neighbour, or step back."""
    trees = _GrowingTrees(size, count, rng)
    here = trees.root
    for _ in range(2 * size * size - 3):
        onward, has_grown = trees.grow(here)
        here = np.where(has_grown, onward, trees.parent.take(trees.flat_index(here)))
    return trees.parent.T


def prim(size: int, count: int, rng: Stream) -> Ints:
    """Generate trees as maze-dataset's ``gen_prim`` does, which is not Prim's algorithm.

    It is a growing-tree algorithm. Each step draws a visited *cell* that can still grow, and then
    one of its unvisited neighbours. Prim's algorithm would draw among the frontier's *edges*.
    """
    trees = _GrowingTrees(size, count, rng)
    for _ in range(size * size - 1):
        has_room = trees.unvisited[trees.sides].any(axis=0)
        trees.grow(rng.pick(has_room & ~trees.unvisited[:-1]))
    return trees.parent.T


def wilson(size: int, count: int, rng: Stream) -> Ints:
    """Generate uniform spanning trees, by Wilson's algorithm in its cycle-popping form.

    Every cell but the root points at a random neighbour. The cells on a cycle draw again, until no
    cycle is left.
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
        walk_ends = parent[active]
        for _ in range(area.bit_length()):
            walk_ends = np.take_along_axis(walk_ends, walk_ends, axis=1)
        cyclic = walk_ends.any(axis=1)
        active, walk_ends = active[cyclic], walk_ends[cyclic]
        redraw = np.zeros(walk_ends.shape, dtype=bool)
        np.put_along_axis(redraw, walk_ends, True, axis=1)
    return parent


GENERATORS: dict[str, Callable[[int, int, Stream], Ints]] = {
    "dfs": dfs,
    "prim": prim,
    "wilson": wilson,
}


def check_kind(generator: str, size: int) -> None:
    """Raise ``InputError`` unless mazes of this generator and grid size can be made."""
    if generator not in GENERATORS:
        raise InputError(f"unknown generator {generator!r}; choose from {', '.join(GENERATORS)}")
    if not 2 <= size <= MAX_SIZE:
        raise InputError(f"grid size must be from 2 to {MAX_SIZE}, not {size}")


def generate(generator: str, size: int, count: int, rng: Stream) -> Ints:
    """Return ``count`` independent trees from the named generator, as (tree, cell)."""
    check_kind(generator, size)
    return GENERATORS[generator](size, count, rng)
