"""The drawing of junctions, and the quick searches on which it rests."""

import hashlib
import pickle
from dataclasses import replace
from itertools import islice, product

import pytest

from mazeclaims.mazes.edits import apply_symmetry, with_list
from mazeclaims.mazes.junctions import junctions, two_targets
from mazeclaims.mazes.lattice import cells
from mazeclaims.mazes.rng import Stream
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.search import adjacency, distances, neighbours
from mazeclaims.mazes.trees import cell_degrees, two_way_reaches

MAZES = 600  # more than one chunk


def branches(item):
    return [(each.first, each.degree, each.cells, each.depth) for each in (item.true, item.dead)]


def digest(items):
    fields = [(item.prompt, item.route, branches(item)) for item in items]
    return hashlib.sha256(repr(fields).encode()).hexdigest()[:16]


@pytest.mark.parametrize(
    ("kind", "expected"), [("natural", "79af31d2c9667be2"), ("balanced", "9dc3ffefa0ac2501")]
)
def test_junctions_are_those_on_which_the_ledgers_were_measured(kind, expected):
    assert digest(islice(junctions(Mazes(junctions=kind)), MAZES)) == expected


@pytest.mark.parametrize(
    ("equidistant", "expected"), [(False, "3d3e0748526aa5dc"), (True, "6c5abbefa622d67c")]
)
def test_pairs_are_those_on_which_the_ledgers_were_measured(equidistant, expected):
    pairs = islice(two_targets(Mazes("dfs"), 4, equidistant=equidistant), MAZES)
    assert digest(twin for pair in pairs for twin in pair or ()) == expected


@pytest.mark.parametrize(("generator", "size"), [("prim", 2), ("dfs", 6), ("wilson", 14)])
def test_degrees_and_reaches_agree_with_a_search_of_each_branch(generator, size):
    mazes = Mazes(generator, size, split=None)
    chunk, solved = mazes.take_chunk(10, "mazes"), mazes.take(10)
    assert list(chunk.prompts()) == solved
    found = zip(solved, cell_degrees(chunk.edges), two_way_reaches(chunk.edges), strict=True)
    for prompt, degrees, reaches in found:
        graph = adjacency(prompt.edges)
        for cell, degree, reach in zip(cells(size), degrees, reaches, strict=True):
            depths = [1 + max(distances(graph, first, [cell]).values()) for first in graph[cell]]
            assert (degree, reach) == (len(depths), sorted([0, *depths])[-2])


def test_a_cells_neighbours_are_those_of_the_graph_even_in_a_broken_list():
    rng, entries = Stream("broken"), [None, *product(cells(2), repeat=2)]
    for _ in range(50):
        edges = [rng.choice(entries) for _ in range(6)]
        graph = adjacency(edges)
        assert all(neighbours(edges, cell) == graph.get(cell, []) for cell in cells(2))


def test_the_branches_of_an_edited_junction_are_still_those_of_its_maze_after_a_symmetry():
    item = next(junctions(Mazes()))
    emptied = apply_symmetry(replace(item, prompt=with_list(item, [])), 3)
    assert emptied.prompt.edges == ()
    assert branches(emptied) == branches(apply_symmetry(item, 3)) != branches(item)


def test_a_prompt_does_not_carry_its_hash_into_a_copy_or_another_process():
    (prompt,) = Mazes().take(1)
    pickled, number = pickle.dumps(prompt), hash(prompt)
    assert pickle.dumps(prompt) == pickled  # the hash of None differs between processes
    assert hash(pickle.loads(pickled)) == number != hash(replace(prompt, path=()))
