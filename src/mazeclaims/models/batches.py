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
from mazeclaims.mazes.rng import Bools, Ints
from mazeclaims.mazes.tokens.encoding import packed_list, packed_question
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


def _with_prefix(prefix: Sequence[int], rows: Ints) -> Tensor:
    """Return the rows with the same numbers before each."""
    if prefix:
        rows = np.hstack([np.tile(prefix, (len(rows), 1)), rows])
    return torch.from_numpy(rows)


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
        packed: Each of those prompts in our own token ids, with one character for each.
        tokeniser: The model's tokeniser.
    """

    rows: list[int]
    prompts: list[Prompt]
    packed: list[str]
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
        return list(map(len, self.packed))

    @cached_property
    def length(self) -> int:
        """The number of tokens in the longest prompt."""
        return max(self.lengths)

    @cached_property
    def our_ids(self) -> Tensor:
        """The prompts in our own token ids, without the prefix, as (row, token)."""
        padded = np.array([row.ljust(self.length, row[-1]) for row in self.packed])
        return torch.from_numpy(padded.view(np.uint32).reshape(-1, self.length).astype(np.int64))

    def last_tokens(self, counts: Sequence[int]) -> Bools:
        """Mark the last ``counts[row]`` tokens of each prompt, as (row, token)."""
        to_end = np.array(self.lengths)[:, None] - np.arange(self.length)
        return np.asarray((to_end > 0) & (to_end <= np.array(counts)[:, None]))

    def ids_and_positions(self) -> tuple[Tensor, Tensor | None]:
        """Return what the model reads: its ids with the prefix, and each token's position.

        The positions are None if they are simply 0, 1, 2, ...
        """
        ids = _with_prefix(self.prefix, self.tokeniser.to_model_ids(self.our_ids.numpy()))
        if not any(prompt.slots for prompt in self.prompts):
            return ids, None
        # The list's positions come from its slots, and the rest follow on.
        listed = list_positions(self.prompts)
        steps = np.arange(1, self.length - self.question_start + 1)
        steps = np.minimum(steps, np.array(self.lengths)[:, None] - self.question_start)
        positions = len(self.prefix) + np.hstack([listed, listed[:, -1:] + steps])
        return ids, _with_prefix(range(len(self.prefix)), positions)


def make_batches(
    prompts: Sequence[Prompt], tokeniser: Tokeniser, *, alike_together: bool = False
) -> Iterator[Batch]:
    """Group prompts by the lengths of their lists and prefixes.

    Within a group they are sorted by their length, so that little padding is needed. With
    ``alike_together`` they are sorted by their tokens, so that neighbours begin alike. That is for
    our kernels, which work one row at a time and so gain from batches of twice the size.
    """
    size = 2 * BATCH_SIZE if alike_together else BATCH_SIZE
    same_shape = defaultdict(list)
    for row, prompt in enumerate(prompts):
        same_shape[len(prompt.path), len(prompt.edges), prompt.size, prompt.slots].append(row)
    groups = defaultdict[tuple[int, int], list[int]](list)
    for rows in same_shape.values():
        tokeniser.check(example := prompts[rows[0]])  # the shape is all that the tokeniser reads
        groups[len(example.edges), len(tokeniser.prefix(example))] += rows
    for _, group in sorted(groups.items()):
        packed = {
            row: packed_list(prompts[row].edges) + packed_question(prompts[row]) for row in group
        }
        order = packed if alike_together else {row: (len(packed[row]), row) for row in group}
        group.sort(key=order.__getitem__)
        for start in range(0, len(group), size):
            rows = group[start : start + size]
            yield Batch(rows, [prompts[r] for r in rows], [packed[r] for r in rows], tokeniser)
