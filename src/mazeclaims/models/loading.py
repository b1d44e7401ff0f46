"""From what a user calls a model to a Solver."""

import importlib
import sys
from functools import reduce
from pathlib import Path
from typing import Any

from mazeclaims.catalogue import find_checkpoint
from mazeclaims.errors import InputError
from mazeclaims.solvers.checked import Checked, call_theirs
from mazeclaims.solvers.reference import BFS
from mazeclaims.suites import FACTORY


def is_checkpoint(model: str | Path) -> bool:
    """Whether the name is that of neither exact search nor a factory."""
    factory = isinstance(model, str) and FACTORY.fullmatch(model) and not Path(model).exists()
    return model != "bfs" and not factory


def _from_factory(model: str) -> Any:
    """``module:name`` is sought in the current folder first. ``path/file.py:name`` also works."""
    module, _, name = model.rpartition(":")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).resolve().parent, Path(module).stem
    sys.path.insert(0, str(folder))
    found = call_theirs(f"importing {module}", lambda: importlib.import_module(module))
    try:
        factory = reduce(getattr, name.split("."), found)
    except AttributeError:
        raise InputError(f"{found.__file__} has no {name}") from None
    if not callable(factory):
        raise InputError(f"{model} must be a function or class that returns a Solver")
    return Checked(call_theirs(model, factory)).model


def load(model: str | Path, seed: int | None = None) -> Any:
    """A shipped model, "bfs", a folder made by training, or "module:factory"."""
    if not is_checkpoint(model):
        if seed is not None:
            raise InputError(f"{model} has no seeds; a seed chooses a run of a shipped model")
        return BFS() if model == "bfs" else _from_factory(str(model))
    path = find_checkpoint(model, seed)

    from mazeclaims.nn.checkpoint import load_checkpoint
    from mazeclaims.nn.solver import Network

    return Network(load_checkpoint(path))
