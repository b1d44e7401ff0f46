"""The sets of junctions that experiments share.

A junction is a place on a maze's path where one branch leads to the target and the other is dead.
Its chain is the route from there to the target. Junctions are always drawn in the same order, so a
small set is the start of a larger one.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from itertools import count
from typing import TypeVar

from mazeclaims._util.caches import remembered
from mazeclaims._util.errors import NotApplicable
from mazeclaims.mazes.junctions import Junction, junctions
from mazeclaims.mazes.samples import Mazes

# The usual numbers of items
PRIMARY = 2000  # for a claim's main measurement
SWEEP = 1000  # for a secondary measurement
RARE = 400  # for a kind of junction that few mazes offer
ERRORS = 10_000  # for an analysis of errors, since errors are rare

SEARCHED = 60_000  # a search is given up unless it finds RARE items in each so many junctions
LONG = 5  # edges in the shortest chain that reaches beyond four hops
Item = TypeVar("Item")


@cache
def _drawn(mazes: Mazes) -> tuple[list[Junction], Iterator[Junction]]:
    """Return the junctions drawn so far from these mazes, and the iterator that draws more."""
    return [], junctions(mazes)


def all_junctions(mazes: Mazes) -> Iterator[Junction]:
    """Yield the same endless series as ``junctions(mazes)``, drawn once for all experiments."""
    drawn, more = _drawn(mazes)
    for index in count():
        if index == len(drawn):
            try:
                drawn.append(next(more))
            except BaseException:  # an interrupt ends the generator, so the next call starts anew
                _drawn.cache_clear()
                raise
        yield drawn[index]


def build_items(mazes: Mazes, number: int, make: Callable[[Junction], Item | None]) -> list[Item]:
    """Return the first ``number`` items that ``make`` builds from junctions.

    ``make`` returns None for a junction that it cannot use. If it can use too few, the search is
    given up with ``NotApplicable``.
    """
    items: list[Item] = []
    for searched, junction in enumerate(all_junctions(mazes)):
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
    """Return the first junctions of some mazes. Every call gives the same ones, in the same order.

    Args:
        mazes: The mazes to draw from, usually ``subject.mazes``.
        number: How many junctions to return, usually from ``subject.sample``.
        keep: Says whether a junction is of the kind wanted. The default keeps all.

    Returns:
        A list of ``number`` junctions. Each has its ``prompt``, its ``true`` and ``dead`` branches,
        and the ``length`` of its chain.

    Raises:
        NotApplicable: If ``keep`` accepts fewer than 400 of every 60,000 junctions.

    Example:
        >>> from mazeclaims import Mazes
        >>> [item.length for item in first(Mazes(), 3, lambda item: item.length == 4)]
        [4, 4, 4]
    """
    return build_items(
        mazes, number, lambda junction: junction if not keep or keep(junction) else None
    )


@remembered
def _long_chains(mazes: Mazes, number: int, at_least: int) -> list[Junction]:
    return first(mazes, number, lambda junction: junction.length >= at_least)


def long_chains(mazes: Mazes, number: int, at_least: int = LONG) -> list[Junction]:
    """Return the first ``number`` junctions whose chains have ``at_least`` so many edges."""
    return list(_long_chains(mazes, number, at_least))


def match_partners(
    items: Sequence[Junction], pool: Sequence[Junction], key: Callable[[Junction], Hashable]
) -> list[Junction | None]:
    """Return for each item an unused junction of the pool with the same key, or else None."""
    waiting = defaultdict(list)
    for junction in reversed(pool):
        waiting[key(junction)].append(junction)
    return [waiting[key(item)].pop() if waiting[key(item)] else None for item in items]
