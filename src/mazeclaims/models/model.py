"""``Model``: any network, ours or another library's, as a solver that can be run with hooks.

A call of ``Model.run`` takes four steps:

1. ``batches.py`` groups the prompts and translates them into the network's token ids.
2. The hooks are shifted past any start token or padding, which they never see. ``shortcuts.py``
   adds what they allow the pass to leave out.
3. The network's ``Decoder``, from ``backends/``, computes the logits.
4. The tokeniser puts the log-probabilities back in the order of our token ids.
"""

import hashlib
import weakref
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from mazeclaims._util.errors import InputError, Unreadable
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Bools, Floats
from mazeclaims.mazes.samples import AUDIT_SIZES, Mazes
from mazeclaims.mazes.tokens.spec import TokeniserSpec
from mazeclaims.mazes.tokens.tokenisers import Tokeniser
from mazeclaims.models.abilities import NetworkSolver
from mazeclaims.models.backends.decoder import Decoder
from mazeclaims.models.backends.native import NativeDecoder
from mazeclaims.models.batches import BATCH_SIZE, Batch, make_batches
from mazeclaims.models.interventions import BatchHooks, Interventions
from mazeclaims.models.kv_cache import KV_CACHE, is_worth_caching
from mazeclaims.models.shortcuts import StopPass, for_logits, stopping_at
from mazeclaims.nn.hooks import NO_HOOKS, Hooks, Shortcuts
from mazeclaims.nn.transformer import Transformer
from mazeclaims.solvers.checked import call_user_code


def _hooks_for(batch: Batch, hooks: BatchHooks) -> Hooks:
    return hooks if isinstance(hooks, Hooks) else hooks(batch)


@dataclass(frozen=True, eq=False, repr=False)
class Model(Interventions, NetworkSolver):
    """A network as a solver. ``mazeclaims.load`` returns one for every network.

    Its answers are indexed by our token ids, whichever ids the network itself uses.

    Attributes:
        decoder: The network, behind the interface that all libraries share.
        tokeniser_spec: How prompts are written in the network's token ids.
        mazes: The mazes to test it on, unless others are named.
        trained_size: The side of the one grid that it was trained on, if its file says so.
        uses_kv_cache: See ``with_kv_cache``.
        name: The name by which it was loaded. It is empty for a network that was in memory.
    """

    decoder: Decoder
    tokeniser_spec: TokeniserSpec
    mazes: Mazes
    trained_size: int | None = None
    uses_kv_cache: bool = False
    name: str = ""

    def __repr__(self) -> str:
        return f"Model({self._class_name}, {self.layers} layers, tokeniser {self.tokeniser_spec})"

    # What the network is

    @cached_property
    def tokeniser(self) -> Tokeniser:
        """The translator between our token ids and the network's."""
        return Tokeniser(self.tokeniser_spec, self.vocabulary, self.context)

    @property
    def module(self) -> nn.Module:
        """The torch module, of whichever library."""
        return self.decoder.module

    @property
    def _class_name(self) -> str:
        return type(self.module).__name__

    @property
    def network(self) -> Transformer:
        """The torch module, if it is one of ours. Any other raises ``Unreadable``."""
        if not isinstance(self.module, Transformer):
            raise Unreadable("needs a network from `mazeclaims train`")
        return self.module

    @property
    def is_native(self) -> bool:
        """Whether the network is one of ours, as ``mazeclaims train`` makes them."""
        return isinstance(self.decoder, NativeDecoder)

    @property
    def layers(self) -> int:
        """The number of transformer blocks."""
        return len(self.decoder.blocks)

    @property
    def vocabulary(self) -> int:
        """The number of token ids that the network has."""
        return self.decoder.vocabulary

    @property
    def context(self) -> int | None:
        """The largest number of tokens that the network reads, if that is known."""
        return self.decoder.context

    @property
    def largest_grid(self) -> int:
        """The side of the largest grid whose cells the network has tokens for."""
        return self.tokeniser.size

    def weights_hash(self) -> str:
        """Return the SHA-256 of the weights as they are now, with their names."""
        hashed = hashlib.sha256()
        for name, tensor in sorted(self.module.state_dict().items()):
            hashed.update(name.encode() + tensor.detach().cpu().double().numpy().tobytes())
        return hashed.hexdigest()

    # What it can do

    @property
    def reads_slots(self) -> bool:
        """Whether it can read a prompt whose ``slots`` give the list's entries their positions."""
        return self.decoder.takes_positions

    @property
    def why_unhookable(self) -> str:
        """Why the network gives answers but nothing from inside; empty if it can be hooked."""
        reason = self.decoder.why_unhookable
        return f"this {self._class_name} cannot be hooked: {reason}" if reason else ""

    def cannot(self, method: str) -> str:
        """Return why the method of that name would fail on this network, or "" if it works."""
        if method in ("log_probs", "log_probs_along"):
            return ""
        if self.why_unhookable:
            return self.why_unhookable
        if method == "attention" and not self.decoder.shows_attention:
            return f"this {self._class_name} does not show its attention"
        return ""

    def check(self, prompt: Prompt, steps: int = 0) -> None:
        """Refuse a prompt that the model cannot read, or cannot continue for ``steps`` cells."""
        self.tokeniser.check(prompt.then(*[prompt.origin] * steps))

    # Variants of the model

    def with_tokeniser(self, tokeniser_spec: TokeniserSpec) -> Self:
        """Return the same network with another tokeniser. Our own networks take none."""
        if self.is_native:
            raise InputError("a network of ours has its own token ids, and takes no tokeniser")
        return replace(self, tokeniser_spec=tokeniser_spec)

    def with_mazes(self, mazes: Mazes) -> Self:
        """Return the same model, to be tested on these mazes by default."""
        return replace(self, mazes=mazes)

    def with_name(self, name: str) -> Self:
        """Return the same model under another name."""
        return replace(self, name=name)

    def with_kv_cache(self) -> Self:
        """Return a copy that keeps the keys and values of recent lists from one call to the next.

        The steps of a rollout share their list, for example. Use the copy only while the weights
        stay as they are. The cache serves our own networks and those of transformers, on a CPU.
        Within one call, our kernels read a shared list only once even without it.
        """
        return replace(self, uses_kv_cache=True)

    def untrained(self, seed: int) -> Self:
        """Return a model of the same architecture, with random weights."""
        return replace(self, decoder=self.decoder.untrained(seed), name="")

    def double(self) -> Self:
        """Return a copy in double precision, on the CPU."""
        return replace(self, decoder=self.decoder.double())

    def move_to(self, device: str) -> None:
        """Move the weights to a torch device, in place."""
        self.module.to(device)

    # Running it

    def run(self, prompts: Sequence[Prompt], hooks: BatchHooks = NO_HOOKS) -> Floats:
        """Run the network with hooks that read or change its activations.

        Args:
            prompts: What the network reads. They are run in batches, and in another order.
            hooks: The hooks for every batch. To treat each prompt in its own way, pass a function
                from a ``Batch`` to ``Hooks``; the batch's ``rows`` say which prompts it holds.

        Returns:
            Next-token log-probabilities, as (prompt, token id).

        Example:
            >>> import mazeclaims as mc
            >>> from mazeclaims.nn.hooks import Hooks
            >>> def erase_the_list(layer, stream):
            ...     stream[:, 1:97] = 0
            >>> model = mc.load("prim")
            >>> model.run(model.mazes.take(8), Hooks(before=erase_the_list)).shape
            (8, 36)
        """
        if not prompts:
            return np.empty((0, self.vocabulary))
        return self._last_log_probs(
            prompts, hooks, [1] * len(prompts), comes_back=hooks is not NO_HOOKS
        )

    def log_probs(self, prompts: Sequence[Prompt]) -> Floats:
        """Run the network without hooks.

        Args:
            prompts: What the network reads.

        Returns:
            Next-token log-probabilities, as (prompt, token id).
        """
        return self.run(prompts)

    def log_probs_along(
        self, prompts: Sequence[Prompt], hooks: BatchHooks = NO_HOOKS, *, starts: Sequence[int] = ()
    ) -> list[Floats]:
        """Return, for each prompt, the log-probabilities after every prefix of its path.

        Each array is (prefix, token id). It starts with the empty prefix, or with the prefix of as
        many cells as ``starts`` gives for that prompt.
        """
        # transformers takes a NumPy integer for an index, and only a plain one for a count.
        starts = list(map(int, starts)) or [0] * len(prompts)
        counts = [len(p.path) + 1 - start for p, start in zip(prompts, starts, strict=True)]
        if any(start < 0 or count < 1 for start, count in zip(starts, counts, strict=True)):
            raise InputError("each of `starts` must be from 0 to the length of its prompt's path")
        if not prompts:
            return []
        if not self.tokeniser_spec.pad:
            answers = self._last_log_probs(prompts, hooks, counts, comes_back=True)
            return np.split(answers, np.cumsum(counts)[:-1])

        # With left padding, each step shifts the list, so each prefix needs a pass of its own.
        prefixes = [
            replace(prompt, path=prompt.path[:length])
            for prompt, start in zip(prompts, starts, strict=True)
            for length in range(start, len(prompt.path) + 1)
        ]
        prompt_of_prefix = np.repeat(range(len(prompts)), counts)

        def hooks_for_prefixes(batch: Batch) -> Hooks:
            return _hooks_for(replace(batch, rows=prompt_of_prefix[batch.rows].tolist()), hooks)

        return np.split(self.run(prefixes, hooks_for_prefixes), np.cumsum(counts)[:-1])

    def run_first_blocks(
        self, batch: Batch, hooks: Hooks, layers: int, wanted: Bools | None = None
    ) -> None:
        """Run only the first blocks, for the sake of what the hooks read.

        Args:
            batch: The prompts, from ``batches``.
            hooks: The hooks that read the activations.
            layers: The number of blocks at which they are called.
            wanted: The tokens that they read, as (row, token). If this is given, the stream may be
                undefined at the others, and the hooks must change nothing and copy what they keep.
        """
        shifted = self._shifted_past_prefix(batch, stopping_at(layers, hooks))
        if wanted is not None and self.decoder.takes_shortcuts:
            shortcuts = Shortcuts(wanted, layers, in_place=True, shareable=batch.length)
            shifted = replace(shifted, shortcuts=shortcuts)
        with suppress(StopPass):
            self.decoder.run(*batch.ids_and_positions(), shifted)

    def batches(self, prompts: Sequence[Prompt]) -> Iterator[Batch]:
        """Group the prompts into batches, refusing any that the network cannot read."""
        return self._batches(prompts, alike_together=self.decoder.takes_shortcuts)

    def _batches(self, prompts: Sequence[Prompt], *, alike_together: bool) -> Iterator[Batch]:
        if any(prompt.slots for prompt in prompts) and not self.reads_slots:
            raise Unreadable("needs a model whose tokens can be given positions")
        return make_batches(prompts, self.tokeniser, alike_together=alike_together)

    def _last_log_probs(
        self,
        prompts: Sequence[Prompt],
        hooks: BatchHooks,
        counts: Sequence[int],
        *,
        comes_back: bool,
    ) -> Floats:
        """Return the log-probabilities at the last ``counts[i]`` tokens of each prompt in turn.

        ``comes_back`` says whether the caller is likely to ask about the same lists again.
        """
        size, ends = max(prompt.size for prompt in prompts), np.cumsum(counts)
        # Hooks that are not made for each batch may count on like prompts keeping their order.
        shares = self.decoder.takes_shortcuts and (hooks is NO_HOOKS or callable(hooks))
        if shares:  # the cache serves only later calls then: a rollout's, or those with other masks
            may_cache = self.uses_kv_cache and len(prompts) <= BATCH_SIZE and comes_back
        else:
            may_cache = self.uses_kv_cache and is_worth_caching(prompts)
        places, answers = [], []
        for batch in self._batches(prompts, alike_together=shares):
            of_rows = [counts[row] for row in batch.rows]
            logits = self._logits(batch, _hooks_for(batch, hooks), of_rows, may_cache=may_cache)
            answers.append(self.tokeniser.to_standard_columns(logits.log_softmax(-1).numpy(), size))
            shifts = ends[batch.rows] - np.cumsum(of_rows)  # from the batch's order to the call's
            places.append(np.arange(len(logits)) + np.repeat(shifts, of_rows))
        return np.concatenate(answers, dtype=np.float64)[np.concatenate(places).argsort()]

    def _logits(self, batch: Batch, hooks: Hooks, counts: list[int], *, may_cache: bool) -> Tensor:
        """Return the logits at the last ``counts[i]`` tokens of each row i in turn."""
        wanted = batch.last_tokens(counts)
        spares_lists = hooks.leaves_untouched(batch.question_start)
        shifted = self._shifted_past_prefix(batch, hooks)
        if self.decoder.takes_shortcuts:
            shortcuts = for_logits(batch, hooks, wanted, self.layers, spares_lists=spares_lists)
            shifted = replace(shifted, shortcuts=shortcuts)
        listed = len(batch.prefix) + batch.question_start if may_cache and spares_lists else 0
        lists = [(prompt.edges, prompt.slots, listed) for prompt in batch.prompts if listed]
        ends = [len(batch.prefix) + length for length in batch.lengths]
        ranges = [range(end - count, end) for end, count in zip(ends, counts, strict=True)]
        first = int(wanted.any(axis=0).argmax())  # the first token at which any row needs logits
        with self._caching(shifted, lists, listed, ranges) as with_lists:
            logits = self.decoder.run(*batch.ids_and_positions(), with_lists, batch.length - first)
        return torch.from_numpy(logits.numpy()[wanted[:, first:]])

    @contextmanager
    def _caching(
        self, hooks: Hooks, lists: Sequence[Hashable], tokens: int, wanted: Sequence[range] = ()
    ) -> Iterator[Hooks]:
        """Yield hooks under which one pass caches each row's first tokens, if the network can."""
        if tokens and (shape := self.decoder.cache_shape(tokens, hooks)):
            with KV_CACHE.lists_for(self._cache_owner, lists, shape) as lent:
                yield replace(hooks, lists=replace(lent, wanted=wanted))
        else:
            yield hooks

    def _shifted_past_prefix(self, batch: Batch, hooks: Hooks) -> Hooks:
        """Return hooks that skip the batch's prefix. Refuse hooks that the network cannot take."""
        if hooks is not NO_HOOKS:
            reason = self.cannot("attention" if hooks.attention else "run")
            if reason:
                raise Unreadable(reason)
        return hooks.skipping_prefix(len(batch.prefix))

    @cached_property
    def _cache_owner(self) -> object:
        """The key of this model's entries in the KV cache, which are freed with the model."""
        owner = object()
        weakref.finalize(self, KV_CACHE.release, owner)
        return owner


def require_causal(decoder: Decoder) -> None:
    """Refuse another library's network if its tokens see later ones."""
    name = type(decoder.module).__name__
    if not call_user_code(name, lambda: decoder.is_causal):
        raise InputError(f"this {name} is not causal: its tokens see later ones")


def from_decoder(decoder: Decoder, tokeniser_spec: TokeniserSpec) -> Model:
    """Wrap another library's network as a ``Model``, and refuse one that is not causal."""
    size = Tokeniser(tokeniser_spec, decoder.vocabulary, decoder.context).size
    require_causal(decoder)
    # A vocabulary that ends at a small grid was most likely made for that grid.
    return Model(decoder, tokeniser_spec, Mazes(size=size) if size in AUDIT_SIZES else Mazes())


def from_network(network: Transformer, mazes: Mazes | None = None) -> Model:
    """Wrap one of our networks as a ``Model``. Its ``mazes`` are Prim's, unless some are given."""
    size = network.config.size
    return Model(NativeDecoder(network), TokeniserSpec(), mazes or Mazes(size=size), size)
