"""Before an audit: does the model make legal moves, or would it under another tokeniser?"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from mazeclaims.errors import InputError
from mazeclaims.mazes.descriptions import USUAL_START, Description
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.search import adjacency
from mazeclaims.mazes.tokenisers import largest_grid
from mazeclaims.mazes.vocabulary import CELL_OF, vocabulary_size
from mazeclaims.solvers.checked import Checked

STEPS, GLANCE = 200, 20  # a tokeniser that fails the first few is not tried on the rest
SOUND = 0.99  # a model that is this legal has its tokeniser
WALKS = 0.9  # below this, claims miss their precondition
BETTER = 0.1  # the gain in right moves that makes another tokeniser the better one
LONGEST_PADDING = 512


@dataclass(frozen=True)
class Moves:
    """Shares of greedy moves from places on true paths."""

    legal: float
    right: float

    def __str__(self) -> str:
        return f"{self.legal:.0%} legal moves and {self.right:.0%} right ones"


def _steps(mazes: Mazes) -> list[Prompt]:
    """Validation mazes, each with its path up to a random move."""
    mazes = replace(mazes, split="validation", seed=0)
    rng = mazes.stream("fit")
    return [
        replace(solved, path=solved.path[: rng.choice(range(2, len(solved.path) + 1))])
        for solved in mazes.take(STEPS, "fit")
    ]


def _moves(solver: Any, steps: Sequence[Prompt]) -> Moves:
    asked = [replace(step, path=step.path[:-1]) for step in steps]
    chosen = map(CELL_OF.get, Checked(solver).log_probs(asked).argmax(axis=1).tolist())
    outcomes = [
        (cell in adjacency(step.edges)[step.path[-2]], cell == step.path[-1])
        for step, cell in zip(steps, chosen, strict=True)
    ]
    return Moves(*np.mean(outcomes, axis=0).tolist())


def _others(solver: Any, size: int) -> Iterator[Description]:
    """Simplest first. A start token of the model's own follows the maze tokens, if it has one."""
    current, width, context = solver.description, solver.vocabulary, solver.context
    grids = dict.fromkeys([None, None if size == largest_grid(width) else size])
    vocabularies = [
        Description(current.vocabulary, current.size),
        Description("uniform"),
        *(Description("rasterized", grid) for grid in grids),
        Description("modular"),
    ]
    spare = range(width)[vocabulary_size(largest_grid(width)) :][:2]
    starts = [None, current.start, USUAL_START, *map(str, spare)]
    pads = [0, current.pad, context if context and context <= LONGEST_PADDING else 0]
    options = (
        replace(v, start=start, pad=pad) for pad, start, v in product(pads, starts, vocabularies)
    )
    yield from (option for option in dict.fromkeys(options) if option != current)


def _best_other(
    solver: Any, size: int, steps: Sequence[Prompt]
) -> tuple[Description, Moves] | None:
    best = None
    for description in _others(solver, size):
        with suppress(InputError):  # the model lacks its ids or its positions
            other = solver.with_tokeniser(description)
            if _moves(other, steps[:GLANCE]).legal >= 0.5:
                moves = _moves(other, steps)
                if best is None or moves.right > best[1].right:
                    best = description, moves
                if moves.legal >= SOUND:
                    break
    return best


def check_fit(name: str, solver: Any, mazes: Mazes) -> list[str]:
    """Refuses a model that another known tokeniser fits better. Returns what a user should know."""
    steps = _steps(mazes)
    moves = _moves(solver, steps)
    if moves.legal < SOUND and hasattr(solver, "with_tokeniser"):
        best = _best_other(solver, mazes.size, steps)
        if best and best[1].legal >= 0.5 and best[1].right > moves.right + BETTER:
            raise InputError(
                f"{name} makes {moves} with the tokeniser {solver.description}, but {best[1]} with "
                f"another; give it the tokeniser '{best[0]}'"
            )
    notes = [getattr(solver, "unhookable", "")]
    if moves.legal < WALKS:
        notes.append(
            f"it makes only {moves} on {mazes.generator} {mazes.size}x{mazes.size} mazes, so most "
            "claims will be inconclusive; check its tokeniser, generator and size"
        )
    return [f"{name}: {note}" for note in notes if note]
