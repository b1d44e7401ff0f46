"""Packed rows hold true questions, and the network answers each as it would alone."""

import shutil
import sys
from itertools import pairwise

import numpy as np
import pytest
import torch

from mazeclaims.mazes.lattice import manhattan
from mazeclaims.mazes.rng import Stream
from mazeclaims.mazes.search import adjacency, distances
from mazeclaims.mazes.splits import draw_trees
from mazeclaims.mazes.tokens.encoding import decode
from mazeclaims.mazes.tokens.vocabulary import PATH_END, PATH_START
from mazeclaims.nn.config import Config
from mazeclaims.nn.initial import random_network
from mazeclaims.nn.kernels import PackedKernelOps, _compile, load_kernels
from mazeclaims.training.hardware import Hardware
from mazeclaims.training.packing import HEADER, pack, shared_length

SHARED = shared_length(5)
needs_compiler = pytest.mark.skipif(
    sys.platform == "win32" or not shutil.which("c++"), reason="no C++ compiler"
)


def rows(count, room, size=5, **options):
    rng = Stream("packing", room)
    return pack(draw_trees("dfs", size, count, None, rng), room, rng, **options)


def blocks(packed):
    """Yield each question's row, and the columns that make the question a sequence of its own."""
    for row, starts in enumerate(packed.block_start):
        for start in np.unique(starts[SHARED:]):
            yield row, np.flatnonzero((starts == 0) | (starts == start))


def test_each_block_is_a_question_with_its_true_path():
    packed, whole = rows(20, 125), 0
    for row, columns in blocks(packed):
        tokens, targets, weights = (a[row, columns] for a in (packed.tokens, *packed[3:]))
        assert packed.positions[row, columns].tolist() == list(range(len(columns)))
        assert (targets[SHARED:-1] == tokens[SHARED + 1 :]).all()
        assert ((weights > 0) == (tokens == PATH_START).cumsum()).all()
        if targets[-1] == PATH_END:
            prompt, whole = decode(tokens.tolist()), whole + 1
            assert prompt.path == prompt.maze().shortest_path()
    assert whole > 120


@pytest.mark.parametrize("positions", ["learned", "rope"])
@pytest.mark.parametrize("native", [False, pytest.param(True, marks=needs_compiler)])
def test_packed_rows_give_the_logits_of_one_query_at_a_time(positions, native):
    model, packed = random_network(Config(layers=3, positions=positions), 0), rows(2, 125)
    tokens, places, starts = map(torch.from_numpy, packed[:3])
    ops = Hardware("cpu", torch.float32, native).ops(starts, SHARED, model.config)
    assert isinstance(ops, PackedKernelOps) == native
    together = model(tokens, places, ops, keep=125)
    for row, columns in blocks(packed):
        alone = model(tokens[row, columns][None])[0, SHARED:]
        assert torch.allclose(together[row, columns[SHARED:] - SHARED], alone, atol=1e-4)


@needs_compiler
@pytest.mark.parametrize(
    ("size", "room", "heads", "mlp_width", "positions"),
    [
        (4, 22, 4, 80, "rope"),
        (5, 125, 4, 128, "learned"),
        (7, 61, 2, 208, "rope"),
    ],
)
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-3), (torch.bfloat16, 0.15)])
def test_the_kernels_give_the_gradients_of_plain_torch(
    size, room, heads, mlp_width, positions, dtype, tolerance
):
    model = random_network(Config(size, 2, 64, heads, mlp_width, positions), 0)
    for block in model.blocks:
        block.qkv.weight.data *= 3  # sharp attention, so that a wrong mask shows
    tokens, places, starts, targets = map(torch.from_numpy, rows(2, room, size)[:4])
    gradients = []
    for hardware in (Hardware("cpu", torch.float32, False), Hardware("cpu", dtype, True)):
        ops = hardware.ops(starts, shared_length(size), model.config)
        with torch.autocast("cpu", torch.bfloat16, hardware.dtype == torch.bfloat16):
            logits = model(tokens, places, ops, keep=room).float()
        loss = torch.nn.functional.cross_entropy(logits.mT, targets[:, -room:])
        gradients.append(torch.autograd.grad(loss, list(model.parameters())))
    assert isinstance(ops, PackedKernelOps)
    for exact, fast in zip(*gradients, strict=True):
        assert (exact - fast).norm() < tolerance * exact.norm()


def test_without_a_compiler_there_are_no_kernels(monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    assert _compile.__wrapped__("training", 16, torch.float32) is None


@pytest.mark.parametrize("shape", [{"heads": 8}, {"mlp_width": 40}])
def test_a_shape_that_the_kernels_cannot_take_runs_in_plain_torch(shape):
    assert load_kernels(Config(**shape), torch.float32) is None


def questions(packed):
    """Yield each block that was not cut short, as a prompt with the loss weights of its path."""
    for row, columns in blocks(packed):
        if packed.targets[row, columns[-1]] == PATH_END:
            prompt = decode(packed.tokens[row, columns].tolist())
            yield prompt, packed.weights[row, columns][-len(prompt.path) - 1 : -1]


@pytest.mark.parametrize(("labels", "on_grid"), [("turned", True), ("permuted", False)])
def test_new_labels_keep_each_path_true_to_its_list(labels, on_grid):
    fixed, renamed = rows(40, 60), rows(40, 60, labels=labels)
    assert (fixed.tokens[:, 1] != renamed.tokens[:, 1]).mean() > 0.7
    for prompt, _ in questions(renamed):
        graph = adjacency(prompt.edges)
        assert all(manhattan(*edge) == 1 for edge in prompt.edges) == on_grid
        assert (prompt.path[0], prompt.path[-1]) == (prompt.origin, prompt.target)
        assert all(after in graph[before] for before, after in pairwise(prompt.path))
        assert len(graph) == 25


def test_a_wrong_turn_is_undone_at_once_and_carries_no_loss():
    turns = []
    for prompt, weights in questions(rows(100, 125, wrong_turns=0.5)):
        path, true = prompt.path, prompt.maze().shortest_path()
        turns.append(path != true)
        assert (weights == 0).sum() == (path != true)
        if path != true:
            at = weights.argmin()
            assert path[:at] + path[at + 2 :] == true
            assert path[at + 1] == path[at - 1] != prompt.target
            assert path[at] in set(adjacency(prompt.edges)[path[at - 1]]) - set(true)
    assert 0.35 < np.mean(turns) < 0.55  # some paths pass no opening


def test_weights_undo_the_cut_at_the_end_of_a_row():
    def mean_length(packed, weights):
        ends = packed.targets == PATH_END
        return np.average(packed.positions[ends] - SHARED - HEADER, weights=weights[ends])

    single, packed = rows(20_000, 31, many=False), rows(10_000, 40)
    truth = mean_length(single, single.weights)
    assert mean_length(packed, packed.weights > 0) < truth - 0.5
    assert mean_length(packed, packed.weights) == pytest.approx(truth, abs=0.15)


def test_on_questions_from_walks_the_bigger_branch_is_no_guide():
    def bigger_is_right(**options):
        packed, outcomes = rows(200, 125, **options), []
        for row, columns in blocks(packed):
            if packed.targets[row, columns[-1]] == PATH_END:
                prompt = decode(packed.tokens[row, columns].tolist())
                graph, path = adjacency(prompt.edges), prompt.path
                assert path == prompt.maze().shortest_path()
                if len(graph[path[0]]) == 2:
                    outcomes.append(len(distances(graph, path[1], avoid=path[:1])) > 12)
        return np.mean(outcomes)

    assert bigger_is_right(walk=6) < 0.6 < 0.7 < bigger_is_right()


def test_only_moves_near_the_target_carry_loss_when_chains_are_short():
    whole, short = rows(20, 125), rows(20, 125, longest_chain=3)
    assert (whole.tokens == short.tokens).all()
    checked = 0
    for row, columns in blocks(short):
        if short.targets[row, columns[-1]] == PATH_END:
            origin, *moves, end = short.weights[row, columns[SHARED + HEADER - 1 :]] > 0
            assert origin and end
            assert moves == [left <= 3 for left in range(len(moves), 0, -1)]
            checked += len(moves) > 3
    assert checked > 20
