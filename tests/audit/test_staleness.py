"""Which of the real claims an edit makes stale, and what empties the cache of answers."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from mazeclaims._util import caches
from mazeclaims.mazes.samples import Mazes
from mazeclaims.models.loading import for_audit
from mazeclaims.models.loading.find import find_models
from mazeclaims.solvers import cached
from mazeclaims.solvers.cached import Cached
from mazeclaims.solvers.reference import BFS

CODE = "src/mazeclaims"
EDITS = {
    "remarks and unrelated code": [
        ("claims/test_relabel.py", "@claim", "# A remark.\n@claim"),
        (f"{CODE}/experiments/behaviour/pair.py", "Does success", "Would success"),
        (f"{CODE}/nn/native/inference.cpp", "#include", "// A remark.\n#include"),
        (f"{CODE}/nn/native/.DS_Store", "", "\0\1"),
        (f"{CODE}/nn/native/._rows.h", "", "\0\1"),
        ("claims/suites/._small.toml", "", "\0\1"),
        (f"{CODE}/cli/solve.py", "import json", "import json, os"),
        (f"{CODE}/report/report.py", "FORMAT =", "NEW = 1\nFORMAT ="),
        (f"{CODE}/models/backends/hugging_face.py", "import torch", "import torch\nNEW = 1"),
    ],
    "the trainer": [
        (f"{CODE}/training/muon.py", "import torch", "import torch\nNEW = 1"),
        (
            f"{CODE}/training/recipe.py",
            "    steps: int\n    model",
            "    steps: int\n    new: int\n    model",
        ),
    ],
    "an experiment": [
        (f"{CODE}/experiments/behaviour/inversion.py", "\nfrom ", "\nimport os\nfrom ")
    ],
    "the network": [(f"{CODE}/nn/transformer.py", "EPS = 1e-5", "EPS = 1e-6")],
    "the kernels": [(f"{CODE}/nn/native/inference.cpp", "#include", "#define NEW\n#include")],
    "a checkpoint": [("data/rope-1/model.safetensors", "mazeclaims", "MAZECLAIMS")],
    "the items": [("claims/suites/small.toml", "controls =", "items = 900\ncontrols =")],
}


@pytest.fixture
def stale_after(project, python):
    def run(argument):
        script = Path(__file__).with_name("stale_after_edits.py")
        result = python("-B", script, argument, source=project / "src", cwd=project)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return run


@pytest.mark.whole
def test_an_edit_of_any_module_that_a_claim_ran_makes_it_stale(stale_after):
    still_fresh = stale_after("loaded")
    assert {
        "estimators.py",
        "verdicts.py",
        "session.py",
        "controls.py",
        "kernels.py",
    } < still_fresh.keys()
    assert {"test_relabel.py", "probe.py", "__init__.py"} < still_fresh.keys()
    assert not {module: claims for module, claims in still_fresh.items() if claims}


def test_an_edit_reaches_no_further_than_it_must(stale_after):
    stale = {title: set(names) for title, names in stale_after(json.dumps(EDITS)).items()}
    assert not stale["remarks and unrelated code"]
    assert not stale["the trainer"]
    assert "inversion.cyclic" in stale["an experiment"]
    assert not {"answers", "junction.prim"} & stale["an experiment"]
    for title in ("the network", "the kernels"):
        assert {"answers", "junction.prim", "probe.means"} <= stale[title]
    assert {"architecture.inject-sign", "solve.variants"} <= stale["a checkpoint"]
    assert "junction.prim" not in stale["a checkpoint"]
    assert "junction.prim" in stale["the items"]


def test_cached_answers_belong_to_one_torch_one_device_and_one_set_of_weights(
    monkeypatch, tmp_path
):
    first, second, *_ = find_models("prim", tmp_path)
    assert not for_audit.solver(first, tmp_path).stores_all
    monkeypatch.setattr(for_audit, "MIN_PARAMETERS_TO_STORE", 0)
    assert for_audit.solver(first, tmp_path).stores_all

    def database(model=first):
        for_audit._environment_key.cache_clear()
        return for_audit.solver(model, tmp_path).store.path

    paths = [database(), database(second)]
    with monkeypatch.context() as patch:
        patch.setattr(for_audit, "version", lambda _: "99.0")
        paths.append(database())
        paths.append(database(replace(first, device="meta")))
    assert len(set(paths)) == 4
    assert database() == paths[0]


def test_a_busy_cache_is_left_alone_and_a_damaged_one_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(cached, "WAIT_SECONDS", 0)
    path, prompts = tmp_path / "answers.sqlite", Mazes().take(3)
    solver = Cached(BFS(), cached.AnswerStore(path))
    answers = solver.log_probs(prompts)
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        caches.forget()
        assert (solver.log_probs(prompts) == answers).all()
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT count(*) FROM answers").fetchone() == (3,)
    path.write_bytes(b"no database" * 100)
    caches.forget()
    assert (solver.log_probs(prompts) == answers).all()
    assert path.read_bytes().startswith(b"SQLite")
