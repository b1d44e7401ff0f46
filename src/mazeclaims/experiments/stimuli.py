"""The sets of junctions that experiments share. A short set is the start of a longer one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from itertools import count
from typing import TypeVar

from mazeclaims.errors import NotApplicable
from mazeclaims.mazes.junctions import Junction, junctions
from mazeclaims.mazes.samples import Mazes

PRIMARY = 2000  # items behind a claim
SWEEP = 1000  # items behind a secondary reading
RARE = 400  # items of a kind that few mazes offer
ERRORS = 10_000  # items for analyses of errors, since errors are rare
SEARCHED = 60_000  # junctions, among which a rare kind must offer RARE items
LONG = 5  # the shortest chain that reaches beyond four hops
Item = TypeVar("Item")


@cache
def _drawn(mazes: Mazes) -> tuple[list[Junction], Iterator[Junction]]:
    return [], junctions(mazes)


def natural(mazes: Mazes) -> Iterator[Junction]:
    """``junctions(mazes)``, drawn once for all experiments."""
    drawn, more = _drawn(mazes)
    for index in count():
        if index == len(drawn):
            try:
                drawn.append(next(more))
            except BaseException:  # an interrupt ends the generator, and a notebook carries on
                _drawn.cache_clear()
                raise
        yield drawn[index]


def made(mazes: Mazes, number: int, make: Callable[[Junction], Item | None]) -> list[Item]:
    """The first items that can be made of junctions. A search that finds too few is given up."""
    items: list[Item] = []
    for searched, junction in enumerate(natural(mazes)):
        if len(items) == number:
            break
        if searched % SEARCHED == 0 and len(items) < RARE * searched // SEARCHED:
            raise NotApplicable(f"too few junctions of its kind among {searched:,} of these mazes")
        if (item := make(junction)) is not None:
            items.append(item)
    return items


def first(
    mazes: Mazes, number: int, keep: Callable[[Junction], bool] | None = None
) -> list[Junction]:
    return made(mazes, number, lambda junction: junction if not keep or keep(junction) else None)


def long_chains(mazes: Mazes, number: int, at_least: int = LONG) -> list[Junction]:
    return first(mazes, number, lambda junction: junction.length >= at_least)


def partners(
    items: Sequence[Junction], pool: Sequence[Junction], key: Callable[[Junction], Hashable]
) -> list[Junction | None]:
    """For each item, an unused junction of the pool with the same key, if one is left."""
    waiting = defaultdict(list)
    for junction in reversed(pool):
        waiting[key(junction)].append(junction)
    return [waiting[key(item)].pop() if waiting[key(item)] else None for item in items]
