"""Causal language models of the transformers library, as decoders."""

import copy
import inspect
from collections.abc import Iterator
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

    def forward(self, ids: Tensor, positions: Tensor | None, keep: int) -> Tensor:
        options: dict[str, Any] = {"logits_to_keep": keep} if self._keeps else {}
        if positions is not None:
            # Without a mask, the library takes a gap in positions for the start of another text.
            options |= {"position_ids": positions, "attention_mask": torch.ones_like(ids)}
        with quietly():
            logits: Tensor = self.module(ids, use_cache=False, return_dict=True, **options).logits
        return logits

    def initialised(self) -> "HuggingFace":
        with quietly():
            return HuggingFace(type(self.module)(copy.deepcopy(self.module.config)))
