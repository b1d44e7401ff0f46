"""The cache saves calls, and never changes an answer."""

from dataclasses import dataclass, replace

import numpy as np
import pytest

import mazeclaims as mc
from mazeclaims._util import caches
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.tokens.vocabulary import PATH_END, SEPARATOR
from mazeclaims.solvers import reference as r
from mazeclaims.solvers.cached import AnswerStore, Cached

J, A, B = (0, 1), (1, 1), (0, 2)  # a junction, and its two moves
PROMPT = Prompt(4, (((0, 0), J), (J, A), (J, B)), origin=(0, 0), target=A, path=((0, 0), J))


@dataclass(eq=False)
class Always:
    """A solver that writes the same token whatever the prompt, and counts its calls."""

    token: int
    calls: int = 0

    def log_probs(self, prompts):
        self.calls += 1
        return np.where(np.arange(27) == self.token, 0, np.full((len(prompts), 27), -np.inf))


def afresh(solver, path):
    """Return the cached solver as a new process would have it, with nothing in memory."""
    caches.forget()
    return Cached(solver, AnswerStore(path))


def test_the_cache_answers_only_for_the_same_solver_and_prompts(tmp_path):
    solver = Always(PATH_END)
    answer = afresh(solver, tmp_path / "one").log_probs([PROMPT])
    assert (afresh(solver, tmp_path / "one").log_probs([PROMPT]) == answer).all()
    assert solver.calls == 1
    afresh(solver, tmp_path / "two").log_probs([PROMPT])
    afresh(solver, tmp_path / "one").log_probs([PROMPT.then(A), PROMPT])
    afresh(solver, tmp_path / "one").log_probs([replace(PROMPT, slots=tuple(range(1, 5)))])
    assert solver.calls == 4


def test_a_small_network_stores_only_what_is_prefetched(tmp_path):
    solver = Always(PATH_END)
    for _ in range(2):
        cached = replace(afresh(solver, tmp_path / "answers"), stores_all=False)
        cached.prefetch([PROMPT])
        cached.log_probs([PROMPT, PROMPT.then(A)])
    assert solver.calls == 3  # PROMPT once, and the longer one both times


def test_stored_paths_answer_each_of_their_steps(tmp_path, monkeypatch):
    model, solved = mc.load("prim"), Mazes().take(3)
    steps = [replace(p, path=p.path[:n]) for p in solved for n in range(len(p.path) + 1)]
    expected = model.log_probs(steps)
    afresh(model, tmp_path / "answers").log_probs(solved)  # under other keys than whole paths
    afresh(model, tmp_path / "answers").prefetch_paths(solved)
    monkeypatch.setattr(model.decoder, "run", None)  # so that any further pass fails
    cached = afresh(model, tmp_path / "answers")
    cached.prefetch_paths(solved)
    np.testing.assert_allclose(cached.log_probs(steps), expected, atol=1e-4)


def test_without_a_store_answers_last_until_the_audit_moves_on():
    solver, other = Always(PATH_END), Always(SEPARATOR)
    for each in (solver, other, solver):
        Cached(each).log_probs([PROMPT, PROMPT])
    assert (solver.calls, other.calls) == (1, 1)
    caches.forget()
    Cached(solver).log_probs([PROMPT])
    assert solver.calls == 2


@pytest.mark.parametrize("block", range(12))
def test_a_damaged_cache_never_changes_an_answer(tmp_path, block):
    prompts, path = Mazes().take(200), tmp_path / "answers"
    answers = afresh(r.Uniform(), path).log_probs(prompts)
    assert path.stat().st_size > 3000 * block
    with path.open("r+b") as file:
        file.seek(3000 * block)
        file.write(bytes(4096 if block % 2 else 40))
    assert (afresh(r.Uniform(), path).log_probs(prompts) == answers).all()
