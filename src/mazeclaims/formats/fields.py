"""A maze inside a record of someone's own design, such as a row of a fine-tuning set.

The keys could be anything, so the maze is told from the content.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from mazeclaims.errors import InputError
from mazeclaims.formats.token_text import OPENING
from mazeclaims.mazes.maze import Prompt

MAZE_KEYS = ("edges", "connection_list", "tokens", "ascii")
ID_KEYS = ("input_ids", "token_ids", "ids")  # a list of numbers does not show what it is
_LIST_START = re.compile(r"(?:<|&lt;)\s*ADJLIST\\?_START\s*(?:>|&gt;)", re.I)
_PICTURE = re.compile(r"(?:^[# \tSEX]{3,}+\r?(?:\n|\Z)){3}", re.I | re.M)


def _fields(value: Any, place: str = "") -> Iterator[tuple[str, Any]]:
    """Each text, and each object with a maze's keys, with its place, as in messages[0].content."""
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, list) and all(isinstance(word, str) for word in value):
        yield place, "\n".join(value)
    elif isinstance(value, list):
        for number, item in enumerate(value):
            yield from _fields(item, f"{place}[{number}]")
    elif isinstance(value, dict) and any(value.get(key) for key in MAZE_KEYS):
        yield place, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _fields(item, f"{place}.{key[:30]}" if place else key[:30])


def _candidates(record: dict[str, Any], fields: dict[str, Any]) -> list[tuple[str, Any]]:
    """The fields that hold a maze. Pictures come last, since they have no order of edges."""
    ordered, pictures = [], []
    for place, value in fields.items():
        if isinstance(value, dict) or _LIST_START.search(value):
            ordered.append((place, value))
        elif _PICTURE.search(value):
            pictures.append((place, value))
    ids = [(key, record[key]) for key in ID_KEYS if record.get(key)]
    return (ordered or ids) + pictures


def _with_completion(value: Any, fields: dict[str, Any], read: Callable[[Any], Prompt]) -> Prompt:
    """A prompt may leave the target to its completion. Otherwise that is set aside."""
    try:
        return read(value)
    except InputError:
        texts = (text for text in fields.values() if isinstance(text, str))
        completions = [t for t in texts if OPENING.search(t) and not _LIST_START.search(t)]
        if not isinstance(value, str) or len(completions) != 1:
            raise
        return read(f"{value} {completions[0]}")


def from_fields(record: dict[str, Any], read: Callable[[Any], Prompt]) -> Prompt:
    fields = dict(_fields(record))
    if not (candidates := _candidates(record, fields)):
        raise InputError(
            f"a maze needs one of the keys {', '.join(MAZE_KEYS)} and {ID_KEYS[0]}, "
            "or tokens or a picture under any other"
        )
    prompts = {}
    for place, value in candidates:
        try:
            prompts[place] = _with_completion(value, fields, read)
        except InputError as error:
            raise InputError(f"in {place}, {error}") from None
        first_place, prompt = next(iter(prompts.items()))
        if prompts[place].maze() != prompt.maze():
            raise InputError(
                f"{first_place} and {place} hold different mazes; "
                "give each an object of its own, or list them under the key mazes"
            )
    return prompt
