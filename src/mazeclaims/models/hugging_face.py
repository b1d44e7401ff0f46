"""Causal language models of the transformers library, from a folder or from memory."""

import copy
import inspect
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn

from mazeclaims.errors import InputError
from mazeclaims.foreign import CONFIG, NEEDS_EXTRA, VOCABULARIES, Foreign
from mazeclaims.mazes.descriptions import USUAL_START, Description
from mazeclaims.mazes.tokenisers import read_vocabulary
from mazeclaims.models.decoder import Decoder
from mazeclaims.storage import read_text

# Keys by which a config can make the library fetch and run code. Private keys go too.
CODE_KEYS = ("auto_map", "attn_implementation", "custom_pipelines", "experts_implementation")
FUSED_GELU = "gelu_pytorch_tanh"  # the same function as gelu_new, in one step and not seven


def library() -> Any:
    try:
        import transformers
    except ImportError:
        raise InputError(f"this {NEEDS_EXTRA}") from None
    return transformers


@contextmanager
def quietly() -> Iterator[None]:
    """Without the library's progress bars and advice, since we report faults in one line."""
    logging = library().logging
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity(logging.CRITICAL)
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()


class HuggingFace(Decoder):
    def __init__(self, model: Any) -> None:
        if (head := model.get_output_embeddings()) is None:
            name = type(model).__name__
            raise InputError(f"a {name} gives no logits; load it with AutoModelForCausalLM")
        self.module, self.vocabulary = model, len(head.weight)
        self.context = getattr(model.config, "max_position_embeddings", None)
        layers = getattr(model.config, "num_hidden_layers", None)
        stacks = (m for m in model.modules() if isinstance(m, nn.ModuleList) and len(m) == layers)
        self.blocks = list(next(stacks, ()))
        self._keeps = "logits_to_keep" in inspect.signature(model.forward).parameters

    def forward(self, ids: Tensor, positions: Tensor | None, keep: int) -> Tensor:
        options: dict[str, Any] = {"logits_to_keep": keep} if self._keeps else {}
        if positions is not None:
            # Without a mask, the library takes a gap in positions for the start of another text.
            options |= {"position_ids": positions, "attention_mask": torch.ones_like(ids)}
        with quietly():
            logits: Tensor = self.module(ids, use_cache=False, return_dict=True, **options).logits
        return logits

    def untrained(self) -> "HuggingFace":
        with quietly():
            return HuggingFace(type(self.module)(copy.deepcopy(self.module.config)))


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
