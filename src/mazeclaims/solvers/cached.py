"""Remembers a network's answer to each prompt. Experiments ask many of the same."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Floats
from mazeclaims.memory import remembered
from mazeclaims.solvers.stored import Row, Store

CHUNK = 500  # prompts that are answered, and saved, together


@remembered
def _answers_of(_cached: "Cached") -> dict[Prompt, Row]:
    return {}


@dataclass(frozen=True)
class Cached:
    """Whatever else the network can do, this can do too, without remembering."""

    network: Any
    store: Store | None = None  # without one, answers last until the audit moves on to other claims

    def __getattr__(self, name: str) -> Any:
        return getattr(self.network, name)

    def _unanswered(self, prompts: Sequence[Prompt]) -> Iterator[list[Prompt]]:
        answers = _answers_of(self)
        new = list(dict.fromkeys(prompt for prompt in prompts if prompt not in answers))
        for start in range(0, len(new), CHUNK):
            chunk = new[start : start + CHUNK]
            if self.store:
                answers.update(self.store.load(chunk))
                chunk = [prompt for prompt in chunk if prompt not in answers]
            if chunk:
                yield chunk

    def _keep(self, prompts: Sequence[Prompt], log_probs: Floats) -> None:
        answers = dict(zip(prompts, log_probs.astype(np.float32), strict=True))
        _answers_of(self).update(answers)
        if self.store:
            self.store.save(answers)

    def log_probs(self, prompts: Sequence[Prompt]) -> Floats:
        for chunk in self._unanswered(prompts):
            self._keep(chunk, self.network.log_probs(chunk))
        answers = _answers_of(self)
        return np.array([answers[prompt] for prompt in prompts], np.float64)

    def foresee(self, solved: Sequence[Prompt]) -> None:
        """Answers every step along these paths in one pass each, as a rollout will ask for most."""
        for chunk in self._unanswered(solved):
            empty = [replace(prompt, path=()) for prompt in chunk]
            starts = [
                question.then(*prompt.path[:step])
                for question, prompt in zip(empty, chunk, strict=True)
                for step in range(len(prompt.path) + 1)
            ]
            self._keep(starts, np.concatenate(self.network.log_probs_along(chunk)))
