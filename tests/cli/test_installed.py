"""The wheel, with no checkout in reach."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from mazeclaims.models.loading.catalogue import ROOT

pytestmark = pytest.mark.whole

COINS = '''"""500 tosses of a bent coin."""

from coins import heads
from mazeclaims.audit.claiming import Finding, Verdict, claim


@claim("coin.bent", Verdict.REPLICATED, source={"heads": 80}, tolerance={"points": 5})
def test_the_coin_is_bent():
    """It mostly shows heads."""
    return Finding({"heads": heads()}, direction=[heads() > 50])
'''
TOSSES = """from mazeclaims.stats import rate

def heads():
    return rate([1] * 400 + [0] * 100)
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


@pytest.fixture
def run(site, python, tmp_path):
    def run(module, *arguments, cwd=tmp_path):
        return python("-B", "-m", module, *arguments, source=site, cwd=cwd)

    return run


def test_it_has_the_kernels_and_none_of_our_papers_charts(site):
    assert (site / "mazeclaims/nn/native/inference.cpp").exists()
    assert os.listdir(site / "mazeclaims/shipped/paper") == ["_extensions"]  # noqa: PTH208


def test_the_commands_work_and_write_nothing_into_it(site, run):
    def files():
        return {path: path.stat().st_mtime_ns for path in site.rglob("*") if path.is_file()}

    before, maze = files(), ROOT / "data/example.txt"
    assert json.loads(run("mazeclaims", "solve", maze, "--model", "prim", "--json").stdout)[
        "correct"
    ]
    assert str(site) in run("mazeclaims", "models", "--json").stdout
    for arguments in (("solve", maze, "--model"), ("audit", "--headline", "--suite")):
        asked = run("mazeclaims", *arguments, "large")
        assert asked.returncode != 0
        assert "copy its data/large-0/model.safetensors to" in asked.stdout + asked.stderr
    audit = run("mazeclaims", "audit", "-k", "junction.prim", "--headline")
    assert "1 passed" in audit.stdout, audit.stdout + audit.stderr
    assert files() == before


@pytest.fixture
def started(run, tmp_path, monkeypatch):
    monkeypatch.delenv("QUARTO_PYTHON", raising=False)
    assert run("mazeclaims", "init", "my paper").returncode == 0
    return tmp_path / "my paper"


def page(folder):
    return (folder / "paper/_build/index.html").read_text(encoding="utf-8")


def commands_under(heading):
    """The words of each command in the first example under a heading of docs/own-paper.md."""
    manual = (ROOT / "docs/own-paper.md").read_text(encoding="utf-8")
    block = re.search(rf"## {heading}\n.*?```sh\n(.*?)```", manual, re.S)[1]
    return [line.split() for line in block.splitlines()]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_four_commands_lead_from_nothing_to_a_bundle_for_arxiv(site, python, quarto, tmp_path):
    start, (_, folder), *others = commands_under("From nothing to arXiv")
    assert len([start, *others]) == 4
    for words, cwd in [(start, tmp_path), *((words, tmp_path / folder) for words in others)]:
        arguments = words[1:] if words[0] == "python" else ["-m", *words]
        done = python("-B", *arguments, source=site, cwd=cwd)
        assert done.returncode == 0, done.stdout + done.stderr
    built = tmp_path / folder / "paper/_build"
    assert (built / "arxiv.pdf").read_bytes().startswith(b"%PDF")
    with zipfile.ZipFile(built / "arxiv.zip") as bundle:
        assert [name for name in bundle.namelist() if name.endswith("accuracy.pdf")]


def test_a_new_paper_takes_its_two_commands(started, run, render):
    *_, record, _ = commands_under("A paper on mazes")
    assert "exists already, so nothing was written" in run("mazeclaims", "init", started).stderr
    recorded = run(*record, cwd=started)
    assert recorded.returncode == 0, recorded.stdout
    rendered = render(started)
    assert rendered.returncode == 0, rendered.stderr
    assert re.search(r"is right at <a [^>]*>9\d\.\d% \[", page(started))
    assert (started / "paper/_build/index.pdf").read_bytes().startswith(b"%PDF")


def test_so_does_one_without_mazes_and_it_needs_no_torch(started, run, render):
    shutil.rmtree(started / "claims/suites")
    for name in ("claims/test_order.py", "experiment.py"):
        (started / name).unlink()
    settings = (started / "claims/pytest.ini").read_text(encoding="utf-8")
    for name, text in {
        "claims/pytest.ini": settings.partition("[claims]")[0],
        "claims/test_coin.py": COINS,
        "coins.py": TOSSES,
        "torch.py": "raise ImportError('no torch here')",
        "paper/index.qmd": "It shows heads in {{< claim coin.bent >}} of tosses.",
    }.items():
        (started / name).write_text(text, encoding="utf-8")
    recorded = run("pytest", "claims", "--record", cwd=started)
    assert recorded.returncode == 0, recorded.stdout
    assert render(started, "--to", "html").returncode == 0
    assert "80.0%</span> of tosses" in page(started)

    (started / "coins.py").write_text(TOSSES.replace("400", "300"), encoding="utf-8")
    assert "stale claims: coin.bent (code changed)" in render(started, "--to", "html").stderr
    assert not (started / "paper/_build/index.html").exists()
