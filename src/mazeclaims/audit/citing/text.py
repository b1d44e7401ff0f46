"""Numbers and verdicts as text, for the terminal, the paper, the README and reports alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from mazeclaims.audit.inventory import Bounds, Claim, Figure
from mazeclaims.audit.results import Reading, Record, Result

DIGITS = {"percent": 1, "points": 1, "count": 0, "number": 2}
SUFFIX = {"percent": "%", "points": " points", "nats": " nats", "bits": " bits"}
NO_SKILL = "a model with no skill passes"
UNDEFINED = "undefined"


def _digits(value: float, unit: str) -> str:
    digits = DIGITS.get(unit, 3)
    if unit == "percent" and (0 < value < 0.095 or 99.905 < value < 100):
        digits = 2 if 0.005 <= value <= 99.995 else 3  # a rare event must not print as none
    return f"{round(value, digits) + 0.0:,.{digits}f}"


def number(record: Record | None, unit: str) -> str:
    return UNDEFINED if record is None else _digits(record.value, unit) + SUFFIX.get(unit, "")


def with_interval(record: Record | None, unit: str) -> str:
    """An exact value has no interval."""
    if record is None or record.low == record.high:
        return number(record, unit)
    return f"{number(record, unit)} [{_digits(record.low, unit)}, {_digits(record.high, unit)}]"


def figure(printed: Figure | None, unit: str = "") -> str:
    """One of the source's numbers; empty if there is none."""
    suffix = SUFFIX.get(unit, "")
    if not isinstance(printed, Bounds):
        return "" if printed is None else f"{printed:,}{suffix}"
    if printed.min is None:
        return f"at most {printed.max}{suffix}"
    if printed.max is None:
        return f"at least {printed.min}{suffix}"
    return f"{printed.min} to {printed.max}{suffix}"


def _with_notes(word: str, notes: Sequence[str]) -> str:
    return f"{word} ({'; '.join(notes)})" if notes else str(word)


def verdict(reading: Reading) -> str:
    notes = [reading.cause] if reading.cause else []
    notes += ["one seed"] if len(reading.seeds) == 1 else []
    return _with_notes(reading.verdict, notes)


def discrimination(reading: Reading) -> str:
    notes = [*reading.isolates, NO_SKILL] if reading.vacuous else reading.isolates
    return _with_notes(reading.discrimination, notes)


def verdicts(reading: Reading) -> str:
    return f"{verdict(reading)}; {discrimination(reading)}"


def readings_left_out(result: Result) -> list[str]:
    return [f"Readings left out, {which}: {why}." for which, why in result.left_out.items()]


@dataclass(frozen=True)
class Row:
    """One value of one reading. Every table of values is made of these."""

    claim: Claim
    reading_name: str
    reading: Reading
    key: str
    suite: str = ""  # empty for the default one

    @classmethod
    def first(cls, claim: Claim, result: Result) -> "Row":
        """The claim's headline."""
        return cls(claim, next(iter(result.readings)), result.primary, result.primary.first_key)

    @property
    def name(self) -> str:
        named = self.key if self.reading_name == "main" else f"{self.reading_name}: {self.key}"
        whose = f" (suite {self.suite})" if self.suite else ""
        return named.replace("_", " ") + whose

    @property
    def unit(self) -> str:
        return self.reading.values[self.key].unit

    @property
    def mean(self) -> Record | None:
        return self.reading.values[self.key].mean

    @property
    def source(self) -> str:
        return figure(self.claim.figure(self.key), self.unit)

    @property
    def ours(self) -> str:
        return with_interval(self.mean, self.unit)

    @property
    def n(self) -> str:
        return f"{self.mean.n:,}" if self.mean and self.mean.n else ""

    @property
    def by_seed(self) -> str:
        """Empty if the seeds do not differ."""
        records = [seed.values[self.key] for seed in self.reading.seeds]
        if len(set(records)) == 1:
            return ""
        return ", ".join(_digits(r.value, self.unit) if r else UNDEFINED for r in records)

    def of_control(self, name: str) -> str:
        """Empty if that is not among the reading's controls."""
        control = self.reading.controls.get(name)
        return number(control.values[self.key], self.unit) if control else ""

    def cells(self, control: str) -> tuple[str, ...]:
        """Under ``tables.value_headings``, less the first."""
        return self.source, self.ours, self.by_seed, self.n, self.of_control(control)
