"""Builds a C++ library for this CPU, once: the result is kept in the cache folder."""

import contextlib
import ctypes
import os
import platform
import re
import shlex
import subprocess
import tempfile
import zlib
from collections.abc import Sequence
from pathlib import Path

from mazeclaims.caching import cache_folder
from mazeclaims.errors import InputError
from mazeclaims.storage import digest, make_folder, sha256, write_atomically


class BuildError(Exception):
    """The message is one line that names the cause."""


def _run_compiler(*arguments: str) -> str:
    compiler = os.environ.get("CXX") or "c++"
    try:
        command = [*shlex.split(compiler), *arguments]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    except (OSError, ValueError) as error:
        raise BuildError(f"{compiler} cannot be run ({error})") from error
    if done.returncode:
        # The first line often says only which file included which.
        first_error = re.search(r"error: (.*)", done.stderr)
        said = first_error[1] if first_error else done.stderr.strip().partition("\n")[0]
        raise BuildError(f"{compiler} failed ({said or f'exit status {done.returncode}'})")
    return done.stdout


def _key(sources: Sequence[Path], options: Sequence[str]) -> str:
    # The predefined macros name the compiler's version, the system and the CPU's features.
    macros = _run_compiler(*options, "-dM", "-E", "-x", "c++", os.devnull).splitlines()
    contents = {source.name: sha256(source) for source in sources}
    # Machines that share a home may differ in the system's libraries, which the result links to.
    return digest([contents, options, os.environ.get("CXX"), sorted(macros), platform.libc_ver()])


def _build(sources: Sequence[Path], options: Sequence[str], library: Path) -> None:
    units = [str(source) for source in sources if source.suffix == ".cpp"]
    _run_compiler(*options, "-shared", "-fPIC", *units, "-o", str(library))


def _fetch_or_build(sources: Sequence[Path], options: Sequence[str], library: Path) -> None:
    """Kept libraries are compressed for the checksum: loading a damaged one can crash."""
    if (cache := cache_folder()) is None:
        _build(sources, options, library)
        return
    kept = cache / "kernels" / f"{_key(sources, options)}.zlib"
    try:
        library.write_bytes(zlib.decompress(kept.read_bytes()))
    except (OSError, zlib.error):
        _build(sources, options, library)
        with contextlib.suppress(InputError):  # then the next process builds it again
            make_folder(kept.parent)
            write_atomically(kept, zlib.compress(library.read_bytes()))


def load_library(sources: Sequence[Path], options: Sequence[str]) -> ctypes.CDLL:
    """``sources`` include the headers. Each process loads a copy, which no other can change."""
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            library = Path(folder) / "kernels.so"
            _fetch_or_build(sources, options, library)
            return ctypes.CDLL(str(library))
    except OSError as error:
        raise BuildError(str(error)) from error
