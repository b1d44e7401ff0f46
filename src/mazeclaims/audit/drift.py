"""Compares a fresh measurement with the record."""

import math
from collections.abc import Iterable
from statistics import NormalDist

from mazeclaims.audit.results import Record, Result

FALSE_ALARMS = 0.01  # the chance that a whole run on fresh stimuli fails for no reason
ABSENT = "absent"

Cell = Record | str | None  # a number or a verdict


def _seed_records(result: Result) -> dict[str, Record | None]:
    return {
        f"{name}, seed {number}: {key}": record
        for name, reading in result.readings.items()
        for number, seed in enumerate(reading.seeds)
        for key, record in seed.values.items()
    }


def _cells(result: Result, *, whole: bool) -> dict[str, Cell]:
    """Each number and verdict, by a name that says where it stands."""
    cells: dict[str, Cell] = {**_seed_records(result)}
    for name, reading in result.readings.items():
        for number, seed in enumerate(reading.seeds):
            cells[f"{name}, seed {number}: verdict"] = seed.verdict
        for control, run in reading.controls.items():
            cells[f"{name}, {control}: verdict"] = run.outcome
            cells |= {f"{name}, {control}: {key}": record for key, record in run.values.items()}
        if whole:
            cells[f"{name}: verdict"] = reading.verdict
            cells[f"{name}: discrimination"] = reading.discrimination
            cells[f"{name}: isolates"] = ", ".join(reading.isolates)
            cells |= {f"{name}, mean: {key}": value.mean for key, value in reading.values.items()}
    if whole:
        cells["primary reading"] = next(iter(result.readings))
        cells["first value"] = result.primary.first_key
        cells["test"] = result.test
    return cells


def _show(cell: Cell) -> str:
    if isinstance(cell, Record):
        return f"{cell.value:g} [{cell.low:g}, {cell.high:g}] n={cell.n}"
    return "undefined" if cell is None else str(cell)


def _agree(old: Cell, new: Cell) -> bool:
    if not (isinstance(old, Record) and isinstance(new, Record)):
        return old == new
    # Where the mazes hardly differ, rounding decides between a bootstrap of no width and the bound
    # that replaces it, which reaches nearly four mazes' worth.
    flat = min(old.high - old.low, new.high - new.low) < new.drift / 100
    ends = max(abs(old.low - new.low), abs(old.high - new.high))
    return (
        abs(old.n - new.n) <= 3
        and abs(old.value - new.value) <= new.drift
        and ends <= (2 * new.drift if flat else new.drift)
    )


def drift(old: Result, new: Result, *, whole: bool) -> list[str]:
    """What moved beyond its tolerance. A partial run is compared on what it measured."""
    before, after = _cells(old, whole=whole), _cells(new, whole=whole)
    places = after | before if whole else after
    pairs = ((place, before.get(place, ABSENT), after.get(place, ABSENT)) for place in places)
    return [f"{place} was {_show(a)}, is {_show(b)}" for place, a, b in pairs if not _agree(a, b)]


def sampling_limit(results: Iterable[Result]) -> float:
    """In standard errors, by Bonferroni's correction over every value of every seed."""
    records = [record for result in results for record in _seed_records(result).values() if record]
    return NormalDist().inv_cdf(1 - FALSE_ALARMS / 2 / len(records))


def beyond_sampling(old: Result, new: Result, limit: float) -> list[str]:
    """Values from fresh stimuli that lie too far from the record."""
    before, problems = _seed_records(old), []
    for place, fresh in _seed_records(new).items():
        if fresh and (recorded := before.get(place)):  # a rare subset can be empty under one seed
            lower, upper = sorted([recorded, fresh])
            # Intervals near 0 or 100% are lopsided, so each uses the side that faces the other.
            error = math.hypot(lower.high - lower.value, upper.value - upper.low) / 1.96
            if upper.value - lower.value > limit * error + fresh.drift:
                problems.append(f"{place} was {_show(recorded)}, is {_show(fresh)}")
    return problems
