"""Which of the real claims an edit makes stale, and what empties the cache of answers."""

import json
import shutil
from dataclasses import replace

import pytest

from mazeclaims.codehash import CodeHasher, Definition
from mazeclaims.models import opening
from mazeclaims.models.players import find_players

FINGERPRINTS = """
import json
from mazeclaims.audit.inputs import Fingerprints, pinned_libraries
from mazeclaims.audit.inventory import read_claims, roles
from mazeclaims.catalogue import CLAIMS, ROOT
from mazeclaims.models.opening import _answering
from mazeclaims.suites import read_suite
claims = read_claims(CLAIMS)
now = Fingerprints(CLAIMS, read_suite("small", CLAIMS, roles(claims.values())), pinned_libraries(ROOT))
print(json.dumps({"answers": _answering("cpu")} | {n: repr(now.of(c)) for n, c in claims.items()}))
"""  # noqa: E501


@pytest.fixture
def changed_by(project, python):
    """The claims, and "answers" for the cache, whose key an edit of the project changes."""

    def keys():
        result = python("-c", FINGERPRINTS, source=project / "src")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def run(*edits):
        before = keys()
        for name, old, new in edits:
            content = (project / name).read_bytes()
            assert old.encode() in content
            (project / name).write_bytes(content.replace(old.encode(), new.encode(), 1))
        return {name for name, key in keys().items() if key != before[name]}

    return run


def test_comments_docstrings_and_unrelated_code_change_nothing(changed_by):
    assert not changed_by(
        ("claims/test_relabel.py", "@claim", "# A remark.\n@claim"),
        ("src/mazeclaims/experiments/pair.py", "Does success", "Would success"),
        ("src/mazeclaims/nn/native/kernels.cpp", "#include", "// A remark.\n#include"),
        ("src/mazeclaims/cli/solve.py", "import json", "import json, os"),
        ("src/mazeclaims/training/muon.py", "import torch", "import torch\nNEW = 1"),
    )


def test_an_experiment_reaches_its_own_claims(changed_by):
    stale = changed_by(("src/mazeclaims/experiments/knockout.py", "CHAIN = 5", "CHAIN = 4"))
    assert stale == {"knockout.target-first", "mechanism.hop-per-layer"}


@pytest.mark.parametrize(
    "edit",
    [
        ("src/mazeclaims/nn/transformer.py", "EPS = 1e-5", "EPS = 1e-6"),
        ("src/mazeclaims/nn/native/kernels.cpp", "#include", "#define NEW\n#include"),
    ],
)
def test_the_networks_code_reaches_the_claims_and_the_cached_answers(changed_by, edit):
    assert {"answers", "junction.prim", "probe.means"} <= changed_by(edit)


def test_a_checkpoint_reaches_the_claims_that_name_its_role(changed_by):
    stale = changed_by(("data/wide-1/model.safetensors", "mazeclaims", "MAZECLAIMS"))
    assert {"size.flips", "solve.variants"} <= stale
    assert "junction.prim" not in stale


def test_cached_answers_belong_to_one_torch_one_device_and_one_set_of_weights(
    monkeypatch, tmp_path
):
    first, second, _ = find_players("prim", tmp_path)

    def database(model=first):
        opening._answering.cache_clear()
        return opening.solver(model, tmp_path).path

    paths = [database(), database(second)]
    with monkeypatch.context() as patch:
        patch.setattr(opening, "version", lambda _: "99.0")
        paths.append(database())
        paths.append(database(replace(first, device="meta")))
    assert len(set(paths)) == 4
    assert database() == paths[0]


def test_a_copy_of_a_file_elsewhere_has_the_same_hash(tmp_path):
    (here := tmp_path / "here").mkdir()
    (here / "a.py").write_bytes(b"def f():\n    return f'{g()} x'\n\ndef g():\n    return 1\n")
    there = shutil.copytree(here, tmp_path / "there")
    (there / "a.py").write_bytes((here / "a.py").read_bytes().replace(b"\n", b"\r\n"))
    first, second = (CodeHasher().hash([Definition(f / "a.py", "f")]) for f in (here, there))
    assert first == second
