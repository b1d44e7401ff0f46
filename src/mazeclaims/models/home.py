"""Finds by trial the mazes that a model is at home on, where nothing says which they are.

Each function gives its choice, and a note that says so.
"""

import math
from itertools import islice
from typing import Any

from mazeclaims.errors import InputError
from mazeclaims.mazes.generators import GENERATORS
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.samples import SIZES, Mazes
from mazeclaims.mazes.tokenisers import Tokeniser
from mazeclaims.mazes.vocabulary import ID_OF, PATH_END, vocabulary_size
from mazeclaims.models.fit import STIRS, best_other, for_trials, moves, trial_steps

USUAL = Mazes()
SAMPLED = slice(None, None, 5)  # of the steps of a trial
AS_LEGAL = 0.1  # a larger grid is the model's if its share of legal moves is within this
SIZES_FOR_OTHERS = 3  # on how many of the smallest grids other tokenisers are tried
ROUND, MOST_PATHS = 50, 200  # for each generator
CLEAR = 2.0  # standard errors, by which a generator must beat the usual one


def _legal_by_size(solver: Any, sizes: list[int]) -> dict[int, float]:
    """Up to the first grid on which the model has lost its way, or that it cannot read."""
    legal: dict[int, float] = {}
    for size in sizes:
        try:
            legal[size] = moves(solver, trial_steps(Mazes(size=size))[SAMPLED]).legal
        except InputError:
            if not legal:
                raise
            break
        if legal[size] < STIRS <= max(legal.values()):
            break
    return legal


def find_size(solver: Any) -> tuple[int, str]:
    """A vocabulary is only a bound on the grid, since it may be padded or made for larger ones."""
    end = Tokeniser(solver.description, solver.vocabulary, solver.context).size
    sizes = [size for size in SIZES if size <= end]
    if len(sizes) < 2:
        return end, ""
    legal = _legal_by_size(solver, sizes)
    best = max(legal.values())
    if best >= STIRS:
        size = max(size for size in legal if legal[size] >= best - AS_LEGAL)
        why = "the largest on which it keeps to passages"
        return size, f"its grid is not declared; taking {size}x{size}, {why}"
    for size in sizes[:SIZES_FOR_OTHERS]:
        if best_other(solver, trial_steps(Mazes(size=size))):
            return size, ""  # on which ``check_fit`` will name that tokeniser
    size = end if end in legal and solver.vocabulary == vocabulary_size(end) else USUAL.size
    return size, f"its grid is not declared, and it walks on none; taking {size}x{size}"


def _solved(model: Any, paths: list[Prompt]) -> int:
    """How many are its greedy paths. One pass along each tells."""
    wanted = [[*map(ID_OF.get, solved.path), PATH_END] for solved in paths]
    chosen = [steps.argmax(axis=1).tolist() for steps in model.log_probs_along(paths)]
    return sum(ours == theirs for ours, theirs in zip(wanted, chosen, strict=True))


def _clearly_above(first: int, second: int, tried: int) -> bool:
    variance = (first * (tried - first) + second * (tried - second)) / tried
    return first - second > CLEAR * math.sqrt(variance)


def find_generator(model: Any, size: int) -> tuple[str, str]:
    """The usual one, unless the model solves clearly more of another's mazes."""
    draws = {name: for_trials(Mazes(name, size)).draws("home") for name in GENERATORS}
    solved, chosen = dict.fromkeys(GENERATORS, 0), USUAL.generator
    for tried in range(ROUND, MOST_PATHS + 1, ROUND):
        for name, paths in draws.items():
            solved[name] += _solved(model, list(islice(paths, ROUND)))
        best = max(solved, key=solved.__getitem__)
        if _clearly_above(solved[best], solved[chosen], tried):
            chosen = best
        if solved[chosen] == solved[best]:
            break
    counts = ", ".join(f"{count} {name}" for name, count in solved.items())
    why = f"of {tried} mazes each, it solves {counts}"
    return chosen, f"its generator is not declared; taking {chosen} ({why})"
