"""Safetensors files that describe themselves and notice damage. Nothing is unpickled."""

import hashlib
import json
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError
from torch import Tensor

from mazeclaims.errors import InputError
from mazeclaims.nn.header import KEY
from mazeclaims.storage import parse_document, read_bytes, write_atomically


def _checksum(tensors: dict[str, Tensor], header: dict[str, Any]) -> str:
    digest = hashlib.sha256(json.dumps(header, sort_keys=True).encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {list(tensor.shape)}".encode())
        digest.update(tensor.flatten().view(torch.uint8).numpy().tobytes())
    return digest.hexdigest()


def write_tensors(path: Path, tensors: dict[str, Tensor], header: dict[str, Any]) -> None:
    # Copies, since safetensors refuses tensors that share memory, as a looped network's do.
    tensors = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    text = json.dumps({**header, "checksum": _checksum(tensors, header)})
    write_atomically(path, safetensors.torch.save(tensors, {KEY: text}))


def read_tensors(path: Path, version: int) -> tuple[dict[str, Tensor], dict[str, Any]]:
    content = read_bytes(path)
    try:
        tensors = safetensors.torch.load(content)
    except SafetensorError as error:
        raise InputError(f"{path}: damaged, or not a safetensors file") from error
    layout = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
    metadata = layout.get("__metadata__") or {}
    if KEY not in metadata:
        raise InputError(
            f"{path}: not written by mazeclaims; weights from transformers need their config.json "
            "beside them"
        )
    header = parse_document(metadata[KEY], path, version)
    if header.pop("checksum", None) != _checksum(tensors, header):
        raise InputError(f"{path}: damaged (the content does not match its checksum)")
    return tensors, header
