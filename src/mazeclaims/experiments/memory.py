"""Experiments remember their bulky results, until an audit moves on to other claims."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
_CLEARERS: list[Callable[[], None]] = []


def remembered(function: Function) -> Function:
    """``functools.cache``, which ``forget`` empties."""
    cached = cache(function)
    _CLEARERS.append(cached.cache_clear)
    return cast("Function", cached)


def forget() -> None:
    for clear in _CLEARERS:
        clear()
