"""A tokeniser as a user writes it, such as ``rasterized,size=6,start``. Standard library only."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mazeclaims.errors import InputError

NAMES = ("uniform", "rasterized", "modular")
GRAMMAR = "uniform, rasterized, modular or a file of tokens, then any of ,size=N ,start ,pad=N"
USUAL_START = "<ADJLIST_START>"  # maze-transformer repeats it
_OPTION = re.compile(r",\s*(?:(size|pad)\s*=\s*(\d{1,6})|start(?:\s*=\s*([^,\s]+))?)\s*\Z")


def located(name: str, folder: Path) -> Path:
    """As in a shell, ``~nobody`` stays as it is, where ``Path.expanduser`` would raise."""
    return folder / os.path.expanduser(name)  # noqa: PTH111


@dataclass(frozen=True)
class Description:
    vocabulary: str = "uniform"  # one of NAMES, or a file
    size: int | None = None  # of the grid that a rasterized vocabulary was made for
    start: str | None = None  # a token or an id that goes before each prompt
    pad: int = 0  # shorter prompts are padded on the left to this length

    @classmethod
    def parse(cls, text: str, folder: Path = Path()) -> "Description":
        """A file is sought from ``folder``."""
        rest = text.strip()
        options: dict[str, Any] = {}
        while found := _OPTION.search(rest):
            key, number, start = found.groups()
            options |= {key: int(number)} if key else {"start": start or USUAL_START}
            rest = rest[: found.start()].rstrip()
        if rest.lower() in NAMES:
            rest = rest.lower()
        elif (path := located(rest, folder)).is_file():
            rest = str(path.resolve())
        else:
            raise InputError(f"{text!r} is not a tokeniser; write {GRAMMAR}")
        if "size" in options and rest != "rasterized":
            raise InputError(f"{text!r}: size goes with rasterized alone")
        return cls(rest, **options)

    def __str__(self) -> str:
        start = "start" if self.start == USUAL_START else f"start={self.start}"
        options = {f"size={self.size}": self.size, start: self.start, f"pad={self.pad}": self.pad}
        return ",".join([self.vocabulary, *(text for text, given in options.items() if given)])
