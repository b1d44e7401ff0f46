"""A rollout always ends, and samples as its temperature says."""

from dataclasses import dataclass, replace
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

import mazeclaims as mc
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Stream
from mazeclaims.mazes.tokens.vocabulary import ID_OF, PATH_END, SEPARATOR
from mazeclaims.solvers import reference as r
from mazeclaims.solvers.answer import Answer
from mazeclaims.solvers.cached import AnswerStore, Cached
from mazeclaims.solvers.rollout import distribution, roll_out

J, A, B = (0, 1), (1, 1), (0, 2)  # a junction, and its two moves
PROMPT = Prompt(4, (((0, 0), J), (J, A), (J, B)), origin=(0, 0), target=A, path=((0, 0), J))


@dataclass(eq=False)
class Always:
    """A solver that writes the same token whatever the prompt."""

    token: int

    def log_probs(self, prompts):
        return np.where(np.arange(27) == self.token, 0, np.full((len(prompts), 27), -np.inf))


def test_a_rollout_ends_even_if_the_solver_never_does():
    (endless,) = roll_out(Always(ID_OF[J]), [PROMPT])
    assert (len(endless.path), endless.stop) == (16, None)
    assert not Answer(PROMPT, endless).correct


def test_a_rollout_ends_at_any_token_that_is_not_a_cell():
    (stray,) = roll_out(Always(SEPARATOR), [PROMPT])
    assert (stray.path, stray.stop) == (PROMPT.path, SEPARATOR)


def test_a_lower_temperature_sharpens_the_distribution():
    log_probs = np.log([[0.8, 0.2]])
    assert distribution(log_probs, 0.5)[0] == pytest.approx([16 / 17, 1 / 17])
    assert distribution(log_probs, 0)[0].tolist() == [1, 0]


def test_random_numbers_split_a_tie_evenly():
    ends = [x.path[-1] for x in roll_out(r.Uniform(), [PROMPT] * 600, steps=1, rng=Stream(0))]
    assert 250 < ends.count(A) == 600 - ends.count(B) < 350


@pytest.mark.parametrize("temperature", [0, 1])
def test_a_pass_along_the_shortest_route_changes_no_path(temperature):
    network = mc.load("prim").with_kv_cache()
    step_by_step = SimpleNamespace(log_probs=network.log_probs)
    solved = mc.Mazes("dfs").take(30)
    prompts = [replace(prompt, path=prompt.path[: n % 2]) for n, prompt in enumerate(solved)]
    found, wanted = (
        roll_out(solver, prompts, temperature=temperature, rng=Stream(0))
        for solver in (network, step_by_step)
    )
    assert found == wanted
    assert {r.path == p.path for r, p in zip(found, solved, strict=True)} == {True, False}


def test_the_answers_along_a_path_may_start_at_any_of_its_cells():
    network, solved = mc.load("prim"), mc.Mazes().take(3)
    starts = np.array([0, 1, len(solved[2].path)])
    found = network.log_probs_along(solved, starts=starts)
    for steps, whole, start in zip(found, network.log_probs_along(solved), starts, strict=True):
        np.testing.assert_allclose(steps, whole[start:], atol=1e-5)
    for beyond in (starts - 1, starts + 1):
        with pytest.raises(mc.InputError, match="from 0 to the length"):
            network.log_probs_along(solved, starts=beyond)


class Follows:
    """A solver that writes the given path for each origin, and counts its passes."""

    def __init__(self, *paths):
        self.paths, self.passes = {path[0]: path for path in paths}, 0

    def log_probs(self, prompts):
        to_come = (self.paths[prompt.origin][len(prompt.path) :] for prompt in prompts)
        tokens = [ID_OF[cells[0]] if cells else PATH_END for cells in to_come]
        return np.concatenate([Always(token).log_probs([PROMPT]) for token in tokens])

    def log_probs_along(self, prompts, *, starts):
        self.passes += 1
        return [
            self.log_probs([replace(p, path=p.path[:n]) for n in range(start, len(p.path) + 1)])
            for p, start in zip(prompts, starts, strict=True)
        ]


CORRIDOR = (0, 0), (0, 1), (0, 2), (0, 3), (1, 3), (1, 2)


def passes_to_write(*paths):
    solver, edges = Follows(*paths), tuple(pairwise(CORRIDOR))
    rollouts = roll_out(solver, [Prompt(4, edges, path[0], CORRIDOR[0]) for path in paths])
    assert [rollout.path for rollout in rollouts] == list(paths)
    return solver.passes


def along_corridor(*places):
    return tuple(CORRIDOR[place] for place in places)


def test_wrong_turns_at_different_steps_share_one_more_pass():
    assert passes_to_write(along_corridor(2, 1, 0)) == 1
    early = along_corridor(2, 3, 4, 5, 4, 3, 2, 1, 0)
    late = along_corridor(5, 4, 3, 1, 0)  # which jumps over a cell
    assert passes_to_write(early, late) == 2


def test_a_cached_network_drafts_only_where_it_has_no_answer(tmp_path):
    right, wrong = along_corridor(2, 1, 0), along_corridor(3, 4, 5, 4, 3, 2, 1, 0)
    prompts = [Prompt(4, tuple(pairwise(CORRIDOR)), p[0], CORRIDOR[0]) for p in (right, wrong)]
    steps = [prompts[0].then(*right[:n]) for n in range(4)]
    steps += [prompts[1], prompts[1].then(*wrong[:1])]
    store = AnswerStore(tmp_path / "answers.db")
    Cached(Follows(right, wrong), store).log_probs(steps)
    network = Follows(right, wrong)  # another network, so only the store has those answers
    assert [r.path for r in roll_out(Cached(network, store), prompts)] == [right, wrong]
    assert network.passes == 1


def test_a_loop_needs_no_more_passes_for_being_longer():
    assert passes_to_write(along_corridor(3, 2) * 3) == passes_to_write(along_corridor(3, 2) * 7)


def test_a_jump_that_was_made_once_is_guessed_from_then_on():
    assert passes_to_write(along_corridor(3, 3, 3, 3, 3)) == 2
    assert passes_to_write(along_corridor(1, 0, 0, 0, 0)) == 2  # even at the target
