"""A stack of blocks from token ids to logits. A subclass for each library says how it is called."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, Self

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from mazeclaims.nn.hooks import NO_HOOKS, Hooks, Reader
from mazeclaims.nn.inference import flushing_denormals


def _entering(hook: Reader, layer: int, _block: nn.Module, args: Any, kwargs: Any) -> None:
    hook(layer, args[0] if args else kwargs["hidden_states"])


def _leaving(hook: Reader, layer: int, _block: nn.Module, _args: Any, output: Any) -> None:
    hook(layer, output[0] if isinstance(output, tuple) else output)


class Decoder(ABC):
    """The module is put in evaluation mode."""

    module: nn.Module
    blocks: Sequence[nn.Module]  # empty if they cannot be found
    vocabulary: int
    context: int | None

    @property
    @abstractmethod
    def is_causal(self) -> bool: ...

    @property
    @abstractmethod
    def takes_positions(self) -> bool: ...

    @property
    @abstractmethod
    def unhookable(self) -> str:
        """Why its stream cannot be read and changed, or its attention masked; empty if it can."""

    @property
    @abstractmethod
    def shows_attention(self) -> bool: ...

    @abstractmethod
    def logits(self, ids: Tensor, positions: Tensor | None, hooks: Hooks, keep: int) -> Tensor:
        """For the last ``keep`` tokens at least. It sees to the hooks on attention."""

    @abstractmethod
    def untrained(self, seed: int) -> "Decoder":
        """The same architecture, with random weights."""

    @property
    def device(self) -> torch.device:
        return next(self.module.parameters()).device

    def double(self) -> Self:
        """A copy in double precision."""
        twin = copy.deepcopy(self)
        twin.module.cpu().double()
        return twin

    def placed(self, ids: Tensor, positions: Tensor | None) -> tuple[Tensor, Tensor | None]:
        device = self.device
        return ids.to(device), None if positions is None else positions.to(device)

    @torch.no_grad()
    def run(
        self,
        ids: Int[Tensor, "batch token"],
        positions: Int[Tensor, "batch token"] | None = None,
        hooks: Hooks = NO_HOOKS,
        keep: int = 1,
    ) -> Float[Tensor, "batch keep vocabulary"]:
        if self.module.training:
            self.module.eval()
        with flushing_denormals(), ExitStack() as stack:
            for layer, block in enumerate(self.blocks):
                if hooks.before:
                    enter = partial(_entering, hooks.before, layer)
                    stack.enter_context(block.register_forward_pre_hook(enter, with_kwargs=True))
                if hooks.after:
                    leave = partial(_leaving, hooks.after, layer)
                    stack.enter_context(block.register_forward_hook(leave))
            logits = self.logits(*self.placed(ids, positions), hooks, keep)
        return logits[:, -keep:].float().cpu()
