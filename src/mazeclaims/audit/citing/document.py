"""The one function that the Quarto extension calls, once for each document that it renders.

Papers keep their own copy of the extension, so the name and the arguments of ``look_up`` are fixed.
"""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from mazeclaims._util.errors import InputError
from mazeclaims._util.storage import read_bytes
from mazeclaims.audit.citing import constants, verification
from mazeclaims.audit.citing.formulas import as_tex
from mazeclaims.audit.citing.guard.markers import EXEMPT, IN_MATHS, PENDING
from mazeclaims.audit.citing.guard.prose import typed_results
from mazeclaims.audit.citing.guard.reading import allowed_names, shortcodes, words
from mazeclaims.audit.citing.guard.sources import Place, Sources, excerpt
from mazeclaims.audit.citing.shortcodes import Shortcode
from mazeclaims.audit.project import Project

Resolve = Callable[[list[str]], dict[str, Any]]
Fault = tuple[Place | None, str]  # where it was typed, if that is known, and what is wrong


def typed_by_hand(document: dict[str, Any], sources: Sources) -> tuple[list[Fault], list[str]]:
    """Return every result that is typed into a document, and advice for each kind of them."""
    faults: list[Fault] = []
    advice = []
    for typed in typed_results(words(document, sources), allowed_names(document)):
        place = sources.find(typed.text, typed.start, typed.end)
        if place and place.is_template:
            continue
        quoted = place.quoted if place else excerpt(typed.text, typed.start)
        quoted = re.sub(f"[{EXEMPT}{IN_MATHS}]+", "_", PENDING.sub(EXEMPT, quoted))
        faults.append((place, f'{typed} in "{quoted}"'))
        advice.append(typed.advice)
    return faults, list(dict.fromkeys(advice))


def _refused(resolve: Resolve, typed: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each shortcode that cannot be printed, with the cause, by halving the list."""
    try:
        resolve(typed)
    except InputError as error:
        if len(typed) == 1:
            yield typed[0], str(error)
        else:
            yield from _refused(resolve, typed[: len(typed) // 2])
            yield from _refused(resolve, typed[len(typed) // 2 :])


def _resolver(paper: Path) -> Resolve:
    """Check the project's ledgers, and return the function that looks up shortcodes in them."""
    project = Project(paper.parent / "claims")
    citations = verification.for_document(project, paper)

    def read(file: str) -> bytes:
        return read_bytes(project.root / file)

    def resolve(typed: list[str]) -> dict[str, Any]:
        from_code = [each for each in typed if each.partition(" ")[0] == constants.KIND]
        found = citations.resolve(each for each in typed if each not in from_code)
        for each in from_code:
            printed = constants.constant(Shortcode.parse(each), read)
            found["texts"][each] = {"text": printed}
        return found

    return resolve


def _refusal(faults: list[Fault], advice: list[str]) -> str:
    """List the faults by file and line, in the form that editors turn into links."""
    placed = sorted({(place, cause) for place, cause in faults if place})
    lines = [f"{place.file}:{place.line}: {cause}" for place, cause in placed]
    lines += dict.fromkeys(cause for place, cause in faults if not place)
    count = [f"the document has {len(lines)} faults"] if len(lines) > 1 else []
    return "\n".join([*count, *lines, *advice])


def look_up(document: dict[str, Any], paper: Path) -> dict[str, Any]:
    """Check a document's prose and the project's ledgers, and say what its shortcodes print.

    Args:
        document: Pandoc's tree of the assembled document, as parsed JSON.
        paper: The folder that holds _quarto.yml. The claims folder stands beside it.

    Returns:
        What ``Citations.resolve`` returns, and under ``formulas`` the TeX for each shortcode that
        stands in maths. If the document must not be rendered, the only key is ``refusal``, whose
        value lists every fault, each with its file and line if it has one.
    """
    faults: list[Fault] = []
    advice: list[str] = []
    try:
        sources = Sources(paper)
        faults, advice = typed_by_hand(document, sources)
        resolve, typed = _resolver(paper), list(dict.fromkeys(shortcodes(document)))
        try:
            found = resolve(typed)
        except InputError:
            resolve([])  # a fault that is no shortcode's is reported once
            for shortcode, cause in _refused(resolve, typed):
                places = sources.citing(shortcode)
                faults += [(place, cause) for place in places] if places else [(None, cause)]
            if not faults:
                raise
    except InputError as error:
        faults.append((None, str(error)))
    if faults:
        return {"refusal": _refusal(faults, advice)}
    in_maths = shortcodes(document, after=IN_MATHS)
    return found | {"formulas": {each: as_tex(found["texts"][each]["text"]) for each in in_maths}}
