"""Exact search on any edge list, whether or not it describes a tree."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise

from mazeclaims.mazes.lattice import Cell, Edge, EdgeList

Graph = dict[Cell, list[Cell]]
RECENT_GRAPHS = 4096  # how many lists' graphs are cached


def adjacency(edges: Iterable[Edge | None]) -> Graph:
    """Return each listed cell's neighbours. Padding, self-loops and repeated edges are skipped."""
    graph: Graph = {}
    for u, v in filter(None, edges):
        if u != v:
            beside_u, beside_v = graph.setdefault(u, []), graph.setdefault(v, [])
            if not (beside_v and v in beside_u):
                beside_u.append(v)
                beside_v.append(u)
    return graph


@lru_cache(maxsize=RECENT_GRAPHS)
def shared_adjacency(edges: EdgeList) -> Graph:
    """Return ``adjacency(edges)`` from a cache of recent lists. The caller must not change it."""
    return adjacency(edges)


def neighbours(edges: Iterable[Edge | None], cell: Cell) -> list[Cell]:
    """Return one cell's neighbours as ``adjacency`` lists them, without building the graph."""
    found = []
    for edge in edges:
        if edge and cell in edge:
            other = edge[1] if edge[0] == cell else edge[0]
            if other != cell and other not in found:
                found.append(other)
    return found


def distances(graph: Graph, start: Cell, avoid: Iterable[Cell] = ()) -> dict[Cell, int]:
    """Return the hops from ``start`` to each cell that it reaches without entering ``avoid``.

    The cells come in breadth-first order.
    """
    blocked = set(avoid)
    hops, queue = {start: 0}, [start]
    for cell in queue:
        away = hops[cell] + 1
        for neighbour in graph.get(cell, ()):
            if neighbour not in hops and neighbour not in blocked:
                hops[neighbour] = away
                queue.append(neighbour)
    return hops


def route(graph: Graph, start: Cell, target: Cell) -> tuple[Cell, ...]:
    """Return a shortest route with both of its ends, or an empty tuple if there is none."""
    away, cells = distances(graph, target), [start]
    if start not in away:
        return ()
    while cells[-1] != target:
        cells.append(min(graph[cells[-1]], key=away.__getitem__))
    return tuple(cells)


def is_shortest(graph: Graph, path: Sequence[Cell], start: Cell, target: Cell) -> bool:
    """Return whether the path is a shortest route. A graph with cycles may have several."""
    shortest = route(graph, start, target)
    if not shortest or len(path) != len(shortest) or (path[0], path[-1]) != (start, target):
        return False
    return all(v in graph.get(u, ()) for u, v in pairwise(path))
