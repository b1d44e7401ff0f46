"""Junctions: prompts whose path stops at a cell with a choice of two moves.

    origin -- J -- a -- ... -- target
              |
              b -- ...

The *true branch* starts at ``a`` and holds the target. The *dead branch* starts at ``b``. The
*chain* is the edges from the junction J to the target, and its length is the junction's length.

``junctions`` draws one junction from each maze, from the set that ``Mazes.junctions`` names:

- A *natural* junction is a random one on the path between two random cells. The target is then
  usually in the bigger branch.
- A *balanced* junction is constructed. Its chain's length is uniform over those, from two edges
  up, that two branches of some cell of degree three both reach. The cell and the two branches are
  uniform over those that reach so far, and either branch is equally likely to be the true one. The
  target is a random cell at that distance in the true branch, and the origin a random cell of the
  third branch. So any rule that ignores the target, such as taking the bigger branch or the cell of
  higher degree, is right half of the time at every length. The branches may still differ in size,
  and heading for the target still helps.

``two_targets`` draws pairs, which put the target down each branch in turn.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, combinations, islice, pairwise, permutations
from typing import NamedTuple

import numpy as np

from mazeclaims.mazes.lattice import Cell, Edge, EdgeList, cells, manhattan
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Bools, Ints, Stream
from mazeclaims.mazes.samples import Chunk, Mazes
from mazeclaims.mazes.search import Graph, adjacency, distances, neighbours, shared_adjacency
from mazeclaims.mazes.trees import branch_reaches, cell_degrees

SHORTEST = 2  # edges in a chain, unless a caller asks otherwise
Hops = dict[Cell, int]  # a branch's cells in breadth-first order, with their hops from its first


@dataclass(frozen=True)
class Branch:
    """The part of a maze that lies beyond one move from a junction.

    Most experiments need only the move, so the branch is searched only when it is asked for more.

    Attributes:
        first: The cell that the move enters.
        junction: The cell that the move leaves.
        maze_edges: The edge list of the whole maze.
    """

    first: Cell
    junction: Cell
    maze_edges: EdgeList = field(repr=False)

    @property
    def degree(self) -> int:
        """The degree of the cell ``first``."""
        return len(neighbours(self.maze_edges, self.first))

    @property
    def cells(self) -> tuple[Cell, ...]:
        """All the branch's cells, in breadth-first order from ``first``."""
        return self._cells_and_depth[0]

    @property
    def depth(self) -> int:
        """The number of hops from the junction to the branch's farthest cell."""
        return self._cells_and_depth[1]

    @cached_property
    def _cells_and_depth(self) -> tuple[tuple[Cell, ...], int]:
        hops = distances(shared_adjacency(self.maze_edges), self.first, avoid=[self.junction])
        return tuple(hops), _depth(hops)


def _depth(branch: Hops) -> int:
    return 1 + next(reversed(branch.values()))  # the last cell is the farthest


@dataclass(frozen=True)
class Junction:
    """A prompt that asks for one move, with what is needed to judge and to edit it.

    Attributes:
        prompt: What the solver reads. Its path ends at the junction.
        route: The cells from the junction to the target, both included.
        true: The branch that holds the target.
        dead: The other branch.
    """

    prompt: Prompt
    route: tuple[Cell, ...]
    true: Branch
    dead: Branch

    @property
    def cell(self) -> Cell:
        """The cell at which the choice is made."""
        return self.route[0]

    @property
    def length(self) -> int:
        """The number of edges from the junction to the target."""
        return len(self.route) - 1

    @property
    def edges(self) -> list[Edge]:
        """The prompt's edges in their order, as a new list that the caller may change."""
        return list(filter(None, self.prompt.edges))

    def slot(self, u: Cell, v: Cell) -> int:
        """Return the slot of the edge between two cells, whichever way round it is listed."""
        edges = self.prompt.edges
        return edges.index((u, v) if (u, v) in edges else (v, u))

    def chain_slots(self) -> list[int]:
        """Return the slots of the chain's edges, in order from the junction to the target."""
        return list(self._chain_slots)

    @cached_property
    def _chain_slots(self) -> tuple[int, ...]:
        return tuple([self.slot(u, v) for u, v in pairwise(self.route)])


def _junction(prompt: Prompt, route: tuple[Cell, ...], dead: Cell) -> Junction:
    """Return the junction at which a prompt's path ends, given the route on and the wrong move."""
    cell, edges = route[0], prompt.edges
    return Junction(prompt, route, Branch(route[1], cell, edges), Branch(dead, cell, edges))


def junction_at(solved: Prompt, step: int) -> Junction:
    """Return the junction at ``solved.path[step]``, which must have degree 3."""
    edges, path, so_far = solved.edges, solved.path, solved.path[: step + 1]
    before, cell, after = path[step - 1 : step + 2]
    (dead,) = {*neighbours(edges, cell)} - {before, after}
    prompt = Prompt(solved.size, edges, solved.origin, solved.target, so_far, solved.slots)
    return _junction(prompt, path[step:], dead)


@dataclass(frozen=True)
class NaturalJunctions:
    """One natural junction in each of some mazes, as arrays, which a search can sift quickly.

    Attributes:
        mazes: The mazes.
        steps: The place of each junction on its maze's path.
    """

    mazes: Chunk
    steps: Ints

    def on_path(self, offset: int) -> Ints:
        """Return the number of the cell that lies so many steps after each junction."""
        return self.mazes.paths[np.arange(len(self.steps)), self.steps + offset]

    @property
    def dead(self) -> Ints:
        """The number of each dead branch's first cell."""
        edges, cell = self.mazes.edges, self.on_path(0)[:, None, None]
        beside: Ints = (edges[..., ::-1] * (edges == cell)).sum(axis=(1, 2))
        return beside - self.on_path(-1) - self.on_path(1)  # all that is left of the sum of three

    def only(self, wanted: Bools) -> "NaturalJunctions":
        """Return the junctions that this mask selects."""
        return NaturalJunctions(self.mazes.only(wanted), self.steps[wanted])

    def __iter__(self) -> Iterator[Junction]:
        mazes, grid = self.mazes, cells(self.mazes.size)
        columns = mazes.lists(), mazes.solutions(), self.steps.tolist(), self.dead.tolist()
        for edges, path, step, dead in zip(*columns, strict=True):
            prompt = Prompt(mazes.size, edges, path[0], path[-1], path[: step + 1])
            yield _junction(prompt, path[step:], grid[dead])


def _natural_junctions(mazes: Mazes, min_length: int) -> Iterator[NaturalJunctions]:
    """Yield a random junction on each maze's own path, if the path has any, a chunk at a time."""
    rng = mazes.stream("junction choice", min_length)
    for chunk in mazes.chunks("junctions"):
        # Each array is (maze, step).
        steps = np.arange(chunk.paths.shape[1])
        degrees = np.take_along_axis(cell_degrees(chunk.edges), chunk.paths, axis=1)
        fits = (degrees == 3) & (steps > 0) & (steps < chunk.lengths[:, None] - min_length)
        has_any = fits.any(axis=1)
        so_far = fits[has_any].cumsum(axis=1)
        chosen = (so_far > rng.choices(so_far[:, -1])[:, None]).argmax(axis=1)
        yield NaturalJunctions(chunk.only(has_any), chosen)


class _Forks(NamedTuple):
    """A maze, with some of its cells of degree three.

    Attributes:
        size: The side of the grid.
        edges: The maze's list.
        reaches: For each of those cells, in sorted order, the longest chain that two of its
            branches hold, and the longest that all three do.
    """

    size: int
    edges: EdgeList
    reaches: dict[Cell, tuple[int, int]]


def _forks(mazes: Mazes, purpose: str, length: int) -> Iterator[_Forks | None]:
    """Yield each maze with its forks that reach ``length`` or more, or None if it has none."""
    grid = cells(mazes.size)
    for chunk in mazes.chunks(purpose):
        two, three = branch_reaches(chunk.edges)  # (maze, cell)
        fits = (cell_degrees(chunk.edges) == 3) & (two >= length)
        lists = chunk.only(fits.any(axis=1)).lists()
        found = zip(*(x.tolist() for x in (fits.nonzero()[1], two[fits], three[fits])), strict=True)
        reaches = ((grid[cell], (by_two, by_three)) for cell, by_two, by_three in found)
        for number in fits.sum(axis=1).tolist():
            yield _Forks(mazes.size, next(lists), dict(islice(reaches, number))) if number else None


def _branches(graph: Graph, cell: Cell) -> dict[Cell, Hops]:
    """Return each branch of a cell, under the branch's first cell."""
    return {first: distances(graph, first, avoid=[cell]) for first in graph[cell]}


def _way_in(graph: Graph, branch: Hops, start: Cell) -> list[Cell]:
    """Return the cells from ``start`` to the first cell of its branch, with both included."""
    way = [start]
    for hops in reversed(range(branch[start])):
        way += [cell for cell in graph[way[-1]] if branch.get(cell) == hops]
    return way


def _junction_between(
    forks: _Forks, before: list[Cell], cell: Cell, after: list[Cell], dead: Cell
) -> Junction:
    """Return the junction at ``cell``, given the ways to it from a new origin and a new target."""
    prompt = Prompt(forks.size, forks.edges, before[0], after[0], (*before, cell))
    return _junction(prompt, (cell, *reversed(after)), dead)


def _balanced_junction(forks: _Forks, min_length: int, rng: Stream) -> Junction:
    """Return a junction whose target could as well lie down the other branch."""
    length = rng.choice(range(min_length, max(forks.reaches.values())[0] + 1))
    # Two branches that reach so far can be the true and the dead one in two ways, and three in six.
    possible = [
        (cell, way)
        for cell, (two, three) in forks.reaches.items()
        if two >= length
        for way in range(6 if three >= length else 2)
    ]
    cell, way = rng.choice(possible)
    graph = adjacency(forks.edges)
    branches = _branches(graph, cell).values()
    ways = [roles for roles in permutations(branches) if min(map(_depth, roles[1:])) >= length]
    behind, true, dead = ways[way]
    before = _way_in(graph, behind, rng.choice(list(behind)))
    after = _way_in(graph, true, rng.choice([each for each in true if true[each] == length - 1]))
    return _junction_between(forks, before, cell, after, next(iter(dead)))


def _balanced_junctions(mazes: Mazes, min_length: int) -> Iterator[Junction]:
    rng = mazes.stream("balanced choice", min_length)
    for forks in filter(None, _forks(mazes, "balanced junctions", min_length)):
        yield _balanced_junction(forks, min_length, rng)


def junctions(mazes: Mazes, min_length: int = SHORTEST) -> Iterator[Junction]:
    """Yield one random junction from each maze that has any. The origin never counts as one.

    Args:
        mazes: The mazes to draw from. They say whether the junctions are natural or balanced, and
            each set has mazes of its own.
        min_length: The fewest edges that may lie between the junction and the target.
    """
    if mazes.junctions == "balanced":
        return _balanced_junctions(mazes, min_length)
    return chain.from_iterable(_natural_junctions(mazes, min_length))


def sifted_junctions(
    mazes: Mazes, searched: int, may_fit: Callable[[NaturalJunctions], Bools]
) -> Iterator[Junction]:
    """Yield the first of ``junctions(mazes)``, less many that a search would turn down anyway.

    Args:
        mazes: The mazes to draw from.
        searched: How many junctions to look at.
        may_fit: Marks at least those natural junctions that the search can use. Balanced junctions
            are not drawn as arrays, so all of them are yielded.
    """
    if mazes.junctions == "balanced":
        yield from islice(junctions(mazes), searched)
        return
    for found in _natural_junctions(mazes, SHORTEST):
        yield from found.only(may_fit(found) & (np.arange(len(found.steps)) < searched))
        searched -= len(found.steps)
        if searched <= 0:
            return


class JunctionPair(NamedTuple):
    """One maze and one junction, with a target down each branch in turn.

        origin -- J -- a -- ... -- first target
                  |
                  b -- ... -- second target

    Both targets are equally many edges from J. The two prompts differ only in the target, so a
    rule that ignores the target gets exactly one of them right. The methods choose slots from both
    chains alike, so that an edit of those slots does not reveal which target is meant.
    """

    first: Junction
    second: Junction

    def chain_slots(self, edges: Iterable[int]) -> list[int]:
        """Return the slots of these edges of both chains. The edge at the junction is number 1."""
        chains = self.first.chain_slots(), self.second.chain_slots()
        return [chain[edge - 1] for edge in edges for chain in chains]

    def other_slots(self) -> list[int]:
        """Return the slots of the edges that are on neither chain and do not touch the junction."""
        chains = self.chain_slots(range(1, self.first.length + 1))
        cell, listed = self.first.cell, enumerate(self.first.edges)
        return [slot for slot, edge in listed if slot not in chains and cell not in edge]


class _PairSite(NamedTuple):
    """A junction cell, the origin's branch, and the other two branches with their targets."""

    cell: Cell
    behind: Hops
    ahead: list[tuple[Hops, list[Cell]]]


def _pair_sites(graph: Graph, cell: Cell, length: int, equidistant: bool) -> Iterator[_PairSite]:
    """Yield every two branches of a cell that each offer a target at this length."""
    branches = _branches(graph, cell)
    for a, b in combinations(branches, 2):
        ahead = []
        for branch in branches[a], branches[b]:
            targets = [target for target, hops in branch.items() if hops == length - 1]
            if equidistant:
                targets = [each for each in targets if manhattan(each, a) == manhattan(each, b)]
            ahead.append((branch, targets))
        if all(targets for _, targets in ahead):
            (third,) = branches.keys() - {a, b}
            yield _PairSite(cell, branches[third], ahead)


def _random_pair(forks: _Forks, length: int, equidistant: bool, rng: Stream) -> JunctionPair | None:
    graph = adjacency(forks.edges)
    sites = [
        site for cell in forks.reaches for site in _pair_sites(graph, cell, length, equidistant)
    ]
    if not sites:
        return None
    cell, behind, ahead = rng.choice(sites)
    before = _way_in(graph, behind, rng.choice(list(behind)))
    one, other = (_way_in(graph, branch, rng.choice(targets)) for branch, targets in ahead)
    return JunctionPair(
        _junction_between(forks, before, cell, one, dead=other[-1]),
        _junction_between(forks, before, cell, other, dead=one[-1]),
    )


def two_targets(
    mazes: Mazes, length: int, *, equidistant: bool = False
) -> Iterator[JunctionPair | None]:
    """Yield one random pair of junctions for each maze, or None for a maze that has no pair.

    Args:
        mazes: The mazes to draw from.
        length: The number of edges from the junction to each target.
        equidistant: Whether each target must be equally near to both moves by Manhattan distance,
            so that heading for the target does not help either.
    """
    rng = mazes.stream("two targets", length, str(equidistant))
    for forks in _forks(mazes, "two targets", length):
        yield _random_pair(forks, length, equidistant, rng) if forks else None
