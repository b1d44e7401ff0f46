"""From what a user calls a model to a Solver.

Torch is imported only for a network, and the adapters only for a model from elsewhere.
"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from mazeclaims.catalogue import verify
from mazeclaims.errors import InputError, printable
from mazeclaims.mazes.descriptions import Description
from mazeclaims.mazes.samples import Mazes
from mazeclaims.models.declared import NOTHING, Declared
from mazeclaims.models.factories import from_factory
from mazeclaims.models.fit import check_fit
from mazeclaims.models.home import find_generator, find_size
from mazeclaims.models.players import BFS, Player, find_player
from mazeclaims.solvers import reference
from mazeclaims.solvers.checked import Checked


def _with_tokeniser(solver: Any, tokeniser: Description | None) -> Any:
    if tokeniser is None:
        return Checked(solver).model
    if not hasattr(solver, "with_tokeniser"):
        raise InputError(f"a {type(solver).__name__} has its own token ids, and takes no tokeniser")
    return solver.with_tokeniser(tokeniser)


def _network(player: Player, checkpoint: Path) -> tuple[Any, Declared]:
    if player.listed_hash:
        verify(checkpoint, player.listed_hash)

    from mazeclaims.models.model import from_network
    from mazeclaims.nn.checkpoint import load_checkpoint

    network, recipe = load_checkpoint(checkpoint), player.recorded("recipe")
    generator = recipe["data"]["generator"] if recipe else None
    return from_network(network), Declared(generator, network.config.size)


def _opened(player: Player) -> tuple[Any, Declared | None]:
    """The solver, and what it declares. That is None for one that was a solver already."""
    tokeniser = None if player.tokeniser is None else Description.parse(player.tokeniser)
    if player.checkpoint:
        model, declared = _network(player, player.checkpoint)
        return _with_tokeniser(model, tokeniser), declared
    if player.files:
        from mazeclaims.models.adapting import from_files

        return from_files(player.files, tokeniser)
    given = player.solver
    if player.source:
        given = reference.BFS() if player.source == BFS else from_factory(player.source)
    if hasattr(given, "log_probs"):
        return _with_tokeniser(given, tokeniser), None

    from mazeclaims.models.adapting import from_memory

    return Checked(from_memory(given, tokeniser)).model, NOTHING


def _on_its_mazes(player: Player, model: Any, declared: Declared) -> Player:
    """What the user names comes first, then what the files declare, then a trial."""
    if declared.lacking and not player.generator:
        raise InputError(
            f"{player.name} was trained on mazes from {declared.lacking}, which mazeclaims cannot "
            "make; to test it on others, name a generator"
        )
    notes = [declared.note]
    size = player.size if player.size is not None else declared.size
    if size is None:
        size, note = find_size(model)
        notes.append(note)
    generator = player.generator or declared.generator
    if generator is None:
        generator, note = find_generator(model, size)
        notes.append(note)
    return replace(
        player,
        solver=replace(model, mazes=Mazes(generator, size)),
        generator=generator,
        size=size,
        notes=tuple(dict.fromkeys([*player.notes, *filter(None, notes)])),
    )


def open_player(player: Player) -> Player:
    """With its solver and, as far as they can be found, its mazes."""
    solver, declared = _opened(player)
    if declared is None and hasattr(solver, "decoder") and (player.generator or player.size):
        declared = Declared(solver.mazes.generator, solver.mazes.size)
    if declared is not None:
        return _on_its_mazes(player, solver, declared)
    if player.size is None and _may_misread(solver) and not hasattr(solver, "mazes"):
        size, note = find_size(solver)
        player = replace(player, size=size, notes=(*player.notes, *filter(None, [note])))
    return replace(player, solver=solver)


def fit_notes(player: Player) -> list[str]:
    """What the user of an opened model should know. Refuses one that another tokeniser fits."""
    solver = player.solver
    own = getattr(solver, "mazes", None)
    own = own if isinstance(own, Mazes) else Mazes()
    mazes = Mazes(player.generator or own.generator, player.size or own.size)
    return [*_named(player), *check_fit(player.name, solver, mazes)]


def _named(player: Player) -> list[str]:
    return [f"{player.name}: {note}" for note in player.notes]


def _may_misread(solver: Any) -> bool:
    """Whether its tokeniser could be another."""
    return hasattr(solver, "with_tokeniser") and not getattr(solver, "is_native", False)


def load(
    model: Any,
    seed: int | None = None,
    *,
    tokeniser: str | None = None,
    generator: str | None = None,
    size: int | None = None,
) -> Any:
    """A solver, from any of these:

    - a shipped model's name, "bfs", or a folder made by training;
    - a Hugging Face folder or hub name, or a maze-transformer .zanj file;
    - a model of the transformers or TransformerLens library, or a solver;
    - "module:factory", which gives one of those objects.

    ``tokeniser`` is for a model that was trained elsewhere, as in "rasterized,start".
    ``generator`` and ``size`` name the mazes to test a network on. Where neither they nor its
    files do, each kind is tried. Whatever was chosen for you is said on standard error.
    """
    if isinstance(model, str | Path):
        player = find_player(model, seed)
    elif seed is None:
        player = Player(f"this {type(model).__name__}", solver=model)
    else:
        raise InputError(f"{model} has no seeds; a seed chooses a run of a shipped model")
    tokeniser = None if tokeniser is None else str(tokeniser)
    player = open_player(replace(player, tokeniser=tokeniser, generator=generator, size=size))
    was_checked = hasattr(model, "decoder") and not tokeniser  # a Model, when it was loaded
    needs_check = _may_misread(player.solver) and not was_checked
    for note in fit_notes(player) if needs_check else _named(player):
        print(f"note: {printable(note)}", file=sys.stderr)
    return player.solver
