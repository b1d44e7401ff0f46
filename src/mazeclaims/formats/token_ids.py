"""One maze as a list of token ids, in whichever of maze-dataset's vocabularies makes it a maze."""

import re
from collections.abc import Iterator
from functools import lru_cache

from mazeclaims.errors import InputError
from mazeclaims.formats import dialects
from mazeclaims.formats.cursor import Cursor
from mazeclaims.formats.dialects import Hints, Word
from mazeclaims.mazes.descriptions import Description
from mazeclaims.mazes.lattice import MAX_SIZE
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.tokenisers import largest_grid, plain, tokens_of
from mazeclaims.mazes.vocabulary import SPECIAL, TOKENS

ANY_IDS = re.compile(r"(?:\[\s*)++\d{1,9}(?:[\s,]++\d{1,9}){8,}+[\s,]*+\]")
IDS = re.compile(r"(?:\[\s*)++(?:10[\s,]++)*+0(?:[\s,]++\d{1,9}){8,}+[\s,]*+\]")
# maze-dataset's AOTP_CTT_indexed, which spells a cell as five tokens.
INDEXED = (*SPECIAL, "(", ",", ")", *map(str, range(MAX_SIZE)))
SKIPPED = ("<PADDING>", ",", "||")


@lru_cache(maxsize=MAX_SIZE + 2)
def _built_in(description: Description) -> tuple[str, ...]:
    return tokens_of(description, len(TOKENS))


def _maze(ids: list[int], tokens: tuple[str, ...], line: int, hints: Hints) -> Prompt:
    for token in ids:
        if token >= len(tokens) or not tokens[token]:
            raise InputError(f"{token} is not the id of a maze token")
    words = [Word(text, line) for token in ids if (text := plain(tokens[token])) not in SKIPPED]
    if hints.ids and hints.ids.start and words[1:2] == [Word("<ADJLIST_START>", line)]:
        del words[0]
    prompt = dialects.translate(words, hints)
    prompt.maze()
    return prompt


def _vocabularies(
    named: Description | None, ids: list[int]
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Those that the ids could be in, other than the usual one."""
    if named and (named.vocabulary != "rasterized" or named.size):
        yield str(named), tokens_of(named, len(TOKENS))
        return
    for size in range(max(2, largest_grid(max(ids))), MAX_SIZE + 1):
        yield f"rasterized,size={size}", _built_in(Description("rasterized", size))
    if not named:
        yield "modular", _built_in(Description("modular"))
        yield "indexed", INDEXED


def read_ids(cursor: Cursor, hints: Hints) -> Prompt:
    """Ids that make a maze in the uniform vocabulary are taken to be in it."""
    line, ids = cursor.line, list(map(int, re.findall(r"\d+", cursor.take(ANY_IDS))))
    faults: list[InputError] = []
    if not hints.ids:
        try:
            return _maze(ids, TOKENS, line, hints)
        except InputError as fault:
            faults.append(fault)
    found: dict[Prompt, str] = {}
    for name, tokens in _vocabularies(hints.ids, ids):
        try:
            found.setdefault(_maze(ids, tokens, line, hints), name)
        except dialects.Unsettled:
            raise
        except InputError as fault:
            faults.append(fault)
    if len(found) > 1:
        options = " or ".join(f"--ids {name}" for name in [*found.values()][:3])
        raise InputError(f"these ids are a maze in several vocabularies; choose, as with {options}")
    if not found:
        advice = (
            "" if hints.ids else "; if they are not uniform ids, name their vocabulary with --ids"
        )
        raise InputError(f"{faults[0]}{advice}")
    return next(iter(found))
