"""Reading, writing and hashing files.

A write is atomic, so no reader ever finds half a file. A JSON file that we write is a "document",
and states the version of its format. A file that cannot be read or written raises ``InputError``
with its path and the cause. This module needs the standard library alone.
"""

import contextlib
import hashlib
import json
import os
import secrets
import sys
import time
import tomllib
from collections.abc import Callable, Iterable, Iterator
from io import BufferedReader
from pathlib import Path
from typing import Any, TypeVar

from mazeclaims._util.errors import InputError

TOML_BYTES = 2**20  # the largest TOML file that is read
# Windows refuses to replace a file that is open, and to open one that is being replaced. Either
# soon passes, so the step is tried again after each of these pauses: five seconds in all.
RETRY_PAUSES = [0.01] * 100 + [0.1] * 40 if sys.platform == "win32" else []

Returned = TypeVar("Returned")


def _when_free(path: Path, step: Callable[[], Returned]) -> Returned:
    """Take a step on a file, and on Windows wait for any other process that is using the file."""
    for pause in RETRY_PAUSES:
        try:
            return step()
        except PermissionError:
            if path.is_dir():  # Windows gives the same error for this, and it will not pass
                raise
            time.sleep(pause)
    return step()


@contextlib.contextmanager
def _reading(path: Path) -> Iterator[BufferedReader]:
    try:
        with _when_free(path, lambda: path.open("rb")) as file:
            yield file
    except OSError as error:
        raise InputError(f"{path}: cannot read ({error.strerror})") from error


def write_atomically(path: Path, content: bytes | Iterable[bytes], *, durable: bool = True) -> None:
    """Write a file so that, even after a crash or a full disk, it is either all old or all new.

    Without ``durable``, it does not wait for the disk, so a power cut may damage the file. That
    suits a temporary file, or a cache whose reader notices damage.
    """
    partial = path.with_name(f"{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        _when_free(path, lambda: partial.replace(path))
    except OSError as error:
        raise InputError(f"{path}: cannot write ({error.strerror})") from error
    finally:
        with contextlib.suppress(OSError):  # it is gone, unless the write failed
            partial.unlink()


def read_bytes(path: Path) -> bytes:
    """Return a file's content."""
    with _reading(path) as file:
        return file.read()


def as_text(content: bytes, name: object) -> str:
    """Decode UTF-8, UTF-16 or UTF-32, and end each line as Unix does. An error cites ``name``."""
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise InputError(f"{name}: not UTF-8 or UTF-16 text (byte {error.start})") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    """Return a file's text, decoded by ``as_text``."""
    return as_text(read_bytes(path), path)


def read_toml(path: Path) -> dict[str, Any]:
    """Return the table in a TOML file."""
    if path.is_file() and path.stat().st_size > TOML_BYTES:
        raise InputError(f"{path}: larger than {TOML_BYTES:,} bytes, the limit for a TOML file")
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path}: not valid TOML: {error}") from None
    except RecursionError:
        raise InputError(f"{path}: nested too deeply") from None


def sha256(path: Path) -> str:
    """Return the SHA-256 of a file's exact bytes, in hexadecimal."""
    with _reading(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def visible(folder: Path, pattern: str) -> list[Path]:
    """Return the paths that match a glob pattern, sorted, without hidden files and folders.

    File managers and editors leave hidden files, such as macOS's ``.DS_Store``.
    """
    # By their parts, because Windows would sort the paths themselves without regard to case.
    found = sorted(folder.glob(pattern), key=lambda path: path.parts)
    names = (path.relative_to(folder) for path in found)
    return [folder / name for name in names if not any(p.startswith(".") for p in name.parts)]


def digest(content: object) -> str:
    """Return a hash of anything that JSON can hold. The order of keys makes no difference."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def parse_document(text: str | bytes, path: Path, version: int) -> dict[str, Any]:
    """Parse a JSON object whose ``format`` is at most ``version``. An error cites ``path``."""
    try:
        document: dict[str, Any] = json.loads(text)
        found = document["format"]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path}: damaged, or not written by mazeclaims") from error
    if found not in range(1, version + 1):
        raise InputError(f"{path}: in format {found}, but this release reads format {version}")
    return document


def read_document(path: Path, version: int) -> dict[str, Any]:
    """Return the JSON object in a file whose ``format`` is at most ``version``."""
    return parse_document(read_bytes(path), path, version)


def write_document(path: Path, document: dict[str, Any]) -> None:
    """Write a JSON object to a file, atomically."""
    write_atomically(path, (json.dumps(document, indent=1, allow_nan=False) + "\n").encode())


def make_folder(path: Path) -> Path:
    """Make a folder and its parents, unless they exist, and return its path."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot make this folder ({error.strerror})") from error
    return path
