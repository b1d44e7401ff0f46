"""Let a solver write a path, one token at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mazeclaims._util import near_ties
from mazeclaims._util.errors import Unreadable
from mazeclaims.mazes.lattice import Cell
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Floats, Ints, Stream
from mazeclaims.mazes.tokens.vocabulary import CELL_OF
from mazeclaims.solvers.drafts import Drafts
from mazeclaims.solvers.graphs import TOGETHER
from mazeclaims.solvers.protocol import Solver
from mazeclaims.solvers.reference import Uniform

BATCH = 100  # prompts that advance together; a network caches their lists from step to step


@dataclass(frozen=True)
class Rollout:
    """What a solver wrote for one prompt.

    Attributes:
        path: The prompt's own path, followed by every cell that the solver added.
        stop: The first token that was not a cell, or None if the rollout was cut short.
    """

    path: tuple[Cell, ...]
    stop: int | None


def distribution(log_probs: Floats, temperature: float) -> Floats:
    """Return probabilities at a temperature. At 0, the likeliest tokens share them evenly."""
    below_top = log_probs - log_probs.max(axis=1, keepdims=True)
    if not temperature:
        near_ties.note(below_top)
    weights = np.exp(below_top / temperature) if temperature else 1.0 * (below_top == 0)
    probabilities: Floats = weights / weights.sum(axis=1, keepdims=True)
    return probabilities


def _sample(log_probs: Floats, temperature: float, uniform: Floats) -> Ints:
    """Return one token for each row, chosen by that row's uniform random number."""
    cumulative = distribution(log_probs, temperature).cumsum(axis=1)
    if temperature:  # a draw that falls next to the border between two tokens, in log-odds
        with np.errstate(divide="ignore", invalid="ignore"):
            near_ties.note((cumulative - uniform[:, None]) / (uniform * (1 - uniform))[:, None])
    tokens: Ints = (cumulative > uniform[:, None] * cumulative[:, -1:]).argmax(axis=1)
    return tokens


def stack_answers(rows: Sequence[NDArray[np.floating]]) -> Floats:
    """Stack rows of log-probabilities. A row from a smaller grid may lack the last columns."""
    answers = np.full((len(rows), max(map(len, rows), default=0)), -np.inf)
    for answer, row in zip(answers, rows, strict=True):
        answer[: len(row)] = row
    return answers


def _answers(
    solver: Solver, prompts: Mapping[int, Prompt], drafts: Drafts
) -> tuple[list[int], Floats]:
    """Return the rows of a batch that take the next step, and their log-probabilities.

    A prompt that has left its draft waits for the others, so that one pass serves all.
    """
    if known := drafts.answers(prompts) or drafts.renew(prompts):
        return list(known), stack_answers(list(known.values()))
    return list(prompts), solver.log_probs(list(prompts.values()))


def _is_readable(solver: Solver, prompt: Prompt) -> bool:
    try:
        solver.log_probs([prompt])
    except Unreadable:
        return False
    return True


def roll_out(
    solver: Solver,
    prompts: Sequence[Prompt],
    *,
    temperature: float = 0.0,
    steps: int | None = None,
    rng: Stream | None = None,
    expected: Sequence[tuple[Cell, ...]] = (),
) -> list[Rollout]:
    """Continue each prompt until the solver writes a token that is not a cell.

    A path never grows longer than the number of cells in the grid, and is cut short once it has
    filled the model's context. A prompt that does not fit to begin with raises ``Unreadable``.

    Args:
        solver: The solver that writes the paths.
        prompts: The prompts to continue.
        temperature: The sampling temperature. 0 is greedy decoding.
        steps: The most tokens to write, if there is a limit.
        rng: The source of the samples. Without it, a tie goes to the lowest token id.
        expected: A path for each prompt. If given, a rollout ends as soon as it leaves its path.

    Returns:
        One rollout for each prompt.
    """
    max_steps = steps or max((prompt.size**2 + 1 for prompt in prompts), default=0)
    rollouts = []
    together = TOGETHER if isinstance(solver, Uniform) else BATCH
    for start in range(0, len(prompts), together):
        batch = list(prompts[start : start + together])
        # The numbers are drawn in advance, so that one changed choice cannot affect other mazes.
        uniform = rng.uniform(len(batch), max_steps) if rng else np.zeros((len(batch), max_steps))
        drafts = Drafts(solver)
        unfinished = dict(enumerate(batch))
        stops: dict[int, int] = {}
        written = np.zeros(len(batch), int)  # the number of tokens that each prompt has gained
        while unfinished:
            try:
                active, log_probs = _answers(solver, unfinished, drafts)
            except Unreadable:
                full = [i for i, prompt in unfinished.items() if not _is_readable(solver, prompt)]
                if not (written.any() and full):
                    raise
                unfinished = {i: prompt for i, prompt in unfinished.items() if i not in full}
                continue
            rows = np.array(active)
            tokens = _sample(log_probs, temperature, uniform[rows, written[rows]])
            written[rows] += 1
            for i, token, count in zip(
                active, tokens.tolist(), written[rows].tolist(), strict=True
            ):
                prompt = batch[i]
                if token not in CELL_OF:
                    stops[i] = token
                elif len(prompt.path) < prompt.size**2:
                    batch[i] = prompt = prompt.then(CELL_OF[token])
                    strayed = expected and prompt.path != expected[start + i][: len(prompt.path)]
                    if count < max_steps and not strayed:
                        unfinished[i] = prompt
                        continue
                del unfinished[i]
        rollouts += [Rollout(prompt.path, stops.get(i)) for i, prompt in enumerate(batch)]
    return rollouts
