"""Gives an audit what its experiments need of a model: a solver, and the mazes to test it on.

Each solver remembers its answers, on disk where that pays. Our own checkpoints are opened here.
Any other model has been through ``pipeline.load_spec``, so its spec already holds its solver.

Every claim's fingerprint covers this module and all that it imports, so it must not import the
pipeline. Torch is imported only when a network is wanted, so an audit that finds every result
cached never loads it.
"""

import tempfile
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

from mazeclaims._util.codehash import package_hash
from mazeclaims._util.errors import NotApplicable
from mazeclaims._util.storage import digest, sha256
from mazeclaims.mazes.samples import Mazes
from mazeclaims.models.loading.catalogue import verify_checkpoint
from mazeclaims.models.loading.spec import ModelSpec
from mazeclaims.nn.config import Config
from mazeclaims.solvers.cached import AnswerStore, Cached
from mazeclaims.solvers.checked import Checked
from mazeclaims.solvers.protocol import Solver, preferred_mazes

if TYPE_CHECKING:
    from mazeclaims.models.model import Model

# The modules that compute a network's answers. An edit of them, or of anything that they import,
# starts a new store.
ANSWERING_CODE = (
    "mazeclaims.models.model",
    "mazeclaims.nn.checkpoint",
    "mazeclaims.solvers.cached",
)
# A network of ours with fewer parameters is so quick that storing an answer pays only if it is
# likely to be asked for again.
MIN_PARAMETERS_TO_STORE = 500_000


def solver(spec: ModelSpec, cache_folder: Path | None) -> Solver:
    """Return the model as a solver that remembers its answers."""
    if spec.checkpoint is None:
        return _external_solver(spec, cache_folder)
    return _with_answer_cache(network(spec), _checkpoint_hash(spec), cache_folder)


def network(spec: ModelSpec) -> "Model":
    """Return the model if it is one of our networks, and otherwise leave the claim out."""
    model = _model(spec)
    if model is None or not model.is_native:
        raise NotApplicable("needs the inside of a network from `mazeclaims train`")
    return model


@cache
def untrained(spec: ModelSpec, seed: int, cache_folder: Path | None) -> Solver:
    """Return a solver with the model's architecture and random weights."""
    model = _model(spec)
    if model is None:
        raise NotApplicable("needs a network, whose weights can be drawn afresh")
    if model.is_native:
        return _random_solver(model.network.config, seed, spec.device, cache_folder)
    return Checked(model.untrained(seed).with_kv_cache())


@cache
def own_mazes(spec: ModelSpec) -> Mazes:
    """Return the mazes that were named or chosen for the model, or else those of its training."""
    if recipe := spec.training_record("recipe"):
        own = Mazes(recipe["data"]["generator"], recipe["model"]["size"])
    else:
        own = preferred_mazes(spec.solver) or Mazes()
    return Mazes(spec.generator or own.generator, own.size if spec.size is None else spec.size)


def _model(spec: ModelSpec) -> "Model | None":
    """Return the spec's ``Model``, or None for a solver that is not a network."""
    if spec.checkpoint:
        return _open_checkpoint(spec.checkpoint, _checkpoint_hash(spec), spec.device)
    from mazeclaims.models.model import Model

    return spec.solver if isinstance(spec.solver, Model) else None


@cache
def _checkpoint_hash(spec: ModelSpec) -> str:
    """Return the checkpoint's SHA-256, refusing a shipped one that does not match the manifest."""
    assert spec.checkpoint
    if spec.manifest_hash:
        verify_checkpoint(spec.checkpoint, spec.manifest_hash)
    return spec.manifest_hash or sha256(spec.checkpoint)


@cache
def _open_checkpoint(checkpoint: Path, _content_hash: str, device: str) -> "Model":
    """Open a checkpoint once, so that the roles that share it share its remembered experiments.

    The hash is only part of the cache's key, so that a file that has changed is read again.
    """
    from mazeclaims.models.model import from_network
    from mazeclaims.nn.checkpoint import load_checkpoint

    return from_network(load_checkpoint(checkpoint).to(device)).with_kv_cache()


@cache
def _random_solver(config: Config, seed: int, device: str, cache_folder: Path | None) -> Solver:
    """Build one of our networks with random weights, once for all roles of that shape."""
    from mazeclaims.models.model import from_network
    from mazeclaims.nn.initial import random_network

    model = from_network(random_network(config, seed).to(device)).with_kv_cache()
    return _with_answer_cache(model, f"{config!r}, seed {seed}", cache_folder)


@cache
def _external_solver(spec: ModelSpec, cache_folder: Path | None) -> Solver:
    """Wrap a solver that is not a checkpoint of ours, so that its answers are checked.

    A network's answers are kept for later audits only if a change of the model would be noticed.
    """
    checked = Checked(spec.solver).with_kv_cache()
    if _model(spec) is None:
        return checked
    if spec.content_hash and cache_folder:
        return Cached(checked, _store(spec.content_hash, spec.device, cache_folder))
    return Cached(checked, AnswerStore(Path(_scratch_folder().name, f"{uuid4()}.sqlite")))


def _with_answer_cache(model: "Model", weights_key: str, cache_folder: Path | None) -> Solver:
    """Remember the answers of one of our networks: in memory, and on disk where that pays."""
    if cache_folder is None:
        return Cached(model)
    store = _store(weights_key, model.decoder.device.type, cache_folder)
    return Cached(model, store, model.network.config.parameters >= MIN_PARAMETERS_TO_STORE)


def _store(weights_key: str, device: str, cache_folder: Path) -> AnswerStore:
    return AnswerStore(cache_folder / f"{digest([weights_key, _environment_key(device)])}.sqlite")


@cache
def _environment_key(device: str) -> list[str]:
    """Return everything but the weights on which a network's answers depend."""
    return [package_hash(*ANSWERING_CODE), version("torch"), device]


@cache
def _scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    """Return a folder that lasts as long as this process."""
    return tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
