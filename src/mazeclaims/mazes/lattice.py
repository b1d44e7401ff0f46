"""The square grid on which every maze lies.

A cell is ``(row, col)``. Code that works on arrays numbers the cells ``row * size + col``. An edge
joins two neighbouring cells: it is a *passage* if the maze has it, and otherwise a *wall*. A maze's
*layout* is a row of booleans that says which of ``lattice_edges`` are passages.
"""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from mazeclaims.mazes.rng import Bools, Ints, Stream

Cell = tuple[int, int]
Edge = tuple[Cell, Cell]
EdgeList = tuple[Edge | None, ...]  # a prompt's entries, in which None is padding

MAX_SIZE = 50  # the largest grid that has tokens for its cells
SYMMETRIES = 8  # the rotations and reflections of a square


@cache
def cell_at(row: int, col: int) -> Cell:
    """Return the one shared tuple for a cell. A look-up that meets it need compare nothing."""
    return row, col


@cache
def cells(size: int) -> tuple[Cell, ...]:
    """Return the grid's cells row by row, which is the order of their numbers."""
    return tuple(cell_at(row, col) for row in range(size) for col in range(size))


def cell_number(cell: Cell, size: int) -> int:
    """Return the cell's index in ``cells(size)``."""
    return cell[0] * size + cell[1]


@cache
def lattice_edges(size: int) -> tuple[Edge, ...]:
    """Return every possible passage: first the downward ones, then the rightward ones."""
    down = [(cell_at(r, c), cell_at(r + 1, c)) for r, c in cells(size) if r + 1 < size]
    right = [(cell_at(r, c), cell_at(r, c + 1)) for r, c in cells(size) if c + 1 < size]
    return (*down, *right)


@cache
def numbered_edges(size: int) -> Ints:
    """Return ``lattice_edges`` as cell numbers, in an array of shape (edge, end)."""
    return np.asarray(np.array(lattice_edges(size)) @ (size, 1))


@cache
def edge_numbers(size: int) -> dict[Edge | None, int]:
    """Return each edge's place among ``lattice_edges``, under both orders of its cells."""
    edges = enumerate(lattice_edges(size))
    return {edge: number for number, (u, v) in edges for edge in ((u, v), (v, u))}


def layout_of(size: int, edges: Iterable[Edge | None]) -> Bools:
    """Return which of ``lattice_edges`` are among these edges, in either orientation."""
    number, layout = edge_numbers(size), np.zeros(len(lattice_edges(size)), bool)
    layout[[place for place in map(number.get, edges) if place is not None]] = True
    return layout


@cache
def neighbour_table(size: int) -> Ints:
    """Return the numbers of each cell's neighbours, in an array of shape (cell, side).

    The sides are up, down, left and right. The number ``size * size`` stands for off the grid.
    """

    def number(row: int, col: int) -> int:
        return row * size + col if 0 <= row < size and 0 <= col < size else size * size

    steps = ((-1, 0), (1, 0), (0, -1), (0, 1))
    return np.array([[number(r + dr, c + dc) for dr, dc in steps] for r, c in cells(size)])


def manhattan(a: Cell, b: Cell) -> int:
    """Return the number of steps between two cells on a grid without walls."""
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def undirected(edge: Edge) -> Edge:
    """Return the edge with its smaller cell first, so that both orientations are equal."""
    return edge if edge[0] <= edge[1] else (edge[1], edge[0])


def flip_some(edges: Sequence[Edge], rng: Stream) -> list[Edge]:
    """Return the edges in the same order, each reversed with probability one half."""
    flips = rng.coins(len(edges)).tolist()
    return [edge[::-1] if flip else edge for edge, flip in zip(edges, flips, strict=True)]


@cache
def symmetry(size: int, index: int) -> dict[Cell, Cell]:
    """Return where each cell goes under one of the square's eight symmetries.

    The three bits of ``index``, from the lowest, transpose the grid, reverse its rows and reverse
    its columns. So 0 is the identity and 1 is the transposition.
    """

    def image(row: int, col: int) -> Cell:
        if index & 1:
            row, col = col, row
        return cell_at(size - 1 - row if index & 2 else row, size - 1 - col if index & 4 else col)

    return {cell: image(*cell) for cell in cells(size)}


def cell_name(cell: Cell) -> str:
    """Return the cell's token, such as ``(0,1)``."""
    return f"({cell[0]},{cell[1]})"


@cache
def grid_neighbours(size: int, cell: Cell) -> tuple[Cell, ...]:
    """Return the cells that lie beside a cell, whatever the walls."""
    return tuple(other for other in cells(size) if manhattan(cell, other) == 1)
