"""Notes the inputs that a claim really used, to refuse one that its fingerprint lacks.

The fingerprint already holds the project's files (see ``data_files.py``). The trace is a second
line of defence, for three kinds of input that it may lack:

- a file of the project that is ignored, or a file of mazeclaims that no import statement leads to;
- a file elsewhere that the author's own code names;
- a module that is neither the project's nor an installed library's.

Whatever else Python and the libraries open for their own needs, such as time zones, fonts and
DLLs, is no input: they count by their versions.
"""

import os
import shlex
import sys
import zoneinfo
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from types import FrameType
from typing import Any

from mazeclaims._util.codehash import PACKAGE
from mazeclaims.audit.staleness.data_files import is_tool_state

# In a checkout, the shipped checkpoints lie beside src/. In a wheel they lie inside the package.
OUR_FILES = PACKAGE.parents[1] if PACKAGE.parent.name == "src" else PACKAGE
INSTALLED_IN = {"site-packages", "dist-packages"}
MOST_PARTS = 50  # of a container among a library's arguments, that are searched for a file's name
WRITING = os.O_WRONLY | os.O_TRUNC | os.O_EXCL  # a file that is opened so is an output


def _as_path(name: object) -> Path | None:
    """Return the real path that an argument names, or None if it is no name of a file."""
    if isinstance(name, str | bytes | os.PathLike):
        with suppress(OSError, ValueError, RuntimeError, TypeError):
            return Path(os.fsdecode(name)).expanduser().resolve()
    return None


def _names_within(argument: object, depth: int) -> Iterator[str | os.PathLike[str]]:
    """Yield the strings and paths in an argument, and in the objects that it holds."""
    if isinstance(argument, str | os.PathLike):
        yield argument
    elif depth:
        held = getattr(argument, "__dict__", argument)
        if isinstance(held, Mapping | list | tuple):
            parts = held.values() if isinstance(held, Mapping) else held
            for part in [*islice(parts, MOST_PARTS)]:
                yield from _names_within(part, depth - 1)


def _words(command: Any) -> Iterator[str]:
    """Yield what a command line may name as files, which is all but the program."""
    if isinstance(command, str | bytes):
        with suppress(ValueError):
            words = shlex.split(os.fsdecode(command), posix=os.name != "nt")
            yield from _words([word.strip('"') for word in words])
    elif isinstance(command, list | tuple):
        for word in map(os.fsdecode, command[1:]):
            yield from (word, word.partition("=")[2])
            if " " in word:  # perhaps the command of a shell
                yield from _words(word)


class Trace:
    """Notes inputs from now on. ``folders`` are the project's root and its folders of code."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = [*folders, OUR_FILES]
        # ``ZoneInfo`` is compiled, so the files that it opens would seem to be its caller's.
        pythons = sys.prefix, sys.base_prefix, *zoneinfo.TZPATH
        self._pythons = {Path(folder).resolve() for folder in pythons}
        self._read, self._written = set[Path](), set[Path]()
        self._at_start = set(sys.modules)
        self._is_authors_code = cache(self._is_authors)
        self._module_input = cache(self._as_module_input)
        sys.addaudithook(self._on_event)

    def _is_installed(self, file: Path) -> bool:
        """Say whether a file is Python's or a library's, by the nearest folder that tells."""
        for parent in file.parents:
            if parent in self._folders or parent == PACKAGE:
                return False
            if parent in self._pythons or parent.name in INSTALLED_IN:
                return True
        return False

    def _is_in_project(self, file: Path) -> bool:
        inside = (file.relative_to(each) for each in self._folders if file.is_relative_to(each))
        return not all(map(is_tool_state, inside)) and not self._is_installed(file)

    def _is_authors(self, code_file: str) -> bool:
        file = None if code_file.startswith("<") else _as_path(code_file)
        # Compiled modules give relative names for their sources.
        is_real = file and Path(code_file).is_absolute() and not file.is_relative_to(PACKAGE)
        return bool(file and is_real and self._is_in_project(file))

    def _called_by_author(self, frame: FrameType | None) -> tuple[bool, FrameType | None]:
        """Say whether the author's code is on the stack, and which function it has called."""
        called = None
        while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
            if self._is_authors_code(frame.f_code.co_filename):
                return True, called
            frame, called = frame.f_back, frame
        return False, None

    def _is_named_by_author(self, file: Path, frame: FrameType) -> bool:
        """Say whether the author's code opened the file, or gave a library its path or folder."""
        is_authors, called = self._called_by_author(frame)
        if called is None:
            return is_authors
        named = _names_within(dict(called.f_locals), depth=3)
        paths = (_as_path(each) for each in named if len(os.fspath(each)) > 1)
        return any(path == file or path in file.parents for path in paths)

    def _on_open(self, name: object, flags: int, frame: FrameType) -> None:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return  # modules are noted by ``take``
        if (file := _as_path(name)) is None or self._is_installed(file):
            return
        if flags & WRITING:
            self._written.add(file)
        elif file not in self._written and (
            self._is_in_project(file) or self._is_named_by_author(file, frame)
        ):
            self._read.add(file)

    def _on_command(self, command: object, folder: Any, frame: FrameType) -> None:
        is_authors, called = self._called_by_author(frame)
        if is_authors and (called is None or called.f_globals["__name__"] in ("subprocess", "os")):
            start = Path(os.fsdecode(folder or "."))
            files = filter(None, (_as_path(start / word) for word in _words(command)))
            # A file that does not exist yet is the command's output.
            existing = {file for file in files if os.path.isfile(file)}  # noqa: PTH113
            self._read |= {f for f in existing - self._written if not self._is_installed(f)}

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "sqlite3.connect", "subprocess.Popen", "os.system"):
            return
        frame = sys._getframe(1)
        if event == "open":
            self._on_open(arguments[0], arguments[2], frame)
        elif event == "sqlite3.connect":
            self._on_open(arguments[0], os.O_RDONLY, frame)
        elif event == "subprocess.Popen":
            self._on_command(arguments[1], arguments[2], frame)
        else:
            self._on_command(arguments[0], None, frame)

    def _as_module_input(self, name: str) -> Path | None:
        """Return a module's file, unless the module is a library's."""
        if not INSTALLED_IN.isdisjoint(Path(name).parts) and not name.startswith(str(PACKAGE)):
            return None  # without following links, into which some package managers install
        file = _as_path(name) if Path(name).is_absolute() else None
        return None if file is None or self._is_installed(file) else file

    def take(self) -> set[Path]:
        """Return the files that were read since the last call, and those of all loaded modules."""
        read, self._read = self._read, set()
        for name, module in [*sys.modules.items()]:
            is_pythons = name in self._at_start or name.partition(".")[0] in sys.stdlib_module_names
            file = None if is_pythons else getattr(module, "__dict__", {}).get("__file__")
            if isinstance(file, str) and (path := self._module_input(file)):
                read.add(path)
        return {file for file in read - self._written if os.path.isfile(file)}  # noqa: PTH113


def unfollowed(used: Iterable[Path], held: Iterable[Path]) -> list[Path]:
    """Return the ``used`` files that are neither ``held`` nor in a folder that is."""
    covered = set(held)
    return sorted(file for file in set(used) - covered if covered.isdisjoint(file.parents))
