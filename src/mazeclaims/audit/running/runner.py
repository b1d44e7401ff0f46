"""Gets each claim's result from a worker or the cache, and checks what the worker used."""

import json
import math
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from mazeclaims._util.caches import cache_folder
from mazeclaims._util.errors import InputError
from mazeclaims._util.schema import from_table, to_table
from mazeclaims._util.storage import digest, write_atomically
from mazeclaims.audit.claim_parser import Claim
from mazeclaims.audit.project import SETTINGS, Project
from mazeclaims.audit.results import LeftOut, Result
from mazeclaims.audit.running.trace import unfollowed
from mazeclaims.audit.running.worker import Fault, Job, Worker
from mazeclaims.audit.running.worker_pool import Answer, WorkerPool
from mazeclaims.audit.staleness import libraries
from mazeclaims.audit.staleness.fingerprints import Fingerprints
from mazeclaims.audit.suite import Scope, Suite

FEW_WORKERS = 4  # which gain less from dividing a file than they lose by repeating its experiments
Outcome = Result | LeftOut | Fault
# Work for this process once the workers are busy. It is given the cache that they use.
Meanwhile = Callable[[Path | None], None]


def _load(path: Path) -> Result | LeftOut | None:
    """Read a cached outcome. Return None if its file is absent or damaged."""
    with suppress(OSError, ValueError, TypeError, KeyError, RecursionError):
        stored = json.loads(path.read_bytes())
        if stored["checksum"] == digest([path.name, table := stored["result"]]):
            return from_table(LeftOut, table) if "reason" in table else from_table(Result, table)
    return None


def _save(path: Path, outcome: Result | LeftOut) -> None:
    table = to_table(outcome)
    stored = {"checksum": digest([path.name, table]), "result": table}
    with suppress(InputError):  # a cache that cannot be written only makes the next run slower
        write_atomically(path, json.dumps(stored).encode(), durable=False)


def _time_of_editing(file: Path) -> int | None:
    try:
        return file.stat().st_mtime_ns
    except OSError:
        return None


def cost(batch: Sequence[Claim]) -> int:
    """Guess how long some claims take to measure, in no unit, from their arguments."""
    return sum(len(c.models) + len(c.source) + 3 * bool(c.controls) for c in batch)


def _batches(claims: Iterable[Claim], workers: int) -> list[list[Claim]]:
    """Group a pure project's claims by file, since the claims of a file share experiments.

    The slowest batches come first, so that the workers end together. With many workers, a file is
    divided into parts of about one worker's share.
    """
    files = defaultdict(list)
    for claim in claims:
        files[claim.file].append(claim)
    share, batches = sum(map(cost, files.values())) / workers, []
    for file in files.values():
        parts = round(cost(file) / share) if workers > FEW_WORKERS and share else 1
        size = math.ceil(len(file) / max(parts, 1))
        batches += [file[start : start + size] for start in range(0, len(file), size)]
    return sorted(batches, key=cost, reverse=True)


class Runner:
    """Measures claims, each in a process where no other claim can have changed anything.

    The claims of a pure project (see ``Project.is_pure``) share a process within each file, and so
    share their experiments. Without a ledger, even its files do. With no ``workers``, its tests run
    in this process, and their results are not kept.

    Each result is saved in the folder ``cache``, but is taken from there only with ``reuse``.
    """

    def __init__(
        self,
        project: Project,
        suite: Suite,
        scope: Scope,
        cache: Path | None,
        workers: int,
        *,
        reuse: bool,
    ) -> None:
        self.project, self.suite, self.workers, self.reuse = project, suite, workers, reuse
        self.fingerprints = Fingerprints(project, suite, libraries.installed)
        is_isolated, folders = not self.fingerprints.shares_a_process, project.own_folders
        self.job = Job(project.folder, suite, scope, cache, is_isolated, folders)
        self.reused: set[str] = set()  # the claims that were found in the cache

    def _path(self, claim: Claim) -> Path | None:
        """Return the file that caches a claim's outcome, or None if it may not be cached."""
        inputs = self.fingerprints.of_measurement(claim)
        if not (self.job.cache and inputs and self.workers):
            return None
        key = [to_table(inputs), repr(self.job.scope), self.suite.device]
        return self.job.cache / f"{digest(key)}.json"

    def _known(self, claim: Claim) -> Result | LeftOut | None:
        """Return a claim's outcome if that needs no measurement."""
        if reason := self.suite.why_left_out(claim):
            return LeftOut(reason)
        path = self._path(claim) if self.reuse else None
        if outcome := path and _load(path):
            self.reused.add(claim.id)
        return outcome or None

    def _answers(
        self, claims: Sequence[Claim], meanwhile: Meanwhile | None
    ) -> Generator[Answer, None, None]:
        def own_work() -> None:
            if meanwhile:
                meanwhile(self.job.cache)

        if self.workers:
            pool = WorkerPool(self.job, self.project.search, self.workers)
            alone = [[claim] for claim in claims]
            batches = _batches(claims, self.workers) if self.project.is_pure else alone
            yield from pool.run(batches, own_work)
        else:
            own_work()
            worker = Worker(self.job)
            yield from ((claim, worker.measure(claim), set()) for claim in claims)

    def _inputs(self, claim: Claim) -> list[Path]:
        """Return the files and folders that the claim's fingerprint answers for."""
        code, data = self.fingerprints.measuring(claim).files, self.fingerprints.data_files
        return [*code, *data.values(), *(path.resolve() for path in self.suite.files(claim))]

    @cached_property
    def _caches(self) -> list[Path]:
        return [folder.resolve() for folder in (self.job.cache, cache_folder()) if folder]

    def _beyond_fingerprint(self, claim: Claim, used: set[Path]) -> Fault | None:
        """Return a fault if the claim used a file whose changes would not make it stale."""
        if not self.suite.ledger or self.fingerprints.of(claim) is None:
            return None
        for file in unfollowed(used, [*self._inputs(claim), *self._caches]):
            remedy = "list it in that module's READS"
            if file.suffix == ".py":
                remedy = f"use an import statement, and list its folder as `code` in {SETTINGS}"
            elif claim.models:
                remedy += ", or a model's role in models=[...]"
            return Fault(f"{claim.id} used {file}, which its fingerprint cannot follow; {remedy}")
        return None

    def _completed(self, claim: Claim, outcome: Result | LeftOut) -> Result | LeftOut:
        """Add what a worker does not know: the fingerprint, the test's name, and settled facts."""
        inputs = self.fingerprints.of(claim)
        if isinstance(outcome, LeftOut):
            return replace(outcome, inputs=inputs)
        settled = self.fingerprints.settled(claim)
        readings = {
            name: replace(reading, **settled.get(name, {}))
            for name, reading in outcome.readings.items()
        }
        return replace(outcome, readings=readings, test=claim.test, inputs=inputs)

    def run(
        self, claims: Sequence[Claim], meanwhile: Meanwhile | None = None
    ) -> Generator[tuple[Claim, Outcome], None, None]:
        """Yield each claim with its outcome, in the order in which they finish.

        The results have no verdicts yet, since Holm's correction couples the primary claims.
        """
        known = {claim.id: self._known(claim) for claim in claims}
        for claim in claims:
            if found := known[claim.id]:
                yield claim, self._completed(claim, found)
        unknown = [claim for claim in claims if not known[claim.id]]
        inputs = {file for claim in unknown for file in self._inputs(claim)}
        edited = {file: _time_of_editing(file) for file in inputs}
        faults: dict[str, Fault] = {}  # by file: in one process, what a claim read serves the next
        with closing(self._answers(unknown, meanwhile)) as answers:
            for claim, outcome, used in answers:
                if fault := self._beyond_fingerprint(claim, used):
                    faults.setdefault(claim.file, fault)
                if self.project.is_pure:
                    fault = faults.get(claim.file)
                if isinstance(outcome, Fault):
                    yield claim, outcome
                elif fault:
                    yield claim, fault
                else:
                    # After an edit, the worker may have loaded either version.
                    files = self._inputs(claim)
                    is_sure = all(edited.get(file) == _time_of_editing(file) for file in files)
                    if is_sure and (path := self._path(claim)):
                        _save(path, outcome)
                    yield claim, self._completed(claim, outcome)
