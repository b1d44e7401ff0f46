"""Works out what a pass may leave out, given its hooks: whole blocks, or some of the tokens."""

from dataclasses import replace

from torch import Tensor

from mazeclaims.mazes.rng import Bools
from mazeclaims.models.batches import Batch
from mazeclaims.nn.hooks import Hooks, LayerHook, Shortcuts


class StopPass(Exception):
    """Ends a forward pass once its hooks have read all that they want."""


def stopping_at(layers: int, hooks: Hooks) -> Hooks:
    """Return hooks that raise ``StopPass`` after their last call in the first ``layers`` blocks."""

    def then_stop(own: LayerHook | None) -> LayerHook:
        def hook(layer: int, stream: Tensor) -> None:
            if own:
                own(layer, stream)
            if layer + 1 == layers:
                raise StopPass

        return hook

    if hooks.after or hooks.attention:
        return replace(hooks, after=then_stop(hooks.after))
    return replace(hooks, before=then_stop(hooks.before))


def for_logits(
    batch: Batch, hooks: Hooks, wanted: Bools, layers: int, *, spares_lists: bool
) -> Shortcuts:
    """Return what the kernels may leave out of a whole pass.

    Args:
        batch: The prompts of the pass.
        hooks: Its hooks, which may be a user's and may do anything.
        wanted: The tokens that need logits, as (row, token).
        layers: The number of blocks in the network.
        spares_lists: Whether the hooks leave the tokens of the lists untouched.
    """
    if hooks.after or hooks.attention:  # which see the last block at every token but the padding
        return Shortcuts(batch.last_tokens(batch.lengths), layers)
    if hooks.before:
        return Shortcuts(wanted, layers)
    shareable = batch.length
    if hooks.hidden is not None and len(hooks.hidden) > 1:  # each row has its own mask
        shareable = batch.question_start if spares_lists else 0
    return Shortcuts(wanted, layers, in_place=True, shareable=shareable)
