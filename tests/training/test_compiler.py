import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from mazeclaims._util.caches import cache_folder
from mazeclaims.nn import compiler, kernels
from mazeclaims.nn.compiler import load_library
from mazeclaims.training import recipe

pytestmark = pytest.mark.skipif(
    sys.platform == "win32" or not shutil.which("c++"), reason="the kernels cannot be built here"
)


@pytest.fixture
def answer(tmp_path, monkeypatch):
    """Calls a small library, which adds a header's number to an option's."""
    monkeypatch.setenv("MAZECLAIMS_CACHE", str(tmp_path / "cache"))
    sources = [tmp_path / "a.cpp", tmp_path / "a.h"]
    sources[0].write_text('#include "a.h"\nextern "C" int answer() { return BASE + MORE; }')
    sources[1].write_text("#define BASE 40")
    return lambda more=2: load_library(sources, [f"-DMORE={more}"]).answer()


@pytest.fixture
def builds(monkeypatch):
    calls, build = [], compiler._build
    monkeypatch.setattr(compiler, "_build", lambda *given: calls.append(build(*given)))
    return calls


def use_compiler(monkeypatch, folder, script):
    (folder / "cxx").write_text(script)
    monkeypatch.setenv("CXX", f"sh '{folder / 'cxx'}'")


def test_a_library_is_built_again_only_for_other_sources_or_options(answer, builds, tmp_path):
    assert (answer(), answer(), len(builds)) == (42, 42, 1)
    assert answer(more=3) == 43
    (tmp_path / "a.h").write_text("#define BASE 50")
    assert answer() == 52


def test_another_cpu_gets_its_own_library(answer, builds, tmp_path, monkeypatch):
    for feature in ("OLD", "NEW", "OLD"):
        use_compiler(monkeypatch, tmp_path, f'exec c++ -D{feature} "$@"')
        assert answer() == 42
    assert len(builds) == 2


def test_another_c_library_gets_its_own_library(answer, builds, tmp_path, monkeypatch):
    """The mock system's standard header states a version, as the real ones do."""
    (headers := tmp_path / "include").mkdir()
    monkeypatch.setenv("CPLUS_INCLUDE_PATH", str(headers))
    for version in (36, 39, 36):
        (headers / "cstddef").write_text(f"#define LIBC_MINOR {version}")
        assert answer() == 42
    assert len(builds) == 2


def test_the_compilers_path_may_have_a_space_and_an_accent(answer, tmp_path, monkeypatch):
    (program := tmp_path / "Zoë's tools" / "c++").parent.mkdir()
    program.write_text('#!/bin/sh\nexec c++ "$@"')
    program.chmod(0o755)
    monkeypatch.setenv("CXX", str(program))
    assert answer() == 42


@pytest.mark.parametrize("damage", [lambda _: b"", lambda b: b[:-9], lambda b: b[:99] + b[100:]])
def test_a_damaged_library_is_replaced(answer, builds, damage):
    answer()
    (kept,) = (cache_folder() / "kernels").iterdir()
    kept.write_bytes(damage(kept.read_bytes()))
    assert (answer(), answer(), len(builds)) == (42, 42, 2)


@pytest.mark.parametrize("blocked", ["cache", "cache/kernels"])
def test_a_cache_that_cannot_be_written_costs_only_time(answer, builds, tmp_path, blocked):
    (tmp_path / blocked).parent.mkdir(exist_ok=True)
    (tmp_path / blocked).touch()
    assert (answer(), answer(), len(builds)) == (42, 42, 2)


def test_builders_may_race(answer):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answer, [2] * 4)) == [42] * 4
    assert answer() == 42
    assert len(list((cache_folder() / "kernels").iterdir())) == 1


GCC_11 = """cat >&2 <<END
In file included from attention.h:3,
vectors.h:46:10: error: '__builtin_shufflevector' was not declared in this scope
END
exit 1"""


@pytest.mark.parametrize(
    ("script", "cause"),
    [("exit 3", "exit status 3"), (GCC_11, "'__builtin_shufflevector' was not declared")],
)
def test_the_note_names_why_the_kernels_were_not_built(
    tmp_path, monkeypatch, caplog, script, cause
):
    use_compiler(monkeypatch, tmp_path, script)
    assert kernels._compile.__wrapped__("training", 16, torch.float32) is None
    assert f"GCC 12 or later, or Clang: sh '{tmp_path / 'cxx'}' failed ({cause}" in caplog.text


def test_hidden_files_are_neither_sources_nor_recipes(tmp_path, monkeypatch):
    monkeypatch.setattr(kernels, "__file__", str(tmp_path / "nn" / "kernels.py"))
    monkeypatch.setattr(recipe, "SHIPPED", tmp_path)
    (tmp_path / "nn" / "native").mkdir(parents=True)
    (tmp_path / "nn" / "native" / "x.h").write_text("real")
    for name in ("nn/native/._x.h", "nn/native/.DS_Store", "nn/._x.py", "._x.toml", "x.toml"):
        (tmp_path / name).write_text("stray")
    assert [source.name for source in kernels._sources()] == ["x.h"]
    assert recipe.shipped_recipes() == ["x"]
