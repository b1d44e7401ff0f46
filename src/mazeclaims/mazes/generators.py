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
UNVISITED = 127  # longer than any step between two cells


def _roots(size: int, count: int, rng: Stream) -> Ints:
    """Return the rows and the columns of random roots.

    As in maze-dataset, a root is never in the last row or column. That measurably changes how
    often each edge is a wall.
    """
    return rng.integers(size - 1, 2, count)


def dfs(size: int, count: int, rng: Stream) -> Ints:
    """Generate trees by depth-first search: step to a random unvisited neighbour, or step back."""
    # All the grids lie in one array, each inside a border. A visited cell holds the step back to
    # its parent, which is a difference of indices in that array.
    width = size + 2
    grids = np.zeros((count, width, width), np.int8)
    grids[:, 1:-1, 1:-1] = UNVISITED
    back, sides = grids.ravel(), np.array([[-width], [width], [-1], [1]])
    steps = np.append(sides, 0).astype(np.int8)  # the last is for a cell that has no option
    row, col = _roots(size, count, rng) + 1
    here = (np.arange(count) * width + row) * width + col
    back[here] = 0
    for _ in range(2 * size * size - 3):
        totals = running_totals(back.take(here + sides) == UNVISITED, 4)
        # The chosen side is the number of sides whose total is not above a random rank.
        side = np.add.reduce((totals <= rng.below(totals[-1])).view(np.uint8), dtype=np.uint8)
        onward, retreat = steps.take(side), back.take(here) * (totals[-1] == 0)
        here += onward
        back[here] = retreat - onward  # which changes nothing where there was no option
        here += retreat
    inner = grids[:, 1:-1, 1:-1].reshape(count, size * size)
    rows_down = (inner == width).view(np.int8) - (inner == -width).view(np.int8)
    return np.asarray(np.arange(size * size) + (inner - 2 * rows_down))  # less the border's cells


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


def _one_of(cells: Cells, bits: Cells, rng: Stream) -> Cells:
    """Return a random one of each tree's cells, given the bit of each column."""
    counts = np.bitwise_count(cells)
    totals = running_totals(counts, len(bits) ** 2)
    # Draw which cell to take, and count to it from the start of each row. For the rows after its
    # own, the unsigned count wraps round to a large number.
    rank = rng.below(totals[-1]) + counts - totals
    in_row = cells * (rank < counts).view(np.uint8)
    is_reached = np.bitwise_count(_union(in_row) & (bits - 1)) == np.minimum.reduce(rank)
    return in_row & _union(is_reached.view(np.uint8) * bits)


def prim(size: int, count: int, rng: Stream) -> Ints:
    """Generate trees as maze-dataset's ``gen_prim`` does, which is not Prim's algorithm.

    It is a growing-tree algorithm. Each step draws a visited *cell* that can still grow, and then
    one of its unvisited neighbours. Prim's algorithm would draw among the frontier's *edges*.
    """
    # All the trees grow in step, as sets of `Cells`, so that a step is a few sweeps over bit masks.
    bits = np.array([[1 << col] for col in range(size)], np.min_scalar_type(2**size - 1))
    row, col = _roots(size, count, rng)
    grid, visited = _union(bits), (np.arange(size)[:, None] == row) * bits.take(col)
    entered = np.zeros((4, size, count), bits.dtype)  # by a step to each side
    for _ in range(size * size - 1):
        unvisited = visited ^ grid
        here = _one_of(visited & _union(_beside(unvisited)), bits, rng)
        options = _beside(here) & unvisited
        totals = running_totals(np.bitwise_or.reduce(options, axis=1).astype(bool), 4)
        # Only one option has this total. Any later side that has it too is empty.
        options *= (totals == rng.below(totals[-1]) + 1).view(np.uint8)[:, None]
        entered |= options
        visited |= _union(options)
    by_cell = (entered[:, :, None] & bits).astype(bool).view(np.int8)
    up, down, left, right = by_cell.reshape(4, size * size, count)
    parent = ((up - down) * size + left - right).astype(np.int64)
    parent += np.arange(size * size)[:, None]
    return np.asarray(parent.T)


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
