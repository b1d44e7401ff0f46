"""Runs the examples in docs/."""

import json
import re
from xml.etree import ElementTree

from mazeclaims.suites import shipped_suites

from charts.readme import with_results
from mazeclaims.audit.inventory import read_claims
from mazeclaims.audit.ledger import default_ledger
from mazeclaims.catalogue import CLAIMS, ROOT


def examples(page):
    return re.findall(r"```\w+\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.S)


def write_files(page, folder):
    """An example whose first line names a file is added to that file."""
    for example in examples(page):
        if named := re.match(r"(?:#|<!--) (\S+\.\w+)(?: -->)?\n", example):
            with (folder / named[1]).open("a", encoding="utf-8") as file:
                file.write("\n" + example[named.end() :])


def test_the_five_lines_and_how_they_show_in_a_notebook():
    exec(examples("api.md")[0], names := {})
    maze, answer, stream = names["maze"], names["answer"], names["stream"]
    assert answer.correct
    assert stream.shape == (6, 105 + len(maze.path), 64)
    assert re.search(r"percent \(95% interval .*, n = 200\)", repr(names["choices"]))
    for markup in (maze._repr_svg_(), maze.maze()._repr_svg_(), answer._repr_html_()):
        assert "SE" in "".join(ElementTree.fromstring(markup).itertext())


def test_auditing_your_own_model(tmp_path, python):
    write_files("own-models.md", tmp_path)
    (line,) = re.findall(
        r"    mazeclaims (audit .*:make.*)",
        (ROOT / "docs/own-models.md").read_text(encoding="utf-8"),
    )
    result = python("-m", "mazeclaims", *line.split(), "--items", 30, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    report = json.loads((tmp_path / "mazeclaims-report/report.json").read_text(encoding="utf-8"))
    assert len(report["claims"]) + len(report["not_tested"]) == 8
    assert report["claims"]["scramble.gap"]["verdict"] == "inconclusive"


def test_adding_a_claim_through_to_the_paper(project, python):
    def run(*arguments):
        return python(*arguments, source=project / "src", cwd=project)

    write_files("extending.md", project)
    assert "stale claims: backwards.accuracy (never recorded)" in run("paper/prepare.py").stderr
    for suite in shipped_suites(CLAIMS):
        recorded = run("-m", "pytest", "claims", "--suite", suite, "--record", "--stale", "-n", 0)
        outcome = "1 skipped" if suite == "large" else "1 passed"
        assert outcome in recorded.stdout, recorded.stdout
    assert run("-m", "mazeclaims.report", project).stderr == run("paper/prepare.py").stderr == ""
    texts = json.loads((project / "paper/_generated/numbers.json").read_text(encoding="utf-8"))[
        "texts"
    ]
    assert float(texts["claim backwards.accuracy"]["text"].rstrip("%")) > 75


def test_the_readmes_results_are_the_ledgers():
    written = with_results(ROOT, read_claims(CLAIMS), default_ledger(CLAIMS).results)
    assert (ROOT / "README.md").read_text(encoding="utf-8") == written
