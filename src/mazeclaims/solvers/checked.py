"""Holds somebody else's model to the protocols, so that a fault is named where it arises."""

import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mazeclaims.errors import InputError
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Floats
from mazeclaims.mazes.vocabulary import vocabulary_size

SLACK = 0.02  # in the sum of probabilities; bf16 needs this much


def call_theirs(what: str, function: Callable[[], Any]) -> Any:
    """Runs a user's code, and turns its exception into one line that says where it arose."""
    try:
        return function()
    except InputError:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [f for f in frames if "site-packages" not in f.filename and f.filename[0] != "<"]
        last = (own or frames)[-1]
        where = f"{Path(last.filename).name}, line {last.lineno}"
        raise InputError(f"{what} raised {type(error).__name__}: {error} ({where})") from error


def _array(what: str, function: Callable[[], Any]) -> Floats:
    answer = call_theirs(what, function)
    try:
        plain = answer.detach().cpu().double().numpy() if hasattr(answer, "detach") else answer
        array: Floats = np.asarray(plain, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{what} must return an array, not a {type(answer).__name__}") from None
    if array.ndim and np.isnan(array).any():
        raise InputError(f"{what} returned NaN")
    return array


@dataclass(frozen=True, eq=False)
class Checked:
    model: Any

    def __post_init__(self) -> None:
        if not callable(getattr(self.model, "log_probs", None)):
            raise InputError(
                f"a {type(self.model).__name__} is not a Solver, since it has no log_probs; "
                "wrap a model from token ids to logits in mazeclaims.CausalModel"
            )

    def __getattr__(self, name: str) -> Any:
        """It can do whatever else the model can."""
        found = getattr(self.model, name)
        return self._residuals if name == "residuals" else found

    def remembering(self) -> "Checked":
        """For one job, in which a ``Model`` reads each list once."""
        remembering = getattr(self.model, "remembering", None)
        return Checked(remembering()) if remembering else self

    def log_probs(self, prompts: Sequence[Prompt]) -> Floats:
        answer = _array("log_probs", lambda: self.model.log_probs(prompts))
        columns = vocabulary_size(max(prompt.size for prompt in prompts))
        if answer.ndim != 2 or len(answer) != len(prompts) or answer.shape[1] < columns:
            raise InputError(
                f"log_probs returned the shape {answer.shape} for {len(prompts)} prompts; "
                f"it needs a row for each, and a column for each of at least {columns} tokens"
            )
        with np.errstate(over="ignore"):
            totals = np.exp(answer).sum(axis=1)
        if abs((worst := totals[np.abs(totals - 1).argmax()]) - 1) > SLACK:
            raise InputError(
                f"log_probs is not normalised: a row's probabilities sum to {worst:.3g}; "
                "return the log-softmax of the logits"
            )
        return answer

    def _residuals(self, prompts: Sequence[Prompt], tokens: Sequence[int], layers: int) -> Floats:
        answer = _array("residuals", lambda: self.model.residuals(prompts, tokens, layers))
        wanted = len(prompts), len(tokens), layers
        if answer.ndim != 4 or answer.shape[:3] != wanted:
            raise InputError(f"residuals returned the shape {answer.shape}, not {wanted} by width")
        if not np.isfinite(answer).all():
            raise InputError("residuals returned an infinite value")
        return answer
