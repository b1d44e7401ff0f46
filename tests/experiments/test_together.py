"""Asking related prompts in one call changes neither what is asked nor what is found."""

from dataclasses import replace

import pytest

from mazeclaims._util.caches import forget
from mazeclaims.experiments.algorithm.contrast import contrast
from mazeclaims.experiments.algorithm.growth import reach_profile
from mazeclaims.experiments.algorithm.linking import link_passages
from mazeclaims.experiments.algorithm.minimal_pairs import minimal_pairs
from mazeclaims.experiments.algorithm.reach import accuracy_profile
from mazeclaims.experiments.algorithm.routes import delete_edges, route_gap
from mazeclaims.experiments.subject import Subject
from mazeclaims.experiments.together import ask_together
from mazeclaims.mazes.samples import Mazes
from mazeclaims.solvers.cached import Cached
from mazeclaims.solvers.reference import BFS


class Recording:
    """Exact search, which keeps the prompts of each call."""

    def __init__(self, reads_slots=True):
        self.calls, self.reads_slots = [], reads_slots

    def log_probs(self, prompts):
        self.calls.append(list(prompts))
        return BFS().log_probs(prompts)


@pytest.mark.parametrize(
    "experiment",
    [
        accuracy_profile,
        contrast,
        delete_edges,
        link_passages,
        minimal_pairs,
        reach_profile,
        route_gap,
    ],
)
def test_a_cached_solver_gets_the_same_prompts_in_fewer_calls(experiment):
    plain, cached = Recording(), Recording()
    for solver in plain, Cached(cached):
        experiment(Subject(Mazes("dfs"), solver, 20))
    forget()
    assert set().union(*cached.calls) == set().union(*plain.calls)
    assert len(cached.calls) <= len(plain.calls) - 2


def test_no_prompt_is_even_made_for_a_solver_that_keeps_no_answers():
    groups = iter([Mazes().take(1)])
    ask_together(Subject(Mazes(), Recording()), groups)
    assert list(groups)


@pytest.mark.parametrize("reads_slots", [True, False])
def test_only_a_solver_that_reads_slots_is_asked_prompts_with_slots(reads_slots):
    solver, (prompt,) = Recording(reads_slots), Mazes().take(1)
    moved = replace(prompt, slots=tuple(range(1, 26)))
    ask_together(Subject(Mazes(), Cached(solver)), [[prompt, None], [moved]])
    assert solver.calls == [[prompt, moved] if reads_slots else [prompt]]
