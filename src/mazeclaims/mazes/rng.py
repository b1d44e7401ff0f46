"""Random numbers that are the same on every platform and NumPy version."""

import hashlib
import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]
T = TypeVar("T")


class Stream:
    """A random stream named by its key, such as ``Stream("junctions", 0)``.

    NumPy promises stable bits for PCG64 but not for the methods of ``Generator``,
    so everything here is derived from the raw bits.
    """

    def __init__(self, *key: int | str) -> None:
        digest = hashlib.sha256("/".join(map(str, key)).encode()).digest()
        self._bits = np.random.PCG64(int.from_bytes(digest, "big"))

    def uniform(self, *shape: int) -> Floats:
        raw = self._bits.random_raw(math.prod(shape)).reshape(shape)
        return (raw >> np.uint64(11)) * 2.0**-53

    def integers(self, high: int | Ints, *shape: int) -> Ints:
        """Uniform on 0..high-1."""
        return (self.uniform(*shape) * high).astype(np.int64)

    def pick(self, allowed: Bools) -> Ints:
        """For each column, the row of a uniformly chosen True (0 if there is none)."""
        seen, reach = allowed.astype(np.int16), 1
        while reach < len(seen):  # a running total, several times as quick as `cumsum`
            seen[reach:] = seen[reach:] + seen[:-reach]
            reach *= 2
        rank = (self.uniform(seen.shape[1]) * seen[-1]).astype(np.int16)
        passed = (seen <= rank).sum(axis=0, dtype=np.int16)
        return np.where(seen[-1], passed, 0).astype(np.int64)

    def choice(self, items: Sequence[T]) -> T:
        return items[(int(self._bits.random_raw()) * len(items)) >> 64]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return [items[i] for i in self.uniform(len(items)).argsort(kind="stable").tolist()]
