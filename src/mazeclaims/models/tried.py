"""Another library's decoder. What it can do is found by trial, since a library may pass over an
argument in silence."""

import inspect
from abc import abstractmethod
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property, partial
from typing import Any

import torch
from torch import Tensor, nn

from mazeclaims.models.decoder import Decoder
from mazeclaims.models.intercepts import AttentionReader, Quicker
from mazeclaims.nn.hooks import Hooks, causal

MASK = "attention_mask"  # the name by which a block takes it
TRIAL_TOKENS, TRIAL_HIDDEN = 12, 3
REFUSALS = TypeError, ValueError, RuntimeError, IndexError, KeyError, AttributeError


def _narrowed(own: Tensor | None, hidden: Tensor, stream: Tensor) -> Tensor:
    """The scores to add to attention: those of the block's own mask, with more hidden."""
    batch, tokens, _ = stream.shape
    hidden = hidden.to(stream.device).expand(batch, -1, -1, -1)
    if own is None or own.ndim < 4:  # the library leaves causality to the block
        own = causal(tokens, tokens, stream.device)
    if not own.is_floating_point():
        own, hidden = stream.new_zeros(()), hidden | ~own.bool()
    return torch.where(hidden, torch.finfo(stream.dtype).min, own)


def _passes(trial: Callable[[], bool]) -> bool:
    try:
        return trial()
    except REFUSALS:
        return False


class Tried(Decoder):
    @abstractmethod
    def forward(self, ids: Tensor, positions: Tensor | None, keep: int) -> Tensor:
        """Logits for the last ``keep`` tokens at least."""

    @abstractmethod
    def initialised(self) -> Decoder:
        """The same architecture, as its library initialises it."""

    def untrained(self, seed: int) -> Decoder:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            return self.initialised()

    def signature(self, block: nn.Module) -> inspect.Signature:
        return inspect.signature(block.forward)

    def _masking(
        self, hidden: Tensor, block: nn.Module, args: Any, kwargs: dict[str, Any]
    ) -> tuple[Any, dict[str, Any]]:
        names = list(self.signature(block).parameters)
        given = dict(zip(names, args, strict=False)) | kwargs
        given[MASK] = _narrowed(given.get(MASK), hidden, given[names[0]])
        return tuple(given.pop(name) for name in names[: len(args)]), given

    def logits(self, ids: Tensor, positions: Tensor | None, hooks: Hooks, keep: int) -> Tensor:
        with Quicker(), ExitStack() as stack:
            if hooks.hidden is not None:
                for layer, block in enumerate(self.blocks):
                    mask = partial(self._masking, hooks.hidden_at(layer))
                    stack.enter_context(block.register_forward_pre_hook(mask, with_kwargs=True))
            if hooks.attention:
                stack.enter_context(AttentionReader(hooks.attention))
            return self.forward(ids, positions, keep)

    def _trial(self, changed: int | None = None) -> Tensor:
        ids = torch.arange(TRIAL_TOKENS)[None] % self.vocabulary
        if changed is not None:
            ids[0, changed] = 0
        return ids

    def _agree(self, first: Tensor, second: Tensor) -> bool:
        precision = max(1e-4, 8 * torch.finfo(next(self.module.parameters()).dtype).eps)
        return bool((first - second).abs().max() <= precision * first.abs().max())

    @cached_property
    def is_causal(self) -> bool:
        logits = (self.run(self._trial(last), keep=TRIAL_TOKENS)[:, :-1] for last in (None, -1))
        return self._agree(*logits)

    @cached_property
    def takes_positions(self) -> bool:
        def trial() -> bool:
            ids, places = self._trial(), torch.arange(TRIAL_TOKENS)[None]
            plain, same, spread = (self.run(ids, at) for at in (None, places, 2 * places))
            return self._agree(plain, same) and not torch.equal(same, spread)

        return _passes(trial)

    def _obeys_hooks(self) -> bool:
        def run(hooks: Hooks, changed: int | None = None) -> Tensor:
            return self.run(self._trial(changed), hooks=hooks)

        def reverse(_layer: int, stream: Tensor) -> None:
            stream[:] = stream.flip(-1)

        nothing = torch.zeros(1, 1, TRIAL_TOKENS, TRIAL_TOKENS, dtype=torch.bool)
        one = nothing.clone()
        one[..., TRIAL_HIDDEN + 1 :, TRIAL_HIDDEN] = True
        plain, passed = run(Hooks()), list[int]()
        harmless = run(Hooks(after=lambda layer, _: passed.append(layer), hidden=nothing))
        return (
            self._agree(plain, harmless)
            and passed == list(range(len(self.blocks)))
            and torch.equal(run(Hooks(hidden=one)), run(Hooks(hidden=one), TRIAL_HIDDEN))
            and not torch.equal(plain, run(Hooks(before=reverse)))
            and not torch.equal(plain, run(Hooks(after=reverse)))
        )

    @cached_property
    def unhookable(self) -> str:
        if not self.blocks:
            return "it has no list of blocks"
        try:
            if self._obeys_hooks():
                return ""
        except REFUSALS:
            return "its blocks take no attention mask of the usual kind"
        return "its tokens reach each other by more than attention under the usual mask"

    @cached_property
    def shows_attention(self) -> bool:
        def trial() -> bool:
            patterns: list[Tensor] = []
            self.run(self._trial(), hooks=Hooks(attention=lambda _, one: patterns.append(one)))
            square = (TRIAL_TOKENS, TRIAL_TOKENS)
            return [pattern.shape[2:] for pattern in patterns] == [square] * len(self.blocks)

        return not self.unhookable and _passes(trial)
