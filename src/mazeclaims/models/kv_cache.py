"""A cache of the attention keys and values of recently read adjacency lists.

The list makes up most of a prompt's tokens. With the cache, a prompt whose list was read
recently costs only its question.
"""

from collections import OrderedDict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from mazeclaims._util.caches import on_forget
from mazeclaims.mazes.maze import Prompt
from mazeclaims.nn.hooks import CachedLists
from mazeclaims.solvers import rollout

MAX_BYTES = 2**28

_Key = tuple[Hashable, Hashable]  # the owning model, and whatever identifies the list


def is_worth_caching(prompts: Sequence[Prompt]) -> bool:
    """Return False for many prompts that each have their own list: they would evict one another."""
    if len(prompts) <= rollout.BATCH:
        return True
    lists = {prompt.edges for prompt in prompts}
    return len(lists) <= rollout.BATCH or len(lists) < len(prompts)


class KVCache:
    """Holds as many lists as one batch of rollouts has, and evicts the least recently used.

    One cache serves all models, so that it does not grow with their number.
    """

    def __init__(self) -> None:
        self._entries = OrderedDict[_Key, Tensor]()  # oldest first
        self._bytes = 0

    def clear(self) -> None:
        """Drop every entry."""
        self._entries.clear()
        self._bytes = 0

    def release(self, owner: Hashable) -> None:
        """Drop the entries of one model."""
        for key in list(self._entries):
            if key[0] is owner:
                self._bytes -= self._entries.pop(key).nbytes

    @contextmanager
    def lists_for(
        self, owner: Hashable, lists: Sequence[Hashable], shape: tuple[int, ...]
    ) -> Iterator[CachedLists]:
        """Lend a buffer for each row's list, for the length of one forward pass.

        The pass reads the buffers that are marked as known, and fills the others.

        Args:
            owner: The model that runs the pass.
            lists: For each row, a value that is equal for rows whose first tokens are the same.
            shape: The shape of one buffer, from ``Decoder.cache_shape``.
        """
        lent: dict[_Key, Tensor] = {}
        buffers, known = [], []
        for listed in lists:
            key = owner, listed
            if key in self._entries:
                lent[key] = self._entries.pop(key)
                self._bytes -= lent[key].nbytes
            known.append(key in lent)
            if key not in lent:
                # NumPy allocates it: glibc cannot reuse torch's aligned blocks, so the heap grows.
                lent[key] = torch.from_numpy(np.empty(shape, np.float32))
            buffers.append(lent[key])

        yield CachedLists(buffers, known)

        # The buffers are kept only now, since an interrupted pass leaves them half written.
        self._entries.update(lent)
        self._bytes += len(lent) * buffers[0].nbytes
        capacity = min(rollout.BATCH * buffers[0].nbytes, MAX_BYTES)
        while self._bytes > capacity:
            _, oldest = self._entries.popitem(last=False)
            self._bytes -= oldest.nbytes


KV_CACHE = KVCache()
on_forget(KV_CACHE.clear)
