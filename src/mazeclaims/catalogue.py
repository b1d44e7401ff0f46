"""The files that ship with the package: checkpoints, their manifest, and the claims."""

from dataclasses import dataclass
from pathlib import Path

from mazeclaims.errors import InputError
from mazeclaims.schema import from_table
from mazeclaims.storage import read_document, sha256

FORMAT = 1
CHECKPOINT = "model.safetensors"  # the file that makes a folder a model
RECORD = "run.json"
SHIPPED = "shipped:"  # before a name, it means the shipped model whatever folders there are
_PACKAGE = Path(__file__).parent
# A wheel carries data/ and claims/ inside the package; a checkout has them at its top.
ROOT = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1]
MANIFEST = ROOT / "data" / "manifest.json"
CLAIMS = ROOT / "claims"


def require_installed(checkpoint: Path) -> None:
    """Says how to get a shipped checkpoint that the wheel leaves out."""
    if checkpoint.is_relative_to(_PACKAGE / "shipped") and not checkpoint.exists():
        raise InputError(
            f"{checkpoint.parent.name} is too large to come with the package. Work in a checkout "
            f"of the repository, or copy its {checkpoint.relative_to(ROOT).as_posix()} to "
            f"{checkpoint.parent}"
        )


def verify(checkpoint: Path, listed_hash: str) -> None:
    require_installed(checkpoint)
    if sha256(checkpoint) != listed_hash:
        raise InputError(f"{checkpoint}: does not match its hash in {MANIFEST.name}")


def check_seed(model: str, seed: int | None, runs: int) -> int:
    """The first run's, by default."""
    if not 0 <= (seed or 0) < runs:
        raise InputError(f"{model} has no seed {seed}; it has {', '.join(map(str, range(runs)))}")
    return seed or 0


@dataclass(frozen=True)
class Shipped:
    """One training run. Two models may share it, as dfs and stan do."""

    seed: int
    folder: Path
    sha256: str


@dataclass(frozen=True)
class Manifest:
    format: int
    models: dict[str, tuple[str, ...]]  # each model's folders, in order of seed
    sha256: dict[str, str]  # of each folder's checkpoint

    def __post_init__(self) -> None:
        for folders in self.models.values():
            for folder in set(folders) - self.sha256.keys():
                raise InputError(f"sha256 lacks {folder}")


def shipped_models() -> dict[str, list[Shipped]]:
    """Each model's runs, in order of seed."""
    document = read_document(MANIFEST, FORMAT)
    try:
        manifest = from_table(Manifest, document)
    except InputError as error:
        raise InputError(f"{MANIFEST}: {error}") from None
    return {
        name: [
            Shipped(seed, MANIFEST.parent / folder, manifest.sha256[folder])
            for seed, folder in enumerate(folders)
        ]
        for name, folders in manifest.models.items()
    }


def find_checkpoint(name: str, seed: int | None = None) -> Path:
    """Of a shipped model. What a user has typed goes to ``models.players``."""
    runs = shipped_models()[name]
    checkpoint = (run := runs[check_seed(name, seed, len(runs))]).folder / CHECKPOINT
    verify(checkpoint, run.sha256)
    return checkpoint
