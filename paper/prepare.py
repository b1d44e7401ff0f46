"""Runs before each render: refuses stale ledgers or charts, and embeds the playground's weights.

Quarto may run this with any Python, so it uses the standard library and this checkout only.
"""

import gc
import shutil
import sys
from pathlib import Path

PAPER = Path(__file__).resolve().parent
ROOT, GENERATED = PAPER.parent, PAPER / "_generated"

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("ERROR: the paper needs Python 3.11 or newer; point QUARTO_PYTHON at one")
gc.disable()  # the ledgers are many small objects, and none is garbage
sys.path[:0] = [str(PAPER), str(ROOT / "src")]

from charts.bundle import playground_script
from charts.readme import readme_with_results
from mazeclaims._util.errors import InputError
from mazeclaims._util.shell import local_command
from mazeclaims._util.storage import make_folder, read_text, write_atomically
from mazeclaims.audit.citing.verification import before_render
from mazeclaims.audit.project import Project

REDRAW = local_command("python3 noxfile.py -s figures")

try:
    project = Project(ROOT / "claims")
    with before_render(project, PAPER, REDRAW) as citations:
        if read_text(ROOT / "README.md") != readme_with_results(project, citations):
            raise InputError(f"the README's table no longer matches the ledger; run `{REDRAW}`")
    write_atomically(make_folder(GENERATED) / "playground.js", playground_script(ROOT).encode())
except InputError as error:
    for folder in (GENERATED, PAPER / "_build"):  # so that no earlier render is left behind
        shutil.rmtree(folder, ignore_errors=True)
    sys.exit(f"ERROR: {error}")
