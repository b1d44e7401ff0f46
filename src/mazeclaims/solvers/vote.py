"""A linear vote of single passages: what can be had from the list without linking two entries.

Given the junction, its two moves and the target, each passage of the grid has a fixed weight. The
solver adds up the weights of the listed passages, and the sum is the log-odds of the first move.
No passage changes what another is worth, so the vote cannot follow a route. It is the null for a
claim that a model does.

The weights come from a logistic regression on the true answers of training mazes, with a separate
fit for each junction, pair of moves and target. No network has any part in them.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np
from scipy.special import log_softmax

from mazeclaims.mazes.lattice import cell_number, edge_numbers, lattice_edges, numbered_edges
from mazeclaims.mazes.rng import Bools, Floats, Ints, Stream
from mazeclaims.mazes.splits import draw_trees
from mazeclaims.mazes.tokens.vocabulary import ID_OF
from mazeclaims.mazes.trees import first_moves, open_edges
from mazeclaims.solvers.graphs import Graphs, Table
from mazeclaims.solvers.reference import Uniform

TRAINING_CELLS = 2_500_000  # the total over all training mazes, which makes 100,000 mazes of 5x5
MOST_EXAMPLES = 4000  # for one regression
NEWTON_STEPS = 8  # a fixed number, so that rounding cannot change where the fit stops


@cache
def _training(generator: str, size: int) -> tuple[Ints, Bools]:
    """Return the training trees, and which passages are open in each."""
    trees = draw_trees(generator, size, TRAINING_CELLS // size**2, "train", Stream("passage vote"))
    return trees, open_edges(trees)


@cache
def _branching_at(generator: str, size: int, here: int) -> tuple[Ints, Bools]:
    """Return the first moves and open passages of the training trees that branch at a cell.

    The moves are stored column by column, since each fit reads only a few columns.
    """
    trees, is_open = _training(generator, size)
    touches = (numbered_edges(size) == here).any(axis=1)
    branches = is_open[:, touches].sum(axis=1) >= 3
    return first_moves(trees[branches], here).astype(np.int16, order="F"), is_open[branches]


def _features(listed: Ints | Bools) -> Floats:
    """Centre how often each passage is listed, and append a constant for the intercept."""
    return np.concatenate([listed - 0.5, np.ones((*listed.shape[:-1], 1))], axis=-1)


@cache
def _weights(generator: str, size: int, here: int, first: int, second: int, target: int) -> Floats:
    """Fit the log-odds that the first move leads to the target, and not the second.

    Each weight has a standard normal prior, so all are zero for moves that no training maze offers.
    """
    moves, is_open = _branching_at(generator, size, here)
    offers_both = (moves[:, first] == first) & (moves[:, second] == second)
    answers = moves[:, target]
    examples = np.flatnonzero(offers_both & ((answers == first) | (answers == second)))
    examples = examples[:MOST_EXAMPLES]
    features, is_first = _features(is_open.take(examples, axis=0)).T, answers[examples] == first
    # The curvature takes most of the time, so it is in single precision. Some fits have not quite
    # converged by the last step, so its rounding does reach the last digits of their weights.
    rough = features.astype(np.float32, order="C")
    weights, prior = np.zeros(len(features)), np.eye(len(features))
    for _ in range(NEWTON_STEPS):
        chances = (1 + np.tanh(weights @ features / 2)) / 2  # the logistic function, but quicker
        gradient = features @ (chances - is_first) + weights
        scaled = rough * np.sqrt(chances * (1 - chances), dtype=np.float32)
        weights -= np.linalg.solve(scaled @ scaled.T + prior, gradient)
    return weights


@dataclass(frozen=True)
class PassageVote(Uniform):
    """A solver whose margin between two moves is a weighted sum of the listed passages.

    It ignores an entry whose cells are not neighbours on the grid.

    Attributes:
        generator: The kind of training maze to which its weights are fitted.
    """

    generator: str = "prim"

    def costs(self, graphs: Graphs) -> Table:
        """Return minus each move's mean log-odds against the others."""
        costs = np.zeros(graphs.legal.shape)
        for row in graphs.forks.tolist():
            prompt, moves = graphs.prompts[row], sorted(graphs.moves(row))
            size, number = prompt.size, edge_numbers(prompt.size)
            passages = np.array([number[edge] for edge in prompt.edges if edge in number], np.int64)
            features = _features(np.bincount(passages, minlength=len(lattice_edges(size))))
            for first, second in combinations(moves, 2):
                cells = prompt.path[-1], first, second, prompt.target
                weights = _weights(self.generator, size, *(cell_number(c, size) for c in cells))
                share = float(weights @ features) / len(moves)
                costs[row, ID_OF[first]] -= share
                costs[row, ID_OF[second]] += share
        return costs

    def choose(self, costs: Table, options: Bools) -> Floats:
        """Return log-probabilities that keep the size of the vote, and not only its sign."""
        return np.asarray(log_softmax(np.where(options, -costs, -np.inf), axis=1))
