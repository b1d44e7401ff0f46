"""Solvers whose algorithm is known. They are the controls on which every claim is also measured.

All of them read only the prompt, tolerate broken lists, prefer listed edges, and split ties evenly.
They start at the origin and stop at the target. They differ in the cost that they give each move,
so a new one subclasses ``Uniform`` and overrides ``costs``.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from mazeclaims._util.caches import remembered
from mazeclaims.mazes.lattice import undirected
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Bools, Floats
from mazeclaims.mazes.tokens.encoding import packed_list, packed_question
from mazeclaims.mazes.tokens.layout import end_slot
from mazeclaims.mazes.tokens.vocabulary import CELL_OF, ID_OF, PADDING, SPECIAL, TOKENS
from mazeclaims.solvers.graphs import RECENT, Graphs, Table, shared_graphs
from mazeclaims.solvers.protocol import Solver

_NUMERALS = [f"{token}, " for token in range(len(TOKENS))]


def _hash_to_unit(packed: str) -> float:
    """Return a number in [0, 1) that looks random, but is fixed by these packed tokens."""
    text = f"[{packed.translate(_NUMERALS)[:-2]}]"  # as Python prints a list of the ids
    digest = hashlib.blake2b(text.encode(), digest_size=6).digest()
    return int.from_bytes(digest, "big") / 2**48


@dataclass(frozen=True)
class Uniform(Solver):
    """Takes a random legal move. It is the base class of the other reference solvers.

    Its methods work on tables of the shape (prompt, token).
    """

    reads_slots = True  # these solvers accept slots, and all but PositionBoundBFS ignore them

    def options(self, graphs: Graphs) -> Bools:
        """Return the tokens among which the solver chooses."""
        return graphs.legal

    def costs(self, graphs: Graphs) -> Table:
        """Return a cost for each token. The cheapest options share the probability evenly."""
        return np.zeros(graphs.legal.shape)

    def choose(self, costs: Table, options: Bools) -> Floats:
        """Turn the options' costs into log-probabilities."""
        is_cheapest = options & (costs == np.where(options, costs, np.inf).min(1, keepdims=True))
        return np.where(is_cheapest, -np.log(is_cheapest.sum(axis=1, keepdims=True)), -np.inf)

    def log_probs(self, prompts: Sequence[Prompt]) -> Floats:
        """Return next-token log-probabilities, as the ``Solver`` protocol describes."""
        groups = list(shared_graphs(prompts))
        width = max([graphs.legal.shape[1] for _, graphs in groups], default=len(SPECIAL))
        table = np.full((len(prompts), width), -np.inf)
        for rows, graphs in groups:
            answers = self.choose(self.costs(graphs), self.options(graphs))
            table[rows, : answers.shape[1]] = answers
        return table


@dataclass(frozen=True)
class BFS(Uniform):
    """Follows the shortest listed route through unvisited cells, and guesses if there is none."""

    def costs(self, graphs: Graphs) -> Table:
        """Return the hops from each move to the target."""
        return graphs.routes


@dataclass(frozen=True)
class ReplanningBFS(Uniform):
    """Follows the shortest listed route, even if that goes back over the path."""

    def options(self, graphs: Graphs) -> Bools:
        """Return all listed neighbours, visited or not."""
        return graphs.legal | graphs.listed_moves

    def costs(self, graphs: Graphs) -> Table:
        """Return the hops from each move to the target, through any cells."""
        return graphs.distances


@partial(remembered, most=RECENT)
def _draws(graphs: Graphs) -> list[float]:
    """Return the hash of each prompt that offers a choice."""
    prompts = [graphs.prompts[row] for row in graphs.forks.tolist()]
    return [_hash_to_unit(packed_list(p.edges) + packed_question(p)) for p in prompts]


@dataclass(frozen=True)
class NoisyBFS(BFS):
    """Breadth-first search that takes a random legal move on the share ``lapse`` of prompts."""

    lapse: float

    def costs(self, graphs: Graphs) -> Table:
        """Return exact costs, or on a lapse favour one move. The prompt's hash decides both."""
        costs = graphs.routes.copy()
        for row, draw in zip(graphs.forks.tolist(), _draws(graphs), strict=True):
            if draw < self.lapse:
                moves = graphs.moves(row)
                costs[row, ID_OF[moves[int(draw / self.lapse * len(moves))]]] = -1
        return costs


@dataclass(frozen=True)
class JunctionSearch(Uniform):
    """Searches forwards from the end of the path, for ``depth`` hops."""

    depth: int

    def costs(self, graphs: Graphs) -> Table:
        """Prefer a branch with the target in sight, then one that is not seen to end."""
        branches = graphs.branches
        unseen = np.where(branches.depth + 1 >= self.depth, self.depth, np.inf)
        return np.where(branches.to_target < self.depth, branches.to_target, unseen)


@dataclass(frozen=True)
class TargetSearch(BFS):
    """Searches back from the target for ``depth`` hops, and guesses if that is too few."""

    depth: int

    def costs(self, graphs: Graphs) -> Table:
        """Return the hops to the target, or infinity for a move that is out of reach."""
        return np.where(graphs.routes < self.depth, graphs.routes, np.inf)


@dataclass(frozen=True)
class ManhattanGreedy(Uniform):
    """Takes the move that lands nearest to the target on the grid."""

    def costs(self, graphs: Graphs) -> Table:
        """Return each move's Manhattan distance to the target."""
        return graphs.manhattan


@dataclass(frozen=True)
class ClosestApproach(Uniform):
    """Takes the branch that holds the cell nearest to the target on the grid."""

    def costs(self, graphs: Graphs) -> Table:
        """Return each branch's least Manhattan distance to the target."""
        return graphs.branches.approach


@dataclass(frozen=True)
class BiggerSubtree(Uniform):
    """Takes the branch with more cells, wherever the target is."""

    def costs(self, graphs: Graphs) -> Table:
        """Return minus each branch's number of cells."""
        return -graphs.branches.cells


@dataclass(frozen=True)
class DeeperSubtree(Uniform):
    """Takes the branch that goes on for longer, wherever the target is."""

    def costs(self, graphs: Graphs) -> Table:
        """Return minus each branch's depth."""
        return -graphs.branches.depth


@dataclass(frozen=True)
class PositionBoundBFS(BFS):
    """Searches exactly, but only if the question stands where a whole tree's list puts it."""

    def costs(self, graphs: Graphs) -> Table:
        """Return exact costs, or equal costs if the question has moved."""
        in_place = np.array([end_slot(p) == p.size**2 - 1 for p in graphs.prompts])
        return np.where(in_place[:, None], graphs.routes, 0)


@cache
def _edge_hash(first: int, second: int) -> float:
    """Return the hash of the entry that joins two tokens, which is the same in either order."""
    if first == PADDING:
        return 0
    edge = undirected((CELL_OF[first], CELL_OF[second]))
    return _hash_to_unit("".join(chr(ID_OF[cell]) for cell in edge))


@dataclass(frozen=True)
class LabelBoundSearch(BFS):
    """Follows chains of edges, but always overlooks the same pairs of cell tokens.

    This is how the source explains its models. ``missed`` is the share of overlooked edges.
    """

    missed: float = 0.1

    def costs(self, graphs: Graphs) -> Table:
        """Return the hops from each move to the target, along the edges that are seen."""
        pairs = graphs.entries @ (len(TOKENS), 1)  # one number for each entry
        missed = [
            n
            for n in np.unique(pairs).tolist()
            if _edge_hash(*divmod(n, len(TOKENS))) < self.missed
        ]
        seen = np.where(np.isin(pairs, missed)[..., None], PADDING, graphs.entries)
        return graphs.routes_along(seen)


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
