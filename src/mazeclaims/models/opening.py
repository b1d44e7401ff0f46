"""From a suite's model to what an experiment needs: a solver, and mazes to test it on.

Torch is imported only when a network is wanted, so that an audit that finds every result
cached never loads it.
"""

import tempfile
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from mazeclaims.catalogue import MANIFEST
from mazeclaims.codehash import package_hash
from mazeclaims.errors import InputError, NotApplicable
from mazeclaims.mazes.samples import Mazes
from mazeclaims.models.players import Player
from mazeclaims.nn.config import Config
from mazeclaims.solvers.cached import Cached
from mazeclaims.solvers.checked import Checked
from mazeclaims.solvers.protocol import Solver
from mazeclaims.storage import digest, sha256

if TYPE_CHECKING:
    from mazeclaims.nn.solver import Network

ANSWERING_CODE = (
    "mazeclaims.nn.checkpoint",
    "mazeclaims.nn.initial",
    "mazeclaims.nn.solver",
    "mazeclaims.solvers.cached",
)


@cache
def _answering(device: str) -> list[str]:
    """All that a network's answers depend on, but for its weights."""
    return [package_hash(*ANSWERING_CODE), version("torch"), device]


def _cached(network: "Network", weights: object, folder: Path | None) -> Solver:
    if folder is None:
        return network
    return Cached(network, folder / f"{digest([weights, _answering(network.device.type)])}.sqlite")


@cache
def _weights_hash(model: Player) -> str:
    assert model.checkpoint
    found = sha256(model.checkpoint)
    if model.listed_hash and found != model.listed_hash:
        raise InputError(f"{model.checkpoint}: does not match its hash in {MANIFEST.name}")
    return found


@cache
def _trained(checkpoint: Path, _content: str, device: str) -> "Network":
    """Roles that share a checkpoint share a network, and so its remembered experiments."""
    from mazeclaims.nn.checkpoint import load_checkpoint
    from mazeclaims.nn.solver import Network

    return Network(load_checkpoint(checkpoint).to(device), compiled=True)


@cache
def _scratch() -> "tempfile.TemporaryDirectory[str]":
    """Lasts as long as the process."""
    return tempfile.TemporaryDirectory(ignore_cleanup_errors=True)


@cache
def _theirs(model: Player, cache_folder: Path | None) -> Solver:
    """Answers are kept for later audits only if the model's content is known."""
    checked = Checked(model.solver)
    if not hasattr(model.solver, "log_probs_along"):
        return checked
    if model.content and cache_folder:
        name = digest([model.content, _answering(model.device)])
        return Cached(checked, cache_folder / f"{name}.sqlite")
    return Cached(checked, Path(_scratch().name, f"{uuid4()}.sqlite"))


def network(model: Player) -> "Network":
    if model.checkpoint:
        return _trained(model.checkpoint, _weights_hash(model), model.device)
    from mazeclaims.nn.solver import Network

    if not isinstance(model.solver, Network):
        raise NotApplicable("needs the inside of a network from `mazeclaims train`")
    return model.solver


def solver(model: Player, cache_folder: Path | None) -> Solver:
    if model.checkpoint is None:
        return _theirs(model, cache_folder)
    return _cached(network(model), _weights_hash(model), cache_folder)


@cache
def _random(config: Config, seed: int, device: str, cache_folder: Path | None) -> Solver:
    from mazeclaims.nn.initial import random_network
    from mazeclaims.nn.solver import Network

    twin = Network(random_network(config, seed).to(device), compiled=True)
    return _cached(twin, [repr(config), seed], cache_folder)


@cache
def untrained(model: Player, seed: int, cache_folder: Path | None) -> Solver:
    """The model's architecture, with random weights."""
    if hasattr(model.solver, "untrained"):
        return Checked(model.solver.untrained(seed))
    return _random(network(model).model.config, seed, model.device, cache_folder)


@cache
def own_mazes(model: Player) -> Mazes:
    """The kind that the model was trained on."""
    if recipe := model.recorded("recipe"):
        return Mazes(recipe["data"]["generator"], recipe["model"]["size"])
    if model.checkpoint:
        return Mazes(size=network(model).model.config.size)
    own = getattr(model.solver, "mazes", None)
    return own if isinstance(own, Mazes) else Mazes()
