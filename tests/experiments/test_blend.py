"""The program for every model, and its fit, on cases with a known answer."""

from dataclasses import asdict, dataclass, replace

import numpy as np
import pytest
from scipy.special import log_softmax

from mazeclaims.experiments.algorithm import blend_fit
from mazeclaims.experiments.algorithm.programs import true_less_dead
from mazeclaims.experiments.algorithm.reach import twin_junctions
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.lattice import manhattan, undirected
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Stream
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.tokens.vocabulary import ID_OF, vocabulary_size
from mazeclaims.solvers.blend import Blend, move_terms, walk
from mazeclaims.solvers.graphs import Graphs
from mazeclaims.solvers.program import Board
from mazeclaims.solvers.reference import BFS

PLANTED = Blend(route=3, counts=9, heading=1, dead_end=4, limit=12)


@dataclass(frozen=True)
class Planted:
    """A model whose margins are a program's, plus noise of this standard deviation."""

    noise: float = 0
    reads_slots = True

    def log_probs(self, prompts):
        logits = np.full((len(prompts), vocabulary_size(5)), -np.inf)
        noise = self.noise * 12**0.5 * (Stream("noise").uniform(len(prompts)) - 0.5)
        for row, terms in enumerate(move_terms(Board.of(prompts))):
            first, second = Graphs([prompts[row]]).moves(0)
            lead = terms[5 * first[0] + first[1]] - terms[5 * second[0] + second[1]]
            logits[row, [ID_OF[first], ID_OF[second]]] = PLANTED.margins(lead) + noise[row], 0
        return log_softmax(logits, axis=1)


@pytest.fixture(scope="module")
def items():
    return twin_junctions(Mazes(split="validation"), 20, 5, False)


def leads(items, prompts, **options):
    return true_less_dead(move_terms(Board.of(prompts), **options), items)


def test_the_walk_matches_a_grid_that_is_solved_by_hand():
    # The path stands in a corner of a 2x2 grid without passages. The target is beside it.
    times, chances = walk(Board.of([Prompt(2, (), (0, 0), (0, 1), ((0, 0),))]))
    assert chances[0] == pytest.approx([0, 1, 1 / 3, 2 / 3])
    # From (1,0), the walk must pass (1,0) and (1,1). Starting at the target, it need not.
    assert times[0, 2] - times[0, 1] == pytest.approx([0, 0, 2 / 3, 2 / 3])


def test_the_route_term_gives_the_true_move_of_a_whole_maze(items):
    route = leads(items, [item.prompt for item in items])[:, 0]
    assert route == pytest.approx(1, abs=1e-3)


def test_without_a_preference_only_the_route_term_sees_the_pairs(items):
    whole = [item.prompt for item in items]
    scrambled = [blend_fit.scrambled(item, Stream("a")) for item in items]
    for preference, expected in ((1, [False, True, True, True]), (2, [False, False, False, True])):
        before, after = (leads(items, each, preference=preference) for each in (whole, scrambled))
        assert np.isclose(before, after).all(axis=0).tolist() == expected


def test_a_target_that_is_listed_once_is_no_dead_end():
    prompt = Prompt(2, (((0, 0), (0, 1)), ((0, 0), (1, 0))), (0, 0), (0, 1), ((0, 0),))
    assert move_terms(Board.of([prompt]))[0, [1, 2], 3].tolist() == [0, -1]


def test_moving_changes_two_passages_and_none_of_the_junctions(items):
    for place, item in enumerate(items):
        edges = blend_fit.moved(item, Stream("b", place)).edges
        changed = set(map(undirected, edges)) ^ set(map(undirected, item.edges))
        assert len(changed) == 4
        assert all(manhattan(*edge) == 1 and item.cell not in edge for edge in changed)


def test_a_deletion_takes_one_later_edge_of_the_chain(items):
    for place, item in enumerate(items):
        prompt = blend_fit.deleted(item, Stream("c", place))
        (gap,) = set(range(25)) - set(prompt.slots)
        assert gap in item.chain_slots()[1:]


def test_the_fit_recovers_planted_numbers_and_predicts_another_edit():
    subject = Subject(Mazes(), Planted(), 40)
    program = blend_fit.fit_blend(subject)
    assert asdict(program) == pytest.approx(asdict(PLANTED), abs=1e-4)
    found = blend_fit.margins_after(subject, blend_fit.deleted)
    assert found.explained(program.margins(found.leads)).value == pytest.approx(100)
    assert blend_fit.explained_by(subject, ["route", "heading"]).value < 90


def test_noise_is_left_unexplained_and_the_intervals_hold_the_planted_numbers():
    found = blend_fit.margins_after(Subject(Mazes(), Planted(noise=3), 100))
    unexplained = 100 * 3**2 / np.mean(found.choices.margin**2)
    share = found.explained(PLANTED.margins(found.leads))
    assert share.value == pytest.approx(100 - unexplained, abs=3)
    for name, weight in found.weights().items():
        low, high = weight.interval(0.99)
        assert low < getattr(PLANTED, name) < high < low + 8


def test_a_share_of_a_rivals_is_the_quotient_of_both_shares():
    subject = Subject(Mazes(), Planted(noise=3), 40)
    found = blend_fit.margins_after(subject)
    rival, own = found.by_model(replace(subject, solver=BFS())), PLANTED.margins(found.leads)
    quotient = 100 * found.explained(own).value / found.explained(rival).value
    assert found.explained(own, beside=rival).value == pytest.approx(quotient)
    assert quotient > 110
