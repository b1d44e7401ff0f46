"""A toy paper of two claims, which has nothing to do with mazes."""

import pytest

from mazeclaims.audit.project import Project
from mazeclaims.audit.staleness import libraries
from mazeclaims.audit.staleness.fingerprints import Fingerprints, required_versions

TESTS = '''
"""A rate over 500 items."""

import os
import numpy as np
from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.stats import rate

def high():
    share = rate(np.arange(500) < int(os.environ["RIGHT"]))
    return Finding({"rate": share}, [share > 50])

@claim("toy.high", Verdict.REPLICATED, source={"rate": 80}, tolerance={"points": 5}, primary=True)
def test_first():
    """The rate is high."""
    return high()

@claim("toy.other", Verdict.SAME_DIRECTION)
def test_second():
    """So is the other."""
    return high()
'''
SETTINGS = """
[pytest]
addopts = -p mazeclaims.audit.plugin -p no:xdist --assert=plain
[claims]
pins = ../pins.txt
pure = yes
"""


class Toy:
    """``right`` stands for whatever moves a value without changing a fingerprint.

    The toy calls itself pure, so that most tests find its results in the cache.
    """

    def __init__(self, root, caches, monkeypatch, capsys):
        self.root, self.caches, self.monkeypatch, self.capsys = root, caches, monkeypatch, capsys
        self.folder, self.ledger = root / "claims", root / "claims/ledger.json"
        pinned = "numpy", "scipy", "platformdirs"
        self.write("../pins.txt", "\n".join(f"{n}=={libraries.installed(n)}" for n in pinned))
        self.write("test_toy.py", TESTS)
        self.write("pytest.ini", SETTINGS)

    def set_right(self, right=400):
        """All tests share a cache for each ``right``, which spares them workers."""
        self.monkeypatch.setenv("RIGHT", str(right))
        self.monkeypatch.setenv("MAZECLAIMS_CACHE", str(self.caches / f"right-{right}"))

    def __call__(self, *arguments, right=400):
        """Runs pytest."""
        self.set_right(right)
        self.capsys.readouterr()
        # That plugin ends each session with five full collections of this process's garbage.
        quick = "-p", "no:unraisableexception"
        code = pytest.main([str(self.folder), *quick, *map(str, arguments)])
        return code, "".join(self.capsys.readouterr())

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text, encoding="utf-8", newline="")

    def edit(self, name, old, new):
        text = (self.folder / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new))

    def stale(self):
        project = Project(self.folder)
        now = Fingerprints(project, project.suite(), required_versions(project))
        return now.stale(project.default_ledger)


@pytest.fixture
def toy(tmp_path, tmp_path_factory, monkeypatch, capsys):
    return Toy(tmp_path / "my réplica", tmp_path_factory.getbasetemp(), monkeypatch, capsys)


@pytest.fixture
def plain(toy):
    """The toy under the default settings."""
    toy.edit("pytest.ini", "pure = yes", "")
    return toy


@pytest.fixture
def audit(toy):
    """The toy, recorded. The first test that needs it records it, and the others get a copy."""
    recorded = toy.caches / "recorded-toy.json"
    if not recorded.exists():
        assert "is missing; run" in toy()[1]
        code, output = toy("--record")
        assert code == 0, output
        recorded.write_bytes(toy.ledger.read_bytes())
    toy.ledger.write_bytes(recorded.read_bytes())
    toy.set_right()
    return toy
