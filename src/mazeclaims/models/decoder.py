"""A stack of blocks from another library, run under PyTorch's hooks."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import torch
from jaxtyping import Bool, Float, Int
from torch import Tensor, nn

Stream = Float[Tensor, "batch token width"]
MASK = "attention_mask"  # the name by which a block takes it
TRIAL_TOKENS, TRIAL_HIDDEN = 12, 3


@dataclass(frozen=True)
class Hooks:
    before: Callable[[int, Stream], Stream] | None = None  # replaces a block's input
    after: Callable[[int, Stream], None] | None = None  # reads its output
    visible: Callable[[int], Bool[Tensor, "#batch query key"]] | None = None  # by layer


NO_HOOKS = Hooks()


def causal(length: int) -> Bool[Tensor, "1 query key"]:
    return torch.ones(1, length, length, dtype=torch.bool).tril()


class Decoder(ABC):
    """A subclass says how its library is called. The module is put in evaluation mode."""

    module: nn.Module
    blocks: Sequence[nn.Module]  # empty if they cannot be found
    vocabulary: int
    context: int | None

    @abstractmethod
    def forward(self, ids: Tensor, positions: Tensor | None, keep: int) -> Tensor:
        """Logits for the last ``keep`` tokens at least."""

    @abstractmethod
    def untrained(self) -> "Decoder":
        """The same architecture, as its library initialises it."""

    def signature(self, block: nn.Module) -> inspect.Signature:
        return inspect.signature(block.forward)

    def _entering(
        self, hooks: Hooks, layer: int, block: nn.Module, args: Any, kwargs: dict[str, Any]
    ) -> tuple[Any, dict[str, Any]]:
        names = list(self.signature(block).parameters)
        given = dict(zip(names, args, strict=False)) | kwargs
        stream = given[names[0]]
        if hooks.before:
            given[names[0]] = hooks.before(layer, stream)
        if hooks.visible:
            hidden = ~hooks.visible(layer).to(stream.device).expand(len(stream), -1, -1)[:, None]
            scores = stream.new_zeros(hidden.shape)
            given[MASK] = scores.masked_fill(hidden, torch.finfo(stream.dtype).min)
        return tuple(given.pop(name) for name in names[: len(args)]), given

    @staticmethod
    def _leaving(hooks: Hooks, layer: int, _block: nn.Module, _args: Any, output: Any) -> None:
        assert hooks.after
        hooks.after(layer, output[0] if isinstance(output, tuple) else output)

    @torch.no_grad()
    def run(
        self,
        ids: Int[Tensor, "batch token"],
        positions: Int[Tensor, "batch token"] | None = None,
        hooks: Hooks = NO_HOOKS,
        keep: int = 1,
    ) -> Float[Tensor, "batch keep vocabulary"]:
        device = next(self.module.parameters()).device
        if self.module.training:
            self.module.eval()
        with ExitStack() as stack:
            for layer, block in enumerate(self.blocks):
                if hooks.before or hooks.visible:
                    enter = partial(self._entering, hooks, layer)
                    stack.enter_context(block.register_forward_pre_hook(enter, with_kwargs=True))
                if hooks.after:
                    leave = partial(self._leaving, hooks, layer)
                    stack.enter_context(block.register_forward_hook(leave))
            places = None if positions is None else positions.to(device)
            return self.forward(ids.to(device), places, keep)[:, -keep:].float().cpu()

    # Each of the rest tries the model out, since a library may pass over an argument in silence.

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
        ids, places = self._trial(), torch.arange(TRIAL_TOKENS)[None]
        try:
            plain, same, spread = (self.run(ids, at) for at in (None, places, 2 * places))
        except (TypeError, ValueError, RuntimeError, IndexError):
            return False
        return self._agree(plain, same) and not torch.equal(same, spread)

    def _obeys_hooks(self) -> bool:
        everything, plain, passed = causal(TRIAL_TOKENS), self.run(self._trial()), []
        but_one = everything.clone()
        but_one[:, TRIAL_HIDDEN + 1 :, TRIAL_HIDDEN] = False
        harmless = Hooks(lambda _, x: x, lambda n, _: passed.append(n), lambda _: everything)
        blind = Hooks(visible=lambda _: but_one)
        return (
            self._agree(plain, self.run(self._trial(), hooks=harmless))
            and passed == list(range(len(self.blocks)))
            and torch.equal(
                *(self.run(self._trial(at), hooks=blind) for at in (None, TRIAL_HIDDEN))
            )
            and not torch.equal(plain, self.run(self._trial(), hooks=Hooks(lambda _, x: x.flip(1))))
        )

    @cached_property
    def unhookable(self) -> str:
        """Why its blocks cannot be read and changed; empty if they can."""
        if not self.blocks:
            return "it has no list of blocks"
        try:
            if self._obeys_hooks():
                return ""
        except (TypeError, ValueError, RuntimeError, IndexError, KeyError):
            return "its blocks take no attention mask of the usual kind"
        return "its tokens reach each other by more than attention under the usual mask"
