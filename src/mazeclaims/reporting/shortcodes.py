"""The text behind the paper's shortcodes, and its appendix. Standard library only.

A value is named ID (a claim's first value), ID/KEY, or ID/READING/KEY. With SUITE: in front,
the name of a value or a tally is about that suite in place of the default one.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mazeclaims.audit.inventory import Claim
from mazeclaims.audit.ledger import RECORD
from mazeclaims.audit.results import Discrimination, Record, Result, Verdict
from mazeclaims.audit.verdicts import REPRODUCED, changed_by_pooling
from mazeclaims.errors import InputError
from mazeclaims.reporting import evidence, text
from mazeclaims.reporting.prose import check_prose
from mazeclaims.reporting.text import Row
from mazeclaims.storage import read_text
from mazeclaims.suites import DEFAULT

SHORTCODE = re.compile(
    r"\{\{<\s*(claim|source|control|seeds|interval|verdict|replicates|evidence|given)\s+(.*?)\s*>\}\}",
    re.S,
)
LEDGER_SECTION = "sec-ledger"
VERBS: dict[str, tuple[str, str]] = {  # of one claim, and of several
    Verdict.REPLICATED: ("replicates", "replicate"),
    Verdict.SAME_DIRECTION: ("goes in the same direction", "go in the same direction"),
    Verdict.NOT_REPLICATED: ("does not replicate", "do not replicate"),
    Verdict.MISREAD: (
        "has a result that reproduces and an interpretation that fails",
        "have a result that reproduces and an interpretation that fails",
    ),
    Verdict.INCONCLUSIVE: ("is inconclusive", "are inconclusive"),
    Verdict.DEVIATION: ("is a declared deviation", "are declared deviations"),
    Verdict.HOLDS: ("holds", "hold"),
    Verdict.FAILS: ("fails", "fail"),
}


def _anchor(row: Row) -> str:
    whose = "" if row.suite == DEFAULT else row.suite
    return re.sub(r"[^a-z0-9]+", "-", f"row {whose} {row.claim.id} {row.reading_name} {row.key}")


def _split_suite(name: str) -> tuple[str, str]:
    suite, _, rest = name.rpartition(":")
    return suite or DEFAULT, rest


def _given(row: Row, expected: str) -> str:
    """Prints nothing. The sentence around it stands only while the reading has this verdict."""
    found = row.reading.verdict, row.reading.discrimination
    if expected not in found:
        raise InputError(
            f"the text takes {row.claim.id} to be '{expected}', but it is '{found[0]}' and "
            f"'{found[1]}'; rewrite the sentence"
        )
    return ""


def _control(row: Row, name: str) -> Record | None:
    if name not in row.reading.controls:
        raise InputError(f"{row.claim.id} has no control '{name}'")
    return row.reading.controls[name].values[row.key]


def printed(kind: str, row: Row, argument: str = "") -> str:
    """What one shortcode prints."""
    if kind == "given":
        return _given(row, argument)
    if argument and kind != "control":
        raise InputError(f"'{kind}' takes one value, but '{argument}' follows {row.claim.id}")
    if kind in ("claim", "control"):
        record = _control(row, argument) if kind == "control" else row.mean
        found = text.number(record, row.unit) if record else ""
    else:
        found = {
            "source": row.source,
            "seeds": row.by_seed,
            "interval": row.ours,
            "verdict": text.verdict(row.reading),
            "replicates": VERBS.get(row.reading.verdict, ("", ""))[0],
            "evidence": text.discrimination(row.reading),
        }[kind]
    if not found:
        raise InputError(
            f"{row.claim.id}/{row.key} has no finite value for '{kind}'; "
            f"`mazeclaims report {row.claim.id}` shows what it has"
        )
    return found


def _compared(
    results: Mapping[str, Result], default: Mapping[str, Result], names: list[str]
) -> dict[str, list[str]]:
    """Of the named claims, those that another suite measures, decides, and decides alike."""
    measured = [name for name in names if name in results]
    decided = [name for name in measured if results[name].verdict != Verdict.INCONCLUSIVE]
    in_both = [name for name in decided if default[name].verdict != Verdict.INCONCLUSIVE]
    alike = [
        name
        for name in in_both
        if (results[name].verdict in REPRODUCED) == (default[name].verdict in REPRODUCED)
    ]
    return {"measured": measured, "decided": decided, "decided in both": in_both, "alike": alike}


def _appendix_row(row: Row, *, first: bool) -> dict[str, Any]:
    return {
        "anchor": _anchor(row),
        "cells": [row.name, *row.cells()],
        "tip": evidence.of_value(row),
        "verdicts": text.verdicts(row.reading) if first else "",
    }


@dataclass(frozen=True)
class Citations:
    claims: Mapping[str, Claim]
    results: Mapping[str, Result]  # of the default suite
    other_suites: Mapping[str, Mapping[str, Result]] = field(default_factory=dict)

    def _results(self, suite: str) -> Mapping[str, Result]:
        return self.results if suite == DEFAULT else self.other_suites.get(suite, {})

    def find(self, name: str) -> Row:
        suite, value = _split_suite(name)
        claim, *rest = value.split("/")
        if claim in self._results(suite) and len(rest) <= 2:
            readings = self._results(suite)[claim].readings
            reading_name = rest.pop(0) if len(rest) == 2 else next(iter(readings))
            if reading := readings.get(reading_name):
                key = rest[0] if rest else reading.first_key
                if key in reading.values:
                    return Row(self.claims[claim], reading_name, reading, key, suite)
        raise InputError(
            f"unknown claim '{name}'; `mazeclaims report` lists the ids, "
            f"and `{RECORD}` adds new ones"
        )

    def _counted(self) -> dict[str, list[str]]:
        """The claims behind each tally.

        The source's claims about behaviour count apart from those about the design, which we chose.
        """
        theirs = [name for name in self.results if not self.claims[name].ours]
        design = [name for name in theirs if self.claims[name].is_design]
        behaviour = [name for name in theirs if name not in design]
        counted = {
            "all": theirs,
            "behaviour": behaviour,
            "design": design,
            "with ours": list(self.results),
            "changed by pooling": [n for n, r in self.results.items() if changed_by_pooling(r)],
        }
        words = {name: (r.verdict, r.discrimination) for name, r in self.results.items()}
        for kind, names in (("", behaviour), ("design ", design)):
            for word in (*Verdict, *Discrimination):
                counted[f"{kind}{word}"] = [name for name in names if word in words[name]]
        for suite, results in self.other_suites.items():
            compared = _compared(results, self.results, behaviour)
            counted |= {f"{suite}:{what}": names for what, names in compared.items()}
        return counted

    def tallies(self) -> dict[str, str]:
        """How many of the source's claims have each verdict: the number, and with its verb."""
        counted = self._counted()
        printed = {f"tally {what}": str(len(names)) for what, names in counted.items()}
        for verdict, (one, several) in VERBS.items():
            count = len(counted[verdict])
            printed[f"tallied {verdict}"] = f"{count} {one if count == 1 else several}"
        return printed

    def _linked_tallies(self) -> dict[str, dict[str, str]]:
        counted, linked = self._counted(), {}
        for shortcode, content in self.tallies().items():
            what = shortcode.split(maxsplit=1)[1]
            tip = evidence.of_tally(counted[what], _split_suite(what)[0])
            linked[shortcode] = {"text": content, "anchor": LEDGER_SECTION, "tip": tip}
        return linked

    def _appendix(self, name: str, rows: list[Row]) -> dict[str, Any]:
        order = [
            (suite, reading)
            for suite in (DEFAULT, *self.other_suites)
            if name in self._results(suite)
            for reading in self._results(suite)[name].readings
        ]
        rows = sorted(rows, key=lambda row: order.index((row.suite, row.reading_name)))
        readings = [(row.suite, row.reading_name) for row in rows]
        return {
            "id": name,
            "statement": self.claims[name].statement,
            "rerun": text.rerun_command(self.claims[name]),
            "rows": [
                _appendix_row(row, first=readings.index(readings[place]) == place)
                for place, row in enumerate(rows)
            ],
        }

    def resolve(self, paper: Path) -> dict[str, Any]:
        """Every shortcode in the paper, and an appendix of each claim's first and cited values."""
        shown = {name: [self.find(name)] for name in self.results}
        texts = self._linked_tallies()
        for path in sorted(paper.glob("*.qmd")):
            try:
                check_prose(markdown := read_text(path))
                for kind, arguments in SHORTCODE.findall(markdown):
                    name, *rest = arguments.split() or [""]
                    row = self.find(name)
                    if row not in shown[row.claim.id]:
                        shown[row.claim.id].append(row)
                    content = printed(kind, row, " ".join(rest))
                    link = {"anchor": _anchor(row), "tip": evidence.of_value(row)}
                    texts[" ".join([kind, name, *rest])] = {"text": content} | (
                        link if content else {}
                    )
            except InputError as error:
                raise InputError(f"{path.name}: {error}") from None
        return {"texts": texts, "appendix": [self._appendix(*pair) for pair in shown.items()]}
