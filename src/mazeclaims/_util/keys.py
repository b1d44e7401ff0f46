"""A cache key for a long sequence, such as the prompts that one control after another is asked."""

from typing import TypeVar

Item = TypeVar("Item")
SAMPLED = 8  # about how many items enter the hash


class LongKey(tuple[Item, ...]):
    """A tuple that hashes only a few of its items. Equality still compares them all.

    That comparison is quick where two keys hold the very same objects, as they usually do.
    """

    __slots__ = ()

    def __hash__(self) -> int:
        return hash((len(self), self[:: len(self) // SAMPLED + 1]))
