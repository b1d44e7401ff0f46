"""Time each feature as users reach it: by a command, from Python, through pytest and in a render.

Every row has a small and a large input. The times are CPU times of whole processes, start-up
included. A peer, where there is one, does the same job without mazeclaims.
"""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from commands import QUARTO, cpu_seconds

PYTHON = sys.executable
MAZECLAIMS, PYTEST = (PYTHON, "-m", "mazeclaims"), (PYTHON, "-m", "pytest", "-q")
MAZES, CLAIMS, CLAIMS_IN_A_FILE = (10, 3000), (20, 2000), 10
CLAIM = '''
@mc.claim("coins{file}.coin{number}", mc.Verdict.HOLDS, ours=True)
def test_coin_{number}():
    """The coin mostly shows heads."""
    heads = mc.stats.rate([1] * (60 + {number}) + [0] * 10)
    return mc.Finding({{"heads": heads}}, [heads > 50])
'''
PLAIN_TEST = """
def test_coin_{number}():
    assert stats.binomtest(60 + {number}, 70 + {number}).proportion_ci(method="wilson").low > 0.5
"""
Timings = Iterator[tuple[str, float]]


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")


def with_mazes(folder: Path, mazes: int) -> Timings:
    """Time the features that take mazes, on a kind that the model was not trained on."""
    generate = "generate", "-n", mazes, "--generator", "wilson", "--seed", 7, "--out", "mazes.txt"
    subject = f"mc.Subject(mc.Mazes('wilson', seed=7), 'prim', limit={mazes})"
    programs = {
        "mc.solve": "mc.solve(mc.load('prim'), mc.read_mazes('mazes.txt'))",
        "lab.junction": f"mc.lab.junction({subject}).accuracy()",
        "lab.solve_rate": f"mc.lab.solve_rate({subject})",
    }
    yield "Command: generate", cpu_seconds(*MAZECLAIMS, *generate, folder=folder)
    solve = "solve", "mazes.txt", "--model", "prim"
    yield "Command: solve", cpu_seconds(*MAZECLAIMS, *solve, folder=folder)
    for name, program in programs.items():
        code = f"import mazeclaims as mc; {program}"
        yield f"Python: {name}", cpu_seconds(PYTHON, "-c", code, folder=folder)


def _write_paper(folder: Path, claims: int) -> None:
    """Replace a new paper's study by many cheap claims, and write its peers beside it."""
    paper, peer = folder / "ours", folder / "peer"
    for old in [*paper.glob("claims/test_*.py"), *paper.glob("claims/ledger*.json")]:
        old.unlink()
    shutil.rmtree(paper / "paper" / "figures")
    with (paper / "claims" / "pytest.ini").open("a", encoding="utf-8") as settings:
        print("pure = yes", file=settings)
    names = []
    for file in range(claims // CLAIMS_IN_A_FILE):
        numbers = range(CLAIMS_IN_A_FILE)
        tests = "".join(CLAIM.format(file=file, number=number) for number in numbers)
        _write(paper / f"claims/test_{file}.py", f'"""Coins."""\nimport mazeclaims as mc\n{tests}')
        tests = "".join(PLAIN_TEST.format(number=number) for number in numbers)
        _write(peer / f"test_{file}.py", f"from scipy import stats\n{tests}")
        names += [f"coins{file}.coin{number}" for number in numbers]
    sentences = (f"This coin shows heads in {{{{< claim {name} >}}}} of tosses." for name in names)
    _write(paper / "paper" / "index.qmd", "---\ntitle: Coins\n---\n\n" + "\n\n".join(sentences))
    for name, number in (("typed.qmd", "86%"), ("meta.qmd", "{{< meta heads >}}")):
        text = "\n\n".join([f"This coin shows heads in {number} of tosses."] * claims)
        _write(peer / name, f"---\ntitle: Coins\nembed-resources: true\nheads: 86%\n---\n\n{text}")


def with_claims(folder: Path, claims: int) -> Timings:
    """Time the features of a paper, each of whose claims is cited once."""
    ours, peer = folder / "ours", folder / "peer"
    init = "init", "--template", "sklearn", ours
    yield "Command: init", cpu_seconds(*MAZECLAIMS, *init, folder=folder)
    _write_paper(folder, claims)
    yield "pytest: --record", cpu_seconds(*PYTEST, "claims", "--record", folder=ours)
    yield "pytest: measuring again", cpu_seconds(*PYTEST, "claims", "--no-cache", folder=ours)
    yield "Peer: plain pytest with SciPy", cpu_seconds(*PYTEST, folder=peer)
    yield "pytest: --stale, with none stale", cpu_seconds(*PYTEST, "claims", "--stale", folder=ours)
    author = "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org"
    for words in (["init", "-q"], ["add", "claims"], [*author, "commit", "-qm", "Record"]):
        subprocess.run(["git", *words], cwd=ours, check=True)
    commands = "audit --stale", "report", "evidence coins0.coin0", "diff HEAD", "export macros"
    for command in commands:
        words = [*command.split(), "--claims", "claims"]
        yield f"Command: {command}", cpu_seconds(*MAZECLAIMS, *words, folder=ours)
    yield "Render: HTML", cpu_seconds(QUARTO, "render", "paper", "--to", "html", folder=ours)
    for name, numbers in (("typed.qmd", "typed numbers"), ("meta.qmd", "its own shortcodes")):
        alone = QUARTO, "render", name, "--to", "html"
        yield f"Peer: Quarto with {numbers}", cpu_seconds(*alone, folder=peer)


def main() -> None:
    """Print one table for the features that take mazes, and one for those of a paper."""
    for timings, sizes, unit in ((with_mazes, MAZES, "mazes"), (with_claims, CLAIMS, "claims")):
        with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
            print(f"| Feature | {sizes[0]:,} {unit} | {sizes[1]:,} {unit} |")
            both = timings(Path(small), sizes[0]), timings(Path(large), sizes[1])
            for (name, short), (_, long) in zip(*both, strict=True):
                print(f"| {name} | {short:.1f} s | {long:.1f} s |", flush=True)


if __name__ == "__main__":
    main()
