"""Small changes of a junction that leave a valid maze.

The search for counterexamples explores with ``mutate``, and shrinks what it finds with
``simplifications``.
"""

from collections.abc import Iterator
from dataclasses import replace

from mazeclaims.mazes.edits import with_list
from mazeclaims.mazes.junctions import Junction, junction_at
from mazeclaims.mazes.lattice import Cell, Edge, cells, grid_neighbours, undirected
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Stream
from mazeclaims.mazes.search import adjacency, route


def _junction_in(prompt: Prompt, cell: Cell) -> Junction | None:
    """Return the junction at this cell, or None if the cell is not one.

    The cell must have degree 3, and lie on the path after the origin with two or more edges to go.
    """
    graph = adjacency(prompt.edges)
    path = route(graph, prompt.origin, prompt.target)
    if cell not in path[1:-2] or len(graph[cell]) != 3:
        return None
    return junction_at(replace(prompt, path=path), path.index(cell))


def _move_passage(item: Junction, rng: Stream) -> Prompt:
    """Open a random wall, and close a random passage of the cycle that this makes."""
    edges, size = item.edges, item.prompt.size
    u = rng.choice(cells(size))
    v = rng.choice(grid_neighbours(size, u))
    cycle = route(adjacency(edges), u, v)
    step = rng.choice(range(len(cycle) - 1))
    edges[item.slot(cycle[step], cycle[step + 1])] = u, v
    return with_list(item, edges)


def _exchange_entries(item: Junction, rng: Stream) -> Prompt:
    """Exchange two random entries of the list, and reverse one of them."""
    edges = item.edges
    first, second = (rng.choice(range(len(edges))) for _ in range(2))
    edges[second], edges[first] = edges[first], edges[second][::-1]
    return with_list(item, edges)


def _move_endpoint(item: Junction, rng: Stream) -> Prompt:
    """Move the origin or the target to a random cell."""
    cell = rng.choice(cells(item.prompt.size))
    return rng.choice([replace(item.prompt, origin=cell), replace(item.prompt, target=cell)])


def mutate(item: Junction, rng: Stream) -> Junction | None:
    """Change the maze, the order of its list or an endpoint at random.

    Return None if the junction's cell is no longer a junction afterwards.
    """
    change = rng.choice([_move_passage, _move_passage, _exchange_entries, _move_endpoint])
    return _junction_in(change(item, rng), item.cell)


def _sorted_edges(item: Junction) -> list[Edge]:
    return sorted(map(undirected, item.edges))


def complexity(item: Junction) -> tuple[int, int, int]:
    """Return a key by which simpler junctions sort first.

    It counts the chain's edges, the path's cells, and the entries that differ from the sorted list.
    """
    misplaced = sum(a != b for a, b in zip(item.edges, _sorted_edges(item), strict=True))
    return item.length, len(item.prompt.path), misplaced


def simplifications(item: Junction) -> Iterator[Junction]:
    """Yield simpler junctions: with a nearer target, a later origin, or a more sorted list."""
    prompts = [replace(item.prompt, target=cell) for cell in item.route[2:-1]]
    prompts += [replace(item.prompt, origin=cell) for cell in item.prompt.path[1:-1]]
    prompts.append(with_list(item, _sorted_edges(item)))
    for slot, edge in enumerate(_sorted_edges(item)):
        edges = item.edges
        edges[item.slot(*edge)] = edges[slot]
        edges[slot] = edge
        prompts.append(with_list(item, edges))
    found = filter(None, (_junction_in(prompt, item.cell) for prompt in prompts))
    return (other for other in found if complexity(other) < complexity(item))
