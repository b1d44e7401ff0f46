"""How the sessions install things. No index but a local one is asked."""

import os
import re
import runpy
import subprocess
import sys
import venv
import zipfile
from importlib.util import find_spec
from types import SimpleNamespace

import pytest

from mazeclaims.models.loading.catalogue import ROOT


@pytest.fixture
def noxfile(monkeypatch):
    nox = SimpleNamespace(options=SimpleNamespace(), session=lambda f: f, Session=None, main=None)
    monkeypatch.setitem(sys.modules, "nox", nox)
    return runpy.run_path(str(ROOT / "noxfile.py"))


def test_pins_are_exact_and_hold_no_url():
    for file in (ROOT / "requirements").glob("*.txt"):
        for line in file.read_text(encoding="utf-8").splitlines():
            assert re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]*)?", line), f"{file.name}: {line}"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs torch's own index")
def test_torch_comes_from_its_own_index_without_its_dependencies(noxfile, tmp_path, monkeypatch):
    """That index spells typing_extensions in a way that pip 23.1 and older reject."""
    name, info = "torch-0.1+cpu-py3-none-any.whl", "torch-0.1+cpu.dist-info"
    (page := tmp_path / "index" / "torch").mkdir(parents=True)
    (page / "index.html").write_text(f'<!DOCTYPE html><a href="{name}">{name}</a>', "utf-8")
    with zipfile.ZipFile(page / name, "w") as wheel:
        wheel.writestr("torch.py", "")
        metadata = "Metadata-Version: 2.1\nName: torch\nVersion: 0.1+cpu\n"
        wheel.writestr(f"{info}/METADATA", f"{metadata}Requires-Dist: typing-extensions\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")
    for variable in ("PIP_FIND_LINKS", "PIP_EXTRA_INDEX_URL", "PIP_CONSTRAINT", "MAZECLAIMS_GPU"):
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.setenv("PIP_CONFIG_FILE", "/dev/null")
    monkeypatch.setenv("PIP_INDEX_URL", (tmp_path / "an index without torch").as_uri())
    venv.create(tmp_path / "env")
    (site,) = (tmp_path / "env/lib").rglob("site-packages")
    (site / "pip").symlink_to(find_spec("pip").submodule_search_locations[0])  # installing is slow
    alternatives = noxfile["torch_install"]("torch==0.1", page.parent.as_uri())
    noxfile["pip_install"](tmp_path / "env/bin/python", alternatives)
    assert list((tmp_path / "env").rglob("torch.py"))


@pytest.mark.skipif(sys.platform == "win32", reason="Wine does not run on Windows")
@pytest.mark.parametrize("failing", ["--headline", "paper/prepare.py", "pytest", "nothing"])
def test_the_windows_session_fails_if_any_step_does(tmp_path, monkeypatch, failing):
    """Wine is played by a script, which fails if one of its arguments is ``failing``."""
    (tmp_path / "wine").write_text(f'#!/bin/sh\ncase " $* " in *" {failing} "*) exit 1; esac\n')
    (tmp_path / "wine").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    main = runpy.run_path(str(ROOT / ".ci/windows.py"))["main"]
    for step in ("install_wine", "install_windows", "copy_checkout"):
        monkeypatch.setitem(main.__globals__, step, lambda: None)
    monkeypatch.setitem(main.__globals__, "CHECKOUT", tmp_path)
    assert main([]) == (failing != "nothing")


def test_each_commit_has_its_own_tenth_and_no_claim_is_passed_over(noxfile):
    claims = [f"topic.{n}" for n in range(41)]
    tenths = [frozenset(noxfile["a_tenth"](claims, f"commit {n}")) for n in range(100)]
    assert {len(tenth) for tenth in tenths} == {5}
    assert len(set(tenths)) == 100
    assert set().union(*tenths) == set(claims)


def test_an_editable_install_is_found_whatever_the_checkouts_name(noxfile, tmp_path, monkeypatch):
    """The C locale is Unix's nearest thing to a Windows code page: it cannot read UTF-8."""
    (source := tmp_path / "Zoë's paper" / "src").mkdir(parents=True)
    venv.create(tmp_path / "env")
    (site,) = (tmp_path / "env").rglob("site-packages")
    (site / "_mazeclaims.pth").write_text(str(source), "utf-8")  # as the install leaves it
    link = noxfile["link_source_in_ascii"]
    monkeypatch.setitem(link.__globals__, "ROOT", source.parent)
    link(tmp_path / "env")
    python = tmp_path / "env" / noxfile["BIN"] / f"python{noxfile['EXE']}"
    show = [python, "-c", "import sys; print(ascii(sys.path[-1]))"]
    printed = subprocess.check_output(show, env=os.environ | {"LC_ALL": "C"}, text=True)
    assert printed.strip() == ascii(str(source))


def test_a_python_newer_than_the_pins_asks_the_windows_launcher(noxfile, monkeypatch):
    def launcher(*command):
        return SimpleNamespace(returncode=0 if "-3.12" in command else 103)

    base_python = noxfile["base_python"]
    monkeypatch.setitem(base_python.__globals__, "sys", SimpleNamespace(version_info=(3, 99)))
    monkeypatch.setitem(base_python.__globals__, "captured", launcher)
    monkeypatch.setattr("shutil.which", {"py": "py.exe"}.get)
    assert base_python() == ["py.exe", "-3.12"]


@pytest.mark.skipif(sys.platform == "win32", reason="the script is for bash")
def test_a_slow_machine_runs_every_check(tmp_path):
    """bash takes its clock from SECONDS. Each program is a stand-in that notes its arguments."""
    for program in ("python3", "git", "chromium", "firefox", "pdflatex", "pdftotext"):
        (tmp_path / program).write_text(f'#!/bin/sh\necho "$@" >> "{tmp_path}/asked"\n')
        (tmp_path / program).chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "SECONDS": "100000"}
    subprocess.run([ROOT / ".ci/run"], env=environment, check=True)
    wanted = "tests whole lint types claims suites browser sabotage arxiv lens peer windows"
    assert set(wanted.split()) <= set((tmp_path / "asked").read_text().split())
