"""Runs before every render. Refuses a stale ledger, and looks up numbers and weights.

Quarto may run this with any Python, so it uses the standard library and this checkout only.
"""

import json
import shutil
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CLAIMS, GENERATED = ROOT / "claims", ROOT / "paper" / "_generated"

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("ERROR: the paper needs Python 3.11 or newer; point QUARTO_PYTHON at one")
sys.path.insert(0, str(ROOT / "src"))

from mazeclaims.audit.inputs import Fingerprints, pinned_libraries  # noqa: E402
from mazeclaims.audit.inventory import read_claims  # noqa: E402
from mazeclaims.audit.ledger import shipped_ledgers  # noqa: E402
from mazeclaims.errors import InputError  # noqa: E402
from mazeclaims.reporting.bundle import playground_script  # noqa: E402
from mazeclaims.reporting.shortcodes import Citations  # noqa: E402
from mazeclaims.reporting.specimen import check_printing  # noqa: E402
from mazeclaims.reporting.stamp import verify_charts  # noqa: E402
from mazeclaims.storage import make_folder, write_atomically  # noqa: E402
from mazeclaims.suites import DEFAULT  # noqa: E402

try:
    check_printing()
    claims, by_suite = read_claims(CLAIMS), {}
    for suite, ledger in shipped_ledgers(CLAIMS):
        ledger.verify(claims, Fingerprints(CLAIMS, suite, pinned_libraries(ROOT)))
        by_suite[suite.name] = ledger.results
    results = by_suite.pop(DEFAULT)
    verify_charts(ROOT, claims, results)
    numbers = Citations(claims, results, by_suite).resolve(ROOT / "paper")
    write_atomically(make_folder(GENERATED) / "numbers.json", json.dumps(numbers).encode())
    write_atomically(GENERATED / "playground.js", playground_script(ROOT).encode())
except InputError as error:
    for folder in (GENERATED, ROOT / "paper" / "_build"):  # or Quarto would leave the old paper
        shutil.rmtree(folder, ignore_errors=True)
    sys.exit(f"ERROR: {error}")
