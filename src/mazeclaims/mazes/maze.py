"""A maze, and the prompt that describes one to a solver."""

from dataclasses import dataclass

from mazeclaims._util.errors import InputError
from mazeclaims.mazes.drawing import to_svg
from mazeclaims.mazes.lattice import Cell, Edge, cell_name, flip_some, manhattan, undirected
from mazeclaims.mazes.rng import Stream
from mazeclaims.mazes.search import adjacency, distances, is_shortest, route


@dataclass(frozen=True)
class Maze:
    """A maze: passages on a square grid, with a route from an origin to a target.

    A maze may have cycles. A ``Prompt`` describes one to a solver.

    Args:
        size: The side of the grid.
        edges: The passages. Each is a pair of ``(row, col)`` cells, with the smaller cell first.
        origin: The cell where the path starts.
        target: The cell where the path ends.

    Raises:
        InputError: If an edge joins cells that are not neighbours, or no route joins the endpoints.

    Example:
        >>> edges = frozenset({((0, 0), (0, 1)), ((0, 1), (1, 1))})
        >>> Maze(2, edges, origin=(0, 0), target=(1, 1)).shortest_path()
        ((0, 0), (0, 1), (1, 1))
    """

    size: int
    edges: frozenset[Edge]
    origin: Cell
    target: Cell

    def __post_init__(self) -> None:
        for u, v in sorted(self.edges):
            if manhattan(u, v) != 1:
                raise InputError(
                    f"{cell_name(u)} and {cell_name(v)} are joined but are not grid neighbours"
                )
        if self.origin not in distances(adjacency(self.edges), self.target):
            raise InputError(f"no route from {cell_name(self.origin)} to {cell_name(self.target)}")

    def prompt(self) -> "Prompt":
        """Describe the maze to a solver.

        Returns:
            A prompt with an empty path. Its edges are shuffled, as in training, and equal mazes get
            the same order.
        """
        edges = sorted(self.edges)
        listed = flip_some(Stream("order", str(edges)).shuffled(edges), Stream("flips", str(edges)))
        return Prompt(self.size, tuple(listed), self.origin, self.target)

    def _repr_svg_(self) -> str:
        return self.prompt()._repr_svg_()

    def shortest_path(self) -> tuple[Cell, ...]:
        """Solve the maze.

        Returns:
            The cells of a shortest path, from the origin to the target, with both included.
        """
        return route(adjacency(sorted(self.edges)), self.origin, self.target)

    def is_solved_by(self, path: tuple[Cell, ...]) -> bool:
        """Return whether the path is a shortest one from the origin to the target."""
        return is_shortest(adjacency(self.edges), path, self.origin, self.target)


class _KeepsHash:
    """Gives a dataclass with slots a place for its hash, which is neither a field nor pickled."""

    __slots__ = ("_hash",)
    _hash: int


@dataclass(frozen=True, slots=True)
class Prompt(_KeepsHash):
    """What a solver reads: an ordered edge list, the endpoints, and the path so far.

    Experiments break lists on purpose, so nothing is checked here.

    Args:
        size: The side of the grid.
        edges: The list's entries, in order. Each is a pair of ``(row, col)`` cells, or None for an
            entry of padding tokens.
        origin: The cell where the path starts.
        target: The cell where the path should end.
        path: The cells that have been written so far, from the origin on.
        slots: The slot of each entry, followed by the slot at which the list ends. A network takes
            its token positions from them, so an edit can change the list's length without moving
            any other token. By default the entries fill the slots from 0 in order.

    Example:
        >>> prompt = Prompt(2, (((0, 1), (0, 0)),), origin=(0, 0), target=(0, 1))
        >>> prompt.then((0, 0)).path
        ((0, 0),)
    """

    size: int
    edges: tuple[Edge | None, ...]
    origin: Cell
    target: Cell
    path: tuple[Cell, ...] = ()
    slots: tuple[int, ...] = ()

    def __hash__(self) -> int:
        """Hash the list only once, since a prompt is looked up in many caches."""
        number: int | None = getattr(self, "_hash", None)
        if number is None:
            number = hash((self.edges, self.target, self.path, self.slots))
            object.__setattr__(self, "_hash", number)
        return number

    def maze(self) -> Maze:
        """Forget the list's order and the path.

        Returns:
            The maze that the list describes.

        Raises:
            InputError: If the list is broken, and describes no maze with a route to the target.
        """
        edges = frozenset(undirected(edge) for edge in self.edges if edge)
        return Maze(self.size, edges, self.origin, self.target)

    def then(self, *cells: Cell) -> "Prompt":
        """Return the same prompt, with these cells added to its path."""
        path = self.path + cells
        return Prompt(self.size, self.edges, self.origin, self.target, path, self.slots)

    def _repr_svg_(self) -> str:
        return to_svg(self, self.path)
