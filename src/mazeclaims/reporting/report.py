"""What an audit of a user's suite found: as text, as JSON, and as one self-contained page."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mazeclaims.audit.inventory import Claim
from mazeclaims.audit.results import LeftOut, Result
from mazeclaims.audit.verdicts import judge_all
from mazeclaims.errors import InputError, printable
from mazeclaims.reporting import text
from mazeclaims.reporting.tables import Table, aligned, claim_rows, value_rows
from mazeclaims.schema import convert, to_table
from mazeclaims.storage import make_folder, read_document, write_atomically, write_document

if TYPE_CHECKING:
    from mazeclaims.mazes.samples import Mazes
    from mazeclaims.stats import Estimate

FORMAT = 2
OUT = Path("mazeclaims-report")
WHOSE = "model"
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 72rem; margin: auto; padding: 1rem }
h1 { overflow-wrap: anywhere } img { max-width: 100% } figure { margin: 2rem 0 }
.scroll { overflow-x: auto } table { border-collapse: collapse; font-size: 13px }
th, td { text-align: left; padding: .25rem .6rem; border-bottom: 1px solid #ddd }
summary { cursor: pointer }
"""
GUIDE = (
    "Each model is tested on its own kind of maze, and its wall probes on DFS mazes. BFS is exact "
    "search on the same prompts. A verdict compares the models with the source; hypotheses of ours "
    "hold or fail. A test is non-discriminating if exact search passes it too; that column comes "
    "from the controls in the mazeclaims ledger. Test mazes are held out only from models that "
    "were trained on the mazeclaims training split."
)


def _html_table(table: Table) -> str:
    headings, *rows = table
    lines = ["".join(f"<th>{escape(cell)}" for cell in headings)]
    lines += ["".join(f"<td>{escape(cell)}" for cell in row) for row in rows]
    return f'<div class="scroll"><table><tr>{"<tr>".join(lines)}</table></div>'


def _details(claim: Claim, result: Result) -> str:
    parts = [f"<summary><b>{escape(claim.id)}</b>: {escape(claim.statement)}</summary>"]
    for name, reading in result.readings.items():
        parts.append(f"<p>Reading <b>{escape(name)}</b>: {escape(text.verdicts(reading))}")
        parts.append(_html_table(value_rows(claim, name, reading, WHOSE)))
    parts += [f"<p>{escape(line)}" for line in text.readings_left_out(result)]
    return f"<details>{''.join(parts)}<p>{escape(claim.caveat)}</details>"


@dataclass(frozen=True)
class Role:
    """Who played a role, and how well they solve their mazes."""

    models: list[str]
    mazes: "Mazes"
    solve_rates: list["Estimate"]  # by seed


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
    results: dict[str, Result] = field(default_factory=dict)

    def add(self, name: str, outcome: Result | LeftOut) -> None:
        if isinstance(outcome, LeftOut):
            self.left_out[name] = outcome.reason
        else:
            self.results = judge_all(self.claims, {**self.results, name: outcome})
            self.left_out.pop(name, None)

    @property
    def mazes(self) -> "Mazes":
        return next(iter(self.roles.values())).mazes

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
        table: Table = [("role", "model", "mazes", "solved exactly")]
        for name, role in self.roles.items():
            mazes = f"{role.mazes.generator} {role.mazes.size}x{role.mazes.size}"
            for model, rate in zip(role.models, role.solve_rates, strict=True):
                table.append((name, printable(model), mazes, f"{rate.value:.1f}% of {rate.n:,}"))
        return table

    def _left_out_rows(self) -> Table:
        return [("not tested", "reason"), *self.left_out.items()]

    def __repr__(self) -> str:
        tables = [self._role_rows(), claim_rows(self.claims, self.results, WHOSE)]
        if self.left_out:
            tables.append(self._left_out_rows())
        parts = ["\n".join(aligned(table)) for table in tables]
        return "\n\n".join([f"{printable(self.name)}: {self._summary()}", *parts])

    def _repr_html_(self) -> str:
        tables = self._role_rows(), claim_rows(self.claims, self.results, WHOSE)
        return f"<p>{escape(self._summary())}</p>{'<br>'.join(map(_html_table, tables))}"

    def _charts(self) -> Iterator[str]:
        from mazeclaims.reporting.charts import as_svg
        from mazeclaims.reporting.gallery import CHARTS
        from mazeclaims.reporting.style import as_image

        for chart in CHARTS.values():
            if svg := as_svg(chart, self.claims, self.results, "your models, by seed"):
                title = escape(chart.title)
                yield f"<figure><figcaption>{title}</figcaption>{as_image(svg, title)}</figure>"

    def html(self) -> str:
        title = f"Audit of {escape(printable(self.name))}"
        parts = [
            '<!doctype html><html lang="en"><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{title}</title><style>{STYLE}</style><h1>{title}</h1><p>{GUIDE}</p>",
            self._repr_html_(),
            "<h2>Charts</h2>",
            *self._charts(),
            "<h2>Every value</h2>",
            *(_details(self.claims[name], result) for name, result in self.results.items()),
            "<h2>Not tested</h2>",
            _html_table(self._left_out_rows()),
        ]
        return "\n".join([*parts, "</html>\n"])

    def document(self) -> dict[str, Any]:
        roles = {
            name: {
                "models": role.models,
                "mazes": asdict(role.mazes),
                "solve_rates": [rate.value for rate in role.solve_rates],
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
            "claims": self.entries,
            "not_tested": self.left_out,
        }

    def save(self, folder: str | Path) -> Path:
        """Writes report.json and report.html there, and returns the page's path."""
        write_document(make_folder(Path(folder)) / "report.json", self.document())
        write_atomically(page := Path(folder) / "report.html", self.html().encode())
        return page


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
