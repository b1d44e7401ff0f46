"""Mazes as JSON objects: ours, and maze-dataset's single mazes and data sets."""

from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest
from typing import Any

import numpy as np

from mazeclaims.errors import InputError
from mazeclaims.formats.arrays import inline_rows, unwrapped
from mazeclaims.formats.fields import from_fields
from mazeclaims.mazes.lattice import MAX_SIZE, Cell, lattice_edges, name
from mazeclaims.mazes.maze import Maze, Prompt

FORMAT = 1
Record = dict[str, Any]
Rows = Callable[[Any], Iterable[Any]]  # the entries of an array, wherever it is stored
TextReader = Callable[[str], Prompt]


def _is_whole(number: Any) -> bool:
    return type(number) is int or (type(number) is float and number.is_integer())


def _cell(value: Any, role: str) -> Cell:
    pair = unwrapped(value)
    if not (isinstance(pair, list) and len(pair) == 2 and all(map(_is_whole, pair))):
        raise InputError(f"{role} must be one [row, col], not {str(value)[:40]}")
    if not all(0 <= n < MAX_SIZE for n in pair):
        raise InputError(f"{role} {str(pair)[:40]} is not on a {MAX_SIZE}x{MAX_SIZE} grid")
    return int(pair[0]), int(pair[1])


def _endpoint(record: Record, rows: Rows, keys: tuple[str, ...], place: int) -> Cell:
    """From any of its keys. A path supplies it only where there is none."""
    found = {_cell(record[key], key) for key in keys if record.get(key) is not None}
    path = record.get("solution") or record.get("path")
    if not found and path and (steps := list(rows(path))):
        found = {_cell(steps[place], "a cell of the path")}
    if len(found) != 1:
        raise InputError(f"the maze needs one {keys[0]}, but has {len(found)}")
    return found.pop()


def _from_edges(record: Record, origin: Cell, target: Cell) -> Prompt:
    edges = []
    for pair in inline_rows(record["edges"]):
        if not isinstance(pair, list) or len(pair) != 2:
            raise InputError(f"an edge must be two cells, not {str(pair)[:40]}")
        edges.append((_cell(pair[0], "an edge's end"), _cell(pair[1], "an edge's end")))
    needed = 1 + max(max(cell) for edge in [*edges, (origin, target)] for cell in edge)
    size = record.get("size", needed)
    if not _is_whole(size) or not needed <= size <= MAX_SIZE:
        raise InputError(f"size must be from {needed} to {MAX_SIZE} here, not {str(size)[:40]}")
    return Prompt(int(size), tuple(edges), origin, target)


def _from_planes(planes: list[Any], origin: Cell, target: Cell) -> Prompt:
    """Plane 0 is open downwards, and plane 1 rightwards."""
    try:
        array = np.array(planes)
    except ValueError:
        array = np.zeros(0)
    size = array.shape[-1]
    if array.shape != (2, size, size) or array.dtype.kind not in "bi" or (array >> 1).any():
        raise InputError("connection_list must be booleans of shape (2, n, n)")
    if size > MAX_SIZE:
        raise InputError(f"the maze is {size}x{size}; the limit is {MAX_SIZE}x{MAX_SIZE}")
    for cell in (origin, target):
        if max(cell) >= size:
            raise InputError(f"{name(cell)} is not on the {size}x{size} grid")
    is_open = array.tolist()
    edges = frozenset((u, v) for u, v in lattice_edges(size) if is_open[u[0] == v[0]][u[0]][u[1]])
    return Maze(size, edges, origin, target).prompt()


def from_record(record: Any, rows: Rows, from_text: TextReader) -> Prompt:
    if isinstance(record, list) and record and all(type(token) is int for token in record):
        record = str(record)
    if isinstance(record, list) and all(isinstance(word, str) for word in record):
        record = "\n".join(record)
    if isinstance(record, str):
        return from_text(record)
    if not isinstance(record, dict):
        raise InputError(f"expected a maze, found {str(record)[:40]}")
    if type(version := record.get("format")) is int and version != FORMAT:
        raise InputError(f"in format {version}, but this release reads format {FORMAT}")
    if not record.keys() & {"edges", "connection_list"}:
        if text := record.get("tokens") or record.get("ascii"):
            return from_record(text, rows, from_text)
        return from_fields(record, lambda field: from_record(field, rows, from_text))
    origin = _endpoint(record, rows, ("origin", "start_pos", "start"), 0)
    target = _endpoint(record, rows, ("target", "end_pos", "end"), -1)
    if "edges" in record:
        return _from_edges(record, origin, target)
    return _from_planes(list(rows(record["connection_list"])), origin, target)


def is_data_set(record: Record) -> bool:
    return bool(record.keys() & {"mazes", "maze_connection_lists", "maze_datasets"})


def members(record: Record, rows: Rows) -> Iterator[Any]:
    """A data set's mazes. From 100 of them, maze-dataset stores each field as one array."""
    if "maze_datasets" in record:
        for data_set in rows(record["maze_datasets"]):
            if not (isinstance(data_set, dict) and is_data_set(data_set)):
                raise InputError(f"expected a data set, found {str(data_set)[:40]}")
            yield from members(data_set, rows)
        return
    if "mazes" in record:
        yield from rows(record["mazes"])
        return
    with_ends = "maze_endpoints" in record
    fields = ["maze_endpoints"] if with_ends else ["maze_solutions", "maze_solution_lengths"]
    if missing := [field for field in fields if field not in record]:
        raise InputError(f"the data set lacks {missing[0]}")
    columns = (rows(record[field]) for field in ["maze_connection_lists", *fields])
    for planes, path, *rest in zip_longest(*columns):
        length = rest[0] if rest else 2
        if not (planes and isinstance(path, list) and type(length) is int):
            raise InputError("the data set's arrays differ in length or have the wrong shape")
        if not 0 < length <= len(path):
            raise InputError(f"a solution's length is {length}, but {len(path)} cells are stored")
        yield {"connection_list": planes, "solution": path[:length]}


def to_record(prompt: Prompt) -> Record:
    fields = {key: getattr(prompt, key) for key in ("size", "edges", "origin", "target")}
    return {"format": FORMAT, **fields, **({"path": prompt.path} if prompt.path else {})}
