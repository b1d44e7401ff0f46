"""Turns prompts into batches of a model's token ids, in which the adjacency lists line up."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Bools
from mazeclaims.mazes.tokens.encoding import encode
from mazeclaims.mazes.tokens.layout import list_length, list_positions
from mazeclaims.mazes.tokens.tokenisers import Tokeniser

BATCH_SIZE = 112  # a ninth of 1,000 items, so that a seed's usual share fills whole batches


def pad_right(rows: Sequence[list[int]]) -> Tensor:
    """Stack rows of unequal length, repeating the last number of each short row.

    The padding is on the right, where a causal model never looks.
    """
    width = max(map(len, rows))
    numbers = array("q")
    for row in rows:
        numbers.fromlist(row + row[-1:] * (width - len(row)))
    return torch.frombuffer(numbers, dtype=torch.long).view(len(rows), width)


def _positions(prompt: Prompt, length: int) -> list[int]:
    """Return each token's position: the list's come from its slots, and the rest follow on."""
    listed = list_positions(prompt)
    start = listed[-1] + 1
    return [*listed, *range(start, start + length - len(listed))]


@dataclass(frozen=True)
class Batch:
    """Prompts that are run together. Their prefixes are equally long, and so are their lists.

        start token and padding | <ADJLIST_START> ... <ADJLIST_END> | origin, target and path
        '------- prefix -------'  '------------- list -------------'  '------ question ------'

    Hooks count tokens from <ADJLIST_START>, and never see the prefix. Nor do the lengths and
    indices here count it.

    Attributes:
        rows: The index of each of its prompts among all the prompts of the call.
        prompts: Those prompts.
        tokens: Each of those prompts in our own token ids.
        tokeniser: The model's tokeniser.
    """

    rows: list[int]
    prompts: list[Prompt]
    tokens: list[list[int]]
    tokeniser: Tokeniser

    @cached_property
    def prefix(self) -> list[int]:
        """The ids of the model's start token, and of any padding before it."""
        return self.tokeniser.prefix(self.prompts[0])

    @cached_property
    def question_start(self) -> int:
        """The index of the question's first token, which is also the length of the list."""
        return list_length(len(self.prompts[0].edges))

    @cached_property
    def lengths(self) -> list[int]:
        """The number of tokens in each prompt."""
        return list(map(len, self.tokens))

    @property
    def length(self) -> int:
        """The number of tokens in the longest prompt."""
        return max(self.lengths)

    @cached_property
    def our_ids(self) -> Tensor:
        """The prompts in our own token ids, without the prefix, as (row, token)."""
        return pad_right(self.tokens)

    def last_tokens(self, counts: Sequence[int]) -> Bools:
        """Mark the last ``counts[row]`` tokens of each prompt, as (row, token)."""
        to_end = np.array(self.lengths)[:, None] - np.arange(self.length)
        return (to_end > 0) & (to_end <= np.array(counts)[:, None])

    def ids_and_positions(self) -> tuple[Tensor, Tensor | None]:
        """Return what the model reads: its ids with the prefix, and each token's position.

        The positions are None if they are simply 0, 1, 2, ...
        """
        prefix = torch.tensor(self.prefix, dtype=torch.long).expand(len(self.rows), -1)
        their_ids = self.tokeniser.to_model_ids(self.our_ids.numpy())
        ids = torch.cat([prefix, torch.from_numpy(their_ids)], dim=1)
        if not any(prompt.slots for prompt in self.prompts):
            return ids, None
        positions = len(self.prefix) + pad_right(list(map(_positions, self.prompts, self.lengths)))
        prefix_positions = torch.arange(len(self.prefix)).expand_as(prefix)
        return ids, torch.cat([prefix_positions, positions], dim=1)


def make_batches(
    prompts: Sequence[Prompt], tokeniser: Tokeniser, *, alike_together: bool = False
) -> Iterator[Batch]:
    """Group prompts by the lengths of their lists and prefixes.

    Within a group they are sorted by their length, so that little padding is needed. With
    ``alike_together`` they are sorted by their tokens, so that neighbours begin alike.
    """
    for prompt in prompts:
        tokeniser.check(prompt)
    groups = defaultdict(list)
    for row, prompt in enumerate(prompts):
        groups[len(prompt.edges), len(tokeniser.prefix(prompt))].append(row)
    for _, group in sorted(groups.items()):
        tokens = {row: encode(prompts[row]) for row in group}
        group.sort(key=tokens.__getitem__ if alike_together else lambda row: len(prompts[row].path))
        for start in range(0, len(group), BATCH_SIZE):
            rows = group[start : start + BATCH_SIZE]
            yield Batch(rows, [prompts[r] for r in rows], [tokens[r] for r in rows], tokeniser)
