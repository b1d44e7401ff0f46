"""Random numbers that are the same on every platform and NumPy version."""

import hashlib
import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
Counts = NDArray[np.unsignedinteger[Any]]
T = TypeVar("T")
UNUSED_BITS, STEP = np.uint64(11), np.float64(2**-53)  # a float holds 53 of the 64 random bits
RECENT_SEEDS = 4096  # how many keys' seeds are cached


def running_totals(counts: Counts | Bools, most: int) -> Counts:
    """Return the cumulative sums down each column, in the smallest type that holds ``most``."""
    totals: Counts = counts.astype(np.min_scalar_type(most))
    if len(totals) > totals.shape[1]:
        return totals.cumsum(axis=0, dtype=totals.dtype)
    for above, row in pairwise(totals):  # the same, but many times as quick when rows are long
        row += above
    return totals


@lru_cache(maxsize=RECENT_SEEDS)
def _seed(key: str) -> np.random.SeedSequence:
    """Return a key's seed. Many edits of one maze start from the same key."""
    return np.random.SeedSequence(int.from_bytes(hashlib.sha256(key.encode()).digest(), "big"))


class Stream:
    """A stream of random numbers, seeded by a key such as ``Stream("junctions", 0)``.

    NumPy promises stable bits for PCG64, but not stable results from the methods of its
    ``Generator``, so everything here is derived from the raw bits. Changing a word of a key changes
    every number that is drawn from it.
    """

    def __init__(self, *key: int | str) -> None:
        self._bits = np.random.PCG64(_seed("/".join(map(str, key))))

    def _steps(self, count: int) -> Ints:
        """Return uniform numbers as whole multiples of ``STEP``."""
        raw = self._bits.random_raw(count)
        raw >>= UNUSED_BITS
        return raw.view(np.int64)  # signed integers convert to floats faster than unsigned ones

    def uniform(self, *shape: int) -> Floats:
        """Return an array of this shape, uniform on [0, 1)."""
        return np.multiply(self._steps(math.prod(shape)).reshape(shape), STEP)

    def coins(self, count: int) -> Bools:
        """Return what ``uniform(count) < 0.5`` would."""
        return self._bits.random_raw(count).view(np.int64) >= 0

    def integers(self, high: int | Ints, *shape: int) -> Ints:
        """Return an array of this shape, uniform on the integers from 0 to ``high - 1``."""
        return (self.uniform(*shape) * high).astype(np.int64)

    def below(self, highs: Counts) -> Counts:
        """Return what ``integers`` would for one row of limits, in the limits' own type."""
        return np.multiply(self._steps(len(highs)) * STEP, highs).astype(highs.dtype)

    def pick(self, allowed: Bools) -> Ints:
        """Return, for each column, the row of a random True, or 0 if the column has none."""
        totals = running_totals(allowed, len(allowed))
        # Draw which True to take. Its row is the number of rows whose total is not above that.
        rank = self.below(totals[-1])
        passed = (totals <= rank).view(np.uint8).sum(axis=0, dtype=totals.dtype)
        chosen: Ints = (passed * (totals[-1] > 0)).astype(np.int64)
        return chosen

    def choice(self, items: Sequence[T]) -> T:
        """Return one of the items, each with equal probability."""
        return items[(int(self._bits.random_raw()) * len(items)) >> 64]

    def choices(self, lengths: Ints) -> Ints:
        """Return the index that ``choice`` would take from a sequence of each length in turn."""
        high, low = np.divmod(self._bits.random_raw(len(lengths)), np.uint64(2**32))
        factors = lengths.astype(np.uint64)  # the product has over 64 bits, so it is made in halves
        return np.asarray((high * factors + (low * factors >> 32)) >> 32, np.int64)

    def shuffled(self, items: Sequence[T]) -> list[T]:
        """Return the items in a random order, as a new list."""
        return [items[i] for i in self._steps(len(items)).argsort(kind="stable").tolist()]
