"""The audit's handling of the ledger, on a toy project of two claims."""

import json
import re
import shutil

import pytest
from mazeclaims.audit.inputs import Fingerprints, installed_libraries
from mazeclaims.suites import DEFAULT, read_suite

from mazeclaims.audit.inventory import read_claims, read_protocols, roles
from mazeclaims.audit.ledger import Ledger, shipped_ledgers
from mazeclaims.audit.runner import read_tests
from mazeclaims.catalogue import CLAIMS
from mazeclaims.errors import InputError

SOURCE = """
["toy.high"]
experiment = "toy"
statement = "The rate is high."
models = ["m"]
figures = { rate = 80 }
primary = true

["toy.other"]
experiment = "toy"
statement = "So is the other."
models = ["m"]
"""
TESTS = """
import os
import numpy as np
from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.stats import rate

def high():
    share = rate(np.arange(500) < int(os.environ["RIGHT"]))
    return Finding({"rate": share}, [share > 50])

@claim("toy.high", Verdict.REPLICATED, Discrimination.NOT_APPLICABLE, controls=None)
def test_first(models): return high()

@claim("toy.other", Verdict.SAME_DIRECTION, Discrimination.NOT_APPLICABLE, controls=None)
def test_second(models): return high()
"""
OTHER_SUITE = """
ledger = "../wide.json"
roles.m = "bfs"
expected = { "toy.high" = "not replicated", "toy.other" = "not replicated" }
"""
PLUGIN = "-p", "mazeclaims.plugin", "--import-mode=importlib", "--assert=plain"


class Toy:
    """``right`` stands for whatever moves a value without changing a fingerprint."""

    def __init__(self, root, monkeypatch, capsys):
        self.folder, self.monkeypatch, self.capsys = root / "claims", monkeypatch, capsys
        self.ledger = self.folder / "ledger.json"
        files = {
            "claims/source.toml": SOURCE,
            "claims/test_toy.py": TESTS,
            "claims/pytest.ini": "",
            "claims/suites/small.toml": 'ledger = "../ledger.json"\ncontrols = "all"\n'
            'roles.m = "bfs"',
            "requirements/project.txt": "\n".join(map("==".join, installed_libraries().items())),
        }
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, encoding="utf-8")

    def __call__(self, *arguments, right=400, cache=False):
        self.monkeypatch.setenv("RIGHT", str(right))
        self.capsys.readouterr()
        code = pytest.main([str(self.folder), *PLUGIN, *arguments, *["--no-cache"][cache:]])
        return code, "".join(self.capsys.readouterr())

    def edit(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        (self.folder / name).write_text(text.replace(old, new), encoding="utf-8")

    def stale(self):
        suite = read_suite("small", self.folder, ["m"])
        now = Fingerprints(self.folder, suite, installed_libraries())
        return Ledger.read(self.ledger).stale(read_claims(self.folder), now)


@pytest.fixture
def audit(tmp_path, monkeypatch, capsys):
    toy = Toy(tmp_path, monkeypatch, capsys)
    assert "is missing; run" in toy()[1]
    assert toy("--record")[0] == 0
    return toy


def test_an_unchanged_tree_is_green_and_writes_nothing(audit):
    before = audit.ledger.stat().st_mtime_ns
    code, output = audit(cache=True)
    assert code == 0
    assert re.search(r"toy.high +80% +80.0% \[76.3, 83.3\] +replicated", output)
    assert "2 of these had unchanged inputs" in audit(cache=True)[1]
    assert "unchanged inputs" not in audit()[1]
    assert audit(right=402)[0] == 0  # a few flipped answers are rounding, not drift
    assert audit.ledger.stat().st_mtime_ns == before


@pytest.mark.parametrize(
    "damage", [lambda text: "{}", lambda text: "[", lambda text: text.replace("80.0", "81.0")]
)
def test_a_damaged_result_in_the_cache_is_measured_again(audit, damage):
    audit(cache=True)
    files = list((audit.folder / ".pytest_cache/d/audit").glob("*.json"))
    assert len(files) == 2
    for file in files:
        file.write_text(damage(file.read_text(encoding="utf-8")), encoding="utf-8")
    code, output = audit(cache=True)
    assert code == 0
    assert "unchanged inputs" not in output


def test_drift_fails_until_it_is_recorded(audit):
    before = audit.ledger.read_bytes()
    code, output = audit(right=405)
    assert code == 1
    assert "drifted" in output
    assert audit.ledger.read_bytes() == before
    code, output = audit("--record", right=405)
    assert code == 0
    assert re.search(r"rate was 80 .*, is 81 ", output)
    assert audit(right=405)[0] == 0


def test_another_suite_keeps_its_own_ledger_and_its_advice_names_it(audit):
    before = audit.ledger.read_bytes()
    (audit.folder / "suites/wide.toml").write_text(OTHER_SUITE, encoding="utf-8")
    assert "-- --suite wide --record`" in audit("--suite=wide")[1]
    assert "expects 'not replicated'" in audit("--suite=wide", "--record")[1]
    assert audit("--suite=wide", "--record", right=100)[0] == 0
    assert audit("--suite=wide", right=100)[0] == 0
    assert audit.ledger.read_bytes() == before

    audit.edit("source.toml", "So is", "And so is")
    claims = read_claims(audit.folder)
    advice = {"small": "claims -- --stale`", "wide": "claims -- --suite wide --stale`"}
    for suite, ledger in shipped_ledgers(audit.folder):
        with pytest.raises(InputError, match=f"toy.other .*{advice.pop(suite.name)}"):
            ledger.verify(claims, Fingerprints(audit.folder, suite, installed_libraries()))
    assert not advice


def test_recording_cannot_turn_a_reversed_finding_green(audit):
    before = audit.ledger.read_bytes()
    code, output = audit("--record", right=100)
    assert code == 1
    assert "is 'not replicated', but the test expects 'replicated'" in output
    assert audit.ledger.read_bytes() == before


def test_a_comment_or_an_unrelated_file_makes_nothing_stale(audit):
    audit.edit("test_toy.py", "def high():", 'UNUSED = 1\n\ndef high():  # a remark\n    "More."')
    audit.edit("source.toml", "primary = true", 'primary = true\ncaveat = "Mind this."')
    (audit.folder / "notes.txt").touch()
    assert audit.stale() == {}
    code, output = audit("--stale")
    assert code == 0
    assert "No claim is stale" in output


@pytest.mark.parametrize(
    ("file", "old", "new", "stale"),
    [
        ("test_toy.py", "first(models): return", "first(models): 1 + 1; return", "high: code"),
        ("test_toy.py", "share > 50", "share > 51", "high other: code"),
        ("source.toml", "So is the other", "The other is not", "other: terms"),
        ("source.toml", "rate = 80", "rate = 80.5", "high: terms"),
        ("suites/small.toml", "roles.m", "items = 900\nroles.m", "high other: stimuli"),
    ],
)
def test_an_edit_costs_just_the_claims_that_it_touches(audit, file, old, new, stale):
    names, cause = stale.split(": ")
    audit.edit(file, old, new)
    assert audit.stale() == {f"toy.{name}": f"{cause} changed" for name in names.split()}
    code, output = audit("--stale")
    assert code == 0
    assert f"{len(names.split())} passed" in output
    assert audit.stale() == {}


def test_only_a_green_run_of_every_seed_and_control_renews_a_fingerprint(audit):
    audit.edit("test_toy.py", "share > 50", "share > 51")
    partial = [["--headline"], ["--first-seed"], ["--fresh-seed", "1"], ["--read-only"]]
    assert [audit(*arguments)[0] for arguments in partial] == [0] * 4
    assert all(audit("--record", *arguments)[0] != 0 for arguments in partial)
    assert audit(right=450)[0] == 1
    assert list(audit.stale()) == ["toy.high", "toy.other"]
    assert "fingerprints were renewed" in audit("-k", "toy.high")[1]
    assert list(audit.stale()) == ["toy.other"]


def test_results_from_other_libraries_than_the_pinned_ones_are_stale(audit):
    audit.edit("../requirements/project.txt", "scipy==", "scipy==99.")
    assert "2 passed" in audit("--stale")[1]


def test_a_filtered_record_leaves_the_other_claims_as_they_were(audit):
    before = Ledger.read(audit.ledger).results
    assert audit("--record", "-k", "toy.high", right=410)[0] == 0
    after = Ledger.read(audit.ledger).results
    assert after["toy.other"] == before["toy.other"]
    assert after["toy.high"].primary.values["rate"].mean.value == 82


@pytest.mark.parametrize("arguments", [["--headline"], ["-k", "toy.high"]])
def test_selection(audit, arguments):
    assert "1 passed, 1 deselected" in audit(*arguments)[1]


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--stale"],
        ["--record", "-k", "toy.other"],
        ["--record", "--stale"],
        ["--record", "--deselect", "test_toy.py::test_first"],
    ],
)
def test_a_ledger_edited_by_hand_is_never_resealed(audit, arguments):
    ledger = json.loads(audit.ledger.read_bytes())
    ledger["claims"]["toy.high"]["readings"]["main"]["values"]["rate"]["mean"][0] += 0.1
    audit.ledger.write_text(edited := json.dumps(ledger), encoding="utf-8")
    code, output = audit(*arguments)
    assert code != 0
    assert re.search("edited by hand|not every claim ran", output)
    assert audit.ledger.read_text(encoding="utf-8") == edited


def test_a_second_suite_has_its_own_ledger_and_expected_verdicts(audit):
    shutil.copy(audit.folder / "suites/small.toml", audit.folder / "suites/weak.toml")
    expected = 'expected = { "toy.high" = "not replicated", "toy.other" = "not replicated" }'
    audit.edit("suites/weak.toml", '"../ledger.json"', f'"weak.json"\n{expected}')
    before = audit.ledger.read_bytes()
    assert audit("--suite", "weak", "--record")[0] == 1
    assert audit("--suite", "weak", "--record", right=100)[0] == 0
    assert audit("--suite", "weak", right=100)[0] == 0
    assert audit.ledger.read_bytes() == before


def test_a_users_suite_gets_a_report_and_no_failures(audit, tmp_path):
    (tmp_path / "mine.toml").write_text('roles.m = "bfs"', encoding="utf-8")
    options = f"--suite={tmp_path / 'mine.toml'}", f"--out={tmp_path / 'out'}"
    assert audit(*options, right=100)[0] == 0
    report = json.loads((tmp_path / "out/report.json").read_bytes())
    assert report["claims"]["toy.high"]["verdict"] == "not replicated"
    assert (tmp_path / "out/report.html").exists()


def test_fresh_stimuli_may_differ_by_sampling_error_only(audit):
    assert audit("--fresh-seed", "1", right=420)[0] == 0
    code, output = audit("--fresh-seed", "1", right=460)
    assert code == 1
    assert "beyond sampling error" in output


def test_every_claim_of_the_inventory_has_one_test_and_a_protocol():
    claims = read_claims(CLAIMS)
    code = "".join(path.read_text(encoding="utf-8") for path in CLAIMS.glob("test_*.py"))
    assert sorted(re.findall(r'@claim\(\s*"([^"]+)"', code)) == sorted(claims)
    assert read_tests(CLAIMS).keys() == claims.keys()
    every_role = roles(claims.values())
    assert read_suite(DEFAULT, CLAIMS, every_role).roles.keys() == set(every_role)
    assert {claim.experiment for claim in claims.values()} == read_protocols(CLAIMS).keys()
    assert sum(claim.primary for claim in claims.values()) == 8
