"""Any causal model from token ids to logits, as a Solver."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from mazeclaims.errors import InputError
from mazeclaims.mazes.descriptions import Description
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Floats
from mazeclaims.mazes.tokenisers import Tokeniser
from mazeclaims.mazes.tokens import encode
from mazeclaims.models.batches import filled

TRIAL_TOKENS = 16


@dataclass(frozen=True, eq=False)
class CausalModel:
    """``model`` maps ids (batch, token) to logits (batch, token, vocabulary).

    It may return them as a tensor, an array, the first of a tuple, or an attribute ``logits``.
    Prompts are padded on the right, where a causal model never looks. ``prefix`` goes before
    each, for models that were trained with a start token. A module is put in evaluation mode.
    ``tokeniser`` is as for ``load``.
    """

    model: Callable[[Tensor], Any]
    prefix: Sequence[int] = ()
    batch: int = 32
    tokeniser: str | None = None

    @cached_property
    def description(self) -> Description:
        return Description.parse(self.tokeniser) if self.tokeniser else Description()

    @cached_property
    def vocabulary(self) -> int:
        """The number of logits that it gives."""
        return self._last_logits([[0] * (self.description.pad or TRIAL_TOKENS)]).shape[1]

    @property
    def context(self) -> int | None:
        """Known for a model of the transformers library."""
        return getattr(getattr(self.model, "config", None), "max_position_embeddings", None)

    @cached_property
    def _tokeniser(self) -> Tokeniser:
        return Tokeniser(self.description, self.vocabulary, self.context)

    def with_tokeniser(self, description: Description) -> Self:
        return replace(self, tokeniser=str(description))

    @torch.no_grad()
    def _last_logits(self, rows: list[list[int]]) -> Tensor:
        ids = filled(rows)
        if isinstance(self.model, nn.Module):
            ids = ids.to(next(self.model.eval().parameters(), ids).device)
        output = self.model(ids)
        output = output[0] if isinstance(output, tuple) else getattr(output, "logits", output)
        shape = tuple(output.shape) if hasattr(output, "shape") else type(output).__name__
        if not isinstance(shape, tuple) or len(shape) != 3 or shape[:2] != ids.shape:
            wanted = f"({len(ids)}, {ids.shape[1]}, vocabulary)"
            raise InputError(f"the model must return logits of shape {wanted}, not {shape}")
        return torch.as_tensor(output)[range(len(rows)), [len(row) - 1 for row in rows]].cpu()

    def _log_probs(self, ids: list[list[int]]) -> Floats:
        rows = [[*self.prefix, *row] for row in ids]
        batches = (rows[start : start + self.batch] for start in range(0, len(rows), self.batch))
        logits = torch.cat([self._last_logits(batch) for batch in batches])
        return np.asarray(logits.double().log_softmax(-1))

    def log_probs(self, prompts: Sequence[Prompt]) -> Floats:
        if self.tokeniser:
            theirs = self._log_probs([self._tokeniser.row(prompt) for prompt in prompts])
            return self._tokeniser.our_columns(theirs, max(prompt.size for prompt in prompts))
        try:
            return self._log_probs(list(map(encode, prompts)))
        except IndexError:  # from an embedding; the tokeniser says so if the grid is the cause
            self._tokeniser.check(max(prompts, key=lambda prompt: prompt.size))
            raise
