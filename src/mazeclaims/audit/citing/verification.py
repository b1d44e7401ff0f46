"""Verifies a paper's ledgers and figures before a document cites them.

Quarto starts a new Python for each document, and each would repeat that work. So a pre-render
script that has done it leaves a *receipt* for each document of its render. A receipt serves once,
and only with the ledgers that were verified. A document without one is verified in full.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mazeclaims._util.storage import digest, sha256
from mazeclaims.audit.citing.citations import Citations
from mazeclaims.audit.citing.stamps import verify_figures
from mazeclaims.audit.project import Project
from mazeclaims.audit.staleness.fingerprints import verified_attacks, verified_ledgers

RECEIPTS = Path(".quarto", "verified")  # in the paper's folder, among Quarto's own passing files


def verified(project: Project) -> Citations:
    """Return the recorded results of every suite and of the attacks.

    Raises:
        InputError: If a ledger is missing, stale or edited by hand.
    """
    return Citations.of(project, verified_ledgers(project), verified_attacks(project))


def _hash_of_ledgers(project: Project) -> str:
    files = [*project.ledger_files, project.attacking.suite().ledger]
    return digest([sha256(file) for file in files if file and file.is_file()])


def _receipt(paper: Path, document: Path, ledgers: str) -> Path:
    return paper / RECEIPTS / digest([str(document.resolve()), ledgers])


@contextmanager
def before_render(project: Project, paper: Path, redraw: str) -> Iterator[Citations]:
    """Verify a paper for all the documents that Quarto is about to render.

    Args:
        project: The paper's project.
        paper: The folder that holds _quarto.yml.
        redraw: The command that draws the figures, for a message.

    Yields:
        The verified results, for the script's own checks. If those fail, no receipt is left.

    Raises:
        InputError: If a ledger or a figure is out of date.
    """
    shutil.rmtree(paper / RECEIPTS, ignore_errors=True)
    ledgers, citations = _hash_of_ledgers(project), verified(project)
    yield citations
    verify_figures(paper, citations, redraw)
    with suppress(OSError):  # a render without receipts is only slower
        for name in os.environ.get("QUARTO_PROJECT_INPUT_FILES", "").splitlines():
            (paper / RECEIPTS).mkdir(parents=True, exist_ok=True)
            _receipt(paper, paper / name, ledgers).touch()


def _takes_receipt(project: Project, paper: Path) -> bool:
    """Use up the receipt of the document that is being rendered, and say whether it had one."""
    document = Path(*(os.environ.get(f"QUARTO_DOCUMENT_{part}", "") for part in ("PATH", "FILE")))
    if not (paper / RECEIPTS).is_dir():
        return False
    try:
        _receipt(paper, document, _hash_of_ledgers(project)).unlink()
    except OSError:
        return False
    return True


def for_document(project: Project, paper: Path) -> Citations:
    """Return the verified results for the document that Quarto is rendering.

    Args:
        project: The paper's project.
        paper: The folder that holds _quarto.yml.

    Raises:
        InputError: If a ledger or a figure is out of date.
    """
    if _takes_receipt(project, paper):
        return Citations.as_recorded(project)
    citations = verified(project)
    verify_figures(paper, citations)
    return citations
