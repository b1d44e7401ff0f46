"""What an audit of a user's suite found: as text, as JSON, and as one self-contained page."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mazeclaims.audit.citing import text
from mazeclaims.audit.citing.tables import Table, aligned, claim_rows, value_rows
from mazeclaims.audit.inventory import Claim
from mazeclaims.audit.results import LeftOut, Result
from mazeclaims.audit.verdicts import judge_all
from mazeclaims.errors import InputError, printable
from mazeclaims.report.answers import answers, as_table
from mazeclaims.report.page import element, page, table
from mazeclaims.schema import convert, to_table
from mazeclaims.storage import make_folder, read_document, write_atomically, write_document

if TYPE_CHECKING:
    from mazeclaims.experiments.overview import Overview
    from mazeclaims.mazes.samples import Mazes
    from mazeclaims.solvers.answer import Answer
    from mazeclaims.stats import Estimate

FORMAT = 2
OUT = Path("mazeclaims-report")
WHOSE, CONTROL = "model", "bfs"
EVERY_ROLE = "all"  # the one role of a suite of one
GUIDE = (
    "Each model is tested on its own kind of maze, and its wall probes on DFS mazes. BFS is exact "
    "search on the same prompts. A verdict compares the models with the source; hypotheses of ours "
    "hold or fail. A test is non-discriminating if exact search passes it too; that column comes "
    "from the controls in the mazeclaims ledger. Test mazes are held out only from models that "
    "were trained on the mazeclaims training split."
)


def _details(claim: Claim, result: Result) -> str:
    parts = [f"<summary>{element('b', claim.id)}: {element('span', claim.statement)}</summary>"]
    for name, reading in result.readings.items():
        parts.append(element("p", f"Reading {name}: {text.verdicts(reading)}"))
        parts.append(table(value_rows(claim, name, reading, CONTROL, WHOSE)))
    parts += [element("p", line) for line in [*text.readings_left_out(result), claim.caveat]]
    return f"<details>{''.join(parts)}</details>"


def _pictures(heading: str, solved: Sequence["Answer"]) -> str:
    figures = "".join(answer._repr_html_() for answer in solved)
    return f'{element("h3", heading)}<div class="mazes">{figures}</div>' if solved else ""


@dataclass(frozen=True)
class Role:
    """Who played a role, and how well. Each list is by seed."""

    models: list[str]
    mazes: "Mazes"
    solve_rates: list["Estimate"]
    weights: list[dict[str, str]]  # SHA-256, by file
    tokenisers: list[str]
    overview: "Overview"  # of the first seed

    @property
    def kind_of_maze(self) -> str:
        return f"{self.mazes.generator} {self.mazes.size}x{self.mazes.size}"

    @property
    def heading(self) -> str:
        return f"{printable(self.models[0])}, on {self.kind_of_maze} mazes"

    def answers_html(self) -> str:
        pairs = (element("dt", q) + element("dd", a) for q, a in answers(self.overview).items())
        return f"{element('h2', self.heading)}<dl>{''.join(pairs)}</dl>"

    def mazes_html(self) -> str:
        right = _pictures("The first mazes that it solves", self.overview.right)
        return right + _pictures("The first mazes that it gets wrong", self.overview.wrong)


@dataclass(repr=False)
class Report:
    """It fills up as the audit goes on, so an interrupted one keeps what it has."""

    name: str
    items: int | None
    roles: dict[str, Role]  # for a model that plays every role, just one
    solve_rate: "Estimate"  # of the first role, over its seeds
    claims: dict[str, Claim]
    left_out: dict[str, str]  # each claim without a result, with the reason
    libraries: dict[str, str]
    notes: list[str]  # on models that cannot be hooked, or do not make legal moves
    results: dict[str, Result] = field(default_factory=dict)

    def add(self, name: str, outcome: Result | LeftOut) -> None:
        if isinstance(outcome, LeftOut):
            self.left_out[name] = outcome.reason
        else:
            self.results = judge_all(self.claims, {**self.results, name: outcome})
            self.left_out.pop(name, None)

    @property
    def first_role(self) -> Role:
        return next(iter(self.roles.values()))

    @property
    def mazes(self) -> "Mazes":
        return self.first_role.mazes

    @property
    def verdicts(self) -> dict[str, str]:
        return {name: str(result.verdict) for name, result in self.results.items()}

    @property
    def entries(self) -> dict[str, Any]:
        """The results as report.json holds them."""
        tables: dict[str, Any] = to_table(self.results)
        return tables

    def _summary(self) -> str:
        summary = f"{len(self.results)} claims tested."
        return f"{summary} Samples were capped at {self.items:,}." if self.items else summary

    def _role_rows(self) -> Table:
        rows: Table = [("role", "model", "mazes", "solved exactly")]
        for name, role in self.roles.items():
            for model, rate in zip(role.models, role.solve_rates, strict=True):
                solved = f"{rate.value:.1f}% of {rate.n:,}"
                rows.append((name, printable(model), role.kind_of_maze, solved))
        return rows

    def _weight_rows(self) -> Table:
        rows: Table = [("model", "tokeniser", "weights", "SHA-256")]
        for role in self.roles.values():
            for model, tokeniser, files in zip(
                role.models, role.tokenisers, role.weights, strict=True
            ):
                rows += [(model, tokeniser, *file) for file in (files or {"not seen": ""}).items()]
        return rows

    def _left_out_rows(self) -> Table:
        return [("not tested", "reason"), *self.left_out.items()]

    def _claim_tables(self) -> list[Table]:
        claims = claim_rows(self.claims, self.results, CONTROL, WHOSE)
        return [claims] if EVERY_ROLE in self.roles else [self._role_rows(), claims]

    def opening(self) -> str:
        """The notes, and the four answers for each role."""
        lines = [f"Note: {printable(note)}" for note in self.notes]
        for role in self.roles.values():
            lines.append(role.heading)
            for question, answer in answers(role.overview).items():
                lines += textwrap.wrap(
                    f"{question} {answer}", 100, initial_indent="  ", subsequent_indent="    "
                )
        return "\n".join(lines)

    def __repr__(self) -> str:
        tables = [*self._claim_tables(), *([self._left_out_rows()] if self.left_out else [])]
        parts = ["\n".join(aligned(rows)) for rows in tables]
        return "\n\n".join([self.opening(), f"{printable(self.name)}: {self._summary()}", *parts])

    def _notes_html(self) -> str:
        return "".join(element("p", f"Note: {note}") for note in self.notes)

    def _repr_html_(self) -> str:
        parts = [self._notes_html(), *(role.answers_html() for role in self.roles.values())]
        return "".join([*parts, element("p", self._summary()), *map(table, self._claim_tables())])

    def _charts(self) -> Iterator[str]:
        from mazeclaims.report.charts import as_svg
        from mazeclaims.report.gallery import CHARTS, CHARTS_OF_ONE
        from mazeclaims.report.style import as_image

        alone = EVERY_ROLE in self.roles
        for chart in (CHARTS_OF_ONE if alone else CHARTS).values():
            who = "your model" if alone else "your models, by seed"
            if svg := as_svg(chart, self.claims, self.results, who):
                image = as_image(svg, escape(chart.title))
                yield f"<figure>{element('figcaption', chart.title)}{image}</figure>"

    def html(self) -> str:
        versions = ", ".join(f"{name} {number}" for name, number in self.libraries.items())
        markup = [
            self._notes_html(),
            *(role.answers_html() + role.mazes_html() for role in self.roles.values()),
            element("h2", "Claims"),
            element("p", f"{self._summary()} {GUIDE}"),
            *map(table, self._claim_tables()),
            element("h2", "Charts"),
            *self._charts(),
            element("h2", "Every value"),
            *(_details(self.claims[name], result) for name, result in self.results.items()),
            element("h2", "Not tested"),
            table(self._left_out_rows()),
            element("h2", "Weights and versions"),
            table(self._weight_rows()),
            element("p", versions),
        ]
        return page(f"Audit of {self.name}", markup)

    def document(self) -> dict[str, Any]:
        roles = {
            name: {
                "models": role.models,
                "mazes": asdict(role.mazes),
                "solve_rates": [rate.value for rate in role.solve_rates],
                "weights": role.weights,
                "tokenisers": role.tokenisers,
                "overview": as_table(role.overview),
            }
            for name, role in self.roles.items()
        }
        return {
            "format": FORMAT,
            "model": self.name,
            "mazes": asdict(self.mazes),
            "items": self.items,
            "solve_rate": self.solve_rate.value,
            "roles": roles,
            "libraries": self.libraries,
            "notes": self.notes,
            "claims": self.entries,
            "not_tested": self.left_out,
        }

    def save(self, folder: str | Path) -> Path:
        """Writes report.json and report.html there, and returns the page's path."""
        write_document(make_folder(Path(folder)) / "report.json", self.document())
        write_atomically(path := Path(folder) / "report.html", self.html().encode())
        return path


def read_report(folder: Path) -> tuple[str, dict[str, Result], dict[str, str]]:
    """A saved report's name, results and claims left out. Format 1 holds these as format 2 does."""
    path = folder / "report.json"
    if not path.exists():
        raise InputError(f"{path} is missing; run `mazeclaims audit` first, or name its --out")
    document = read_document(path, FORMAT)
    return (
        convert(str, document.get("model"), f"{path}: model"),
        convert(dict[str, Result], document.get("claims"), f"{path}: claims"),
        convert(dict[str, str], document.get("not_tested"), f"{path}: not_tested"),
    )
