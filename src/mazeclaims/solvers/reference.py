"""Solvers whose algorithm is known. They are the controls on which every claim is also measured.

All of them read only the prompt, tolerate broken lists, prefer listed edges, and split ties evenly.
They start at the origin and stop at the target. They differ in the cost that they give each move,
so a new one subclasses ``Uniform`` and overrides ``costs``.
"""

import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from mazeclaims.mazes.lattice import Cell, Edge, EdgeList, grid_neighbours, manhattan, undirected
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Floats
from mazeclaims.mazes.search import (
    RECENT_GRAPHS,
    adjacency,
    distances,
    neighbours,
    shared_adjacency,
)
from mazeclaims.mazes.tokens.encoding import encode
from mazeclaims.mazes.tokens.layout import end_slot
from mazeclaims.mazes.tokens.vocabulary import ID_OF, PATH_END, TOKENS, vocabulary_size
from mazeclaims.solvers.protocol import Solver

Moves = tuple[Cell, ...]  # the next cells among which a solver chooses

# The controls are asked the same prompts one after another, so they share caches of searches.
CACHED_SEARCHES = 2**16
_NUMERALS = list(map(str, range(len(TOKENS))))


def _hash_to_unit(tokens: Sequence[int]) -> float:
    """Return a number in [0, 1) that looks random, but is fixed by the tokens."""
    text = f"[{', '.join([_NUMERALS[token] for token in tokens])}]"
    digest = hashlib.blake2b(text.encode(), digest_size=6).digest()
    return int.from_bytes(digest, "big") / 2**48


def _route_lengths(away: dict[Cell, int], options: Moves) -> list[float]:
    return [away.get(cell, math.inf) for cell in options]


@lru_cache(maxsize=CACHED_SEARCHES)
def _routes(prompt: Prompt, options: Moves) -> list[float]:
    """Return the hops from each option to the target, through unvisited cells."""
    away = distances(shared_adjacency(prompt.edges), prompt.target, avoid=prompt.path)
    return _route_lengths(away, options)


@lru_cache(maxsize=RECENT_GRAPHS)
def _distances_from(edges: EdgeList, start: Cell) -> dict[Cell, int]:
    """Return the hops from a cell to all others, which stay the same all along a path."""
    return distances(shared_adjacency(edges), start)


class _Branch(NamedTuple):
    """What lies beyond one move, among the unvisited cells."""

    to_target: float  # hops from its first cell; infinite if the target is elsewhere
    depth: int  # hops from its first cell to its farthest
    cells: int
    approach: int  # the least Manhattan distance between one of its cells and the target


@lru_cache(maxsize=CACHED_SEARCHES)
def _branches(prompt: Prompt, options: Moves) -> list[_Branch]:
    graph, (row, col) = shared_adjacency(prompt.edges), prompt.target

    def branch(first: Cell) -> _Branch:
        hops = distances(graph, first, avoid=prompt.path)
        approach = min([abs(r - row) + abs(c - col) for r, c in hops])
        return _Branch(hops.get(prompt.target, math.inf), max(hops.values()), len(hops), approach)

    return list(map(branch, options))


@lru_cache(maxsize=CACHED_SEARCHES)
def _legal_moves(prompt: Prompt) -> Moves:
    """Return the listed neighbours of the path's end that the path has not visited.

    If there are none, return all listed neighbours, or failing that the neighbours on the grid.
    """
    here = prompt.path[-1]
    listed = neighbours(prompt.edges, here) or grid_neighbours(prompt.size, here)
    return tuple([cell for cell in listed if cell not in prompt.path] or listed)


@dataclass(frozen=True)
class Uniform(Solver):
    """Takes a random legal move. It is the base class of the other reference solvers."""

    reads_slots = True  # these solvers accept slots, and all but PositionBoundBFS ignore them

    def options(self, prompt: Prompt) -> Moves:
        """Return the moves among which the solver chooses."""
        return _legal_moves(prompt)

    def costs(self, prompt: Prompt, options: Moves) -> list[float]:
        """Return a cost for each move. The cheapest moves share the probability evenly."""
        return [0] * len(options)

    def choose(self, costs: Floats) -> Floats:
        """Turn costs into log-probabilities. Both are (prompt, token), and NaN marks no option."""
        is_cheapest = costs == np.fmin.reduce(costs, axis=1, keepdims=True, initial=np.inf)
        return np.where(is_cheapest, -np.log(is_cheapest.sum(axis=1, keepdims=True)), -np.inf)

    def _next_tokens(self, prompt: Prompt) -> tuple[Iterable[int], Sequence[float]]:
        """Return the tokens that the solver may write next, and their costs."""
        if not prompt.path:
            return [ID_OF[prompt.origin]], [0]
        if prompt.path[-1] == prompt.target:
            return [PATH_END], [0]
        options = self.options(prompt)
        costs = self.costs(prompt, options) if len(options) > 1 else [0]
        return map(ID_OF.__getitem__, options), costs

    def log_probs(self, prompts: Sequence[Prompt]) -> Floats:
        """Return next-token log-probabilities, as the ``Solver`` protocol describes."""
        tokens: list[int] = []
        costs: list[float] = []
        counts = []
        for its_tokens, its_costs in map(self._next_tokens, prompts):
            tokens += its_tokens
            costs += its_costs
            counts.append(len(its_costs))
        size = max({prompt.size for prompt in prompts}, default=0)
        table = np.full((len(prompts), vocabulary_size(size)), np.nan)
        table[np.arange(len(prompts)).repeat(counts), tokens] = costs
        return self.choose(table)


@dataclass(frozen=True)
class BFS(Uniform):
    """Follows the shortest listed route through unvisited cells, and guesses if there is none."""

    def costs(self, prompt: Prompt, options: Moves) -> list[float]:
        """Return the hops from each move to the target."""
        return _routes(prompt, options)


@dataclass(frozen=True)
class ReplanningBFS(Uniform):
    """Follows the shortest listed route, even if that goes back over the path."""

    def options(self, prompt: Prompt) -> Moves:
        """Return all listed neighbours, visited or not."""
        return tuple(neighbours(prompt.edges, prompt.path[-1])) or super().options(prompt)

    def costs(self, prompt: Prompt, options: Moves) -> list[float]:
        """Return the hops from each move to the target, through any cells."""
        return _route_lengths(_distances_from(prompt.edges, prompt.target), options)


@dataclass(frozen=True)
class NoisyBFS(BFS):
    """Breadth-first search that takes a random legal move on the share ``lapse`` of prompts."""

    lapse: float

    def costs(self, prompt: Prompt, options: Moves) -> list[float]:
        """Return exact costs, or on a lapse favour one move. The prompt's hash decides both."""
        draw = _hash_to_unit(encode(prompt))
        if draw >= self.lapse:
            return super().costs(prompt, options)
        chosen = int(draw / self.lapse * len(options))
        return [place != chosen for place in range(len(options))]


@dataclass(frozen=True)
class JunctionSearch(Uniform):
    """Searches forwards from the end of the path, for ``depth`` hops."""

    depth: int

    def costs(self, prompt: Prompt, options: Moves) -> list[float]:
        """Prefer a branch with the target in sight, then one that is not seen to end."""

        def cost(branch: _Branch) -> float:
            if branch.to_target < self.depth:
                return branch.to_target
            return self.depth if branch.depth + 1 >= self.depth else math.inf

        return list(map(cost, _branches(prompt, options)))


@dataclass(frozen=True)
class TargetSearch(BFS):
    """Searches back from the target for ``depth`` hops, and guesses if that is too few."""

    depth: int

    def costs(self, prompt: Prompt, options: Moves) -> list[float]:
        """Return the hops to the target, or infinity for a move that is out of reach."""
        return [n if n < self.depth else math.inf for n in _routes(prompt, options)]


@dataclass(frozen=True)
class ManhattanGreedy(Uniform):
    """Takes the move that lands nearest to the target on the grid."""

    def costs(self, prompt: Prompt, options: Moves) -> list[float]:
        """Return each move's Manhattan distance to the target."""
        return [manhattan(cell, prompt.target) for cell in options]


@dataclass(frozen=True)
class ClosestApproach(Uniform):
    """Takes the branch that holds the cell nearest to the target on the grid."""

    def costs(self, prompt: Prompt, options: Moves) -> list[float]:
        """Return each branch's least Manhattan distance to the target."""
        return [branch.approach for branch in _branches(prompt, options)]


@dataclass(frozen=True)
class BiggerSubtree(Uniform):
    """Takes the branch with more cells, wherever the target is."""

    def costs(self, prompt: Prompt, options: Moves) -> list[float]:
        """Return minus each branch's number of cells."""
        return [-branch.cells for branch in _branches(prompt, options)]


@dataclass(frozen=True)
class DeeperSubtree(Uniform):
    """Takes the branch that goes on for longer, wherever the target is."""

    def costs(self, prompt: Prompt, options: Moves) -> list[float]:
        """Return minus each branch's depth."""
        return [-branch.depth for branch in _branches(prompt, options)]


@dataclass(frozen=True)
class PositionBoundBFS(BFS):
    """Searches exactly, but only if the question stands where a whole tree's list puts it."""

    def costs(self, prompt: Prompt, options: Moves) -> list[float]:
        """Return exact costs, or equal costs if the question has moved."""
        in_place = end_slot(prompt) == prompt.size**2 - 1
        return super().costs(prompt, options) if in_place else [0] * len(options)


@cache
def _edge_hash(edge: Edge) -> float:
    return _hash_to_unit([ID_OF[cell] for cell in undirected(edge)])


@dataclass(frozen=True)
class LabelBoundSearch(BFS):
    """Follows chains of edges, but always overlooks the same pairs of cell tokens.

    This is how the source explains its models. ``missed`` is the share of overlooked edges.
    """

    missed: float = 0.1

    def costs(self, prompt: Prompt, options: Moves) -> list[float]:
        """Return the hops from each move to the target, along the edges that are seen."""
        seen = adjacency(e for e in prompt.edges if e and _edge_hash(e) >= self.missed)
        return _route_lengths(distances(seen, prompt.target, avoid=prompt.path), options)


# Families of controls, under the names that the ledgers use.
LIMITED: dict[str, Solver] = {
    f"{start} search {depth}": search(depth)
    for start, search in (("junction", JunctionSearch), ("target", TargetSearch))
    for depth in range(1, 9)
}
GEOMETRIC: dict[str, Solver] = {
    "manhattan-greedy": ManhattanGreedy(),
    "closest approach": ClosestApproach(),
}
TARGET_BLIND: dict[str, Uniform] = {
    "bigger subtree": BiggerSubtree(),
    "deeper subtree": DeeperSubtree(),
}
