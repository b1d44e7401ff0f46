"""Whole paths, and what follows a forced move."""

from dataclasses import dataclass

from mazeclaims.experiments import generation, recovery
from mazeclaims.experiments import inject as injection
from mazeclaims.experiments.generation import Steps
from mazeclaims.experiments.inject import Move
from mazeclaims.experiments.subject import Subject
from mazeclaims.lab.subjects import experiment, require_at_least
from mazeclaims.stats import Estimate


@dataclass(frozen=True)
class Reaction:
    """To a forced move. The shares are of the next greedy move, where the cell is no leaf."""

    entropy: Estimate
    legal: Estimate  # it goes on from the forced cell
    back: Estimate
    rejoins: Estimate  # it meets the rest of the true path within five moves


@dataclass(frozen=True)
class Returns:
    """How often the next move is back to the fork."""

    after_wrong: Estimate
    after_right: Estimate


@experiment
def solve_rate(model: Subject, *, shuffled: bool = False) -> Estimate:
    """The share of mazes that it solves exactly; ``shuffled`` renames the cells at random."""
    return (generation.permuted_solve_rate if shuffled else generation.solve_rate)(model)


@experiment
def sample_steps(model: Subject, temperature: float = 0.0) -> Steps:
    """How often a step is illegal, and in what way."""
    require_at_least("temperature", temperature, 0)
    return generation.steps(model, temperature)


@experiment
def inject(model: Subject, move: Move) -> Reaction:
    """Forces the right move, an unlikely legal one, a step through a wall, or a jump."""
    return Reaction(
        entropy=injection.entropy(model, move),
        legal=injection.reaction(model, "legal", [move]),
        back=injection.reaction(model, "back", [move]),
        rejoins=injection.reaction(model, "rejoin", [move]),
    )


@experiment
def step_back(model: Subject) -> Returns:
    """Whether it turns round after a wrong turn."""
    return Returns(**recovery.returns(model))
