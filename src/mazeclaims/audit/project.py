"""A paper's project: its claims folder, the settings in its pytest.ini, and its suites."""

import configparser
import importlib
import sys
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, Protocol, runtime_checkable

from mazeclaims._util.errors import InputError
from mazeclaims._util.schema import from_table
from mazeclaims._util.shell import local_command, quoted
from mazeclaims._util.storage import read_text
from mazeclaims.audit.claim_parser import Claim, read_claims
from mazeclaims.audit.ledger.file import Ledger
from mazeclaims.audit.suite import Suite

SETTINGS, SECTION = "pytest.ini", "claims"
ATTACK = "attack"  # in the name of a suite's second ledger, and before its values in the paper
ATTACK_SEED = 1  # of the stimuli, which are therefore not the claims' own


@dataclass(frozen=True)
class Settings:
    """The ``[claims]`` section of pytest.ini. docs/own-paper.md describes each key."""

    study: str = ""
    default_suite: str = "default"
    command: str = "pytest claims"
    tool: str = "mazeclaims NAME --claims claims"
    code: str = ". .. ../src"
    data: str = ".."
    ignore: str = ""
    pure: Literal["yes", "no"] = "no"
    pins: str = ""
    shown_control: str = ""


def _read_settings(path: Path) -> Settings:
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(read_text(path), path.name)
    except configparser.Error as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None
    try:
        settings = from_table(Settings, dict(parser[SECTION]) if SECTION in parser else {})
        for key, value in vars(settings).items():
            if value.startswith(("'", '"')):
                raise InputError(f"write {key} without quotes")
        return settings
    except InputError as error:
        raise InputError(f"{path}: [{SECTION}]: {error}") from None


@runtime_checkable
class Study(Protocol):
    """The module that the setting ``study`` names, which supplies a paper's suites."""

    def suite_names(self, project: "Project") -> list[str]:
        """Return the names of the suites that the paper may cite, the default first."""
        ...

    def read_suite(self, name: str, project: "Project", *, allow_code: bool) -> Suite:
        """Return the suite with this name or in this file."""
        ...


@runtime_checkable
class ListsLedgers(Protocol):
    """A study that can name its suites' ledgers more quickly than it can read the suites."""

    def ledger_files(self, project: "Project") -> list[Path]:
        """Return the ledger of each named suite."""
        ...


class _NoStudy:
    """The study of a paper whose claims need no models. It has one suite, with one ledger."""

    def suite_names(self, project: "Project") -> list[str]:
        return [project.default_suite]

    def read_suite(self, name: str, project: "Project", *, allow_code: bool) -> Suite:
        if name != project.default_suite:
            raise InputError(f"{name}: there are no suites, since {SETTINGS} names no study")
        return Suite(name=name, ledger=project.folder / "ledger.json")


class Project:
    """The claims, suites and ledgers that belong to one claims folder.

    A project reads each file once, so make a new one to notice an edit. With ``attack``, its claims
    are the attacks on the folder's claims, and each suite has fresh stimuli and a ledger of its
    own.
    """

    def __init__(self, folder: Path, *, attack: bool = False) -> None:
        self.folder, self.attack = folder.resolve(), attack
        self.settings = _read_settings(self.folder / SETTINGS)
        self.root, self.default_suite = self.folder.parent, self.settings.default_suite
        # Whether the author vouches that each claim is a function of its fingerprint's inputs.
        self.is_pure = self.settings.pure == "yes"
        # Where the project's own modules lie.
        self.search = [(self.folder / part).resolve() for part in self.settings.code.split()]
        self.own_folders = (self.root, *self.search)

    @cached_property
    def claims(self) -> dict[str, Claim]:
        """The claims by id, or the attacks by the ids of their claims."""
        return read_claims(self.folder, self.plain.claims if self.attack else None)

    @cached_property
    def plain(self) -> "Project":
        """The same project with its claims, and not their attacks."""
        return Project(self.folder) if self.attack else self

    @cached_property
    def attacking(self) -> "Project":
        """The same project with the attacks in place of the claims."""
        if self.attack:
            return self
        attacking = Project(self.folder, attack=True)
        attacking.plain = self  # whose claims are then not read again
        return attacking

    @cached_property
    def _study(self) -> Study:
        if not self.settings.study:
            return _NoStudy()
        before, setting = sys.path[:], f"{self.folder / SETTINGS}: study"
        sys.path += map(str, self.search)
        try:
            study = importlib.import_module(self.settings.study)
        except ModuleNotFoundError as error:
            raise InputError(f"{setting}: {error}") from None
        finally:
            sys.path[:] = before
        if not isinstance(study, Study):
            raise InputError(
                f"{setting}: its module needs the functions suite_names and read_suite"
            )
        return study

    def suite_names(self) -> list[str]:
        """Return the names of the suites that the paper may cite, the default first."""
        return list(self._study.suite_names(self))

    def suite(self, name: str | None = None, *, allow_code: bool = False) -> Suite:
        """Return the suite with this name or in this file, or else the default suite."""
        name = name or self.default_suite
        suite: Suite = self._study.read_suite(name, self.plain, allow_code=allow_code)
        if self.attack:
            ledger = suite.ledger and suite.ledger.with_stem(f"{suite.ledger.stem}-{ATTACK}")
            suite = replace(suite, ledger=ledger, expected={}, stimulus_seed=ATTACK_SEED)
        return replace(suite, given_as="" if name == self.default_suite else name)

    def command(self, suite: str = "", options: str = "") -> str:
        """Return the command that audits a suite with these options, for a message to the user."""
        chosen = f"--suite {quoted(suite)}" if suite else ""
        attack = "--attack" if self.attack else ""
        words = " ".join(
            filter(None, [local_command(self.settings.command), chosen, attack, options])
        )
        return words.removesuffix(" --")

    def tool(self, name: str, claim: str, suite: str = "") -> str:
        """Return the command that runs ``report`` or ``evidence`` on one claim, for a message."""
        words = [claim] + ["--suite", suite] * bool(suite) + ["--attack"] * self.attack
        return f"{local_command(self.settings.tool).replace('NAME', name)} {quoted(*words)}"

    def ledger(self, suite: Suite) -> Ledger:
        """Read a suite's ledger."""
        if suite.ledger is None:
            raise InputError(f"the suite {suite.name} names no ledger")
        return Ledger.read(suite.ledger, self.command(suite.given_as, "--record"))

    @cached_property
    def default_ledger(self) -> Ledger:
        """The default suite's ledger."""
        return self.ledger(self.suite())

    @cached_property
    def ledger_files(self) -> list[Path]:
        """Where the named suites keep their ledgers, which are results and not data."""
        if isinstance(self._study, ListsLedgers):
            return self._study.ledger_files(self)
        suites = (self.plain.suite(name) for name in self.suite_names())
        return [suite.ledger for suite in suites if suite.ledger]

    def ledgers(self) -> list[tuple[Suite, Ledger]]:
        """Return each suite that has a ledger, with that ledger. The default suite comes first."""
        default, *others = map(self.suite, self.suite_names())
        kept = [(suite, self.ledger(suite)) for suite in others if suite.ledger]
        return [(default, self.default_ledger), *kept]
