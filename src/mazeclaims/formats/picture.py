"""One maze as maze-dataset's ASCII picture, which ``mazes.drawing`` writes."""

import re

from mazeclaims.errors import InputError
from mazeclaims.formats.cursor import Cursor, OnLine
from mazeclaims.mazes.lattice import MAX_SIZE, Cell, lattice_edges
from mazeclaims.mazes.maze import Maze, Prompt

_MARGIN = r"""[\s>'"`,\[\]\u200b\ufeff\ufffd]*+"""
_INSIDE = r"[# \t\xa0\ufffdSEXsex]"
# A wall and then a row. The same wall above other text only underlines a title.
TOP = re.compile(rf"###++{_MARGIN}#(?=#*+[ \t\xa0\ufffdSEXsex]){_INSIDE}*#{_MARGIN}(?:#|\Z)")
ROW = re.compile(rf"#(?=[# \t]*+[SEXsex]){_INSIDE}*#[ \t]*(?=\n|\Z)")
_BETWEEN, _LINE = re.compile(_MARGIN), re.compile(r"#(?:[^\n]*#)?")
_ROW_OF_CELLS = re.compile(rf"{_MARGIN}(#[ \xa0\ufffdSEXsex]{_INSIDE}*#){_MARGIN}#")
_SYMBOLS = re.compile(r"[^# SEX]")


def _row(cursor: Cursor, width: int | None) -> str:
    cursor.skip(_BETWEEN)
    line, row = cursor.line, re.sub("[\xa0\ufffd]", " ", cursor.take(_LINE).upper())
    if not row:
        raise OnLine(line, "the picture is cut off before its bottom wall, or that has a gap")
    if strange := _SYMBOLS.search(row):
        raise OnLine(line, f"{strange[0]!r} is not one of a picture's symbols: # S E X and space")
    if width and len(row) != width:
        raise OnLine(line, f"this row of the picture is {len(row)} wide, but its top is {width}")
    return row


def _only(rows: list[str], symbol: str, role: str) -> Cell:
    places = [(y, x) for y, row in enumerate(rows) for x, c in enumerate(row) if c == symbol]
    if len(places) != 1:
        raise InputError(f"the picture needs one {role} ({symbol}), but has {len(places)}")
    ((y, x),) = places
    if y % 2 == 0 or x % 2 == 0:
        raise InputError(f"the {role} ({symbol}) stands between two cells, not on one")
    return y // 2, x // 2


def _is_whole(rows: list[str], cursor: Cursor) -> bool:
    """Whether the last row is the bottom wall. A solid wall may also run across the middle."""
    if len(rows) == 1 or rows[-1] != rows[0]:
        return False
    more = cursor.peek(_ROW_OF_CELLS)
    return not (more and len(more[1]) == len(rows[0]))


def read_picture(cursor: Cursor) -> Prompt:
    rows = [_row(cursor, None)]
    width = len(rows[0])
    if width % 2 == 0 or width > 2 * MAX_SIZE + 1:
        raise InputError(f"a picture is 2n+1 wide, for n up to {MAX_SIZE}; this one is {width}")
    while not _is_whole(rows, cursor):
        if len(rows) == 2 * MAX_SIZE + 1:
            raise OnLine(cursor.line, f"a picture is 2n+1 high, for n up to {MAX_SIZE}")
        rows.append(row := _row(cursor, width))
        walls, cells = (row[::2], "") if len(rows) % 2 else ("", row[1::2])
        if walls.strip("#") or "#" in cells:
            raise OnLine(cursor.line, "walls must meet at every corner, and stand on no cell")
    size = max(width, len(rows)) // 2
    rows = [row.ljust(2 * size + 1, "#") for row in rows + [""] * (2 * size + 1 - len(rows))]
    edges = [
        (u, v) for u, v in lattice_edges(size) if rows[u[0] + v[0] + 1][u[1] + v[1] + 1] != "#"
    ]
    origin, target = _only(rows, "S", "origin"), _only(rows, "E", "target")
    return Maze(size, frozenset(edges), origin, target).prompt()
