"""From what a user calls a model to a Solver."""

import importlib
import sys
from functools import reduce
from pathlib import Path
from typing import Any

from mazeclaims.catalogue import find_checkpoint, shipped_models
from mazeclaims.errors import InputError
from mazeclaims.foreign import find_foreign
from mazeclaims.mazes.descriptions import Description
from mazeclaims.models.players import is_factory
from mazeclaims.solvers.checked import Checked, call_theirs
from mazeclaims.solvers.reference import BFS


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
    return call_theirs(model, factory)


def _from_object(model: Any, tokeniser: Description | None) -> Any:
    if not hasattr(model, "log_probs"):
        from mazeclaims.models.adapting import from_memory

        return Checked(from_memory(model, tokeniser)).model
    if tokeniser is None:
        return Checked(model).model
    if not hasattr(model, "with_tokeniser"):
        raise InputError(f"a {type(model).__name__} has its own token ids, and takes no tokeniser")
    return model.with_tokeniser(tokeniser)


def _network(model: str | Path, seed: int | None) -> Any:
    path = find_checkpoint(model, seed)

    from mazeclaims.models.model import from_network
    from mazeclaims.nn.checkpoint import load_checkpoint

    return from_network(load_checkpoint(path))


def load(model: Any, seed: int | None = None, *, tokeniser: str | None = None) -> Any:
    """A solver, from any of these:

    - a shipped model's name, "bfs", or a folder made by training;
    - a Hugging Face folder or hub name, or a maze-transformer .zanj file;
    - a model of the transformers or TransformerLens library, or a solver;
    - "module:factory", which gives one of those objects.

    ``tokeniser`` is for a model that was trained elsewhere, as in "rasterized,start".
    """
    description = None if tokeniser is None else Description.parse(str(tokeniser))
    is_shipped = isinstance(model, str) and model in shipped_models()
    if is_shipped:
        return _from_object(_network(model, seed), description)
    if seed is not None:
        raise InputError(f"{model} has no seeds; a seed chooses a run of a shipped model")
    if not isinstance(model, str | Path):
        return _from_object(model, description)
    if model == "bfs":
        return _from_object(BFS(), description)
    if is_factory(model):
        return _from_object(_from_factory(str(model)), description)
    if found := find_foreign(model):
        from mazeclaims.models.adapting import from_files

        return from_files(found, description)
    return _from_object(_network(model, None), description)
