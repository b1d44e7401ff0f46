"""Opens maze-transformer's .zanj models."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mazeclaims.errors import InputError
from mazeclaims.foreign import NOT_UNPICKLED, ZANJ_MAIN
from mazeclaims.formats.arrays import inline_array
from mazeclaims.formats.limits import UNPACKED_BYTES
from mazeclaims.mazes.descriptions import Description
from mazeclaims.models import zanj_settings
from mazeclaims.models.declared import Declared
from mazeclaims.models.hugging_face import HuggingFace, quietly
from mazeclaims.models.zanj_weights import as_transformers

BUFFERS = (".IGNORE", ".mask")  # stored with the weights, and of no use here
USUAL_CONTEXT = 512  # maze-dataset's default seq_len_max

Read = tuple[HuggingFace, Description, Declared]


def _tensor(archive: zipfile.ZipFile, stored: Any) -> Tensor:
    if isinstance(stored, dict) and "$ref" in stored:
        array = np.load(io.BytesIO(archive.read(stored["$ref"])), allow_pickle=False)
    else:
        array = inline_array(stored)
    return torch.tensor(array.astype(np.float32))


def _read(archive: zipfile.ZipFile, named: Description | None) -> Read:
    if sum(member.file_size for member in archive.infolist()) > UNPACKED_BYTES:
        raise InputError(f"the archive unpacks to more than {UNPACKED_BYTES:,} bytes")
    if ZANJ_MAIN not in archive.namelist():
        raise InputError(f"an archive without {ZANJ_MAIN}; if torch saved it: {NOT_UNPICKLED}")
    main = json.loads(archive.read(ZANJ_MAIN))
    if "zanj_model_config" not in main:
        raise InputError("a .zanj file that holds no model; `solve` reads data sets")
    config = main["zanj_model_config"]
    tokeniser, mazes = zanj_settings.tokeniser(config, named), zanj_settings.mazes(config)
    context = config["dataset_cfg"].get("seq_len_max", USUAL_CONTEXT)
    weights = {
        name: _tensor(archive, stored)
        for name, stored in main["state_dict"].items()
        if not name.endswith(BUFFERS)
    }
    with quietly():
        model = HuggingFace(as_transformers(config["model_cfg"], weights, context))
    return model, tokeniser, mazes


def read_zanj(path: Path, tokeniser: Description | None = None) -> Read:
    """The model, its tokeniser unless one is named, and the mazes that it was trained on."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(archive, tokeniser)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except KeyError as error:
        raise InputError(f"{path}: lacks {error}, which maze-transformer's models have") from None
    except Exception as error:  # zipfile, NumPy and torch share no narrower class
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{path}: damaged or cut off ({cause})") from None
