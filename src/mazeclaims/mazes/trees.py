"""Edge lists, endpoints and paths for many spanning trees at once.

The trees are an array ``parent`` of shape (tree, cell), as the generators return them. It holds the
number of each cell's parent, and a tree's root is its own parent.
"""

import math

import numpy as np

from mazeclaims.mazes.lattice import numbered_edges
from mazeclaims.mazes.rng import Bools, Ints, Stream


def open_edges(parent: Ints) -> Bools:
    """Return each tree's layout, which says which of ``lattice_edges`` are passages."""
    u, v = numbered_edges(math.isqrt(parent.shape[1])).T
    is_open: Bools = (parent[:, u] == v) | (parent[:, v] == u)
    return is_open


def shuffled_edges(parent: Ints, rng: Stream) -> Ints:
    """Return each tree's edges in a random order and orientation, as (tree, edge, end)."""
    count, area = parent.shape
    # Each cell stands for the edge to its parent. The root has none, so sort it last and drop it.
    is_root = parent == np.arange(area)
    child = (rng.uniform(count, area) + is_root).argsort(kind="stable")[:, :-1]
    above = np.take_along_axis(parent, child, axis=1)
    first = np.where(rng.uniform(count, area - 1) < 0.5, child, above)
    return np.stack([first, child + above - first], axis=2)


def _across_trees(edges: Ints) -> Ints:
    """Number the cells of all the trees in one series, and return the edges as (end, edge)."""
    count, area = len(edges), edges.shape[1] + 1
    numbered: Ints = edges + area * np.arange(count)[:, None, None]
    return numbered.reshape(-1, 2).T


def cell_degrees(edges: Ints) -> Ints:
    """Return each cell's degree as (tree, cell), given the edges as (tree, edge, end)."""
    return np.bincount(_across_trees(edges).ravel("K")).reshape(len(edges), -1)


def two_way_reaches(edges: Ints) -> Ints:
    """Return the most hops that two branches of each cell both reach, as (tree, cell).

    All leaves are cut off, round after round. That shortens every branch by one hop each time, so
    the answer is the number of rounds that a cell survives.
    """
    u, v = _across_trees(edges)
    total = len(u) + len(edges)  # a tree has one more cell than it has edges
    rounds = np.zeros(total, np.int64)
    while len(u):
        is_inner = np.bincount(np.concatenate([u, v]), minlength=total) > 1
        rounds += is_inner
        kept = np.flatnonzero(is_inner[u] & is_inner[v])
        u, v = u[kept], v[kept]
    return rounds.reshape(len(edges), -1)


def random_endpoints(area: int, count: int, rng: Stream) -> tuple[Ints, Ints]:
    """Return ``count`` origins and targets, uniform over the pairs of distinct cells."""
    origin = rng.integers(area, count)
    return origin, (origin + 1 + rng.integers(area - 1, count)) % area


def reroot(parent: Ints, root: Ints) -> Ints:
    """Return the same trees with new roots, so that each parent is a step towards ``root``.

    Only the pointers on the path from the new root to the old one need to be reversed.
    """
    toward = parent.copy()
    tree, here, below = np.arange(len(parent)), root, root
    while len(tree):
        above = parent[tree, here]
        toward[tree, here] = below
        unfinished = above != here
        tree, here, below = tree[unfinished], above[unfinished], here[unfinished]
    return toward


def tree_paths(parent: Ints, origin: Ints, target: Ints) -> Ints:
    """Return each tree's path with both endpoints, padded with -1, as (tree, step)."""
    count, area = parent.shape
    toward = reroot(parent, target)
    paths = np.full((count, area), -1)
    tree, here = np.arange(count), origin
    for step in range(area):
        paths[tree, step] = here
        unfinished = here != target[tree]
        tree, here = tree[unfinished], toward[tree[unfinished], here[unfinished]]
    return paths


def first_moves(trees: Ints, here: int) -> Ints:
    """Return the first move from ``here`` towards each cell, as (tree, cell)."""
    area = trees.shape[1]
    parent = reroot(trees, np.full(len(trees), here))
    moves = np.where(parent == here, np.arange(area), parent)
    # Climb by pointer doubling to the children of `here`, which point to themselves.
    for _ in range(area.bit_length()):
        moves = np.take_along_axis(moves, moves, axis=1)
    return moves
