"""What a measurement really used. A fingerprint that does not hold all of it is refused."""

import os
import site
import sys
import sysconfig
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from mazeclaims.codehash import PACKAGE

SYSTEM = "/dev /etc /proc /sys /usr/bin /usr/lib /usr/lib64 /usr/share /Library /System C:/Windows"
BY_PRODUCTS = "__pycache__", ".dist-info", ".egg-info"  # the ends of such folders' names


class Trace:
    """Notes each file that Python reads, or hands to another program, from now on."""

    def __init__(self) -> None:
        self._opened: set[str] = set()
        sys.addaudithook(self._note)

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        names: Iterable[object] = ()
        if event == "sqlite3.connect" or (event == "open" and not arguments[2] & os.O_WRONLY):
            names = arguments[:1]
        elif event == "subprocess.Popen" and isinstance(arguments[1], list | tuple):
            names = arguments[1][1:]
        for name in names:
            if isinstance(name, str | bytes | os.PathLike):
                self._opened.add(os.path.abspath(os.fsdecode(name)))  # noqa: PTH100

    def take(self) -> set[str]:
        """The files opened since the last call, and those of all modules ever loaded."""
        opened, self._opened = self._opened, set()
        files = (getattr(each, "__dict__", {}).get("__file__") for each in [*sys.modules.values()])
        return opened | {file for file in files if isinstance(file, str)}


@cache
def _library_folders() -> tuple[str, ...]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    folders += [f"{sys.prefix}/{name}" for name in ("lib", "share")]
    folders = [folder for folder in folders if folder != sys.prefix]  # which Windows lists
    return tuple(str(Path(folder).resolve()) + os.sep for folder in folders)


def _is_input(file: Path, root: Path) -> bool:
    """Libraries count by their versions. Hidden folders hold caches and programs' settings."""
    if any(part.endswith(BY_PRODUCTS) for part in file.parts):
        return False
    if file.is_relative_to(PACKAGE):
        return True
    if str(file).startswith(_library_folders()):
        return False
    if file.is_relative_to(root):
        return not any(part.startswith(".") for part in file.relative_to(root).parent.parts)
    is_hidden = any(part.startswith(".") for part in file.parent.parts)
    return not is_hidden and not any(map(file.is_relative_to, SYSTEM.split()))


def unfollowed(used: Iterable[str], held: Iterable[Path], root: Path) -> list[Path]:
    """The inputs among the ``used`` files that are neither ``held`` nor in a folder that is."""
    covered = {path.resolve() for path in held}
    ours = str(PACKAGE)
    # Most are the libraries' thousands of modules, which need no closer look.
    names = (
        name for name in used if name.startswith(ours) or not name.startswith(_library_folders())
    )
    files = {Path(name).resolve() for name in names if os.path.isfile(name)}  # noqa: PTH113
    return sorted(
        file
        for file in files
        if _is_input(file, root) and covered.isdisjoint([file, *file.parents])
    )
