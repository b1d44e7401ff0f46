"""Loads the models of a suite that are no checkpoints of ours, and says which weights they have."""

import hashlib
from functools import cache
from typing import Any

from mazeclaims.models.loading import open_player
from mazeclaims.models.players import Player
from mazeclaims.storage import sha256


def _module(solver: Any) -> Any:
    """The solver's torch module, if it shows one."""
    return getattr(solver, "model", None)


@cache  # a model may play several roles
def loaded(player: Player) -> Player:
    """With its solver. Without a device, a model from elsewhere runs wherever it is.

    The fit is left to ``check_fit``, which needs the mazes of the audit.
    """
    if player.solver is None:
        player = open_player(player)
    if player.device != "cpu" and hasattr(module := _module(player.solver), "to"):
        module.to(player.device)
    return player


def _hash_in_memory(solver: Any) -> dict[str, str]:
    if not hasattr(module := _module(solver), "state_dict"):
        return {}
    hashed = hashlib.sha256()
    for name, tensor in sorted(module.state_dict().items()):
        hashed.update(name.encode() + tensor.detach().cpu().double().numpy().tobytes())
    return {"in memory": hashed.hexdigest()}


def weight_hashes(model: Player) -> dict[str, str]:
    """SHA-256 by file. Empty for a solver whose weights cannot be seen."""
    if model.checkpoint:
        return {model.checkpoint.name: sha256(model.checkpoint)}
    if model.files:
        return {file.name: sha256(file) for file in model.files.weights()}
    return _hash_in_memory(model.solver)
