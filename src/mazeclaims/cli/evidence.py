"""Measure a claim again, and write or draw the items behind its numbers."""

import math
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mazeclaims._util.errors import InputError, printable
from mazeclaims._util.schema import suggestion
from mazeclaims._util.storage import write_atomically
from mazeclaims.audit.citing import text
from mazeclaims.audit.citing.rounding import AUTOMATIC, Style
from mazeclaims.audit.claim_parser import Claim
from mazeclaims.audit.ledger.drift import drift
from mazeclaims.audit.project import ATTACK, Project
from mazeclaims.audit.results import Record, Result, Seed
from mazeclaims.audit.suite import Scope
from mazeclaims.audit.terminal.layout import wrapped
from mazeclaims.audit.terminal.search import find
from mazeclaims.cli.claims_folder import add_claims_folder, claims_folder
from mazeclaims.mazes.drawing import draw_prompt
from mazeclaims.mazes.tokens.encoding import from_text

if TYPE_CHECKING:
    from mazeclaims.audit.running.rows import Measured

MOST_NAMED = 6  # claims that an error lists, when the words fit several
ROUNDING = 1e-5  # relative; how far a sum of rows may lie from the digits that a ledger keeps
PLACE = "model", "seed", "part", "item"  # the columns that say which item a row is
MAZE_FACTS = "correct", "true_move", "dead_move", "margin"  # what is said beside a drawn maze
NOT_FACTS = "reading", "value", "condition", *PLACE


def configure(parser: ArgumentParser) -> None:
    """Add the command's arguments."""
    add = parser.add_argument
    add("id", nargs="+", metavar="ID", help="a claim, or one value as ID/KEY or ID/READING/KEY")
    add("--out", type=Path, metavar="FILE", help="a new CSV file, with a row for each item")
    add("--show", type=int, default=0, metavar="N", help="show so many items, errors first")
    add("--suite", metavar="NAME|FILE", help="which models play which roles")
    add("--attack", action="store_true", help="the items of the attack on the claim")
    add("--allow-code", action="store_true", help="let a suite's file name code to run")
    add_claims_folder(parser)


def _claim(project: Project, wanted: str) -> Claim:
    found = list(find(project.claims, wanted))
    if len(found) > 1:
        more = f" and {len(found) - MOST_NAMED} more" if found[MOST_NAMED:] else ""
        raise InputError(f"{wanted!r} fits {', '.join(found[:MOST_NAMED])}{more}; name one")
    return project.claims[found[0]]


def _narrowed(values: list["Measured"], names: Sequence[str]) -> list["Measured"]:
    """Return the values that KEY or READING/KEY fits, or all values if there are no names."""
    if not names:
        return values
    *reading, key = names
    wanted = "/".join(reading) or values[0].reading
    readings = text.fitting(wanted, dict.fromkeys(value.reading for value in values))
    of_readings = [value for value in values if value.reading in readings]
    keys = text.fitting(key, dict.fromkeys(value.key for value in of_readings))
    if not keys:
        known = (f"{text.cited(value.reading)}/{text.cited(value.key)}" for value in values)
        hint = suggestion(f"{text.cited(wanted)}/{key}", known, "values")
        raise InputError(f"the claim has no value {'/'.join(names)!r}; {hint}")
    return [value for value in of_readings if value.key in keys]


def _recorded(result: Result | None, value: "Measured") -> Record | None:
    reading = result.readings.get(value.reading) if result else None
    return reading.values[value.key].mean if reading and value.key in reading.values else None


def _has_moved(result: Result, value: "Measured", seed: Seed, fresh: Record | None) -> bool:
    """Return whether a seed's record has another n, or has drifted as an audit would judge it."""
    recorded = seed.values[value.key]
    if fresh and recorded and fresh.n != recorded.n:
        return True

    def with_only(record: Record | None) -> Result:
        only = replace(seed, values=seed.values | {value.key: record})
        reading = replace(result.readings[value.reading], seeds=(only,))
        return replace(result, readings={value.reading: reading})

    return bool(drift(with_only(recorded), with_only(fresh), whole=False))


def _in_full(record: Record | None, unit: str, style: Style = AUTOMATIC) -> str:
    sample = f" (n = {record.n:,})" if record and record.n else ""
    return text.with_interval(record, unit, style) + sample


def _difference(value: "Measured", result: Result) -> str:
    """Return how the first seed that differs from the ledger does so, or "" if none does."""
    from mazeclaims.audit.judging.records import record  # which needs NumPy

    reading = result.readings.get(value.reading)
    if reading is None or value.key not in reading.values:
        return "the ledger has no such value"
    unit, recorded_unit = value.seeds[0].unit, reading.values[value.key].unit
    if unit != recorded_unit:
        return f"its unit is now '{unit}'; the ledger has '{recorded_unit}'"
    if len(value.seeds) != len(reading.seeds):
        return f"the number of seeds is now {len(value.seeds)}; the ledger has {len(reading.seeds)}"
    for number, (estimate, seed) in enumerate(zip(value.seeds, reading.seeds, strict=True)):
        both = record(estimate, reading.near_ties), seed.values[value.key]
        if _has_moved(result, value, seed, both[0]):
            now, then = (_in_full(each, unit) for each in both)
            if now == then:  # the usual digits would hide the difference
                now, then = (_in_full(each, unit, Style(digits=10)) for each in both)
            which = f"seed {number}" if len(value.seeds) > 1 else "it"
            return f"{which} is now {now}; the ledger has {then}"
    return ""


def _compared(value: "Measured", result: Result | None) -> tuple[str, bool]:
    """Return what to say of a value, and whether it differs from the ledger."""
    if result and (difference := _difference(value, result)):
        return difference, True
    if not value.rows:
        return "", False
    total, unit = value.added_up(value.rows), value.seeds[0].unit
    rows = f"{len(value.rows):,} rows give" if value.rows[1:] else "its one row gives"
    recorded = _recorded(result, value)
    if recorded is None:
        return f"{rows} {text.number(Record(total, total, total, 0, 0), unit)}", False
    # The total borrows the recorded interval, so that both numbers get the same digits.
    now, then = text.number(recorded._replace(value=total), unit), text.number(recorded, unit)
    adds_up = math.isclose(total, recorded.value, rel_tol=ROUNDING, abs_tol=recorded.drift)
    return f"{rows} {now}; the ledger has {then}", not adds_up


def _lost(values: Sequence["Measured"], result: Result) -> list[str]:
    """Return the names of the ledger's values that the claim no longer measures."""
    found = {(value.reading, value.key) for value in values}
    return [
        f"{name}/{key}"
        for name, reading in result.readings.items()
        for key in reading.values
        if (name, key) not in found
    ]


def _pictures(row: dict[str, Any]) -> Iterator[str]:
    """Yield the lines of a row's maze. If its list was edited, the edit is drawn beside it."""
    listed = draw_prompt(from_text(row["prompt"])).splitlines()
    if not row.get("unedited"):
        yield from listed
        return
    maze = ["the maze", *draw_prompt(from_text(row["unedited"])).splitlines()]
    width = max(map(len, maze))
    for left, right in zip_longest(maze, ["as it was listed", *listed], fillvalue=""):
        yield f"{left:{width}}    {right}"


def _fact(key: str, cell: object) -> str:
    if isinstance(cell, float):
        cell = text.number(Record(cell, cell, cell, 1, 0), "number")
    return f"{key.replace('_', ' ')} {cell}"


def _shown(rows: Sequence[dict[str, Any]], number: int, claim: Claim) -> Iterator[str]:
    """Yield so many rows, errors first. A maze is drawn; any other item gets its columns."""
    chosen = sorted(rows, key=lambda row: row.get("correct", 1))[:number]
    silent = set() if claim.models else {"seed"}  # the columns that would say nothing
    silent |= {key for key in ("part", "weight") if all(row.get(key) == 1 for row in rows)}
    for row in chosen:
        where = [f"{key} {row[key]}" for key in PLACE if key in row and key not in silent]
        keys = MAZE_FACTS if "prompt" in row else [key for key in row if key not in NOT_FACTS]
        facts = [_fact(key, row[key]) for key in keys if key in row and key not in silent]
        yield ""
        yield from wrapped(
            printable(", ".join(filter(None, [*where, row.get("condition"), *facts]))), 0, 2
        )
        if "prompt" in row:
            yield from _pictures(row)
    if any("prompt" in row for row in chosen):
        yield "\nS is the origin, E the target, and X the path so far."


def _give_items(values: Sequence["Measured"], claim: Claim, show: int, out: Path | None) -> None:
    """Show the first value's items, and write all values' rows, as far as the user asked."""
    from mazeclaims.audit.running.rows import as_csv  # which needs NumPy

    if show:
        print("\n".join(_shown(values[0].rows, show, claim)))
    if out:
        rows = [row for value in values for row in value.rows]
        write_atomically(out, as_csv(rows))
        print(f"Wrote {len(rows):,} rows to {printable(out)}")
    elif not show:
        print("Add --out FILE.csv to write the rows, or --show N to see some.")


def run(arguments: Namespace) -> int:
    """Measure one claim again, and return 1 if any of its values differs from the ledger."""
    from mazeclaims.audit.running.rows import measured  # which needs NumPy

    suite_name, _, rest = " ".join(arguments.id).rpartition(":")  # as the paper names a value
    wanted, *names = rest.split("/")
    is_attack = arguments.attack or suite_name == ATTACK
    project = Project(claims_folder(arguments), attack=is_attack)
    named = suite_name if suite_name != ATTACK else ""
    claim = _claim(project, wanted)
    suite = project.suite(named or arguments.suite, allow_code=arguments.allow_code)
    if arguments.show < 0:
        raise InputError(f"--show must be at least 0, not {arguments.show}")
    if (out := arguments.out) and out.exists():
        raise InputError(f"{out} already exists; remove it or choose another name")
    if out and not out.parent.is_dir():
        raise InputError(f"{out}: cannot write, since {out.parent} is no folder")
    has_ledger = suite.ledger and suite.ledger.exists()
    result = project.ledger(suite).results.get(claim.id) if has_ledger else None

    print(f"Measuring {claim.id} again", file=sys.stderr, flush=True)
    # There is no cache, so that the network itself gives every answer.
    values = measured(project, suite, claim, Scope(controls=False), None)
    lost = _lost(values, result) if result and not names else []
    values = _narrowed(values, names)
    differences = [f"{name}: the ledger has it, but it is no longer measured" for name in lost]
    agreements = []
    for value in values:
        said, differs = _compared(value, result)
        if differs:
            differences.append(f"{value.reading}/{value.key}: {said}")
        elif said and value.reading == values[0].reading:
            agreements.append(f"{value.reading}/{value.key}: {said}")
    with_rows = [value for value in values if value.rows]
    if not with_rows and not differences:
        raise InputError(
            f"{rest} has no items: its values are exact, and not estimated from a sample"
        )

    print("\n".join(wrapped(f"{claim.id}: {claim.statement}", 0, 2)))
    for line in (*agreements, *(f"{line}. THEY DIFFER" for line in differences)):
        print("\n".join(wrapped(printable(line), 2, 2)))
    if result is None:
        print("No ledger has this claim, so there is nothing to compare it with.")
    if with_rows:
        _give_items(with_rows, claim, arguments.show, out)
    return int(bool(differences))
