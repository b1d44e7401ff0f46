"""Ways to run a block that keep, or continue from, the keys and values of a list."""

import ctypes
from collections.abc import Sequence

import torch
from jaxtyping import Bool, Float
from torch import Tensor, nn
from torch.nn import functional as F

from mazeclaims.nn.kernels import Native
from mazeclaims.nn.transformer import Ops


class Recording(Ops):
    """Attends as another ``Ops`` does, and keeps each layer's keys and values."""

    def __init__(self, inner: Ops) -> None:
        self.inner = inner
        self.memory: list[Float[Tensor, "batch token 2 head dim"]] = []

    def project(self, linear: nn.Linear, x: Tensor) -> Tensor:
        if not x.is_cpu:  # where a convolution may be rounded to fewer bits
            return super().project(linear, x)
        # The same product as a 1x1 convolution, which torch runs far faster on AMD processors.
        image = x.unsqueeze(1).permute(0, 3, 1, 2)
        return F.conv2d(image, linear.weight[:, :, None, None]).squeeze(2).mT

    def attend(self, layer: int, qkv: Tensor, keep: int) -> Tensor:
        self.memory.append(qkv[:, :, 1:])
        return self.inner.attend(layer, qkv, keep)


class Compiled(Native):
    """``Recording`` by the kernels, for causal attention after any ``earlier`` tokens."""

    def __init__(self, library: ctypes.CDLL, tokens: Tensor, earlier: Sequence[Tensor]) -> None:
        length = tokens.shape[1] + (earlier[0].shape[1] if earlier else 0)
        super().__init__(tokens.new_zeros(len(tokens), length), length, library)
        self.earlier = [memory.contiguous() for memory in earlier]
        self.memory: list[Float[Tensor, "batch token 2 head dim"]] = []

    def note(self, qkv: Tensor) -> None:
        self.memory.append(qkv[:, :, 1:])


class Continuing(Ops):
    """Tokens that follow a list whose keys and values are known."""

    def __init__(
        self,
        memories: Sequence[Float[Tensor, "layer token 2 head dim"]],
        hidden: Bool[Tensor, "batch layer token"] | None,
    ) -> None:
        self.memories, self.hidden = memories, hidden

    def attend(self, layer: int, qkv: Tensor, keep: int) -> Tensor:
        earlier = torch.stack([memory[layer] for memory in self.memories])
        k, v = torch.cat([earlier, qkv[:, :, 1:]], dim=1).permute(2, 0, 3, 1, 4)
        q = qkv[:, -keep:, 0].transpose(1, 2)
        visible = k.new_ones(keep, k.shape[2], dtype=torch.bool).tril(k.shape[2] - keep)
        if self.hidden is not None:
            visible = visible & F.pad(
                ~self.hidden[:, layer, None, None], (0, qkv.shape[1]), value=True
            )
        return F.scaled_dot_product_attention(q, k, v, visible).transpose(1, 2)
