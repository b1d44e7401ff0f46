"""Draws a paper's figures from its recorded values, so that a render refuses an outdated one.

A figure's script lies in the paper's folder or below it, and does its work inside a ``Drawing``:

    with Drawing(__file__) as drawing:
        rows = pandas.DataFrame(drawing.records("forest.size/*/accuracy"))
        axes = rows.plot("reading", "value")
        drawing.save(axes.figure, "accuracy.svg")

docs/tables-and-figures.md describes this for authors, and ``audit.citing.stamps`` has the check.
"""

import io
import os
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from mazeclaims._util.codehash import content_hash
from mazeclaims._util.errors import InputError
from mazeclaims._util.storage import digest, make_folder, write_atomically
from mazeclaims.audit.citing import stamps
from mazeclaims.audit.citing.citations import Citations
from mazeclaims.audit.citing.verification import verified
from mazeclaims.audit.project import Project

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Drawing"]
# Matplotlib would put the time into these formats, and each run would then change the file.
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
# An SVG's ids are otherwise random, and many venues refuse a PDF with the default Type 3 fonts.
_SETTINGS: dict[Any, Any] = {"svg.hashsalt": "figure", "pdf.fonttype": 42}


class Drawing:
    """One run of a script that draws figures. Use it in a ``with`` statement.

    When the statement ends without an error, the pictures are written, with a stamp beside the
    script. Commit both. The paper then renders only while the script, the values that it read and
    the pictures are unchanged. A picture that the script no longer draws is deleted, unless it has
    been edited.

    Args:
        script: The script's own ``__file__``.

    Raises:
        InputError: If the script is not in a paper's folder.
    """

    def __init__(self, script: str | os.PathLike[str]) -> None:
        self._script = Path(script).resolve()
        papers = (folder for folder in self._script.parents if (folder / "_quarto.yml").is_file())
        paper = next(papers, None)
        if paper is None or self._script.suffix != ".py":
            raise InputError(
                f"{script}: a figure's script must be a .py file in the folder that has "
                "_quarto.yml, or below it"
            )
        self._paper, self._project = paper, Project(paper.parent / "claims")
        # The hash is taken now, so that an edit during a long run does not count as drawn.
        self._code = stamps.hash_of_script(self._script, self._project)
        self._queries: list[stamps.Query] = []
        self._everything = ""
        self._pictures: dict[str, bytes] | None = None  # None outside the `with` statement

    @cached_property
    def _verified(self) -> Citations:
        return verified(self._project)

    def records(self, *names: str, by_seed: bool = False) -> list[dict[str, Any]]:
        """Return recorded values, as a list that ``pandas.DataFrame`` takes.

        Args:
            *names: Names of values, as in a shortcode. A ``*`` stands for any text within one part
                of a name, as in ``"models/*/accuracy"``.
            by_seed: Whether to give each of an audit's seeds a record, with a key ``seed``, in
                place of their mean.

        Returns:
            A dictionary for each value, in the order of the names and then of the claims. It has
            ``suite``, ``claim``, ``reading`` and ``key``; ``value`` with its 95% interval ``low``
            and ``high``; ``sd``, ``n`` and ``unit``; and ``text``, as the paper prints the value.

        Raises:
            InputError: If a claim is stale, a name fits no value, or a value is undefined.
        """
        self._require_open("records")
        found = []
        for name in names:
            rows = stamps.rows_of(self._verified, name, by_seed=by_seed)
            self._queries.append(stamps.Query(name, digest(rows), by_seed))
            found += rows
        return found

    def whole_project(self) -> Project:
        """Return the project, for a figure that shows more than values, such as every verdict.

        The figures then depend on all that is recorded. The ledgers may be stale.
        """
        self._require_open("whole_project")
        self._everything = stamps.hash_of_everything(Citations.as_recorded(self._project))
        return self._project

    def save(self, figure: "Figure", *names: str, **options: Any) -> None:
        """Add a Matplotlib figure to the pictures. The same figure always gives the same bytes.

        Args:
            figure: The figure.
            *names: One or more paths from the script's folder. Each suffix chooses a format.
            **options: Further arguments of ``savefig``, such as ``dpi``.
        """
        from matplotlib import rc_context  # only here, since a script may draw with another library

        if not names:
            raise InputError("save needs the name of a file, such as 'accuracy.svg'")
        for name in names:
            kind, content = Path(name).suffix.removeprefix(".").lower(), io.BytesIO()
            if not kind:
                raise InputError(f"{name}: the name needs a suffix, such as .svg or .pdf")
            settings: dict[str, Any] = {"metadata": _UNDATED.get(kind), **options}
            with rc_context(_SETTINGS):
                figure.savefig(content, format=kind, **settings)
            self.write(name, content.getvalue())

    def write(self, name: str, content: bytes) -> None:
        """Add a file that any other library has made to the pictures.

        Args:
            name: A path from the script's folder, which must stay within the paper's.
            content: The file's bytes.
        """
        pictures = self._require_open("write")
        if Path(name).is_absolute() or not self._is_in_paper(name):
            raise InputError(f"{name}: name a picture by a relative path within {self._paper}")
        pictures[Path(os.path.normpath(name)).as_posix()] = content

    def _is_in_paper(self, name: str) -> bool:
        return (self._script.parent / name).resolve().is_relative_to(self._paper)

    def _require_open(self, method: str) -> dict[str, bytes]:
        if self._pictures is None:
            raise InputError(f"call {method} inside `with Drawing(__file__) as drawing:`")
        return self._pictures

    def _abandoned(self, pictures: dict[str, bytes]) -> set[str]:
        """Return the unedited pictures of the last run that this one has not drawn."""
        with suppress(InputError):  # a damaged stamp, as after a merge, is simply replaced
            if last := stamps.Stamp.read(self._script):
                intact = last.intact_pictures(self._script.parent)
                return set(filter(self._is_in_paper, intact - pictures.keys()))
        return set()

    def __enter__(self) -> Self:
        self._pictures = {}
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        pictures, self._pictures, folder = self._pictures, None, self._script.parent
        if error:
            return
        if not pictures:
            raise InputError(f"{self._script}: no picture was given to `save` or `write`")
        for name in self._abandoned(pictures):
            (folder / name).unlink()
        for name, content in pictures.items():
            make_folder((folder / name).parent)
            write_atomically(folder / name, content)
        hashes = {name: content_hash(folder / name) for name in sorted(pictures)}
        queries = tuple(dict.fromkeys(self._queries))
        stamps.Stamp(self._code, hashes, queries, self._everything).write(self._script)
