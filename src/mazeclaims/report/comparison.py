"""Several models' reports, side by side."""

from collections.abc import Sequence
from pathlib import Path

from mazeclaims.audit.citing import text
from mazeclaims.audit.citing.tables import Table, aligned
from mazeclaims.audit.citing.text import Row
from mazeclaims.errors import printable
from mazeclaims.report import page
from mazeclaims.report.answers import QUESTIONS, answers
from mazeclaims.report.report import Report
from mazeclaims.storage import write_atomically

PAGE = "comparison.html"


def folder_of(number: int) -> str:
    """Where each model's own report goes, counting from 1. A name could be any text."""
    return f"model-{number}"


def _names(reports: Sequence[Report]) -> list[str]:
    return [printable(report.name) for report in reports]


def _overview_rows(reports: Sequence[Report]) -> Table:
    found = [answers(report.first_role.overview) for report in reports]
    return [
        ("", *_names(reports)),
        ("Mazes", *(report.first_role.kind_of_maze for report in reports)),
        *((question, *(each[question] for each in found)) for question in QUESTIONS),
    ]


def _cell(report: Report, name: str) -> str:
    if name not in report.results:
        return f"not tested: {report.left_out[name]}"
    row = Row.first(report.claims[name], report.results[name])
    return f"{row.ours}: {text.verdict(row.reading)}"


def _claim_rows(reports: Sequence[Report]) -> Table:
    tested = [name for name in reports[0].claims if any(name in r.results for r in reports)]
    rows = [(name, *(_cell(report, name) for report in reports)) for name in tested]
    return [("claim", *_names(reports)), *rows]


def as_text(reports: Sequence[Report]) -> str:
    openings = [f"{printable(report.name)}\n{report.opening()}" for report in reports]
    return "\n\n".join([*openings, "\n".join(aligned(_claim_rows(reports)))])


def save(reports: Sequence[Report], folder: Path) -> Path:
    links = [
        f'<li><a href="{folder_of(number)}/report.html">{page.element("span", report.name)}</a>'
        for number, report in enumerate(reports, start=1)
    ]
    markup = [
        page.table(_overview_rows(reports)),
        page.element("h2", "Claims"),
        page.table(_claim_rows(reports)),
        page.element("h2", "Each model's own report"),
        f"<ul>{''.join(links)}</ul>",
    ]
    write_atomically(folder / PAGE, page.page(f"{len(reports)} models compared", markup).encode())
    return folder / PAGE
