"""The process that runs claims' tests. It reads pickled batches, and answers each claim."""

import atexit
import gc
import importlib
import logging
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from mazeclaims._util import caches
from mazeclaims._util.errors import InputError, NotApplicable, printable
from mazeclaims._util.garbage import collect_seldom
from mazeclaims.audit.claim_parser import Claim, preludes
from mazeclaims.audit.results import LeftOut, Result
from mazeclaims.audit.running.pytest_features import refuse_in_module, refuse_marks
from mazeclaims.audit.running.trace import Trace
from mazeclaims.audit.suite import Scope, Suite

PACKAGE_NAME = "_claims"  # under which the claims folder is imported, whatever its own name
# Elsewhere there is no fork, or the system's libraries do not survive one.
USES_OS_FORK = sys.platform == "linux"
SLOW_IMPORT = "scipy.stats"  # which only some claims need
# The exit status of a copy that has done its work, without that module and with it. Zero would not
# do, since a test may end the copy with that.
COPY_FINISHED, COPY_FINISHED_WITH_SLOW_IMPORT = 111, 112


@dataclass(frozen=True)
class Job:
    """What all claims of one audit share."""

    folder: Path
    suite: Suite
    scope: Scope
    cache: Path | None  # for the study's own use
    is_isolated: bool = False  # whether each batch must run in a process that has run no other
    own_folders: tuple[Path, ...] = ()  # the project's root and its folders of code


@dataclass(frozen=True)
class Fault:
    """In place of a result, for a test that could not be run to its end."""

    cause: str  # one line
    details: str = ""  # the traceback, if the fault is in code


def _import(folder: Path, file: Path) -> ModuleType:
    """As part of a package, so that relative imports work."""
    if PACKAGE_NAME not in sys.modules or sys.modules[PACKAGE_NAME].__path__ != [str(folder)]:
        # A notebook may go from one project to another, whose files have the same names.
        for name in [name for name in sys.modules if name.partition(".")[0] == PACKAGE_NAME]:
            del sys.modules[name]
        sys.modules[PACKAGE_NAME] = ModuleType(PACKAGE_NAME)
        sys.modules[PACKAGE_NAME].__path__ = [str(folder)]
    parts = file.relative_to(folder).with_suffix("").parts
    return importlib.import_module(".".join([PACKAGE_NAME, *parts]))


class Worker:
    """Measures claims in this process."""

    def __init__(self, job: Job) -> None:
        self.job, self._last_file = job, ""

    def load(self, claim: Claim) -> ModuleType:
        """Import a claim's file, after the files that run before it, and return the module."""
        folder = self.job.folder
        if claim.file != self._last_file:
            caches.forget()  # claims of one file share their experiments, and others seldom
            self._last_file = claim.file
        for prelude in preludes(folder, folder / claim.file):
            refuse_in_module(_import(folder, prelude))
        refuse_in_module(module := _import(folder, folder / claim.file))
        refuse_marks(getattr(module, claim.function), claim.id)
        return module

    def measure(self, claim: Claim) -> Result | LeftOut | Fault:
        """Return a claim's result, the reason why it is left out, or the fault that stopped it."""
        from mazeclaims.audit.running.measure import measure  # which needs NumPy

        job = self.job
        try:
            test = getattr(self.load(claim), claim.function)
            return measure(claim, test, job.suite, job.scope, job.cache)
        except NotApplicable as reason:
            return LeftOut(str(reason))
        except InputError as error:
            return Fault(printable(error))
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # pytest.skip and pytest.fail raise no Exception
            cause = printable(f"{claim.id}: {type(error).__name__}: {error}")
            return Fault(cause, traceback.format_exc())


class _QuickExit:
    """Ends the process once its exit handlers have run, and before it frees its objects.

    There are millions, which would take longer than many a claim.
    """

    def __init__(self) -> None:
        self._status: int | None = None
        atexit.register(self._end)  # the first to be registered is the last to run

    def __call__(self, status: int) -> NoReturn:
        self._status = status
        sys.exit(status)

    def _end(self) -> None:
        if self._status is not None:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(self._status)


class _Notes(logging.Handler):
    """Collects the warnings that mazeclaims logs, so that the audit can show each only once."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._messages: list[str] = []
        logger = logging.getLogger("mazeclaims")
        logger.addHandler(self)
        logger.propagate = False

    def emit(self, record: logging.LogRecord) -> None:
        self._messages.append(record.getMessage())

    def take(self) -> list[str]:
        """Return the messages since the last call."""
        messages, self._messages = self._messages, []
        return messages


def _in_a_copy(work: Callable[[], None], leave: _QuickExit) -> bool:
    """Work in a fork, which spares importing the libraries again. If it ends early, so does this.

    Returns:
        Whether the copy had ``SLOW_IMPORT`` loaded.
    """
    if not (copy := os.fork()):
        work()
        leave(COPY_FINISHED_WITH_SLOW_IMPORT if SLOW_IMPORT in sys.modules else COPY_FINISHED)
    status = os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1])
    if status not in (COPY_FINISHED, COPY_FINISHED_WITH_SLOW_IMPORT):
        leave(status if status >= 0 else 128 - status)  # for a signal, as a shell says it
    return status == COPY_FINISHED_WITH_SLOW_IMPORT


def main() -> None:
    """Answer each claim with its outcome, the files that it used and its warnings."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the audit ends its workers itself
    collect_seldom()
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a test prints must not mix with the answers
    leave = _QuickExit()
    job = pickle.load(questions)
    worker, trace, notes = Worker(job), Trace(job.own_folders), _Notes()

    def answer(batch: Sequence[Claim]) -> None:
        for claim in batch:
            pickle.dump((worker.measure(claim), trace.take(), notes.take()), answers)
            answers.flush()

    if copies := USES_OS_FORK and job.is_isolated:
        import mazeclaims.audit.claiming
        import mazeclaims.audit.running.measure  # noqa: F401

        job.suite.prepare()
        gc.freeze()
    needs_slow_import = False
    while questions.peek(1):
        work = partial(answer, pickle.load(questions))
        if copies:
            if needs_slow_import:  # or each later copy that needs it would import it again
                importlib.import_module(SLOW_IMPORT)
            needs_slow_import = _in_a_copy(work, leave)
        else:
            work()
    leave(0)
