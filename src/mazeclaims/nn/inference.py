"""Ways to run a block that keep, or continue from, the keys and values of a list."""

import ctypes
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn import functional as F

from mazeclaims.nn.hooks import Hooks, causal
from mazeclaims.nn.kernels import Native
from mazeclaims.nn.transformer import Ops

HAS_ONEDNN: bool = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]


@contextmanager
def flushing_denormals() -> Iterator[None]:
    """Sharp attention is full of them, and they are slow. The caller's setting comes back."""
    was_flushing = sys.float_info.min / 2 == 0
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(was_flushing)


def quick_linear(input: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """``F.linear``, by oneDNN where it can be, which is twice as fast on AMD processors."""
    suits = input.is_cpu and input.dtype == torch.float32 and input.numel() and weight.ndim == 2
    if suits and HAS_ONEDNN:
        product: Tensor = torch.ops.mkldnn._linear_pointwise(input, weight, bias, "none", [], "")
        return product
    return F.linear(input, weight, bias)


def quick_attention(
    library: ctypes.CDLL, qkv: Float[Tensor, "batch token 3 head dim"]
) -> Float[Tensor, "batch token head dim"]:
    """Causal attention by the kernels, in fp32 on a CPU."""
    qkv = qkv.contiguous()
    batch, tokens, _, heads, dim = qkv.shape
    out = qkv.new_empty(batch, tokens, heads, dim)
    library.attend(batch, tokens, heads, *(ctypes.c_void_p(x.data_ptr()) for x in (qkv, out)))
    return out


class Compiled(Native):
    """By the kernels: causal attention after any ``earlier`` tokens."""

    def __init__(self, library: ctypes.CDLL, tokens: Tensor, earlier: Sequence[Tensor]) -> None:
        length = tokens.shape[1] + (earlier[0].shape[1] if earlier else 0)
        super().__init__(tokens.new_zeros(len(tokens), length), length, library)
        self.earlier = [memory.contiguous() for memory in earlier]
        self.memory: list[Float[Tensor, "batch token 2 head dim"]] = []

    def note(self, qkv: Tensor) -> None:
        self.memory.append(qkv[:, :, 1:])


class Open(Ops):
    """The same in plain torch, where attention can be masked and read."""

    def __init__(
        self,
        hooks: Hooks,
        earlier: Sequence[Float[Tensor, "layer token 2 head dim"]],
        dtype: torch.dtype,
    ) -> None:
        self.hooks, self.earlier, self.dtype = hooks, earlier, dtype
        self.memory: list[Float[Tensor, "batch token 2 head dim"]] = []

    def project(self, linear: nn.Linear, x: Tensor) -> Tensor:
        return quick_linear(x, linear.weight)

    def attend(self, layer: int, qkv: Tensor, keep: int) -> Tensor:
        keys_and_values = qkv[:, :, 1:]
        self.memory.append(keys_and_values)
        if self.earlier:
            earlier = torch.stack([memory[layer] for memory in self.earlier])
            keys_and_values = torch.cat([earlier, keys_and_values], dim=1)
        k, v = keys_and_values.permute(2, 0, 3, 1, 4)
        q = qkv[:, -keep:, 0].transpose(1, 2)
        visible = causal(keep, k.shape[2], k.device)
        if self.hooks.hidden is not None:
            visible = visible & ~self.hooks.hidden_at(layer)[:, :, -keep:].to(k.device)
        if not self.hooks.attention:
            return F.scaled_dot_product_attention(q, k, v, visible).transpose(1, 2)
        scores = q * q.shape[-1] ** -0.5 @ k.mT
        pattern = scores.masked_fill_(~visible, -torch.inf).softmax(-1)
        self.hooks.attention(layer, pattern)
        return torch.matmul(pattern, v).transpose(1, 2)
