"""Picks the device, the precision and the kernels for this machine."""

import ctypes
import os
import platform
from dataclasses import dataclass

import torch
from torch import Tensor

from mazeclaims.nn.config import Config
from mazeclaims.nn.kernels import Native, Packed, build
from mazeclaims.nn.transformer import Ops


@dataclass(frozen=True)
class Hardware:
    device: str
    dtype: torch.dtype
    native: bool  # whether kernels.cpp is in use

    def ops(self, block_start: Tensor, shared: int, config: Config) -> Ops:
        library = build(config, self.dtype) if self.native else None
        if library is None:
            return Packed(block_start, shared, self.dtype)
        return Native(block_start, shared, library)

    def __str__(self) -> str:
        precision = "bf16" if self.dtype == torch.bfloat16 else "fp32"
        return f"{self.device}, {precision}, {'C++' if self.native else 'plain torch'} kernels"


def detect(config: Config) -> Hardware:
    """bf16 only where the hardware has it: emulated, it is far slower than fp32."""
    if torch.cuda.is_available():
        fast = torch.cuda.is_bf16_supported(including_emulation=False)
        return Hardware("cuda", torch.bfloat16 if fast else torch.float32, native=False)
    # MPS sums the embeddings' gradients in no fixed order, so a run there cannot resume exactly.
    if os.environ.get("MAZECLAIMS_GPU") and torch.backends.mps.is_available():
        return Hardware("mps", torch.float32, native=False)
    features = torch.cpu.get_capabilities()
    fast = bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    dtype = torch.bfloat16 if fast else torch.float32
    return Hardware("cpu", dtype, native=build(config, dtype) is not None)


def tune_process(hardware: Hardware) -> None:
    """Process-wide settings that make training fast and repeatable."""
    torch.set_num_threads(1)  # the thread count changes rounding; use more cores for more runs
    torch.set_flush_denormal(True)
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # large tensors on Linux's huge pages
    if hardware.device == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        torch.use_deterministic_algorithms(True)
    if platform.libc_ver()[0] == "glibc":
        # By default glibc returns each step's activations to the system and faults them back in.
        mallopt, trim_threshold, mmap_threshold = ctypes.CDLL(None).mallopt, -1, -3
        mallopt(trim_threshold, 2**29)
        mallopt(mmap_threshold, 2**25)
