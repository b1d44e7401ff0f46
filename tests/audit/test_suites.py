"""A user's own suite, from its file to its report."""

import json
import re
import shutil
from dataclasses import replace

import pytest

from mazeclaims._util.errors import InputError
from mazeclaims.audit.project import Project
from mazeclaims.audit.staleness.fingerprints import Fingerprints
from mazeclaims.models.loading.catalogue import CLAIMS, find_checkpoint

MINE = 'items = 40\n[roles]\nprim = ["runs/mine-0", "runs/mine-1", "runs/mine-2"]\n'


@pytest.fixture(scope="module")
def ours():
    return Project(CLAIMS)


@pytest.fixture
def suite(tmp_path):
    """Writes a suite beside three runs, in a folder that is not the current one."""
    for seed in range(3):
        shutil.copytree(find_checkpoint("depth-2", seed).parent, tmp_path / f"runs/mine-{seed}")

    def write(text=MINE, encoding="utf-8"):
        (tmp_path / "mine.toml").write_bytes(text.encode(encoding))
        return tmp_path / "mine.toml"

    return write


def test_three_runs_go_through_the_claims_to_a_report(suite, command, tmp_path):
    where = "--suite", suite(), "--out", tmp_path / "out"
    result = command("audit", *where, "-k", "junction.")
    assert result.returncode == 0, result.stderr
    report = json.loads((tmp_path / "out/report.json").read_bytes())
    reading = report["claims"]["junction.prim"]["readings"]["main"]
    assert [seed["values"]["accuracy"][3] for seed in reading["seeds"]] == [40] * 3
    assert report["roles"]["prim"]["models"] == [f"runs/mine-{seed}" for seed in range(3)]
    assert report["not_tested"]["junction.dfs"] == "the suite has no model for the role dfs"
    assert "junction.prim" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert re.search("junction.dfs +the suite has no model", command("report", *where).stdout)
    assert "each seed on its own items: 3 " in command("report", "junction.prim", *where).stdout


def test_a_reading_whose_role_is_missing_is_left_out_with_the_reason(suite, command, tmp_path):
    where = "--suite", suite(), "--out", tmp_path / "out"
    assert command("audit", *where, "-k", "minimal.both", "-n", 0).returncode == 0
    shown = command("report", "minimal.both", *where).stdout
    assert "Readings left out, those on quick: the suite has no model for the role quick." in shown


def test_a_suite_may_leave_out_every_claim_that_it_does_not_list(suite, command, refused, tmp_path):
    listing = 'only = ["junction.prim"]\n' + MINE
    assert command("audit", "--suite", suite(listing), "--out", tmp_path, "-n", 0).returncode == 0
    report = json.loads((tmp_path / "report.json").read_bytes())
    assert report["claims"].keys() == {"junction.prim"}
    assert report["not_tested"]["pair.table"] == "is not among the suite's claims"
    mistyped = suite(listing.replace("junction.prim", "junction.prin"))
    assert "'junction.prin'; did you mean 'junction.prim'" in refused("audit", "--suite", mistyped)


def test_a_claim_is_stale_once_it_is_no_longer_left_out(ours):
    whole, claims = ours.suite(), ours.claims
    partial = replace(whole, only=frozenset({"junction.prim"}))
    before, after = (Fingerprints(ours, each, str) for each in (partial, whole))
    assert before.of(claims["junction.prim"]) == after.of(claims["junction.prim"])
    assert before.of(claims["pair.table"]).changes(after.of(claims["pair.table"])) == ["terms"]


def test_a_suite_never_records_over_a_users_notes(suite, refused, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("Mine.", encoding="utf-8")
    file = suite('ledger = "notes.txt"\n' + MINE)
    assert "move it away" in refused("audit", "--suite", file, "--record")
    assert notes.read_text(encoding="utf-8") == "Mine."


def test_a_suite_of_exact_search_keeps_a_ledger(suite, command):
    where = (
        "--suite",
        suite('ledger = "m.json"\nonly = ["junction.prim"]\nitems = 40\nroles.prim = "bfs"'),
    )
    result = command("audit", *where, "--record")
    assert result.returncode == 0, result.stdout
    assert "No claim is stale" in command("audit", *where, "--stale").stdout


@pytest.mark.parametrize("claim", ["randomnet.accuracy", "knockout.edges", "inversion.acyclic"])
def test_items_caps_every_kind_of_experiment(command, tmp_path, claim):
    options = "--items", 30, "-k", claim, "--out", tmp_path, "-n", 0
    command("audit", "--model", "depth-2", *options)
    readings = json.loads((tmp_path / "report.json").read_bytes())["claims"][claim]["readings"]
    sizes = [v["mean"][3] for r in readings.values() for v in r["values"].values() if v["mean"]]
    assert 0 < max(sizes) <= 30


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(MINE, "utf-8-sig"), (MINE, "utf-16"), (MINE.replace("\n", "\r\n"), "utf-8")],
)
def test_a_suite_reads_the_same_however_it_was_saved(ours, suite, text, encoding):
    found = ours.suite(str(suite(text, encoding)))
    assert (found.items, [model.name for model in found.roles["prim"]][2]) == (40, "runs/mine-2")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("items = 40", r"\[roles\] is empty"),
        ("[roles]", r"\[roles\] is empty"),
        ('[roles]\nprimm = "prim"', "unknown role 'primm'; did you mean"),
        ('[roles]\nprim = "prim"\nitems = 40', "items stands under"),
        ('items = "40"\nroles.prim = "prim"', "items must be"),
        ('items = 3\nroles.prim = "prim"', "at least 20 items"),
        ('format = 3\nroles.prim = "prim"', "in format 3"),
        (f"ledger = '{CLAIMS}/ledger.json'\nroles.prim = 'prim'", "ledger of the suite small"),
        ('roles.prim = "os:getcwd"', "--allow-code"),
        ('expected."*" = "holds"\nroles.prim = "prim"', 'can only be "left out"'),
        ("roles.prim = []", "from 1 to 100 models"),
        ('roles.prim = ["runs/mine-9"]', "mine-9: no such folder"),
        ('roles.prim = ["runs"]', "holds mine-0, mine-1, mine-2; name one"),
        ('roles.prim = ["runs/mine-0", "./runs/mine-0"]', "twice"),
    ],
)
def test_a_faulty_suite_is_refused_with_the_cause(ours, suite, text, cause):
    with pytest.raises(InputError, match=f"mine.toml: .*{cause}"):
        ours.suite(str(suite(text)))


def test_options_that_do_not_go_with_a_suite(suite, refused):
    assert "no such file or shipped suite (small" in refused("audit", "--suite", "tiny")
    assert "exclude each other" in refused("audit", "--suite", suite(), "--model", "bfs")
    assert "--stale needs a ledger" in refused("audit", "--suite", suite(), "--stale")
    mixed = suite('roles.prim = ["runs/mine-0", "stan"]')
    assert "different kinds of maze" in refused("audit", "--suite", mixed)
