"""Loads the models of a suite, and says which weights they have."""

from dataclasses import replace
from functools import cache

from mazeclaims.models.loading import fit_notes, open_player
from mazeclaims.models.players import Player
from mazeclaims.storage import sha256


@cache  # a model may play several roles
def loaded(player: Player) -> Player:
    """With its solver, its mazes and its notes. Without a device, a model runs wherever it is."""
    player = open_player(player)
    if player.device != "cpu" and hasattr(player.solver, "decoder"):
        player.solver.module.to(player.device)
    if player.is_checked:
        return player
    return replace(player, notes=tuple(fit_notes(player)), is_checked=True)


def weight_hashes(player: Player) -> dict[str, str]:
    """SHA-256 by file. Empty for a solver whose weights cannot be seen."""
    if player.checkpoint:
        return {player.checkpoint.name: sha256(player.checkpoint)}
    if player.files:
        return {file.name: sha256(file) for file in player.files.weights()}
    in_memory = getattr(player.solver, "weights_hash", str)()
    return {"in memory": in_memory} if in_memory else {}
