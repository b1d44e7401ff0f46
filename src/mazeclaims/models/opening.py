"""From a suite's model to what an experiment needs: a solver, and mazes to test it on.

Torch is imported only when a network is wanted, so that an audit that finds every result
cached never loads it.
"""

from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mazeclaims.catalogue import MANIFEST, RECORD
from mazeclaims.codehash import CodeHasher, definition
from mazeclaims.errors import InputError, NotApplicable
from mazeclaims.mazes.samples import Mazes
from mazeclaims.models.loading import load
from mazeclaims.nn.config import Config
from mazeclaims.solvers.cached import Cached
from mazeclaims.solvers.checked import Checked
from mazeclaims.solvers.protocol import Solver
from mazeclaims.storage import digest, sha256
from mazeclaims.suites import Model, Suite
from mazeclaims.training.folder import read_run
from mazeclaims.training.recipe import Recipe

if TYPE_CHECKING:
    from mazeclaims.nn.solver import Network

SIZES = range(5, 13)  # smaller grids lack long chains; larger ones take hours
DEVICE = "cpu"
ANSWERING_CODE = (
    "mazeclaims.nn.checkpoint.load_checkpoint",
    "mazeclaims.nn.initial.random_network",
    "mazeclaims.nn.solver.Network",
    "mazeclaims.solvers.cached.Cached",
)


@cache
def _answering() -> list[str]:
    """All that a network's answers depend on, but for its weights."""
    return [CodeHasher().hash(map(definition, ANSWERING_CODE)), version("torch"), DEVICE]


def _cached(network: "Network", weights: object, folder: Path | None) -> Solver:
    if folder is None:
        return network
    return Cached(network, folder / f"{digest([weights, _answering()])}.sqlite")


@cache
def _weights_hash(model: Model) -> str:
    assert model.checkpoint
    found = sha256(model.checkpoint)
    if model.listed_hash and found != model.listed_hash:
        raise InputError(f"{model.checkpoint}: does not match its hash in {MANIFEST.name}")
    return found


@cache
def _trained(checkpoint: Path, _content: str) -> "Network":
    """Roles that share a checkpoint share a network, and so its remembered experiments."""
    from mazeclaims.nn.checkpoint import load_checkpoint
    from mazeclaims.nn.solver import Network

    return Network(load_checkpoint(checkpoint), compiled=True)


@cache
def _theirs(model: Model) -> Checked:
    return Checked(load(model.name) if model.solver is None else model.solver)


def network(model: Model) -> "Network":
    if model.checkpoint:
        return _trained(model.checkpoint, _weights_hash(model))
    from mazeclaims.nn.solver import Network

    inner: Any = _theirs(model).model
    if not isinstance(inner, Network):
        raise NotApplicable("needs the inside of a network from `mazeclaims train`")
    return inner


def solver(model: Model, cache_folder: Path | None) -> Solver:
    if model.checkpoint is None:
        return _theirs(model)
    return _cached(network(model), _weights_hash(model), cache_folder)


@cache
def untrained(config: Config, seed: int, cache_folder: Path | None) -> Solver:
    from mazeclaims.nn.initial import random_network
    from mazeclaims.nn.solver import Network

    twin = Network(random_network(config, seed), compiled=True)
    return _cached(twin, [repr(config), seed], cache_folder)


@cache
def recipe(model: Model) -> Recipe | None:
    if model.checkpoint is None or not model.checkpoint.with_name(RECORD).exists():
        return None
    return read_run(model.checkpoint.parent)[0]


@cache
def own_mazes(suite: Suite, model: Model) -> Mazes:
    """The kind that the model was trained on, unless the suite names another."""
    own = Mazes()
    if trained := recipe(model):
        own = Mazes(trained.data.generator, trained.model.size)
    elif model.checkpoint:
        own = Mazes(size=network(model).model.config.size)
    size = own.size if suite.size is None else suite.size
    if size not in SIZES:
        raise InputError(f"an audit needs a grid size from {SIZES[0]} to {SIZES[-1]}")
    return Mazes(suite.generator or own.generator, size, suite.split, suite.stimulus_seed)
