"""Does a model make legal moves, or would it under another tokeniser?"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Any

import numpy as np

from mazeclaims.errors import InputError
from mazeclaims.mazes.descriptions import USUAL_START, Description
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.search import adjacency
from mazeclaims.mazes.splits import MIN_SPLIT_SIZE
from mazeclaims.mazes.tokenisers import largest_grid, plain, tokens_of
from mazeclaims.mazes.vocabulary import CELL_OF, TOKENS, vocabulary_size
from mazeclaims.solvers.checked import Checked

STEPS = 200  # along some thirty paths, so that a network reads few lists
GLANCE = slice(None, None, 25)  # a tokeniser that fails these steps is not tried on the rest
SOUND = 0.99  # a model that is this legal has its tokeniser
WALKS = 0.9  # below this, claims miss their precondition
STIRS = 0.5  # well above the share of random cells that are legal
BETTER = 0.1  # the gain in right moves that makes another tokeniser the better one
LONGEST_PADDING = 512
STARTS_TRIED = 4  # of the ids that are no maze tokens


@dataclass(frozen=True)
class Moves:
    """Shares of greedy moves from places on true paths."""

    legal: float
    right: float

    def __str__(self) -> str:
        return f"{self.legal:.0%} legal moves and {self.right:.0%} right ones"


def for_trials(mazes: Mazes) -> Mazes:
    """Mazes of the same kind that no audit tests on."""
    return replace(mazes, split="validation" if mazes.size >= MIN_SPLIT_SIZE else None, seed=0)


def trial_steps(mazes: Mazes) -> list[Prompt]:
    """Mazes, each with its path up to some move."""
    steps = (
        replace(solved, path=solved.path[:end])
        for solved in for_trials(mazes).draws("fit")
        for end in range(2, len(solved.path) + 1)
    )
    return list(islice(steps, STEPS))


def moves(solver: Any, steps: Sequence[Prompt]) -> Moves:
    asked = [replace(step, path=step.path[:-1]) for step in steps]
    answers = Checked(solver).remembering().log_probs(asked)
    chosen = map(CELL_OF.get, answers.argmax(axis=1).tolist())
    outcomes = [
        (cell in adjacency(step.edges)[step.path[-2]], cell == step.path[-1])
        for step, cell in zip(steps, chosen, strict=True)
    ]
    return Moves(*np.mean(outcomes, axis=0).tolist())


def _spare_ids(description: Description, width: int, size: int) -> list[str]:
    """Where a start token of the model's own may lie: among its tokens, or after the cells."""
    ours, tokens = set(TOKENS), tokens_of(description, width)[:width]
    named = [token for token, text in enumerate(tokens) if text and plain(text) not in ours]
    following = range(width)[vocabulary_size(size) :][:2]
    return list(map(str, [*named[:STARTS_TRIED], *following]))


def _others(solver: Any, size: int) -> Iterator[Description]:
    """Simplest first."""
    current, width, context = solver.description, solver.vocabulary, solver.context
    grids = dict.fromkeys([None, None if size == largest_grid(width) else size])
    vocabularies = [
        Description(current.vocabulary, current.size),
        Description("uniform"),
        *(Description("rasterized", grid) for grid in grids),
        Description("modular"),
    ]
    starts = [None, current.start, USUAL_START, *_spare_ids(current, width, size)]
    pads = [0, current.pad, context if context and context <= LONGEST_PADDING else 0]
    options = (
        replace(v, start=start, pad=pad) for pad, start, v in product(pads, starts, vocabularies)
    )
    yield from (option for option in dict.fromkeys(options) if option != current)


def best_other(solver: Any, steps: Sequence[Prompt]) -> tuple[Description, Moves] | None:
    """The known tokeniser, not its present one, under which the model moves best, if at all."""
    found = {}
    for description in _others(solver, steps[0].size):
        with suppress(InputError):  # the model lacks its ids or its positions
            other = solver.with_tokeniser(description)
            if moves(other, steps[GLANCE]).legal < STIRS:
                continue
            made = moves(other, steps)
            if made.legal >= STIRS:
                found[description] = made
            if made.legal >= SOUND:
                break
    return max(found.items(), key=lambda item: item[1].right, default=None)


def check_fit(name: str, solver: Any, mazes: Mazes) -> list[str]:
    """Refuses a model that another known tokeniser fits better. Returns what a user should know."""
    steps = trial_steps(mazes)
    made = moves(solver, steps)
    if made.legal < SOUND and hasattr(solver, "with_tokeniser"):
        best = best_other(solver, steps)
        if best and best[1].right > made.right + BETTER:
            raise InputError(
                f"{name} makes {made} with the tokeniser {solver.description}, but {best[1]} with "
                f"another; give it the tokeniser '{best[0]}'"
            )
    notes = [getattr(solver, "unhookable", "")]
    if made.legal < WALKS:
        notes.append(
            f"it makes only {made} on {mazes.generator} {mazes.size}x{mazes.size} mazes, so its "
            "results will say little; check its tokeniser, generator and size"
        )
    return [f"{name}: {note}" for note in notes if note]
