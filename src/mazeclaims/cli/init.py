"""Start a paper of your own, in which every number is a test."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from mazeclaims.catalogue import ROOT
from mazeclaims.errors import InputError, printable
from mazeclaims.storage import make_folder, read_bytes, visible, write_atomically

STARTER, EXTENSION = ROOT / "starter", Path("paper", "_extensions")
IGNORED = "__pycache__/ .pytest_cache/ /paper/_build/ /paper/.quarto/ /paper/_environment.local"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="it is made if it is missing")


def _contents(folder: Path) -> dict[Path, bytes]:
    """By path from the folder. pip leaves bytecode beside the modules that it installs."""
    files = (file for file in visible(folder, "**/*") if file.is_file() and file.suffix != ".pyc")
    return {file.relative_to(folder): read_bytes(file) for file in files}


def _new_files() -> dict[Path, bytes]:
    extension = {EXTENSION / name: text for name, text in _contents(ROOT / EXTENSION).items()}
    # Quarto reads this file, and so finds mazeclaims whichever Python is on PATH.
    environment = f"QUARTO_PYTHON='{sys.executable}'\n"
    return (
        _contents(STARTER)
        | extension
        | {
            Path("paper", "_environment.local"): environment.encode(),
            Path(".gitignore"): "".join(f"{line}\n" for line in IGNORED.split()).encode(),
        }
    )


def run(arguments: Namespace) -> None:
    folder, files = arguments.folder, _new_files()
    for path in (folder / name for name in files):
        if path.exists() or path.is_symlink():
            raise InputError(f"{path} exists already, so nothing was written; name a new folder")
    for name, content in files.items():
        write_atomically(make_folder((folder / name).parent) / name.name, content)
    print(f"Started a paper in {printable(folder)}. There, run:\n")
    print("    pytest claims --record\n    quarto render paper/")
