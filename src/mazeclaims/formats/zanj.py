"""maze-dataset's .zanj: a zip of one JSON object, and of the long arrays that it refers to."""

import io
import math
import re
import zipfile
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from mazeclaims.errors import InputError
from mazeclaims.formats.arrays import inline_rows
from mazeclaims.formats.cursor import Cursor
from mazeclaims.formats.json_text import read_object
from mazeclaims.formats.limits import ITEM_CHARACTERS, UNPACKED_BYTES
from mazeclaims.formats.records import Record

MAGIC = b"PK\x03\x04"
MAIN = "__zanj__.json"
_SPACE, _BRACE = re.compile(r"\s+"), re.compile(r"\{")


def _objects(member: IO[bytes]) -> Iterator[Record]:
    cursor = Cursor(io.TextIOWrapper(member, encoding="utf-8-sig"))
    cursor.skip(_SPACE)
    while not cursor.done:
        if not cursor.peek(_BRACE):
            raise InputError(f"{member.name} must hold JSON objects")
        yield read_object(cursor)
        cursor.skip(_SPACE)


def _array_rows(member: IO[bytes]) -> Iterator[Any]:
    """Never the whole array, whose header could ask for any amount of memory."""
    newer = npy.read_magic(member) > (1, 0)
    shape, by_column, dtype = (npy.read_array_header_2_0 if newer else npy.read_array_header_1_0)(
        member
    )
    if not shape or by_column or dtype.kind not in "biu" or min(shape[1:], default=1) < 1:
        raise InputError(f"{member.name} must hold whole numbers or booleans, row by row")
    if (row_bytes := math.prod(shape[1:]) * dtype.itemsize) > ITEM_CHARACTERS // 16:
        raise InputError(f"{member.name} has the shape {shape}, which is too large for mazes")
    for _ in range(shape[0]):
        if len(row := member.read(row_bytes)) < row_bytes:
            raise InputError(f"{member.name} is cut off")
        yield np.frombuffer(row, dtype).reshape(shape[1:]).tolist()


class Archive:
    """Nothing is unpacked to disk, and nothing is unpickled."""

    def __init__(self, file: IO[bytes]) -> None:
        try:
            self._zip = zipfile.ZipFile(file)
        except Exception as error:
            raise InputError(f"the archive is damaged or cut off ({error})") from None
        if sum(member.file_size for member in self._zip.infolist()) > UNPACKED_BYTES:
            raise InputError(f"the archive unpacks to more than {UNPACKED_BYTES:,} bytes")
        if MAIN not in self._zip.namelist():
            raise InputError(f"a zip archive without {MAIN}, so not a .zanj data set")
        self.main: Record = next(self._member(MAIN), {})

    def _member(self, name: str) -> Iterator[Any]:
        try:
            with self._zip.open(name) as member:
                yield from _array_rows(member) if name.endswith(".npy") else _objects(member)
        except InputError as error:
            raise InputError(str(error)) from None  # without a line, which would be the member's
        except Exception as error:  # zipfile, its codecs and NumPy share no narrower class
            raise InputError(f"{name} in the archive is missing or damaged ({error})") from None

    def rows(self, array: Any) -> Iterator[Any]:
        if isinstance(array, dict) and "$ref" in array:
            return self._member(str(array["$ref"]))
        return iter(inline_rows(array))
