"""One of our networks with its attention laid open, and its residual stream open to change."""

from collections.abc import Iterator, Sequence
from copy import deepcopy

import numpy as np
import torch
from torch import Tensor

from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Bools, Floats
from mazeclaims.mazes.tokens import encode
from mazeclaims.nn.inference import Compiled
from mazeclaims.nn.kernels import build
from mazeclaims.nn.solver import BATCH, padded
from mazeclaims.nn.transformer import PLAIN, Block, Ops, Transformer


class _Watched(Ops):
    """Attention written out, with some keys hidden from some queries."""

    def __init__(self, hidden: Tensor | None = None) -> None:
        self.hidden = hidden
        self.patterns: list[Tensor] = []

    def attend(self, layer: int, qkv: Tensor, keep: int) -> Tensor:
        q, k, v = qkv.permute(2, 0, 3, 1, 4)
        length = q.shape[2]
        unseen = torch.ones(length, length, dtype=torch.bool).triu(1)
        if self.hidden is not None:
            unseen = unseen | self.hidden[:, layer, None, :length, :length]
        scores = (q * q.shape[-1] ** -0.5 @ k.mT).masked_fill_(unseen, -torch.inf)
        self.patterns.append(scores.softmax(-1))
        return torch.matmul(self.patterns[-1], v).transpose(1, 2)[:, -keep:]


class _Double(Ops):
    dtype = torch.float64


class _Shifted(Ops):
    """Adds to the stream after one block."""

    def __init__(self, inner: Ops, layer: int, shift: Tensor) -> None:
        self.inner, self.layer, self.shift = inner, layer, shift

    def block(self, block: Block, x: Tensor, rotation: Tensor | None, keep: int) -> Tensor:
        x = self.inner.block(block, x, rotation, keep)
        if block.layer == self.layer:
            x[:, : self.shift.shape[1]] += self.shift
        return x


class Dissection:
    """A ``Dissectable``. Tokens are counted from the prompt's start, whatever its length."""

    def __init__(self, model: Transformer) -> None:
        """It works on the CPU, since its samples are small."""
        self.model, self.layers = deepcopy(model).cpu(), model.config.layers

    def _batches(self, prompts: Sequence[Prompt]) -> Iterator[tuple[slice, Tensor, list[int]]]:
        """Which prompts, their tokens, and the place of each one's last."""
        for start in range(0, len(prompts), BATCH):
            part = slice(start, start + BATCH)
            rows = list(map(encode, prompts[part]))
            yield part, padded(rows), [len(row) - 1 for row in rows]

    def _fastest(self, tokens: Tensor) -> Ops:
        library = build(self.model.config, torch.float32)
        return Compiled(library, tokens, ()) if library else PLAIN

    @torch.inference_mode()
    def attention(self, prompts: Sequence[Prompt], tokens: int) -> Floats:
        parts = []
        for _, ids, _ in self._batches(prompts):
            self.model(ids[:, :tokens], ops=(watched := _Watched()))
            parts.append(torch.stack(watched.patterns, dim=1))
        return np.asarray(torch.cat(parts))

    @torch.inference_mode()
    def stream(
        self, prompts: Sequence[Prompt], tokens: Sequence[int], layers: int, *, double: bool = False
    ) -> Floats:
        parts, model = [], deepcopy(self.model).double() if double else self.model
        for _, ids, _ in self._batches(prompts):
            needed = ids[:, : max(tokens) + 1]
            blocks = model.stream(needed, ops=_Double() if double else self._fastest(needed))
            parts.append(torch.stack([next(blocks)[:, list(tokens)] for _ in range(layers)], dim=1))
        return np.asarray(torch.cat(parts).double())

    @torch.inference_mode()
    def severed(self, prompts: Sequence[Prompt], hidden: Bools) -> Floats:
        parts = []
        for part, ids, lasts in self._batches(prompts):
            logits = self.model(ids, ops=_Watched(torch.from_numpy(hidden[part])))
            parts.append(logits[range(len(ids)), lasts].log_softmax(-1))
        return np.asarray(torch.cat(parts).double())

    @torch.inference_mode()
    def follows(self, prompts: Sequence[Prompt], layer: int, shift: Floats) -> Bools:
        followed = []
        for part, ids, lasts in self._batches(prompts):
            ops = _Shifted(self._fastest(ids), layer, torch.from_numpy(shift[part]).float())
            guesses = self.model(ids, ops=ops).argmax(-1).tolist()
            for prompt, row, last in zip(prompts[part], guesses, lasts, strict=True):
                start = last - len(prompt.path)
                followed.append(row[start : last + 1] == encode(prompt, finished=True)[start + 1 :])
        return np.array(followed)
