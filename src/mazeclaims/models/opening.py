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

from mazeclaims.catalogue import verify
from mazeclaims.codehash import package_hash
from mazeclaims.errors import NotApplicable
from mazeclaims.mazes.samples import Mazes
from mazeclaims.models.players import Player
from mazeclaims.nn.config import Config
from mazeclaims.solvers.cached import Cached
from mazeclaims.solvers.checked import Checked
from mazeclaims.solvers.protocol import Solver
from mazeclaims.solvers.stored import Store
from mazeclaims.storage import digest, sha256

if TYPE_CHECKING:
    from mazeclaims.models.model import Model

ANSWERING_CODE = (
    "mazeclaims.models.model",
    "mazeclaims.nn.checkpoint",
    "mazeclaims.solvers.cached",
)
# Parameters. A smaller network of ours answers again sooner than a store would pay.
WORTH_STORING = 500_000


@cache
def _answering(device: str) -> list[str]:
    """All that a network's answers depend on, but for its weights."""
    return [package_hash(*ANSWERING_CODE), version("torch"), device]


def _store(weights: str, device: str, folder: Path) -> Store:
    return Store(folder / f"{digest([weights, _answering(device)])}.sqlite")


def _cached(network: "Model", weights: str, folder: Path | None) -> Solver:
    if folder is None or network.network.config.parameters < WORTH_STORING:
        return Cached(network)
    return Cached(network, _store(weights, network.decoder.device.type, folder))


@cache
def _weights_hash(player: Player) -> str:
    assert player.checkpoint
    if player.listed_hash:
        verify(player.checkpoint, player.listed_hash)
    return player.listed_hash or sha256(player.checkpoint)


@cache
def _trained(checkpoint: Path, _content: str, device: str) -> "Model":
    """Roles that share a checkpoint share a network, and so its remembered experiments."""
    from mazeclaims.models.model import from_network
    from mazeclaims.nn.checkpoint import load_checkpoint

    return from_network(load_checkpoint(checkpoint).to(device)).remembering()


@cache
def _scratch() -> "tempfile.TemporaryDirectory[str]":
    """Lasts as long as the process."""
    return tempfile.TemporaryDirectory(ignore_cleanup_errors=True)


def _model(player: Player) -> "Model | None":
    """None for a solver that is no network."""
    if player.checkpoint:
        return _trained(player.checkpoint, _weights_hash(player), player.device)
    from mazeclaims.models.model import Model

    return player.solver if isinstance(player.solver, Model) else None


@cache
def _theirs(player: Player, cache_folder: Path | None) -> Solver:
    """Answers are kept for later audits only if the model's content is known."""
    checked = Checked(player.solver).remembering()
    if _model(player) is None:
        return checked
    if player.content and cache_folder:
        return Cached(checked, _store(player.content, player.device, cache_folder))
    return Cached(checked, Store(Path(_scratch().name, f"{uuid4()}.sqlite")))


def network(player: Player) -> "Model":
    """The model, if it is one of ours."""
    model = _model(player)
    if model is None or not model.is_native:
        raise NotApplicable("needs the inside of a network from `mazeclaims train`")
    return model


def solver(player: Player, cache_folder: Path | None) -> Solver:
    if player.checkpoint is None:
        return _theirs(player, cache_folder)
    return _cached(network(player), _weights_hash(player), cache_folder)


@cache
def _random(config: Config, seed: int, device: str, cache_folder: Path | None) -> Solver:
    """Roles of one shape share it."""
    from mazeclaims.models.model import from_network
    from mazeclaims.nn.initial import random_network

    twin = from_network(random_network(config, seed).to(device)).remembering()
    return _cached(twin, f"{config!r}, seed {seed}", cache_folder)


@cache
def untrained(player: Player, seed: int, cache_folder: Path | None) -> Solver:
    """The model's architecture, with random weights."""
    model = _model(player)
    if model is None:
        raise NotApplicable("needs a network, whose weights can be drawn afresh")
    if model.is_native:
        return _random(model.network.config, seed, player.device, cache_folder)
    return Checked(model.untrained(seed).remembering())


@cache
def own_mazes(player: Player) -> Mazes:
    """The kind that was named for it or found on loading, or else that it was trained on."""
    own = getattr(player.solver, "mazes", None)
    if recipe := player.recorded("recipe"):
        own = Mazes(recipe["data"]["generator"], recipe["model"]["size"])
    elif not isinstance(own, Mazes):
        own = Mazes()
    return Mazes(
        player.generator or own.generator, own.size if player.size is None else player.size
    )
