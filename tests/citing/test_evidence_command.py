"""`mazeclaims evidence` fails whenever what it measures is not what the ledger has."""

import json
import sys

import pytest

from mazeclaims.cli import main

# The environment stands for any input that changes a value and escapes the fingerprint.
CLAIM = '''"""Five runs."""

import json
import os

from mazeclaims import stats
from mazeclaims.audit.claiming import Finding, Verdict, claim


@claim("runs", Verdict.HOLDS, ours=True)
def test_runs():
    """The runs score well."""
    recipes = json.loads(os.environ["VALUES"])
    values = {key: getattr(stats, how)(*given) for key, (how, *given) in recipes.items()}
    return Finding(values, direction=[values["score"] > 0])
'''
RECORDED = {
    "score": ("mean", [0.96, 0.95, 0.97, 0.96, 0.96], "number"),
    "small": ("mean", [0.0009, 0.0011] * 500, "number"),
    "passed": ("rate", [1] * 32 + [0] * 8),
    "third": ("exact", 1 / 3, "number"),
    "undefined": ("exact", float("nan"), "number"),
}


@pytest.fixture(scope="module")
def claims(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("plain") / "claims").mkdir()
    (folder / "test_runs.py").write_text(CLAIM, encoding="utf-8")
    (folder / "pytest.ini").write_text("[pytest]", encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VALUES", json.dumps(RECORDED))
        assert main(["audit", "--claims", str(folder), "--record", "--no-cache"]) == 0
    return folder


@pytest.fixture
def evidence(claims, command, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))  # to which the command adds the project

    def run(changes):
        values = {key: recipe for key, recipe in (RECORDED | changes).items() if recipe}
        monkeypatch.setenv("VALUES", json.dumps(values))
        result = command("evidence", "--claims", claims, "runs")
        return result.returncode, " ".join(result.stdout.split())

    return run


def test_unchanged_values_pass(evidence):
    status, words = evidence({})
    assert status == 0, words
    assert "main/passed: 40 rows give 80%; the ledger has 80%" in words


@pytest.mark.parametrize(
    ("key", "recipe", "said"),
    [
        ("score", ("mean", [0.61, 0.60, 0.62, 0.61, 0.61], "number"), "it is now 0.61"),
        ("score", ("mean", [0.96, 0.86, 1.06, 0.96, 0.96], "number"), "it is now 0.96"),
        ("small", ("mean", [0.0029, 0.0031] * 500, "number"), "it is now 0.003"),
        ("passed", ("rate", [1] * 32 + [0] * 11), "it is now 74% ["),
        ("passed", ("rate", [1] * 36 + [0] * 9), "it is now 80% ["),
        ("third", ("exact", 0.334, "number"), "it is now 0.334; the ledger has 0.3333"),
        ("third", ("exact", float("nan"), "number"), "it is now undefined"),
        ("third", ("exact", 1 / 3, "bits"), "its unit is now 'bits'"),
        ("third", None, "the ledger has it, but it is no longer measured"),
        ("undefined", ("exact", 1, "number"), "it is now 1; the ledger has undefined"),
        ("new", ("exact", 1, "number"), "the ledger has no such value"),
    ],
)
def test_any_difference_fails_and_is_named(evidence, key, recipe, said):
    status, words = evidence({key: recipe})
    assert status == 1
    assert f"main/{key}: {said}" in words
    assert words.count("THEY DIFFER") == 1


def test_inside_a_paper_its_own_claims_are_the_default(claims, command, monkeypatch):
    monkeypatch.chdir(claims.parent)
    assert "The runs score well" in command("report", "runs").stdout
    monkeypatch.chdir(claims)
    assert "junction.prim" in command("report", "junction.prim").stdout
