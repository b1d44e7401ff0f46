"""The train, validation and test splits. A hash of a maze's layout decides its split.

A maze shares its split with its rotations and reflections, so that an experiment which turns a
test maze never lands on a training maze.
"""

from functools import cache
from typing import Literal

import numpy as np

from mazeclaims._util.errors import InputError
from mazeclaims.mazes.generators import check_kind, generate
from mazeclaims.mazes.lattice import SYMMETRIES, lattice_edges, symmetry, undirected
from mazeclaims.mazes.rng import Bools, Floats, Ints, Stream
from mazeclaims.mazes.trees import open_edges

Split = Literal["train", "validation", "test"]
# The hash sorts the layouts into ten equal parts. These are the parts that each split gets.
TENTHS: dict[Split, range] = {"train": range(8), "validation": range(8, 9), "test": range(9, 10)}
HALF = 2**26  # a 52-bit key is `high * HALF + low`
MIN_SPLIT_SIZE = 4  # smaller grids have so few layouts that a split can be empty


@cache
def _edge_keys(size: int) -> Floats:
    """Return a random key for each edge under each symmetry, as (half, edge, symmetry).

    Each key is split into its high and its low half. Sums of halves are exact in floating point, in
    which matrix products are far quicker than in integers.
    """
    edges = lattice_edges(size)
    key = dict(zip(edges, Stream("layout", size).integers(2**52, len(edges)), strict=True))
    images = [symmetry(size, index) for index in range(SYMMETRIES)]
    keys = [[key[undirected((image[u], image[v]))] for image in images] for u, v in edges]
    return np.array(np.divmod(keys, HALF), dtype=np.float64)


def in_split(layouts: Bools, size: int, split: Split) -> Bools:
    """Return which of the layouts, given as (maze, lattice edge), belong to the split."""
    high, low = (_edge_keys(size).mT @ layouts.T.astype(np.float64)).astype(np.int64)
    # The smallest sum over the eight symmetries is the same for all images of a maze.
    code = (high * HALF + low).view(np.uint64).min(axis=0)
    # The sum of keys is linear in the edges. Mix it, or similar mazes would share a split.
    code = (code ^ (code >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    tenth = (code >> np.uint64(32)) % np.uint64(10)
    return np.asarray((tenth >= TENTHS[split].start) & (tenth < TENTHS[split].stop))


def draw_trees(generator: str, size: int, count: int, split: Split | None, rng: Stream) -> Ints:
    """Return independent trees from a generator, within one split or, for None, from all."""
    if split is None:
        return generate(generator, size, count, rng)
    if split not in TENTHS:
        raise InputError(f"unknown split {split!r}; choose from {', '.join(TENTHS)}")
    if size < MIN_SPLIT_SIZE:
        raise InputError(f"splits need a grid size of at least {MIN_SPLIT_SIZE}, not {size}")
    check_kind(generator, size)
    found = np.empty((0, size * size), np.int64)
    while len(found) < count:
        # Draw about a tenth more than should be needed, so that one round is usually enough.
        wanted = (count - len(found)) * 11 // len(TENTHS[split]) + 16
        trees = generate(generator, size, min(wanted, 4096), rng)
        found = np.concatenate([found, trees[in_split(open_edges(trees), size, split)]])
    return found[:count]
