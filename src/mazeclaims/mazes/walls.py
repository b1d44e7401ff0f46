"""Pairs of solved prompts that differ in one entry of the list, and so in their path.

Each starts from a tree in which opening one wall would shorten the path.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

from mazeclaims.mazes.lattice import Edge, flip_some, manhattan
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Stream
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.search import adjacency

# remove: the shortcut is opened, in the entry of a dead end that is off the path
# add: the reverse, so that a wall goes up across the shortcut
# move: the shortcut is opened in the entry of a passage that it cuts off, which leaves a tree
Change = Literal["remove", "add", "move"]


@dataclass(frozen=True)
class WallEdit:
    before: Prompt
    after: Prompt
    slot: int

    @property
    def entries(self) -> tuple[Edge, Edge]:
        old, new = self.before.edges[self.slot], self.after.edges[self.slot]
        assert old and new
        return old, new


def _edits(tree: Prompt, rng: Stream) -> dict[Change, WallEdit] | None:
    path, graph = tree.path, adjacency(tree.edges)
    edges = [edge for edge in tree.edges if edge]
    shortcuts = [
        (i, j)
        for i, j in combinations(range(len(path)), 2)
        if j > i + 1 and manhattan(path[i], path[j]) == 1
    ]
    spare = [
        slot
        for slot, edge in enumerate(edges)
        if set(path).isdisjoint(edge) and min(len(graph[cell]) for cell in edge) == 1
    ]
    if not (shortcuts and spare):
        return None
    i, j = rng.choice(shortcuts)
    (shortcut,) = flip_some([(path[i], path[j])], rng)
    bypassed = [slot for slot, edge in enumerate(edges) if set(edge) <= set(path[i : j + 1])]

    def opened(slot: int) -> WallEdit:
        listed = (*edges[:slot], shortcut, *edges[slot + 1 :])
        return WallEdit(tree, replace(tree, edges=listed, path=path[: i + 1] + path[j:]), slot)

    removed = opened(rng.choice(spare))
    added = WallEdit(removed.after, tree, removed.slot)
    return {"remove": removed, "add": added, "move": opened(rng.choice(bypassed))}


def wall_edits(mazes: Mazes) -> Iterator[dict[Change, WallEdit] | None]:
    """For each maze its three edits, or None if it allows none."""
    rng = mazes.stream("walls")
    return (_edits(tree, rng) for tree in mazes.draws("walls"))
