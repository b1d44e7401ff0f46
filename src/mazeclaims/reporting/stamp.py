"""Ties the committed charts to the values and the code that show them. Standard library only."""

from collections.abc import Mapping
from pathlib import Path

from mazeclaims.audit.inventory import Claim
from mazeclaims.audit.results import Result
from mazeclaims.codehash import CodeHasher, definition
from mazeclaims.errors import InputError
from mazeclaims.schema import to_table
from mazeclaims.storage import digest, read_text, sha256, write_atomically

FOLDER = Path("paper", "figures")
SHOWING_CODE = "mazeclaims.reporting.drawing.draw_all", "mazeclaims.reporting.shortcodes.Citations"
DRAWN = "svg", "html", "json"
STAMP = "drawn-from.sha256"


def _current(root: Path, claims: Mapping[str, Claim], results: Mapping[str, Result]) -> str:
    files = sorted(path for kind in DRAWN for path in (root / FOLDER).glob(f"*.{kind}"))
    readings = {name: to_table(result.readings) for name, result in results.items()}
    shown = [
        [to_table(claim.figures), claim.quoted, claim.about, claim.primary and claim.statement]
        for claim in claims.values()
    ]
    code = CodeHasher().hash(map(definition, SHOWING_CODE))
    return digest([readings, shown, code, [sha256(file) for file in files]]) + "\n"


def stamp(root: Path, claims: Mapping[str, Claim], results: Mapping[str, Result]) -> None:
    write_atomically(root / FOLDER / STAMP, _current(root, claims, results).encode())


def is_stamped(root: Path, claims: Mapping[str, Claim], results: Mapping[str, Result]) -> bool:
    path = root / FOLDER / STAMP
    return path.exists() and read_text(path) == _current(root, claims, results)


def verify_charts(root: Path, claims: Mapping[str, Claim], results: Mapping[str, Result]) -> None:
    if not is_stamped(root, claims, results):
        raise InputError(
            "the figures no longer match the ledger and the code that shows it; "
            "run `python3 noxfile.py -s figures`"
        )
