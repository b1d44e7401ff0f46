"""Reads a project's files, claims and ledgers as they were at an earlier commit, by asking git."""

import io
import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from mazeclaims._util.errors import InputError
from mazeclaims._util.storage import make_folder, write_atomically
from mazeclaims.audit.claim_parser import FILES, Claim, read_claims
from mazeclaims.audit.ledger.file import Ledger

LEDGERS = "ledger*.json"  # in the claims folder; a suite may name any other file


def _git(folder: Path, *arguments: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    command = ["git", *arguments]
    try:
        return subprocess.run(command, input=given, cwd=folder, capture_output=True, check=False)
    except FileNotFoundError:
        raise InputError("comparing with a commit needs git, which is not on the PATH") from None


class Revision:
    """One commit of the repository that holds a project.

    Attributes:
        commit: The commit's full hash.
        label: Its short hash and its date, for a reader.
    """

    def __init__(self, name: str, folder: Path) -> None:
        """Find a commit.

        Args:
            name: Whatever git takes for a commit, such as a tag or ``HEAD~2``.
            folder: The project's claims folder.

        Raises:
            InputError: If the folder is in no repository, or the repository has no such commit.
        """
        self._folder = folder
        self._ask("rev-parse", "--git-dir")
        found = _git(folder, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
        if found.returncode:
            raise InputError(f"git knows no commit '{name}' in the repository of {folder}")
        self.commit = found.stdout.decode().strip()
        described = self._ask("show", "-s", "--no-show-signature", "--format=%h (%cs)", self.commit)
        self.label = described.decode().strip()

    def _ask(self, *arguments: str, given: bytes = b"") -> bytes:
        answer = _git(self._folder, *arguments, given=given)
        if answer.returncode:
            cause = answer.stderr.decode(errors="replace").partition("\n")[0]
            raise InputError(f"{self._folder}: git {arguments[0]} failed: {cause}")
        return answer.stdout

    def _files(self, path: str) -> dict[str, bytes]:
        """Return git's id for each file at or below a path from the claims folder, by its name."""
        listing = self._ask("--literal-pathspecs", "ls-tree", "-rz", self.commit, "--", path)
        entries = (entry.split(b"\t", 1) for entry in listing.split(b"\0") if entry)
        return {os.fsdecode(name): about.split()[-1] for about, name in entries}

    def _contents(self, files: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
        """Yield the name and the content of some of ``_files``, from one run of git."""
        answer = io.BytesIO(self._ask("cat-file", "--batch", given=b"\n".join(files.values())))
        for name in files:
            size = answer.readline().split()[-1]
            if not size.isdigit():
                raise InputError(f"{self._folder}: git cannot read {name} at {self.label}")
            yield name, answer.read(int(size) + 1)[:-1]  # git adds a line break

    def content(self, file: Path) -> bytes | None:
        """Return what a file held at this commit, or None if the commit does not have it."""
        path = Path(os.path.relpath(file, self._folder)).as_posix()
        if not self._files(path):
            return None
        return self._ask("cat-file", "blob", f"{self.commit}:./{path}")

    def ledger_files(self) -> list[Path]:
        """Return the ledgers that the claims folder had, as far as their names show."""
        return [self._folder / name for name in self._files(".") if fnmatchcase(name, LEDGERS)]

    def claims(self) -> dict[str, Claim]:
        """Return the claims as they were stated. Their files are parsed, and never run."""
        files = {
            name: blob
            for name, blob in self._files(".").items()
            if Path(name).match(FILES.removeprefix("**/")) and ".." not in Path(name).parts
        }
        with tempfile.TemporaryDirectory() as folder:
            for name, content in self._contents(files):
                make_folder((copy := Path(folder) / name).parent)
                write_atomically(copy, content, durable=False)
            return read_claims(Path(folder))

    def ledger(self, file: Path) -> Ledger | None:
        """Return a ledger as it was, in whichever format, or None if the commit does not have it.

        Raises:
            InputError: If it was damaged, or edited by hand.
        """
        if (content := self.content(file)) is None:
            return None
        with tempfile.TemporaryDirectory() as folder:
            write_atomically(copy := Path(folder) / file.name, content, durable=False)
            try:
                return Ledger.read(copy)
            except InputError as error:  # whose advice, to restore the file, is not for a commit
                cause = str(error).replace(str(copy), file.name).partition("; restore")[0]
                raise InputError(f"at {self.label}, {cause}") from None
