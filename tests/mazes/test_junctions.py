"""The drawing of junctions, and the quick searches on which it rests."""

import hashlib
import pickle
from dataclasses import replace
from itertools import islice, product

import numpy as np
import pytest

from mazeclaims.mazes.edits import apply_symmetry, cross_branches, may_cross, with_list
from mazeclaims.mazes.generators import generate
from mazeclaims.mazes.junctions import junctions, sifted_junctions, two_targets
from mazeclaims.mazes.lattice import cells
from mazeclaims.mazes.rng import Stream
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.search import adjacency, distances, neighbours
from mazeclaims.mazes.trees import branch_reaches, cell_degrees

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
    found = zip(solved, cell_degrees(chunk.edges), *branch_reaches(chunk.edges), strict=True)
    for prompt, *by_cell in found:
        graph = adjacency(prompt.edges)
        for cell, degree, two, three in zip(cells(size), *by_cell, strict=True):
            depths = [1 + max(distances(graph, first, [cell]).values()) for first in graph[cell]]
            assert (degree, three, two) == (len(depths), *sorted([0, 0, *depths])[-3:-1])


@pytest.mark.parametrize(
    ("generator", "size", "expected"),
    [
        ("dfs", 8, "4a55aa9b9283a5a7"),
        ("dfs", 9, "4bb6e9aff1ca356d"),
        ("dfs", 16, "811bff21a18c82cf"),
        ("dfs", 17, "18ad1e2e85d0672d"),
        ("dfs", 33, "d3de03d40097280b"),
        ("prim", 8, "1b6d0d20ad1c765e"),
        ("prim", 9, "4dde4a0261ddbb53"),
        ("prim", 16, "44b39641e0d4658d"),
        ("prim", 17, "85545d747b97d3fa"),
        ("prim", 33, "bee1f84aa2597f20"),
    ],
)
def test_trees_stay_the_same_whatever_the_width_of_a_rows_bit_mask(generator, size, expected):
    trees = generate(generator, size, 3, Stream("widths"))
    assert hashlib.sha256(repr(trees.tolist()).encode()).hexdigest()[:16] == expected


def test_many_choices_at_once_are_those_made_one_by_one():
    lengths, rng = [1, 2, 3, 7, 2500, 2**31 - 1] * 50, Stream("choices")
    expected = [rng.choice(range(length)) for length in lengths]
    assert Stream("choices").choices(np.array(lengths)).tolist() == expected


@pytest.mark.parametrize(
    "mazes", [Mazes("wilson", split=None), Mazes("dfs", 7), Mazes("dfs", junctions="balanced")]
)
def test_sifting_loses_no_junction_whose_branches_can_be_crossed(mazes):
    def crossable(items):
        return [item for item in items if cross_branches(item, Stream("crossed"))]

    expected = crossable(islice(junctions(mazes), MAZES))
    sifted = list(sifted_junctions(mazes, MAZES, may_cross))
    assert expected
    assert crossable(sifted) == expected
    assert (len(sifted) < MAZES) == (mazes.junctions == "natural")


def test_sifting_stops_after_as_many_junctions_as_were_to_be_searched():
    everything = sifted_junctions(Mazes(), MAZES, lambda found: found.steps > 0)
    assert list(everything) == list(islice(junctions(Mazes()), MAZES))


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
