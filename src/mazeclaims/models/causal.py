"""Any causal model over maze-dataset's token ids, as a Solver."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from mazeclaims.errors import InputError
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Floats
from mazeclaims.mazes.tokens import encode
from mazeclaims.nn.solver import padded


@dataclass(frozen=True, eq=False)
class CausalModel:
    """``model`` maps ids (batch, token) to logits (batch, token, vocabulary).

    It may return them as a tensor, an array, the first of a tuple, or an attribute ``logits``.
    Prompts are padded on the right, where a causal model never looks. ``prefix`` goes before
    each, for models that were trained with a start token. A module is put in evaluation mode.
    """

    model: Callable[[Tensor], Any]
    prefix: Sequence[int] = ()
    batch: int = 32

    def _last_logits(self, rows: list[list[int]]) -> Tensor:
        ids = padded(rows)
        if isinstance(self.model, nn.Module):
            ids = ids.to(next(self.model.eval().parameters(), ids).device)
        output = self.model(ids)
        output = output[0] if isinstance(output, tuple) else getattr(output, "logits", output)
        shape = tuple(output.shape) if hasattr(output, "shape") else type(output).__name__
        if not isinstance(shape, tuple) or len(shape) != 3 or shape[:2] != ids.shape:
            wanted = f"({len(ids)}, {ids.shape[1]}, vocabulary)"
            raise InputError(f"the model must return logits of shape {wanted}, not {shape}")
        return torch.as_tensor(output)[range(len(rows)), [len(row) - 1 for row in rows]].cpu()

    @torch.no_grad()
    def log_probs(self, prompts: Sequence[Prompt]) -> Floats:
        rows = [[*self.prefix, *encode(prompt)] for prompt in prompts]
        batches = (rows[start : start + self.batch] for start in range(0, len(rows), self.batch))
        logits = torch.cat([self._last_logits(batch) for batch in batches])
        return np.asarray(logits.double().log_softmax(-1))
