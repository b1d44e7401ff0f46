"""Reading many claims files from a commit, with one run of git."""

import shutil
import subprocess

import pytest

from mazeclaims.audit.citing.changes.revision import Revision
from mazeclaims.audit.claim_parser import read_claims

CLAIM = '@claim("{}", Verdict.HOLDS)\ndef test_it():\n    """Côté {}."""'


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_each_file_of_a_commit_keeps_its_own_claims(tmp_path):
    files = {
        "test_a.py": CLAIM.format("a", "with no line break at its end"),
        "test_b.py": "",
        "test_c d.py": CLAIM.format("c", "with several") + "\r\n\r\n\n",
        "más/test_e.py": CLAIM.format("e", "in a folder") + "\n",
        "notes.py": "this is no Python",
    }
    folder = tmp_path / "my claims"
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())
    committed = read_claims(folder)
    author = "-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"
    for words in (["init"], ["add", "."], [*author, "commit", "-m", "Claims"]):
        subprocess.run(["git", *words], cwd=tmp_path, check=True, capture_output=True)
    (folder / "test_a.py").unlink()
    assert set(committed) == {"a", "c", "e"}
    assert Revision("HEAD", folder).claims() == committed
