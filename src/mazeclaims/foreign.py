"""Finds the files of a model that was trained elsewhere. Nothing here loads or runs one."""

import json
import re
import zipfile
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any, Literal

from mazeclaims.codehash import package_hash
from mazeclaims.errors import InputError
from mazeclaims.storage import digest, read_text, sha256

CONFIG, ADAPTER, TRAINER_STATE = "config.json", "adapter_config.json", "trainer_state.json"
WEIGHTS, INDEX = "model.safetensors", "model.safetensors.index.json"
TOKENIZER, TOKENIZER_CONFIG = "tokenizer.json", "tokenizer_config.json"
VOCABULARIES = (TOKENIZER, "vocab.json", "vocab.txt")  # the first that is there counts
TOKENISER_FILES = (*VOCABULARIES, TOKENIZER_CONFIG, "special_tokens_map.json", "added_tokens.json")
ZANJ_MAIN = "__zanj__.json"
PICKLES = (".bin", ".ckpt", ".pickle", ".pkl", ".pt", ".pth")
LFS_POINTER = b"version https://git-lfs"
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
TRAINER_CHECKPOINT = re.compile(r"checkpoint-(\d+)")
READING_CODE = "mazeclaims.models.loading"
NEEDS_EXTRA = 'needs the extra for Hugging Face: pip install ".[hf]" in the checkout'
NOT_UNPICKLED = (
    "mazeclaims never unpickles, since that can run code; load the model yourself, and then "
    "save it with save_pretrained or pass it to mazeclaims.load"
)


def refuse_pointer(file: Path) -> None:
    """A clone made without Git LFS has these in place of its large files."""
    try:
        with file.open("rb") as opened:
            start = opened.read(len(LFS_POINTER))
    except OSError as error:
        raise InputError(f"{file}: cannot read ({error.strerror})") from error
    if start == LFS_POINTER:
        raise InputError(f"{file} is a Git LFS pointer; fetch the file itself with `git lfs pull`")


def read_table(file: Path) -> dict[str, Any]:
    refuse_pointer(file)
    text = read_text(file)
    try:
        table = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}: not valid JSON ({error})") from None
    if not isinstance(table, dict):
        raise InputError(f"{file}: not a JSON object")
    return table


def _shards(index: Path) -> list[Path]:
    places = read_table(index).get("weight_map")
    if not places or not isinstance(places, dict):
        raise InputError(f"{index}: has no weight_map")
    return [index.parent / name for name in sorted(set(map(str, places.values())))]


@dataclass(frozen=True)
class Foreign:
    kind: Literal["hugging face", "maze-transformer"]
    file: Path  # the weights, the index of their shards, or a .zanj file
    note: str = ""  # which model was taken, where the name covers several

    @property
    def folder(self) -> Path:
        return self.file.parent

    def weights(self) -> list[Path]:
        return _shards(self.file) if self.file.name.endswith(".index.json") else [self.file]

    def tokeniser_folder(self) -> Path | None:
        """A Trainer that was not given the tokeniser leaves it out of its checkpoints."""
        if self.kind != "hugging face":
            return None
        homes = [self.folder]
        if TRAINER_CHECKPOINT.fullmatch(self.folder.name) or (self.folder / TRAINER_STATE).exists():
            homes.append(self.folder.parent)
        for home in homes:
            for place in (home, home / "tokenizer"):
                if any((place / name).exists() for name in TOKENISER_FILES):
                    return place
        return None

    def identity(self) -> str:
        """Changes with the files, and with the code and the library that read them."""
        files = self.weights()
        if self.kind == "hugging face":
            files.append(self.folder / CONFIG)
        if place := self.tokeniser_folder():
            files += [place / name for name in TOKENISER_FILES if (place / name).exists()]
        try:
            library = version("transformers")
        except PackageNotFoundError:
            raise InputError(f"{self.file}: {NEEDS_EXTRA}") from None
        return digest([list(map(sha256, files)), package_hash(READING_CODE), library])


def _default_weights(folder: Path) -> Path:
    """The file that transformers would take."""
    if named := read_table(folder / CONFIG).get("transformers_weights"):
        return folder / str(named)
    for name in (WEIGHTS, INDEX):
        if (folder / name).exists():
            return folder / name
    if others := sorted(file.name for file in folder.glob("*.safetensors")):
        raise InputError(f"{folder} has no {WEIGHTS}; name one of its files: {', '.join(others)}")
    pickled = sorted(file.name for file in folder.glob("*model*") if file.suffix in PICKLES)
    cause = f", only {pickled[0]}; {NOT_UNPICKLED}" if pickled else ""
    raise InputError(f"{folder} has a {CONFIG} but no {WEIGHTS}{cause}")


def _saved_model(folder: Path, named: str = "", note: str = "") -> Foreign:
    """``named`` is a file in the folder, which is taken in place of the default weights."""
    if (folder / ADAPTER).exists():
        raise InputError(
            f"{folder} holds a PEFT adapter, and the base's weights alone are another model; "
            "merge the two with merge_and_unload(), and save the result to a new folder"
        )
    folder = folder.resolve()
    if named and (folder / INDEX).exists() and folder / named in _shards(folder / INDEX):
        named = INDEX
    found = Foreign("hugging face", folder / named if named else _default_weights(folder), note)
    for file in (found.file, *found.weights()):
        if file.parent != folder:
            raise InputError(f"{folder} names weights in another folder: {file}")
    for file in found.weights():
        if file.suffix != ".safetensors":
            raise InputError(f"{folder} names {file.name} as its weights; {NOT_UNPICKLED}")
        refuse_pointer(file)
    return found


def _is_outcome(last: Path) -> bool:
    """Whether a Trainer's run ended at this checkpoint, and ranks no other above it."""
    if not (last / TRAINER_STATE).exists():
        return False
    state = read_table(last / TRAINER_STATE)
    best = re.split(r"[/\\]", str(state.get("best_model_checkpoint") or last.name))[-1]
    return best == last.name and state.get("global_step", -1) == state.get("max_steps")


def _in_folder(folder: Path) -> Foreign | None:
    if (folder / CONFIG).exists() or (folder / ADAPTER).exists():
        return _saved_model(folder)
    matches = (TRAINER_CHECKPOINT.fullmatch(path.name) for path in folder.glob("checkpoint-*"))
    names = [match[0] for match in sorted(filter(None, matches), key=lambda match: int(match[1]))]
    if not names:
        return None
    last = folder / names[-1]
    if len(names) == 1:
        return _saved_model(last, note=f"taking {last.name}, its only checkpoint")
    if _is_outcome(last):
        return _saved_model(last, note=f"taking {last.name}, at which its training ended")
    raise InputError(f"{folder} holds {', '.join(names)}; name one, as in {last}")


def _in_file(file: Path) -> Foreign | None:
    if file.suffix.lower() in PICKLES:
        raise InputError(f"{file} is a pickle by its name; {NOT_UNPICKLED}")
    refuse_pointer(file)
    if file.name in (CONFIG, ADAPTER):
        return _saved_model(file.parent)
    if file.name.endswith((".safetensors", ".safetensors.index.json")):
        described = any(file.with_name(name).exists() for name in (CONFIG, ADAPTER))
        return _saved_model(file.parent, file.name) if described else None
    if file.suffix.lower() == ".zanj" or zipfile.is_zipfile(file):
        return Foreign("maze-transformer", file.resolve())
    return None


def find_foreign(path: Path) -> Foreign | None:
    """None for a file or folder that is of neither library."""
    return _in_folder(path) if path.is_dir() else _in_file(path)


def from_hub(name: str) -> Foreign:
    """Downloads the model's settings, tokeniser and safetensors."""
    absent = f"{name}: no such folder or shipped model"
    try:
        from huggingface_hub import snapshot_download
    except ImportError:
        raise InputError(f"{absent}; as a name on the hub, it {NEEDS_EXTRA}") from None
    wanted = [CONFIG, ADAPTER, INDEX, "model*.safetensors", *TOKENISER_FILES]
    try:
        folder = Path(snapshot_download(name, allow_patterns=wanted))
    except Exception as error:  # the hub, its HTTP client and the disk share no narrower class
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{absent}, and the Hugging Face hub did not give it ({cause})") from None
    if not any(folder.glob("*.safetensors")) and not (folder / ADAPTER).exists():
        raise InputError(f"{name} on the hub has no {WEIGHTS}; {NOT_UNPICKLED}")
    return _saved_model(folder)
