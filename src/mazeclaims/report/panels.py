"""Short ways to say which values a panel shows."""

from mazeclaims.report.charts import Panel, Point

ACCURACY = "true branch chosen (%)"
CHANCE, ZERO = (50, 50), (0, 0)


def in_rows(claim: str, reading: str, labels: dict[str, str], title: str = "") -> Panel:
    return Panel(title, [Point(label, claim, reading, key) for key, label in labels.items()])


def in_steps(title: str, along: str, claim: str, reading: str, labels: dict[str, object]) -> Panel:
    return Panel(title, [Point(str(n), claim, reading, key) for key, n in labels.items()], along)


def numbered(prefix: str, *numbers: int) -> dict[str, object]:
    return {f"{prefix}{number}": number for number in numbers}
