"""The fingerprint of all that one claim's result depends on."""

import ast
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from pathlib import Path

from mazeclaims.audit.inventory import Claim
from mazeclaims.audit.results import Inputs, LeftOut, Result
from mazeclaims.codehash import CodeHasher, Definition, definition
from mazeclaims.errors import InputError
from mazeclaims.schema import to_table
from mazeclaims.storage import digest, read_text
from mazeclaims.suites import LEFT_OUT, Suite, leaves_out

LIBRARIES = ("numpy", "scikit-learn", "scipy", "torch")
PINS = Path("requirements", "project.txt")
HASH_LENGTH = 16
# The code that every claim runs through, and that of each kind of control.
SHARED_CODE = ("mazeclaims.audit.measure.measure", "mazeclaims.audit.verdicts.judge")
CONTROL_CODE = {
    "solvers": "mazeclaims.audit.controls.SOLVERS",
    "positions": "mazeclaims.audit.controls.POSITIONS",
    "probes": "mazeclaims.audit.controls.PROBES",
}


@cache
def installed_libraries() -> dict[str, str]:
    """Builds of one version, such as torch's for CPU and for CUDA, count as the same."""
    return {name: version(name).partition("+")[0] for name in LIBRARIES}


def pinned_libraries(root: Path) -> dict[str, str]:
    """The versions that the nox sessions install, which a recorded result must come from."""
    lines = (
        line.partition("#")[0].partition(";")[0] for line in read_text(root / PINS).split("\n")
    )
    pins = {name.strip(): pin.strip() for name, _, pin in (x.partition("==") for x in lines)}
    return {name: pins.get(name, "") for name in LIBRARIES}


def _claim_call(statement: ast.stmt) -> ast.Call | None:
    """The ``@claim(...)`` on a function."""
    for decorator in getattr(statement, "decorator_list", ()):
        if isinstance(decorator, ast.Call) and ast.unparse(decorator.func) == "claim":
            return decorator
    return None


class Fingerprints:
    """Reads each file once, and never runs a test, so it needs none of the libraries."""

    def __init__(self, claims_folder: Path, suite: Suite, libraries: Mapping[str, str]) -> None:
        self.suite, self.libraries = suite, dict(libraries)
        self._code = CodeHasher()
        self._roots: dict[str, list[Definition]] = {}
        self._identities: dict[str, list[str | None]] = {}
        for file in sorted(claims_folder.glob("test_*.py")):
            for name, statements in self._code.statements(file).items():
                for statement in statements:
                    if call := _claim_call(statement):
                        self._add_test(Definition(file, name), call)

    def _add_test(self, test: Definition, call: ast.Call) -> None:
        options = {keyword.arg: keyword.value for keyword in call.keywords}
        try:
            name = ast.literal_eval(call.args[0])
            controls = ast.literal_eval(options.get("controls", "'solvers'"))
        except (IndexError, ValueError):
            place = f"{test.file}, line {call.lineno}"
            raise InputError(f"{place}: write the claim's id and controls as literals") from None
        call.args, call.keywords = [], []  # the expected verdicts measure nothing
        used = [*SHARED_CODE, CONTROL_CODE[controls]] if controls in CONTROL_CODE else SHARED_CODE
        self._roots[name] = [test, *map(definition, used)]

    def _role(self, role: str) -> list[str | None]:
        if role not in self._identities:
            self._identities[role] = [model.identity() for model in self.suite.roles.get(role, ())]
        return self._identities[role]

    def of(self, claim: Claim) -> Inputs | None:
        """None if a model is a user's code, whose changes cannot be seen."""
        if claim.id not in self._roots:
            raise InputError(f"{claim.id} has no test in claims/test_*.py")
        suite, checkpoints = self.suite, [self._role(role) for role in claim.models]
        if any(None in identities for identities in checkpoints):
            return None
        prose = {"caveat": "", "quoted": {}, "n": 0, "deviation": bool(claim.deviation)}
        terms = [to_table(claim) | prose, suite.controls, suite.alone]
        parts = {
            "code": self._code.hash(self._roots[claim.id]),
            "checkpoints": checkpoints,
            "terms": [*terms, LEFT_OUT] if leaves_out(suite, claim.id) else terms,
            "stimuli": [suite.items, suite.generator, suite.size, suite.split, suite.stimulus_seed],
            "libraries": self.libraries,
        }
        return Inputs(**{kind: digest(part)[:HASH_LENGTH] for kind, part in parts.items()})

    def why_stale(self, claim: Claim, recorded: Result | LeftOut | None) -> str:
        """Empty if the result came from the inputs that are there now."""
        if recorded is None:
            return "never recorded"
        current = self.of(claim)
        if recorded.inputs is None or current is None:
            return "no fingerprint"
        changes = recorded.inputs.changes(current)
        return f"{' and '.join(changes)} changed" if changes else ""
