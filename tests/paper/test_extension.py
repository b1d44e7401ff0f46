"""The shortcodes and the guard, with the real Quarto, on a paper of one sentence."""

import re
import shutil
import socket
import subprocess
import sys
import time
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from mazeclaims.cli import main

CLAIM = '''"""Four tosses in five."""

from mazeclaims.audit.claiming import Finding, Verdict, claim
from mazeclaims.stats import rate


@claim("coin", Verdict.HOLDS, ours=True)
def test_the_coin_is_bent():
    """It mostly shows heads."""
    heads = rate([1] * 400 + [0] * 100)
    return Finding({"heads": heads}, direction=[heads > 50])
'''
TYPED, INCLUDE = "It shows 88% heads.", "{{< include parts/_more.qmd >}}"
PATIENCE = 10  # tries
SEEN = "'88%' looks like a result typed by hand"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    main(["init", str(folder)])
    (folder / "claims/test_order.py").write_text(CLAIM, encoding="utf-8")
    (folder / "claims/pytest.ini").write_text("[pytest]", encoding="utf-8")
    assert main(["audit", "--claims", str(folder / "claims"), "--record", "--no-cache"]) == 0
    return folder


@pytest.fixture
def paper(recorded, tmp_path, monkeypatch):
    monkeypatch.setenv("QUARTO_PYTHON", sys.executable)
    folder = shutil.copytree(recorded, tmp_path / "copy")
    (folder / "paper/parts").mkdir()

    def write(files):
        for name, text in files.items():
            (folder / "paper" / name).write_text(text + "\n", encoding="utf-8")
        return folder

    return write


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"index.qmd": INCLUDE, "parts/_more.qmd": TYPED}, SEEN),
        ({"index.qmd": "It shows {{< var rate >}} heads.", "_variables.yml": "rate: 88%"}, SEEN),
        ({"index.qmd": f"---\ntitle: {TYPED}\n---"}, SEEN),
        ({"index.qmd": f"::: callout-note\n## {TYPED}\nSo.\n:::"}, SEEN),
        ({"index.qmd": f"| a |\n|---|\n| b |\n\n: {TYPED} {{#tbl-a}}"}, SEEN),
        ({"index.qmd": f"```{{=html}}\n<p>{TYPED}</p>\n```"}, SEEN),
        ({"index.qmd": "---\ninclude-after-body: end.html\n---", "end.html": TYPED}, SEEN),
        ({"index.qmd": "{{< claim no.such >}}"}, "unknown claim 'no.such'"),
        ({"index.qmd": "{{< cliam coin >}}"}, "unknown shortcode"),
        ({"index.qmd": "$x = {{< claim coin >}}$"}, "inside maths"),
        ({"index.qmd": "At chance{{< given coin fails >}}."}, "rewrite the sentence"),
    ],
)
def test_the_render_refuses_and_names_the_cause(paper, render, files, cause):
    result = render(folder := paper(files), "--to", "html")
    assert result.returncode != 0
    assert re.search(cause, result.stderr), result.stderr
    assert not (folder / "paper/_build/index.html").exists()


def test_a_result_may_stand_wherever_words_do(paper, render):
    text = f"""---\ntitle: Heads in {{{{< claim coin >}}}}\n---\n\n{INCLUDE}"""
    more = "Above chance{{< given coin holds >}}, or [50%]{.design}: {{< claim coin >}}."
    result = render(folder := paper({"index.qmd": text, "parts/_more.qmd": more}), "--to", "html")
    assert result.returncode == 0, result.stderr
    html = (folder / "paper/_build/index.html").read_text(encoding="utf-8")
    assert "<title>Heads in 80.0%</title>" in html
    assert re.search(r"Above chance, or .*50%.*: <span[^>]*>80.0%</span>\.", html, re.S)
    assert "\ue002" not in html


def test_the_preview_follows_an_included_file(paper, quarto):
    folder = paper({"index.qmd": INCLUDE, "parts/_more.qmd": "Before the edit."})
    settings = (folder / "paper/_quarto.yml").read_text(encoding="utf-8")
    paper({"_quarto.yml": settings.replace("watched: []", "watched: [parts/_more.qmd]")})
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def page():
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/") as response:
            return response.read().decode()

    command = [quarto, "preview", "paper/", "--no-browser", "--port", str(port)]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as preview:
        try:
            assert any("Listening on" in line for line in preview.stderr)
            assert "Before the edit." in page()
            for _ in range(PATIENCE):
                paper({"parts/_more.qmd": "After the edit."})
                time.sleep(1)  # for Quarto's watcher, which says nothing when it has noticed
                if "After the edit." in page():
                    return
            pytest.fail("the preview still shows the old text")
        finally:
            for process in psutil.Process(preview.pid).children(recursive=True):
                process.kill()
            preview.kill()
