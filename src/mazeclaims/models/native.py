"""Our own networks, as decoders."""

from collections.abc import Sequence

import torch
from torch import Tensor

from mazeclaims.models.decoder import Decoder
from mazeclaims.nn.hooks import NO_HOOKS, Hooks
from mazeclaims.nn.inference import Compiled, Open, flushing_denormals
from mazeclaims.nn.initial import random_network
from mazeclaims.nn.kernels import build
from mazeclaims.nn.transformer import Block, Transformer


class Native(Decoder):
    """Takes the kernels where they build, unless a hook needs attention laid open."""

    module: Transformer
    is_causal = takes_positions = shows_attention = True
    unhookable = ""

    def __init__(self, network: Transformer, *, kernels: bool = True) -> None:
        self.module, self.kernels = network, kernels
        self.blocks = [block for block in network.blocks if isinstance(block, Block)]
        self.vocabulary, self.context = network.config.vocabulary, network.config.context

    def ops(self, ids: Tensor, hooks: Hooks, memories: Sequence[Tensor]) -> Compiled | Open:
        dtype = self.module.embed.weight.dtype
        closed = hooks.hidden is None and hooks.attention is None
        suits = self.kernels and closed and ids.is_cpu and dtype == torch.float32
        if suits and (library := build(self.module.config, dtype)):
            return Compiled(library, ids, memories)
        return Open(hooks, memories, dtype)

    def logits(self, ids: Tensor, positions: Tensor | None, hooks: Hooks, keep: int) -> Tensor:
        if hooks.after or hooks.attention:  # which see all of the last block too
            keep = ids.shape[1]
        logits: Tensor = self.module(ids, positions, self.ops(ids, hooks, ()), keep)
        return logits

    @torch.no_grad()
    def remember(self, ids: Tensor, positions: Tensor | None) -> list[Tensor]:
        """Each row's keys and values, for later tokens to read: (layer, token, 2, head, dim)."""
        ids, positions = self.placed(ids, positions)
        ops = self.ops(ids, NO_HOOKS, ())
        with flushing_denormals():
            self.module(ids, positions, ops, keep=1)
        return [torch.stack([layer[row] for layer in ops.memory]) for row in range(len(ids))]

    @torch.no_grad()
    def resume(
        self,
        memories: Sequence[Tensor],
        ids: Tensor,
        positions: Tensor | None,
        hooks: Hooks,
        keep: int,
    ) -> Tensor:
        """``run``, after remembered rows. Only ``hooks.hidden`` counts, and it covers both."""
        if positions is None:
            positions = memories[0].shape[1] + torch.arange(ids.shape[1])[None]
        ids, positions = self.placed(ids, positions)
        with flushing_denormals():
            logits: Tensor = self.module(ids, positions, self.ops(ids, hooks, memories), keep)
        return logits.cpu()

    def untrained(self, seed: int) -> "Native":
        twin = random_network(self.module.config, seed).to(self.device)
        return Native(twin, kernels=self.kernels)
