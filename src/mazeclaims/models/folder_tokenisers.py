"""The tokeniser that is saved with a Hugging Face model, as a description."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from mazeclaims.errors import InputError
from mazeclaims.foreign import (
    TOKENIZER,
    TOKENIZER_CONFIG,
    VOCABULARIES,
    Foreign,
    read_table,
    refuse_pointer,
)
from mazeclaims.mazes.descriptions import Description
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.tokenisers import Tokeniser, read_vocabulary
from mazeclaims.models.fit import for_trials
from mazeclaims.models.hugging_face import library, quietly

SAMPLE_SIZE = 5


def _settings(folder: Path) -> dict[str, Any]:
    file = folder / TOKENIZER_CONFIG
    return read_table(file) if file.exists() else {}


def _opened(folder: Path) -> Any:
    """Without a class of its own, the library would build the architecture's usual tokeniser."""
    named = _settings(folder).get("tokenizer_class")
    kind = library().AutoTokenizer if named else library().PreTrainedTokenizerFast
    try:
        with quietly():
            return kind.from_pretrained(folder, trust_remote_code=False, local_files_only=True)
    except Exception as error:  # the tokenizers library raises nothing narrower
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"transformers cannot open {folder / TOKENIZER} ({cause})") from None


def _start_by_library(file: Path, table: Tokeniser, tokens: tuple[str, ...]) -> str | None:
    """Has transformers encode a maze, and holds the file's table of ids to the result."""
    theirs = _opened(file.parent)
    (maze,) = for_trials(Mazes(size=min(table.size, SAMPLE_SIZE))).take(1)
    ids = table.row(maze)
    text = " ".join(tokens[token] for token in ids)
    with quietly():
        bare, whole = (theirs.encode(text, add_special_tokens=added) for added in (False, True))
    # One that cannot read the text at all was used as a table, a token at a time.
    if bare != ids and theirs.unk_token_id not in bare:
        raise InputError(f"{file} does not give each maze token one id, and spaces none")
    before = next(at for at in range(len(whole)) if whole[at:][: len(bare)] == bare)
    if before > 1:
        raise InputError(f"{file} puts {before} tokens before a text, and we can put one")
    if not before:
        return None
    word = tokens[whole[0]] if whole[0] < len(tokens) else ""
    return word if re.fullmatch(r"[^,\s\d]+", word) else str(whole[0])


def _start_by_settings(folder: Path) -> str | None:
    """For a bare vocabulary, whose tokeniser was a class of the user's."""
    settings = _settings(folder)
    if not settings.get("add_bos_token"):
        return None
    token = settings.get("bos_token")
    return str(token.get("content") if isinstance(token, dict) else token)


def _described(folder: Path, width: int) -> Description:
    files = [folder / name for name in VOCABULARIES if (folder / name).exists()]
    if not files:
        raise InputError(f"{folder} has a tokeniser's settings, but no {' or '.join(VOCABULARIES)}")
    refuse_pointer(file := files[0])
    description = Description(str(file))
    table = Tokeniser(description, width)
    if file.name == TOKENIZER:
        return replace(description, start=_start_by_library(file, table, read_vocabulary(file)))
    return replace(description, start=_start_by_settings(folder))


def own_tokeniser(found: Foreign, width: int) -> Description:
    """For a model with ``width`` ids. Ours stands in only where none was saved."""
    folder = found.tokeniser_folder()
    try:
        return _described(folder, width) if folder else Description()
    except InputError as error:
        raise InputError(f"{error}; name the tokeniser that the model was trained with") from None
