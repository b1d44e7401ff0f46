"""What makes a claim of someone's own paper stale, and what is refused since it could not."""

import ast
import re

import pytest

from mazeclaims._util import codehash
from mazeclaims._util.codehash import CodeHasher

RUN, PYTHON = '__import__("subprocess").run', '__import__("sys").executable'
BOTH = {"toy.high", "toy.other"}
NO_DATA = [
    "README.md",
    ".DS_Store",
    ".git/HEAD",
    "__pycache__/a.pyc",
    "env/pyvenv.cfg",
    "env/lib/a.py",
    "paper/_quarto.yml",
    "paper/parts/_results.qmd",
    "paper/_build/index.pdf",
]


def test_remarks_and_unrelated_files_make_nothing_stale(audit):
    audit.edit("test_toy.py", "def high():", 'def high():  # a remark\n    "More."')
    audit.edit("test_toy.py", 'is high."""', 'is\n    high.\n\n    Caveat: Mind this."""')
    audit.edit("test_toy.py", "primary=True", 'primary=True, quoted={"p": 0.2}')
    audit.edit("test_toy.py", "\n", "\r\n")
    for name in NO_DATA:
        audit.write(f"../{name}", "")
    assert audit.stale() == {}
    code, output = audit("--stale")
    assert code == 0
    assert "No claim is stale" in output


@pytest.mark.parametrize(
    ("old", "new", "stale"),
    [
        ("share > 50", "share > 100 / 2", "high other: code"),
        ("So is the other", "The other is not", "other: terms"),
        ("over 500 items", "over 5,000 items", "high other: terms"),
        ('"rate": 80', '"rate": 80.5', "high: terms"),
        ('"points": 5', '"points": 6', "high: terms"),
        ("SAME_DIRECTION)", "SAME_DIRECTION, primary=True)", "high other: terms"),
    ],
)
def test_an_edit_costs_just_the_claims_that_it_touches(audit, old, new, stale):
    names, cause = stale.split(": ")
    audit.edit("test_toy.py", old, new)
    assert audit.stale() == {f"toy.{name}": f"{cause} changed" for name in names.split()}
    code, output = audit("--stale")
    assert code == 0
    assert f"{len(names.split())} passed" in output
    assert audit.stale() == {}


OWN_MODULES = {  # where each lies, and a statement of the claims file that reaches it
    "beside.py": "import beside",
    "relative.py": "from . import relative",
    "../at_the_top.py": "from at_the_top import N",
    "../src/package/__init__.py": "import package.inner",
    "../src/package/inner.py": "",
    "../src/package/sibling.py": "",
    "../src/package/part/deep.py": "",
    "../src/package/lazy.py": "",
    "../no_init/module.py": "def later():\n    from no_init.module import N",
    "conftest.py": "",
    "../from_conftest.py": "",
}


def test_every_kind_of_import_is_followed_into_the_users_own_modules(toy):
    for name in OWN_MODULES:
        toy.write(name, "N = 1\n")
    toy.write("../src/package/inner.py", "from .part.deep import N\nfrom package import N\nN = 1")
    toy.write("../src/package/part/deep.py", "from ..sibling import *\nN = 1")
    lazily = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from . import lazy\nN = 1"
    toy.write("../src/package/__init__.py", lazily)
    toy.write("conftest.py", "import from_conftest\nN = 1")
    toy.edit("pytest.ini", "[claims]", "[claims]\nignore = *.py")
    toy.edit("test_toy.py", "import os", "\n".join(["import os", *OWN_MODULES.values()]))
    code, output = toy("--record")
    assert code == 0, output
    for name in OWN_MODULES:
        toy.edit(name, "N = 1", "N = 2")
        assert toy.stale() == dict.fromkeys(BOTH, "code changed"), name
        toy.edit(name, "N = 2", "N = 1")
    assert toy.stale() == {}


def test_a_declared_data_file_is_followed_even_if_it_is_ignored(toy):
    toy.edit("pytest.ini", "[claims]", "[claims]\nignore = ../data")
    toy.write("../data/a.csv", "1\n")
    reading = (
        'READS = ["../data/*.csv"]\nopen(os.path.dirname(__file__) + "/../data/a.csv").close()'
    )
    toy.edit("test_toy.py", "def high():", f"{reading}\ndef high():")
    assert toy("--record")[0] == 0
    toy.write("../data/.DS_Store.csv", "")
    (toy.root / "data/a.csv").write_bytes(b"1\r\n")
    assert toy.stale() == {}
    toy.write("../data/b.csv", "1\n")
    assert toy.stale().keys() == BOTH
    (toy.root / "data/b.csv").unlink()
    toy.write("../data/a.csv", "2\n")
    assert toy.stale().keys() == BOTH


@pytest.mark.parametrize(
    ("statement", "file"),
    [
        ('__import__("importlib").import_module("hidden")', "hidden.py"),
        ('__import__("runpy").run_path(ROOT + "/hidden.py")', "hidden.py"),
        ('__import__("sys").path.append(ROOT + "/../elsewhere"); import far', "far.py"),
        ('np.loadtxt(ROOT + "/data.csv")', "data.csv"),
        ('open(ROOT + "/../elsewhere/data.csv").close()', "data.csv"),
        ('np.loadtxt(ROOT + "/../elsewhere/data.csv")', "data.csv"),
        ('list(__import__("fileinput").input([ROOT + "/../elsewhere/data.csv"]))', "data.csv"),
        (f"{RUN}([{PYTHON}, '-c', '', '--in=data.csv'], cwd=ROOT + '/../elsewhere')", "data.csv"),
        (f"{RUN}('echo data.csv', shell=True, cwd=ROOT + '/../elsewhere')", "data.csv"),
    ],
)
def test_what_cannot_be_followed_is_refused(toy, statement, file):
    for name in ("hidden.py", "data.csv", "../elsewhere/far.py", "../elsewhere/data.csv"):
        toy.write(f"../{name}", "1")
    toy.edit("pytest.ini", "[claims]", "[claims]\nignore = hidden.py data.csv")
    root = 'ROOT = os.path.dirname(__file__) + "/.."'
    toy.edit("test_toy.py", "def high():", f"{root}\ndef high():\n    {statement}")
    code, output = toy("--record")
    assert code == 1
    assert re.search(f"toy.high used .*{file}, which its fingerprint cannot follow", output)
    assert not toy.ledger.exists()


def test_what_a_library_or_the_claim_itself_keeps_elsewhere_is_no_input(toy, monkeypatch):
    """The library stands for one that reads time zones, fonts or DLLs from anywhere at all."""
    toy.write("../../private/zones.txt", "UTC")
    library = "import os\ndef zones():\n    return open(os.environ['ZONES']).read()\nzones()"
    toy.write("../../site-packages/clock.py", library)
    monkeypatch.setenv("ZONES", str(toy.root.parent / "private/zones.txt"))
    monkeypatch.syspath_prepend(toy.root.parent / "site-packages")
    scratch = repr(str(toy.root.parent / "scratch.txt"))
    using = f"import clock; clock.zones(); np.savetxt({scratch}, [1]); np.loadtxt({scratch})"
    toy.edit("test_toy.py", "def high():", f"def high():\n    {using}")
    code, output = toy("--record")
    assert code == 0, output


def test_what_one_claims_file_patches_cannot_reach_another(toy):
    toy.write("../settings.py", "ITEMS = 500")
    toy.edit("test_toy.py", "import os", "import os, settings")
    toy.edit("test_toy.py", "arange(500)", "arange(settings.ITEMS)")
    patching = (toy.folder / "test_toy.py").read_text("utf-8").replace('"toy.', '"patching.')
    toy.write("test_patching.py", patching + "settings.ITEMS = 499\n")
    assert toy("--record", "-n", 1)[0] == 0
    ledger = toy.ledger.read_text("utf-8")
    sizes = re.findall(r'"(\w+)\.high".*?"mean":\[[^,]*,[^,]*,[^,]*,(\d+)', ledger, re.S)
    assert sizes == [("patching", "499"), ("toy", "500")]


def hashed(folder, text):
    (folder / "a.py").write_text(text, encoding="utf-8")
    return CodeHasher().closure(folder / "a.py").hash


@pytest.mark.parametrize(
    ("code", "needs_torch"),
    [
        ("import mazeclaims as mc\nmc.claim, mc.stats.rate", False),
        ("from mazeclaims import Finding, claim", False),
        ("import mazeclaims as mc\nmc.claim, mc.load", True),
        ("import mazeclaims as mc\nmc.claim, getattr(mc, 'load')", True),
    ],
)
def test_the_public_face_counts_by_the_names_in_use(tmp_path, code, needs_torch):
    (tmp_path / "a.py").write_text(code, encoding="utf-8")
    closure = CodeHasher().closure(tmp_path / "a.py")
    assert ("torch" in closure.libraries) == needs_torch
    assert "claiming.py" in {file.name for file in closure.files}


@pytest.mark.parametrize(
    ("opening", "is_followed"),
    [
        ("if TYPE_CHECKING:", False),
        ("if typing.TYPE_CHECKING:", False),
        ("if not TYPE_CHECKING:", True),
        ("if TYPE_CHECKING: pass\nelse:", True),
        ("try: pass\nexcept OSError:", True),
        ("try: pass\nfinally:", True),
        ("match 1:\n  case 1:", True),
    ],
)
def test_an_import_counts_in_any_block_that_can_run(tmp_path, opening, is_followed):
    (tmp_path / "a.py").write_text(f"{opening}\n    import numpy", encoding="utf-8")
    assert ("numpy" in CodeHasher().closure(tmp_path / "a.py").libraries) == is_followed


def test_a_docstring_counts_where_the_code_reads_it(tmp_path):
    assert hashed(tmp_path, '"1"\nN = 1') == hashed(tmp_path, '"2"\nN = 1')
    assert hashed(tmp_path, '"1"\nN = int(__doc__)') != hashed(tmp_path, '"2"\nN = int(__doc__)')


def test_a_comment_in_cpp_does_not_count_but_a_string_or_a_line_end_does(tmp_path):
    def with_header(text):
        (tmp_path / "a.h").write_text(text, encoding="utf-8")
        return hashed(tmp_path, 'READS = ["*.h"]')

    plain = with_header('#define A 1\nauto s = "//a";')
    assert plain == with_header('// A remark.\n#define A 1 /* too */\n\nauto s =  "//a";')
    assert plain != with_header('#define A 1\nauto s = "//b";')
    assert plain != with_header('#define A 1 auto s = "//a";')


def test_the_hash_is_the_same_on_every_python(tmp_path, monkeypatch):
    code = "import a.b\nfrom . import c\nasync def f(x, /, y=0):\n    return f'{x!r:>{y}} ', [*x]\n"
    assert hashed(tmp_path, code)[:16] == "f1393a6c84f2494f"
    tree = ast.parse(code)
    before = codehash._meaning(tree, False)
    monkeypatch.setattr(ast.Import, "_fields", (*ast.Import._fields, "is_lazy"))  # as in 3.15
    tree.body[0].is_lazy = 0
    assert codehash._meaning(tree, False) == before
