"""Opens a Hugging Face folder."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from mazeclaims.errors import InputError
from mazeclaims.foreign import CONFIG, VOCABULARIES, Foreign
from mazeclaims.mazes.descriptions import USUAL_START, Description
from mazeclaims.mazes.tokenisers import read_vocabulary
from mazeclaims.models.hugging_face import HuggingFace, library, quietly
from mazeclaims.storage import read_text

# Keys by which a config can make the library fetch and run code. Private keys go too.
CODE_KEYS = ("auto_map", "attn_implementation", "custom_pipelines", "experts_implementation")
FUSED_GELU = "gelu_pytorch_tanh"  # the same function as gelu_new, in one step and not seven


def _without_code(table: dict[str, Any]) -> dict[str, Any]:
    return {k: v for k, v in table.items() if not k.startswith("_") and k not in CODE_KEYS}


def _config(folder: Path) -> Any:
    try:
        settings = json.loads(read_text(folder / CONFIG), object_hook=_without_code)
        kind = str(settings["model_type"])
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(f"its {CONFIG} is not JSON with a model_type") from None
    if kind not in library().CONFIG_MAPPING:
        raise InputError(
            f"transformers has no architecture {kind!r}, and code that comes with a model is "
            "never run; build the model yourself, and pass it to mazeclaims.load"
        )
    if settings.get("quantization_config"):
        raise InputError("its weights are quantised; save them in floating point")
    settings |= {key: FUSED_GELU for key, value in settings.items() if value == "gelu_new"}
    config = library().CONFIG_MAPPING[kind].from_dict(settings)
    if type(config) not in library().MODEL_FOR_CAUSAL_LM_MAPPING:
        raise InputError(f"{kind} is not a causal language model")
    return config


def _model(found: Foreign) -> Any:
    """The library gets a config and tensors, and never the folder, so it opens no other file."""
    config, weights = _config(found.path), dict[str, Tensor]()
    for file in found.weights():
        weights |= safetensors.torch.load_file(file)
    architecture = library().MODEL_FOR_CAUSAL_LM_MAPPING[type(config)]
    model, loading = architecture.from_pretrained(
        None,
        config=config,
        state_dict=weights,
        dtype=torch.float32,
        output_loading_info=True,
        ignore_mismatched_sizes=True,
    )
    if unset := sorted(
        [*loading["missing_keys"], *(key for key, *_ in loading["mismatched_keys"])]
    ):
        raise InputError(f"its weights lack {unset[0]}, in the shape that {CONFIG} asks for")
    return model.requires_grad_(False)


def read_folder(found: Foreign) -> HuggingFace:
    try:
        with quietly():
            return HuggingFace(_model(found))
    except Exception as error:  # the library and safetensors share no narrower class
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{found.path}: {cause}") from None


def own_tokeniser(folder: Path) -> Description:
    """The vocabulary that is saved beside the weights, if it has maze tokens."""
    for file in (folder / name for name in VOCABULARIES):
        with suppress(OSError, InputError):
            if USUAL_START in read_vocabulary(file):
                return Description(str(file))
    return Description()
