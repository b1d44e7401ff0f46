"""What a name stands for, found without loading it. Standard library only.

``load``, suites and the commands all resolve names here. docs/own-models.md gives the rules.
"""

import os
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from mazeclaims.catalogue import (
    CHECKPOINT,
    RECORD,
    SHIPPED,
    check_seed,
    require_installed,
    shipped_models,
)
from mazeclaims.errors import InputError
from mazeclaims.foreign import CONFIG, HUB_NAME, Foreign, find_foreign, from_hub, refuse_pointer
from mazeclaims.mazes.descriptions import NAMES, Description, located
from mazeclaims.nn.header import peek
from mazeclaims.storage import digest, read_document, sha256

FACTORY = re.compile(r"(.+\.py|[\w.]{2,}|[^\W\d]):([\w.]+)")
BFS = "bfs"
SIGNS_OF_A_MODEL = ("*.safetensors", "*.zanj", RECORD, CONFIG)


def _origin(record: dict[str, Any]) -> list[Any]:
    """Enough of a run's record to tell whether it is about some checkpoint."""
    recipe = record.get("recipe", {})
    return [record.get("seed"), record.get("step"), recipe.get("data", {}).get("generator")]


@dataclass(frozen=True, eq=False)
class Player:
    """One seed of a role: a checkpoint of ours, or any other solver."""

    name: str
    checkpoint: Path | None = None
    listed_hash: str = ""  # the manifest's, for a shipped checkpoint
    solver: Any = None  # without one, a runner loads ``source`` with ``tokeniser``
    source: str = ""  # bfs, a factory, or the path of ``files``
    tokeniser: str | None = None
    content: str = ""  # a hash of all that the solver's answers depend on, if that can be known
    device: str = "cpu"  # which changes the answers by rounding only
    files: Foreign | None = None
    # The mazes, as the user named them or as loading settled them. With both, none are tried.
    generator: str | None = None
    size: int | None = None
    notes: tuple[str, ...] = ()  # on what was chosen for the user, and on its fit
    is_checked: bool = False  # whether it was found to fit its tokeniser on those mazes

    def _record(self, checkpoint: Path) -> dict[str, Any]:
        """The record beside a checkpoint adds the curve, but may belong to another run."""
        file = checkpoint.with_name(RECORD)
        beside = read_document(file, 1) if file.exists() else {}
        inside = None if self.listed_hash else peek(checkpoint).get("run")
        return inside if inside and _origin(inside) != _origin(beside) else beside

    def recorded(self, key: Literal["recipe", "curve"]) -> Any:
        """None for a model that comes without a record of its training."""
        return self._record(self.checkpoint).get(key) if self.checkpoint else None

    @cached_property
    def is_whole_run(self) -> bool:
        """Whether it is a checkpoint of ours that says how it was trained, so needs no trial."""
        return self.recorded("recipe") is not None

    def identity(self) -> str | None:
        """Changes whenever the model does. None for a user's code, which may do anything."""
        if self.checkpoint is None:
            return self.content or None
        require_installed(self.checkpoint)
        record = self.recorded("recipe"), self.recorded("curve")
        return digest([sha256(self.checkpoint), self.listed_hash, *record])


def _holds_a_model(path: Path) -> bool:
    """Itself, or in a folder of its own, as after a sweep."""
    return any(any(path.glob(depth + sign)) for depth in ("", "*/") for sign in SIGNS_OF_A_MODEL)


def _shipped(name: str, folder: Path) -> list[Player]:
    """Empty if the name is not that of a shipped model."""
    shipped, bare = shipped_models(), name.removeprefix(SHIPPED)
    if bare not in (*shipped, BFS):
        if bare != name:
            raise InputError(f"{bare}: no such shipped model ({', '.join(shipped)}, {BFS})")
        return []
    if bare == name and _holds_a_model(folder / name):
        raise InputError(
            f"{name} is both a shipped model and a folder; "
            f"write {SHIPPED}{name} for the first, or ./{name} for the second"
        )
    if bare == BFS:
        return [Player(BFS, source=BFS, content=BFS)]
    return [Player(run.folder.name, run.folder / CHECKPOINT, run.sha256) for run in shipped[bare]]


def _foreign(name: str, found: Foreign, tokeniser: str | None) -> Player:
    vocabulary = Description.parse(tokeniser).vocabulary if tokeniser else NAMES[0]
    tokens = vocabulary if vocabulary in NAMES else sha256(Path(vocabulary))
    return Player(
        name,
        source=str(found.file),
        tokeniser=tokeniser,
        content=digest([found.identity(), tokeniser, tokens]),
        files=found,
        notes=(found.note,) if found.note else (),
    )


def _no_model_in(folder: Path) -> InputError:
    if (folder / RECORD).exists():
        return InputError(f"{folder} has no {CHECKPOINT}; has its training finished?")
    inside = [
        path
        for path in sorted(folder.glob("*"))
        if path.suffix in (".safetensors", ".zanj") or _holds_a_model(path)
    ]
    if not inside:
        return InputError(f"{folder} holds no model: it has no {CHECKPOINT} and no {CONFIG}")
    names = ", ".join(path.name for path in inside)
    return InputError(f"{folder} holds {names}; name one, as in {inside[-1]}")


def _at(name: str, path: Path, tokeniser: str | None) -> Player:
    file = path / CHECKPOINT if path.is_dir() else path
    header = peek(file) if file.is_file() else {}
    if not header and (found := find_foreign(path)):
        return _foreign(name, found, tokeniser)
    if not file.exists():
        raise _no_model_in(path)
    refuse_pointer(file)
    # A link keeps its place, since its record lies beside it.
    return Player(name, file.parent.resolve() / file.name)


def _factory(name: str, folder: Path, tokeniser: str | None) -> Player:
    module, _, function = name.rpartition(":")
    is_file = module.endswith(".py")
    file = located(module if is_file else f"{module}.py", folder)
    if file.is_file():
        return Player(name, source=f"{file.resolve()}:{function}", tokeniser=tokeniser)
    if is_file:
        raise InputError(f"{file}: no such file")
    return Player(name, source=name, tokeniser=tokeniser)


def find_players(
    name: str | Path, folder: Path, tokeniser: str | None = None, *, allow_code: bool = True
) -> list[Player]:
    """What a name stands for, with paths taken from ``folder``. A shipped name is all its seeds.

    A ``Path`` is never taken for anything else. Only models from elsewhere take the tokeniser.
    Without ``allow_code``, as for a name in a data file, a factory is refused.
    """
    is_text, name = isinstance(name, str), str(name)
    if not name.strip():
        raise InputError("a model's name is empty")
    if is_text and (players := _shipped(name, folder)):
        return players
    path = located(name, folder)
    if os.path.exists(path):  # noqa: PTH110, since Path.exists raises if the name is too long
        return [_at(name, path, tokeniser)]
    if is_text and FACTORY.fullmatch(name):
        if not allow_code:
            raise InputError(f"{name} is code; read it, and then run it with --allow-code")
        return [_factory(name, folder, tokeniser)]
    # `runs/mine-0` is a mistyped path if there is a folder `runs`.
    if is_text and HUB_NAME.fullmatch(name) and not path.parent.exists():
        return [_foreign(name, from_hub(name), tokeniser)]
    raise InputError(
        f"{path}: no such folder or shipped model ({', '.join(shipped_models())}, bfs)"
    )


def find_player(name: str | Path, seed: int | None = None, tokeniser: str | None = None) -> Player:
    """One model, as a command or ``load`` names it. The seed chooses among shipped runs."""
    players = find_players(name, Path(), tokeniser)
    if not players[0].listed_hash:
        if seed is not None:
            raise InputError(f"{name} has no seeds; a seed chooses a run of a shipped model")
        return players[0]
    bare = str(name).removeprefix(SHIPPED)
    return replace(players[check_seed(bare, seed, len(players))], name=bare)
