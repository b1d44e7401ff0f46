"""Searching many graphs at once agrees with searching each alone, however broken the lists are."""

import math

import numpy as np
import pytest

from mazeclaims._util.keys import LongKey
from mazeclaims.mazes.lattice import cells, lattice_edges, manhattan
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Stream
from mazeclaims.mazes.search import adjacency, distances
from mazeclaims.mazes.tokens.vocabulary import CELL_OF, ID_OF
from mazeclaims.solvers import graphs as module
from mazeclaims.solvers.graphs import Graphs
from mazeclaims.solvers.reference import BFS, BiggerSubtree, NoisyBFS


def broken(rng):
    """Return a prompt with padding, loops, repeats and jumps, on a grid of any of three sizes."""
    size = rng.choice([2, 4, 12])

    def cell():
        return rng.choice(cells(size))

    def entry():
        return rng.choice([None, (cell(), cell()), *[rng.choice(lattice_edges(size))] * 3])

    edges = tuple(entry() for _ in range(rng.choice([0, size**2, 2 * size**2])))
    return Prompt(size, edges, cell(), cell(), tuple(cell() for _ in range(rng.choice([0, 1, 4]))))


@pytest.fixture(scope="module")
def prompts():
    rng = Stream("broken lists")
    return [broken(rng) for _ in range(80)]


def reached(row):
    return {CELL_OF[token]: row[token] for token in np.flatnonzero(np.isfinite(row))}


def test_the_tables_hold_what_single_searches_find(prompts):
    graphs = Graphs(prompts)
    assert len(graphs.forks) > 20
    for row in graphs.forks:
        prompt = prompts[row]
        graph, target = adjacency(prompt.edges), prompt.target
        assert reached(graphs.distances[row]) == distances(graph, target)
        assert reached(graphs.routes[row]) == distances(graph, target, avoid=prompt.path)
        assert len(graphs.moves(row)) == graphs.legal[row].sum()
        for move in graphs.moves(row):
            hops = distances(graph, move, avoid=prompt.path)
            nearest = min(manhattan(cell, target) for cell in hops)
            expected = [hops.get(target, math.inf), max(hops.values()), len(hops), nearest]
            assert [table[row, ID_OF[move]] for table in graphs.branches] == expected


@pytest.mark.parametrize("solver", [BFS(), NoisyBFS(0.5), BiggerSubtree()])
def test_an_answer_does_not_depend_on_the_other_prompts(solver, prompts, monkeypatch):
    monkeypatch.setattr(module, "TOGETHER", 7)
    for prompt, answer in zip(prompts[:30], solver.log_probs(prompts[:30]), strict=True):
        (alone,) = solver.log_probs([prompt])
        assert answer[: len(alone)].tolist() == alone.tolist()
        assert np.exp(alone).sum() == pytest.approx(1)


def test_a_cell_off_the_grid_does_not_enter_the_next_prompts_graph():
    detour = ((0, 0), (9, 9)), ((9, 9), (1, 1))
    graphs = Graphs([Prompt(2, edges, (0, 0), (1, 1), ((0, 0),)) for edges in (detour, ())])
    assert [*map(reached, graphs.distances)] == [{(1, 1): 0, (9, 9): 1, (0, 0): 2}, {(1, 1): 0}]


def test_keys_that_share_a_hash_are_still_told_apart():
    first, second = LongKey(range(100)), LongKey([0, -1, *range(2, 100)])
    assert hash(first) == hash(second)
    assert len({first, second, LongKey(range(100))}) == 2
