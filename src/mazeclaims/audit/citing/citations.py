"""Finds the value or the tally that each shortcode names, and builds the table of claims.

A value is named ID (a claim's first value), ID/KEY, or ID/READING/KEY. With SUITE: in front,
the name of a value or a tally is about that suite in place of the default one. With attack: in
front, it is about the attack on the claim.

Each paper keeps the copy of the Quarto extension with which it was started. So the answer of
``Citations.resolve`` may gain keys, but those that it has must keep their shape.
"""

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from mazeclaims._util.errors import InputError
from mazeclaims._util.schema import suggestion
from mazeclaims._util.shell import local_command
from mazeclaims.audit.citing import evidence, results_table, text
from mazeclaims.audit.citing.attacks import Attacked
from mazeclaims.audit.citing.shortcodes import VERBS, Lacking, Shortcode, control_record, printed
from mazeclaims.audit.citing.tables import measured_column, value_headings
from mazeclaims.audit.citing.text import CitedValue
from mazeclaims.audit.judging.verdicts import REPRODUCED
from mazeclaims.audit.ledger.file import Ledger
from mazeclaims.audit.project import ATTACK, SETTINGS, Project
from mazeclaims.audit.results import Discrimination, Result, Verdict
from mazeclaims.audit.suite import Suite

TALLIES = "tally", "tallied"
LEDGER_SECTION = "sec-ledger"
# What another suite makes of a claim, by the side that the default suite takes and then its own.
OUTCOMES = {
    ("against", "against"): "refuted in both",
    ("against", "open"): "the refutation is not confirmed",
    ("against", "for"): "reversed, for the source",
    ("open", "against"): "decided, against the source",
    ("open", "open"): "open in both",
    ("open", "for"): "decided, for the source",
    ("for", "against"): "reversed, against the source",
}
Place = tuple[str, str, str]  # a value's suite, reading and key
Cited = tuple[
    CitedValue, list[str]
]  # a value, and the controls whose results for it the text cites


def _split_suite(name: str) -> tuple[str, str]:
    """Split SUITE:NAME into its parts. The suite is "" if the name has none."""
    suite, _, rest = name.rpartition(":")
    return suite, rest


def _check_shown_control(project: Project, results: Mapping[str, Result]) -> None:
    """Refuse a mistyped ``shown_control``, which would otherwise just leave its column empty."""
    shown = project.settings.shown_control
    known = sorted({name for result in results.values() for name in result.primary.controls})
    if shown and known and shown not in known:  # a paper without controls has no such column
        raise InputError(
            f"{project.folder / SETTINGS}: shown_control is '{shown}', which no recorded claim "
            f"has; the controls are {', '.join(known)}"
        )


def _compared(
    results: Mapping[str, Result], default: Mapping[str, Result], names: list[str]
) -> dict[str, list[str]]:
    """Return which of these claims another suite measures, decides, and decides as ours does."""
    measured = [name for name in names if name in results]
    decided = [name for name in measured if results[name].verdict != Verdict.INCONCLUSIVE]
    in_both = [name for name in decided if default[name].verdict != Verdict.INCONCLUSIVE]
    alike = [
        name
        for name in in_both
        if (results[name].verdict in REPRODUCED) == (default[name].verdict in REPRODUCED)
    ]
    return {"measured": measured, "decided": decided, "decided in both": in_both, "alike": alike}


def _side(result: Result) -> str:
    """Return whether a claim's verdict goes "for" the source or "against" it, or is "open"."""
    if result.verdict == Verdict.INCONCLUSIVE:
        return "open"
    return "for" if result.verdict in REPRODUCED else "against"


@dataclass(frozen=True)
class Citations:
    """The recorded results that a paper may cite, by suite and by claim."""

    project: Project
    results: Mapping[str, Result]  # of the default suite
    other_suites: Mapping[str, Mapping[str, Result]] = field(default_factory=dict)
    # For each id of a row in the table of claims, the names that have asked for it.
    _anchors: dict[str, list[tuple[str, ...]]] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of(
        cls, project: Project, ledgers: list[tuple[Suite, Ledger]], attacks: Mapping[str, Result]
    ) -> "Citations":
        """Gather the results of every ledger. The default suite's must be the first."""
        (_, default), *others = ledgers
        _check_shown_control(project, default.results)
        by_suite = {suite.name: ledger.results for suite, ledger in others}
        return cls(project, default.results, {**by_suite, ATTACK: attacks})

    @classmethod
    def as_recorded(cls, project: Project) -> "Citations":
        """Gather what a project's ledgers hold, without asking whether it is stale."""
        attacking = project.attacking
        attacks = attacking.default_ledger.results if attacking.claims else {}
        return cls.of(project, project.ledgers(), attacks)

    @cached_property
    def _ids(self) -> dict[str, Collection[str]]:
        """By suite, the ids of the claims that have a result, in the order of the claims."""
        return {
            suite: dict.fromkeys(name for name in self.project.claims if name in results)
            for suite, results in {**self.other_suites, "": self.results}.items()
        }

    def _results(self, suite: str) -> Mapping[str, Result]:
        return self.other_suites.get(suite, {}) if suite else self.results

    def matching(self, name: str) -> list[CitedValue]:
        """Return the values that a name fits, in the order in which the claims give them.

        Args:
            name: A value's name. A ``*`` stands for any text within its id, reading or key.

        Raises:
            InputError: If the name fits no value.
        """
        suite, value = _split_suite(name.removeprefix(f"{self.project.default_suite}:"))
        claims, *rest = value.split("/")
        *too_many, readings, keys = [None] * (2 - len(rest)) + rest
        results = self._results(suite)
        found = [
            CitedValue(self.project.claims[claim], reading_name, reading, key, suite)
            for claim in text.fitting(claims, self._ids.get(suite, ()))
            for reading_name, reading in results[claim].readings.items()
            if reading_name in text.fitting(readings, results[claim].readings)
            for key in text.fitting(keys, reading.values)
        ]
        if too_many or not found:
            listing = local_command(self.project.settings.tool).replace("NAME", "report")
            advice = f"`{listing.removesuffix(' --')}` lists the ids and values"
            if claims not in results or claims not in self.project.claims:
                raise InputError(f"unknown claim '{name}'; {advice}")
            known = [each.full_name for each in self.matching(f"{suite}:{claims}/*/*")]
            nearest = difflib.get_close_matches(name, known, n=1, cutoff=0)[0]
            raise InputError(f"unknown value '{name}'; the nearest is {nearest}, and {advice}")
        return found

    def find(self, name: str) -> CitedValue:
        """Return the value of this name, or refuse a name that fits none or several."""
        first, *others = self.matching(name)
        if others:
            both = f"{first.full_name} and {others[0].full_name}"
            raise InputError(f"'{name}' must name one value, but it fits both {both}")
        return first

    def _anchor(self, row: CitedValue, control: str = "") -> str:
        """Return the id of a value's row in the table of claims."""
        name = row.suite, row.claim.id, row.reading_name, row.key, control
        anchor = re.sub(r"[\W_]+", "-", " ".join(["row", *name]).lower()).strip("-")
        # Names such as CD4+ and CD4- give one id. No id has an underscore until it gets a number.
        if name not in (rivals := self._anchors.setdefault(anchor, [])):
            rivals.append(name)
        return f"{anchor}_{rivals.index(name) + 1}" if name != rivals[0] else anchor

    def _figures(self, name: str) -> list[CitedValue]:
        """Return the values of a claim's primary reading for which the source has a figure."""
        first = self.find(name)
        keys = (key for key in first.claim.source if key in first.reading.values)
        return [replace(first, key=key) for key in keys]

    @cached_property
    def _counted(self) -> dict[str, list[str]]:
        """The ids of the claims behind each tally.

        The source's claims about behaviour are counted apart from its claims about the design of
        the experiment, since a replication chooses its design and does not find it.
        """
        theirs = [name for name in self.results if not self.project.claims[name].ours]
        design = [name for name in theirs if self.project.claims[name].is_design]
        behaviour = [name for name in theirs if not self.project.claims[name].is_design]
        counted = {
            "all": theirs,
            "behaviour": behaviour,
            "design": design,
            "with ours": list(self.results),
        }
        answers = {name: {row.could_be_ours for row in self._figures(name)} for name in behaviour}
        counted["predicted"] = [name for name in behaviour if answers[name] - {None}]
        counted["could be ours"] = [n for n in counted["predicted"] if False not in answers[n]]
        words = {name: (r.verdict, r.discrimination) for name, r in self.results.items()}
        for kind, names in (("", behaviour), ("design ", design)):
            for word in (*Verdict, *Discrimination):
                counted[f"{kind}{word}"] = [name for name in names if word in words[name]]
        for suite in self.other_suites.keys() - {ATTACK}:
            results = self.other_suites[suite]
            compared = _compared(results, self.results, behaviour)
            counted |= {f"{suite}:{what}": names for what, names in compared.items()}
        return counted

    def tallies(self) -> dict[str, str]:
        """Return the text of every possible ``tally`` and ``tallied`` shortcode, by its words."""
        counted = self._counted
        texts = {f"tally {what}": str(len(names)) for what, names in counted.items()}
        for verdict, (one, several) in VERBS.items():
            count = len(counted[verdict])
            texts[f"tallied {verdict}"] = f"{count} {one if count == 1 else several}"
        return texts

    def _tally(self, shortcode: str) -> dict[str, Any]:
        tallies, what = self.tallies(), shortcode.partition(" ")[2]
        if shortcode not in tallies:
            raise InputError(f"unknown {shortcode}; {suggestion(shortcode, tallies, 'tallies')}")
        words, claims = tallies[shortcode], self._counted[what]
        tip = evidence.of_count(words, what, claims, self.project.command(_split_suite(what)[0]))
        counted = {"name": what, "title": evidence.counted_by(what), "claims": claims}
        return {"text": words, "anchor": LEDGER_SECTION, "tip": tip, "counted": counted}

    def _attacked(self, name: str) -> dict[str, str]:
        row, attack = self.find(f"{ATTACK}:{name}"), Attacked(self._results(ATTACK)[name])
        rerun = self.project.attacking.command(options=f"-k {name}")
        lead = f"{attack.tally}: the attack on the claim's rule"
        tip = f"{lead}\n{name} {attack.summary}.\nAttack it again: {rerun}"
        return {"text": attack.tally, "anchor": self._anchor(row), "tip": tip}

    def _described(
        self, row: CitedValue, controls: Iterable[str], verdicts: str
    ) -> list[dict[str, Any]]:
        """Return a value's row of the table, and a row for each further control that is cited."""
        shown = self.project.settings.shown_control
        cells = {"": [row.name, *row.cells(shown), verdicts]}
        for name in controls:
            label = f"{row.name}, with {name} in the model's place"
            value = text.with_interval(control_record(row, name), row.unit)
            cells[name] = [label, "", value, "", "", "", ""]
        tips = {name: evidence.of_value(row, self.project, name) for name in cells}
        return [
            {"anchor": self._anchor(row, n), "cells": c, "tip": tips[n]} for n, c in cells.items()
        ]

    def _entry(self, name: str, rows: Mapping[Place, Cited]) -> dict[str, Any]:
        """Return a claim's part of the table. A reading's verdicts stand in its first row."""
        readings = [
            (suite, reading)
            for suite in ("", *self.other_suites)
            if name in self._results(suite)
            for reading in self._results(suite)[name].readings
        ]
        described = []
        for reading in readings:
            own = [cited for place, cited in rows.items() if place[:2] == reading]
            for number, (row, controls) in enumerate(own):
                verdicts = "" if number else text.verdicts(row.reading, row.claim)
                described += self._described(row, dict.fromkeys(controls), verdicts)
        return {
            "id": name,
            "ours": self.project.claims[name].ours,
            "name": re.sub(r"[.-]", " ", name).capitalize() + ".",
            "statement": self.project.claims[name].statement,
            "rerun": self.project.command(options=f"-k {name}"),
            "rows": described,
        }

    def _appendix(self, shown: Mapping[str, Mapping[Place, Cited]]) -> list[dict[str, Any]]:
        topics, claims = defaultdict(list), self.project.claims
        # The source's claims about behaviour come first, led by its primary ones. Ours follow.
        order = {name: (c.is_design, c.ours, not c.primary) for name, c in claims.items()}
        for name in sorted(shown, key=order.__getitem__):
            topics[text.topic(self.project.claims[name])].append(self._entry(name, shown[name]))
        return [{"title": title, "claims": claims} for title, claims in topics.items()]

    def _cite(
        self, shortcode: Shortcode, row: CitedValue, cited_controls: list[str]
    ) -> dict[str, str]:
        """Return a shortcode's text and link, and note a control that needs a row of its own."""
        try:
            words = printed(shortcode, row)
        except Lacking as error:
            report = self.project.tool("report", row.claim.id)
            raise InputError(f"{error}; `{report}` shows what it has") from None
        if not words:
            return {"text": ""}
        control = shortcode.argument if shortcode.kind == "control" else ""
        if control == self.project.settings.shown_control:
            control = ""  # it has a column in the value's own row
        if control:
            cited_controls.append(control)
        tip = evidence.of_shortcode(shortcode, words, row, self.project)
        return {"text": words, "anchor": self._anchor(row, control), "tip": tip}

    def _results_table(self, typed: str, show: Callable[[CitedValue], object]) -> dict[str, Any]:
        """Return the ``texts`` of a table: its layout, and the text and link of each cell."""
        shortcode, texts = Shortcode.parse(typed), dict[str, Any]()

        def entered(cell: results_table.Cell | None) -> dict[str, Any]:
            if cell is None:
                return {"is_best": False}
            show(cell.value)
            name = f"{typed} cell {len(texts)}"
            tip = evidence.of_shortcode(shortcode, cell.text, cell.value, self.project)
            texts[name] = {"text": cell.text, "anchor": self._anchor(cell.value), "tip": tip}
            return {"name": name, "is_best": cell.is_best}

        values = [row for name in results_table.names_in(shortcode) for row in self.matching(name)]
        layout = results_table.lay_out(shortcode, values, self.project.default_suite)
        rows = [
            {"label": label, "cells": list(map(entered, cells))}
            for label, cells in layout.rows.items()
        ]
        return texts | {typed: {"text": "", "table": {"headings": layout.headings, "rows": rows}}}

    def disagreements(self, suite: str) -> list[list[str]]:
        """Return a table of what another suite makes of the claims that were not confirmed.

        Args:
            suite: The name of a suite other than the default one.

        Returns:
            The headings, and a row for each of the source's claims about behaviour that the default
            suite refutes or leaves inconclusive, or that the other suite refutes.
        """

        def measured(row: CitedValue) -> str:
            return f"{row.ours}: {text.verdict(row.reading, row.claim)}"

        table = [["Claim", "Source", self.project.default_suite, suite, "Outcome"]]
        for name in self._counted["behaviour"]:
            ours, other = self.results[name], self._results(suite).get(name)
            row = self.find(name)
            if other is None and _side(ours) != "for":
                table.append([name, row.source, measured(row), "", "not measured"])
            elif other and (outcome := OUTCOMES.get((_side(ours), _side(other)))):
                there = measured(self.find(f"{suite}:{name}"))
                table.append([name, row.source, measured(row), there, outcome])
        return table

    def _headings(self) -> list[str]:
        whose = measured_column(self.project.claims.values())
        headings = [*value_headings(self.project.settings.shown_control, whose), "verdicts"]
        return [h if h == "n" else h[:1].upper() + h[1:] for h in headings]

    def resolve(self, shortcodes: Iterable[str]) -> dict[str, Any]:
        """Return all that the Quarto extension needs to fill in one document.

        Args:
            shortcodes: The words of each shortcode in the document.

        Returns:
            ``texts`` has each shortcode's text, with its link (``anchor``) and its evidence
            (``tip``), or for a ``results-table`` its ``table``, whose cells name further texts.
            ``headings`` and ``appendix`` are the table of claims. It has each claim's first value,
            the values that are compared with the source, and all that are cited.
            ``disagreements`` has that table for each further suite.
        """
        shown = defaultdict[str, dict[Place, Cited]](dict)

        def show(row: CitedValue) -> list[str]:
            """Give the value a row in the table, and return the list of its cited controls."""
            place = row.suite, row.reading_name, row.key
            return shown[row.claim.id].setdefault(place, (row, []))[1]

        for name in (name for name in self.project.claims if name in self.results):
            predicted = (row for row in self._figures(name) if row.could_be_ours is not None)
            for row in (self.find(name), *predicted):
                show(row)
        texts = {}
        for typed in dict.fromkeys(shortcodes):
            shortcode = Shortcode.parse(typed)
            if shortcode.kind in TALLIES:
                texts[typed] = self._tally(" ".join([shortcode.kind, *shortcode.arguments]))
            elif shortcode.kind == results_table.KIND:
                texts |= self._results_table(typed, show)
            elif shortcode.kind == "attacked":
                claim = " ".join(shortcode.arguments)
                show(self.find(f"{ATTACK}:{claim}"))
                texts[typed] = self._attacked(claim)
            else:
                row = self.find(shortcode.name)
                texts[typed] = self._cite(shortcode, row, show(row))
        suites = [suite for suite in self.other_suites if suite != ATTACK]
        return {
            "texts": texts,
            "headings": self._headings(),
            "appendix": self._appendix(shown),
            "disagreements": {suite: self.disagreements(suite) for suite in suites},
        }
