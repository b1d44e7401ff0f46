"""Random numbers that are the same on every platform and NumPy version."""

import hashlib
import math
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
T = TypeVar("T")


class Stream:
    """A stream of random numbers, seeded by a key such as ``Stream("junctions", 0)``.

    NumPy promises stable bits for PCG64, but not stable results from the methods of its
    ``Generator``, so everything here is derived from the raw bits. Changing a word of a key changes
    every number that is drawn from it.
    """

    def __init__(self, *key: int | str) -> None:
        digest = hashlib.sha256("/".join(map(str, key)).encode()).digest()
        self._bits = np.random.PCG64(int.from_bytes(digest, "big"))

    def uniform(self, *shape: int) -> Floats:
        """Return an array of this shape, uniform on [0, 1)."""
        raw = self._bits.random_raw(math.prod(shape)).reshape(shape)
        raw >>= np.uint64(11)
        # Signed integers convert to floats faster than unsigned ones.
        return np.multiply(raw.view(np.int64), 2.0**-53)

    def integers(self, high: int | Ints, *shape: int) -> Ints:
        """Return an array of this shape, uniform on the integers from 0 to ``high - 1``."""
        return (self.uniform(*shape) * high).astype(np.int64)

    def pick(self, allowed: Bools) -> Ints:
        """Return, for each column, the row of a random True, or 0 if the column has none."""
        rows, columns = allowed.shape
        totals = allowed.astype(np.min_scalar_type(rows))
        if rows > columns:
            totals.cumsum(axis=0, dtype=totals.dtype, out=totals)
        else:  # the same cumulative sum, but many times as quick when the rows are long
            for above, row in pairwise(totals):
                row += above
        # Draw which True to take. Its row is the number of rows whose total is not above that.
        rank = (self.uniform(columns) * totals[-1]).astype(totals.dtype)
        passed = (totals <= rank).view(np.uint8).sum(axis=0, dtype=totals.dtype)
        chosen: Ints = (passed * (totals[-1] > 0)).astype(np.int64)
        return chosen

    def choice(self, items: Sequence[T]) -> T:
        """Return one of the items, each with equal probability."""
        return items[(int(self._bits.random_raw()) * len(items)) >> 64]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        """Return the items in a random order, as a new list."""
        return [items[i] for i in self.uniform(len(items)).argsort(kind="stable").tolist()]
