"""The back end for our own networks."""

import ctypes

import numpy as np
import torch
from torch import Tensor

from mazeclaims.models.backends.decoder import Decoder
from mazeclaims.nn.hooks import NO_HOOKS, Hooks, Shortcuts, causal_mask
from mazeclaims.nn.inference import KernelOps, TorchOps, quick_linear
from mazeclaims.nn.initial import random_network
from mazeclaims.nn.kernels import load_kernels
from mazeclaims.nn.transformer import Block, Ops, Transformer

PATTERN_NUMBERS = 2**18  # attention weights that are computed together, within the CPU's cache


def _kernels_accept(hidden: Tensor) -> bool:
    """Return whether the kernels can apply this attention mask.

    They read its bytes directly, and need every token to see itself.
    """
    return hidden.is_cpu and hidden.dtype == torch.bool and not hidden.diagonal(0, -2, -1).any()


class _ShowingAttention(KernelOps):
    """Runs blocks on the kernels, which store no attention pattern, and computes it beside them."""

    def block(self, block: Block, x: Tensor, rotation: Tensor | None, keep: int) -> Tensor:
        assert self.hooks.attention
        self.hooks.attention(block.layer, self._pattern(block, x, rotation))
        return super().block(block, x, rotation, keep)

    def _pattern(self, block: Block, x: Tensor, rotation: Tensor | None) -> Tensor:
        batch, tokens, width = x.shape
        forbidden = ~causal_mask(tokens, tokens, x.device)
        if self.hooks.hidden is not None:
            forbidden = forbidden | self.hooks.hidden_at(block.layer)
        bias = torch.where(forbidden, -torch.inf, 0.0).expand(batch, 1, -1, -1)
        scale = (width // block.heads) ** -0.5
        # NumPy asks for huge pages. With torch's small ones, page faults take half of the time.
        pattern = torch.from_numpy(np.empty((batch, block.heads, tokens, tokens), np.float32))
        step = max(1, PATTERN_NUMBERS // pattern[0].numel())
        for start in range(0, batch, step):
            rows = slice(start, start + step)
            qkv = quick_linear(self.normalise(x[rows]), block.qkv.weight)
            qkv = torch.unflatten(qkv, -1, (3, block.heads, -1))
            if rotation is not None:
                qkv = self.rotate(qkv, rotation.expand(batch, -1, -1, -1)[rows])
            q, k, _ = qkv.permute(2, 0, 3, 1, 4)
            torch.softmax((q * scale @ k.mT).add_(bias[rows]), -1, out=pattern[rows])
        return pattern


class NativeDecoder(Decoder):
    """One of our networks. It runs on the C++ kernels where it can, and otherwise on torch."""

    module: Transformer
    is_causal = takes_positions = shows_attention = True
    why_unhookable = ""

    def __init__(self, network: Transformer, *, kernels: bool = True) -> None:
        self.module = network
        self.may_use_kernels = kernels
        self.blocks = list(network.blocks)
        self.vocabulary, self.context = network.config.vocabulary, network.config.context

    def kernels_for(self, hooks: Hooks) -> ctypes.CDLL | None:
        """Return the compiled kernels, or None if they cannot be built or cannot run this pass."""
        weight = self.module.embed.weight
        if not (self.may_use_kernels and weight.is_cpu and weight.dtype == torch.float32):
            return None
        if hooks.hidden is not None and not _kernels_accept(hooks.hidden):
            return None
        return load_kernels(self.module.config, weight.dtype, "inference")

    @property
    def takes_shortcuts(self) -> bool:
        """Whether the kernels run its passes, and no torch hook of a user's watches the stream."""
        modules = *self.module.children(), *self.blocks
        # Torch has no public way to ask for a module's hooks.
        is_watched = any(each._forward_hooks or each._forward_pre_hooks for each in modules)
        return not is_watched and self.kernels_for(NO_HOOKS) is not None

    def cache_shape(self, tokens: int, hooks: Hooks) -> tuple[int, ...] | None:
        """Return the shape in which the kernels cache so many tokens. Plain torch caches none."""
        config = self.module.config
        return (config.layers, tokens, 2, config.width) if self.kernels_for(hooks) else None

    def logits(self, ids: Tensor, positions: Tensor | None, hooks: Hooks, keep: int) -> Tensor:
        """Return logits for at least the last ``keep`` tokens, applying the hooks on attention."""
        # The last block usually computes only the kept tokens, but these hooks must see them all.
        if hooks.after or hooks.attention:
            keep = ids.shape[1]
        ops: Ops = TorchOps(hooks, self.module.embed.weight.dtype)
        if kernels := self.kernels_for(hooks):
            shortcuts = hooks.shortcuts or self._only_last_tokens(ids, keep)
            ops = (_ShowingAttention if hooks.attention else KernelOps)(kernels, hooks, shortcuts)
        logits: Tensor = self.module(ids, positions, ops, keep)
        return logits

    def _only_last_tokens(self, ids: Tensor, keep: int) -> Shortcuts:
        """Return the one shortcut that is always safe: the last block skips unwanted outputs."""
        wanted = np.zeros(ids.shape, bool)
        wanted[:, -keep:] = True
        return Shortcuts(wanted, len(self.blocks))

    def untrained(self, seed: int) -> "NativeDecoder":
        """Return a decoder of the same architecture, with random weights."""
        network = random_network(self.module.config, seed).to(self.device)
        return NativeDecoder(network, kernels=self.may_use_kernels)
