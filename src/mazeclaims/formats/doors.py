"""Pictures that are entered through the outer wall, as other maze programs draw them."""

import re

from mazeclaims.errors import InputError
from mazeclaims.formats.cursor import Cursor

_BLOCK = re.compile(r"#[# SEX]+#[ \t]*(?:\n[>\t# SEX]*+(?=\n|\Z))++", re.I)
_WALL_ROW = re.compile(r"#(?:[# SEX]#)++")
_CELL_ROW = re.compile(r"[# SEX](?:[ SEX][# SEX])++")
_FEWEST_ROWS = 5  # fewer are more likely a frame around a title
_MARGIN = "> \t"
_ADVICE = "close that wall, and put S and E on cells inside it"


def _rows(lines: list[str]) -> list[str]:
    """As far as the lines are shaped like a picture, and no further than a solid wall."""
    rows = [lines[0].strip()]
    width = len(rows[0])
    for cell_line, wall_line in zip(lines[1::2], lines[2::2], strict=False):
        cells, walls = cell_line.strip(_MARGIN), wall_line.strip(_MARGIN)
        if 0 < len(cells) < width:  # a gap in a side wall looks like part of the margin
            cells = cell_line[wall_line.find("#") :].rstrip().ljust(width)
        shaped = _CELL_ROW.fullmatch(cells) and _WALL_ROW.fullmatch(walls)
        if not (shaped and len(cells) == len(walls) == width):
            break
        rows += [cells, walls]
        if not walls.strip("#"):
            break
    return rows


def refuse_doors(cursor: Cursor) -> None:
    """Names the cause if such a picture starts here. Our mazes have their ends on cells."""
    if not (block := cursor.peek(_BLOCK)):
        return
    rows = _rows(block[0].upper().split("\n"))
    if len(rows) < _FEWEST_ROWS:
        return
    top, *inner, bottom = rows
    sides = "".join(row[0] + row[-1] for row in inner)
    if ends := [end for end in "SE" if end in top + sides + bottom]:
        which = "ends (S and E) are" if len(ends) == 2 else f"end {ends[0]} is"
        raise InputError(f"the picture's {which} in the outer wall; {_ADVICE}")
    # A gap at the bottom alone cannot be told from a picture that is cut off.
    if (top + sides).strip("#"):
        raise InputError(f"the picture's outer wall has a gap; {_ADVICE}")
