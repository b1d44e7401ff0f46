"""The pytest plugin: each claim's test calls the runner, and the session keeps the ledger."""

import gc
import json
import os
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

import pytest

from mazeclaims.audit import keeping
from mazeclaims.audit.claiming import ClaimTest
from mazeclaims.audit.drift import beyond_sampling, sampling_limit
from mazeclaims.audit.inputs import Fingerprints, installed_libraries, pinned_libraries
from mazeclaims.audit.inventory import read_claims, roles
from mazeclaims.audit.keeping import Measured
from mazeclaims.audit.ledger import Ledger
from mazeclaims.audit.measure import Scope
from mazeclaims.audit.results import LeftOut, Result, Verdict
from mazeclaims.audit.runner import Runner
from mazeclaims.audit.verdicts import judge, judge_all
from mazeclaims.errors import InputError, printable
from mazeclaims.reporting.auditing import empty_report
from mazeclaims.reporting.report import OUT
from mazeclaims.reporting.tables import claims_table
from mazeclaims.schema import from_table, to_table
from mazeclaims.suites import DEFAULT, read_suite


def _claim_test(item: pytest.Item) -> ClaimTest | None:
    return getattr(getattr(item, "function", None), "claim", None)


class Audit:
    """One in each process. Workers measure, and the first process gathers and writes."""

    def __init__(self, config: pytest.Config) -> None:
        self.config, self.options, self.folder = config, config.option, config.rootpath
        self.claims = read_claims(self.folder)
        suite = read_suite(self.options.suite, self.folder, roles(self.claims.values()))
        self.suite = replace(suite, stimulus_seed=self.options.fresh_seed or 0)
        self.fresh = self.options.fresh_seed is not None
        first_only = self.options.headline or self.options.first_seed
        self.scope = Scope(first_only, controls=not (first_only or self.fresh))
        self._check_options()
        self.ledger, self.from_scratch = self._read_ledger()
        self.stale = self._stale() if self.options.stale else {}
        self.measured: dict[str, Measured] = {}
        self.reused = 0
        self.notes: list[str] = []

    def _check_options(self) -> None:
        options = self.options
        if options.record and not self.scope.whole:
            raise InputError("--record needs every seed and control, on the recorded stimuli")
        if options.record and options.read_only:
            raise InputError("--record and --read-only exclude each other")
        if self.suite.ledger is None and (options.record or options.stale):
            raise InputError(f"--record and --stale need a ledger, and {options.suite} has none")
        if self.suite.ledger and options.out:
            raise InputError(f"--out is for a suite without a ledger, and {options.suite} has one")

    def _read_ledger(self) -> tuple[Ledger, bool]:
        """Also says whether an unusable one is to be replaced, which takes every claim."""
        if self.suite.ledger is None:
            return Ledger({}), False
        try:
            return Ledger.read(self.suite.ledger, self.options.suite), False
        except InputError:
            if self.options.record and not (self.options.keyword or self.options.stale):
                return Ledger({}), True
            raise

    def _stale(self) -> dict[str, str]:
        pinned = Fingerprints(self.folder, self.suite, pinned_libraries(self.folder.parent))
        return self.ledger.stale(self.claims, pinned)

    @cached_property
    def runner(self) -> Runner:
        cache = None
        if hasattr(self.config, "cache") and not self.options.no_cache:
            try:
                cache = self.config.cache.mkdir("audit")
            except OSError:  # a read-only checkout
                cache = None
        if cache is None:
            scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            self.config.add_cleanup(scratch.cleanup)
            cache = Path(scratch.name)
        return Runner(self.folder, self.suite, self.scope, cache, self.options.device)

    def _expected(self, test: ClaimTest) -> dict[str, str]:
        if self.suite.name == DEFAULT:
            return test.expected
        return {"verdict": self.suite.expected.get(test.name, Verdict.UNTESTED)}

    def _failure(self, name: str, measured: Measured) -> str:
        outcome, recorded = measured.outcome, self.ledger.results.get(name)
        if self.suite.ledger is None or self.options.record:
            return ""
        if self.fresh and recorded and isinstance(outcome, Result):
            limit = sampling_limit(self.ledger.results.values())
            problems = beyond_sampling(recorded, outcome, limit)
            return keeping.listing(name, "beyond sampling error", problems)
        suite = self.options.suite
        return keeping.failure(name, measured, self.ledger, suite, whole=self.scope.whole)

    def check(self, item: pytest.Item, test: ClaimTest) -> None:
        name, refusal = test.name, ""
        try:
            outcome = self.runner.run(test)
        except InputError as error:
            refusal = printable(error)
        if refusal:  # outside the handler, or pytest would print the chain of causes too
            pytest.fail(refusal, pytrace=False)
        if isinstance(outcome, Result):
            outcome = judge(self.claims[name], outcome, self.claims, self.ledger.results)
        measured = Measured(outcome, self._expected(test))
        message = [name, to_table(outcome), measured.expected, name in self.runner.reused]
        item.user_properties.append(("claim", json.dumps(message)))
        if failure := self._failure(name, measured):
            pytest.fail(failure, pytrace=False)
        if isinstance(outcome, LeftOut):
            pytest.skip(outcome.reason)

    def _is_wanted(self, test: ClaimTest | None) -> bool:
        if test is None:
            return not (self.options.headline or self.options.stale)
        if self.options.stale and test.name not in self.stale:
            return False
        return self.claims[test.name].primary or not self.options.headline

    @pytest.hookimpl(tryfirst=True)  # before -k looks at the keywords
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        for item in items:
            if test := _claim_test(item):
                if test.name not in self.claims:
                    raise pytest.UsageError(f"{item.nodeid}: {test.name} is not in source.toml")
                item.extra_keyword_matches.add(test.name)
        wanted = [item for item in items if self._is_wanted(_claim_test(item))]
        self.config.hook.pytest_deselected(items=[item for item in items if item not in wanted])
        last = self.config.getini("last_files")
        items[:] = sorted(wanted, key=lambda item: item.path.name in last)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for key, text in report.user_properties:
            if key == "claim" and report.when == "call":
                name, table, expected, reused = json.loads(str(text))
                outcome = (
                    from_table(LeftOut, table) if "reason" in table else from_table(Result, table)
                )
                self.measured[name] = Measured(outcome, expected)
                self.reused += reused

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if hasattr(self.config, "workerinput") or self.options.collectonly:
            return
        nothing_ran = session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED
        if self.options.stale and not self.stale and nothing_ran:
            session.exitstatus = pytest.ExitCode.OK
            self.notes.append("No claim is stale.")
        green = session.exitstatus == pytest.ExitCode.OK
        try:
            if self.suite.ledger is None:
                self._write_report(green=green)
            elif self.options.record:
                self._record(self.suite.ledger, green=green)
            elif green and self.scope.whole:
                self._renew(self.suite.ledger)
        except InputError as error:
            self.notes.append(f"FAILED: {error}")
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED

    def _write_report(self, *, green: bool) -> None:
        if self.measured:
            report = empty_report(self.runner, self.claims if not green else self.measured)
            for name, measured in self.measured.items():
                report.add(name, measured.outcome)
            folder = self.options.out or OUT
            page = report.save(folder if green else folder / "partial")
            self.notes.append(f"Wrote {printable(page)} and report.json")

    def _write(self, path: Path, ledger: Ledger) -> None:
        now = Fingerprints(self.folder, self.suite, installed_libraries())
        claims = read_claims(self.folder)
        for name, measured in self.measured.items():
            if measured.outcome.inputs != now.of(claims[name]):
                raise InputError(f"the inputs of {name} changed during the audit; run it again")
        replace(ledger, libraries=installed_libraries()).write(path)

    def _record(self, path: Path, *, green: bool) -> None:
        if not green or (self.from_scratch and self.measured.keys() != self.claims.keys()):
            raise InputError("nothing was recorded, since not every claim ran and passed")
        ledger, changes = keeping.recorded(self.ledger, self.measured, self.claims)
        self._write(path, ledger)
        self.notes += [*changes, f"Recorded in {printable(path)}."]

    def _renew(self, path: Path) -> None:
        self.ledger.refuse_leftovers(self.claims, self.options.suite)
        ledger = keeping.renewed(self.ledger, self.measured)
        if ledger == self.ledger or self.options.read_only:
            return
        if installed_libraries() != pinned_libraries(self.folder.parent):
            self.notes.append(
                "The values stand. Fingerprints are renewed with the pinned libraries."
            )
        else:
            self._write(path, ledger)
            self.notes.append("The values stand, so their fingerprints were renewed. Commit that.")

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        outcomes = {name: measured.outcome for name, measured in self.measured.items()}
        results = {name: found for name, found in outcomes.items() if isinstance(found, Result)}
        if self.suite.ledger is None:
            results = judge_all(self.claims, results)
        lines = claims_table(self.claims, results, controls=self.scope.controls) if results else []
        if self.reused:
            lines.append(
                f"{self.reused} of these had unchanged inputs; --no-cache measures them again."
            )
        terminalreporter.section("claims")
        for line in lines + self.notes:
            terminalreporter.write_line(line)


AUDIT = pytest.StashKey[Audit]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("claims").addoption
    add("--suite", default=DEFAULT, metavar="NAME|FILE", help=f"the models (default: {DEFAULT})")
    add("--out", type=Path, metavar="DIR", help=f"for your own suite's report (default: {OUT})")
    add("--stale", action="store_true", help="only the claims whose inputs have changed")
    add("--record", action="store_true", help="write the measured values to the ledger")
    add("--headline", action="store_true", help="the primary claims only, as with --first-seed")
    add("--first-seed", action="store_true", help="first seed and primary reading, no controls")
    add("--fresh-seed", type=int, metavar="N", help="new stimuli, checked against sampling error")
    add("--read-only", action="store_true", help="do not renew the ledger's fingerprints")
    add("--device", choices=("cpu", "cuda", "mps"), help="for the networks (default: cpu)")
    parser.addini("last_files", "test files to run after all others", type="args")
    add("--no-cache", action="store_true", help="recompute everything")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("numprocesses", None):
        # For the workers: one core each, and a glibc that keeps freed memory for the next batch.
        os.environ.setdefault("OMP_NUM_THREADS", "1")
        os.environ.setdefault("MALLOC_TRIM_THRESHOLD_", str(2**27))
        os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(2**24))
        config.option.loadscopereorder = False  # xdist would put the files with most tests first
    # Samples are millions of small objects with no cycles, which the collector would keep visiting.
    gc.set_threshold(100_000, 20, 20)
    try:
        config.stash[AUDIT] = Audit(config)
    except InputError as error:
        raise pytest.UsageError(printable(error)) from None
    config.pluginmanager.register(config.stash[AUDIT])


@pytest.fixture
def check_claim(request: pytest.FixtureRequest) -> Callable[[ClaimTest], None]:
    return partial(request.config.stash[AUDIT].check, request.node)
