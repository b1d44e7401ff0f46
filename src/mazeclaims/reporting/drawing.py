"""Draws every picture of the paper, and renews the README's results."""

from collections.abc import Mapping
from pathlib import Path

from mazeclaims.audit.inventory import Claim
from mazeclaims.audit.results import Result
from mazeclaims.errors import InputError
from mazeclaims.reporting import pictures, walkthrough
from mazeclaims.reporting.charts import as_svg, unmeasured
from mazeclaims.reporting.gallery import CHARTS
from mazeclaims.reporting.readme import with_results
from mazeclaims.reporting.scorecard import scorecard
from mazeclaims.reporting.stamp import FOLDER
from mazeclaims.reporting.style import rendered
from mazeclaims.storage import make_folder, write_atomically


def draw_all(root: Path, claims: Mapping[str, Claim], results: Mapping[str, Result]) -> None:
    drawn = {
        "task.svg": rendered(pictures.task),
        "edits.svg": rendered(lambda: walkthrough.static(results)),
        "edits.html": walkthrough.interactive(results).encode(),
        "scorecard.svg": rendered(lambda: scorecard(claims, results)),
    }
    for name, chart in CHARTS.items():
        if missing := unmeasured(chart, results):
            raise InputError(f"the chart '{name}' shows {missing[0]}, which is not in the ledger")
        drawn[f"{name}.svg"] = as_svg(chart, claims, results, "ours, by seed") or b""
    for name, content in drawn.items():
        write_atomically(make_folder(root / FOLDER) / name, content)
    write_atomically(root / "README.md", with_results(root, claims, results).encode())
