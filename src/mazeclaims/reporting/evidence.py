"""What a number in the paper's page shows on hover or focus. Standard library only."""

from collections.abc import Sequence

from mazeclaims.audit.ledger import AUDIT
from mazeclaims.reporting import text
from mazeclaims.reporting.text import Row


def _seeds(row: Row) -> str:
    count = len(row.reading.seeds)
    return "one" if count == 1 else row.by_seed or f"{count}, all alike"


def _controls(row: Row) -> str:
    """Where no other solver takes the model's place, the claim's own values are its controls."""
    runs = {name: run.values[row.key] for name, run in row.reading.controls.items()}
    if runs:
        return ", ".join(f"{name} {text.number(record, row.unit)}" for name, record in runs.items())
    others = [
        f"{key.replace('_', ' ')} {text.number(value.mean, value.unit)}"
        for key, value in row.reading.values.items()
        if key != row.key
    ]
    beside = f"; measured beside it: {', '.join(others[:8])}" if others else ""
    return f"no other solver{beside}"


def of_value(row: Row) -> str:
    source = f"; the source has {row.source}" if row.source else ""
    sample = f"n = {row.n}" if row.n else "not sampled"
    lines = [
        f"{row.claim.id}: {row.claim.statement}",
        f"{row.name}: {row.ours}, {sample}; {text.verdict(row.reading)}{source}",
        f"Seeds: {_seeds(row)}",
        f"Controls: {_controls(row)}",
        f"Measure it again: {text.rerun_command(row.claim)}",
    ]
    return "\n".join(lines)


def of_tally(claims: Sequence[str]) -> str:
    return f"The claims counted: {', '.join(claims) or 'none'}\nMeasure them again: {AUDIT}"
