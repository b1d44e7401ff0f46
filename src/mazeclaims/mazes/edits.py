"""Edits of a junction's edge list, with which experiments find out what a solver relies on.

``junctions`` explains the words *chain*, *true branch* and *dead branch*. A *slot* is a place in
the list. A cell's *degree* is the number of times that the list names it.

Most edits return a ``Prompt``, which may no longer describe a maze. Those that return a
``Junction`` leave a tree whose right answer is known. Entries that an edit does not touch keep
their order and orientation. To add an edit, change ``junction.edges`` and call ``with_list``.

The sections below are:

1. The same graph, written differently.
2. Deleting, replacing and adding entries.
3. Another spanning tree.
4. Breaking the routes, with or without the degrees.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Literal

import numpy as np

from mazeclaims.mazes.junctions import Branch, Junction, NaturalJunctions, junction_at
from mazeclaims.mazes.lattice import (
    Cell,
    Edge,
    EdgeList,
    cells,
    flip_some,
    grid_neighbours,
    lattice_edges,
    manhattan,
    neighbour_table,
    symmetry,
    undirected,
)
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Bools, Stream
from mazeclaims.mazes.search import RECENT_GRAPHS, distances, shared_adjacency
from mazeclaims.mazes.trees import first_moves

Swap = Literal["none", "chain", "onward", "others", "all"]  # see `swap_first_cells`
Scramble = Literal["random", "preserve", "disrupt"]  # see `scramble_edges`


def with_list(junction: Junction, edges: Iterable[Edge | None]) -> Prompt:
    """Return the junction's prompt with another edge list.

    Args:
        junction: The junction, whose origin, target and path are kept.
        edges: The new list, in order. It need not describe a maze. None is an entry of padding.

    Returns:
        The edited prompt. The junction itself is unchanged.

    Example:
        >>> from mazeclaims.mazes.junctions import junctions
        >>> from mazeclaims.mazes.samples import Mazes
        >>> junction = next(junctions(Mazes()))
        >>> backwards = with_list(junction, junction.edges[::-1])
        >>> backwards.edges[0] == junction.edges[-1]
        True
    """
    old = junction.prompt
    return Prompt(old.size, tuple(edges), old.origin, old.target, old.path, old.slots)


def _with_entry(junction: Junction, slot: int, edge: Edge) -> Prompt:
    """Return the junction's prompt with another edge in one slot."""
    edges = junction.edges
    edges[slot] = edge
    return with_list(junction, edges)


@lru_cache(maxsize=RECENT_GRAPHS)
def _walls(prompt: Prompt) -> Sequence[Edge]:
    """Return the edges of the grid that the prompt does not list."""
    listed = set(prompt.edges)
    grid = lattice_edges(prompt.size)
    return [edge for edge in grid if edge not in listed and edge[::-1] not in listed]


@lru_cache(maxsize=RECENT_GRAPHS)
def _hops_from(cell: Cell, edges: EdgeList) -> Mapping[Cell, int]:
    """Return the hops from a cell to all others. Many edits of one list need the same ones."""
    return distances(shared_adjacency(edges), cell)


def _slots_off_junction(junction: Junction) -> list[int]:
    """Return the slots that an edit can change without changing the junction's legal moves."""
    cell = junction.cell
    return [slot for slot, edge in enumerate(junction.edges) if cell not in edge]


# 1. The same graph, written differently


def reshuffle_list(junction: Junction, rng: Stream) -> Junction:
    """Return the same maze, with a new random order and orientation of its edges."""
    edges = flip_some(rng.shuffled(junction.edges), rng)
    return Junction(with_list(junction, edges), junction.route, junction.true, junction.dead)


def reshuffle_filler(junction: Junction, rng: Stream) -> Prompt:
    """Shuffle the filler, which is every entry off the chain. The chain's entries stay in place."""
    edges, chain = junction.edges, junction.chain_slots()
    filler = [slot for slot in range(len(edges)) if slot not in chain]
    for slot, edge in zip(filler, rng.shuffled([edges[slot] for slot in filler]), strict=True):
        edges[slot] = edge
    return with_list(junction, edges)


def relabel(junction: Junction, labels: dict[Cell, Cell]) -> Junction:
    """Return the same graph, with each cell under its new label."""
    prompt = _relabel_prompt(junction.prompt, labels)
    route = tuple([labels[cell] for cell in junction.route])
    maze = junction.true.maze_edges  # which is not the prompt's list, if that has been edited
    maze = prompt.edges if maze is junction.prompt.edges else _relabel_list(maze, labels)
    true, dead = (Branch(labels[b.first], route[0], maze) for b in (junction.true, junction.dead))
    return Junction(prompt, route, true, dead)


def apply_symmetry(junction: Junction, index: int) -> Junction:
    """Rotate or reflect the whole maze. ``lattice.symmetry`` says what each index does."""
    return relabel(junction, symmetry(junction.prompt.size, index))


def permute_labels(junction: Junction, rng: Stream) -> Junction:
    """Return the same graph under random labels, so that its edges no longer follow the grid."""
    return relabel(junction, _random_labels(junction.prompt.size, rng))


def permute_prompt_labels(prompt: Prompt, rng: Stream) -> Prompt:
    """Return any prompt under random labels, as ``permute_labels`` does for a junction."""
    return _relabel_prompt(prompt, _random_labels(prompt.size, rng))


def _random_labels(size: int, rng: Stream) -> dict[Cell, Cell]:
    return dict(zip(cells(size), rng.shuffled(cells(size)), strict=True))


def _relabel_list(edges: EdgeList, labels: dict[Cell, Cell]) -> EdgeList:
    return tuple([(labels[edge[0]], labels[edge[1]]) if edge else None for edge in edges])


def _relabel_prompt(prompt: Prompt, labels: dict[Cell, Cell]) -> Prompt:
    edges, path = _relabel_list(prompt.edges, labels), tuple([labels[cell] for cell in prompt.path])
    return Prompt(prompt.size, edges, labels[prompt.origin], labels[prompt.target], path)


# 2. Deleting, replacing and adding entries


def swap_first_cells(junction: Junction, where: Swap) -> Prompt:
    """Exchange the labels of the two branches' first cells, in part of the list.

    Args:
        junction: The junction to edit.
        where: The entries to change: "none", the "chain", all "others", or "all". "onward" is the
            chain without its first edge, which leaves both moves from the junction legal.
    """
    a, b = junction.true.first, junction.dead.first
    swap, chain, every = {a: b, b: a}, junction.chain_slots(), range(len(junction.edges))
    others = [slot for slot in every if slot not in chain]
    slots = {"none": [], "chain": chain, "onward": chain[1:], "others": others, "all": every}[where]
    edges = junction.edges
    for slot in slots:
        u, v = edges[slot]
        if u in swap or v in swap:
            edges[slot] = swap.get(u, u), swap.get(v, v)
    return with_list(junction, edges)


def swap_fits_grid(junction: Junction, where: Swap) -> bool:
    """Return whether every edge still joins grid neighbours after ``swap_first_cells``."""
    if where in ("chain", "all") and manhattan(junction.dead.first, junction.route[2]) != 1:
        return False  # this settles most cases without building the list
    return all(manhattan(*edge) == 1 for edge in swap_first_cells(junction, where).edges if edge)


def slots_within(junction: Junction, hops: int) -> list[int]:
    """Return the slots of the edges whose ends are both at most ``hops`` from the junction."""
    away, listed = _hops_from(junction.cell, junction.prompt.edges), enumerate(junction.edges)
    return [slot for slot, (u, v) in listed if away[u] <= hops and away[v] <= hops]


def keep_entries(junction: Junction, slots: Collection[int]) -> Prompt:
    """Delete every entry except those in these slots."""
    return with_list(junction, [edge for slot, edge in enumerate(junction.edges) if slot in slots])


def keep_positions(junction: Junction, edited: Prompt) -> Prompt:
    """Give the tokens of an edited prompt the positions that they had in the junction's prompt.

    Deleting or adding entries would otherwise move every later token to a position at which the
    network never saw it in training. An added entry shares the slot of the entry before it.
    """
    slot_of = {edge: slot for slot, edge in enumerate(junction.prompt.edges)}
    slots, slot = [], 0
    for edge in edited.edges:
        slot = slot_of.get(edge, slot)
        slots.append(slot)
    slots.append(len(slot_of))
    return Prompt(edited.size, edited.edges, edited.origin, edited.target, edited.path, (*slots,))


def refill_from_donors(
    junction: Junction, slots: Collection[int], donors: Iterator[Prompt]
) -> Prompt:
    """Keep the entries in these slots, and fill all other slots with edges of other mazes.

    No new edge touches the junction, or repeats an edge that is already listed.
    """
    edges = junction.edges
    listed = {undirected(edges[slot]) for slot in slots}

    def usable_edges() -> Iterator[Edge]:
        for donor in donors:
            for edge in donor.edges:
                if edge and junction.cell not in edge and undirected(edge) not in listed:
                    listed.add(undirected(edge))
                    yield edge

    donated = usable_edges()
    refilled = [edge if slot in slots else next(donated) for slot, edge in enumerate(edges)]
    return with_list(junction, refilled)


def scramble_edges(junction: Junction, how: Scramble, number: int, rng: Stream) -> Prompt | None:
    """Replace some edges that do not touch the junction by edges that the maze does not have.

    Args:
        junction: The junction to edit.
        how: Which edges to replace. "random" takes any, "preserve" spares the chain, and "disrupt"
            takes the chain's edges first.
        number: How many edges to replace.
        rng: The source of the random choices.

    Returns:
        The edited prompt, or None if too few edges qualify.
    """
    edges, chain = junction.edges, junction.chain_slots()
    slots = rng.shuffled(_slots_off_junction(junction))
    if how == "preserve":
        slots = [slot for slot in slots if slot not in chain]
    elif how == "disrupt":
        slots.sort(key=lambda slot: slot not in chain)
    walls = flip_some(rng.shuffled(_walls(junction.prompt)), rng)
    if number > min(len(slots), len(walls)):
        return None
    for slot, edge in zip(slots[:number], walls, strict=False):
        edges[slot] = edge
    return with_list(junction, edges)


def add_dead_cycles(junction: Junction, most: int, rng: Stream) -> Prompt | None:
    """Open up to ``most`` walls inside the dead branch, or return None if it has no inner wall.

    The new entries go into the list at random places.
    """
    inside = [edge for edge in _walls(junction.prompt) if set(edge) <= set(junction.dead.cells)]
    edges = junction.edges
    for edge in flip_some(rng.shuffled(inside)[:most], rng):
        edges.insert(rng.choice(range(len(edges) + 1)), edge)
    return with_list(junction, edges) if inside else None


# 3. Another spanning tree


@dataclass(frozen=True)
class Rewired:
    """A junction with one chain edge moved, so that the maze is still a spanning tree.

    Attributes:
        item: The junction before the edit.
        cut: The number of chain edges between the junction and the moved edge.
        flipped: The prompt in which the target is attached to the dead branch.
        sham: The control, in which it is attached to another cell of the true branch. It is None
            if no such cell is within reach.
        far: Whether neither the old edge nor the new one touches the target or a branch's first
            cell.
    """

    item: Junction
    cut: int
    flipped: Prompt
    sham: Prompt | None
    far: bool

    @property
    def slot(self) -> int:
        """The slot of the moved edge."""
        return self.item.chain_slots()[self.cut]


def rewire_chain(junction: Junction, rng: Stream) -> Rewired | None:
    """Move a random chain edge so that the answer flips, or return None if no edge allows that."""
    graph, walls = shared_adjacency(junction.prompt.edges), _walls(junction.prompt)
    route = junction.route
    for cut in rng.shuffled(range(1, junction.length)):
        # Cutting the edge detaches the target's part of the tree. A bridge is a wall that could
        # attach it again, written with its detached end first.
        detached = distances(graph, route[cut + 1], avoid=[route[cut]])
        bridges = [
            (u, v) if u in detached else (v, u)
            for u, v in walls
            if (u in detached) != (v in detached)
        ]
        to_dead = [bridge for bridge in bridges if bridge[1] in junction.dead.cells]
        if not to_dead:
            continue
        to_true = [bridge for bridge in bridges if bridge[1] in junction.true.cells]
        chosen = flip_some([rng.choice(found) for found in (to_dead, to_true) if found], rng)
        slot = junction.chain_slots()[cut]
        flipped = _with_entry(junction, slot, chosen[0])
        sham = _with_entry(junction, slot, chosen[1]) if to_true else None
        landmarks = {junction.true.first, junction.dead.first, route[-1]}
        far = landmarks.isdisjoint([*junction.edges[slot], *chosen[0]])
        return Rewired(junction, cut, flipped, sham, far)
    return None


def may_cross(found: NaturalJunctions) -> Bools:
    """Mark where both ends of a chain edge lie beside the dead branch, as a crossing needs."""
    trees, paths, size = found.mazes.trees, found.mazes.paths, found.mazes.size
    is_dead = np.zeros((size * size + 1, len(trees)), bool)  # the last row is off the grid
    is_dead[:-1] = found.dead == first_moves(trees, found.on_path(0)).T
    beside_dead = np.take_along_axis(is_dead[neighbour_table(size)].any(axis=1).T, paths, axis=1)
    beside_dead &= (paths >= 0) & (np.arange(size * size) > found.steps[:, None])
    return np.asarray((beside_dead[:, :-1] & beside_dead[:, 1:]).any(axis=1))


def cross_branches(junction: Junction, rng: Stream) -> Prompt | None:
    """Let a chain edge and a dead-branch edge exchange their far ends.

    The result is a spanning tree with the opposite answer, in which every cell keeps its degree.
    It is None unless two such edges are opposite sides of one square of the grid.
    """
    edges, place = junction.edges, {cell: place for place, cell in enumerate(junction.dead.cells)}
    # The chain edge is (u, v) and the dead edge is (x, y). u and x lie nearer the junction.
    dead_edges = [
        (a, b) if place[a] < place[b] else (b, a) for a, b in edges if a in place and b in place
    ]
    squares = [
        (u, v, x, y)
        for u, v in pairwise(junction.route[1:])
        for x, y in dead_edges
        if manhattan(u, y) == manhattan(x, v) == 1
    ]
    if not squares:
        return None
    u, v, x, y = rng.choice(squares)
    new = {(u, v): (u, y), (v, u): (y, u), (x, y): (x, v), (y, x): (v, x)}
    return with_list(junction, (new.get(edge, edge) for edge in edges))


def regrow_branches(junction: Junction, rng: Stream) -> Junction:
    """Return another tree, with the same path, the same chain and the same cells in each branch."""
    size, true, dead = junction.prompt.size, junction.true, junction.dead
    grown = _grow(junction.route[1:], true.cells, size, rng)
    grown += _grow([dead.first], dead.cells, size, rng)
    new_edges, chain = iter(flip_some(rng.shuffled(grown), rng)), junction.chain_slots()
    inside = {*true.cells, *dead.cells}
    edges = tuple(
        next(new_edges) if slot not in chain and inside.issuperset(edge) else edge
        for slot, edge in enumerate(junction.edges)
    )
    path = junction.prompt.path
    solved = replace(junction.prompt, edges=edges, path=path + junction.route[1:])
    return junction_at(solved, len(path) - 1)


def _grow(tree: Sequence[Cell], region: Collection[Cell], size: int, rng: Stream) -> list[Edge]:
    """Return random passages that join the rest of a region to a tree inside it."""
    growing, unjoined, edges = list(tree), set(region) - set(tree), []
    while unjoined:
        cell = rng.choice(growing)
        if neighbours := [other for other in grid_neighbours(size, cell) if other in unjoined]:
            new = rng.choice(neighbours)
            edges.append((cell, new))
            growing.append(new)
            unjoined.remove(new)
        else:
            growing.remove(cell)
    return edges


# 4. Breaking the routes, with or without the degrees


def scramble_routes(junction: Junction, rng: Stream, slots: Sequence[int] | None = None) -> Prompt:
    """Pair the listed cells at random, which destroys the routes and keeps every cell's degree.

    Args:
        junction: The junction to edit.
        rng: The source of the random pairing.
        slots: The entries that exchange their cells. The default is all that do not touch the
            junction, which therefore keeps its legal moves.
    """
    slots = _slots_off_junction(junction) if slots is None else slots
    return _fill_slots(junction, slots, rng.shuffled(_cells_in(junction, slots)))


def scramble_counts(junction: Junction, rng: Stream) -> Prompt:
    """Scramble the routes, and also let the cells exchange their degrees at random."""
    others = [cell for cell in cells(junction.prompt.size) if cell != junction.cell]
    labels = dict(zip(others, rng.shuffled(others), strict=True))
    slots = _slots_off_junction(junction)
    relabelled = [labels[cell] for cell in _cells_in(junction, slots)]
    return _fill_slots(junction, slots, rng.shuffled(relabelled))


def disconnect_beyond(junction: Junction, slots: Sequence[int]) -> Prompt:
    """Cut off from the junction what lies beyond some entries, and keep every cell's degree.

    The slots are taken two at a time. The two entries exchange a cell, so that one joins the two
    ends nearer the junction and the other joins the two far ends. If one of the two lies beyond the
    other, that leaves a detour.
    """
    edges, hops = junction.edges, _hops_from(junction.cell, junction.prompt.edges)
    ends = [sorted(edges[slot], key=hops.__getitem__) for slot in slots]
    new_cells: list[Cell] = []
    for (near, far), (other_near, other_far) in zip(ends[::2], ends[1::2], strict=True):
        new_cells += [near, other_near, far, other_far]
    return _fill_slots(junction, slots, new_cells)


def _cells_in(junction: Junction, slots: Sequence[int]) -> list[Cell]:
    """Return the cells that these entries name, two for each entry."""
    edges = junction.edges
    return [cell for slot in slots for cell in edges[slot]]


def _fill_slots(junction: Junction, slots: Sequence[int], new_cells: Sequence[Cell]) -> Prompt:
    """Return the junction's prompt with these cells in these entries, two for each entry."""
    edges = junction.edges
    for slot, u, v in zip(slots, new_cells[::2], new_cells[1::2], strict=True):
        edges[slot] = u, v
    return with_list(junction, edges)
