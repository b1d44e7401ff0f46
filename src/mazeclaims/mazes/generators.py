"""Random spanning trees of the grid, many at once.

A generator returns an array of shape (tree, cell) that holds the number of each cell's parent. A
tree's root is its own parent.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazeclaims._util.errors import InputError
from mazeclaims.mazes.lattice import MAX_SIZE, neighbour_table
from mazeclaims.mazes.rng import Bools, Ints, Stream, running_totals

# A set of cells in each tree, as (row, tree). Bit `col` of a number stands for the cell (row, col).
Cells = NDArray[np.unsignedinteger[Any]]
OPPOSITE = np.array([1, 0, 3, 2])  # of each side: up, down, left and right


def _union(sets: Cells) -> Cells:
    union: Cells = np.bitwise_or.reduce(sets)
    return union


def _beside(cells: Cells) -> Cells:
    """Return the cells above, below, left of and right of these, as (side, row, tree)."""
    beside = np.zeros((4, *cells.shape), cells.dtype)
    beside[0, :-1], beside[1, 1:] = cells[1:], cells[:-1]
    # NumPy shifts small integers far more slowly than it divides and adds them.
    np.floor_divide(cells, 2, out=beside[2])
    np.add(cells, cells, out=beside[3])
    return beside


def _has_any(sets: Cells) -> NDArray[np.uint8]:
    """Return 1 for each set that is not empty, as (side, tree)."""
    has_any: Bools = np.bitwise_or.reduce(sets, axis=1).astype(bool)
    return has_any.view(np.uint8)


class _GrowingTrees:
    """Trees that grow from random roots, all in step. A step is a few sweeps over bit masks."""

    def __init__(self, size: int, count: int, rng: Stream) -> None:
        self.size, self.rng = size, rng
        self.bits = np.array([[1 << col] for col in range(size)], np.min_scalar_type(2**size - 1))
        # As in maze-dataset, a root is never in the last row or column. That measurably changes
        # how often each edge is a wall.
        row, col = rng.integers(size - 1, 2, count)
        self.root: Cells = (np.arange(size)[:, None] == row) * self.bits.take(col)
        self.unvisited: Cells = _union(self.bits) ^ self.root
        self.visited = self.root.copy()
        # For each side, the cells that were entered by a step to that side
        self.entered: Cells = np.zeros((4, size, count), self.root.dtype)

    def any_of(self, cells: Cells) -> Cells:
        """Return a random one of each tree's cells."""
        counts = np.bitwise_count(cells)
        totals = running_totals(counts, self.size**2)
        # Draw which cell to take, and count to it from the start of each row. For the rows after
        # its own, the unsigned count wraps round to a large number.
        rank = self.rng.below(totals[-1]) + counts - totals
        in_row = cells * (rank < counts).view(np.uint8)
        is_reached = np.bitwise_count(_union(in_row) & (self.bits - 1)) == np.minimum.reduce(rank)
        return in_row & _union(is_reached.view(np.uint8) * self.bits)

    def grow(self, neighbours: Cells) -> Cells:
        """Join a random unvisited one of a cell's neighbours to each tree that has one.

        Returns:
            The cells that were joined.
        """
        options = neighbours & self.unvisited
        totals = running_totals(_has_any(options), 4)
        options *= (totals == self.rng.below(totals[-1]) + 1).view(np.uint8)[:, None]
        joined = _union(options)
        self.entered |= options
        self.visited |= joined
        self.unvisited ^= joined
        return joined

    def parents(self) -> Ints:
        """Return the number of each cell's parent, as (tree, cell)."""
        size = self.size
        was_entered = (self.entered[:, :, None] & self.bits).astype(bool).view(np.int8)
        down, up, right, left = was_entered.reshape(4, size * size, -1)  # where the parent lies
        parent = ((down - up) * size + right - left).astype(np.int64)
        parent += np.arange(size * size)[:, None]
        return np.asarray(parent.T)


def dfs(size: int, count: int, rng: Stream) -> Ints:
    """Generate trees by depth-first search: step to a random unvisited neighbour, or step back."""
    trees = _GrowingTrees(size, count, rng)
    here = trees.root
    for _ in range(2 * size * size - 3):
        neighbours = _beside(here)
        onward = trees.grow(neighbours)
        way_back = _has_any(trees.entered & here).take(OPPOSITE, axis=0) * (_union(onward) == 0)
        here = onward | _union(neighbours * way_back[:, None])
    return trees.parents()


def prim(size: int, count: int, rng: Stream) -> Ints:
    """Generate trees as maze-dataset's ``gen_prim`` does, which is not Prim's algorithm.

    It is a growing-tree algorithm. Each step draws a visited *cell* that can still grow, and then
    one of its unvisited neighbours. Prim's algorithm would draw among the frontier's *edges*.
    """
    trees = _GrowingTrees(size, count, rng)
    for _ in range(size * size - 1):
        can_grow = trees.visited & _union(_beside(trees.unvisited))
        trees.grow(_beside(trees.any_of(can_grow)))
    return trees.parents()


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
