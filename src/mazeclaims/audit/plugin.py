"""The pytest plugin, which makes ``pytest claims`` run an audit.

Each claim is an item of pytest's. The item runs nothing itself: it waits until the audit's workers
have measured its claim, and then passes or fails.
"""

from collections import defaultdict
from collections.abc import Generator, Iterator
from pathlib import Path

import pytest

from mazeclaims._util.errors import InputError, printable
from mazeclaims._util.garbage import collect_seldom
from mazeclaims.audit.claim_parser import Claim
from mazeclaims.audit.options import AuditOptions, add_options
from mazeclaims.audit.project import Project
from mazeclaims.audit.results import LeftOut
from mazeclaims.audit.session import Audit, Checked
from mazeclaims.audit.terminal.audit import ending, status, with_advice


class ClaimItem(pytest.Item):
    """One claim, as pytest reports it."""

    claim: Claim

    def runtest(self) -> None:
        """Wait for the claim's measurement, and fail if that does not confirm the ledger."""
        plugin = self.config.stash[PLUGIN]
        checked = plugin.wait_for(self.claim)
        self.user_properties.append(("status", status(plugin.audit, checked)))
        if checked.failure:
            pytest.fail(with_advice(plugin.audit, checked), pytrace=False)
        if isinstance(checked.outcome, LeftOut):
            pytest.skip(checked.outcome.reason)

    def reportinfo(self) -> tuple[Path, int, str]:
        """Name the item by its claim's id."""
        return self.path, 0, self.claim.id


class ClaimsFile(pytest.Module):
    """A claims file, which pytest lists but does not import. Only a worker imports it."""

    def collect(self) -> Iterator[ClaimItem]:
        """Yield an item for each claim in the file."""
        for claim in self.config.stash[PLUGIN].claims_by_file[self.path.resolve()]:
            item = ClaimItem.from_parent(self, name=claim.function)
            item.claim = claim
            yield item

    def setup(self) -> None:
        """Do nothing, where pytest would import the file."""


class Plugin:
    """The hooks by which one audit follows one session of pytest."""

    def __init__(self, audit: Audit) -> None:
        self.audit, self._notes = audit, list[str]()
        self._running: Generator[Checked, None, None] = audit.run([])
        self._checked: dict[str, Checked] = {}
        self.claims_by_file = defaultdict[Path, list[Claim]](list)
        for claim in audit.project.claims.values():
            self.claims_by_file[audit.project.folder / claim.file].append(claim)

    def wait_for(self, claim: Claim) -> Checked:
        """Let the audit go on until it has measured this claim, and return the outcome."""
        try:
            while claim.id not in self._checked:
                checked = next(self._running)
                self._checked[checked.claim.id] = checked
        except InputError as error:
            pytest.exit(printable(error), pytest.ExitCode.USAGE_ERROR)
        return self._checked[claim.id]

    def pytest_pycollect_makemodule(
        self, module_path: Path, parent: pytest.Collector
    ) -> ClaimsFile:
        """Collect each test file as a claims file."""
        return ClaimsFile.from_parent(parent, path=module_path)

    def pytest_collect_directory(self, path: Path, parent: pytest.Collector) -> pytest.Dir:
        """Treat a package as a plain folder, so that pytest does not import its __init__.py."""
        return pytest.Dir.from_parent(parent, path=path)

    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[ClaimItem]) -> None:
        """Deselect the claims that the audit's options leave out."""
        chosen = {claim.id for claim in self.audit.chosen}
        config.hook.pytest_deselected(items=[item for item in items if item.claim.id not in chosen])
        items[:] = [item for item in items if item.claim.id in chosen]

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Set the audit up to measure the claims that pytest has kept."""
        claims = [item.claim for item in session.items if isinstance(item, ClaimItem)]
        self._running = self.audit.run(claims)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """End the workers, and let the audit write its ledger."""
        self._running.close()
        if session.config.option.collectonly:
            return
        if not self.audit.chosen and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            session.exitstatus = pytest.ExitCode.OK  # no claim is stale
        try:
            self._notes = self.audit.finish(green=session.exitstatus == pytest.ExitCode.OK)
        except InputError as error:
            # As a failed item, so that pytest's last line does not say that all went well.
            if session.testsfailed:
                self._notes = [f"FAILED: {error}"]
            else:
                place = "ledger", None, "writing the ledger"
                report = pytest.TestReport("ledger", place, {}, "failed", str(error), "call")
                session.config.hook.pytest_runtest_logreport(report=report)
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED

    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        """Print a claim's verdict beside "passed", since a bare PASSED would read as a verdict."""
        if report.when == "call" and report.passed:
            return "passed", ".", str(dict(report.user_properties)["status"])
        return None

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        """Print the audit's closing summary."""
        terminalreporter.section("claims")
        for line in [*ending(self.audit), *self._notes]:
            terminalreporter.write_line(line)


PLUGIN = pytest.StashKey[Plugin]()


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    """Leave conftest.py to the workers, which alone can import the project's own modules."""
    early_config.known_args_namespace.noconftest = True


def pytest_addoption(parser: pytest.Parser) -> None:
    """Add the audit's options to pytest's."""
    add_options(parser.getgroup("claims")._addoption)  # the public method keeps -n for pytest


def pytest_configure(config: pytest.Config) -> None:
    """Read the project and its suite, and register the audit."""
    if config.option.help:
        return
    collect_seldom()
    try:
        options = AuditOptions.of(config.option)
        project = Project(config.rootpath, attack=options.attack)
        suite = project.suite(options.suite, allow_code=options.allow_code)
        if suite.ledger is None:
            raise InputError(
                f"{suite.name} has no ledger; `mazeclaims audit --suite` reports on it"
            )
        config.stash[PLUGIN] = Plugin(Audit(project, suite, options))
    except InputError as error:
        raise pytest.UsageError(printable(error)) from None
    config.option.keyword = ""  # the audit has applied it, to the claims' ids
    config.pluginmanager.register(config.stash[PLUGIN])
