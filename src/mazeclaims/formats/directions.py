"""Where a path ends that is written as directions."""

from itertools import zip_longest

from mazeclaims.mazes.lattice import Cell
from mazeclaims.mazes.search import Graph

Heading = tuple[int, int]  # the change in row and in column
CARDINAL: dict[str, Heading] = {"NORTH": (-1, 0), "EAST": (0, 1), "SOUTH": (1, 0), "WEST": (0, -1)}
RELATIVE = {"FORWARD": 0, "RIGHT": 1, "BACKWARD": 2, "LEFT": 3}  # quarter turns, clockwise
_CLOCKWISE = list(CARDINAL.values())


def moved(cell: Cell, heading: Heading) -> Cell:
    return cell[0] + heading[0], cell[1] + heading[1]


def _heading(word: str, before: Cell, here: Cell) -> Heading:
    if word in CARDINAL:
        return CARDINAL[word]
    facing = _CLOCKWISE.index((here[0] - before[0], here[1] - before[1]))
    return _CLOCKWISE[(facing + RELATIVE[word]) % 4]


def _corridor(graph: Graph, start: Cell, first: Cell) -> list[Cell]:
    """From ``start`` through ``first``, as far as the next fork or dead end."""
    cells = [start, first]
    while cells[-1] != start and len(onward := set(graph[cells[-1]]) - {cells[-2]}) == 1:
        cells.append(onward.pop())
    return cells


def ends(graph: Graph, origin: Cell, words: list[str], *, single: bool) -> set[Cell]:
    """Where the path may end; nowhere if it does not fit the maze.

    A step is one move if ``single``, and otherwise runs to the next fork. Its direction is that
    of its first move, and a path starts facing north. The last step may stop anywhere on its
    way, unless it has a distance.
    """
    turns = [word for word in words if word in CARDINAL] or [w for w in words if w in RELATIVE]
    distances = [int(word) for word in words if word.startswith("+")]
    if len(distances) not in (0, len(turns)):
        return set()
    before, here, stops = moved(origin, CARDINAL["SOUTH"]), origin, set()
    for turn, distance in zip_longest(turns, distances):
        first = moved(here, _heading(turn, before, here))
        if first not in graph.get(here, ()):
            return set()
        cells = [here, first] if single else _corridor(graph, here, first)
        if distance is not None:
            if not 0 < distance < len(cells):
                return set()
            cells = cells[: distance + 1]
        before, here = cells[-2:]
        stops = set(cells[1:]) if distance is None else {here}
    return stops
