"""``ExternalDecoder``: what the back ends for other libraries' networks have in common.

Attention is masked through each block's own ``attention_mask`` argument. A library may ignore an
argument without a word, so nothing is taken on trust: a few trial passes on a short input show
whether the network is causal, takes positions, obeys hooks and shows its attention.
"""

import inspect
from abc import abstractmethod
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import torch
from torch import Tensor, nn

from mazeclaims.models.backends.decoder import Decoder
from mazeclaims.models.backends.torch_overrides import AttentionReader, FasterOps
from mazeclaims.nn.hooks import CachedLists, Hooks, causal_mask

MASK_ARGUMENT = "attention_mask"
TRIAL_TOKENS = 12  # the length of a trial's input
MASKED_TOKEN = 3  # the token that a trial hides from all later ones
# On a CPU, a pass over more tokens than this is slower, since its activations outgrow the caches.
TOKENS_PER_PASS = 2200
ROWS_PER_PASS = 100  # the same limit for the cached keys and values of short rows
# What a library may raise for an argument that it does not support.
LIBRARY_ERRORS = TypeError, ValueError, RuntimeError, IndexError, KeyError, AttributeError


def _combined_mask(own: Tensor | None, hidden: Tensor, stream: Tensor) -> Tensor:
    """Return an additive attention mask that hides ``hidden`` as well as what ``own`` hides."""
    batch, tokens, _ = stream.shape
    # The stream lacks any tokens whose keys and values come from the cache.
    hidden = hidden[:, :, -tokens:].to(stream.device).expand(batch, -1, -1, -1)
    if own is None or own.ndim < 4:  # the library has left it to the block to be causal
        own = causal_mask(tokens, hidden.shape[-1], stream.device)
    if not own.is_floating_point():  # a boolean mask, which is true where attention is allowed
        hidden = hidden | ~own.bool()
        own = stream.new_zeros(())
    return torch.where(hidden, torch.finfo(stream.dtype).min, own)


def _for_rows(hooks: Hooks, rows: list[int]) -> Hooks:
    """Return the mask and the cached lists of some of a batch's rows."""
    hidden, lists = hooks.hidden, hooks.lists
    if hidden is not None and len(hidden) > 1:
        hidden = hidden[rows]
    if lists.known:
        # A mask changes the keys and values after the list, so a masked pass must not cache those.
        wanted = [lists.wanted[r] for r in rows] if lists.wanted and hidden is None else ()
        lists = CachedLists(
            [lists.memories[r] for r in rows], [lists.known[r] for r in rows], wanted
        )
    return replace(hooks, hidden=hidden, lists=lists)


def passes_trial(trial: Callable[[], bool]) -> bool:
    """Run a trial, and count an error from the library as a failure."""
    try:
        return trial()
    except LIBRARY_ERRORS:
        return False


class ExternalDecoder(Decoder):
    """Another library's network.

    A subclass sets the attributes of ``Decoder``, and implements ``forward`` and ``reinitialised``.
    """

    @abstractmethod
    def forward(self, ids: Tensor, positions: Tensor | None, keep: int) -> Tensor:
        """Call the library, and return logits for at least the last ``keep`` tokens."""

    @abstractmethod
    def reinitialised(self) -> Decoder:
        """Return a decoder of the same architecture, as its library initialises it."""

    def forward_with_cache(
        self, ids: Tensor, positions: Tensor | None, keep: int, lists: CachedLists
    ) -> Tensor:
        """Do as ``forward``, for rows whose lists are either all to be read or all to be written.

        Only a subclass that gives a ``cache_shape`` needs this. It alone knows how many tokens it
        runs, so it decides whether to use ``FasterOps``.
        """
        raise NotImplementedError

    def block_signature(self, block: nn.Module) -> inspect.Signature:
        """Return the signature that names a block's arguments."""
        return inspect.signature(block.forward)

    def untrained(self, seed: int) -> Decoder:
        """Return a decoder of the same architecture, with random weights."""
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            return self.reinitialised()

    def logits(self, ids: Tensor, positions: Tensor | None, hooks: Hooks, keep: int) -> Tensor:
        """Return logits for at least the last ``keep`` tokens, applying the hooks on attention."""
        if hooks.before or hooks.after or hooks.attention or self.device.type != "cpu":
            return self._one_pass(ids, positions, hooks, keep)  # a hook sees its batch whole

        logits = torch.empty(len(ids), keep, 0)
        known = hooks.lists.known or [False] * len(ids)
        # The rows that fill the cache go first, since other rows of the batch may read from it.
        for reads, most in (False, max(1, TOKENS_PER_PASS // ids.shape[1])), (True, ROWS_PER_PASS):
            group = [row for row in range(len(ids)) if known[row] == reads]
            for start in range(0, len(group), most):
                rows = group[start : start + most]
                placed = None if positions is None else positions[rows]
                part = self._one_pass(ids[rows], placed, _for_rows(hooks, rows), keep)[:, -keep:]
                if not logits.numel():
                    logits = part.new_empty(len(ids), *part.shape[1:])
                logits[rows] = part
        return logits

    def _one_pass(self, ids: Tensor, positions: Tensor | None, hooks: Hooks, keep: int) -> Tensor:
        with ExitStack() as attached:
            if hooks.hidden is not None:
                for layer, block in enumerate(self.blocks):
                    hook = partial(self._mask_attention, hooks.hidden_at(layer))
                    attached.enter_context(block.register_forward_pre_hook(hook, with_kwargs=True))
            if hooks.lists.known:
                return self.forward_with_cache(ids, positions, keep, hooks.lists)
            attached.enter_context(FasterOps())
            if hooks.attention:
                attached.enter_context(AttentionReader(hooks.attention))
            return self.forward(ids, positions, keep)

    def _mask_attention(
        self, hidden: Tensor, block: nn.Module, args: Any, kwargs: dict[str, Any]
    ) -> tuple[Any, dict[str, Any]]:
        """Replace a block's attention mask, whether it was passed by position or by keyword."""
        names = list(self.block_signature(block).parameters)
        arguments = dict(zip(names, args, strict=False)) | kwargs
        stream = arguments[names[0]]
        arguments[MASK_ARGUMENT] = _combined_mask(arguments.get(MASK_ARGUMENT), hidden, stream)
        positional = tuple(arguments.pop(name) for name in names[: len(args)])
        return positional, arguments

    # Trial passes

    def _trial_ids(self, changed: int | None = None) -> Tensor:
        """Return the trials' input, with the token at index ``changed`` replaced by another."""
        ids = torch.arange(TRIAL_TOKENS)[None] % self.vocabulary
        if changed is not None:
            ids[0, changed] = 0
        return ids

    def are_close(self, first: Tensor, second: Tensor) -> bool:
        """Return whether two sets of logits differ by no more than the network's rounding."""
        precision = max(1e-4, 8 * torch.finfo(next(self.module.parameters()).dtype).eps)
        return bool((first - second).abs().max() <= precision * first.abs().max())

    @cached_property
    def is_causal(self) -> bool:
        """Whether a change of the last token leaves the logits of the earlier ones alone."""
        plain = self.run(self._trial_ids(), keep=TRIAL_TOKENS)
        changed = self.run(self._trial_ids(changed=-1), keep=TRIAL_TOKENS)
        return self.are_close(plain[:, :-1], changed[:, :-1])

    @cached_property
    def takes_positions(self) -> bool:
        """Whether the usual positions change nothing, and other positions change the logits."""

        def trial() -> bool:
            ids, usual = self._trial_ids(), torch.arange(TRIAL_TOKENS)[None]
            plain, same, spread = self.run(ids), self.run(ids, usual), self.run(ids, 2 * usual)
            return self.are_close(plain, same) and not torch.equal(same, spread)

        return passes_trial(trial)

    @cached_property
    def why_unhookable(self) -> str:
        """Why the stream cannot be read and changed, or attention masked; empty if they can."""
        if not self.blocks:
            return "it has no list of blocks"
        try:
            if self._obeys_hooks():
                return ""
        except LIBRARY_ERRORS:
            return "its blocks take no attention mask of the usual kind"
        return "its tokens reach each other by more than attention under the usual mask"

    def _obeys_hooks(self) -> bool:
        def run(hooks: Hooks, changed: int | None = None) -> Tensor:
            return self.run(self._trial_ids(changed), hooks=hooks)

        def reverse(_layer: int, stream: Tensor) -> None:
            stream[:] = stream.flip(-1)

        # Hooks that do nothing must change nothing, and be called once for each block, in order.
        nothing_hidden = torch.zeros(1, 1, TRIAL_TOKENS, TRIAL_TOKENS, dtype=torch.bool)
        visited: list[int] = []
        plain = run(Hooks())
        harmless = run(Hooks(after=lambda layer, _: visited.append(layer), hidden=nothing_hidden))
        if not self.are_close(plain, harmless) or visited != list(range(len(self.blocks))):
            return False

        # A token that is hidden from all later ones must have no effect on the last.
        one_hidden = nothing_hidden.clone()
        one_hidden[..., MASKED_TOKEN + 1 :, MASKED_TOKEN] = True
        masking = Hooks(hidden=one_hidden)
        if not torch.equal(run(masking), run(masking, changed=MASKED_TOKEN)):
            return False

        # An edit of the stream must reach the logits, whether it is made before a block or after.
        edits = Hooks(before=reverse), Hooks(after=reverse)
        return not any(torch.equal(plain, run(edit)) for edit in edits)

    @cached_property
    def shows_attention(self) -> bool:
        """Whether a hook is given exactly one whole pattern for each block."""

        def trial() -> bool:
            patterns: list[Tensor] = []
            self.run(self._trial_ids(), hooks=Hooks(attention=lambda _, p: patterns.append(p)))
            square = (TRIAL_TOKENS, TRIAL_TOKENS)
            return [pattern.shape[2:] for pattern in patterns] == [square] * len(self.blocks)

        return not self.why_unhookable and passes_trial(trial)
