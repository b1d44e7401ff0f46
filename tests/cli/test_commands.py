import json
import shutil
from dataclasses import replace
from functools import cache

import pytest

from mazeclaims.audit.project import Project
from mazeclaims.mazes.lattice import lattice_edges
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.tokens.encoding import encode, to_text
from mazeclaims.models.loading.catalogue import find_checkpoint
from mazeclaims.nn.checkpoint import save_checkpoint
from mazeclaims.nn.config import Config
from mazeclaims.nn.initial import random_network

SOLVED = Mazes().take(6)
LINES = [to_text(encode(prompt, finished=True)) for prompt in SOLVED]
PATHS = [[list(cell) for cell in prompt.path] for prompt in SOLVED]


@pytest.fixture
def write(tmp_path):
    def write(*lines):
        (tmp_path / "mazes.txt").write_text("\n".join(lines))
        return tmp_path / "mazes.txt"

    return write


def objects(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize("model", ["bfs", "prim", find_checkpoint("prim").parent])
def test_solve_with_or_without_a_path(command, write, model):
    lines = [LINES[0], "", LINES[1].partition("<PATH_START>")[0], LINES[2].rpartition(" ")[0]]
    answers = objects(command("solve", write(*lines), "--model", model, "--json"))
    assert [(a["maze"], a["path"], a["correct"]) for a in answers] == [
        (number, path, True) for number, path in enumerate(PATHS[:3], start=1)
    ]


def test_a_shipped_name_beside_a_run_is_refused(command, refused, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mazes = write(LINES[0])
    shutil.copytree(find_checkpoint("quick").parent, "prim")
    assert "shipped:prim for the first, or ./prim" in refused("solve", mazes, "--model", "prim")
    assert "shipped:prim for the first, or ./prim" in refused("audit", "--model", "prim")
    for name in ("./prim", "shipped:prim"):
        assert command("solve", mazes, "--model", name).stderr == ""


def test_a_wrong_path_is_an_answer(command, write, tmp_path):
    save_checkpoint(tmp_path / "model.safetensors", random_network(Config(layers=1), 0), {})
    answers = objects(command("solve", write(*LINES), "--model", tmp_path, "--json"))
    assert [answer["correct"] for answer in answers] == [False] * 6
    drawn = command("solve", write(LINES[0]), "--model", tmp_path)
    assert drawn.returncode == 0
    assert drawn.stdout.startswith("maze 1: wrong\n###########\n")
    assert "shortest: " in drawn.stdout


def test_with_cycles_any_shortest_path_is_correct(command, write):
    prompt = replace(SOLVED[0], edges=lattice_edges(5), origin=(0, 0), target=(1, 1), path=())
    assert objects(command("solve", write(to_text(encode(prompt))), "--model", "bfs", "--json"))[0][
        "correct"
    ]
    assert all(prompt.maze().is_solved_by(((0, 0), via, (1, 1))) for via in ((0, 1), (1, 0)))
    assert not prompt.maze().is_solved_by(((0, 0), (2, 2), (1, 1)))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (LINES[0][:99], "line 2: "),
        (to_text(encode(replace(SOLVED[0], edges=()))), "line 2: no route from"),
        (to_text(encode(replace(SOLVED[0], edges=(((0, 0), (2, 2)),)))), "not grid neighbours"),
        (
            to_text(encode(Mazes("dfs", 7).take(1)[0])),
            "line 2: the maze is 7x7; the model reads 5x5",
        ),
        ("<ADJLIST_START> \x1b[2J", r"'\x1b[2J' is not a maze token"),
    ],
)
def test_a_bad_maze_is_named_by_its_line(refused, write, line, cause):
    assert cause in refused("solve", write(LINES[0], line), "--model", "prim")


def test_missing_things_are_named(refused, write, tmp_path):
    assert "nothing.txt: cannot read" in refused("solve", "nothing.txt", "--model", "bfs")
    assert "holds no maze" in refused("solve", write(" "), "--model", "bfs")
    assert "primm: no such folder" in refused("solve", write(*LINES), "--model", "primm")
    assert "has no seed 9" in refused("solve", write(*LINES), "--model", "prim", "--seed", 9)
    assert "holds no model" in refused("solve", write(*LINES), "--model", tmp_path)


def test_a_shipped_checkpoint_that_was_exchanged_is_refused(project, python, write):
    shutil.copy(project / "data/prim-1/model.safetensors", project / "data/prim-0")
    result = python(
        "-m", "mazeclaims", "solve", write(*LINES), "--model", "prim", source=project / "src"
    )
    assert result.returncode == 1
    path = project / "data/prim-0/model.safetensors"
    assert result.stderr == f"mazeclaims: {path}: does not match its hash in manifest.json\n"


def test_models(command):
    models = {model["name"]: model for model in objects(command("models", "--json"))}
    assert {"stan", "terry", "dfs", "prim"} <= models.keys()
    assert models["prim"]["seeds"][0]["solve_rate"] >= 97
    assert models["dfs"]["seeds"][0]["sha256"] == models["stan"]["seeds"][1]["sha256"]
    assert "2 heads, rope" in command("models").stdout


def test_a_model_has_its_own_solve_rate_whatever_role_it_plays(command):
    rates = {m["name"]: m["seeds"][0]["solve_rate"] for m in objects(command("models", "--json"))}
    assert rates["7x7-large"] < rates["7x7-large-long"]
    assert None not in rates.values()


def test_report(command, refused, monkeypatch):
    monkeypatch.setattr("mazeclaims.cli.report.Project", cache(Project))
    rows = objects(command("report", "--json"))
    assert sum(not row["ours"] for row in rows) == 82
    assert all(row["verdict"] and row["discrimination"] for row in rows)
    assert len(objects(command("report", "relabel", "--json"))) == 4
    assert len(objects(command("report", "scramble.preserve", "--json"))) == 1
    explained = command("report", "relabel.chain-only").stdout
    for part in (
        "Protocol: ",
        "The source prints",
        "target search",
        "Caveat: ",
        "-k relabel.chain-only",
    ):
        assert part in explained
    assert "did you mean junction.prim?" in refused("report", "junction.prime")
    for row in rows:
        assert row["statement"][:30] in command("report", row["id"]).stdout


@pytest.mark.parametrize(
    "arguments", [["report"], ["models"], ["report", "probe.means"], ["--help"]]
)
def test_reading_commands_never_import_torch(python, arguments):
    result = python("-X", "importtime", "-m", "mazeclaims", *arguments)
    assert result.returncode == 0
    assert " torch" not in result.stderr


def test_mazes_before_a_bad_one_are_answered(command, write):
    result = command("solve", write(LINES[0], LINES[1][:50]), "--model", "bfs", "--json")
    assert (result.returncode, json.loads(result.stdout)["path"]) == (1, PATHS[0])


@pytest.mark.parametrize("form", ["tokens", "ascii", "jsonl"])
@pytest.mark.parametrize("options", [[], ["--no-path"]])
def test_solve_reads_what_generate_writes(command, refused, tmp_path, form, options):
    arguments = "generate", "-n", 6, "--format", form, *options
    command(*arguments, "--out", path := tmp_path / "mazes")
    assert path.read_text(encoding="utf-8") == command(*arguments).stdout
    assert [a["path"] for a in objects(command("solve", path, "--model", "bfs", "--json"))] == PATHS
    assert "already exists" in refused(*arguments, "--out", path)


def test_generate_refuses_what_it_cannot_make(refused, tmp_path):
    assert "--count must be" in refused("generate", "-n", 0)
    assert "from 2 to 50" in refused("generate", "--size", 51, "--out", tmp_path / "mazes")
    assert "from 2 to 50" in refused("generate", "--size", 10**9, "--split", "test")
    assert "at least 4" in refused("generate", "--size", 3, "--split", "test")
    assert not list(tmp_path.iterdir())


def test_solve_reads_a_pipe(python):
    result = python("-m", "mazeclaims", "solve", "-", "--model", "bfs", "--json", input=LINES[0])
    assert objects(result)[0]["path"] == PATHS[0]


def test_a_plot_shows_the_probabilities_at_forks(command, refused, write, tmp_path):
    square = replace(SOLVED[0], edges=lattice_edges(2), origin=(0, 0), target=(1, 1), path=())
    arguments = "solve", write(*[to_text(encode(square))] * 13), "--model", "bfs", "--plot"
    assert "first 12 of 13" in command(*arguments, tmp_path / "plot.svg").stderr
    assert (tmp_path / "plot.svg").read_text(encoding="utf-8").count("<!-- 50% -->") == 24
    assert ".png, .svg, .pdf" in refused(*arguments, "plot.txt")
