"""The network's blocks on packed rows: in plain torch, and by kernels.cpp where that builds."""

import ctypes
import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import torch
from jaxtyping import Int
from torch import Tensor
from torch.nn import functional as F

from mazeclaims.errors import printable
from mazeclaims.nn.compiler import BuildError, load_library
from mazeclaims.nn.config import Config
from mazeclaims.nn.transformer import EPS, Block, Ops

READS = ("native/*.cpp", "native/*.h")  # a literal, by which fingerprints follow these files
OPTIONS = ("-std=c++17", "-O3", "-march=native", "-funroll-loops", "-fno-strict-aliasing")
MULTIPLE = 16  # of every width that kernels.cpp takes


class Packed(Ops):
    """Each block attends to the shared tokens and to itself. Runs on any device."""

    def __init__(self, block_start: Int[Tensor, "batch token"], shared: int, dtype: torch.dtype):
        self.shared, self.dtype = shared, dtype
        key = torch.arange(block_start.shape[1], device=block_start.device)
        own_block = (key >= block_start[:, shared:, None]) & (key <= key[shared:, None])
        self.mask = ((key < shared) | own_block).unsqueeze(1)

    def attend(self, layer: int, qkv: Tensor, keep: int) -> Tensor:
        # On a CPU, torch's attention is slower in bf16 than in fp32, even with hardware bf16.
        q, k, v = (qkv.float() if qkv.is_cpu else qkv).permute(2, 0, 3, 1, 4)
        with torch.autocast("cpu", enabled=False):
            out = F.scaled_dot_product_attention(q[:, :, self.shared :], k, v, self.mask)
            if keep > out.shape[2]:
                q, k, v = (x[:, :, : self.shared] for x in (q, k, v))
                out = torch.cat([F.scaled_dot_product_attention(q, k, v, is_causal=True), out], 2)
        return out.transpose(1, 2)[:, -keep:].to(qkv.dtype)


def _sources() -> list[Path]:
    found = (file for pattern in READS for file in Path(__file__).parent.glob(pattern))
    return sorted(file for file in found if not file.name.startswith("."))


@cache
def _compile(dim: int, dtype: torch.dtype, *options: str) -> ctypes.CDLL | None:
    shape = f"-DDIM={dim}", f"-DBF16={int(dtype == torch.bfloat16)}"
    try:
        library = load_library(_sources(), [*OPTIONS, *options, *shape])
    except BuildError as error:
        note = "Using plain torch, which is slower. The kernels need GCC 12 or later, or Clang: %s"
        logging.getLogger(__name__).warning(note, printable(error))
        return None
    return library if library.prepare() else _compile(dim, dtype, "-DNO_AMX")


def build(config: Config, dtype: torch.dtype) -> ctypes.CDLL | None:
    """kernels.cpp for this shape, or None if the shape does not suit it or it cannot be built."""
    dim = config.width // config.heads
    return None if dim % MULTIPLE or config.mlp_width % MULTIPLE else _compile(dim, dtype)


def pointers(*tensors: Tensor | None) -> list[ctypes.c_void_p]:
    return [ctypes.c_void_p(None if tensor is None else tensor.data_ptr()) for tensor in tensors]


def addresses(numbers: list[int]) -> "ctypes.Array[ctypes.c_void_p]":
    return (ctypes.c_void_p * len(numbers))(*numbers)


class _Call(ctypes.Structure):
    """``Call`` in kernels.cpp."""

    SIZES = "batch", "tokens", "keep", "shared", "heads", "mlp_width"
    _fields_ = (
        *((name, ctypes.c_int) for name in SIZES),
        ("eps", ctypes.c_float),
        ("tensors", ctypes.c_void_p * 11),
    )


class _WholeBlock(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, ops: "Native", block: Block, rotation: Tensor | None, keep: int, *inputs: Tensor
    ) -> Tensor:
        x, *weights = (tensor.contiguous() for tensor in inputs)
        (batch, tokens, width), mlp_width = x.shape, block.mlp_in.out_features
        qkv = x.new_empty(batch, tokens, 3, block.heads, width // block.heads)
        if rotation is not None:
            rotation = rotation.expand(batch, -1, -1, -1).contiguous()
        y, *between = (x.new_empty(batch, keep, n) for n in (width, width, width, mlp_width))
        sizes = batch, tokens, keep, ops.shared, block.heads, mlp_width
        tensors = ops.block_start, rotation, x, *weights, qkv, *between
        ctx.call = _Call(*sizes, EPS, tuple(pointers(*tensors)))
        ctx.library = ops.library
        ctx.save_for_backward(*tensors)
        ops.library.block(ctypes.byref(ctx.call), *pointers(y))
        return y

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        x, *weights = ctx.saved_tensors[2:7]
        d_y, d_x = gradients[0].contiguous(), torch.empty_like(x)
        d_weights = list(map(torch.zeros_like, weights))
        each = addresses([tensor.data_ptr() for tensor in d_weights])
        ctx.library.block_gradient(ctypes.byref(ctx.call), *pointers(d_y, d_x), each)
        return None, None, None, None, d_x, *d_weights


_whole_block: Callable[..., Tensor] = _WholeBlock.apply


class Native(Ops):
    """The same results as ``Packed``, on a CPU, from the library that ``build`` returns."""

    def __init__(self, block_start: Tensor, shared: int, library: ctypes.CDLL):
        self.block_start = block_start.contiguous()
        self.shared, self.library = shared, library

    def block(self, block: Block, x: Tensor, rotation: Tensor | None, keep: int) -> Tensor:
        linears = block.qkv, block.attn_out, block.mlp_in, block.mlp_out
        return _whole_block(self, block, rotation, keep, x, *(each.weight for each in linears))
