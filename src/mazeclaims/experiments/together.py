"""Ask a network related prompts in one call, in which it reads their common start only once."""

from collections.abc import Iterable

from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.maze import Prompt
from mazeclaims.solvers.cached import Cached
from mazeclaims.solvers.protocol import reads_slots


def ask_together(subject: Subject, groups: Iterable[Iterable[Prompt | None]]) -> None:
    """Fill a cached solver's memory with the answers that an experiment is about to need.

    This saves time if the groups put other questions to the same lists, or edit the same lists in
    a few places. It changes no result.

    Args:
        subject: The model. If it keeps no answers, ``groups`` is not even read.
        groups: The prompts of each condition that the caller will go on to measure. None is
            skipped, and so is a prompt with slots if the model cannot take them.
    """
    solver = subject.solver
    if isinstance(solver, Cached):
        takes_slots = reads_slots(solver)
        prompts = [p for group in groups for p in group if p and (takes_slots or not p.slots)]
        solver.log_probs(prompts)
