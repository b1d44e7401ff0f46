"""Hooks, with which a caller reads or changes a model's forward pass.

A hook is a function that the model calls at each layer, with the layer's number and a tensor. The
same ``Hooks`` work on our own networks and on those of other libraries: pass them to ``Model.run``.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from jaxtyping import Bool, Float
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

ResidualStream = Float[Tensor, "batch token width"]
LayerHook = Callable[[int, Tensor], None]  # takes a layer's number, from zero, and a tensor


@dataclass(frozen=True)
class CachedLists:
    """The cached attention keys and values of each row's adjacency list.

    Rows run in order, so a row may read what an earlier row of the same batch writes.

    Attributes:
        memories: For each row, the tensor that holds its list's keys and values, in the shape that
            the network's ``Decoder.cache_shape`` gives.
        known: For each row, True if the pass can read that tensor and skip the list, or False
            if it must compute the list and fill the tensor.
        wanted: For each row, the indices of the tokens whose logits are wanted, which end where
            its padding begins. If they are given, the pass may cache the tokens after the list too.
    """

    memories: Sequence[Tensor] = ()
    known: Sequence[bool] = ()
    wanted: Sequence[range] = ()


@dataclass(frozen=True)
class Shortcuts:
    """What our kernels may leave out of a pass. The stream is undefined wherever they do.

    Attributes:
        wanted: The tokens at which the last block's output is needed, as (row, token). No block
            computes the tokens after a row's last wanted one.
        blocks: The number of blocks that the pass runs.
        in_place: Whether nothing changes the stream between blocks, or keeps it without a copy. The
            kernels then overwrite it, and compute its embeddings themselves.
        shareable: The number of first tokens that no hook treats differently in different rows. As
            far as a row repeats the one before it within these, it is not computed again.
    """

    wanted: NDArray[np.bool_]
    blocks: int
    in_place: bool = False
    shareable: int = 0


@dataclass(frozen=True)
class Hooks:
    """What to read or change during a forward pass.

    Each hook is called as ``hook(layer, tensor)``, with layers counted from zero. A hook changes
    the residual stream by editing it in place. So a hook that stores the stream should copy it,
    since a later hook may edit it. Tokens count from ``<ADJLIST_START>``, whatever start token or
    padding the model has.

    Args:
        before: A hook for the residual stream that enters each block, as (batch, token, width).
        after: A hook for the residual stream that leaves each block, in the same shape.
        attention: A hook that reads each block's attention pattern, as (batch, head, query, key).
        hidden: A boolean mask of shape (batch, layer, query, key), which is True where the query
            must not attend to the key. Its first two axes may have length one, to broadcast.
        lists: Cached keys and values, which let a pass skip a list. ``Model`` sets this.
        shortcuts: What our kernels may leave out, such as padding. ``Model`` sets this.
        overwritten: The number of first tokens whose stream ``before`` replaces at every block.
            Our kernels then skip their outputs. Every row must be longer than that.

    Example:
        >>> import mazeclaims as mc
        >>> model = mc.load("prim")
        >>> widths = {}
        >>> def note_width(layer, stream):
        ...     widths[layer] = stream.shape[-1]
        >>> log_probs = model.run(model.mazes.take(1), Hooks(after=note_width))
        >>> widths
        {0: 64, 1: 64, 2: 64, 3: 64, 4: 64, 5: 64}
    """

    before: LayerHook | None = None
    after: LayerHook | None = None
    attention: LayerHook | None = None
    hidden: Bool[Tensor, "#batch #layer query key"] | None = None
    lists: CachedLists = field(default_factory=CachedLists)
    shortcuts: Shortcuts | None = None
    overwritten: int = 0

    def hidden_at(self, layer: int) -> Bool[Tensor, "#batch 1 query key"]:
        """Return one layer's part of the mask ``hidden``, with an axis that broadcasts to heads."""
        assert self.hidden is not None
        index = layer if self.hidden.shape[1] > 1 else 0
        return self.hidden[:, index, None]

    @property
    def calls_functions(self) -> bool:
        """Whether there is a hook other than the mask."""
        return bool(self.before or self.after or self.attention)

    def leaves_untouched(self, tokens: int) -> bool:
        """Return whether these hooks neither read nor change the first ``tokens`` tokens."""
        if self.calls_functions:
            return False
        # NumPy's ``any`` is many times quicker than torch's.
        return self.hidden is None or not self.hidden[:, :, :tokens].cpu().numpy().any()

    def skipping_prefix(self, tokens: int) -> "Hooks":
        """Adapt these hooks to rows that start with extra tokens, such as a model's start token.

        Args:
            tokens: The number of extra tokens.

        Returns:
            Hooks that call these hooks with the extra tokens cut off, and never mask those tokens.
        """
        if not tokens:
            return self

        def on_stream(hook: LayerHook) -> LayerHook:
            return lambda layer, stream: hook(layer, stream[:, tokens:])

        def on_pattern(hook: LayerHook) -> LayerHook:
            return lambda layer, pattern: hook(layer, pattern[..., tokens:, tokens:])

        return Hooks(
            before=on_stream(self.before) if self.before else None,
            after=on_stream(self.after) if self.after else None,
            attention=on_pattern(self.attention) if self.attention else None,
            hidden=None if self.hidden is None else F.pad(self.hidden, (tokens, 0, tokens, 0)),
        )


NO_HOOKS = Hooks()


def causal_mask(queries: int, keys: int, device: torch.device) -> Bool[Tensor, "query key"]:
    """Return which keys each query may see, if the queries are the last tokens of the sequence."""
    return torch.ones(queries, keys, dtype=torch.bool, device=device).tril(keys - queries)
