"""What one of our safetensors files says of itself, read without its tensors or torch."""

import json
from pathlib import Path
from typing import Any

from mazeclaims.errors import InputError

KEY = "mazeclaims"  # one metadata key, since safetensors writes several in a random order
LONGEST_LAYOUT = 10**8  # bytes, as in safetensors


def peek(path: Path) -> dict[str, Any]:
    """Empty for a file that is not ours. ``read_tensors`` is what notices damage."""
    try:
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            layout = file.read(length) if length <= LONGEST_LAYOUT else b""
        return dict(json.loads(json.loads(layout)["__metadata__"][KEY]))
    except OSError as error:
        raise InputError(f"{path}: cannot read ({error.strerror})") from error
    except (ValueError, KeyError, TypeError, RecursionError):
        return {}
