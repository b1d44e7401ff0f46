"""Builds frozen dataclasses from TOML or JSON tables, refusing what does not fit by name."""

import dataclasses
import difflib
import math
from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from mazeclaims._util.errors import InputError

T = TypeVar("T")
KINDS = {int: "a whole number", float: "a finite number", bool: "true or false", str: "text"}
LONGEST_QUOTE = 60
Converter = Callable[[Any, str], Any]  # takes a value, and its key for messages

_hints: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


def suggestion(word: str, known: Iterable[str], plural: str) -> str:
    """Return the advice that follows an unknown word: the nearest known one, or all of them."""
    choices = list(known)
    close = difflib.get_close_matches(word, choices, n=1)
    return f"did you mean {close[0]!r}?" if close else f"the {plural} are {', '.join(choices)}"


def _misfit(name: str, wanted: str, value: object) -> InputError:
    return InputError(f"{name} must be {wanted}, not {repr(value)[:LONGEST_QUOTE]}")


def _default(field: dataclasses.Field[Any]) -> Any:
    if field.default_factory is dataclasses.MISSING:
        return field.default
    return field.default_factory()


@cache
def _defaults(kind: Any) -> dict[str, Any]:
    """Return the default of each field of a dataclass, or ``MISSING``. They are only compared."""
    return {field.name: _default(field) for field in dataclasses.fields(kind)}


@cache
def _fields(kind: Any) -> tuple[dict[str, Converter], list[str]]:
    """Return a converter for each field of a dataclass, and the fields that have no default."""
    required = [name for name, value in _defaults(kind).items() if value is dataclasses.MISSING]
    return {name: _converter(hint) for name, hint in _hints(kind).items()}, required


def from_table(kind: Callable[..., T], table: object, where: str = "") -> T:
    """Build a dataclass from a table, and refuse a key or a value that does not fit.

    In a message, ``where`` goes before each key, so it ends in a full stop.
    """
    if not isinstance(table, dict):
        raise _misfit(where.rstrip("."), "a table", table)
    converters, required = _fields(kind)
    for key in table:
        if key not in converters:
            raise InputError(f"unknown key {where + key!r}; {suggestion(key, converters, 'keys')}")
    for name in required:
        if name not in table:
            raise InputError(f"{where}{name} is missing")
    values = {key: converters[key](value, where + key) for key, value in table.items()}
    try:
        return kind(**values)
    except InputError as error:
        raise InputError(f"{where}{error}") from None


def to_table(value: Any) -> Any:
    """Turn a dataclass into a table that ``from_table`` reads. Defaults are left out."""
    kind: Any = type(value)
    if kind in KINDS:
        return value
    if dataclasses.is_dataclass(value):
        return {
            name: to_table(given)
            for name, default in _defaults(kind).items()
            if (given := getattr(value, name)) != default
        }
    if isinstance(value, dict):
        return {key: to_table(each) for key, each in value.items()}
    if isinstance(value, tuple):
        # A named tuple leaves out a last field that holds its default, as a dataclass would.
        defaults = [*getattr(value, "_field_defaults", {}).values()]
        kept = value[:-1] if defaults and value[-1] == defaults[-1] else value
        return [to_table(each) for each in kept]
    return str(value) if isinstance(value, StrEnum) else value


# Each function below, up to ``_converter``, returns the converter for one kind of type.


def _plain(hint: Any) -> Converter:
    def plain(value: Any, name: str) -> Any:
        if type(value) is hint and (hint is not float or math.isfinite(value)):
            return value
        if hint is float and type(value) is int:
            return float(value)
        raise _misfit(name, KINDS[hint], value)

    return plain


def _one_of(options: tuple[Any, ...]) -> Converter:
    """Convert a value to one type of a union. A table or a list goes to the type that takes one."""
    takes_none = NoneType in options
    plain = {option: _plain(option) for option in options if option in KINDS}
    nested = [_converter(option) for option in options if option not in (*KINDS, NoneType)]

    def one_of(value: Any, name: str) -> Any:
        if value is None and takes_none:
            return None
        if nested and (not plain or isinstance(value, dict | list)):
            return nested[0](value, name)
        return (plain.get(type(value)) or [*plain.values()][-1])(value, name)

    return one_of


def _table_of(convert_one: Converter) -> Converter:
    def table(value: Any, name: str) -> Any:
        if not isinstance(value, dict):
            raise _misfit(name, "a table", value)
        return {key: convert_one(each, f"{name}.{key}") for key, each in value.items()}

    return table


def _tuple_of(convert_one: Converter) -> Converter:
    def several(value: Any, name: str) -> Any:
        if not isinstance(value, list | tuple):
            raise _misfit(name, "a list", value)
        return tuple([convert_one(each, f"{name}[{i}]") for i, each in enumerate(value)])

    return several


def _choice(choices: tuple[Any, ...]) -> Converter:
    def choice(value: Any, name: str) -> Any:
        if value not in choices:
            raise _misfit(name, f"one of {', '.join(choices)}", value)
        return choices[choices.index(value)]

    return choice


def _named_tuple(hint: Any) -> Converter:
    """Read a named tuple from a list. A list from an earlier format lacks the last fields."""
    fields = _hints(hint)
    converters = list(map(_converter, fields.values()))
    required = len(fields) - len(hint._field_defaults)

    def named_tuple(value: Any, name: str) -> Any:
        if not isinstance(value, list) or not required <= len(value) <= len(fields):
            raise _misfit(name, f"a list of {', '.join(fields)}", value)
        return hint(*[each(part, name) for each, part in zip(converters, value, strict=False)])

    return named_tuple


def _converter(hint: Any) -> Converter:
    """Return the converter for a type. A ledger has so many values that each type is read once."""
    if hint in KINDS:
        return _plain(hint)
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return _one_of(arguments)
    if origin is dict:
        return _table_of(_converter(arguments[1]))
    if origin is tuple:
        return _tuple_of(_converter(arguments[0]))
    if origin is Literal or issubclass(hint, StrEnum):
        return _choice(arguments or tuple(hint))
    if issubclass(hint, tuple):
        return _named_tuple(hint)
    return lambda value, name: from_table(hint, value, name + ".")


def convert(hint: Any, value: Any, name: str) -> Any:
    """Return ``value`` as the type that ``hint`` describes. ``name`` is its key, for messages."""
    return _converter(hint)(value, name)


def require_range(owner: object, name: str, low: float, high: float = math.inf) -> None:
    """Refuse an attribute outside ``low`` to ``high``, both included. For ``__post_init__``."""
    value = getattr(owner, name)
    if not low <= value <= high:
        bounds = f"at least {low}" if high == math.inf else f"from {low} to {high}"
        raise InputError(f"{name} must be {bounds}, not {value}")
