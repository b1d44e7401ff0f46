"""Endless, repeatable sequences of solved mazes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import count, islice, pairwise
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from mazeclaims._util.errors import InputError
from mazeclaims.mazes.generators import check_kind
from mazeclaims.mazes.lattice import Cell, EdgeList, cell_number, cells, lattice_edges
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Bools, Ints, Stream
from mazeclaims.mazes.splits import Split, draw_trees
from mazeclaims.mazes.trees import random_endpoints, shuffled_edges, tree_paths

# Mazes are drawn in chunks. A chunk's length depends only on the grid, so that a short sample is
# the start of a longer one.
CHUNK = 512
LARGE_GRID, LARGE_GRID_CHUNK = 13, 8  # from this size on, a chunk has this many mazes
RECENT_CHUNKS = 512  # how many chunks are cached
# The grids on which an audit can run. Smaller ones lack long chains, and larger ones take hours.
AUDIT_SIZES = range(5, 13)

JunctionSet = Literal["natural", "balanced"]  # mazes/junctions.py defines both


@cache
def _edge_table(size: int) -> NDArray[np.object_]:
    """Return every directed edge, at ``[first, second - first]`` by its cells' numbers.

    All prompts share these tuples, which keeps a large sample small in memory.
    """
    table = np.empty((size * size, 2 * size + 1), object)
    for edge in lattice_edges(size):
        u, v = (cell_number(cell, size) for cell in edge)
        table[u, v - u], table[v, u - v] = edge, edge[::-1]
    return table


@dataclass(frozen=True)
class Chunk:
    """Some solved mazes as arrays, in which a search can pass over many without making prompts.

    Attributes:
        size: The side of the grid.
        trees: The number of each cell's parent, as (maze, cell).
        edges: The cells' numbers in each edge list, as (maze, edge, end).
        paths: The cells' numbers on each path, padded with -1, as (maze, step).
    """

    size: int
    trees: Ints
    edges: Ints
    paths: Ints

    @property
    def lengths(self) -> Ints:
        """The number of cells on each path."""
        return np.asarray(np.count_nonzero(self.paths >= 0, axis=1))

    def lists(self) -> Iterator[EdgeList]:
        """Yield each maze's edge list."""
        first, second = self.edges[..., 0], self.edges[..., 1]
        return map(tuple, _edge_table(self.size)[first, second - first].tolist())

    def solutions(self) -> Iterator[tuple[Cell, ...]]:
        """Yield each maze's path."""
        grid, ends = np.fromiter(cells(self.size), object), self.lengths.cumsum()
        walked = tuple(grid[self.paths[self.paths >= 0]].tolist())  # all paths, end to end
        return (walked[start:end] for start, end in pairwise([0, *ends.tolist()]))

    def prompts(self) -> Iterator[Prompt]:
        """Yield the mazes as solved prompts."""
        for edges, path in zip(self.lists(), self.solutions(), strict=True):
            yield Prompt(self.size, edges, path[0], path[-1], path)

    def only(self, mazes: Bools) -> "Chunk":
        """Return a chunk of the mazes that this mask selects."""
        return Chunk(self.size, self.trees[mazes], self.edges[mazes], self.paths[mazes])


@dataclass(frozen=True)
class Mazes:
    """An endless, repeatable sequence of solved mazes.

    Each is an independent draw of a layout, an order of its edge list, and two endpoints. Iterating
    gives prompts whose path is the whole solution.

    Args:
        generator: The algorithm that makes the mazes: "prim", "dfs" or "wilson".
        size: The side of the grid.
        split: "train", "validation" or "test", which share no layout. None draws from all three.
        seed: Selects one of many independent sequences.
        junctions: The set of junctions that experiments draw from these mazes. A "natural" one
            lies on the path between two random cells, so its bigger branch usually holds the
            target. At a "balanced" one, either branch is equally likely to hold it.

    Example:
        >>> (prompt,) = Mazes("dfs", size=5).take(1)
        >>> len(prompt.edges), prompt.path[-1] == prompt.target
        (24, True)
    """

    generator: str = "prim"
    size: int = 5
    split: Split | None = "test"
    seed: int = 0
    junctions: JunctionSet = "natural"

    def __post_init__(self) -> None:
        check_kind(self.generator, self.size)
        if self.junctions not in get_args(JunctionSet):
            raise InputError(f"junctions must be 'natural' or 'balanced', not {self.junctions!r}")

    def stream(self, *purpose: int | str) -> Stream:
        """Return random numbers for one use of these mazes, independent of every other use."""
        return Stream(self.generator, self.size, str(self.split), self.seed, *purpose)

    def __iter__(self) -> Iterator[Prompt]:
        return self.draws("mazes")

    def take(self, number: int, purpose: str = "mazes") -> list[Prompt]:
        """Return the first mazes of the sequence.

        Args:
            number: How many to return. A shorter sample is the start of a longer one.
            purpose: A label. Each label has an independent sequence of its own.

        Returns:
            The solved prompts.
        """
        return list(islice(self.draws(purpose), number))

    def draws(self, purpose: str) -> Iterator[Prompt]:
        """Yield solved prompts without end, from the sequence that belongs to this label."""
        for chunk in self.chunks(purpose):
            yield from chunk.prompts()

    def chunks(self, purpose: str) -> Iterator[Chunk]:
        """Yield the mazes of ``draws`` a chunk at a time."""
        mazes = replace(self, junctions="natural")  # both sets draw the same, and share the cache
        for number in count():
            arrays = _chunk(mazes, purpose, number)
            yield Chunk(self.size, *(array.astype(np.int64) for array in arrays))

    def take_chunk(self, number: int, purpose: str) -> Chunk:
        """Return the mazes of ``take`` as one chunk."""
        chunks = islice(self.chunks(purpose), math.ceil(number / _chunk_length(self.size)))
        arrays = zip(*((chunk.trees, chunk.edges, chunk.paths) for chunk in chunks), strict=True)
        return Chunk(self.size, *(np.concatenate(parts)[:number] for parts in arrays))


def _chunk_length(size: int) -> int:
    return CHUNK if size < LARGE_GRID else LARGE_GRID_CHUNK


@lru_cache(maxsize=RECENT_CHUNKS)
def _chunk(mazes: Mazes, purpose: str, number: int) -> list[NDArray[np.int16]]:
    """Draw the arrays of one ``Chunk``.

    Recent ones are cached, as small integers, because successive experiments draw the same.
    """
    rng, area = mazes.stream(purpose, number), mazes.size**2
    length = _chunk_length(mazes.size)
    trees = draw_trees(mazes.generator, mazes.size, length, mazes.split, rng)
    edges = shuffled_edges(trees, rng)
    paths = tree_paths(trees, *random_endpoints(area, length, rng))
    return [array.astype(np.int16) for array in (trees, edges, paths)]
