"""A trained network on disk: its weights in 16 or 8 bits, its config and the run that made it."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from torch import Tensor

from mazeclaims.errors import InputError
from mazeclaims.nn.config import Config, Precision
from mazeclaims.nn.header import peek
from mazeclaims.nn.tensorfile import read_tensors, write_tensors
from mazeclaims.nn.transformer import Transformer
from mazeclaims.schema import from_table

FORMAT = 2
SCALE = ".scale"  # after a matrix's name: the step of each of its rows, if it is in 8 bits


def save_checkpoint(
    path: Path, model: Transformer, run: dict[str, Any], precision: Precision = "fp16"
) -> None:
    stored = {}
    for name, weight in model.named_parameters():  # which names a tied matrix once
        if precision == "int8" and name.startswith("blocks."):
            scale = weight.abs().amax(dim=1).clamp(min=1e-12) / 127
            stored[name], stored[name + SCALE] = (weight / scale[:, None]).round().char(), scale
        else:
            stored[name] = weight.half()
    write_tensors(path, stored, {"format": FORMAT, "config": asdict(model.config), "run": run})


def _widened(stored: dict[str, Tensor], model: Transformer) -> dict[str, Tensor]:
    """The model's whole state. Format 1 is a case of format 2, with tied matrices repeated."""
    weights = {name: each.float() for name, each in stored.items() if not name.endswith(SCALE)}
    for name, weight in weights.items():
        if name + SCALE in stored:
            weight *= stored[name + SCALE][:, None]
    first_name = {weight: name for name, weight in model.named_parameters()}
    for name, weight in model.named_parameters(remove_duplicate=False):
        if first_name[weight] in weights:
            weights.setdefault(name, weights[first_name[weight]])
    return weights


def load_checkpoint(path: Path) -> Transformer:
    """The network in fp32, on the CPU."""
    if "losses" in peek(path):
        raise InputError(
            f"{path} is the state of a run in progress, not a checkpoint; repeat its "
            "`mazeclaims train` to finish it"
        )
    stored, header = read_tensors(path, FORMAT)
    try:
        model = Transformer(from_table(Config, header.get("config"), "config."))
        model.load_state_dict(_widened(stored, model))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (RuntimeError, IndexError) as error:
        raise InputError(f"{path}: the weights do not fit the config stored with them") from error
    if not all(tensor.isfinite().all() for tensor in model.parameters()):
        raise InputError(f"{path}: some weights are not finite")
    return model.eval().requires_grad_(False)
