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
    u, v = numbered_edges(math.isqrt(parent.shape[1])).T.astype(np.int16)
    small = parent.astype(np.int16)
    is_open: Bools = (small[:, u] == v) | (small[:, v] == u)
    return is_open


def shuffled_edges(parent: Ints, rng: Stream) -> Ints:
    """Return each tree's edges in a random order and orientation, as (tree, edge, end)."""
    count, area = parent.shape
    # Each cell stands for the edge to its parent. The root has none, so sort it last and drop it.
    is_root = parent == np.arange(area)
    child = (rng.uniform(count, area) + is_root).argsort(kind="stable")[:, :-1]
    above = np.take_along_axis(parent, child, axis=1)
    first = np.where(rng.coins(child.size).reshape(child.shape), child, above)
    return np.stack([first, child + above - first], axis=2)


def _across_trees(edges: Ints) -> Ints:
    """Number the cells of all the trees in one series, and return the edges as (end, edge)."""
    count, area = len(edges), edges.shape[1] + 1
    numbered: Ints = edges + area * np.arange(count)[:, None, None]
    return numbered.reshape(-1, 2).T


def cell_degrees(edges: Ints) -> Ints:
    """Return each cell's degree as (tree, cell), given the edges as (tree, edge, end)."""
    return np.bincount(_across_trees(edges).ravel("K")).reshape(len(edges), -1)


def branch_reaches(edges: Ints) -> tuple[Ints, Ints]:
    """Return the most hops that two, and that three, branches of a cell all reach.

    All leaves are cut off, round after round. That shortens every branch by one hop each time, so
    the answer is the number of rounds in which a cell still has so many branches.

    Returns:
        Two arrays of shape (tree, cell).
    """
    u, v = _across_trees(edges)
    total = len(u) + len(edges)  # a tree has one more cell than it has edges
    two, three = np.zeros((2, total), np.int64)
    while len(u):
        degrees = np.bincount(np.concatenate([u, v]), minlength=total)
        is_inner = degrees > 1
        two += is_inner
        three += degrees > 2
        kept = np.flatnonzero(is_inner[u] & is_inner[v])
        u, v = u[kept], v[kept]
    return two.reshape(len(edges), -1), three.reshape(len(edges), -1)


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
    tree, here, step = np.arange(count), origin, 0
    while len(tree):
        paths[tree, step] = here
        onward = toward[tree, here]
        unfinished = onward != here
        tree, here, step = tree[unfinished], onward[unfinished], step + 1
    return paths


def first_moves(trees: Ints, here: int | Ints) -> Ints:
    """Return the first move from ``here`` towards each cell, as (tree, cell)."""
    area = trees.shape[1]
    root = np.full(len(trees), here)
    parent = reroot(trees, root)
    offsets = area * np.arange(len(trees))[:, None]  # to number all trees' cells in one series
    moves = np.where(parent == root[:, None], np.arange(area), parent) + offsets
    # Climb by pointer doubling to the children of `here`, which point to themselves.
    for _ in range(area.bit_length()):
        moves = moves.take(moves)
    return np.asarray(moves - offsets)
