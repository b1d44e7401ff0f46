"""A small sample may leave a question open, and never answers it the other way."""

import json

import pytest

import mazeclaims as mc
from mazeclaims.audit.project import Project
from mazeclaims.catalogue import CLAIMS
from mazeclaims.experiments.overview import SEARCHES

FOR = {"replicated", "same direction", "declared deviation", "holds"}
AGAINST = {"not replicated", "result reproduces, interpretation fails", "fails"}
ITEMS = 20, 40, 100
ROLES = "prim", "stan", "terry", "dfs"


@pytest.mark.parametrize("items", ITEMS)
def test_no_verdict_is_the_opposite_of_the_ledgers(command, tmp_path, items):
    """The primary claims, each on the first seed of the model that it is about."""
    suite = tmp_path / "few.toml"
    suite.write_text(f"items = {items}\n[roles]\n" + "".join(f"{m} = '{m}'\n" for m in ROLES))
    result = command("audit", "--suite", suite, "--headline", "--out", tmp_path, "-n", 0)
    assert result.returncode == 0, result.stderr
    found = json.loads((tmp_path / "report.json").read_bytes())["claims"]
    recorded = Project(CLAIMS).default_ledger.results
    assert len(found) == 8
    for name, entry in found.items():
        both = {entry["verdict"], recorded[name].verdict}
        assert not (both & FOR and both & AGAINST), name


@pytest.mark.parametrize("items", ITEMS)
@pytest.mark.parametrize("name", ["depth-2", "ordinary-2", "prim"])
def test_a_model_that_counts_is_never_called_a_search(name, items):
    found = mc.lab.overview(mc.Subject(mc.Mazes(), name, cap=items))
    assert found.likeness.name not in SEARCHES
    assert "search" not in found.likeness.name
    assert found.geometry.needs != "no geometry"
    assert name == "prim" or found.reliance.reads != "routes"


def test_with_enough_items_the_counter_and_the_searcher_are_told_apart():
    counter, searcher = (
        mc.lab.overview(mc.Subject(mc.Mazes(), name, cap=600)) for name in ("depth-2", "searcher")
    )
    assert (counter.likeness.name, counter.reliance.reads) == ("shortcut", "counts")
    assert (searcher.geometry.needs, searcher.reliance.reads) == ("no geometry", "routes")


def test_fewer_items_bound_the_reach_and_never_shorten_it():
    few, many = (mc.lab.reach_curve(mc.Subject(mc.Mazes("dfs"), "stan", n)) for n in (40, 300))
    assert few.interval()[0] <= many.length <= few.interval()[1]
    assert few.edges <= many.edges
