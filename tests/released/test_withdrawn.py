"""Files that name a claim, a role or a model which an earlier release had, and this one lacks."""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import mazeclaims as mc
from mazeclaims.audit.ledger.file import Ledger
from mazeclaims.audit.project import Project
from mazeclaims.models.loading.catalogue import (
    CLAIMS,
    ROOT,
    WITHDRAWN_MODELS,
    find_checkpoint,
    shipped_models,
)
from mazeclaims.study.withdrawn import WITHDRAWN_CLAIMS
from mazeclaims.training.recipe import load_recipe

ROLES = '[roles]\nprim = "depth-2"\n'
NOTE = "The suite names withdrawn claims (stitch.shared) and roles (wide), which are left out."
FORMAT_1 = f"""items = 20
{ROLES}wide = "wide"
[expected]
"*" = "left out"
"solve.prim" = "holds"
"stitch.shared" = "fails"
"""
FORMAT_2 = f"""format = 2
items = 20
only = ["solve.prim", "stitch.shared"]
{ROLES}wide = "wide"
"""


@pytest.fixture(scope="module")
def ours():
    return Project(CLAIMS)


@pytest.fixture
def suite(tmp_path):
    def write(text):
        (tmp_path / "hers.toml").write_text(text, encoding="utf-8")
        return str(tmp_path / "hers.toml")

    return write


@pytest.mark.parametrize("text", [FORMAT_1, FORMAT_2])
def test_a_suite_keeps_all_that_was_not_withdrawn(ours, suite, text):
    opened = ours.suite(suite(text))
    assert (opened.only, list(opened.roles), opened.items) == ({"solve.prim"}, ["prim"], 20)
    assert "stitch.shared" not in opened.expected
    assert opened.notes == (NOTE,)


def test_a_suite_may_skip_a_withdrawn_claim(ours, suite):
    opened = ours.suite(suite(f'format = 2\nwithout = ["steer.probe", "solve.prim"]\n{ROLES}'))
    assert (opened.only, opened.without) == (None, {"solve.prim"})


def test_a_suite_that_names_nothing_withdrawn_has_no_note(ours, suite):
    assert ours.suite(suite(ROLES)).notes == ()


def test_the_report_says_what_was_left_out(command, suite, tmp_path):
    result = command("audit", "--suite", suite(FORMAT_2), "--out", tmp_path / "out", "-n", 0)
    assert result.returncode == 0, result.stderr
    report = json.loads((tmp_path / "out/report.json").read_bytes())
    assert (list(report["claims"]), report["notes"]) == (["solve.prim"], [NOTE])


def test_a_ledger_keeps_a_withdrawn_result_until_it_is_recorded(command, suite, tmp_path):
    stored = Ledger.read(Path(__file__).with_name("format-3") / "ledger.json")
    path = tmp_path / "ledger.json"
    replace(stored, results={"stitch.shared": stored.results["junction.prim"]}, left_out={}).write(
        path
    )
    arguments = "audit", "--suite", suite(f'ledger = "ledger.json"\n{FORMAT_2}'), "-k", "solve.prim"
    command(*arguments)
    assert list(Ledger.read(path).results) == ["stitch.shared"]
    printed = " ".join(command(*arguments, "--record").stdout.split())
    assert NOTE in printed
    assert "stitch.shared: removed" in printed
    assert list(Ledger.read(path).results) == ["solve.prim"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            f'format = 2\nonly = ["stitch.shared"]\n{ROLES}',
            "claims (stitch.shared), and has nothing",
        ),
        ('[roles]\nwide = "depth-2"', "roles (wide), and has nothing else to measure"),
        (
            '[roles]\nprim = "wide"',
            "no longer shipped; train it with `mazeclaims train wide",
        ),
        (f'format = 2\nonly = ["stitch.shard"]\n{ROLES}', "unknown claim 'stitch.shard'"),
    ],
)
def test_a_suite_that_cannot_be_measured_is_refused_with_the_cause(refused, suite, text, cause):
    assert cause in refused("audit", "--suite", suite(text))


def test_a_folder_may_have_the_name_of_a_withdrawn_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(mc.InputError, match="wide is no longer shipped"):
        mc.load("wide")
    shutil.copytree(find_checkpoint("depth-2").parent, "wide")
    assert mc.load("wide").layers == 2


def test_every_withdrawn_model_can_be_trained_again():
    assert not WITHDRAWN_MODELS & shipped_models().keys()
    assert {load_recipe(name).start for name in WITHDRAWN_MODELS} <= {"", *shipped_models()}


def test_the_supplement_gives_the_outcome_of_each_withdrawn_claim(ours):
    page = (ROOT / "paper/_withdrawn.qmd").read_text(encoding="utf-8")
    listed = re.findall(r"^- `(\S+)`: .* \*\*(?:Held|Failed|Undecided)", page, re.M)
    assert sorted(listed) == sorted(WITHDRAWN_CLAIMS)
    assert not WITHDRAWN_CLAIMS & ours.claims.keys()
