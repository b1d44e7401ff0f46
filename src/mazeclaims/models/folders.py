"""Has transformers open a folder of its own, with no code from the folder and no weight lost."""

from typing import Any

import torch

from mazeclaims.errors import InputError
from mazeclaims.foreign import CONFIG, Foreign, read_table
from mazeclaims.models.hugging_face import HuggingFace, library, quietly

# Keys by which a config can make the library fetch and run code. Private keys go too.
CODE_KEYS = ("auto_map", "attn_implementation", "custom_pipelines", "experts_implementation")
FUSED_GELU = "gelu_pytorch_tanh"  # the same function as gelu_new, in one step and not seven
# What torch.compile and DistributedDataParallel put before the name of every weight.
WRAPPERS = {r"^(?:_orig_mod\.|module\.)+": ""}
NEVER_RUN = (
    "code that comes with a model is never run; build the model yourself, and pass it to "
    "mazeclaims.load"
)


def _without_code(setting: Any) -> Any:
    if not isinstance(setting, dict):
        return setting
    if setting.keys() == {"__float__"}:  # how the library writes infinity
        return float(setting["__float__"])
    return {
        key: _without_code(value)
        for key, value in setting.items()
        if not key.startswith("_") and key not in CODE_KEYS
    }


def _config(found: Foreign) -> Any:
    settings = read_table(found.folder / CONFIG)
    kind = settings.get("model_type")
    if not isinstance(kind, str):
        raise InputError(f"its {CONFIG} has no model_type, so transformers did not save it")
    if kind not in library().CONFIG_MAPPING:
        raise InputError(f"transformers has no architecture {kind!r}, and {NEVER_RUN}")
    if own := (settings.get("auto_map") or {}).get("AutoModelForCausalLM"):
        raise InputError(f"its {CONFIG} says that the model is {own}, and {NEVER_RUN}")
    if settings.get("quantization_config"):
        raise InputError("its weights are quantised; save them in floating point")
    settings = _without_code(settings)
    settings |= {key: FUSED_GELU for key, value in settings.items() if value == "gelu_new"}
    config = library().CONFIG_MAPPING[kind].from_dict(settings)
    if type(config) not in library().MODEL_FOR_CAUSAL_LM_MAPPING:
        raise InputError(f"{kind} is not a causal language model")
    config.transformers_weights = found.file.name
    return config


def _some(keys: set[str]) -> str:
    return min(keys) + (f" and {len(keys) - 1} more" if len(keys) > 1 else "")


def _refuse_misfits(loading: dict[str, Any]) -> None:
    """The library would draw a missing weight at random, and drop one that it has no place for."""
    missing, unexpected = set(loading["missing_keys"]), set(loading["unexpected_keys"])
    faults = []
    if missing:
        faults.append(f"lack {_some(missing)}, which {CONFIG} asks for")
    if unexpected:
        faults.append(f"hold {_some(unexpected)}, for which {CONFIG} has no place")
    if mismatched := {key for key, *_ in loading["mismatched_keys"]}:
        faults.append(f"lack {_some(mismatched)}, in the shape that {CONFIG} asks for")
    if faults:
        raise InputError(f"its weights {', and '.join(faults)}")


def _model(found: Foreign) -> Any:
    config = _config(found)
    architecture = library().MODEL_FOR_CAUSAL_LM_MAPPING[type(config)]
    model, loading = architecture.from_pretrained(
        found.folder,
        config=config,
        generation_config=library().GenerationConfig(),  # we never call its generate
        dtype=torch.float32,
        key_mapping=WRAPPERS,
        use_safetensors=True,
        trust_remote_code=False,
        local_files_only=True,
        output_loading_info=True,
        ignore_mismatched_sizes=True,  # so that they are listed
    )
    _refuse_misfits(loading)
    del model.config.transformers_weights  # or a copy that the user saves would name it
    return model.requires_grad_(False)


def read_folder(found: Foreign) -> HuggingFace:
    try:
        with quietly():
            return HuggingFace(_model(found))
    except Exception as error:  # the library and safetensors share no narrower class
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{found.folder}: {cause}") from None
