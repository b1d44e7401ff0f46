"""Run a forward pass quickly, and with hooks, when no gradient is needed.

``KernelOps`` and ``TorchOps`` run the blocks of our own network. ``quick_linear`` and
``quick_attention`` are single steps, which also speed up the models of other libraries.
"""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from jaxtyping import Float
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from mazeclaims.nn.hooks import Hooks, Shortcuts, causal_mask
from mazeclaims.nn.kernels import pointer_array, pointers
from mazeclaims.nn.transformer import EPS, Block, Ops, Transformer

HAS_ONEDNN: bool = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]


@contextmanager
def flushing_denormals() -> Iterator[None]:
    """Treat denormal floats as zero inside the ``with`` block, and then restore the old setting.

    Sharp attention produces many of these tiny numbers, and a CPU is slow at computing with them.
    """
    # Torch cannot report the setting, so test whether a denormal result becomes zero.
    was_flushing = sys.float_info.min / 2 == 0
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(was_flushing)


def quick_linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Compute ``F.linear``, with oneDNN if possible, which is twice as fast on AMD processors."""
    suits = input.is_cpu and input.dtype == torch.float32 and input.numel() and weight.ndim == 2
    if suits and HAS_ONEDNN:
        product: Tensor = torch.ops.mkldnn._linear_pointwise(input, weight, bias, "none", [], "")
        return product
    return F.linear(input, weight, bias)


def quick_attention(
    library: ctypes.CDLL, qkv: Float[Tensor, "batch token 3 head dim"]
) -> Float[Tensor, "batch token head dim"]:
    """Compute causal attention with the C++ kernels. ``qkv`` must be in fp32 on the CPU."""
    qkv = qkv.contiguous()
    batch, tokens, _, heads, dim = qkv.shape
    out = qkv.new_empty(batch, tokens, heads, dim)
    library.attend(batch, tokens, heads, *pointers(qkv, out))
    return out


class _Pass(ctypes.Structure):
    """The struct ``Pass`` of inference.cpp. The fields must be in the same order as there."""

    SIZES = "batch", "tokens", "listed", "layer", "heads", "mlp_width", "vocabulary", "context"
    _fields_ = (
        *((name, ctypes.c_int) for name in SIZES),
        ("eps", ctypes.c_float),
        ("rotation_step", ctypes.c_int64),
        ("hidden_step", ctypes.c_int64),
        ("needed", ctypes.c_void_p),
        ("repeated", ctypes.c_void_p),
        ("memories", ctypes.POINTER(ctypes.c_void_p)),
        ("known", ctypes.POINTER(ctypes.c_bool)),
        ("hidden", ctypes.c_void_p),
        ("rotation", ctypes.c_void_p),
        ("weights", ctypes.c_void_p * 4),
        ("look_up", ctypes.c_void_p * 4),
    )


def _with_contiguous_rows(tensor: Tensor, *shape: int) -> Tensor:
    """Broadcast a tensor to a shape with each row contiguous, and copy only if that needs it."""
    rows = tensor.expand(shape)
    return rows if rows[0].is_contiguous() else rows.contiguous()


def _repeated_tokens(
    ends: NDArray[np.int64], shareable: int, *contents: NDArray[np.generic]
) -> NDArray[np.int64]:
    """Return how many first tokens each row has in common with the row before it.

    Args:
        ends: The number of tokens that each row computes.
        shareable: The most tokens that may count.
        *contents: What must be equal in the two rows, each as (row, token) or as (1, token).
    """
    differs = np.arange(contents[0].shape[1] + 1) >= np.minimum(ends[1:], ends[:-1])[:, None]
    for content in contents:
        if len(content) > 1:
            differs[:, :-1] |= content[1:] != content[:-1]
    return np.append(0, np.minimum(differs.argmax(axis=1), shareable))


class KernelOps(Ops):
    """Runs one pass with the C++ kernels, in fp32 on a CPU. Hooks cannot read the attention.

    The kernels skip the tokens of a list whose keys and values are cached (see ``CachedLists``),
    and those that the hooks' ``Shortcuts`` allow. The residual stream is undefined at those tokens.
    """

    def __init__(self, library: ctypes.CDLL, hooks: Hooks, shortcuts: Shortcuts) -> None:
        self.library, self.hooks, self.shortcuts = library, hooks, shortcuts
        self._call = _Pass(eps=EPS)
        self._call.batch, self._call.tokens = shortcuts.wanted.shape
        if memories := hooks.lists.memories:
            self._call.listed = memories[0].shape[1]
            self._call.memories = pointer_array(memories)
            self._call.known = (ctypes.c_bool * len(memories))(*hooks.lists.known)
        self._look_up: list[Tensor | None] = []  # the ids, the positions and their two tables

    def embed(self, network: Transformer, tokens: Tensor, positions: Tensor) -> Tensor:
        """Work out which tokens the pass needs, and return the stream for its first block."""
        self._choose_tokens(tokens.numpy(), positions.numpy())
        if self.hooks.before or not self.shortcuts.in_place:
            return super().embed(network, tokens, positions)
        call, config = self._call, network.config
        call.vocabulary, call.context = config.vocabulary, int(positions.numpy().max()) + 1
        for indices, rows in (
            (tokens.numpy(), config.vocabulary),
            (positions.numpy(), config.context),
        ):
            if not 0 <= indices.min() <= indices.max() < rows:  # the kernels would not notice
                raise IndexError("a token's id or position is outside the network's embeddings")
        self._look_up = [
            tokens.long().contiguous(),
            positions.long().expand_as(tokens).contiguous(),
            network.embed.weight.contiguous(),
            None if network.pos_embed is None else network.pos_embed.weight.contiguous(),
        ]
        return torch.empty(*tokens.shape, config.width, dtype=self.dtype)

    def unembed(self, network: Transformer, x: Tensor) -> Tensor:
        """Return the logits at the wanted tokens, and zeros at the others."""
        if not self.shortcuts.in_place:  # then a hook may be watching
            return super().unembed(network, x)
        wanted = self.shortcuts.wanted[:, -x.shape[1] :]
        logits = np.zeros((*wanted.shape, network.config.vocabulary), np.float32)
        logits[wanted] = super().unembed(network, torch.from_numpy(x.numpy()[wanted])).numpy()
        return torch.from_numpy(logits)

    def _choose_tokens(self, ids: NDArray[np.int64], positions: NDArray[np.int64]) -> None:
        """Choose the tokens that get an output in the last block, and in the blocks before it."""
        wanted, token = self.shortcuts.wanted, np.arange(ids.shape[1])
        ends = (wanted * (token + 1)).max(axis=1)
        self._repeated = _repeated_tokens(ends, self.shortcuts.shareable, ids, positions, wanted)
        self._call.repeated = self._repeated.ctypes.data
        # A repeated token's output is only a copy, which nothing but a hook would read.
        starts = self.hooks.overwritten if self.hooks.calls_functions else self._repeated[:, None]
        self._needed_earlier = (token >= starts) & (token < ends[:, None])
        self._needed_last = np.ascontiguousarray(wanted & (token >= self.hooks.overwritten))

    def block(self, block: Block, x: Tensor, rotation: Tensor | None, keep: int) -> Tensor:
        """Apply a whole block in one call of the kernels."""
        call, (batch, tokens, _) = self._call, x.shape
        call.layer, call.heads = block.layer, block.heads
        is_last = block.layer + 1 == self.shortcuts.blocks
        call.needed = (self._needed_last if is_last else self._needed_earlier).ctypes.data
        if self.hooks.hidden is not None:
            mask = self.hooks.hidden_at(block.layer)[:, 0]
            hidden = _with_contiguous_rows(mask, batch, tokens, tokens)
            call.hidden, call.hidden_step = hidden.data_ptr(), hidden.stride(0)
        if rotation is not None:
            rotation = rotation.contiguous()
            call.rotation = rotation.data_ptr()
            call.rotation_step = rotation.stride(0) if len(rotation) > 1 else 0
        linears = block.qkv, block.attn_out, block.mlp_in, block.mlp_out
        weights = [linear.weight.contiguous() for linear in linears]
        call.mlp_width, call.weights = len(weights[2]), tuple(pointers(*weights))
        call.look_up = () if block.layer else tuple(pointers(*self._look_up))
        if not self.shortcuts.in_place:
            x = x.clone(memory_format=torch.contiguous_format)
        self.library.infer(ctypes.byref(call), *pointers(x))
        return x if keep == tokens else x[:, -keep:]


class TorchOps(Ops):
    """Runs blocks in plain torch, on any device. Hooks can both mask and read the attention."""

    def __init__(self, hooks: Hooks, dtype: torch.dtype) -> None:
        self.hooks, self.dtype = hooks, dtype

    def project(self, linear: nn.Linear, x: Tensor) -> Tensor:
        """Apply one of a block's linear layers, by the fastest means on this device."""
        return quick_linear(x, linear.weight)

    def attend(self, layer: int, qkv: Tensor, keep: int) -> Tensor:
        """Return attention's output for the last ``keep`` tokens, and apply the hooks to it."""
        q, k, v = qkv.permute(2, 0, 3, 1, 4)
        q = q[:, :, -keep:]
        visible = causal_mask(keep, k.shape[2], k.device)
        if self.hooks.hidden is not None:
            visible = visible & ~self.hooks.hidden_at(layer)[:, :, -keep:].to(k.device)
        if not self.hooks.attention:
            return F.scaled_dot_product_attention(q, k, v, visible).transpose(1, 2)
        # Torch's fused attention never forms the pattern, so compute it here for the hook.
        scores = q * q.shape[-1] ** -0.5 @ k.mT
        pattern = scores.masked_fill_(~visible, -torch.inf).softmax(-1)
        self.hooks.attention(layer, pattern)
        return torch.matmul(pattern, v).transpose(1, 2)
