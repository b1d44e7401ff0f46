"""The paper, rendered by the real Quarto in a scratch copy of the project."""

import json
import os
import re
import shutil
import subprocess

import pytest

QUARTO = os.environ.get("QUARTO") or shutil.which("quarto")
pytestmark = pytest.mark.skipif(not QUARTO, reason="needs Quarto, which `nox -s tests` installs")


def render(project, *arguments):
    command = [QUARTO, "render", "paper", *arguments]
    return subprocess.run(command, cwd=project, capture_output=True, text=True)


def test_both_formats_render_and_every_number_links_to_its_row(project):
    result = render(project)
    assert result.returncode == 0, result.stderr
    assert (project / "paper/_build/index.pdf").read_bytes().startswith(b"%PDF")
    html = (project / "paper/_build/index.html").read_text(encoding="utf-8")
    targets = set(re.findall(r'href="#(row-[^"]+)"', html))
    assert len(targets) > 20
    assert targets <= set(re.findall(r'id="(row-[^"]+)"', html))
    for file, row in {"ledger.json": "row", "ledger-field.json": "row-field"}.items():
        result = json.loads((project / "claims" / file).read_bytes())["claims"]["junction.prim"]
        text = re.escape(f"{result['readings']['main']['values']['accuracy']['mean'][0]:.1f}%")
        assert re.search(rf'href="#{row}-junction-prim-main-accuracy"[^>]*>{text}</a>', html)


def append(name, text):
    def change(project):
        with (project / name).open("a", encoding="utf-8") as file:
            file.write(text)

    return change


def edit(name, old, new):
    def change(project):
        content = (project / name).read_bytes()
        assert old.encode() in content
        (project / name).write_bytes(content.replace(old.encode(), new.encode(), 1))

    return change


def set_value(number):
    def change(project):
        path = project / "claims/ledger.json"
        ledger = json.loads(path.read_text(encoding="utf-8"))
        ledger["claims"]["junction.prim"]["readings"]["main"]["values"]["accuracy"]["mean"][0] = (
            number
        )
        path.write_text(json.dumps(ledger))

    return change


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            append("paper/index.qmd", "\n{{< claim no.such >}}"),
            "unknown claim 'no.such'.*mazeclaims report",
        ),
        (append("paper/index.qmd", "\n{{< control pair.correlation bfs >}}"), "no finite value"),
        (append("paper/index.qmd", "\n{{< cliam junction.prim >}}"), "unknown shortcode"),
        (append("paper/index.qmd", "\n$x = {{< claim junction.prim >}}$"), "inside maths"),
        (set_value(float("nan")), "edited by hand.*--record"),
        (set_value(88.2), "edited by hand.*--record"),
        (
            append("data/prim-0/model.safetensors", " "),
            "junction.prim.*checkpoints changed.*--stale",
        ),
        (
            append("data/field-prim-0/model.safetensors", " "),
            "junction.prim.*checkpoints changed.*--suite field --stale",
        ),
        (
            edit("src/mazeclaims/experiments/recovery.py", "[::2]", "[1::2]"),
            r"stale claims: recovery.returns, recovery.data \(code changed\); run .*--stale",
        ),
        (
            edit("claims/source.toml", "usually picks", "never picks"),
            r"stale claims: junction.prim \(terms changed\)",
        ),
        (
            edit("src/mazeclaims/reporting/text.py", "record.value, unit", "record.low, unit"),
            "printing",
        ),
        (append("paper/figures/relabel.svg", "\n"), "figures no longer match.*-s figures"),
    ],
)
def test_the_render_refuses_and_names_the_cause(project, change, cause):
    change(project)
    result = render(project, "--to", "html")
    assert result.returncode != 0
    assert re.search(cause, result.stderr), result.stderr
    assert not (project / "paper/_build/index.html").exists()


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        ("It is right 88% of the time.", "_limits.qmd: '88%' looks like a result typed by hand"),
        ("It is at chance{{< given junction.prim not replicated >}}.", "rewrite the sentence"),
        ("It is above chance{{< given junction.prim same direction >}}, or [50%]{.design}.", "^$"),
    ],
)
def test_words_are_checked_like_numbers(project, python, sentence, cause):
    append("paper/_limits.qmd", f"\n{sentence}\n")(project)
    assert re.search(cause, python(project / "paper/prepare.py").stderr)


def test_preparing_needs_nothing_but_the_standard_library(project, python):
    assert python("-I", "-S", project / "paper/prepare.py").stderr == ""
    assert json.loads((project / "paper/_generated/numbers.json").read_text(encoding="utf-8"))[
        "appendix"
    ]
