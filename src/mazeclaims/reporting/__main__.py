"""Redraws the paper's pictures: python -m mazeclaims.reporting PROJECT [--if-stale]"""

import sys
from pathlib import Path

from mazeclaims.audit.inventory import read_claims
from mazeclaims.audit.ledger import default_ledger
from mazeclaims.errors import InputError
from mazeclaims.reporting.stamp import is_stamped, stamp


def main(root: Path, *, if_stale: bool) -> None:
    claims, results = read_claims(root / "claims"), default_ledger(root / "claims").results
    if not (if_stale and is_stamped(root, claims, results)):
        from mazeclaims.reporting.drawing import draw_all

        draw_all(root, claims, results)
        stamp(root, claims, results)


try:
    main(Path(sys.argv[1]), if_stale="--if-stale" in sys.argv)
except InputError as error:
    sys.exit(str(error))
