"""Bulky results are remembered only until an audit moves on to other claims."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])
_CLEARERS: list[Callable[[], None]] = []


def on_forget(clear: Callable[[], None]) -> None:
    _CLEARERS.append(clear)


def remembered(function: Function, most: int | None = None) -> Function:
    """``functools.lru_cache``, which ``forget`` empties."""
    cached = lru_cache(most)(function)
    on_forget(cached.cache_clear)
    return cast("Function", cached)


def forget() -> None:
    for clear in _CLEARERS:
        clear()
