"""The shortcodes and the guard, with the real Quarto, on a paper of one sentence."""

import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from mazeclaims.cli import init, main

CLAIM = '''"""Four tosses in five."""

from mazeclaims.audit.claiming import Finding, Verdict, claim
from mazeclaims.stats import mean, rate


@claim("coin", Verdict.HOLDS, ours=True)
def test_the_coin_is_bent():
    """It mostly shows heads."""
    heads = rate([1] * 400 + [0] * 100)
    stake = mean([0.0041, 0.0043, 0.0039, 0.0037], "<s>*US$*")
    return Finding({"heads": heads, "stake": stake, "côté à": heads}, direction=[heads > 50])
'''
TYPED, INCLUDE = "It shows 88% heads.", "{{< include parts/_more.qmd >}}"
RELEASED = Path(__file__).with_name("started_by_release")  # as the last release's `init` wrote it
MANUAL = Path(__file__).parents[2] / "docs/citing.md"
PATIENCE = 10  # tries
SEEN = "'88%' looks like a result typed by hand"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    main(["init", str(folder)])
    (folder / "claims/test_order.py").write_text(CLAIM, encoding="utf-8")
    (folder / "design.py").write_text("TREES = 8", encoding="utf-8")
    (folder / "claims/pytest.ini").write_text("[pytest]", encoding="utf-8")
    assert main(["audit", "--claims", str(folder / "claims"), "--record", "--no-cache"]) == 0
    return folder


@pytest.fixture
def paper(recorded, tmp_path, monkeypatch):
    monkeypatch.setenv("QUARTO_PYTHON", sys.executable)
    folder = shutil.copytree(recorded, tmp_path / "Zoë's 2nd paper")
    (folder / "paper/parts").mkdir()

    def write(files):
        for name, text in files.items():
            (folder / "paper" / name).write_text(text + "\n", encoding="utf-8")
        return folder

    return write


def without_theme(folder):
    """Drops Quarto's theme, which takes half of a render's time and bears on no refusal."""
    settings = folder / "paper/_quarto.yml"
    text = settings.read_text(encoding="utf-8")
    settings.write_text(text.replace("  html:\n", "  html:\n    theme: none\n"), encoding="utf-8")
    return folder


@pytest.fixture
def bare_paper(paper):
    without_theme(paper({}))
    return paper


def test_one_render_lists_every_fault_with_its_file_and_line(paper, render):
    lines = [
        "---",
        f"title: The title has {TYPED}",
        "include-after-body: end.html",
        "---\n",
        f"{INCLUDE}\n",
        "It shows {{< var rate >}} heads.\n",
        f"::: callout-note\n## A callout has {TYPED}\nSo.\n:::\n",
        f"| a |\n|---|\n| b |\n\n: A caption has {TYPED} {{#tbl-a}}\n",
        f"```{{=html}}\n<p>Raw HTML has {TYPED}</p>\n```\n",
        "$$p \\le 0.003$$ {#eq-a}\n",
        "{{< claim no.such >}} and {{< claim coin >}}",
        "$x = {{< claim coin digit=4 >}}$",
        "At chance{{< given coin fails >}}.",
        "{{< claim coin digits=-1 >}}",
        "{{< constant experiment.py MISSING >}}",
    ]
    files = {
        "index.qmd": "\n".join(lines),
        "parts/_more.qmd": f"So.\n\n{TYPED}",
        "_variables.yml": "rate: 77%",
        "end.html": f"<p>The footer has {TYPED}</p>",
    }
    result = render(folder := paper(files), "--to", "html")
    assert result.returncode != 0
    assert not (folder / "paper/_build/index.html").exists()
    expected = {
        "_variables.yml:1": "'77%' looks like",
        "end.html:1": SEEN,
        "parts/_more.qmd:3": SEEN,
        **{f"index.qmd:{line}": SEEN for line in (2, 11, 19, 22)},
        "index.qmd:25": "'0.003' looks like",
        "index.qmd:27": "unknown claim 'no.such'",
        "index.qmd:28": "has no option 'digit'",
        "index.qmd:29": "rewrite the sentence",
        "index.qmd:30": "digits must be a whole number",
        "index.qmd:31": "does not assign 'MISSING'",
    }
    found = re.findall(r"^paper/(\S+): (.*)", result.stderr, re.M)
    assert sorted(place for place, _ in found) == sorted(expected), result.stderr
    assert all(expected[place] in cause for place, cause in found), result.stderr


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{{< cliam coin >}}", "unknown shortcode"),
        ("{{< claim-table digits=4 >}}", "takes no options"),
        ("{{< claim-table field >}}", "no further suite 'field'"),
    ],
)
def test_the_render_refuses_and_names_the_cause(bare_paper, render, text, cause):
    result = render(folder := bare_paper({"index.qmd": text}), "--to", "html")
    assert result.returncode != 0
    assert cause in result.stderr
    assert not (folder / "paper/_build/index.html").exists()


def test_the_manuals_examples_formulas_and_constants_reach_latex(paper, render):
    sentence, names, filters = re.findall(r"```\w+\n(.*?)```", MANUAL.read_text("utf-8"), re.S)
    text = r"""
In 2021, Llama 3 had $\hat p = {{< interval coin digits=4 >}}$ (@eq-a).

Its side has {{< claim "coin/côté à" decimals=3 >}}, or $s = {{< claim "coin/côté à" >}}$.

$$y = 2^{{{< constant design.py TREES >}}} + {{< claim coin/stake >}}$$ {#eq-a}

::: callout-note
Quarto defines this box's colours in the preamble.
:::"""
    settings = f"project: {{type: default, output-dir: _build}}\n{filters}{names}"
    folder = paper({"index.qmd": sentence + text, "_quarto.yml": settings})
    result = render(folder, "--to", "latex")
    assert result.returncode == 0, result.stderr
    tex = " ".join((folder / "paper/_build/index.tex").read_text(encoding="utf-8").split())
    assert r"heads in {80.0\% {[}76.3, 83.3{]}} of tosses" in tex
    assert r"has {80.000\%}, or \(s = {80.0\%}" in tex
    assert r"\hat p = {80.00\%\ [76.27, 83.27]}" in tex
    assert r"y = 2^{{8}} + {0.00400\ {<}\text{s}{>}\text{*US}\$\text{*}}" in tex


def test_a_result_may_stand_wherever_words_do(paper, render):
    text = f"""---\ntitle: Heads in {{{{< claim coin >}}}}\n---\n\n{INCLUDE}"""
    more = "Above chance{{< given coin holds >}}, or [50%]{.design}: {{< claim coin >}}."
    result = render(folder := paper({"index.qmd": text, "parts/_more.qmd": more}), "--to", "html")
    assert result.returncode == 0, result.stderr
    html = (folder / "paper/_build/index.html").read_text(encoding="utf-8")
    assert "<title>Heads in 80.0%</title>" in html
    assert re.search(r"Above chance, or .*50%.*: <span[^>]*>80.0%</span>\.", html, re.S)
    assert "\ue002" not in html


def page(folder):
    return (folder / "paper/_build/index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("old", "new"),
    [("  - { at: post-quarto", "#"), ("  - { at: post-render", "#"), ("post-quarto", "pre-ast")],
)
def test_a_paper_that_a_filter_would_not_check_is_refused(bare_paper, render, old, new):
    folder = bare_paper({"index.qmd": "It shows {{< claim coin >}} heads."})
    settings = (folder / "paper/_quarto.yml").read_text(encoding="utf-8")
    result = render(bare_paper({"_quarto.yml": settings.replace(old, new)}), "--to", "html")
    assert result.returncode != 0
    assert "the paper would not be checked" in result.stderr


def test_options_are_honoured_and_a_unit_stays_text_in_both_formats(paper, render):
    text = """Heads: {{< claim coin digits=4 >}}, {{< p-value coin >}}.
Stake: {{< claim coin/stake digits=2 notation=scientific >}}.

```{=html}
<p>Raw: {{< claim coin/stake digits=1 >}}</p>
```

```{=typst}
Raw: {{< claim coin/stake digits=1 >}}
```

{{< claim-table >}}"""
    result = render(folder := paper({"index.qmd": text, "parts/more.qmd": "{{< claim coin >}}"}))
    assert result.returncode == 0, result.stderr
    html = page(folder)
    assert ">80.00%</a>" in html
    assert ">p &lt; 0.001</a>" in html
    assert ">4.0 \N{MULTIPLICATION SIGN} 10⁻³ &lt;s&gt;*US$*</a>" in html
    assert "Raw: 0.004 &lt;s&gt;*US$*</p>" in html
    assert ">80.0%<" in (folder / "paper/_build/parts/more.html").read_text(encoding="utf-8")
    # This paper has no source, models or controls, so neither its table nor its evidence has them.
    headings = re.findall(r"<th\b[^>]*><strong>(.*?)</strong>", html)
    assert headings == ["Value", "Measured [95% interval]", "n", "Verdicts"]
    assert not re.search("one seed|not applicable|Seeds:|Controls:", html)


def test_a_refused_render_leaves_no_old_output_and_nothing_else_is_lost(bare_paper, render):
    folder = bare_paper({"index.qmd": TYPED, "other.qmd": TYPED, "parts/more.qmd": TYPED})
    build = folder / "paper/_build"
    (build / "parts").mkdir(parents=True)
    for name in ("index.docx", "index.tex", "other.pdf", "parts/more.epub", "slides.pdf"):
        (build / name).write_text("old", encoding="utf-8")
    assert SEEN in render(folder, "--to", "html").stderr
    assert [file.name for file in build.rglob("*.*")] == ["slides.pdf"]


def test_a_refused_render_spares_the_authors_files_where_outputs_lie_among_them(bare_paper, render):
    folder = bare_paper({"index.qmd": TYPED, "index.docx": "old", "index.tex": "mine"})
    settings = (folder / "paper/_quarto.yml").read_text(encoding="utf-8")
    bare_paper({"_quarto.yml": settings.replace("output-dir: _build", "")})
    assert SEEN in render(folder, "--to", "html").stderr
    assert sorted(file.name for file in folder.glob("paper/index.*")) == ["index.qmd", "index.tex"]


def test_quarto_finds_the_python_of_init_under_an_awkward_path(bare_paper, render, monkeypatch):
    folder = bare_paper({"index.qmd": "{{< claim coin >}}"})
    monkeypatch.delenv("QUARTO_PYTHON")
    missing = folder / "new $HOME" / "python"
    bare_paper({"_environment.local": init._environment(missing)})
    assert f"{missing.as_posix()} failed" in render(folder, "--to", "html").stderr


def test_a_paper_with_the_last_releases_extension_still_renders_and_refuses(paper, render, quarto):
    version = subprocess.check_output([quarto, "--version"], text=True)
    if tuple(map(int, version.split(".")[:2])) < (1, 9):
        pytest.skip("that extension has always needed Quarto 1.9")
    folder = paper({"index.qmd": "It shows {{< interval coin >}}.\n\n{{< claim-table >}}"})
    shutil.rmtree(folder / "paper/_extensions")
    shutil.copytree(RELEASED, folder / "paper", dirs_exist_ok=True)
    result = render(folder)
    assert result.returncode == 0, result.stderr
    assert ">80.0% [76.3, 83.3]</a>" in page(folder)
    assert (folder / "paper/_build/index.pdf").exists()
    assert SEEN in render(without_theme(paper({"index.qmd": TYPED})), "--to", "html").stderr


def test_the_preview_follows_an_included_file(paper, quarto):
    folder = paper({"index.qmd": INCLUDE, "parts/_more.qmd": "Before the edit."})
    settings = (folder / "paper/_quarto.yml").read_text(encoding="utf-8")
    paper({"_quarto.yml": settings.replace("watched: []", "watched: [parts/_more.qmd]")})
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def served():
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/") as response:
            return response.read().decode()

    command = [quarto, "preview", "paper/", "--no-browser", "--port", str(port)]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as preview:
        try:
            assert any("Listening on" in line for line in preview.stderr)
            assert "Before the edit." in served()
            for _ in range(PATIENCE):
                paper({"parts/_more.qmd": "After the edit."})
                time.sleep(1)  # for Quarto's watcher, which says nothing when it has noticed
                if "After the edit." in served():
                    return
            pytest.fail("the preview still shows the old text")
        finally:
            for process in psutil.Process(preview.pid).children(recursive=True):
                process.kill()
            preview.kill()
