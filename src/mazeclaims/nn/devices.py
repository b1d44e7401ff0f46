"""Which device a network runs on, in training and in an audit alike."""

import logging
import os

import torch

from mazeclaims.errors import InputError, printable


def _present() -> dict[str, bool]:
    return {
        "cpu": True,
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
    }


def _try_out(device: str) -> None:
    """Torch also finds a GPU that it has no kernels for, or that another process holds."""
    # Repeatable training needs this, and cuBLAS reads it at its first product.
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    try:
        square = torch.ones(8, 8, device=device)
        (square @ square).sum().item()
    except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(
            f"torch {torch.__version__} cannot compute on the {device} device here ({cause})"
        ) from error


def available(device: str) -> str:
    """The device, if this machine has it and it works."""
    present = _present()
    if device not in present:
        raise InputError(f"the device must be one of {', '.join(present)}, not {device!r}")
    if not present[device]:
        raise InputError(f"torch {torch.__version__} finds no {device} device on this machine")
    if device != "cpu":
        _try_out(device)
    return device


def preferred() -> str:
    """The default device, before it is tried."""
    present = _present()
    if present["cuda"]:
        return "cuda"
    # MPS sums the embeddings' gradients in no fixed order, so a run there cannot resume exactly.
    return "mps" if os.environ.get("MAZECLAIMS_GPU") and present["mps"] else "cpu"


def fastest() -> str:
    """The device that trains, unless another is asked for."""
    try:
        return available(preferred())
    except InputError as error:
        logging.getLogger(__name__).warning("Using the CPU: %s", printable(error))
        return "cpu"


def visible_gpus() -> list[str]:
    """CUDA's devices, each as CUDA_VISIBLE_DEVICES would name it."""
    count = torch.cuda.device_count()
    if listed := os.environ.get("CUDA_VISIBLE_DEVICES"):
        return [name.strip() for name in listed.split(",")][:count]
    return [str(number) for number in range(count)]
