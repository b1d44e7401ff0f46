"""A model from another library as a solver whose activations can be read and changed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from mazeclaims.errors import Unreadable
from mazeclaims.mazes.descriptions import Description
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Bools, Floats
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.tokenisers import Tokeniser
from mazeclaims.mazes.tokens import list_tokens, question_tokens
from mazeclaims.models.decoder import NO_HOOKS, Decoder, Hooks, Stream, causal

BATCH = 16
ENTRY = 4  # tokens


class _Enough(Exception):
    """Ends a pass after the last block that is wanted."""


@dataclass(frozen=True)
class _Batch:
    """Padded on the right, where a causal model never looks."""

    indices: list[int]  # of its prompts, among all that were asked
    ids: Tensor
    positions: Tensor | None  # None if they are 0, 1, 2, ...
    lengths: list[int]
    lists: list[slice]  # each row's tokens from <ADJLIST_START> to <ADJLIST_END>

    def over_lists(self, mask: Bools) -> Tensor:
        """From (prompt, layer, list token) to (row, layer, token)."""
        spread = torch.zeros(len(self.ids), mask.shape[1], self.ids.shape[1], dtype=torch.bool)
        for row, (index, listed) in enumerate(zip(self.indices, self.lists, strict=True)):
            spread[row, :, listed] = torch.tensor(mask[index])
        return spread

    def is_question(self) -> Tensor:
        """(row, token)"""
        starts = torch.tensor([listed.stop for listed in self.lists])
        return torch.arange(self.ids.shape[1]) >= starts[:, None]


@dataclass(frozen=True, eq=False, repr=False)
class Hooked:
    """Does all that a ``Network`` does for an experiment, with the same meaning."""

    decoder: Decoder
    description: Description
    mazes: Mazes  # those to test it on, unless others are named
    trained_size: int | None = None  # where its file says so

    def __repr__(self) -> str:
        name = type(self.decoder.module).__name__
        return f"Hooked({name}, {self.layers} layers, tokeniser {self.description})"

    @cached_property
    def tokeniser(self) -> Tokeniser:
        return Tokeniser(self.description, self.vocabulary, self.context)

    @property
    def layers(self) -> int:
        return len(self.decoder.blocks)

    @property
    def vocabulary(self) -> int:
        return self.decoder.vocabulary

    @property
    def context(self) -> int | None:
        return self.decoder.context

    @property
    def reads_slots(self) -> bool:
        return self.decoder.takes_positions

    def with_tokeniser(self, description: Description) -> "Hooked":
        return replace(self, description=description)

    def untrained(self, seed: int) -> "Hooked":
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            return replace(self, decoder=self.decoder.untrained())

    def check(self, prompt: Prompt, steps: int = 0) -> None:
        """Refuses a prompt that the model cannot read, or continue for ``steps`` more cells."""
        self.tokeniser.row(prompt.then(*[prompt.origin] * steps))

    def _batch(self, prompts: Sequence[Prompt], indices: list[int]) -> _Batch:
        chosen = [prompts[index] for index in indices]
        ids, positions = zip(*map(self.tokeniser.row, chosen), strict=True)
        lengths, lists = list(map(len, ids)), []
        for prompt, length in zip(chosen, lengths, strict=True):
            end = length - len(question_tokens(prompt))
            lists.append(slice(end - len(list_tokens(prompt.edges)), end))

        def filled(rows: Sequence[list[int]]) -> Tensor:
            return torch.tensor([row + row[-1:] * (max(lengths) - len(row)) for row in rows])

        moved = any(prompt.slots for prompt in chosen)
        if moved and not self.reads_slots:
            raise Unreadable("needs a model whose tokens can be given positions")
        return _Batch(indices, filled(ids), filled(positions) if moved else None, lengths, lists)

    def _batches(self, prompts: Sequence[Prompt]) -> Iterator[_Batch]:
        """Of like lengths, to spare padding."""
        lengths = [ENTRY * len(prompt.edges) + len(prompt.path) for prompt in prompts]
        order = sorted(range(len(prompts)), key=lengths.__getitem__)
        for start in range(0, len(order), BATCH):
            yield self._batch(prompts, order[start : start + BATCH])

    def _last(self, batch: _Batch, counts: Sequence[int], size: int, hooks: Hooks) -> list[Floats]:
        """Log-probabilities at so many of each row's last tokens."""
        first = min(length - count for length, count in zip(batch.lengths, counts, strict=True))
        logits = self.decoder.run(batch.ids, batch.positions, hooks, batch.ids.shape[1] - first)
        ours = self.tokeniser.our_columns(np.asarray(logits.log_softmax(-1)), size)
        return [
            row[length - first - count : length - first].astype(np.float64)
            for row, length, count in zip(ours, batch.lengths, counts, strict=True)
        ]

    def _next(self, prompts: Sequence[Prompt], hooks: Callable[[_Batch], Hooks]) -> Floats:
        size, answers = max(prompt.size for prompt in prompts), dict[int, Floats]()
        for batch in self._batches(prompts):
            rows = self._last(batch, [1] * len(batch.ids), size, hooks(batch))
            answers.update(zip(batch.indices, rows, strict=True))
        return np.concatenate([answers[index] for index in range(len(prompts))])

    def log_probs(self, prompts: Sequence[Prompt]) -> Floats:
        return self._next(prompts, lambda _: NO_HOOKS)

    def log_probs_along(self, prompts: Sequence[Prompt]) -> list[Floats]:
        """For each prompt, the answers to every start of its path, from the empty one on."""
        if self.description.pad:  # each step then moves the list, and needs a pass of its own
            return [
                self.log_probs([replace(p, path=p.path[:n]) for n in range(len(p.path) + 1)])
                for p in prompts
            ]
        size, answers = max((prompt.size for prompt in prompts), default=0), dict[int, Floats]()
        for batch in self._batches(prompts):
            counts = [len(prompts[index].path) + 1 for index in batch.indices]
            rows = self._last(batch, counts, size, NO_HOOKS)
            answers.update(zip(batch.indices, rows, strict=True))
        return [answers[index] for index in range(len(prompts))]

    def _outputs(self, batch: _Batch, layers: int) -> list[Stream]:
        """The residual stream after each of the first blocks."""
        streams: list[Stream] = []

        def read(_layer: int, stream: Stream) -> None:
            streams.append(stream.float().cpu())
            if len(streams) == layers:
                raise _Enough

        with suppress(_Enough):
            self.decoder.run(batch.ids, batch.positions, Hooks(after=read))
        return streams

    def _inputs(self, batch: _Batch) -> list[Stream]:
        """The residual stream before each block."""
        streams: list[Stream] = []

        def read(_layer: int, stream: Stream) -> Stream:
            streams.append(stream.clone())
            return stream

        self.decoder.run(batch.ids, batch.positions, Hooks(before=read))
        return streams

    def residuals(self, prompts: Sequence[Prompt], tokens: Sequence[int], layers: int) -> Floats:
        wanted, means = torch.tensor(self.tokeniser.their_ids(list(tokens))), dict[int, Tensor]()
        for batch in self._batches(prompts):
            sites = (batch.ids[:, None] == wanted[:, None]).float()
            for row, (listed, length) in enumerate(zip(batch.lists, batch.lengths, strict=True)):
                sites[row, :, : listed.start] = sites[row, :, length:] = 0
            sites /= sites.sum(-1, keepdim=True)
            rows = torch.stack([sites @ x for x in self._outputs(batch, layers)], dim=2)
            means.update(zip(batch.indices, rows, strict=True))
        return np.array([means[index].numpy() for index in range(len(prompts))], np.float64)

    def last_states(self, prompts: Sequence[Prompt]) -> Floats:
        """The residual stream after the last block, at each prompt's last token."""
        states: dict[int, Tensor] = {}
        for batch in self._batches(prompts):
            stream = self._outputs(batch, self.layers)[-1]
            ends = stream[range(len(stream)), [length - 1 for length in batch.lengths]]
            states.update(zip(batch.indices, ends, strict=True))
        return np.array([states[index].numpy() for index in range(len(prompts))], np.float64)

    def patched(self, prompts: Sequence[Prompt], donors: Sequence[Prompt], mask: Bools) -> Floats:
        """Every list token is reset before each block, so a patch reaches the question alone."""
        asked = [replace(p, edges=donor.edges) for p, donor in zip(prompts, donors, strict=True)]

        def hooks(batch: _Batch) -> Hooks:
            own, theirs = self._inputs(batch), self._inputs(self._batch(asked, batch.indices))
            donated = batch.over_lists(mask).to(own[0].device)[..., None]
            question = batch.is_question().to(own[0].device)[..., None]

            def patch(layer: int, stream: Stream) -> Stream:
                listed = torch.where(donated[:, layer], theirs[layer], own[layer])
                return torch.where(question, stream, listed)

            return Hooks(before=patch)

        return self._next(prompts, hooks)

    def blinded(self, prompts: Sequence[Prompt], mask: Bools) -> Floats:
        def hooks(batch: _Batch) -> Hooks:
            hidden, asking = batch.over_lists(mask), batch.is_question()[:, :, None]
            earlier = causal(batch.ids.shape[1])
            return Hooks(visible=lambda layer: earlier & ~(asking & hidden[:, layer, None]))

        return self._next(prompts, hooks)

    def isolated(self, prompts: Sequence[Prompt]) -> Floats:
        def hooks(batch: _Batch) -> Hooks:
            starts = torch.tensor([listed.start for listed in batch.lists])[:, None]
            # Negative up to <ADJLIST_START>, which all may see.
            entry = (torch.arange(batch.ids.shape[1]) - starts - 1) // ENTRY
            key, query = entry[:, None, :], entry[:, :, None]
            allowed = (key < 0) | (key == query) | batch.is_question()[:, :, None]
            visible = allowed & causal(batch.ids.shape[1])
            return Hooks(visible=lambda _: visible)

        return self._next(prompts, hooks)
