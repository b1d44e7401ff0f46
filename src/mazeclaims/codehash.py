"""A hash of the code that a definition can reach. Standard library only.

The reach is static: a top-level definition leads to each top-level name that it mentions, through
imports, as far as this package goes. Tracing a run instead would be fooled by in-process caches.
Comments, docstrings, layout and the version of Python make no difference.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from mazeclaims.errors import InputError
from mazeclaims.storage import digest, read_text

PACKAGE = Path(__file__).parent
ALWAYS = ""  # the name for a module's statements that define nothing, which any import runs
EVERYTHING = "*"
COMPILED_BY = {PACKAGE / "nn" / "kernels.py": PACKAGE / "nn" / "native"}
_CPP_COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")


class Definition(NamedTuple):
    file: Path
    name: str


def _module_file(module: str) -> Path | None:
    """None for anything but a module of this package."""
    package, *parts = module.split(".")
    file = PACKAGE.joinpath(*parts).with_suffix(".py")
    return file if package == PACKAGE.name and parts and file.exists() else None


def definition(dotted: str) -> Definition:
    """From a name such as ``mazeclaims.stats.rate``."""
    module, _, name = dotted.rpartition(".")
    file = _module_file(module)
    if file is None:
        raise ValueError(f"{dotted} is not in this package")
    return Definition(file, name)


def _is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _meaning(node: object) -> object:
    """``ast.dump``, less docstrings and the empty fields that differ between Pythons."""
    if isinstance(node, list):
        return [_meaning(child) for child in node if not _is_docstring(child)]
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.JoinedStr):
        return ["f", *(part for part in map(_meaning, node.values) if part != ascii(""))]
    if isinstance(node, ast.AST):
        fields = {name: _meaning(value) for name, value in ast.iter_fields(node)}
        return [type(node).__name__, {name: v for name, v in fields.items() if v not in (None, [])}]
    return node


def _imports(node: ast.AST) -> Iterator[tuple[str, Definition]]:
    """The names that a statement imports from this package. A module counts as all of itself."""
    if isinstance(node, ast.ImportFrom):
        for alias in node.names:
            if file := _module_file(f"{node.module}.{alias.name}"):
                yield alias.asname or alias.name, Definition(file, EVERYTHING)
            elif file := _module_file(node.module or ""):
                yield alias.asname or alias.name, Definition(file, alias.name)
    elif isinstance(node, ast.Import):
        for alias in node.names:
            if file := _module_file(alias.name):
                yield alias.asname or ALWAYS, Definition(file, EVERYTHING)


def _bound(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        names = (node for target in targets for node in ast.walk(target))
        return [node.id for node in names if isinstance(node, ast.Name)]
    return [ALWAYS]


def _split_imports(statement: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, ast.stmt]]:
    """One statement for each name, so that importing another name beside it changes nothing."""
    for alias in statement.names:
        name = alias.asname or alias.name.partition(".")[0]
        if isinstance(statement, ast.Import):
            yield name, ast.Import([alias])
        else:
            single = ast.ImportFrom(statement.module, [alias], statement.level)
            yield (ALWAYS if name == EVERYTHING else name), single


def parse(file: Path) -> ast.Module:
    try:
        return ast.parse(read_text(file))
    except SyntaxError as error:
        raise InputError(f"{file}, line {error.lineno}: {error.msg}") from None


class CodeHasher:
    """Reads each file once, so make a new one to notice an edit."""

    def __init__(self) -> None:
        self._modules: dict[Path, dict[str, list[ast.stmt]]] = {}
        self._read: dict[Definition, tuple[str, set[Definition]]] = {}

    def statements(self, file: Path) -> dict[str, list[ast.stmt]]:
        """The file's top-level statements, by the name that each defines."""
        if file not in self._modules:
            found: dict[str, list[ast.stmt]] = defaultdict(list)
            for statement in parse(file).body:
                if isinstance(statement, ast.Import | ast.ImportFrom):
                    for name, single in _split_imports(statement):
                        found[name].append(single)
                elif not _is_docstring(statement):
                    for name in _bound(statement):
                        found[name].append(statement)
            self._modules[file] = found
        return self._modules[file]

    def _mentions(self, file: Path, statement: ast.stmt) -> Iterator[Definition]:
        known, nodes = self.statements(file), list(ast.walk(statement))
        yield from (target for node in nodes for _, target in _imports(node))
        # In ``stats.rate``, follow the one name and not the whole module.
        narrowed = set()
        for node in nodes:
            if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
                for source in known.get(node.value.id, ()):
                    for alias, target in _imports(source):
                        if alias == node.value.id and target.name == EVERYTHING:
                            narrowed.add(node.value)
                            yield Definition(target.file, node.attr)
        for node in nodes:
            if isinstance(node, ast.Name) and node.id in known and node not in narrowed:
                yield Definition(file, node.id)

    def _read_one(self, wanted: Definition) -> tuple[str, set[Definition]]:
        """The definition's own hash, and the definitions that it mentions."""
        file, known = wanted.file, self.statements(wanted.file)
        if wanted.name == EVERYTHING:
            return "", {Definition(file, name) for name in known}
        if wanted.name != ALWAYS and wanted.name not in known:
            return "missing", set()
        statements = known.get(wanted.name, [])
        mentions = {found for each in statements for found in self._mentions(file, each)}
        content = [_meaning(statements)]
        if wanted.name == ALWAYS and file in COMPILED_BY:
            sources = sorted(COMPILED_BY[file].iterdir())
            content += [_CPP_COMMENT.sub("", read_text(source)).split() for source in sources]
        return digest(content), {Definition(file, ALWAYS), *mentions}

    def reach(self, roots: Iterable[Definition]) -> set[Definition]:
        reached, waiting = set(), list(roots)
        while waiting:
            if (next_one := waiting.pop()) not in reached:
                reached.add(next_one)
                if next_one not in self._read:
                    self._read[next_one] = self._read_one(next_one)
                waiting += self._read[next_one][1]
        return reached

    def hash(self, roots: Iterable[Definition]) -> str:
        return digest(sorted((d.file.name, d.name, self._read[d][0]) for d in self.reach(roots)))


def package_hash(*modules: str) -> str:
    """Of these modules of ours, with all that they import."""
    return CodeHasher().hash(definition(f"{module}.{EVERYTHING}") for module in modules)
