"""The README's results, which stand between two markers and come from the ledger."""

from mazeclaims.audit.citing.tables import claim_rows
from mazeclaims.audit.project import Project
from mazeclaims.errors import InputError
from mazeclaims.storage import read_text

START, END = "<!-- Written by `nox -s figures`. -->", "<!-- End of the written part. -->"
HEADINGS = (
    "Primary claim",
    "Source",
    "Ours [95% interval]",
    "By seed",
    "BFS",
    "Verdict",
    "As evidence",
)


def with_results(project: Project) -> str:
    root, claims, results = project.folder.parent, project.claims, project.default_ledger.results
    before, _, rest = read_text(root / "README.md").partition(START)
    _, found, after = rest.partition(END)
    if not found:
        raise InputError(f"README.md lacks the markers {START} and {END}")
    rows: list[tuple[str, ...]] = [HEADINGS, ("---",) * len(HEADINGS)]
    primary = {name: claim for name, claim in claims.items() if claim.primary}
    for name, *cells in claim_rows(primary, results, project.settings.shown_control)[1:]:
        rows.append((f"`{name}`: {claims[name].statement}", *cells))
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return f"{before}{START}\n\n{table}\n\n{END}{after}"
