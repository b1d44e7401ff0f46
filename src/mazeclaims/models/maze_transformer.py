"""maze-transformer's .zanj models. They have GPT-2's architecture, and are run as one."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mazeclaims.errors import InputError
from mazeclaims.foreign import NOT_UNPICKLED, ZANJ_MAIN
from mazeclaims.formats.arrays import inline_array
from mazeclaims.formats.limits import UNPACKED_BYTES
from mazeclaims.mazes.descriptions import USUAL_START, Description
from mazeclaims.mazes.generators import GENERATORS
from mazeclaims.mazes.samples import Mazes
from mazeclaims.models.hugging_face import HuggingFace, library, quietly

ACTIVATIONS = ("relu", "gelu", "gelu_new", "gelu_fast", "silu")
BUFFERS = ("IGNORE", "mask")  # stored with the weights, and of no use here
MODES = {"AOTP_UT_uniform": "uniform", "AOTP_UT_rasterized": "rasterized"}


def _tensor(archive: zipfile.ZipFile, stored: Any) -> Tensor:
    if isinstance(stored, dict) and "$ref" in stored:
        array = np.load(io.BytesIO(archive.read(stored["$ref"])), allow_pickle=False)
    else:
        array = inline_array(stored)
    return torch.tensor(array.astype(np.float32))


def _norm(weights: dict[str, Tensor], theirs: str, ours: str, width: int) -> dict[str, Tensor]:
    """A norm that was folded into the next matrix has no weights of its own."""
    return {
        f"{ours}.weight": weights.pop(f"{theirs}.w", torch.ones(width)),
        f"{ours}.bias": weights.pop(f"{theirs}.b", torch.zeros(width)),
    }


def _block(weights: dict[str, Tensor], layer: int, width: int) -> dict[str, Tensor]:
    def take(name: str) -> Tensor:
        return weights.pop(f"blocks.{layer}.{name}")

    qkv = [take(f"attn.W_{part}").transpose(0, 1).flatten(1) for part in "QKV"]
    block = {
        "attn.c_attn.weight": torch.cat(qkv, dim=1),
        "attn.c_attn.bias": torch.cat([take(f"attn.b_{part}").flatten() for part in "QKV"]),
        "attn.c_proj.weight": take("attn.W_O").flatten(0, 1),
        "attn.c_proj.bias": take("attn.b_O"),
        "mlp.c_fc.weight": take("mlp.W_in"),
        "mlp.c_fc.bias": take("mlp.b_in"),
        "mlp.c_proj.weight": take("mlp.W_out"),
        "mlp.c_proj.bias": take("mlp.b_out"),
    }
    for number in (1, 2):
        block |= _norm(weights, f"blocks.{layer}.ln{number}", f"ln_{number}", width)
    return {f"transformer.h.{layer}.{name}": weight for name, weight in block.items()}


def _as_gpt2(settings: dict[str, Any], weights: dict[str, Tensor]) -> Any:
    (vocabulary, width), layers = weights["embed.W_E"].shape, settings["n_layers"]
    if settings["act_fn"] not in ACTIVATIONS:
        raise InputError(f"its act_fn {settings['act_fn']!r} is none of {', '.join(ACTIVATIONS)}")
    heads, _, dim = weights["blocks.0.attn.W_Q"].shape
    if heads * dim != width or "pos_embed.W_pos" not in weights:
        raise InputError("only learned positions, and heads that fill d_model, can be read")
    renamed = {
        "transformer.wte.weight": weights.pop("embed.W_E"),
        "transformer.wpe.weight": weights.pop("pos_embed.W_pos"),
        "lm_head.weight": weights.pop("unembed.W_U").T,
        "lm_head.bias": weights.pop("unembed.b_U"),
        **_norm(weights, "ln_final", "transformer.ln_f", width),
    }
    for layer in range(layers):
        renamed |= _block(weights, layer, width)
    if weights:
        raise InputError(f"it holds {min(weights)}, for which GPT-2's architecture has no place")
    config = library().GPT2Config(
        vocab_size=vocabulary,
        n_positions=len(renamed["transformer.wpe.weight"]),
        n_embd=width,
        n_head=heads,
        n_layer=layers,
        n_inner=len(renamed["transformer.h.0.mlp.c_fc.bias"]),
        activation_function=settings["act_fn"],
        bos_token_id=None,
        eos_token_id=None,
        tie_word_embeddings=False,
    )
    model = library().GPT2LMHeadModel(config)
    model.lm_head = nn.Linear(width, vocabulary)  # GPT-2's own has no bias
    model.load_state_dict(renamed)
    return model.requires_grad_(False)


def _tokeniser(stored: dict[str, Any] | None) -> Description:
    """maze-transformer repeats <ADJLIST_START> as its start token. Old files name no tokeniser."""
    mode = (stored or {}).get("tokenization_mode") or "AOTP_UT_uniform"
    if mode not in MODES:
        raise InputError(f"its tokeniser {mode} does not give each cell one token")
    vocabulary = "modular" if "prompt_sequencer" in (stored or {}) else MODES[mode]
    return Description(vocabulary, start=USUAL_START)


def _mazes(stored: dict[str, Any]) -> Mazes:
    maker = stored.get("maze_ctor") or "gen_dfs"
    generator = (maker["__name__"] if isinstance(maker, dict) else maker).removeprefix("gen_")
    return Mazes(generator if generator in GENERATORS else "dfs", stored["grid_n"])


def _read(archive: zipfile.ZipFile) -> tuple[HuggingFace, Description, Mazes]:
    if sum(member.file_size for member in archive.infolist()) > UNPACKED_BYTES:
        raise InputError(f"the archive unpacks to more than {UNPACKED_BYTES:,} bytes")
    if ZANJ_MAIN not in archive.namelist():
        raise InputError(f"an archive without {ZANJ_MAIN}; if torch saved it: {NOT_UNPICKLED}")
    main = json.loads(archive.read(ZANJ_MAIN))
    if "zanj_model_config" not in main:
        raise InputError("a .zanj file that holds no model; `solve` reads data sets")
    config = main["zanj_model_config"]
    weights = {
        name: _tensor(archive, stored)
        for name, stored in main["state_dict"].items()
        if not name.endswith(BUFFERS)
    }
    with quietly():
        model = HuggingFace(_as_gpt2(config["model_cfg"], weights))
    return model, _tokeniser(config.get("maze_tokenizer")), _mazes(config["dataset_cfg"])


def read_zanj(path: Path) -> tuple[HuggingFace, Description, Mazes]:
    """The model, its tokeniser, and the mazes that it was trained on."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(archive)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except KeyError as error:
        raise InputError(f"{path}: lacks {error}, which maze-transformer's models have") from None
    except Exception as error:  # zipfile, NumPy and torch share no narrower class
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{path}: damaged or cut off ({cause})") from None
