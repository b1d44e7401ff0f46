"""Arrays inside JSON, in each of the ways that ZANJ writes them."""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mazeclaims.errors import InputError


def _from_bytes(stored: dict[str, Any]) -> NDArray[Any]:
    """The mode is the end of the table's format, whose key differs between versions."""
    is_hex = any(str(value).endswith("hex_meta") for k, value in stored.items() if "format" in k)
    try:
        content = (bytes.fromhex if is_hex else base64.b64decode)(stored["data"])
        dtype = np.dtype(stored["dtype"].removeprefix("torch."))
        array: NDArray[Any] = np.frombuffer(content, dtype).reshape(stored["shape"])
    except (ValueError, TypeError, KeyError, AttributeError, SyntaxError) as error:
        raise InputError(f"an array in hex or base64 is damaged ({error})") from None
    if array.dtype.kind not in "biuf" or not array.size:
        raise InputError("an array in hex or base64 must hold numbers")
    return array


def _is_bytes(stored: Any) -> bool:
    return isinstance(stored, dict) and isinstance(stored.get("data"), str)


def unwrapped(stored: Any) -> Any:
    """Nested lists, from an array that may be wrapped as {"data": ..., "shape": ...}."""
    if _is_bytes(stored):
        return _from_bytes(stored).tolist()
    return stored.get("data") if isinstance(stored, dict) else stored


def inline_rows(stored: Any) -> list[Any]:
    if not isinstance(rows := unwrapped(stored), list):
        raise InputError(f"expected a list, found {str(stored)[:40]}")
    return rows


def inline_array(stored: Any) -> NDArray[Any]:
    return _from_bytes(stored) if _is_bytes(stored) else np.array(inline_rows(stored))
