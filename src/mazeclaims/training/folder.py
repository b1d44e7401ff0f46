"""A run's folder: which run it belongs to, and how far that has come. No torch."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from mazeclaims.catalogue import CHECKPOINT, RECORD
from mazeclaims.errors import InputError
from mazeclaims.schema import from_table
from mazeclaims.storage import read_document
from mazeclaims.training.recipe import Recipe

FORMAT = 1
STATE = "state.safetensors"


def describe(recipe: Recipe, seed: int) -> dict[str, Any]:
    init_seed, data_seed = recipe.seeds(seed)
    return {"recipe": asdict(recipe), "seed": seed, "init_seed": init_seed, "data_seed": data_seed}


def read_run(folder: Path) -> tuple[Recipe, dict[str, Any]]:
    """The folder's recipe, and its whole record."""
    record = read_document(folder / RECORD, FORMAT)
    try:
        return from_table(Recipe, record.get("recipe"), "recipe."), record
    except InputError as error:
        raise InputError(f"{folder / RECORD}: {error}") from None


def is_finished(folder: Path, recipe: Recipe, seed: int) -> bool:
    """Whether the folder holds this run, complete. Refuses a folder that holds another.

    A run that ended before its first save has left nothing to lose, so its folder is free.
    """
    ours = describe(recipe, seed)
    if not (folder / RECORD).exists():
        for name in (CHECKPOINT, STATE):
            if (folder / name).exists():
                raise InputError(
                    f"{folder / name} belongs to an unknown run; choose another folder"
                )
        return False
    stored, record = read_run(folder)
    theirs = asdict(stored)
    differing = [key for key, value in ours["recipe"].items() if theirs[key] != value]
    if record.get("seed") != seed:
        differing.append("seed")
    if differing and any((folder / name).exists() for name in (CHECKPOINT, STATE)):
        raise InputError(
            f"{folder} holds another run (it differs in {', '.join(differing)}); "
            "choose another folder"
        )
    return (folder / CHECKPOINT).exists()
