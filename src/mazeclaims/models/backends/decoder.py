"""``Decoder``: a stack of blocks from token ids to logits, the interface of every back end."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, Self

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from mazeclaims.nn.hooks import NO_HOOKS, Hooks, LayerHook
from mazeclaims.nn.inference import flushing_denormals


def _on_input(hook: LayerHook, layer: int, _block: nn.Module, args: Any, kwargs: Any) -> None:
    """Give our hook a block's input, from the arguments of torch's forward pre-hook."""
    hook(layer, args[0] if args else kwargs["hidden_states"])


def _on_output(hook: LayerHook, layer: int, _block: nn.Module, _args: Any, output: Any) -> None:
    """Give our hook a block's output, from the arguments of torch's forward hook."""
    hook(layer, output[0] if isinstance(output, tuple) else output)


class Decoder(ABC):
    """A decoder-only network that can be run with hooks. It knows nothing of mazes.

    ``run`` attaches the hooks on the residual stream. A subclass says how its library is called,
    and applies the hooks on attention.

    Attributes:
        module: The whole network. ``run`` puts it in evaluation mode.
        blocks: Its transformer blocks, in order. Empty if they cannot be found.
        vocabulary: The number of token ids.
        context: The largest number of tokens that it reads, if that is known.
    """

    module: nn.Module
    blocks: Sequence[nn.Module]
    vocabulary: int
    context: int | None

    @property
    @abstractmethod
    def is_causal(self) -> bool:
        """Whether each token's logits are independent of the tokens after it."""

    @property
    @abstractmethod
    def takes_positions(self) -> bool:
        """Whether tokens can be given positions other than 0, 1, 2, ..."""

    @property
    @abstractmethod
    def why_unhookable(self) -> str:
        """Why the stream cannot be read and changed, or attention masked; empty if they can."""

    @property
    @abstractmethod
    def shows_attention(self) -> bool:
        """Whether a hook can read each block's attention pattern."""

    @abstractmethod
    def logits(self, ids: Tensor, positions: Tensor | None, hooks: Hooks, keep: int) -> Tensor:
        """Return logits for at least the last ``keep`` tokens, applying the hooks on attention."""

    @abstractmethod
    def untrained(self, seed: int) -> "Decoder":
        """Return a decoder of the same architecture, with random weights."""

    @property
    def takes_shortcuts(self) -> bool:
        """Whether it uses ``Hooks.shortcuts``, so that padding and repeated tokens cost nothing."""
        return False

    def cache_shape(self, tokens: int, hooks: Hooks) -> tuple[int, ...] | None:
        """Return the shape of a buffer for the keys and values of a row's first tokens.

        None means that a pass with these hooks cannot use ``Hooks.lists``.
        """
        return None

    @property
    def device(self) -> torch.device:
        """The device that holds the weights."""
        return next(self.module.parameters()).device

    def double(self) -> Self:
        """Return a copy in double precision, on the CPU."""
        copied = copy.deepcopy(self)
        copied.module.cpu().double()
        return copied

    @torch.no_grad()
    def run(
        self,
        ids: Int[Tensor, "batch token"],
        positions: Int[Tensor, "batch token"] | None = None,
        hooks: Hooks = NO_HOOKS,
        keep: int = 1,
    ) -> Float[Tensor, "batch keep vocabulary"]:
        """Run one forward pass.

        Args:
            ids: The network's own token ids.
            positions: Each token's position. None means 0, 1, 2, ...
            hooks: What to read or change on the way.
            keep: The number of last tokens whose logits are wanted.

        Returns:
            Those logits, in fp32 on the CPU.
        """
        if self.module.training:
            self.module.eval()
        device = self.device
        ids, positions = ids.to(device), None if positions is None else positions.to(device)
        with flushing_denormals(), ExitStack() as attached:
            for layer, block in enumerate(self.blocks):
                if hooks.before:
                    hook = partial(_on_input, hooks.before, layer)
                    attached.enter_context(block.register_forward_pre_hook(hook, with_kwargs=True))
                if hooks.after:
                    hook = partial(_on_output, hooks.after, layer)
                    attached.enter_context(block.register_forward_hook(hook))
            logits = self.logits(ids, positions, hooks, keep)
        return logits[:, -keep:].float().cpu()
