"""Hashes Python modules with all that they import and declare. Standard library only.

A module counts whole, since tracing single names through Python is unsound. Comments, docstrings,
layout, line ends and the version of Python make no difference. An import that is made by name at
run time cannot be seen here, so the audit's trace watches for those.
"""

import ast
import glob
import hashlib
import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from mazeclaims._util.errors import InputError
from mazeclaims._util.storage import digest, read_text

PACKAGE = Path(__file__).resolve().parents[1]
_ABOVE_PACKAGE = PACKAGE.parent
DECLARATION = "READS"  # a module's list of the other files that it reads, as globs from its folder
BLOCK_BYTES = 2**20
CLOCK_TICK = 3  # seconds; some file systems keep times only to two
CPP_SUFFIXES = ".c", ".cpp", ".h"
_BLOCKS = "body", "orelse", "finalbody"  # the fields of a syntax tree that hold statements
_STATEMENT_HOLDERS = *_BLOCKS, "handlers", "cases"  # and those whose children do
_DOCSTRING_NAME = re.compile(r"\b_{2}doc_{2}\b")
_CPP_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|//.*|/\*(?s:.*?)\*/')


def parse(text: str, file: Path) -> ast.Module:
    """Parse a module, and report a syntax error as bad input that names the file and the line."""
    try:
        return ast.parse(text)
    except SyntaxError as error:
        place = f"{file}, line {error.lineno}" if error.lineno else file
        raise InputError(f"{place}: {error.msg}") from None


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _meaning(tree: ast.Module, docstrings: bool) -> list[str]:
    """Dump a syntax tree without its empty fields, of which each version of Python has new ones."""
    words: list[str] = []

    def dump(node: Any) -> None:
        kind = type(node)
        if kind is ast.Name:  # a shortcut for the commonest node, whose context its place implies
            words.append(node.id)
        elif kind is ast.Constant:
            words.append(f"={node.value!a}")
        elif kind is list:
            words.append("[")
            for child in node:
                dump(child)
            words.append("]")
        elif kind is ast.JoinedStr:  # some versions of Python add empty parts
            words.append("(f")
            dump([part for part in node.values if getattr(part, "value", None) != ""])
        elif isinstance(node, ast.AST):
            words.append(f"({kind.__name__}")
            for name in kind._fields:
                value = getattr(node, name, None)
                if not docstrings and name in _BLOCKS and type(value) is list:
                    value = [child for child in value if not _is_docstring(child)]
                if (value or value is False) and name != "ctx":
                    words.append(f".{name}")
                    dump(value)
            words.append(")")
        else:
            words.append(f"={node!a}")

    dump(tree)
    return words


class _Import(NamedTuple):
    level: int  # the leading dots
    parts: tuple[str, ...]  # of `from a.b import c`: a, b, c
    for_types: bool  # whether it stands under `if TYPE_CHECKING`


def last_name(node: ast.expr) -> str:
    """Return the ``b`` of the expression ``b`` or ``a.b``, and "" for any other expression."""
    match node:
        case ast.Name(name) | ast.Attribute(_, name):
            return name
    return ""


def _imports(node: ast.AST, for_types: bool = False) -> Iterator[_Import]:
    """Yield every import under a node, those inside functions too."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            yield _Import(0, tuple(alias.name.split(".")), for_types)
    elif isinstance(node, ast.ImportFrom):
        module = node.module.split(".") if node.module else []
        for alias in node.names:
            yield _Import(node.level, (*module, alias.name), for_types)
    elif isinstance(node, ast.If) and last_name(node.test) == "TYPE_CHECKING":
        for child in [*node.body, *node.orelse]:
            yield from _imports(child, for_types or child in node.body)
    else:
        for field in _STATEMENT_HOLDERS:
            for child in getattr(node, field, ()):
                yield from _imports(child, for_types)


def _module_imports(tree: ast.Module) -> list[_Import]:
    """Return a module's imports, with ``import mazeclaims as mc`` narrowed to the names in use.

    The package imports its names on first use. A paper that only uses ``mc.claim`` therefore
    depends on neither the mazes nor torch.
    """
    imports = list(_imports(tree))
    if all(each.parts != (PACKAGE.name,) for each in imports):
        return imports
    nodes = list(ast.walk(tree))
    aliases = (each for node in nodes if isinstance(node, ast.Import) for each in node.names)
    bound = {each.asname or each.name for each in aliases if each.name == PACKAGE.name}
    uses = {node for node in nodes if isinstance(node, ast.Name) and node.id in bound}
    names = [node.attr for node in nodes if isinstance(node, ast.Attribute) and node.value in uses]
    if not names or len(names) < len(uses):  # the package itself is passed on, so any name may be
        return imports
    others = [each for each in imports if each.parts != (PACKAGE.name,)]
    return others + [_Import(0, (PACKAGE.name, name), False) for name in dict.fromkeys(names)]


def _declared_globs(tree: ast.Module, file: Path) -> list[str]:
    """Return a module's ``READS``."""
    for statement in tree.body:
        if not isinstance(statement, ast.Assign):
            continue
        if getattr(statement.targets[0], "id", None) == DECLARATION:
            try:
                globs = ast.literal_eval(statement.value)
            except ValueError:
                globs = None
            if not isinstance(globs, list | tuple) or not all(isinstance(g, str) for g in globs):
                raise InputError(f'{file}: write READS as a list of literals, such as ["*.csv"]')
            return list(globs)
    return []


def _declared_files(globs: Sequence[str], file: Path) -> dict[str, Path]:
    """Return the visible files that a module's ``READS`` match, by their paths from its folder."""
    files: dict[str, Path] = {}
    for pattern in globs:
        names = glob.glob(pattern, root_dir=file.parent, recursive=True)  # noqa: PTH207
        found = {Path(n).as_posix(): file.parent / n for n in names if (file.parent / n).is_file()}
        if not found:
            raise InputError(f"{file}: READS names {pattern}, which matches no file")
        files |= found
    return files


def _stream_hash(file: Path) -> str:
    """Hash a file block by block. A text file has the same hash however git ends its lines."""
    hasher = hashlib.sha256()
    with file.open("rb") as stream:
        block = stream.read(BLOCK_BYTES)
        is_text = b"\0" not in block  # which is how git tells
        while block:
            while is_text and block.endswith(b"\r") and (following := stream.read(1)):
                block += following
            hasher.update(block.replace(b"\r\n", b"\n") if is_text else block)
            block = stream.read(BLOCK_BYTES)
    return hasher.hexdigest()


@cache
def _hash_of_version(file: Path, *_size_and_times: int) -> str:
    return _stream_hash(file)


def content_hash(file: Path) -> str:
    """Hash a file, only once in a process for as long as its size and its times stay the same."""
    try:
        stat = file.stat()
        if time.time() - max(stat.st_mtime, stat.st_ctime) < CLOCK_TICK:
            return _stream_hash(file)  # a further edit could still get the same time
        return _hash_of_version(file, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    except OSError as error:
        raise InputError(f"{file}: cannot read ({error.strerror})") from error


def file_hash(file: Path) -> str:
    """Hash a file that code may read or run. Remarks in Python and C++ make no difference."""
    if file.suffix == ".py":
        with suppress(InputError):  # a file that is no valid Python counts by its bytes
            return _analyse(read_text(file), file, None)[0]
    if file.suffix not in CPP_SUFFIXES:
        return content_hash(file)
    code = _CPP_STRING_OR_COMMENT.sub(lambda match: match[1] or " ", read_text(file))
    return digest([line.split() for line in code.split("\n") if line.strip()])


Trim = Callable[[ast.Module], ast.Module]  # takes out of a module what is not to count


@lru_cache(1000)
def _analyse(text: str, file: Path, trim: Trim | None) -> tuple[str, list[_Import], list[str]]:
    """Return a module's own hash, its imports and its ``READS``."""
    tree = parse(text, file)
    meaning = _meaning(trim(tree) if trim else tree, bool(_DOCSTRING_NAME.search(text)))
    return digest(meaning), _module_imports(tree), _declared_globs(tree, file)


@dataclass(frozen=True, eq=False)
class _Module:
    name: str  # the same wherever the project lies
    hash: str  # with that of its declared files
    files: list[Path]  # itself and those
    imports: list[_Import]


@dataclass(frozen=True)
class Closure:
    """Some modules with everything that they import, directly or not."""

    hash: str
    files: frozenset[Path]  # the modules, and the files that they declare
    libraries: frozenset[str]  # the other packages that they import


def _names_in(folder: Path) -> frozenset[str]:
    """Return the names in a folder as they are on disk, or none if it cannot be listed."""
    try:
        return frozenset(os.listdir(folder))  # noqa: PTH208
    except OSError:
        return frozenset()


class _Visit(NamedTuple):
    file: Path
    is_named: bool  # and not just a package on the way to what is


def _visits(chain: Sequence[Path]) -> set[_Visit]:
    return {_Visit(file, file is chain[-1]) for file in chain}


class CodeHasher:
    """Follows imports into mazeclaims and into the ``search`` folders.

    ``trims`` takes out of some files what is not to count. A hasher reads each file once, so make a
    new one to notice an edit.
    """

    def __init__(
        self, search: Sequence[Path] = (), trims: Mapping[Path, Trim] | None = None
    ) -> None:
        self._search, self._trims = search, trims or {}
        self._module = cache(self._read)
        self._find = cache(self._look_up)
        self._imported = cache(self._follow)
        self._step = cache(self._enter)
        self._names_in = cache(_names_in)

    def _read(self, file: Path) -> _Module:
        own_hash, imports, globs = _analyse(read_text(file), file, self._trims.get(file))
        declared = _declared_files(globs, file)
        holders = [folder for folder in [PACKAGE, *self._search] if file.is_relative_to(folder)]
        nearest = max(holders, key=lambda folder: len(folder.parts), default=file.parent)
        return _Module(
            name=file.relative_to(nearest).as_posix(),
            hash=digest([own_hash, {name: file_hash(path) for name, path in declared.items()}]),
            files=[path.resolve() for path in [file, *declared.values()]],
            imports=imports,
        )

    def _enter(self, folder: Path, name: str) -> tuple[Path | None, Path | None]:
        """Return the file that importing a name from a folder runs, and the package's own folder.

        The name's case must be that on disk, as Python requires. Windows and macOS would otherwise
        take the class ``Estimate`` for the module ``estimate.py``.
        """
        names = self._names_in(folder)
        package = folder / name if name in names else None
        if package and (file := package / "__init__.py").is_file():
            return file, package
        if f"{name}.py" in names and (file := folder / f"{name}.py").is_file():
            return file, None
        return None, package if package and package.is_dir() else None

    def _along(self, folder: Path, parts: Sequence[str]) -> list[Path]:
        """Return the files that a dotted name's import runs. Parts after a module lie inside it."""
        files = []
        for part in parts:
            file, package = self._step(folder, part)
            if file:
                files.append(file)
            if package is None:
                break
            folder = package
        return files

    def _look_up(self, parts: tuple[str, ...]) -> list[Path]:
        """Return the files that an absolute import runs, or none if it is a library's."""
        if parts[0] != PACKAGE.name:
            return next(filter(None, (self._along(folder, parts) for folder in self._search)), [])
        if len(parts) == 2:  # perhaps a name that the package imports on first use
            face = self._module(PACKAGE / "__init__.py").imports
            homes = {each.parts[-1]: each.parts for each in face if each.for_types}
            parts = homes.get(parts[1], parts)
        return self._along(_ABOVE_PACKAGE, parts)

    def _chain(self, statement: _Import, importer: Path) -> list[Path]:
        """Return the files that one import statement runs, outermost package first."""
        if not statement.level:
            return self._find(statement.parts)
        package = importer.parents[statement.level - 1]
        own = [file for file in [package / "__init__.py"] if file.is_file()]
        return own + self._along(package, statement.parts)

    def _follow(self, visit: _Visit) -> tuple[set[_Visit], set[str]]:
        """Return the modules and the libraries that one module imports."""
        # A package that imports its names on first use lists them for the type checker.
        is_lazy = visit.is_named and visit.file.name == "__init__.py"
        visits, libraries = set(), set()
        for statement in self._module(visit.file).imports:
            if is_lazy or not statement.for_types:
                chain = self._chain(statement, visit.file)
                visits |= _visits(chain)
                if not chain and not statement.level:
                    libraries.add(statement.parts[0])
        return visits, libraries

    def closure(self, *roots: Path | str) -> Closure:
        """Return the closure of some modules, each given by its file or its dotted name."""
        waiting, seen, libraries = set[_Visit](), set[_Visit](), set[str]()
        for root in roots:
            chain = [root] if isinstance(root, Path) else self._find(tuple(root.split(".")))
            if not chain:
                raise InputError(f"the module {root} is not in the project")
            waiting |= _visits(chain)
        while waiting:
            seen.add(visit := waiting.pop())
            visits, imported = self._imported(visit)
            waiting |= visits - seen
            libraries |= imported
        modules = {self._module(visit.file) for visit in seen}
        return Closure(
            hash=digest(sorted((module.name, module.hash) for module in modules)),
            files=frozenset(file for module in modules for file in module.files),
            libraries=frozenset(libraries - sys.stdlib_module_names),
        )


def package_hash(*modules: str) -> str:
    """Hash some modules of mazeclaims, with all that they import."""
    return CodeHasher().closure(*modules).hash
