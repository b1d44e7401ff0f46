"""The graphs that many prompts list, as arrays, with the searches that the reference solvers use.

A cell is known by its token id. A *table* has the shape (prompt, token), as log-probabilities do.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from mazeclaims._util.caches import remembered
from mazeclaims._util.keys import LongKey
from mazeclaims.mazes.lattice import Cell, grid_neighbours
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Bools, Ints
from mazeclaims.mazes.search import neighbours
from mazeclaims.mazes.tokens.encoding import packed_list
from mazeclaims.mazes.tokens.vocabulary import (
    CELL_OF,
    ID_OF,
    PADDING,
    PATH_END,
    SPECIAL,
    vocabulary_size,
)

Table = NDArray[np.floating]  # of numbers. Those that are kept are in single precision.

TOGETHER = 1000  # prompts whose graphs are searched at once
RECENT = 256  # how many such groups are remembered
# Each token's row and column. The special tokens have a place too, which means nothing.
PLACES = np.array([(0, 0)] * len(SPECIAL) + list(CELL_OF.values()))


def listed_cells(prompts: Sequence[Prompt]) -> Ints:
    """Return the ids of each entry's two cells, as (prompt, slot, end). Short lists are padded."""
    lists = [packed_list(prompt.edges)[1:-1:2] for prompt in prompts]  # every other token is a cell
    longest = max(map(len, lists))
    padded = "".join([cells.ljust(longest, chr(PADDING)) for cells in lists])
    return np.frombuffer(padded.encode("utf-16-le"), "<i2").reshape(len(lists), longest // 2, 2)


def _hops_from(starts: Ints, entries: Ints, avoided: Bools) -> Table:
    """Search many graphs at once, as the parts of one large graph.

    Args:
        starts: The cell at which each search starts.
        entries: Each graph's edges, as ``listed_cells`` gives them.
        avoided: A table of the cells that each search does not enter.

    Returns:
        A table of the hops to each cell, which are infinite where the search does not reach.
    """
    if not len(starts):
        return np.zeros(avoided.shape)
    offsets = avoided.shape[1] * np.arange(len(starts))
    numbered = entries.reshape(len(starts), -1) + offsets[:, None]
    u, v = numbered.reshape(-1, 2).T
    tails, heads = np.concatenate([u, v]), np.concatenate([v, u])
    is_open = ~avoided.ravel()[heads]
    steps = np.ones(np.count_nonzero(is_open)), (tails[is_open], heads[is_open])
    graph = csr_array(steps, shape=(avoided.size, avoided.size))
    hops = dijkstra(graph, indices=starts + offsets, unweighted=True, min_only=True)
    return np.asarray(hops, np.float32).reshape(avoided.shape)


class Branches(NamedTuple):
    """Tables of what lies beyond each legal move, among the unvisited cells."""

    to_target: Table  # hops from its first cell; infinite if the target is elsewhere
    depth: Table  # hops from its first cell to its farthest
    cells: Table
    approach: Table  # the least Manhattan distance between one of its cells and the target


class Graphs:
    """Some prompts' graphs. Each search is made once, when a solver first asks for it.

    Attributes:
        prompts: The prompts, whose lists may be broken, and whose grids may differ in size.
        entries: Their lists, as ``listed_cells`` gives them.
        targets: Their targets.
        here: The ends of their paths, or their origins if the paths have not begun.
        visited: A table of the cells on each path.
    """

    def __init__(self, prompts: Sequence[Prompt]) -> None:
        self.prompts, self.entries = prompts, listed_cells(prompts)
        self.targets = np.array([ID_OF[prompt.target] for prompt in prompts])
        self._rows = np.arange(len(prompts))
        self._lengths = np.array([len(prompt.path) for prompt in prompts])
        self.here = np.array([ID_OF[p.path[-1] if p.path else p.origin] for p in prompts])
        trodden = np.array([ID_OF[cell] for prompt in prompts for cell in prompt.path], int)
        highest = max(
            int(ids.max(initial=0)) for ids in (self.entries, self.targets, self.here, trodden)
        )
        width = max(vocabulary_size(max({prompt.size for prompt in prompts})), highest + 1)
        self.visited: Bools = np.zeros((len(prompts), width), bool)
        self.visited[self._rows.repeat(self._lengths), trodden] = True

    def beside(self, cells: Ints) -> Bools:
        """Return a table of the listed neighbours of one cell in each prompt."""
        ends = self.entries.reshape(len(cells), -1)
        rows, places = np.divmod(
            np.flatnonzero(ends == cells.astype(np.int16)[:, None]), ends.shape[1] or 1
        )
        table = np.zeros_like(self.visited)
        table[rows, ends[rows, places ^ 1]] = True  # the other end of the same entry
        table[self._rows, cells] = False
        return table

    @cached_property
    def listed_moves(self) -> Bools:
        """A table of the listed neighbours of the path's end, if the path is under way."""
        moves = self.beside(self.here)
        moves[(self._lengths == 0) | (self.here == self.targets)] = False
        return moves

    @cached_property
    def legal(self) -> Bools:
        """A table of the tokens that may come next.

        A path begins at the origin and ends at the target. In between, it moves to a listed
        neighbour, or failing that to a neighbour on the grid. That is an unvisited one, if any is.
        """
        moves = self.listed_moves.copy()
        for row in np.flatnonzero(~moves.any(axis=1)).tolist():
            prompt = self.prompts[row]
            if not prompt.path:
                moves[row, ID_OF[prompt.origin]] = True
            elif prompt.path[-1] == prompt.target:
                moves[row, PATH_END] = True
            else:
                beside = grid_neighbours(prompt.size, prompt.path[-1])
                moves[row, [ID_OF[cell] for cell in beside]] = True
        onward = moves & ~self.visited
        return np.where(onward.any(axis=1, keepdims=True), onward, moves)

    @cached_property
    def forks(self) -> Ints:
        """The rows of the prompts that have more than one legal move."""
        return np.flatnonzero(self.legal.sum(axis=1) > 1)

    def moves(self, row: int) -> list[Cell]:
        """Return the legal moves at one of the ``forks``, in the order of its list."""
        prompt = self.prompts[row]
        here = prompt.path[-1]
        beside = neighbours(prompt.edges, here) or grid_neighbours(prompt.size, here)
        return [cell for cell in beside if self.legal[row, ID_OF[cell]]]

    def routes_along(self, entries: Ints) -> Table:
        """Return ``routes`` as they would be if the prompts listed these entries."""
        forks, hops = self.forks, np.zeros(self.legal.shape, np.float32)
        hops[forks] = _hops_from(self.targets[forks], entries[forks], self.visited[forks])
        return hops

    @cached_property
    def routes(self) -> Table:
        """A table of the hops to the target through unvisited cells, in the rows of the forks."""
        return self.routes_along(self.entries)

    @cached_property
    def distances(self) -> Table:
        """A table of the hops from each cell to the target, through any cells."""
        return _hops_from(self.targets, self.entries, np.zeros_like(self.visited))

    @cached_property
    def manhattan(self) -> Table:
        """A table of each cell's Manhattan distance to the target."""
        targets, which = np.unique(self.targets, return_inverse=True)
        steps = abs(PLACES[: self.visited.shape[1]] - PLACES[targets, None])
        return np.asarray(steps.sum(axis=2, dtype=np.float32)[which])

    @cached_property
    def branches(self) -> Branches:
        """What lies beyond each legal move, in the rows of the forks."""
        places, firsts = np.nonzero(self.legal[self.forks])
        rows = self.forks[places]
        hops = _hops_from(firsts, self.entries[rows], self.visited[rows])
        is_inside = np.isfinite(hops)
        found = Branches(
            to_target=hops[np.arange(len(rows)), self.targets[rows]],
            depth=np.where(is_inside, hops, 0).max(axis=1),
            cells=is_inside.sum(axis=1),
            approach=np.where(is_inside, self.manhattan[rows], np.inf).min(axis=1),
        )
        tables = np.zeros((len(found), *self.legal.shape), np.float32)
        tables[:, rows, firsts] = found
        return Branches(*tables)


_recent_graphs = remembered(Graphs, RECENT)


def shared_graphs(prompts: Sequence[Prompt]) -> Iterator[tuple[slice, Graphs]]:
    """Yield the prompts' graphs in groups, each with its rows. The caller must not change them.

    The controls are asked the same prompts one after another, and so share their searches.
    """
    for start in range(0, len(prompts), TOGETHER):
        rows = slice(start, start + TOGETHER)
        yield rows, _recent_graphs(LongKey(prompts[rows]))
