"""Write a paper's bundle for arXiv, or its verified values as LaTeX macros."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mazeclaims._util.errors import InputError, printable
from mazeclaims._util.storage import make_folder, read_text, write_atomically
from mazeclaims.audit.citing.export.bundle import bundle
from mazeclaims.audit.citing.export.macros import macros
from mazeclaims.audit.citing.verification import verified
from mazeclaims.audit.project import SETTINGS, Project
from mazeclaims.cli.claims_folder import HERE, add_claims_folder
from mazeclaims.models.loading.catalogue import ROOT

SYMBOLS = ROOT / "paper" / "_extensions" / "claims" / "symbols.tex"
OUTPUTS = "_build"  # in the paper's folder, where no file makes a claim stale


def configure(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    kinds = parser.add_subparsers(required=True, metavar="WHAT")
    help = "a zip file that pdflatex compiles alone, and the PDF that it gives"
    arxiv = kinds.add_parser("arxiv", help=help, description=f"Write {help}.")
    arxiv.set_defaults(export=_arxiv, name="arxiv.zip")
    help = "the document, from the paper's folder (default: index.qmd)"
    arxiv.add_argument("document", nargs="?", default="index.qmd", metavar="QMD", help=help)
    help = "a PDF format, such as elsevier-pdf (default: the document's first, or pdf)"
    arxiv.add_argument("--to", metavar="FORMAT", help=help)
    help = r"a LaTeX file that defines \verified{NAME} for every recorded value"
    values = kinds.add_parser("macros", help=help, description=f"Write {help}.")
    values.set_defaults(export=_macros, name="verified.tex")
    for kind in (arxiv, values):
        add_claims_folder(kind, default="./claims")
        help = f"default: paper/{OUTPUTS}/{kind.get_default('name')}"
        kind.add_argument("--out", type=Path, metavar="FILE", help=help)


def _write(path: Path, content: bytes) -> None:
    write_atomically(make_folder(path.parent) / path.name, content)
    print(f"Wrote {printable(path)}")


def _arxiv(arguments: Namespace, paper: Path, out: Path) -> None:
    made = bundle(paper / arguments.document, arguments.to)
    _write(out, made.archive)
    _write(out.with_suffix(".pdf"), made.pdf)


def _macros(arguments: Namespace, _: Path, out: Path) -> None:
    citations = verified(Project(arguments.claims))
    _write(out, macros(citations, read_text(SYMBOLS)).encode())


def run(arguments: Namespace) -> None:
    """Export from the project in the working folder, or from the one that ``--claims`` names."""
    arguments.claims = arguments.claims or HERE  # never ours, since an export writes beside it
    if not (arguments.claims / SETTINGS).is_file():
        advice = "run this in the project's folder, or give --claims"
        raise InputError(f"{arguments.claims / SETTINGS} is missing; {advice}")
    root = arguments.claims.resolve().parent
    paper = (Path() if root == Path.cwd().resolve() else root) / "paper"
    default = paper / OUTPUTS / arguments.name
    out = arguments.out or default
    if out.suffix != default.suffix:
        raise InputError(f"--out must end in {default.suffix}, and {out} does not")
    try:
        arguments.export(arguments, paper, out)
    except InputError:
        # An earlier export may hold the very number that is wrong. Only our own copy is removed.
        for old in (default, default.with_suffix(".pdf")):
            old.unlink(missing_ok=True)
        raise
