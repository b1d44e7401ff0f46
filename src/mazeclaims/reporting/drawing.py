"""Draws every picture of the paper, and renews the README's results."""

import json
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from mazeclaims.audit.inventory import Claim
from mazeclaims.audit.results import Result
from mazeclaims.errors import InputError
from mazeclaims.reporting import pictures, walkthrough, weights
from mazeclaims.reporting.argument import argument
from mazeclaims.reporting.bundle import PLAYGROUND
from mazeclaims.reporting.charts import as_svg, unmeasured
from mazeclaims.reporting.lines import line_chart
from mazeclaims.reporting.paper_charts import DOT_CHARTS, LINE_CHARTS
from mazeclaims.reporting.playground import playground
from mazeclaims.reporting.readme import with_results
from mazeclaims.reporting.scorecard import scorecard
from mazeclaims.reporting.stamp import FOLDER
from mazeclaims.reporting.style import rendered
from mazeclaims.storage import make_folder, write_atomically


def draw_all(root: Path, claims: Mapping[str, Claim], results: Mapping[str, Result]) -> None:
    drawn = {
        "argument.svg": rendered(lambda: argument(results)),
        "task.svg": rendered(pictures.task),
        "edits.svg": rendered(lambda: walkthrough.static(results)),
        "edits.html": walkthrough.interactive(claims, results).encode(),
        "scorecard.svg": rendered(lambda: scorecard(claims, results)),
        "cross-probes.svg": rendered(lambda: weights.cross_probes(results)),
        "vote-weights.svg": rendered(weights.vote_weights),
        PLAYGROUND: json.dumps(playground(), separators=(",", ":")).encode(),
    }
    for name, chart in DOT_CHARTS.items():
        if missing := unmeasured(chart, results):
            raise InputError(f"the chart '{name}' shows {missing[0]}, which is not in the ledger")
        drawn[f"{name}.svg"] = as_svg(chart, claims, results, "ours, by seed") or b""
    for name, plots in LINE_CHARTS.items():
        drawn[f"{name}.svg"] = rendered(partial(line_chart, plots, results))
    for name, content in drawn.items():
        write_atomically(make_folder(root / FOLDER) / name, content)
    write_atomically(root / "README.md", with_results(root, claims, results).encode())
