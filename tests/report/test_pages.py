"""What the pages of a report and of a comparison show, and that names stay plain text."""

import json
import re
import shutil
import sys
from base64 import b64decode
from html.parser import HTMLParser

import pytest
import torch

import mazeclaims as mc
from mazeclaims._util.storage import sha256
from mazeclaims.audit.citing.glossary import MEANINGS
from mazeclaims.audit.claim_parser import read_claims
from mazeclaims.audit.results import Discrimination
from mazeclaims.models.loading.catalogue import ROOT, find_checkpoint
from mazeclaims.report.answers import QUESTIONS


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text += text


@pytest.mark.whole
def test_exact_search_through_every_claim(tmp_path):
    ledger, name = (ROOT / "claims/ledger.json").read_bytes(), "<script>\x1b[2J"
    report = mc.audit_model(mc.load("bfs"), mc.Mazes(), name=name, items=100)
    assert sorted([*report.verdicts, *report.left_out]) == sorted(read_claims(ROOT / "claims"))
    assert report.verdicts["junction.prim"] == "same direction"
    assert report.verdicts["relabel.chain-only"] == "replicated"
    assert report.verdicts["minimal.far"] == "holds"
    assert report.entries["relabel.chain-only"]["discrimination"] == "non-discriminating"
    for claim, reason in {
        "probe.self": "needs activations",
        "probe.means": "compares several models",
        "setup.vocabulary": "our set-up",
        "scale.correction": "7x7 mazes",
        "knockout.edges": "inside of a network",
    }.items():
        assert reason in report.left_out[claim]
    assert "\x1b" not in str(report)

    page = Page(report.save(tmp_path / "out").read_text(encoding="utf-8"))
    assert "<script>" in page.text
    assert not {"script", "link", "a"} & {tag for tag, _ in page.tags}
    sources = [attributes["src"] for _, attributes in page.tags if "src" in attributes]
    assert len(sources) > 5
    assert all(source.startswith("data:image/svg+xml") for source in sources)
    assert json.loads((tmp_path / "out/report.json").read_text(encoding="utf-8"))["model"] == name
    assert (ROOT / "claims/ledger.json").read_bytes() == ledger


def test_the_report_opens_with_its_answers_and_draws_the_model_once(command, tmp_path):
    result = command("audit", "--model", "quick", "-k", "inject.", "--items", 60, "-n", 0)
    assert "[0/" in result.stderr
    html = (tmp_path / "mazeclaims-report/report.html").read_text(encoding="utf-8")
    opening = Page(html.partition("<h2>Claims")[0])
    assert all(question in opening.text for question in QUESTIONS)
    assert "geometry?Yes" in opening.text
    assert re.search(r"gets wrong.*wrong: \(.*shortest: \(", opening.text, re.S)
    assert sha256(find_checkpoint("quick")) in html
    assert f"torch {torch.__version__.partition('+')[0]}" in html
    (chart,) = re.findall(r'src="data:image/svg\+xml;base64,([^"]*)', html)
    assert b64decode(chart).count(b'id="axes_') == 1


def test_several_models_stand_side_by_side_and_names_stay_text(command, tmp_path):
    name = "<img src=x> & co" if sys.platform != "win32" else "hers & co"
    shutil.copytree(find_checkpoint("quick").parent, tmp_path / name)
    options = "-k", "knockout.e", "--items", 20, "-n", 0
    result = command("audit", "--model", "bfs", "--model", name, *options)
    assert re.search(r"knockout.edges .*not tested: needs the inside.* nats", result.stdout)
    folder = tmp_path / "mazeclaims-report"
    for file in ("comparison.html", "model-2/report.html"):
        page = Page((folder / file).read_text(encoding="utf-8"))
        assert name in page.text
        assert not [tag for tag, attributes in page.tags if attributes.get("src") == "x"]
    assert json.loads((folder / "model-1/report.json").read_bytes())["model"] == "bfs"


def test_a_comparison_explains_its_claims_and_verdicts(command, tmp_path):
    options = "-k", "relabel.baseline", "--items", 20, "-n", 0
    command("audit", "--model", "bfs", "--model", "depth-2", *options)
    text = Page((tmp_path / "mazeclaims-report/comparison.html").read_text(encoding="utf-8")).text
    assert read_claims(ROOT / "claims")["relabel.baseline"].statement in text
    assert "96.3%" in text  # the source's number
    assert "capped at 20" in text
    assert MEANINGS[Discrimination.NON_DISCRIMINATING] in text
