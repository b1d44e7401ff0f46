import gc
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from mazeclaims.audit.ledger.file import Ledger
from mazeclaims.cli import main

ROOT = Path(__file__).parents[1]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    max_examples=40,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Hides the imported libraries from the garbage collector, which would keep visiting them."""
    gc.freeze()
    gc.set_threshold(50_000, 20, 20)


@pytest.fixture(autouse=True, scope="session")
def own_cache(tmp_path_factory):
    """Keeps tests and their fixtures out of the user's cache. One run shares compiled kernels."""
    base = tmp_path_factory.getbasetemp()
    run = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MAZECLAIMS_CACHE", str(run / "cache"))
        yield


@pytest.fixture(autouse=True, scope="session")
def our_ledgers_are_read_once():
    """Each audit of a model reads them, and no test changes them. Other ledgers are read afresh."""
    read, read_once = Ledger.read, cache(Ledger.read)

    def read_ours_once(path, *arguments):
        return (read_once if path.parent == ROOT / "claims" else read)(path, *arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Ledger, "read", read_ours_once)
        yield


def pytest_runtest_teardown():
    """Training leaves its thread treating denormal floats as zero, which Hypothesis refuses."""
    if sys.float_info.min / 2 == 0:
        sys.modules["torch"].set_flush_denormal(False)


@pytest.fixture
def command(capsys):
    """Runs `mazeclaims` in this process."""

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return subprocess.CompletedProcess(arguments, code, *capsys.readouterr())

    return run


@pytest.fixture
def refused(command):
    """Runs `mazeclaims`, expects a one-line error, and returns it."""

    def run(*arguments):
        result = command(*arguments)
        assert result.returncode == 1
        assert result.stderr.count("\n") == 1
        return result.stderr

    return run


@pytest.fixture
def project(tmp_path):
    """A scratch copy of the project, in a folder whose name has a space and an accent."""
    copy = tmp_path / "my réplica"
    ignore = shutil.ignore_patterns(".pytest_cache", "_build", "_generated", ".quarto")
    for name in ("src", "claims", "data", "paper", "requirements", "starter"):
        shutil.copytree(ROOT / name, copy / name, ignore=ignore)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture
def quarto():
    found = os.environ.get("QUARTO") or shutil.which("quarto")
    return found or pytest.skip("needs Quarto, which `nox -s tests` installs")


@pytest.fixture
def render(quarto):
    """Renders the paper of a project."""

    def run(project, *arguments):
        command = [quarto, "render", "paper/", *arguments]
        return subprocess.run(command, cwd=project, capture_output=True, encoding="utf-8")

    return run


@pytest.fixture
def python(monkeypatch):
    """Runs Python in a new process. With ``source``, on that copy of the package."""

    def run(*arguments, source=None, **options):
        if source:
            monkeypatch.setenv("PYTHONPATH", str(source))
        words = [sys.executable, *map(str, arguments)]
        return subprocess.run(words, capture_output=True, text=True, **options)

    return run
