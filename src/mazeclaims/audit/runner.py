"""The one way from a suite to its results. pytest, the command and ``audit_model`` all take it."""

import json
import runpy
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from mazeclaims import memory
from mazeclaims.audit.claiming import ClaimTest
from mazeclaims.audit.controls import POSITIONS, PROBES, SOLVERS
from mazeclaims.audit.inputs import Fingerprints, installed_libraries
from mazeclaims.audit.inventory import read_claims
from mazeclaims.audit.ledger import default_ledger
from mazeclaims.audit.measure import Scope, measure
from mazeclaims.audit.results import LeftOut, Reading, Result
from mazeclaims.audit.roles import StandIn, own_mazes
from mazeclaims.audit.summary import Control
from mazeclaims.catalogue import require_installed
from mazeclaims.errors import InputError, NotApplicable
from mazeclaims.models import opening
from mazeclaims.models.fit import check_fit
from mazeclaims.models.resolving import loaded
from mazeclaims.schema import from_table, to_table
from mazeclaims.storage import digest, write_atomically
from mazeclaims.suites import Suite, leaves_out, refuse_unknown_claims


def read_tests(claims_folder: Path) -> dict[str, ClaimTest]:
    """By claim. Nothing is imported, which would write bytecode into an installed package."""
    modules = (runpy.run_path(str(file)) for file in sorted(claims_folder.glob("test_*.py")))
    found = (getattr(value, "claim", None) for module in modules for value in module.values())
    return {test.name: test for test in found if isinstance(test, ClaimTest)}


def _load(path: Path) -> Result | None:
    """None if the file is absent or damaged."""
    with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
        stored = json.loads(path.read_bytes())
        if stored["checksum"] == digest([path.name, stored["result"]]):
            return from_table(Result, stored["result"])
    return None


def _save(path: Path, result: Result) -> None:
    table = to_table(result)
    stored = {"checksum": digest([path.name, table]), "result": table}
    with suppress(InputError):  # a cache that cannot be written only makes the next run slower
        write_atomically(path, json.dumps(stored).encode())


def _with_settled_controls(reading: Reading, settled: Reading | None) -> Reading:
    """Whether a claim discriminates is a fact about its test, which the default suite settles."""
    if settled:
        facts = {key: getattr(settled, key) for key in ("discrimination", "isolates", "vacuous")}
        return replace(reading, **facts)
    return reading


class Runner:
    """``cache`` is a folder for results and answers, which lets an interrupted audit resume."""

    def __init__(
        self,
        claims_folder: Path,
        suite: Suite,
        scope: Scope,
        cache: Path | None = None,
        device: str | None = None,
    ) -> None:
        self.device = device or "cpu"
        roles = {
            role: tuple(player if player.checkpoint else loaded(player) for player in players)
            for role, players in suite.roles.items()
        }
        suite = replace(suite, roles=roles)
        self.claims_folder, self.suite, self.scope, self.cache = claims_folder, suite, scope, cache
        self.claims = read_claims(claims_folder)
        refuse_unknown_claims(suite, self.claims)
        self.fingerprints = Fingerprints(claims_folder, suite, installed_libraries())
        self.reused: set[str] = set()  # the claims that were found in the cache
        self._last_file = ""
        for role, models in suite.roles.items():
            kinds = {own_mazes(suite, model) for model in models}
            if len(kinds) > 1:
                raise InputError(
                    f"the seeds of {role} were trained on different kinds of maze; "
                    "give the suite a generator and a size, or the models different roles"
                )

        self.notes = self._check_models()

    def _check_models(self) -> list[str]:
        """Refuses a faulty model before anything is measured."""
        suite = self.suite
        models = dict.fromkeys(model for seeds in suite.roles.values() for model in seeds)
        for model in models:
            if model.checkpoint:
                require_installed(model.checkpoint)
        return [
            note
            for model in models
            if not (model.checkpoint and suite.ledger)  # whose audit may never need to load it
            for note in check_fit(
                model.name,
                opening.network(model) if model.checkpoint else model.solver,
                own_mazes(suite, model),
            )
        ]

    def run(self, test: ClaimTest) -> Result | LeftOut:
        """Holm's correction couples the primary claims, so the verdicts are left for ``judge``."""
        try:
            return self._result(test)
        except NotApplicable as reason:
            return LeftOut(str(reason), self.fingerprints.of(self.claims[test.name]))

    def _controls(self, test: ClaimTest) -> dict[Control, StandIn]:
        if test.controls is None or not self.scope.controls:
            return {}
        every = {"solvers": SOLVERS, "positions": POSITIONS, "probes": PROBES}[test.controls]
        return {c: make for c, make in every.items() if self.suite.controls in ("all", c.name)}

    def _result(self, test: ClaimTest) -> Result:
        if leaves_out(self.suite, test.name):
            raise NotApplicable("is not among the suite's claims")
        claim = self.claims[test.name]
        inputs, path = self.fingerprints.of(claim), None
        if self.cache and inputs:
            path = self.cache / f"{digest([to_table(inputs), repr(self.scope), self.device])}.json"
        if result := path and _load(path):
            self.reused.add(test.name)
        else:
            if (file := test.function.__code__.co_filename) != self._last_file:
                memory.forget()  # claims of one file share their experiments, and others seldom
                self._last_file = file
            controls = self._controls(test)
            result = measure(claim, test.function, controls, self.suite, self.scope, self.cache)
            if path:
                _save(path, result)
        if self.suite.controls != "all":
            settled = self._settled[claim.id].readings if claim.id in self._settled else {}
            readings = {
                name: _with_settled_controls(reading, settled.get(name))
                for name, reading in result.readings.items()
            }
            result = replace(result, readings=readings)
        return replace(result, test=test.place, inputs=inputs)

    @cached_property
    def _settled(self) -> dict[str, Result]:
        return default_ledger(self.claims_folder).results
