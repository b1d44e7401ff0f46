"""The tables of claims and of values, as rows, and those rows as plain text."""

from collections.abc import Mapping, Sequence

from mazeclaims.audit.inventory import Claim
from mazeclaims.audit.results import Reading, Result
from mazeclaims.reporting import text
from mazeclaims.reporting.text import Row

Table = list[tuple[str, ...]]  # the headings first

CLAIM_HEADINGS = (
    "claim",
    "source",
    "{whose} [95% interval]",
    "by seed",
    "BFS",
    "verdict",
    "as evidence",
)
VALUE_HEADINGS = "value", "source", "{whose} [95% interval]", "by seed", "n", "BFS"


def _headings(headings: Sequence[str], whose: str) -> tuple[str, ...]:
    return tuple(heading.format(whose=whose) for heading in headings)


def claim_rows(
    claims: Mapping[str, Claim], results: Mapping[str, Result], whose: str = "ours"
) -> Table:
    """Each claim's first value, and both its verdicts."""
    table = [_headings(CLAIM_HEADINGS, whose)]
    for name, claim in claims.items():
        if name in results:
            row = Row.first(claim, results[name])
            judged = text.verdict(row.reading), text.discrimination(row.reading)
            table.append((name, row.source, row.ours, row.by_seed, row.bfs, *judged))
    return table


def value_rows(claim: Claim, name: str, reading: Reading, whose: str = "ours") -> Table:
    """Every value of one reading."""
    rows = [(key, *Row(claim, name, reading, key).cells()) for key in reading.values]
    return [_headings(VALUE_HEADINGS, whose), *rows]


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


def claims_table(
    claims: Mapping[str, Claim],
    results: Mapping[str, Result],
    *,
    controls: bool = True,
    whose: str = "ours",
) -> list[str]:
    table = claim_rows(claims, results, whose)
    if not controls:
        table = [(name, source, ours, verdict) for name, source, ours, _, _, verdict, _ in table]
    return aligned(table)
