"""Reads the claims from the text of their tests, without running a claims file.

The paper and ``mazeclaims report`` thus know every claim without the libraries that it needs.
"""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from mazeclaims._util.codehash import last_name, parse
from mazeclaims._util.errors import InputError
from mazeclaims._util.schema import from_table, require_range, suggestion
from mazeclaims._util.storage import read_text, visible
from mazeclaims.audit.results import Discrimination, Verdict

# The smallest difference that matters, in each unit for which a claim states no tolerance.
USUAL_TOLERANCE = {
    "points": 5,
    "nats": 0.1,
    "bits": 0.1,
    "correlation": 0.1,
    "auc": 0.05,
    "count": 0,
    "number": 0,
}
FILES = "**/test_*.py"
POSITIONAL = "id", "verdict", "discrimination"
LABELLED = "general", "caveat", "deviation"  # the paragraphs of a test's docstring that are kept
_ID = re.compile(r"\w[\w.-]*")  # shortcodes and -k give meanings to other characters
_ENUMS: dict[str, Any] = {"Verdict": Verdict, "Discrimination": Discrimination}

About = Literal["one model", "a comparison", "our set-up"]


@dataclass(frozen=True)
class Bounds:
    """A number that the source gives as a bound or a range."""

    min: int | float | None = None
    max: int | float | None = None

    def __post_init__(self) -> None:
        if self.min is None and self.max is None:
            raise InputError("min or max is missing")


SourceValue = Bounds | int | float  # a number that the source prints


def difference_unit(unit: str) -> str:
    """Return the unit of a difference of two values: "points" for percentages."""
    return "points" if unit == "percent" else unit


@dataclass(frozen=True)
class Claim:
    """One claim: the arguments of its ``@claim``, and then what its docstrings and its file say."""

    id: str
    verdict: Verdict  # expected of the default suite, as are discrimination and also
    discrimination: Discrimination = Discrimination.NOT_APPLICABLE
    also: dict[str, Verdict] = field(default_factory=dict)
    models: tuple[str, ...] = ()
    source: dict[str, SourceValue] = field(default_factory=dict)
    tolerance: dict[str, int | float] = field(default_factory=dict)
    quoted: dict[str, int | float] = field(default_factory=dict)
    n: int | None = None
    primary: bool = False
    ours: bool = False
    about: About = "one model"
    seeds: int | None = None
    controls: str | None = "solvers"

    statement: str = ""
    general: str = ""  # the statement for any one model, if the statement names particular ones
    caveat: str = ""
    deviation: str = ""
    protocol: str = ""  # its file's docstring
    file: str = ""  # from the claims folder
    function: str = ""
    is_attack: bool = False  # on the claim of this id, whose statement it has

    def __post_init__(self) -> None:
        if not _ID.fullmatch(self.id):
            raise InputError(f"an id has letters, digits, '.' and '-', unlike {self.id!r}")
        if self.seeds is not None:
            require_range(self, "seeds", 1)
        for unit, tolerance in self.tolerance.items():
            if unit != difference_unit(unit):
                hint = f"did you mean {difference_unit(unit)!r}?"
                raise InputError(f"tolerance has the unknown unit {unit!r}; {hint}")
            if tolerance < 0:
                raise InputError(f"tolerance.{unit} must be at least 0, not {tolerance}")

    @property
    def topic(self) -> str:
        """The name of the claim's file, less ``test_``."""
        return Path(self.file).stem.removeprefix("test_")

    @property
    def test(self) -> str:
        """The claim's test, as pytest names it."""
        return f"claims/{self.file}::{self.function}"

    @property
    def expected(self) -> dict[str, str]:
        """The verdicts that the default suite must give. An attack may find anything."""
        if self.is_attack:
            return {}
        return {"verdict": self.verdict, "discrimination": self.discrimination, **self.also}

    @property
    def is_design(self) -> bool:
        """Whether the claim states a fact of the set-up, and nothing about a model's behaviour."""
        return self.about == "our set-up"

    def of_any_model(self) -> "Claim":
        """Return the claim as it is told of a user's one model, without its words on others."""
        return replace(self, statement=self.general or self.statement, caveat="")

    def tolerance_in(self, unit: str) -> float:
        """Return the smallest difference that matters to this claim, in a unit."""
        unit = difference_unit(unit)
        return self.tolerance.get(unit, USUAL_TOLERANCE.get(unit, 0))

    def source_value(self, key: str) -> SourceValue | None:
        """Return what the source printed for one of the claim's values, tested or not."""
        return self.source.get(key, self.quoted.get(key))


@dataclass(frozen=True)
class _Attack:
    """The arguments of ``claiming.attack``."""

    id: str
    models: tuple[str, ...] = ()
    seeds: int | None = None


def _marks(function: ast.FunctionDef | ast.AsyncFunctionDef, name: str = "claim") -> list[ast.Call]:
    """Return the function's decorators that call ``name``."""
    calls = (each for each in function.decorator_list if isinstance(each, ast.Call))
    return [call for call in calls if last_name(call.func) == name]


def _functions(tree: ast.Module) -> list[ast.FunctionDef]:
    return [statement for statement in tree.body if isinstance(statement, ast.FunctionDef)]


def _literal(node: ast.expr | None) -> Any:
    """Evaluate a literal, in which the verdicts may be given by name."""
    match node:
        case ast.Attribute(owner, name) if (kind := last_name(owner)) in _ENUMS:
            if name not in (members := _ENUMS[kind].__members__):
                raise InputError(f"there is no {kind}.{name}; {suggestion(name, members, 'names')}")
            return members[name]
        case ast.Dict(keys, values):
            return {_literal(key): _literal(value) for key, value in zip(keys, values, strict=True)}
    try:
        return ast.literal_eval(node or "")
    except (ValueError, SyntaxError):
        typed = ast.unparse(node) if node else "**"
        raise InputError(f"write the arguments of @claim as literals, unlike {typed}") from None


def _paragraphs(node: ast.Module | ast.FunctionDef) -> list[str]:
    paragraphs = re.split(r"\n\s*\n", ast.get_docstring(node) or "")
    return [" ".join(paragraph.split()) for paragraph in paragraphs]


def _arguments(mark: ast.Call, positional: Sequence[str]) -> dict[str, Any]:
    if len(mark.args) > len(positional):
        name = ast.unparse(mark.func)
        raise InputError(f"name each argument of @{name} after {', '.join(positional)}")
    arguments = dict(zip(positional, map(_literal, mark.args), strict=False))
    for keyword in mark.keywords:
        arguments[_literal(None) if keyword.arg is None else keyword.arg] = _literal(keyword.value)
    return arguments


def _claim(function: ast.FunctionDef, surroundings: dict[str, Any]) -> Claim:
    """Build a claim from its test. ``surroundings`` holds its file's name and protocol."""
    marks = _marks(function)
    if len(marks) != 1:
        raise InputError("a test in this folder needs one @claim(...)")
    arguments = _arguments(marks[0], POSITIONAL)

    statement, *remarks = _paragraphs(function)
    if not statement:
        raise InputError("state the claim in its test's docstring")
    written = {"statement": statement, "function": function.name, "is_attack": False}
    written |= surroundings
    for label in LABELLED:
        start = f"{label.title()}: "
        written[label] = " ".join(r.removeprefix(start) for r in remarks if r.startswith(start))
    for name in written.keys() & arguments.keys():
        raise InputError(f"@claim takes no {name}; that belongs in a docstring")

    claim = from_table(Claim, arguments | written)
    if len(function.args.args) != bool(claim.models):
        raise InputError("a test has one parameter if @claim lists its models=[...], and else none")
    return claim


def _attack(function: ast.FunctionDef, claims: Mapping[str, Claim], file: str) -> Claim:
    """Build an attack, which is measured like a claim of the author's own, with no controls."""
    (mark, *_) = _marks(function, "attack")
    given = from_table(_Attack, _arguments(mark, POSITIONAL[:1]))
    if given.id not in claims:
        hint = suggestion(given.id, claims, "claims")
        raise InputError(f"@attack names the unknown claim {given.id!r}; {hint}")
    if len(function.args.args) != bool(given.models):
        raise InputError("an attack has one parameter if it lists its models=[...], and else none")
    target = replace(claims[given.id], source={}, primary=False, ours=True, controls=None)
    written = {"protocol": "\n\n".join(_paragraphs(function)), "function": function.name}
    return replace(target, **vars(given), **written, file=file, is_attack=True)  # type: ignore[arg-type]


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Yield what stands in a module, its classes and its branches, but not in its functions."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.expr):
            yield from _statements(child)


def _refuse_hidden_tests(tree: ast.Module, file: Path) -> None:
    """Refuse a test that pytest would run but an audit would not, which could never fail."""
    plain = set(_functions(tree))
    for node in _statements(tree):
        if isinstance(node, ast.ClassDef):
            is_suite = node.name.startswith("Test") or "TestCase" in map(last_name, node.bases)
            methods = (each.name for each in node.body if isinstance(each, ast.FunctionDef))
            is_hidden = is_suite and any(name.startswith("test") for name in methods)
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node not in plain:
            is_method = [each.arg for each in node.args.args[:1]] in (["self"], ["cls"])
            is_marked = bool(_marks(node) or _marks(node, "attack"))
            is_hidden = is_marked or (node.name.startswith("test") and not is_method)
        else:
            continue
        if is_hidden:
            raise InputError(
                f"{file}, line {node.lineno}: an audit would never run {node.name}; "
                "write each test as a plain function at the top level of its file"
            )


def _in_file(
    text: str, file: Path, name: str, attacked: Mapping[str, Claim] | None
) -> Iterator[Claim]:
    """Yield a file's claims, or with ``attacked`` its attacks. ``name`` is its path in claims/."""
    tree = parse(text, file)
    _refuse_hidden_tests(tree, file)
    surroundings = {"protocol": "\n\n".join(_paragraphs(tree)), "file": name}
    names = Counter(function.name for function in _functions(tree))
    for function in _functions(tree):
        is_attack = bool(_marks(function, "attack"))
        if not (is_attack or _marks(function) or function.name.startswith("test")):
            continue
        try:
            if names[function.name] > 1:
                raise InputError(f"there are two functions named {function.name}")
            if attacked is None and not is_attack:
                yield _claim(function, surroundings)
            elif attacked is not None and is_attack:
                yield _attack(function, attacked, name)
        except InputError as error:
            raise InputError(f"{file}, line {function.lineno}: {error}") from None


@lru_cache(1000)  # an audit reads its claims again before it writes the ledger
def _claims_in(text: str, file: Path, name: str) -> tuple[Claim, ...]:
    return tuple(_in_file(text, file, name, None))


def _read(folder: Path, attacked: Mapping[str, Claim] | None) -> Iterator[Claim]:
    """Yield a folder's claims, or with ``attacked`` the attacks on those claims."""
    for file in visible(folder, "**/*_test.py"):
        if not file.name.startswith("test_") and "def test" in read_text(file):
            raise InputError(f"{file}: an audit would never run this file; name it test_*.py")
    for file in visible(folder, FILES):
        text, name = read_text(file), file.relative_to(folder).as_posix()
        if attacked is None:
            yield from _claims_in(text, file, name)
        elif "attack" in text:  # any other file was checked when the claims were read
            yield from _in_file(text, file, name, attacked)


def read_claims(folder: Path, attacked: Mapping[str, Claim] | None = None) -> dict[str, Claim]:
    """Return a folder's claims by id, in the order of their files.

    Given the claims as ``attacked``, return the attacks on them instead.
    """
    claims: dict[str, Claim] = {}
    for claim in _read(folder, attacked):
        if claim.id in claims:
            raise InputError(f"{claims[claim.id].test} and {claim.test} have the same id")
        claims[claim.id] = claim
    return claims


def preludes(folder: Path, file: Path) -> list[Path]:
    """Return the files that run before a claims file: each __init__.py and conftest.py above it."""
    folders = [parent for parent in reversed(file.parents) if parent.is_relative_to(folder)]
    files = (parent / name for parent in folders for name in ("__init__.py", "conftest.py"))
    return [file for file in files if file.is_file()]


def without_terms(tree: ast.Module) -> ast.Module:
    """Remove the arguments of each ``@claim`` from a file, since they bear on one claim each."""
    for function in _functions(tree):
        for mark in _marks(function):
            mark.args, mark.keywords = [], []
    return tree


def roles(claims: Iterable[Claim]) -> list[str]:
    """Return every role that the claims use, in the order in which they first appear."""
    return list(dict.fromkeys(role for claim in claims for role in claim.models))


def _matches(claim: Claim, node: ast.expr, words: list[str]) -> bool:
    """Evaluate a ``-k`` expression. In ``node``, each word is its index in ``words``."""
    match node:
        case ast.BoolOp(operator, parts):
            combine = all if isinstance(operator, ast.And) else any
            return combine([_matches(claim, part, words) for part in parts])
        case ast.UnaryOp(ast.Not(), part):
            return not _matches(claim, part, words)
        case ast.Constant(int(number)):
            word = words[number].lower()
            return word in (claim.test if word.startswith("test_") else claim.id).lower()
    raise SyntaxError


def select(claims: Mapping[str, Claim], text: str = "", *, headline: bool = False) -> list[Claim]:
    """Return the claims whose id contains ``text``. With ``headline``, only the primary ones.

    In the text, ``and``, ``or`` and ``not`` work as they do for pytest's ``-k``.
    """
    words = re.findall(r"[()]|[^\s()]+", text) or [""]
    grammar = {"and", "or", "not", "(", ")"}
    numbered = " ".join(word if word in grammar else str(n) for n, word in enumerate(words))
    try:
        expression = ast.parse(numbered, mode="eval").body
        chosen = [claim for claim in claims.values() if _matches(claim, expression, words)]
    except (SyntaxError, RecursionError):
        raise InputError(f"-k takes parts of ids joined by and, or and not, not {text!r}") from None
    chosen = [claim for claim in chosen if claim.primary or not headline]
    if not chosen:
        kind = "primary claim" if headline else "claim"
        raise InputError(f"no {kind}'s id contains {text!r}" if text else f"there is no {kind}")
    return chosen
