"""Presents the buffers of our KV cache to a model of transformers, as a cache of its own kind.

The library's own cache belongs to one batch. Ours keeps a buffer for each list, so that any rows
can be run together. A buffer's shape is (layer, 2, head, token, dim): the keys, and the values.

Beside each buffer we keep the *tail* that last followed its list: the question and the path. A row
that begins like that tail need not compute those tokens again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary
from transformers.cache_utils import Cache, DynamicLayer

from mazeclaims.nn.hooks import CachedLists

States = NDArray[np.float32]  # keys and values, in a buffer's shape


@dataclass(frozen=True)
class _Tail:
    """The tokens after a list, and their keys and values."""

    ids: list[int]
    states: States

    def shared_with(self, ids: list[int]) -> int:
        """Return the number of first tokens that are the same in another tail."""
        unequal = (at for at, (a, b) in enumerate(zip(self.ids, ids, strict=False)) if a != b)
        return next(unequal, min(len(self.ids), len(ids)))


# A tail is freed with its list's buffer. It has at most about a quarter of that buffer's tokens.
_TAILS: Any = WeakIdKeyDictionary()


@dataclass(frozen=True)
class _Row:
    """What one row of a pass reads from the cache and writes to it.

    Attributes:
        padding: The number of masked places before the row's first token.
        sources: Cached keys and values, which follow each other from the row's first token on.
        targets: The arrays to fill, each with the index of its first token in the row.
    """

    padding: int
    sources: Sequence[States]
    targets: Sequence[tuple[int, States]]


class _Layer(DynamicLayer):  # type: ignore[misc]  # the library may not be installed
    """One layer of a cache that holds the first ``cached`` places of each row."""

    def __init__(self, layer: int, rows: Sequence[_Row], cached: int) -> None:
        super().__init__()
        self.layer, self.rows, self.cached = layer, rows, cached

    def get_seq_length(self) -> int:
        return self.cached

    def update(self, keys: Tensor, values: Tensor, *_: Any, **__: Any) -> tuple[Tensor, Tensor]:
        """Take the keys and values of the tokens that are run, and return those of all tokens."""
        # NumPy makes the many small copies, since each call of torch passes through `FasterOps`.
        if self.cached:
            keys, values = self._after_cached(keys, values)
        for part, tensor in enumerate((keys, values)):
            for row, states in zip(self.rows, tensor.numpy(), strict=True):
                for first, target in row.targets:
                    start = row.padding + first
                    target[self.layer, part] = states[:, start : start + target.shape[3]]
        return keys, values

    def _after_cached(self, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        count, heads, tokens, dim = keys.shape
        whole = np.empty((count, 2, heads, self.cached + tokens, dim), np.float32)
        for row, states in zip(self.rows, whole, strict=True):
            start = row.padding
            states[:, :, :start] = 0  # a mask does not hide NaN
            for source in row.sources:
                end = min(start + source.shape[3], self.cached)
                states[:, :, start:end] = source[self.layer, :, :, : max(end - start, 0)]
                start = max(start, end)
        whole[:, 0, :, self.cached :], whole[:, 1, :, self.cached :] = keys.numpy(), values.numpy()
        return torch.from_numpy(whole[:, 0]), torch.from_numpy(whole[:, 1])


class CachedPass:
    """The plan of one pass, over rows whose lists are all known or all unknown.

    Rows whose lists are known get padding on the left, as in the library's ``generate``. They then
    end together, so only their last few tokens are run, however much their lengths differ.

    Args:
        ids: The rows, with padding on the right.
        keep: The number of last tokens whose logits are wanted, unless ``lists`` says which.
        lists: The rows' buffers. Tails are read and kept only if it has ``wanted``.

    Attributes:
        width: The number of places in each row, with its padding.
        padding: The number of places before each row's first token.
        cached: The number of first places that the cache holds.
        keep: The number of last places whose logits are wanted.
        cache: The cache to give to the model.
    """

    def __init__(self, ids: Tensor, keep: int, lists: CachedLists) -> None:
        buffers = [memory.numpy() for memory in lists.memories]
        layers, _, heads, listed, dim = buffers[0].shape
        reads, tokens = lists.known[0], ids.shape[1]
        wanted = lists.wanted or [range(tokens - keep, tokens)] * len(ids)
        self.width = max(span.stop for span in wanted)
        self.padding = [self.width - span.stop if reads else 0 for span in wanted]
        self._new_tails: list[tuple[Tensor, _Tail]] = []

        rows, first_wanted, first_unknown = [], [], []
        for memory, buffer, row, span, padding in zip(
            lists.memories, buffers, ids.tolist(), wanted, self.padding, strict=True
        ):
            sources, targets = ([buffer], []) if reads else ([], [(0, buffer)])
            if lists.wanted:
                after = row[listed : span.stop]
                if reads and (old := _TAILS.get(memory)):
                    sources.append(old.states[:, :, :, : old.shared_with(after)])
                new = _Tail(after, np.empty((layers, 2, heads, len(after), dim), np.float32))
                targets.append((listed, new.states))
                self._new_tails.append((memory, new))
            rows.append(_Row(padding, sources, targets))
            first_wanted.append(padding + span.start)
            first_unknown.append(padding + sum(source.shape[3] for source in sources))

        self.keep = self.width - min(first_wanted)
        self.cached: int = min(first_wanted + first_unknown)
        self.cache = Cache(layers=[_Layer(layer, rows, self.cached) for layer in range(layers)])

    def keep_tails(self) -> None:
        """Keep each row's tail. Call this after the pass, which fills them."""
        for memory, tail in self._new_tails:
            _TAILS[memory] = tail
