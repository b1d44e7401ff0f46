"""Chooses how this machine trains: the device, the precision, the kernels and the threads."""

import ctypes
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import torch
from torch import Tensor

from mazeclaims.nn.config import Config
from mazeclaims.nn.devices import check_device, fastest_device
from mazeclaims.nn.kernels import PackedKernelOps, PackedTorchOps, load_kernels
from mazeclaims.nn.transformer import Ops

# A batch is cut into pieces of this many mazes, and one thread takes the gradient of each piece.
# The rounding depends on the pieces, and not on the number of threads.
PIECE, SMALLEST_PIECE = 8, 2
# From this width on, plain torch trains faster in fp32 than our kernels, which suit narrow blocks.
TOO_WIDE = 512
Item = TypeVar("Item")
Done = TypeVar("Done")


def _tune_thread() -> None:
    torch.set_num_threads(1)  # torch's own threads would change the rounding with their number
    torch.set_flush_denormal(True)


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, initializer=_tune_thread)


@dataclass(frozen=True)
class Hardware:
    """How a training step is computed."""

    device: str
    dtype: torch.dtype
    native: bool  # whether the C++ kernels are in use
    threads: int = 1
    graph: bool = False  # whether a step is one CUDA graph

    def library(self, config: Config) -> ctypes.CDLL | None:
        """Return the compiled kernels for this network, or None if plain torch is used."""
        return load_kernels(config, self.dtype) if self.native else None

    def ops(self, block_start: Tensor, shared: int, config: Config) -> Ops:
        """Return the operations that run the network's blocks on one piece of packed rows."""
        if (library := self.library(config)) is None:
            return PackedTorchOps(block_start, shared, self.dtype)
        return PackedKernelOps(block_start, shared, library)

    def piece_sizes(self, batch: int) -> list[int]:
        """Return the number of mazes in each piece of a batch, largest first.

        The last pieces are small, so that threads end together even on cores of unequal speed.
        """
        if self.device != "cpu":
            return [batch]
        sizes: list[int] = []
        while left := batch - sum(sizes):
            size = PIECE if left > PIECE else max(math.ceil(left / 2), SMALLEST_PIECE)
            sizes.append(min(size, left))
        return sizes

    def map(self, work: Callable[[Item], Done], items: Iterable[Item]) -> Iterator[Done]:
        """Apply ``work`` to each item on this hardware's threads, and keep the items' order."""
        return map(work, items) if self.threads == 1 else _pool(self.threads).map(work, items)

    def __str__(self) -> str:
        precision = "bf16" if self.dtype == torch.bfloat16 else "fp32"
        kernels = f"{'C++' if self.native else 'plain torch'} kernels"
        return f"{self.device}, {precision}, {kernels}{', one graph' if self.graph else ''}"


def detect(config: Config, device: str | None = None, threads: int = 1) -> Hardware:
    """Return the fastest way to train a network on this machine.

    The precision is bf16 only if the hardware supports it. Emulated, it is far slower than fp32.

    Args:
        config: The network's shape.
        device: "cpu", "cuda" or "mps". None takes the default device.
        threads: The number of threads, if the device is the CPU.
    """
    device = check_device(device) if device else fastest_device()
    if device == "cuda":
        fast = torch.cuda.is_bf16_supported(including_emulation=False)
        return Hardware("cuda", torch.bfloat16 if fast else torch.float32, native=False)
    if device == "mps":
        return Hardware("mps", torch.float32, native=False)
    features = torch.cpu.get_capabilities()
    fast = bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    dtype = torch.bfloat16 if fast else torch.float32
    suited = fast or config.width < TOO_WIDE
    return Hardware("cpu", dtype, suited and load_kernels(config, dtype) is not None, threads)


def tune_process(hardware: Hardware) -> None:
    """Apply the process-wide settings that make training fast and repeatable."""
    _tune_thread()
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # large tensors on Linux's huge pages
    if hardware.device == "cuda":
        torch.use_deterministic_algorithms(True)
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        # By default glibc returns each step's activations to the system and faults them back in.
        trim_threshold, mmap_threshold = -1, -3
        mallopt(trim_threshold, 2**29)
        mallopt(mmap_threshold, 2**25)
