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

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, pairwise, permutations
from typing import NamedTuple

import numpy as np

from mazeclaims.mazes.lattice import Cell, Edge, EdgeList, cells, manhattan
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Stream
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.search import Graph, adjacency, distances, neighbours, shared_adjacency
from mazeclaims.mazes.trees import cell_degrees, two_way_reaches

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


def junction_at(solved: Prompt, step: int) -> Junction:
    """Return the junction at ``solved.path[step]``, which must have degree 3."""
    edges, path, so_far = solved.edges, solved.path, solved.path[: step + 1]
    before, cell, after = path[step - 1 : step + 2]
    (other,) = {*neighbours(edges, cell)} - {before, after}
    prompt = Prompt(solved.size, edges, solved.origin, solved.target, so_far, solved.slots)
    return Junction(prompt, path[step:], Branch(after, cell, edges), Branch(other, cell, edges))


def _natural_junctions(mazes: Mazes, min_length: int) -> Iterator[Junction]:
    """Yield a random junction on each maze's own path, if the path has any."""
    rng = mazes.stream("junction choice", min_length)
    for chunk in mazes.chunks("junctions"):
        # Each array is (maze, step).
        steps = np.arange(chunk.paths.shape[1])
        degrees = np.take_along_axis(cell_degrees(chunk.edges), chunk.paths, axis=1)
        fits = (degrees == 3) & (steps > 0) & (steps < chunk.lengths[:, None] - min_length)
        has_any = fits.any(axis=1)
        for solved, candidates in zip(chunk.only(has_any).prompts(), fits[has_any], strict=True):
            yield junction_at(solved, rng.choice(candidates.nonzero()[0].tolist()))


class _Forks(NamedTuple):
    """A maze, with its cells of degree three and the longest chain that two branches of each hold.

    The cells are in sorted order.
    """

    maze: Prompt
    reaches: dict[Cell, int]


def _forks(mazes: Mazes, purpose: str, length: int) -> Iterator[_Forks | None]:
    """Yield each maze with its forks that reach ``length`` or more, or None if it has none."""
    grid = cells(mazes.size)
    for chunk in mazes.chunks(purpose):
        reaches = two_way_reaches(chunk.edges)  # (maze, cell)
        fits = (cell_degrees(chunk.edges) == 3) & (reaches >= length)
        has_any = fits.any(axis=1)
        prompts = chunk.only(has_any).prompts()
        for row, is_usable in enumerate(has_any.tolist()):
            if is_usable:
                numbers, reach = fits[row].nonzero()[0].tolist(), reaches[row].tolist()
                yield _Forks(next(prompts), {grid[number]: reach[number] for number in numbers})
            else:
                yield None


def _branches(graph: Graph, cell: Cell) -> dict[Cell, Hops]:
    """Return each branch of a cell, under the branch's first cell."""
    return {first: distances(graph, first, avoid=[cell]) for first in graph[cell]}


def _way_in(graph: Graph, branch: Hops, start: Cell) -> list[Cell]:
    """Return the cells from ``start`` to the first cell of its branch, with both included."""
    way = [start]
    for hops in reversed(range(branch[start])):
        way += [cell for cell in graph[way[-1]] if branch.get(cell) == hops]
    return way


def _junction_between(maze: Prompt, before: list[Cell], cell: Cell, after: list[Cell]) -> Junction:
    """Return the junction at ``cell``, given the ways to it from a new origin and a new target."""
    path = *before, cell, *reversed(after)
    return junction_at(Prompt(maze.size, maze.edges, path[0], path[-1], path), len(before))


def _balanced_junction(forks: _Forks, min_length: int, rng: Stream) -> Junction:
    """Return a junction whose target could as well lie down the other branch."""
    graph = adjacency(forks.maze.edges)
    length = rng.choice(range(min_length, max(forks.reaches.values()) + 1))
    possible = [
        (cell, behind, true)
        for cell, reach in forks.reaches.items()
        if reach >= length
        for behind, true, dead in permutations(_branches(graph, cell).values())
        if min(_depth(true), _depth(dead)) >= length
    ]
    cell, behind, true = rng.choice(possible)
    before = _way_in(graph, behind, rng.choice(list(behind)))
    after = _way_in(graph, true, rng.choice([each for each in true if true[each] == length - 1]))
    return _junction_between(forks.maze, before, cell, after)


def _balanced_junctions(mazes: Mazes, min_length: int) -> Iterator[Junction]:
    rng = mazes.stream("balanced choice", min_length)
    for forks in filter(None, _forks(mazes, "balanced junctions", min_length)):
        yield _balanced_junction(forks, min_length, rng)


def junctions(mazes: Mazes, min_length: int = 2) -> Iterator[Junction]:
    """Yield one random junction from each maze that has any. The origin never counts as one.

    Args:
        mazes: The mazes to draw from. They say whether the junctions are natural or balanced, and
            each set has mazes of its own.
        min_length: The fewest edges that may lie between the junction and the target.
    """
    draw = _balanced_junctions if mazes.junctions == "balanced" else _natural_junctions
    return draw(mazes, min_length)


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
    graph = adjacency(forks.maze.edges)
    sites = [
        site for cell in forks.reaches for site in _pair_sites(graph, cell, length, equidistant)
    ]
    if not sites:
        return None
    cell, behind, ahead = rng.choice(sites)
    before = _way_in(graph, behind, rng.choice(list(behind)))
    ways = [_way_in(graph, branch, rng.choice(targets)) for branch, targets in ahead]
    return JunctionPair(*(_junction_between(forks.maze, before, cell, after) for after in ways))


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
