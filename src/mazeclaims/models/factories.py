"""Runs the function of a user's that ``module:name`` or ``path/file.py:name`` stands for."""

import importlib
import importlib.util
import sys
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from mazeclaims.errors import InputError
from mazeclaims.solvers.checked import call_theirs
from mazeclaims.storage import digest

_SEARCHED: set[Path] = set()  # the folders that were put on sys.path


def _search_first(folder: Path) -> None:
    """Two models' folders may each hold a ``net.py``, and Python would reuse the first."""
    own_names = {path.stem for path in folder.iterdir()}
    for name, module in list(sys.modules.items()):
        top = name.partition(".")[0]
        if top in own_names and (file := getattr(module, "__file__", None)):
            places = [other / end for other in _SEARCHED - {folder} for end in (top, f"{top}.py")]
            if any(map(Path(file).is_relative_to, places)):
                del sys.modules[name]
    _SEARCHED.add(folder)
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()


def _run_file(file: Path) -> ModuleType:
    """Under a name of its own, which neither a library nor another ``model.py`` has."""
    name = f"{file.stem}_{digest(str(file))[:12]}".replace(".", "_")
    spec = importlib.util.spec_from_file_location(name, file)
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def from_factory(source: str) -> Any:
    """A module is sought in the current folder first, and a file's imports beside the file."""
    place, _, name = source.rpartition(":")
    if place.endswith(".py"):
        file = Path(place)
        _search_first(file.parent)
        module = call_theirs(f"importing {file.name}", lambda: _run_file(file))
    else:
        _search_first(Path.cwd())
        module = call_theirs(f"importing {place}", lambda: importlib.import_module(place))
    try:
        factory = reduce(getattr, name.split("."), module)
    except AttributeError:
        raise InputError(f"{place} has no {name}") from None
    if not callable(factory):
        raise InputError(f"{source} must be a function or class that returns a Solver")
    return call_theirs(source, factory)
