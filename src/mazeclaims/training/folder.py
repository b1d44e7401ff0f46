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
KEPT = "checkpoints"


def describe(recipe: Recipe, seed: int) -> dict[str, Any]:
    """What makes a run that run. Which checkpoints it keeps is no part of that."""
    table = asdict(recipe)
    del table["keep_every"], table["keep_at"]
    init_seed, data_seed = recipe.seeds(seed)
    return {"recipe": table, "seed": seed, "init_seed": init_seed, "data_seed": data_seed}


def kept_folder(folder: Path, recipe: Recipe, step: int) -> Path:
    """Padded, so that the names sort by step."""
    return folder / KEPT / f"step-{step:0{len(str(recipe.steps))}}"


def kept_checkpoints(folder: str | Path) -> dict[int, Path]:
    """The folders of the checkpoints that a run has kept so far, in order of step."""
    files = sorted(Path(folder, KEPT).glob(f"step-*/{CHECKPOINT}"))
    return {read_run(file.parent)[1]["steps_done"]: file.parent for file in files}


def require_kept(folder: Path, recipe: Recipe, steps_done: int) -> None:
    """Refuses a recipe that asks for a checkpoint which this run can no longer give."""
    for step in sorted(recipe.kept_steps()):
        if step <= steps_done and not (kept_folder(folder, recipe, step) / CHECKPOINT).exists():
            raise InputError(
                f"{folder} has passed step {step} and holds no checkpoint of it; "
                "choose another folder, or keep only later steps"
            )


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
    saved = [name for name in (CHECKPOINT, STATE) if (folder / name).exists()]
    saved += [KEPT] if any((folder / KEPT).glob(f"step-*/{CHECKPOINT}")) else []
    if not (folder / RECORD).exists():
        if saved:
            raise InputError(
                f"{folder / saved[0]} belongs to an unknown run; choose another folder"
            )
        return False
    stored, record = read_run(folder)
    if "step" in record:
        raise InputError(f"{folder} is a checkpoint that a run kept; choose another folder")
    theirs = asdict(stored)
    differing = [key for key, value in ours["recipe"].items() if theirs[key] != value]
    if record.get("seed") != seed:
        differing.append("seed")
    if differing and saved:
        raise InputError(
            f"{folder} holds another run (it differs in {', '.join(differing)}); "
            "choose another folder"
        )
    if CHECKPOINT not in saved:
        return False
    require_kept(folder, recipe, record.get("steps_done", recipe.steps))
    return True
