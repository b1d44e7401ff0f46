"""Load the C++ kernels, and run the network on packed training rows, with or without them.

A packed row holds one adjacency list, called the shared tokens, and then many questions about it
(see ``training.packing``). A question attends to the shared tokens and to itself. ``block_start``
gives, for each token, the index in the row at which its question starts.
"""

import ctypes
import logging
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

import torch
from jaxtyping import Int
from torch import Tensor
from torch.nn import functional as F

from mazeclaims._util.errors import printable
from mazeclaims.nn.compiler import BuildError, load_library
from mazeclaims.nn.config import Config
from mazeclaims.nn.transformer import EPS, Block, Ops

# The kernels' source files. ``codehash`` looks for a literal of this name, and hashes the files.
READS = ("native/*.cpp", "native/*.h")
OPTIONS = ("-std=c++17", "-O3", "-march=native", "-funroll-loops", "-fno-strict-aliasing")
WIDTH_MULTIPLE = 16  # the kernels need the widths of a head and of the MLP to be multiples of this
Unit = Literal["training", "inference"]  # the two .cpp files, each of which makes a library


class PackedTorchOps(Ops):
    """Runs blocks on packed rows in plain torch, on any device."""

    def __init__(self, block_start: Int[Tensor, "batch token"], shared: int, dtype: torch.dtype):
        self.shared, self.dtype = shared, dtype
        key = torch.arange(block_start.shape[1], device=block_start.device)
        query = key[shared:, None]
        in_own_question = (key >= block_start[:, shared:, None]) & (key <= query)
        # The keys that each token after the shared ones sees: (batch, 1, query, key).
        self.mask = ((key < shared) | in_own_question).unsqueeze(1)

    def attend(self, layer: int, qkv: Tensor, keep: int) -> Tensor:
        """Return the output of attention for the last ``keep`` tokens of packed rows."""
        # On a CPU, torch's attention is slower in bf16 than in fp32, even with hardware bf16.
        q, k, v = (qkv.float() if qkv.is_cpu else qkv).permute(2, 0, 3, 1, 4)
        with torch.autocast("cpu", enabled=False):
            out = F.scaled_dot_product_attention(q[:, :, self.shared :], k, v, self.mask)
            if keep > out.shape[2]:  # the shared tokens need an output too
                q, k, v = (x[:, :, : self.shared] for x in (q, k, v))
                out = torch.cat([F.scaled_dot_product_attention(q, k, v, is_causal=True), out], 2)
        return out.transpose(1, 2)[:, -keep:].to(qkv.dtype)


def _sources() -> list[Path]:
    """Return the kernels' source files, without the hidden files that some systems add."""
    found = (file for pattern in READS for file in Path(__file__).parent.glob(pattern))
    return sorted(file for file in found if not file.name.startswith("."))


@cache
def _compile(unit: Unit, dim: int, dtype: torch.dtype, *options: str) -> ctypes.CDLL | None:
    """Build and load one file of kernels for heads of width ``dim``, or log why that fails."""
    sources = [file for file in _sources() if file.suffix == ".h" or file.stem == unit]
    shape = f"-DDIM={dim}", f"-DBF16={int(dtype == torch.bfloat16)}"
    try:
        library = load_library(sources, [*OPTIONS, *options, *shape])
    except BuildError as error:
        note = "Using plain torch, which is slower. The kernels need GCC 12 or later, or Clang: %s"
        logging.getLogger(__name__).warning(note, printable(error))
        return None
    # The system may not let this process use Intel's matrix unit.
    if unit == "training" and not library.prepare():
        return _compile(unit, dim, dtype, "-DNO_AMX")
    return library


def load_kernels(config: Config, dtype: torch.dtype, unit: Unit = "training") -> ctypes.CDLL | None:
    """Return the C++ kernels for a network, and compile them if this is their first use.

    Args:
        config: The network's shape.
        dtype: ``torch.bfloat16`` lets matrix products round their factors to bf16. The tensors
            that the kernels read and write are always in fp32.
        unit: Which kernels are wanted. Those for inference work in fp32 only.

    Returns:
        The loaded library, or None if the kernels cannot take this shape or cannot be built.
    """
    head_width = config.width // config.heads
    if head_width % WIDTH_MULTIPLE or config.mlp_width % WIDTH_MULTIPLE:
        return None
    return _compile(unit, head_width, dtype)


def pointers(*tensors: Tensor | None) -> list[ctypes.c_void_p]:
    """Return a C pointer to each tensor's data, and a null pointer for None."""
    return [ctypes.c_void_p(None if tensor is None else tensor.data_ptr()) for tensor in tensors]


def pointer_array(tensors: Sequence[Tensor]) -> "ctypes.Array[ctypes.c_void_p]":
    """Return one C array that holds a pointer to each tensor's data."""
    return (ctypes.c_void_p * len(tensors))(*[tensor.data_ptr() for tensor in tensors])


class _Call(ctypes.Structure):
    """The struct ``Call`` of training.cpp. The fields must be in the same order as there."""

    SIZES = "batch", "tokens", "keep", "shared", "heads", "mlp_width"
    _fields_ = (
        *((name, ctypes.c_int) for name in SIZES),
        ("eps", ctypes.c_float),
        ("tensors", ctypes.c_void_p * 11),
    )


class _WholeBlock(torch.autograd.Function):
    """One block as a single step of autograd, with both of its passes in C++."""

    @staticmethod
    def forward(
        ctx: Any,
        ops: "PackedKernelOps",
        block: Block,
        rotation: Tensor | None,
        keep: int,
        *inputs: Tensor,
    ) -> Tensor:
        x, *weights = (tensor.contiguous() for tensor in inputs)
        batch, tokens, width = x.shape
        mlp_width = block.mlp_in.out_features
        qkv = x.new_empty(batch, tokens, 3, block.heads, width // block.heads)
        if rotation is not None:
            rotation = rotation.expand(batch, -1, -1, -1).contiguous()
        y = x.new_empty(batch, keep, width)
        # The kernels fill these activations, and ``qkv``, for the backward pass.
        attended = x.new_empty(batch, keep, width)
        middle = x.new_empty(batch, keep, width)
        hidden = x.new_empty(batch, keep, mlp_width)
        sizes = batch, tokens, keep, ops.shared, block.heads, mlp_width
        tensors = ops.block_start, rotation, x, *weights, qkv, attended, middle, hidden
        ctx.call = _Call(*sizes, EPS, tuple(pointers(*tensors)))
        ctx.library = ops.library
        ctx.save_for_backward(*tensors)  # which also keeps the memory behind the pointers alive
        ops.library.block(ctypes.byref(ctx.call), *pointers(y))
        return y

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        x, *weights = ctx.saved_tensors[2:7]
        # The prefix d_ means the gradient of the loss with respect to that tensor.
        d_y = gradients[0].contiguous()
        d_x = torch.empty_like(x)
        d_weights = list(map(torch.zeros_like, weights))
        ctx.library.block_gradient(
            ctypes.byref(ctx.call), *pointers(d_y, d_x), pointer_array(d_weights)
        )
        return None, None, None, None, d_x, *d_weights


_whole_block: Callable[..., Tensor] = _WholeBlock.apply


class PackedKernelOps(Ops):
    """Runs blocks on packed rows with the C++ kernels, on a CPU. Tests hold it to plain torch."""

    def __init__(self, block_start: Tensor, shared: int, library: ctypes.CDLL):
        self.block_start = block_start.contiguous()
        self.shared, self.library = shared, library

    def block(self, block: Block, x: Tensor, rotation: Tensor | None, keep: int) -> Tensor:
        """Apply a whole block in one call of the kernels."""
        linears = block.qkv, block.attn_out, block.mlp_in, block.mlp_out
        return _whole_block(self, block, rotation, keep, x, *(each.weight for each in linears))
