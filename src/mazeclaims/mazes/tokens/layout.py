"""Where each token of a prompt stands. Positions count from 0, at <ADJLIST_START>.

A prompt is an edge list, a question, and the path so far:

    list      <ADJLIST_START> (0,0) <--> (0,1) ; (1,1) <--> (0,1) ; <ADJLIST_END>
    question  <ORIGIN_START> (0,0) <ORIGIN_END> <TARGET_START> (1,1) <TARGET_END> <PATH_START>
    path      (0,0) (0,1) (1,1), and <PATH_END> once it is finished

The four tokens of one edge are an *entry*. An entry's place in the list, from 0, is its *slot*.
"""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Ints

ENTRY_LENGTH = 4
FIRST_CELL, SECOND_CELL, SEMICOLON = 0, 2, 3  # offsets within an entry
QUESTION_LENGTH = 7
_TARGET_OFFSET = 4  # of the target cell, within the question

Position = TypeVar("Position")  # an int, or an array or tensor of them


def entry_start(slot: int) -> int:
    """Return the position of the first token of the entry in a slot."""
    return 1 + ENTRY_LENGTH * slot


def entry_positions(slot: int) -> range:
    """Return the positions of the four tokens of the entry in a slot."""
    start = entry_start(slot)
    return range(start, start + ENTRY_LENGTH)


def slot_at(position: Position) -> Position:
    """Return the slot whose entry holds a position of the list. <ADJLIST_START> gives -1."""
    return (position - 1) // ENTRY_LENGTH  # type: ignore[operator, return-value]


def list_length(entries: int) -> int:
    """Return the number of tokens in a list, with <ADJLIST_START> and <ADJLIST_END>."""
    return ENTRY_LENGTH * entries + 2


def prompt_length(entries: int, path_cells: int) -> int:
    """Return the number of tokens in a prompt whose path is not finished."""
    return list_length(entries) + QUESTION_LENGTH + path_cells


def tree_list_length(size: int) -> int:
    """Return the number of tokens in the list of a spanning tree of the grid."""
    return list_length(size * size - 1)


def target_position(size: int) -> int:
    """Return the position of the question's target cell, after the list of a spanning tree."""
    return tree_list_length(size) + _TARGET_OFFSET


def question_end(size: int) -> int:
    """Return the position just after <PATH_START>, in the prompt of a spanning tree."""
    return tree_list_length(size) + QUESTION_LENGTH


def longest_sequence(size: int) -> int:
    """Return the length of a finished prompt that lists every edge and visits every cell."""
    return prompt_length(2 * size * (size - 1), size * size) + 1


def end_slot(prompt: Prompt) -> int:
    """Return the slot at which the prompt's list ends, which is where <ADJLIST_END> stands."""
    return prompt.slots[-1] if prompt.slots else len(prompt.edges)


def list_positions(prompts: Sequence[Prompt]) -> Ints:
    """Return the position of each token of equally long lists, following ``Prompt.slots``.

    The result is (prompt, token). The question follows the last of these positions without a gap.
    """
    slots = np.array([prompt.slots or range(len(prompt.edges) + 1) for prompt in prompts])
    by_slot = entry_start(0) + ENTRY_LENGTH * slots[:, :, None] + np.arange(ENTRY_LENGTH)
    positions = np.zeros((len(prompts), list_length(slots.shape[1] - 1)), np.int64)
    # Of the slot at which the list ends, only the first position is used.
    positions[:, 1:] = by_slot.reshape(len(prompts), -1)[:, : 1 - ENTRY_LENGTH]
    return positions
