"""Other numberings of the maze tokens, and what goes before a prompt. docs/own-models.md."""

import json
import math
import re
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from mazeclaims.errors import InputError, Unreadable
from mazeclaims.mazes.descriptions import Description
from mazeclaims.mazes.lattice import MAX_SIZE, cells, name
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Floats, Ints
from mazeclaims.mazes.tokens import encode
from mazeclaims.mazes.vocabulary import PADDING, SPECIAL, TOKENS, vocabulary_size
from mazeclaims.storage import read_text

FILE_BYTES = 2**26
ANSWERED_SIZE = 12  # answers have a column for each cell of this grid, or of a larger maze's
MODULAR_FIRST_CELL = 1596
FRAME = 9  # the tokens of a prompt that are neither in an entry nor on the path
JUST_LESS = 1e-3  # nats
_OUR_ID = {text: token for token, text in enumerate(TOKENS)}


def rasterized(size: int) -> tuple[str, ...]:
    """maze-dataset's ``AOTP_UT_rasterized``: the cells row by row."""
    return (*SPECIAL, *map(name, cells(size)))


def modular() -> tuple[str, ...]:
    """The 4,096 tokens of maze-dataset's ``MazeTokenizerModular``. Unused ones are left blank."""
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
    """The largest grid whose cells fit beside the special tokens in so many ids."""
    return min(MAX_SIZE, math.isqrt(max(vocabulary - len(SPECIAL), 0)))


def _ids_in_json(content: Any) -> dict[Any, Any]:
    """From a list, a table of ids, or a Hugging Face tokenizer.json."""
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
    """The tokens by id, from JSON or from plain text that lists them in order."""
    if path.stat().st_size > FILE_BYTES:
        raise InputError(f"{path}: larger than {FILE_BYTES:,} bytes, the limit for a vocabulary")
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


def plain(word: str) -> str:
    """A token without regard to letter case and spaces."""
    return "".join(word.upper().split())


def tokens_of(description: Description, width: int) -> tuple[str, ...]:
    """By id, for a model with ``width`` of them."""
    if description.vocabulary == "uniform":
        return TOKENS[:width]
    if description.vocabulary == "modular":
        return modular()
    if description.vocabulary != "rasterized":
        return read_vocabulary(Path(description.vocabulary))
    if description.size is not None and not 2 <= description.size <= MAX_SIZE:
        raise InputError(f"a vocabulary's size is from 2 to {MAX_SIZE}, not {description.size}")
    return rasterized(description.size or largest_grid(width))


def _span(prompt: Prompt) -> int:
    """The positions from a prompt's first token to its last."""
    entries = prompt.slots[-1] if prompt.slots else len(prompt.edges)
    return FRAME + 4 * entries + len(prompt.path)


class Tokeniser:
    """Turns prompts into a model's ids, and its answers into ours."""

    def __init__(self, description: Description, width: int, context: int | None = None) -> None:
        """The model has ``width`` ids, and reads at most ``context`` tokens."""
        self.description, self.width, self.context = description, width, context
        tokens = tokens_of(description, width)
        self._theirs = np.full(len(TOKENS), -1)  # by our id; -1 where the model lacks the token
        for token, text in enumerate(tokens[:width]):
            if (ours := _OUR_ID.get(plain(text))) is not None:
                if self._theirs[ours] >= 0:
                    raise InputError(f"the tokeniser {description} lists {text} twice")
                self._theirs[ours] = token
        if self.size < 2 and len(tokens) > width:
            raise InputError(f"{description} has {len(tokens):,} tokens, but the model {width:,}")
        needed = [token for token in range(vocabulary_size(2)) if token != PADDING]
        self.their_ids([*needed, PADDING] if description.pad else needed)
        self.start = [] if description.start is None else [self._start(tokens)]
        if context and description.pad > context:
            raise InputError(f"pad={description.pad} is more than the model's {context} positions")

    def _start(self, tokens: tuple[str, ...]) -> int:
        word, known = plain(self.description.start or ""), list(map(plain, tokens))
        if word.isdecimal() and len(word) < 9 and int(word) < self.width:
            return int(word)
        if word not in known[: self.width]:
            raise InputError(f"start={self.description.start} is no token or id of the model")
        return known.index(word)

    @cached_property
    def size(self) -> int:
        """The side of the largest grid whose cells it has."""
        lacking = np.flatnonzero(self._theirs[len(SPECIAL) :] < 0)
        return math.isqrt(lacking[0]) if len(lacking) else MAX_SIZE

    def their_ids(self, ours: Ints | list[int]) -> Ints:
        theirs: Ints = self._theirs[ours]
        if (theirs < 0).any():
            lacking = TOKENS[np.asarray(ours)[theirs < 0][0]]
            raise Unreadable(f"the tokeniser {self.description} has no token {lacking}")
        return theirs

    def prefix(self, prompt: Prompt) -> list[int]:
        """The ids that go before the list.

        A list with gaps is padded as if they were filled, so that its tokens keep their places.
        """
        if not self.description.pad:
            return self.start
        padding = self.description.pad - len(self.start) - _span(prompt)
        return [int(self._theirs[PADDING])] * padding + self.start

    def check(self, prompt: Prompt) -> None:
        if prompt.size > self.size:
            raise InputError(
                f"the maze is {prompt.size}x{prompt.size}; the model reads {self.size}x{self.size}"
                f", where its vocabulary ends under the tokeniser {self.description}"
            )
        tokens = FRAME + 4 * len(prompt.edges) + len(prompt.path)
        last_entry = 4 * max(prompt.slots[:-1], default=0) + 5
        length = len(self.prefix(prompt)) + max(tokens, _span(prompt), last_entry)
        if self.context and length > self.context:
            raise Unreadable(f"the maze needs {length} tokens; the model reads {self.context}")

    def row(self, prompt: Prompt) -> list[int]:
        """The model's ids for a prompt."""
        self.check(prompt)
        return [*self.prefix(prompt), *self.their_ids(encode(prompt)).tolist()]

    def our_columns(self, log_probs: Floats, size: int) -> Floats:
        """Reorders the last axis. Whatever is no token of ours counts as <PADDING>.

        The greedy choice is made first. Where those tokens outweigh it only together, they count
        for just less than it, and the row is normalised again.
        """
        theirs: Ints = self._theirs[: vocabulary_size(min(self.size, max(size, ANSWERED_SIZE)))]
        is_other = np.ones(log_probs.shape[-1], dtype=bool)
        is_other[np.delete(theirs, PADDING)] = False
        ours, others = log_probs[..., theirs], log_probs[..., is_other]
        if others.shape[-1] == 1:
            ours[..., PADDING] = others[..., 0]
            return ours
        with np.errstate(divide="ignore"):  # there may be no other token
            together = np.log(np.exp(others, dtype=np.float64).sum(axis=-1))
        best = log_probs.max(axis=-1)
        outweighed = ~is_other[log_probs.argmax(axis=-1)] & (together > best - JUST_LESS)
        ours[..., PADDING] = np.where(outweighed, best - JUST_LESS, together)
        ours[outweighed] -= np.log(np.exp(ours[outweighed]).sum(axis=-1, keepdims=True))
        return ours
