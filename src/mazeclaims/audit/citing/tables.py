"""The tables of claims and of values, as rows, and those rows as plain text."""

from collections.abc import Mapping

from mazeclaims.audit.citing import text
from mazeclaims.audit.citing.text import Row
from mazeclaims.audit.inventory import Claim
from mazeclaims.audit.project import Project
from mazeclaims.audit.results import Reading, Result
from mazeclaims.audit.suite import Scope

Table = list[tuple[str, ...]]  # the headings first


def value_headings(control: str, whose: str = "ours") -> tuple[str, ...]:
    """``control`` is the one to show beside every value."""
    return "value", "source", f"{whose} [95% interval]", "by seed", "n", control.upper()


def claim_rows(
    claims: Mapping[str, Claim], results: Mapping[str, Result], control: str, whose: str = "ours"
) -> Table:
    """Each claim's first value, and both its verdicts."""
    ours = f"{whose} [95% interval]"
    table: Table = [("claim", "source", ours, "by seed", control.upper(), "verdict", "as evidence")]
    for name, claim in claims.items():
        if name in results:
            row = Row.first(claim, results[name])
            values = row.source, row.ours, row.by_seed, row.of_control(control)
            verdicts = text.verdict(row.reading), text.discrimination(row.reading)
            table.append((name, *values, *verdicts))
    return table


def value_rows(
    claim: Claim, name: str, reading: Reading, control: str, whose: str = "ours"
) -> Table:
    """Every value of one reading."""
    rows = [(key, *Row(claim, name, reading, key).cells(control)) for key in reading.values]
    return [value_headings(control, whose), *rows]


def control_rows(reading: Reading) -> Table:
    """Each control's result for the reading's first value."""
    key = reading.first_key
    rows = [
        (name, text.with_interval(run.values[key], reading.values[key].unit), run.outcome)
        for name, run in reading.controls.items()
    ]
    return [("control", key, "the claim's direction"), *rows]


def aligned(table: Table) -> list[str]:
    """Plain columns that are never cut short, so that a log or a pipe loses nothing."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]


def audit_table(project: Project, results: Mapping[str, Result], scope: Scope) -> list[str]:
    """Nothing if there are no results."""
    table = claim_rows(project.claims, results, project.settings.shown_control)
    if not scope.controls:
        table = [(name, source, ours, verdict) for name, source, ours, _, _, verdict, _ in table]
    return aligned(table) if results else []
