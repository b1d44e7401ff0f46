"""Causal language models of the transformers library, as decoders."""

import copy
import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from mazeclaims.errors import InputError
from mazeclaims.foreign import NEEDS_EXTRA
from mazeclaims.models.tried import Tried


def library() -> Any:
    try:
        import transformers
    except ImportError:
        raise InputError(f"this {NEEDS_EXTRA}") from None
    return transformers


@contextmanager
def quietly() -> Iterator[None]:
    """Without the library's progress bars and advice, since we report faults in one line."""
    logging = library().logging
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity(logging.CRITICAL)
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()


class HuggingFace(Tried):
    def __init__(self, model: Any) -> None:
        if (head := model.get_output_embeddings()) is None:
            name = type(model).__name__
            raise InputError(f"a {name} gives no logits; load it with AutoModelForCausalLM")
        self.module, self.vocabulary = model, len(head.weight)
        self.context = getattr(model.config, "max_position_embeddings", None)
        layers = getattr(model.config, "num_hidden_layers", None)
        stacks = (m for m in model.modules() if isinstance(m, nn.ModuleList) and len(m) == layers)
        self.blocks = list(next(stacks, ()))
        self._keeps = "logits_to_keep" in inspect.signature(model.forward).parameters

    def _call(self, ids: Tensor, positions: Tensor | None, keep: int, cache: Any) -> Tensor:
        options: dict[str, Any] = {"logits_to_keep": keep} if self._keeps else {}
        if cache is not None:
            options["past_key_values"] = cache
        if positions is not None:
            # Without a mask, the library takes a gap in positions for the start of another text.
            length = ids.shape[1] + (0 if cache is None else cache.get_seq_length())
            options |= {"position_ids": positions, "attention_mask": ids.new_ones(len(ids), length)}
        with quietly():
            output = self.module(ids, use_cache=cache is not None, return_dict=True, **options)
        logits: Tensor = output.logits
        return logits

    def forward(
        self, ids: Tensor, positions: Tensor | None, keep: int, memories: Sequence[Tensor]
    ) -> Tensor:
        if not memories:
            return self._call(ids, positions, keep, None)
        cache = library().DynamicCache()
        for layer in range(len(self.blocks)):
            keys, values = torch.stack([memory[layer] for memory in memories], dim=1)
            cache.update(keys, values, layer)
        return self._call(ids, positions, keep, cache)

    def memories(self, ids: Tensor, positions: Tensor | None) -> list[Tensor]:
        """Each is (layer, 2, head, token, dim)."""
        self._call(ids, positions, 1, cache := library().DynamicCache())
        parts = [part for layer in cache.layers for part in (layer.keys, layer.values)]
        rows = (torch.stack([part[row] for part in parts]) for row in range(len(ids)))
        return [torch.unflatten(row, 0, (-1, 2)) for row in rows]

    def initialised(self) -> "HuggingFace":
        with quietly():
            return HuggingFace(type(self.module)(copy.deepcopy(self.module.config)))
