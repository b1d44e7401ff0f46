"""The files that ship with the package: the models, their manifest, and the claims.

This module needs only the standard library.
"""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from mazeclaims._util.errors import InputError
from mazeclaims._util.schema import from_table
from mazeclaims._util.storage import parse_document, read_bytes, sha256

FORMAT = 1  # of the manifest
CHECKPOINT = "model.safetensors"  # the file that makes a folder a model
RECORD = "run.json"  # the record of its training, which lies beside it
SHIPPED_PREFIX = "shipped:"  # marks a name as a shipped model's, even if a folder has it too
_PACKAGE = Path(__file__).parents[2]
# A wheel carries data/ and claims/ inside the package; a checkout has them at its top.
ROOT = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1]
MANIFEST = ROOT / "data" / "manifest.json"
CLAIMS = ROOT / "claims"
# An earlier release shipped these. Each still has its recipe, of the same name.
WITHDRAWN_MODELS = frozenset(
    {
        "augmented",
        "continued",
        "looped",
        "narrow",
        "narrow-early",
        "ordinary-3",
        "ordinary-4",
        "ordinary-6",
        "ordinary-8",
        "prim-short-6",
        "recovery",
        "shuffled-4-long",
        "wide",
        "wide-early",
        "without-matching",
        "without-nearness",
        "without-tying",
        "without-walks",
    }
)


def require_installed(checkpoint: Path) -> None:
    """Refuse a shipped checkpoint that the wheel leaves out, and say how to get it."""
    if checkpoint.is_relative_to(_PACKAGE / "shipped") and not checkpoint.exists():
        raise InputError(
            f"{checkpoint.parent.name} is too large to come with the package. Work in a checkout "
            f"of the repository, or copy its {checkpoint.relative_to(ROOT).as_posix()} to "
            f"{checkpoint.parent}"
        )


def verify_checkpoint(checkpoint: Path, manifest_hash: str) -> None:
    """Refuse a shipped checkpoint that is missing, or that differs from the manifest's."""
    require_installed(checkpoint)
    if sha256(checkpoint) != manifest_hash:
        raise InputError(f"{checkpoint}: does not match its hash in {MANIFEST.name}")


def check_seed(model: str, seed: int | None, runs: int) -> int:
    """Return the seed, or 0 for None. Refuse a seed that is not among the model's runs."""
    if not 0 <= (seed or 0) < runs:
        raise InputError(f"{model} has no seed {seed}; it has {', '.join(map(str, range(runs)))}")
    return seed or 0


@dataclass(frozen=True)
class ShippedRun:
    """One shipped training run. Two models may share it, as dfs and stan do."""

    seed: int
    folder: Path
    sha256: str


@dataclass(frozen=True)
class Manifest:
    """The content of data/manifest.json."""

    format: int
    models: dict[str, tuple[str, ...]]  # each model's folders, in order of seed
    sha256: dict[str, str]  # of each folder's checkpoint

    def __post_init__(self) -> None:
        for folders in self.models.values():
            for folder in set(folders) - self.sha256.keys():
                raise InputError(f"sha256 lacks {folder}")


def shipped_models() -> dict[str, list[ShippedRun]]:
    """Return each shipped model's runs, in order of seed. Do not change the result."""
    # The file is opened on every call, since an audit notes which files each claim reads.
    return _parse_manifest(read_bytes(MANIFEST))


@lru_cache(maxsize=1)
def _parse_manifest(content: bytes) -> dict[str, list[ShippedRun]]:
    document = parse_document(content, MANIFEST, FORMAT)
    try:
        manifest = from_table(Manifest, document)
    except InputError as error:
        raise InputError(f"{MANIFEST}: {error}") from None
    return {
        name: [
            ShippedRun(seed, MANIFEST.parent / folder, manifest.sha256[folder])
            for seed, folder in enumerate(folders)
        ]
        for name, folders in manifest.models.items()
    }


def find_checkpoint(name: str, seed: int | None = None) -> Path:
    """Return a shipped model's verified checkpoint. For a name from a user, see ``find.py``."""
    runs = shipped_models()[name]
    run = runs[check_seed(name, seed, len(runs))]
    checkpoint = run.folder / CHECKPOINT
    verify_checkpoint(checkpoint, run.sha256)
    return checkpoint
