"""One maze as tokens, the way people paste them: quoted, wrapped, padded or coloured."""

import html
import re
from functools import lru_cache

from mazeclaims.errors import InputError
from mazeclaims.formats import dialects
from mazeclaims.formats.cursor import Cursor, OnLine
from mazeclaims.formats.dialects import Hints, Word
from mazeclaims.formats.limits import MAZE_TOKENS
from mazeclaims.mazes import vocabulary as v
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.tokenisers import plain

# maze-dataset colours tokens for a terminal, for HTML and for LaTeX.
_COLOURS = (
    r"\x1b\[[\d;]*m"
    r"|</?span[^<>]{0,200}>|&nbsp;?"
    r"|\\colorbox\[RGB\]\{[\d\s,]*\}\{\s*\\texttt\{|\}\s*\}"
)
# What stands between tokens in a printed list, a table or a quoted mail, and what editors add.
_MARKS = r"""\\[nrt]|[\s,'"`\[\]|>\\\u2018-\u201f\u200b-\u200f\u2060\ufeff\ufffd\x1a]"""
ONE_FILLER = f"(?:{_COLOURS}|{_MARKS})"
_FILLER = re.compile(f"{ONE_FILLER}++")

_OPEN, _CLOSE = "(?:<|&lt;)", "(?:>|&gt;)"
# A line may be wrapped anywhere, so a token may hold a line break.
_TOKEN = re.compile(
    rf"{_OPEN}[\w\s\\\-\u2010-\u2015]{{1,60}}{_CLOSE}"
    r"|\([\d\s\-\ufffd]{1,30},[\d\s,\-\ufffd]{1,30}\)|;"
)
# These could be part of a title, so they count only inside a section.
_INNER_TOKEN = re.compile(rf"[():]|\+?\d{{1,9}}|(?:{'|'.join(dialects.STEP_WORDS)})\b", re.I)
_CONNECTOR = re.compile(r"<[\-\u2010-\u2015]+>")  # editors join the dashes
_WORD = re.compile(r"\S{1,30}")
_NAMES = "|".join(r"[\s\\]*".join(token[1:-1]) for token in v.SPECIAL if len(token) > 1)
OPENING = re.compile(rf"{_OPEN}\s*(?:{_NAMES})\s*{_CLOSE}", re.I)  # no title would hold one


@lru_cache(maxsize=4096)
def _spelt(text: str) -> str:
    word = plain(re.sub(r"[\ufffd\\]", "", html.unescape(text)))
    return dialects.PASSAGE if _CONNECTOR.fullmatch(word) else word


def read_tokens(cursor: Cursor, hints: Hints) -> Prompt | None:
    """Reads up to the path's end, the next maze, or other text. None if all was padding."""
    words: list[Word] = []
    inside = has_target = False
    for _ in range(MAZE_TOKENS):
        cursor.skip(_FILLER)
        while (found := cursor.peek(_TOKEN)) and _spelt(found[0]) == "<PADDING>":
            cursor.move_to(found.end())
            cursor.skip(_FILLER)
        if not (found := found or (cursor.peek(_INNER_TOKEN) if inside else None)):
            if not words or has_target or cursor.done:
                break
            raise OnLine(cursor.line, f"{cursor.take(_WORD)!r} is not a maze token")
        word = _spelt(found[0])
        if word == "<ADJLIST_START>" and words and [w.text for w in words[:2]] != [word]:
            break
        words.append(Word(word, cursor.line))
        cursor.move_to(found.end())
        if word == "<PATH_END>":
            break
        inside = word.endswith("_START>") or (inside and not word.endswith("_END>"))
        has_target = has_target or word == "<TARGET_END>"
    else:
        raise InputError(f"the maze has more than {MAZE_TOKENS:,} tokens")
    return dialects.translate(words, hints) if words else None
