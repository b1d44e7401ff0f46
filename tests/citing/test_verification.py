"""A pre-render script verifies once for all documents, and its receipts excuse nothing else."""

import shutil

import pytest

from mazeclaims._util.errors import InputError
from mazeclaims.audit.citing.verification import before_render, for_document
from mazeclaims.audit.project import Project
from mazeclaims.cli import main

CLAIM = '''
import mazeclaims as mc

@mc.claim("coin", mc.Verdict.HOLDS, ours=True)
def test_coin():
    """It mostly shows heads."""
    heads = mc.stats.rate([1] * 400 + [0] * 100)
    return mc.Finding({"heads": heads}, [heads > 50])
'''
STALE = r"stale claims: coin \(code changed\)"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    for name in ("claims", "paper"):
        (folder / name).mkdir()
    (folder / "claims/pytest.ini").write_text("[pytest]", encoding="utf-8")
    (folder / "claims/test_coin.py").write_text(CLAIM, encoding="utf-8")
    assert main(["audit", "--claims", str(folder / "claims"), "--record", "--no-cache"]) == 0
    return folder


class Render:
    """Takes Quarto's place, with the variables that it sets for each step."""

    def __init__(self, folder, monkeypatch):
        self.claims, self.paper, self.setenv = (
            folder / "claims",
            folder / "paper",
            monkeypatch.setenv,
        )

    def start(self, *documents):
        self.setenv("QUARTO_PROJECT_INPUT_FILES", "\n".join(documents))
        return before_render(Project(self.claims), self.paper, "redraw")

    def document(self, name):
        self.setenv("QUARTO_DOCUMENT_PATH", str((self.paper / name).parent))
        self.setenv("QUARTO_DOCUMENT_FILE", (self.paper / name).name)
        return list(for_document(Project(self.claims), self.paper).results)

    def edit_the_test(self):
        (self.claims / "test_coin.py").write_text(CLAIM.replace("400", "401"), encoding="utf-8")


@pytest.fixture
def render(recorded, tmp_path, monkeypatch):
    """A render whose pre-render script has passed."""
    render = Render(shutil.copytree(recorded, tmp_path / "Zoë's paper"), monkeypatch)
    with render.start("index.qmd", "más/notes.qmd") as citations:
        assert list(citations.results) == ["coin"]
    return render


def test_a_receipt_serves_its_own_document_once(render):
    render.edit_the_test()  # which shows whether a document is verified again
    with pytest.raises(InputError, match=STALE):
        render.document("notes.qmd")
    for name in ("index.qmd", "más/notes.qmd"):
        assert render.document(name) == ["coin"]
        with pytest.raises(InputError, match=STALE):
            render.document(name)


def test_a_receipt_does_not_serve_another_ledger(render):
    render.edit_the_test()
    with (render.claims / "ledger.json").open("a", encoding="utf-8") as ledger:
        ledger.write("\n")
    with pytest.raises(InputError, match=STALE):
        render.document("index.qmd")


def test_a_refused_render_withdraws_earlier_receipts(render):
    render.edit_the_test()
    with pytest.raises(InputError, match=STALE), render.start("index.qmd"):
        pass
    with pytest.raises(InputError, match=STALE):
        render.document("index.qmd")


def test_a_script_whose_own_check_fails_leaves_no_receipt(render):
    with pytest.raises(InputError, match="its own"), render.start("index.qmd"):
        raise InputError("its own")
    render.edit_the_test()
    with pytest.raises(InputError, match=STALE):
        render.document("index.qmd")


def test_figures_are_verified_by_the_script_or_else_by_the_document(render):
    (render.paper / "gone.stamp.json").write_text("{}", encoding="utf-8")
    (render.paper / "_quarto.yml").touch()
    (render.claims / "pytest.ini").write_text("[claims]\nignore = *.stamp.json", encoding="utf-8")
    with pytest.raises(InputError, match=r"gone\.py is missing"), render.start("index.qmd"):
        pass
    with pytest.raises(InputError, match=r"gone\.py is missing"):
        render.document("index.qmd")
