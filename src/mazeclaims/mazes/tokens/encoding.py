"""Prompts to token ids and text, and back. ``layout`` shows the order of the tokens."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from mazeclaims._util.errors import InputError
from mazeclaims.mazes.lattice import MAX_SIZE, Cell, Edge
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Ints
from mazeclaims.mazes.tokens import vocabulary as v
from mazeclaims.mazes.tokens.layout import ENTRY_LENGTH
from mazeclaims.mazes.tokens.vocabulary import CELL_OF, ID_OF, ID_OF_TEXT, TOKENS, normalise_token

# A token in text: <anything>, (anything), or a run of other characters without quotes.
_TOKEN = re.compile(r"<[^<>]*>|\([^()]*\)|[^\s<(\"']+")
_PADDING_ENTRY = (v.PADDING,) * ENTRY_LENGTH


class _EntryCharacters(dict[Edge | None, str]):
    """The tokens of each entry, filled in on demand. It is twice as quick as a cached call."""

    def __missing__(self, edge: Edge) -> str:
        self[edge] = _characters(ID_OF[edge[0]], v.CONNECTOR, ID_OF[edge[1]], v.SEPARATOR)
        return self[edge]


def _characters(*tokens: int) -> str:
    return "".join(map(chr, tokens))


_ENTRY_CHARACTERS = _EntryCharacters({None: _characters(*_PADDING_ENTRY)})
_CELL_CHARACTERS = {cell: chr(token) for cell, token in ID_OF.items()}
_LIST = _characters(v.LIST_START), _characters(v.LIST_END)
_BEFORE_ORIGIN = _characters(v.ORIGIN_START)
_BEFORE_TARGET = _characters(v.ORIGIN_END, v.TARGET_START)
_BEFORE_PATH = _characters(v.TARGET_END, v.PATH_START)


def packed_list(edges: Iterable[Edge | None]) -> str:
    """Return ``list_tokens`` as a string, with one character for each id.

    Python joins and sorts strings, and NumPy reads them, far faster than lists of integers.
    """
    return "".join(map(_ENTRY_CHARACTERS.__getitem__, edges)).join(_LIST)


def packed_question(prompt: Prompt) -> str:
    """Return ``question_tokens`` as a string, with one character for each id."""
    origin, target = _CELL_CHARACTERS[prompt.origin], _CELL_CHARACTERS[prompt.target]
    path = "".join(map(_CELL_CHARACTERS.__getitem__, prompt.path))
    return f"{_BEFORE_ORIGIN}{origin}{_BEFORE_TARGET}{target}{_BEFORE_PATH}{path}"


def list_tokens(edges: Iterable[Edge | None]) -> list[int]:
    """Return the token ids of an edge list, from <ADJLIST_START> to <ADJLIST_END>."""
    return list(map(ord, packed_list(edges)))


def question_tokens(prompt: Prompt) -> list[int]:
    """Return the token ids that follow the list: the question, and the path so far."""
    return list(map(ord, packed_question(prompt)))


def encode(prompt: Prompt, *, finished: bool = False) -> list[int]:
    """Return a prompt's token ids, in the standard vocabulary.

    Args:
        prompt: The prompt. Its list may be broken.
        finished: Whether to close the path with <PATH_END>.

    Returns:
        The ids of the list, the question and the path.

    Example:
        >>> encode(Prompt(2, (((0, 0), (0, 1)),), origin=(0, 0), target=(0, 1)))
        [0, 11, 8, 12, 9, 1, 4, 11, 5, 2, 12, 3, 6]
    """
    tokens = list_tokens(prompt.edges) + question_tokens(prompt)
    return [*tokens, v.PATH_END] if finished else tokens


def list_array(ends: Ints) -> Ints:
    """Return ``list_tokens`` for many lists, given their cells' ids as (maze, edge, end)."""
    entries = np.broadcast_arrays(ends[..., 0], v.CONNECTOR, ends[..., 1], v.SEPARATOR)
    tokens = np.pad(np.stack(entries, axis=2).reshape(len(ends), -1), ((0, 0), (1, 1)))
    tokens[:, [0, -1]] = v.LIST_START, v.LIST_END
    return tokens


def to_text(tokens: Iterable[int]) -> str:
    """Return the tokens' strings, separated by spaces."""
    return " ".join(TOKENS[token] for token in tokens)


def token_id(word: str) -> int:
    """Return the id of a token's string, whatever its letter case and spaces."""
    key = normalise_token(word)
    if key in ID_OF_TEXT:
        return ID_OF_TEXT[key]
    if re.fullmatch(r"\(-?\d+,-?\d+\)", key):
        raise InputError(f"{key} is not on a {MAX_SIZE}x{MAX_SIZE} grid")
    raise InputError(f"{word[:30]!r} is not a maze token")


class MisplacedToken(InputError):
    """A token sequence breaks the grammar of a prompt at the index ``place``."""

    def __init__(self, place: int, cause: str) -> None:
        super().__init__(cause)
        self.place = place


class _Reader:
    """A cursor over token ids, with a method for each part of a prompt's grammar."""

    def __init__(self, tokens: Sequence[int]) -> None:
        self.tokens, self.place = tokens, 0

    def peek(self) -> int | None:
        return self.tokens[self.place] if self.place < len(self.tokens) else None

    def skip(self, token: int) -> bool:
        """Step over the next token if it is this one, and return whether it was."""
        found = self.peek() == token
        self.place += found
        return found

    def refusal(self, wanted: str) -> InputError:
        """Return the error that says what was expected at the cursor."""
        if (token := self.peek()) is None:
            return MisplacedToken(
                self.place, f"cut off after token {self.place}: expected {wanted}"
            )
        found = TOKENS[token] if 0 <= token < len(TOKENS) else f"the unknown id {token}"
        return MisplacedToken(
            self.place, f"token {self.place + 1}: expected {wanted}, found {found}"
        )

    def expect(self, token: int) -> None:
        if not self.skip(token):
            raise self.refusal(TOKENS[token])

    def cell(self, wanted: str) -> Cell:
        if self.peek() not in CELL_OF:
            raise self.refusal(wanted)
        self.place += 1
        return CELL_OF[self.tokens[self.place - 1]]

    def entry(self) -> Edge | None:
        if tuple(self.tokens[self.place : self.place + ENTRY_LENGTH]) == _PADDING_ENTRY:
            self.place += ENTRY_LENGTH
            return None
        first = self.cell("a cell or <ADJLIST_END>")
        self.expect(v.CONNECTOR)
        second = self.cell("a cell")
        self.expect(v.SEPARATOR)
        return first, second

    def endpoint(self, start: int, end: int, role: str) -> Cell:
        self.expect(start)
        cell = self.cell(f"the {role} cell")
        closed = self.skip(end)
        if self.peek() == start or (not closed and self.peek() in CELL_OF):
            raise self.refusal(f"only one {role}")
        if not closed:
            raise self.refusal(TOKENS[end])
        return cell


def decode(tokens: Sequence[int]) -> Prompt:
    """Return the prompt that these ids spell, on the smallest grid that holds its cells.

    The path is optional. ``MisplacedToken`` is raised if the ids do not form a prompt.
    """
    reader = _Reader(tokens)
    # maze-transformer's batches are padded on the left and repeat the opening token.
    while reader.skip(v.PADDING):
        pass
    reader.expect(v.LIST_START)
    reader.skip(v.LIST_START)
    edges, path = [], []
    while not reader.skip(v.LIST_END):
        edges.append(reader.entry())
    origin = reader.endpoint(v.ORIGIN_START, v.ORIGIN_END, "origin")
    target = reader.endpoint(v.TARGET_START, v.TARGET_END, "target")
    if reader.skip(v.PATH_START):
        while reader.peek() in CELL_OF:
            path.append(reader.cell("a cell"))
        reader.skip(v.PATH_END)
    while reader.skip(v.PADDING):
        pass
    if reader.peek() is not None:
        raise reader.refusal("the path or the end of the maze")
    size = 1 + max(max(CELL_OF[token]) for token in tokens if token in CELL_OF)
    return Prompt(size, tuple(edges), origin, target, tuple(path))


def from_text(text: str) -> Prompt:
    """Return the prompt that ``to_text`` wrote, even if its list is broken.

    The ``formats`` package reads the looser text that people paste.
    """
    return decode(list(map(token_id, _TOKEN.findall(text))))
