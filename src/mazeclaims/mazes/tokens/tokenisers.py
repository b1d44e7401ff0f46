"""Translate between the standard token ids and those of a model that was trained elsewhere.

Experiments use only the standard ids of ``vocabulary``. Another model may number the same tokens
differently, and may expect a start token or padding before each prompt. A ``TokeniserSpec`` says
how, and a ``Tokeniser`` carries it out. docs/own-models.md explains this to users.
"""

import json
import math
import re
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from mazeclaims._util.errors import InputError, Unreadable
from mazeclaims._util.storage import read_text
from mazeclaims.mazes.lattice import MAX_SIZE, cell_name, cells
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Bools, Floats, Ints
from mazeclaims.mazes.tokens.encoding import encode
from mazeclaims.mazes.tokens.layout import end_slot, entry_start, prompt_length
from mazeclaims.mazes.tokens.spec import TokeniserSpec
from mazeclaims.mazes.tokens.vocabulary import (
    ID_OF_TEXT,
    PADDING,
    SPECIAL,
    TOKENS,
    normalise_token,
    vocabulary_size,
)

MAX_FILE_BYTES = 2**26
# An answer has a column for each cell of a grid of this size, or of the maze's if that is larger.
ANSWERED_SIZE = 12
MODULAR_FIRST_CELL = 1596  # the id of (0,0) in the modular vocabulary
JUST_LESS = 1e-3  # in nats; see `add_other_tokens`


def rasterized(size: int) -> tuple[str, ...]:
    """Return maze-dataset's ``AOTP_UT_rasterized`` tokens, which list the cells row by row."""
    return (*SPECIAL, *map(cell_name, cells(size)))


def indexed() -> tuple[str, ...]:
    """Return maze-dataset's ``AOTP_CTT_indexed`` tokens, which spell a cell as ``( 2 , 3 )``."""
    return (*SPECIAL, "(", ",", ")", *map(str, range(MAX_SIZE)))


def modular() -> tuple[str, ...]:
    """Return the 4,096 tokens of maze-dataset's ``MazeTokenizerModular``, unused ones blank."""
    known = {
        0: [*SPECIAL, "(", ",", ")", "=", "||", ":", "THEN"],
        55: ["NORTH", "SOUTH", "EAST", "WEST", "FORWARD", "BACKWARD", "LEFT", "RIGHT", "STAY"],
        64: [f"+{number}" for number in range(256)],
        320: [str(number) for number in range(128)],
        704: ["STEP", "ADJ_GROUP", "&", "<XX>"],
        MODULAR_FIRST_CELL: list(TOKENS[len(SPECIAL) :]),
    }
    tokens = [""] * (MODULAR_FIRST_CELL + MAX_SIZE**2)
    for first, run in known.items():
        tokens[first : first + len(run)] = run
    return tuple(tokens)


def largest_grid(vocabulary: int) -> int:
    """Return the side of the largest grid whose cells fit in a vocabulary of so many ids."""
    return min(MAX_SIZE, math.isqrt(max(vocabulary - len(SPECIAL), 0)))


def _ids_in_json(content: Any) -> dict[Any, Any]:
    """Return the tokens by id, from a list, a table of ids or a Hugging Face tokenizer.json."""
    if isinstance(content, list):
        return dict(enumerate(content))
    if isinstance(content.get("model"), dict):
        added = {entry["id"]: entry["content"] for entry in content.get("added_tokens") or ()}
        return _ids_in_json(content["model"]["vocab"]) | added
    if not all(type(token) is int for token in content.values()):
        raise InputError("each id must be a whole number")
    ids = {token: text for text, token in content.items()}
    if len(ids) < len(content):
        raise InputError("two tokens have the same id")
    return ids


def read_vocabulary(path: Path) -> tuple[str, ...]:
    """Return the tokens by id, from a JSON file or from text that lists them in order."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(
            f"{path}: larger than {MAX_FILE_BYTES:,} bytes, the limit for a vocabulary"
        )
    text = read_text(path).strip()
    if not re.match(r'[\[{]\s*"', text):
        return tuple(re.findall(r"\(\s*\d+\s*,\s*\d+\s*\)|\S+", text))
    try:
        ids = _ids_in_json(json.loads(text))
        if not all(type(k) is int and 0 <= k < 2**22 and type(t) is str for k, t in ids.items()):
            raise InputError("each token must be text, and each id a whole number")
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{path}: not a list of tokens, or a table of ids ({error})") from None
    return tuple(ids.get(token, "") for token in range(max(ids) + 1))


def vocabulary_of(spec: TokeniserSpec, width: int) -> tuple[str, ...]:
    """Return the tokens by id that a spec stands for, in a model that has ``width`` ids."""
    if spec.is_text:
        raise InputError(f"{spec} is a prompt template, for a language model of transformers")
    if spec.vocabulary == "indexed":
        return indexed()
    if spec.vocabulary == "uniform":
        return TOKENS[:width]
    if spec.vocabulary == "modular":
        return modular()
    if spec.vocabulary != "rasterized":
        return read_vocabulary(Path(spec.vocabulary))
    if spec.size is not None and not 2 <= spec.size <= MAX_SIZE:
        raise InputError(f"a vocabulary's size is from 2 to {MAX_SIZE}, not {spec.size}")
    return rasterized(spec.size or largest_grid(width))


def start_ids(spec: TokeniserSpec, tokens: tuple[str, ...], width: int) -> list[int]:
    """Return the model's id for the spec's start token, as a list that is empty if it has none."""
    if spec.start is None:
        return []
    word, known = normalise_token(spec.start), list(map(normalise_token, tokens))
    if word.isdecimal() and len(word) < 9 and int(word) < width:
        return [int(word)]
    if word not in known[:width]:
        raise InputError(f"start={spec.start} is no token or id of the model")
    return [known.index(word)]


def add_other_tokens(standard: Floats, together: Floats, best: Floats, ours_wins: Bools) -> Floats:
    """Put the model's other tokens, which have no standard id, into <PADDING>'s column.

    Their sum must not change the greedy choice. So where they outweigh the top token only together,
    they get just less than it, and the row is normalised again.

    Args:
        standard: Log-probabilities by standard id. They are changed in place, and returned.
        together: For each row, the log of the other tokens' total probability.
        best: The log-probability of its top token, of either kind.
        ours_wins: Whether that token has a standard id.
    """
    outweighed = ours_wins & (together > best - JUST_LESS)
    standard[..., PADDING] = np.where(outweighed, best - JUST_LESS, together)
    standard[outweighed] -= np.log(np.exp(standard[outweighed]).sum(axis=-1, keepdims=True))
    return standard


def _span(prompt: Prompt) -> int:
    """Return the number of positions from a prompt's first token to its last, gaps included."""
    return prompt_length(end_slot(prompt), len(prompt.path))


class Tokeniser:
    """Turns prompts into a model's ids, and the model's answers into the standard ids.

    Args:
        spec: The model's vocabulary, start token and padding.
        width: The number of ids that the model has.
        context: The most tokens that the model can read, if it has a limit.

    Raises:
        InputError: If the spec does not fit such a model.
    """

    def __init__(self, spec: TokeniserSpec, width: int, context: int | None = None) -> None:
        self.spec, self.width, self.context = spec, width, context
        if spec.cell_form:
            raise InputError(f"the tokeniser {spec} splits a cell; name it when you load the model")
        tokens = vocabulary_of(spec, width)
        self._model_ids = np.full(len(TOKENS), -1)  # by standard id; -1 where the model has none
        for token, text in enumerate(tokens[:width]):
            if (standard := ID_OF_TEXT.get(normalise_token(text))) is not None:
                if self._model_ids[standard] >= 0:
                    raise InputError(f"the tokeniser {spec} lists {text} twice")
                self._model_ids[standard] = token
        if self.size < 2 and len(tokens) > width:
            raise InputError(f"{spec} has {len(tokens):,} tokens, but the model {width:,}")
        needed = [token for token in range(vocabulary_size(2)) if token != PADDING]
        self.to_model_ids([*needed, PADDING] if spec.pad else needed)
        self.start = start_ids(spec, tokens, width)
        if context and spec.pad > context:
            raise InputError(f"pad={spec.pad} is more than the model's {context} positions")

    @cached_property
    def size(self) -> int:
        """The side of the largest grid for all of whose cells the model has tokens."""
        lacking = np.flatnonzero(self._model_ids[len(SPECIAL) :] < 0)
        return math.isqrt(lacking[0]) if len(lacking) else MAX_SIZE

    def to_model_ids(self, standard: Ints | list[int]) -> Ints:
        """Return the model's ids for standard ids, or raise ``Unreadable`` if it lacks one."""
        model_ids: Ints = self._model_ids[standard]
        if (model_ids < 0).any():
            lacking = TOKENS[np.asarray(standard)[model_ids < 0][0]]
            raise Unreadable(f"the tokeniser {self.spec} has no token {lacking}")
        return model_ids

    def prefix(self, prompt: Prompt) -> list[int]:
        """Return the model's ids that go before the list: the padding and the start token.

        A list with gaps is padded as if they were filled, so that its tokens keep their positions.
        """
        if not self.spec.pad:
            return self.start
        padding = self.spec.pad - len(self.start) - _span(prompt)
        return [int(self._model_ids[PADDING])] * padding + self.start

    def check(self, prompt: Prompt) -> None:
        """Raise an error if the prompt's grid or its length is too large for the model."""
        if prompt.size > self.size:
            raise InputError(
                f"the maze is {prompt.size}x{prompt.size}; the model reads {self.size}x{self.size}"
                f", where its vocabulary ends under the tokeniser {self.spec}"
            )
        if prompt.slots and len(prompt.slots) != len(prompt.edges) + 1:
            raise InputError(
                f"a list of {len(prompt.edges)} entries needs {len(prompt.edges) + 1} slots, with "
                f"the one at which it ends, not {len(prompt.slots)}"
            )
        tokens = prompt_length(len(prompt.edges), len(prompt.path))
        entries_end = entry_start(max(prompt.slots[:-1], default=0) + 1)
        length = len(self.prefix(prompt)) + max(tokens, _span(prompt), entries_end)
        if self.context and length > self.context:
            raise Unreadable(f"the maze needs {length} tokens; the model reads {self.context}")

    def prompt_ids(self, prompt: Prompt) -> list[int]:
        """Return the model's ids for a whole prompt, with its prefix."""
        self.check(prompt)
        return [*self.prefix(prompt), *self.to_model_ids(encode(prompt)).tolist()]

    def to_standard_columns(self, log_probs: Floats, size: int) -> Floats:
        """Reorder the last axis of the model's log-probabilities by standard id.

        The model's other tokens, which have no standard id, are summed into <PADDING>'s column.
        """
        answered_size = min(self.size, max(size, ANSWERED_SIZE))
        model_ids: Ints = self._model_ids[: vocabulary_size(answered_size)]
        is_other = np.ones(log_probs.shape[-1], dtype=bool)
        is_other[np.delete(model_ids, PADDING)] = False
        standard, others = log_probs[..., model_ids], log_probs[..., is_other]
        if others.shape[-1] == 1:
            standard[..., PADDING] = others[..., 0]
            return standard
        with np.errstate(divide="ignore"):  # the model may have no other token
            together = np.log(np.exp(others, dtype=np.float64).sum(axis=-1))
        ours_wins = ~is_other[log_probs.argmax(axis=-1)]
        return add_other_tokens(standard, together, log_probs.max(axis=-1), ours_wins)
