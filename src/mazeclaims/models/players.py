"""What a name stands for, found without loading it. Standard library only."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from mazeclaims.catalogue import CHECKPOINT, RECORD, shipped_models
from mazeclaims.errors import InputError
from mazeclaims.foreign import Foreign, find_foreign
from mazeclaims.mazes.descriptions import NAMES, Description
from mazeclaims.storage import digest, read_document, sha256

FACTORY = re.compile(r"(.+\.py|[\w.]{2,}|[^\W\d]):([\w.]+)")


@dataclass(frozen=True, eq=False)
class Player:
    """One seed of a role: a checkpoint of ours, or any other solver."""

    name: str
    checkpoint: Path | None = None
    listed_hash: str = ""  # the manifest's, for a shipped checkpoint
    solver: Any = None  # without one, a runner loads ``source`` with ``tokeniser``
    source: str = ""
    tokeniser: str | None = None
    content: str = ""  # a hash of all that the solver's answers depend on, if that can be known
    device: str = "cpu"  # which changes the answers by rounding only

    def recorded(self, key: Literal["recipe", "curve"]) -> Any:
        """None for a model that comes without a record of its training."""
        if self.checkpoint is None or not self.checkpoint.with_name(RECORD).exists():
            return None
        return read_document(self.checkpoint.with_name(RECORD), 1).get(key)

    def identity(self) -> str | None:
        """Changes whenever the model does. None for a user's code, which may do anything."""
        if self.checkpoint is None:
            return self.content or None
        record = self.recorded("recipe"), self.recorded("curve")
        return digest([sha256(self.checkpoint), self.listed_hash, *record])


def is_factory(name: str | Path) -> bool:
    return isinstance(name, str) and bool(FACTORY.fullmatch(name)) and not Path(name).exists()


def _foreign_player(name: str, found: Foreign, tokeniser: str | None) -> Player:
    vocabulary = Description.parse(tokeniser).vocabulary if tokeniser else NAMES[0]
    tokens = vocabulary if vocabulary in NAMES else sha256(Path(vocabulary))
    content = digest([found.identity(), tokeniser, tokens])
    return Player(name, source=str(found.path), tokeniser=tokeniser, content=content)


def find_players(
    name: str, folder: Path, tokeniser: str | None = None, *, allow_code: bool = True
) -> list[Player]:
    """What a name stands for, with paths taken from ``folder``. A shipped name is all its seeds.

    Only models from elsewhere take the tokeniser.
    """
    shipped = shipped_models()
    if name in shipped:
        return [
            Player(run.folder.name, run.folder / CHECKPOINT, run.sha256) for run in shipped[name]
        ]
    if name == "bfs":
        return [Player(name, source=name, content=name)]
    if found := find_foreign(name, folder):
        return [_foreign_player(name, found, tokeniser)]
    if (path := folder / Path(name).expanduser()).exists():
        checkpoint = path / CHECKPOINT if path.is_dir() else path
        if not checkpoint.exists():
            raise InputError(f"{path} has no {CHECKPOINT}; has its training finished?")
        return [Player(name, checkpoint.resolve())]
    if factory := FACTORY.fullmatch(name):
        if not allow_code:
            raise InputError(f"{name} is code; read it, and then run it with --allow-code")
        module, function = factory.groups()
        beside = folder / (module if module.endswith(".py") else f"{module}.py")
        source = f"{beside}:{function}" if beside.exists() else name
        return [Player(name, source=source, tokeniser=tokeniser)]
    raise InputError(f"{path}: no such folder or shipped model ({', '.join(shipped)}, bfs)")
