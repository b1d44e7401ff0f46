"""Finds the files of a model that was trained elsewhere. Nothing here loads or runs one."""

import re
import zipfile
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Literal

from mazeclaims.codehash import package_hash
from mazeclaims.errors import InputError
from mazeclaims.storage import digest, sha256

CONFIG, WEIGHTS = "config.json", "model*.safetensors"
VOCABULARIES = ("tokenizer.json", "vocab.json")
ZANJ_MAIN = "__zanj__.json"
PICKLES = (".bin", ".ckpt", ".pickle", ".pkl", ".pt", ".pth")
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
NEEDS_EXTRA = 'needs the extra for Hugging Face: pip install ".[hf]" in the checkout'
NOT_UNPICKLED = (
    "mazeclaims never unpickles, since that can run code; load the model yourself, and then "
    "save it with save_pretrained or pass it to mazeclaims.load"
)


@dataclass(frozen=True)
class Foreign:
    kind: Literal["hugging face", "maze-transformer"]
    path: Path  # a folder, or a .zanj file

    def weights(self) -> list[Path]:
        return sorted(self.path.glob(WEIGHTS)) if self.path.is_dir() else [self.path]

    def identity(self) -> str:
        """Changes with the files, and with the code and the library that read them."""
        beside = [self.path / name for name in (CONFIG, *VOCABULARIES)]
        files = [*self.weights(), *(file for file in beside if file.is_file())]
        code = package_hash("mazeclaims.models.loading")
        try:
            return digest([list(map(sha256, files)), code, version("transformers")])
        except PackageNotFoundError:
            raise InputError(f"{self.path}: {NEEDS_EXTRA}") from None


def _in_folder(folder: Path) -> Foreign:
    found = Foreign("hugging face", folder.resolve())
    if not found.weights():
        pickled = [file.name for file in sorted(folder.iterdir()) if file.suffix in PICKLES]
        cause = f", only {pickled[0]}; {NOT_UNPICKLED}" if pickled else ""
        raise InputError(f"{folder} has a {CONFIG} but no model.safetensors{cause}")
    return found


def _in_file(file: Path) -> Foreign | None:
    if file.suffix.lower() in PICKLES:
        raise InputError(f"{file} is a pickle by its name; {NOT_UNPICKLED}")
    if file.suffix.lower() == ".zanj" or zipfile.is_zipfile(file):
        return Foreign("maze-transformer", file.resolve())
    if file.with_name(CONFIG).exists() and (file.name == CONFIG or file.match(WEIGHTS)):
        return _in_folder(file.parent)
    return None


def _from_hub(name: str) -> Foreign:
    absent = f"{name}: no such folder or shipped model"
    try:
        from huggingface_hub import snapshot_download
    except ImportError:
        raise InputError(f"{absent}; as a name on the hub, it {NEEDS_EXTRA}") from None
    try:
        folder = snapshot_download(name, allow_patterns=[CONFIG, WEIGHTS, *VOCABULARIES])
    except Exception as error:  # the hub, its HTTP client and the disk share no narrower class
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{absent}, and the Hugging Face hub did not give it ({cause})") from None
    if not Foreign("hugging face", Path(folder)).weights():
        raise InputError(f"{name} on the hub has no model.safetensors; {NOT_UNPICKLED}")
    return Foreign("hugging face", Path(folder))


def find_foreign(name: str | Path, folder: Path = Path()) -> Foreign | None:
    """None for anything else, such as a run of ours. A name on the hub is downloaded."""
    path = folder / Path(name).expanduser()
    if path.is_file():
        return _in_file(path)
    if path.is_dir():
        return _in_folder(path) if (path / CONFIG).exists() else None
    # `runs/mine-0` is a mistyped path if there is a folder `runs`.
    on_hub = isinstance(name, str) and HUB_NAME.fullmatch(name) and not path.parent.exists()
    return _from_hub(str(name)) if on_hub else None
