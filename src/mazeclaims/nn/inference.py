"""Ways to run a block that keep, or continue from, the keys and values of a list."""

import ctypes
from collections.abc import Sequence

import torch
from jaxtyping import Float
from torch import Tensor, nn
from torch.nn import functional as F

from mazeclaims.nn.hooks import Hooks, causal
from mazeclaims.nn.kernels import Native
from mazeclaims.nn.transformer import Ops


def convolved(x: Float[Tensor, "... width"], weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """``F.linear`` as a 1x1 convolution, which torch runs far faster on AMD processors.

    It is for fp32 on a CPU. On a GPU, a convolution may be rounded to fewer bits.
    """
    image = x.reshape(1, 1, -1, x.shape[-1]).permute(0, 3, 1, 2)
    product = F.conv2d(image, weight[:, :, None, None], bias)
    return product.permute(0, 2, 3, 1).reshape(*x.shape[:-1], -1)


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
        if x.is_cpu and x.dtype == torch.float32:
            return convolved(x, linear.weight)
        return super().project(linear, x)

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
