"""Which device a network runs on, in training and in an audit alike."""

import os

import torch

from mazeclaims.errors import InputError


def _present() -> dict[str, bool]:
    return {
        "cpu": True,
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
    }


def available(device: str) -> str:
    """The device, if this machine has it."""
    present = _present()
    if device not in present:
        raise InputError(f"the device must be one of {', '.join(present)}, not {device!r}")
    if not present[device]:
        raise InputError(f"torch {torch.__version__} finds no {device} device on this machine")
    return device


def fastest() -> str:
    """The device that trains, unless another is asked for."""
    present = _present()
    if present["cuda"]:
        return "cuda"
    # MPS sums the embeddings' gradients in no fixed order, so a run there cannot resume exactly.
    return "mps" if os.environ.get("MAZECLAIMS_GPU") and present["mps"] else "cpu"
