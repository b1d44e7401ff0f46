"""maze-dataset's many ways to write a maze as tokens, translated into the one that models read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from mazeclaims.errors import InputError
from mazeclaims.formats import directions
from mazeclaims.formats.cursor import OnLine
from mazeclaims.mazes.descriptions import Description
from mazeclaims.mazes.lattice import Cell, Edge, lattice_edges, manhattan, name, undirected
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.search import adjacency
from mazeclaims.mazes.tokens import Misplaced, decode, token_id
from mazeclaims.mazes.vocabulary import CELL_OF

PASSAGE, WALL = "<-->", "<XX>"
STEP_WORDS = ("STEP", "THEN", *directions.CARDINAL, *directions.RELATIVE)
Steps = Literal["single"]


class Word(NamedTuple):
    text: str  # in capitals, without spaces
    line: int


@dataclass(frozen=True)
class Hints:
    """What a user says to settle an ambiguous file."""

    ids: Description | None = None
    steps: Steps | None = None

    def __post_init__(self) -> None:
        if self.steps not in (None, "single"):
            raise InputError(f"steps must be 'single' or None, not {self.steps!r}")


class Unsettled(InputError):
    """A sound maze whose target the file leaves open."""


def _id(word: Word) -> int:
    try:
        return token_id(word.text)
    except InputError as error:
        raise OnLine(word.line, error) from None


def _is_cell(word: Word) -> bool:
    return word.text.startswith("(")


def _cell(word: Word) -> Cell:
    return CELL_OF[_id(word)]


def _with_whole_cells(words: Sequence[Word]) -> Iterator[Word]:
    """Two numbers in a row are one cell, with or without brackets."""
    row = None
    for word in words:
        if word.text.isdecimal():
            if row:
                yield Word(f"({row.text},{word.text})", row.line)
            row = None if row else word
        elif word.text not in ("(", ")"):
            if row:
                raise OnLine(row.line, f"a cell needs two numbers, but {row.text} stands alone")
            yield word


def _entries(listed: Sequence[Word]) -> Iterator[list[Word]]:
    """Three words each. The semicolon after one is optional."""
    entry: list[Word] = []
    for word in listed:
        if word.text != ";" or entry:
            entry.append(word)
        if len(entry) == 3:
            yield entry
            entry = []
    if entry:
        yield entry


def _edge(entry: list[Word], place: int) -> Edge:
    """The connector stands at ``place``, and the second end may be a direction from the first."""
    if len(entry) == 3 and entry[place].text in (PASSAGE, WALL):
        first, second = entry[:place] + entry[place + 1 :]
        if _is_cell(first) and _is_cell(second):
            return _cell(first), _cell(second)
        if _is_cell(first) and second.text in directions.CARDINAL:
            end = directions.moved(_cell(first), directions.CARDINAL[second.text])
            return _cell(first), _cell(Word(name(end), second.line))
    shown = " ".join(word.text for word in entry)
    raise OnLine(entry[0].line, f"the entry {shown!r} is not two cells and a connector")


def _listed_edges(listed: Sequence[Word]) -> tuple[list[Edge], list[Edge]]:
    """The passages and the walls, in the order of the list."""
    edges: dict[str, list[Edge]] = {PASSAGE: [], WALL: []}
    place = next((n for n, word in enumerate(listed[:3]) if word.text in edges), 1)
    for entry in _entries(listed):
        edge = _edge(entry, place)
        edges[entry[place].text].append(edge)
    passages, open_edges = edges[PASSAGE], set(map(undirected, edges[PASSAGE]))
    for u, v in edges[WALL]:
        if manhattan(u, v) != 1 or undirected((u, v)) in open_edges:
            raise InputError(f"no wall can stand between {name(u)} and {name(v)} in this maze")
    if len(set(passages)) == len(passages) == 2 * len(open_edges):  # each is listed both ways
        firsts: dict[Edge, Edge] = {}
        for edge in passages:
            firsts.setdefault(undirected(edge), edge)
        passages = list(firsts.values())
    return passages, edges[WALL]


def _span(words: Sequence[Word], section: str) -> slice | None:
    """What stands inside a section; None unless it is opened and closed."""
    texts, start, end = [word.text for word in words], f"<{section}_START>", f"<{section}_END>"
    if start not in texts or end not in texts:
        return None
    first = texts.index(start) + 1
    return slice(first + texts[first : first + 1].count(start), texts.index(end))


def _decoded(words: Sequence[Word]) -> Prompt:
    try:
        return decode(list(map(_id, words)))
    except Misplaced as error:
        raise OnLine(words[min(error.place, len(words) - 1)].line, error) from None


def _is_step(word: Word) -> bool:
    return word.text in (*STEP_WORDS, ":") or word.text.startswith("+")


def _end_of_path(prompt: Prompt, steps: list[str], hints: Hints) -> Cell:
    if prompt.path:
        return prompt.path[-1]
    graph = adjacency(prompt.edges)
    singly = directions.ends(graph, prompt.origin, steps, single=True)
    ends = (
        singly
        if hints.steps
        else singly | directions.ends(graph, prompt.origin, steps, single=False)
    )
    if not ends:
        raise InputError("the target is empty, and the path's directions do not fit the maze")
    if len(ends) > 1:
        advice = "; if each direction is one move, say --steps single" if singly else ""
        raise Unsettled(f"the target is empty, and the path's directions leave it open{advice}")
    return ends.pop()


def translate(words: Sequence[Word], hints: Hints) -> Prompt:
    """What the list and the path do not explain is left for ``decode``, which names the fault."""
    words = list(_with_whole_cells(words))
    if not words:
        raise InputError("there is no token but padding")
    listed, target, path = (_span(words, part) for part in ("ADJLIST", "TARGET", "PATH"))
    if listed is None:
        return _decoded(words)
    passages, walls = _listed_edges(words[listed])
    after = words[listed.stop :]
    no_target = bool(target and path and not words[target] and words[path])
    if target and no_target:  # any cell will do until the path has been read
        after.insert(target.start - listed.stop, Word("(0,0)", words[target.start].line))
    opened = next((n for n, word in enumerate(after) if word.text == "<PATH_START>"), len(after))
    steps = [word.text for word in after[opened:] if _is_step(word)]
    after[opened:] = [word for word in after[opened:] if not _is_step(word)]
    # Entries in the usual form stand in for the list's, so that a fault keeps its token's number.
    usual = [Word(text, 0) for text in ("(0,0)", PASSAGE, "(0,0)", ";")] * len(passages + walls)
    prompt = _decoded([*words[: listed.start], *usual, *after])
    size = max([prompt.size, *(1 + max(*u, *v) for u, v in passages + walls)])
    only_walls = bool(walls) and not passages
    if only_walls:
        passages = sorted(set(lattice_edges(size)) - set(map(undirected, walls)))
    prompt = replace(prompt, size=size, edges=tuple(passages))
    if no_target:
        prompt = replace(prompt, target=_end_of_path(prompt, steps, hints))
    return prompt.maze().prompt() if only_walls else prompt
