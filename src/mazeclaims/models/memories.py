"""The keys and values of recent lists, so that prompts which share a list share the work on it."""

from collections.abc import Hashable

from torch import Tensor

from mazeclaims.memory import on_forget
from mazeclaims.models.batches import Batch
from mazeclaims.models.native import Native
from mazeclaims.solvers import rollout

USUAL_BYTES = 2**28
MOST_BYTES = 2**30  # if a rollout's lists need more


class Memories:
    """One store serves all models, so that it does not grow with their number."""

    def __init__(self) -> None:
        self._kept: dict[tuple[Hashable, ...], Tensor] = {}  # oldest first
        self._bytes = 0

    def clear(self) -> None:
        self._kept.clear()
        self._bytes = 0

    def release(self, owner: Hashable) -> None:
        for key in list(self._kept):
            if key[0] is owner:
                self._bytes -= self._kept.pop(key).nbytes

    def of(self, batch: Batch, decoder: Native, owner: Hashable) -> list[Tensor]:
        """One for each row. The lists that ``owner`` has not read lately are read now."""
        keys = [(owner, prompt.edges, prompt.slots) for prompt in batch.prompts]
        missing = {key: row for row, key in enumerate(keys) if key not in self._kept}
        if missing:
            rows = list(missing.values())
            unread = Batch(rows, [batch.prompts[row] for row in rows], batch.tokeniser)
            for key, memory in zip(missing, decoder.remember(*unread.lists()), strict=True):
                self._kept[key] = memory
                self._bytes += memory.nbytes
        memories = [self._kept[key] for key in keys]
        for key in keys:
            self._kept[key] = self._kept.pop(key)
        room = min(max(USUAL_BYTES, rollout.BATCH * memories[0].nbytes), MOST_BYTES)
        while self._bytes > room:
            self._bytes -= self._kept.pop(next(iter(self._kept))).nbytes
        return memories


MEMORIES = Memories()
on_forget(MEMORIES.clear)
