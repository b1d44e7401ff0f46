"""The back end for causal language models of Hugging Face's transformers library."""

import copy
import inspect
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import replace
from functools import cached_property
from typing import Any

import torch
from torch import Tensor, nn

from mazeclaims._util.errors import InputError
from mazeclaims.models.backends import NEEDS_HF_EXTRA
from mazeclaims.models.backends.external import TRIAL_TOKENS, ExternalDecoder, passes_trial
from mazeclaims.models.backends.torch_overrides import FasterOps
from mazeclaims.nn.hooks import CachedLists, Hooks

# For the configs that we build: maze models have no such tokens, and an unembedding of their own.
NO_SPECIAL_TOKENS = {"bos_token_id": None, "eos_token_id": None, "tie_word_embeddings": False}
# With fewer multiplications in each block than this, `FasterOps` costs more time than it saves.
SMALL_PASS = 2**25


def import_transformers() -> Any:
    """Return the transformers library, or say how to install it."""
    try:
        import transformers
    except ImportError:
        raise InputError(f"this {NEEDS_HF_EXTRA}") from None
    return transformers


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Silence the library's progress bars and advice, since we report each fault in one line."""
    logging = import_transformers().logging
    level, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity(logging.CRITICAL)
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if had_bars:
            logging.enable_progress_bar()


@contextmanager
def _without_advice() -> Iterator[None]:
    """Drop what the library logs. ``quiet_transformers`` takes too long to use for every pass."""

    def drop(_record: object) -> bool:
        return False

    with ExitStack() as filtered:
        for handler in import_transformers().logging.get_logger().handlers:
            handler.addFilter(drop)
            filtered.callback(handler.removeFilter, drop)
        yield


def _find_blocks(model: Any) -> list[nn.Module]:
    """Return the first list of modules that has one for each layer. Its name varies by model."""
    layers = getattr(model.config, "num_hidden_layers", None)
    for module in model.modules():
        if isinstance(module, nn.ModuleList) and len(module) == layers:
            return list(module)
    return []


class HuggingFaceDecoder(ExternalDecoder):
    """A model that ``AutoModelForCausalLM`` could have loaded."""

    def __init__(self, model: Any) -> None:
        unembedding = model.get_output_embeddings()
        if unembedding is None:
            name = type(model).__name__
            raise InputError(f"a {name} gives no logits; load it with AutoModelForCausalLM")
        self.module = model
        self.blocks = _find_blocks(model)
        self.vocabulary = len(unembedding.weight)
        self.context = getattr(model.config, "max_position_embeddings", None)
        self._can_skip_logits = "logits_to_keep" in inspect.signature(model.forward).parameters

    def forward(self, ids: Tensor, positions: Tensor | None, keep: int) -> Tensor:
        """Call the model, and return logits for at least the last ``keep`` tokens."""
        return self._call(ids, positions, keep)

    def forward_with_cache(
        self, ids: Tensor, positions: Tensor | None, keep: int, lists: CachedLists
    ) -> Tensor:
        """Do as ``forward``, and either read the rows' lists from the cache or write them to it."""
        if lists.wanted and not self._takes_left_padding:
            lists = replace(lists, wanted=())
        return self._cached_pass(ids, positions, keep, lists)

    def _cached_pass(
        self, ids: Tensor, positions: Tensor | None, keep: int, lists: CachedLists
    ) -> Tensor:
        from mazeclaims.models.backends.hugging_face_cache import CachedPass  # needs transformers

        plan, tokens = CachedPass(ids, keep, lists), ids.shape[1]
        padding = torch.tensor(plan.padding)[:, None]
        in_row = torch.arange(plan.width) - padding  # each place's token, or negative for padding
        run = in_row[:, plan.cached :].clamp(min=0)
        if positions is not None:
            positions = positions.gather(1, run)
        elif any(plan.padding):
            positions = run
        is_small = plan.cached and run.numel() * self._block_weights < SMALL_PASS
        with nullcontext() if is_small else FasterOps():
            logits = self._call(ids.gather(1, run), positions, plan.keep, plan.cache, in_row >= 0)
        plan.keep_tails()
        # The logits go back to their tokens' places in `ids`. Those that nobody wants are copies.
        from_end = torch.arange(tokens - keep, tokens) + padding - plan.width
        return logits[torch.arange(len(ids))[:, None], from_end.clamp(-plan.keep, -1)]

    @cached_property
    def _block_weights(self) -> int:
        return sum(weight.numel() for block in self.blocks[:1] for weight in block.parameters())

    def _call(
        self,
        ids: Tensor,
        positions: Tensor | None,
        keep: int,
        cache: Any = None,
        visible: Tensor | None = None,
    ) -> Tensor:
        """Call the model on the tokens after those in ``cache``.

        ``visible`` is False at any padding, and covers the cached tokens too.
        """
        options: dict[str, Any] = {"logits_to_keep": keep} if self._can_skip_logits else {}
        options["use_cache"] = cache is not None
        if cache is not None:
            options["past_key_values"] = cache
        if positions is not None:
            # Without a mask, the library takes a gap in positions for the start of another text.
            options["attention_mask"] = torch.ones_like(ids) if visible is None else visible.long()
            options["position_ids"] = positions
        with _without_advice():
            logits: Tensor = self.module(ids, return_dict=True, **options).logits
        return logits

    def cache_shape(self, tokens: int, hooks: Hooks) -> tuple[int, ...] | None:
        """Return (layer, 2, head, token, dim), if the model is in fp32 on the CPU and can cache."""
        weight = next(self.module.parameters())
        if not (weight.is_cpu and weight.dtype == torch.float32 and self._cached_heads):
            return None
        heads, dim = self._cached_heads
        return len(self.blocks), 2, heads, tokens, dim

    @cached_property
    def _cached_heads(self) -> tuple[int, int] | None:
        """The number and width of the heads that are cached, or None if a trial of that fails."""
        ids, found = self._trial_ids(), []

        @torch.no_grad()
        def trial() -> bool:
            plain, own = self.run(ids), import_transformers().DynamicCache()
            self._call(ids, None, 1, own)
            _, heads, _, dim = own.layers[0].keys.shape
            found.append((heads, dim))
            memory = torch.zeros(len(self.blocks), 2, heads, TRIAL_TOKENS // 2, dim)
            # The first row writes the memory, and the second reads it.
            hooks = Hooks(lists=CachedLists([memory, memory], [False, True]))
            return self.are_close(plain, self.run(ids.expand(2, -1), hooks=hooks))

        return found[0] if passes_trial(trial) else None

    @cached_property
    def _takes_left_padding(self) -> bool:
        """Whether cached rows of unequal length give their own logits when they end together."""
        ids, listed = self._trial_ids(), TRIAL_TOKENS // 3
        memory = torch.zeros(self.cache_shape(listed, Hooks()) or ())
        last = [range(end - 1, end) for end in (TRIAL_TOKENS, 2 * listed)]

        def trial() -> bool:
            plain = self.forward(ids, None, TRIAL_TOKENS)[0]
            self._cached_pass(ids, None, 1, CachedLists([memory], [False], last[:1]))
            both = CachedLists([memory] * 2, [True] * 2, last)
            padded = self._cached_pass(ids.expand(2, -1), None, TRIAL_TOKENS, both)
            ends = [span.start for span in last]
            return self.are_close(plain[ends], padded[[0, 1], ends])

        return passes_trial(trial)

    def reinitialised(self) -> "HuggingFaceDecoder":
        """Return a decoder of the same architecture, as transformers initialises it."""
        with quiet_transformers():
            return HuggingFaceDecoder(type(self.module)(copy.deepcopy(self.module.config)))
