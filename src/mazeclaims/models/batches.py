"""Prompts as a model's ids, in batches whose lists line up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np
import torch
from torch import Tensor

from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.tokenisers import Tokeniser
from mazeclaims.mazes.tokens import list_positions, list_tokens, question_tokens

ROWS = 32


def filled(rows: Sequence[Sequence[int]]) -> Tensor:
    """A short row repeats its last number, on the right, where a causal model never looks."""
    width = max(map(len, rows))
    return torch.from_numpy(np.array([[*row, *[row[-1]] * (width - len(row))] for row in rows]))


@dataclass(frozen=True)
class Batch:
    """Each row is a prefix, a list and a question, which includes the path.

    Hooks count tokens from <ADJLIST_START>, and never see the prefix.
    """

    rows: list[int]  # the places of its prompts, among all that were asked
    prompts: list[Prompt]
    tokeniser: Tokeniser

    @cached_property
    def prefix(self) -> list[int]:
        """The model's start token, and any padding before it."""
        return self.tokeniser.prefix(self.prompts[0])

    @cached_property
    def question(self) -> int:
        """The place of the question's first token."""
        return len(list_tokens(self.prompts[0].edges))

    @cached_property
    def _questions(self) -> list[list[int]]:
        return list(map(question_tokens, self.prompts))

    @cached_property
    def lengths(self) -> list[int]:
        return [self.question + len(tokens) for tokens in self._questions]

    @property
    def length(self) -> int:
        return max(self.lengths)

    @property
    def _moved(self) -> bool:
        return any(prompt.slots for prompt in self.prompts)

    def _theirs(self, ours: Tensor) -> Tensor:
        return torch.from_numpy(self.tokeniser.their_ids(ours.numpy()))

    def lists(self) -> tuple[Tensor, Tensor | None]:
        """Ids and positions up to <ADJLIST_END>. No positions stand for 0, 1, 2, ..."""
        prefix = torch.tensor(self.prefix, dtype=torch.long).expand(len(self.rows), -1)
        listed = self._theirs(filled([list_tokens(prompt.edges) for prompt in self.prompts]))
        ids = torch.cat([prefix, listed], dim=1)
        if not self._moved:
            return ids, None
        places = len(self.prefix) + filled(list(map(list_positions, self.prompts)))
        before = torch.arange(len(self.prefix)).expand_as(prefix)
        return ids, torch.cat([before, places], dim=1)

    def questions(self) -> tuple[Tensor, Tensor | None]:
        """Ids and positions of the rest."""
        ids = self._theirs(filled(self._questions))
        if not self._moved:
            return ids, None
        starts = [len(self.prefix) + list_positions(prompt)[-1] + 1 for prompt in self.prompts]
        questions = zip(starts, self._questions, strict=True)
        return ids, filled([range(start, start + len(tokens)) for start, tokens in questions])

    def whole(self) -> tuple[Tensor, Tensor | None]:
        (listed, list_places), (asked, question_places) = self.lists(), self.questions()
        ids = torch.cat([listed, asked], dim=1)
        if list_places is None or question_places is None:
            return ids, None
        return ids, torch.cat([list_places, question_places], dim=1)


def batches(prompts: Sequence[Prompt], tokeniser: Tokeniser) -> Iterator[Batch]:
    """Like paths go together too, to spare padding."""
    for prompt in prompts:
        tokeniser.check(prompt)
    shapes = [(len(prompt.edges), len(tokeniser.prefix(prompt))) for prompt in prompts]
    order = sorted(range(len(prompts)), key=lambda row: (shapes[row], len(prompts[row].path)))
    for _, group in groupby(order, key=shapes.__getitem__):
        alike = list(group)
        for start in range(0, len(alike), ROWS):
            rows = alike[start : start + ROWS]
            yield Batch(rows, [prompts[row] for row in rows], tokeniser)
