"""How likely a generator is to make a given spanning tree.

The trees are given as layouts: an array (tree, edge) that says which ``lattice_edges`` are open.
"""

from itertools import pairwise

import numpy as np

from mazeclaims.mazes.lattice import neighbour_table, numbered_edges
from mazeclaims.mazes.rng import Bools, Floats, Ints, Stream

GROWTHS = 400  # how many times each tree is grown, to estimate its probability under `prim`


def _roots(size: int) -> Ints:
    """Return the cells at which ``dfs`` and ``prim`` can start: not the last row or column."""
    return np.array([row * size + col for row in range(size - 1) for col in range(size - 1)])


def all_distances(size: int, layouts: Bools) -> Ints:
    """Return the hops between all pairs of cells, as (cell, cell, tree), by Floyd-Warshall.

    The trees come last and the integers are small, which makes arithmetic on them far quicker.
    """
    area, (u, v) = size**2, numbered_edges(size).T
    away = np.full((area, area, len(layouts)), area, np.min_scalar_type(-2 * area - 1))
    away[u, v] = away[v, u] = np.where(layouts.T, 1, area)
    away[range(area), range(area)] = 0
    for cell in range(area):
        np.minimum(away, away[:, cell, None] + away[cell], out=away)
    return away


def _dfs_roots(size: int, away: Ints) -> Bools:
    """Return from which roots depth-first search can make each tree, as (root, tree).

    It can if every wall separates a cell from one of its ancestors.
    """
    depth, (u, v) = away[_roots(size)], numbered_edges(size).T  # (root, cell, tree)
    return np.asarray((abs(depth[:, v] - depth[:, u]) == away[u, v]).all(axis=1))


def _dfs_likelihoods(size: int, layouts: Bools) -> Floats:
    """Return the exact probability that depth-first search makes each tree.

    From a root that allows the tree, the search must enter each subtree through the right cell, out
    of all the cells of that subtree that lie beside its parent.
    """
    away, (u, v) = all_distances(size, layouts), numbered_edges(size).T

    def entrances(parent: Ints, child: Ints) -> Ints:
        """Count, for each edge, the parent's grid neighbours in the child's subtree."""
        beside = neighbour_table(size)[parent]  # (edge, side)
        beside = np.where(beside < size**2, beside, parent[:, None])
        return np.asarray(
            (away[child[:, None], beside] < away[parent[:, None], beside]).sum(axis=1)
        )

    depth = away[_roots(size)]
    choices = np.where(depth[:, v] > depth[:, u], entrances(u, v), entrances(v, u))
    ways = np.where(layouts.T, choices, 1).prod(axis=1, dtype=np.float64)  # (root, tree)
    return np.asarray((_dfs_roots(size, away) / ways).mean(axis=0))


def _prim_likelihoods(size: int, layouts: Bools, rng: Stream) -> Floats:
    """Estimate the probability that ``prim`` makes each tree, by importance sampling.

    Each tree is grown many times, using only steps that agree with it. Each growth is weighted by
    the probability that the generator takes an agreeing step every time.
    """
    area, sides = size**2, neighbour_table(size)
    joined = np.zeros((area, area + 1, len(layouts)), bool)
    u, v = numbered_edges(size).T
    joined[u, v] = joined[v, u] = layouts.T
    is_passage = joined[np.arange(area)[:, None], sides].repeat(GROWTHS, axis=2)

    growths = np.arange(GROWTHS * len(layouts))
    unvisited = np.ones((area + 1, len(growths)), bool)  # the last row is off the grid
    unvisited[-1] = unvisited[np.resize(_roots(size), len(growths)), growths] = False
    weights = np.ones(len(growths))
    for _ in range(area - 1):
        steps = unvisited[sides] & ~unvisited[:-1, None]  # (cell, side, growth)
        room = steps.sum(axis=1, keepdims=True, dtype=np.uint8)
        # The generator draws a cell that has room, and then one of that cell's steps.
        given_cell = (steps & is_passage) * (np.float32(1) / room.clip(min=1))
        agreeing = given_cell.reshape(-1, len(growths))
        for above, row in pairwise(agreeing):  # a cumulative sum, but quicker than NumPy's
            row += above
        weights *= agreeing[-1] / np.count_nonzero(room, axis=(0, 1))
        taken = (agreeing <= rng.uniform(len(growths)) * agreeing[-1]).sum(axis=0, dtype=np.uint16)
        unvisited[sides.ravel()[taken], growths] = False
    return np.asarray(weights.reshape(-1, GROWTHS).mean(axis=1))


def can_generate(generator: str, size: int, layouts: Bools) -> Bools:
    """Return whether the generator can make each tree at all."""
    if generator == "dfs":
        return np.asarray(_dfs_roots(size, all_distances(size, layouts)).any(axis=0))
    return np.full(len(layouts), True)  # the other generators can make any spanning tree


def tree_likelihoods(generator: str, size: int, layouts: Bools, rng: Stream) -> Floats:
    """Return the probability that the generator makes each tree, up to a common factor."""
    if generator == "wilson":
        return np.ones(len(layouts))
    if generator == "dfs":
        return _dfs_likelihoods(size, layouts)
    return _prim_likelihoods(size, layouts, rng)
