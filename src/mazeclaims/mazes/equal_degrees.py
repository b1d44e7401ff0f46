"""Every spanning tree in which each cell has the same degree as in a given maze.

After ``edits.scramble_routes``, a list still shows the degrees, the junction's edges and the path.
These trees are all the mazes that such a list could have come from.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mazeclaims.mazes.junctions import Junction
from mazeclaims.mazes.lattice import layout_of, numbered_edges
from mazeclaims.mazes.rng import Bools, Ints


def _known_passages(junction: Junction) -> Bools:
    """Return the layout of the junction's own edges and of the path so far."""
    moves = (junction.cell, junction.true.first), (junction.cell, junction.dead.first)
    return layout_of(junction.prompt.size, [*moves, *pairwise(junction.prompt.path)])


def trees_with_equal_degrees(items: Sequence[Junction]) -> tuple[Ints, Bools]:
    """Find all the trees that share an item's degrees, junction edges and path.

    The search decides the grid's edges one at a time, for all partial trees at once. It drops a
    partial tree as soon as one of its cells can no longer have the right degree.

    Args:
        items: Junctions on grids of one size.

    Returns:
        For each tree that was found, the index of its item and its layout.
    """
    size = items[0].prompt.size
    ends = numbered_edges(size)
    touches = np.eye(size**2, dtype=np.int8)[ends].sum(axis=1, dtype=np.int8)  # (edge, cell)
    known = np.array(list(map(_known_passages, items)))

    # Each of these has a row for a partial tree: its item, its passages so far, how many more
    # passages each cell needs, and each cell's connected component.
    owner = np.arange(len(items))
    is_open = np.zeros_like(known)
    needed = np.array([layout_of(size, item.prompt.edges) for item in items], np.int8) @ touches
    component = np.tile(np.arange(size**2, dtype=np.uint8), (len(items), 1))

    undecided = touches.sum(axis=0, dtype=np.int8)  # the number of undecided edges at each cell
    for edge in np.argsort(ends[:, 0], kind="stable"):
        u, v = ends[edge]
        undecided -= touches[edge]
        may_close = (needed[:, u] <= undecided[u]) & (needed[:, v] <= undecided[v])
        may_close &= ~known[:, edge].take(owner)
        may_open = (needed[:, u] > 0) & (needed[:, v] > 0) & (component[:, u] != component[:, v])
        # A partial tree that allows both choices becomes two rows.
        rows = np.concatenate([np.flatnonzero(may_close), np.flatnonzero(may_open)])
        owner, is_open = owner.take(rows), is_open.take(rows, axis=0)
        needed, component = needed.take(rows, axis=0), component.take(rows, axis=0)

        opened = slice(may_close.sum(), None)
        is_open[opened, edge] = True
        needed[opened] -= touches[edge]
        merged = component[opened]
        kept, dropped = merged[:, [u]], merged[:, [v]]
        merged += (merged == dropped).view(np.uint8) * (kept - dropped)  # wraps round to `kept`
    return owner, is_open
