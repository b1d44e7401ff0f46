"""Spreads claims over worker processes."""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Lock, Thread

from mazeclaims.audit.inventory import Claim
from mazeclaims.audit.results import LeftOut, Result
from mazeclaims.audit.worker import Fault, Job

Answer = tuple[Claim, Result | LeftOut | Fault, set[str]]  # the last is the files that were used
START = "import sys; sys.path[:] = sys.argv[1:]; import mazeclaims.audit.worker as w; w.main()"
# One core each, and a glibc that keeps freed memory for the next batch.
TUNING = {
    "OMP_NUM_THREADS": "1",
    "MALLOC_TRIM_THRESHOLD_": str(2**27),
    "MALLOC_MMAP_THRESHOLD_": str(2**24),
}


class _Process:
    def __init__(self, job: Job, search: Sequence[Path]) -> None:
        command = [sys.executable, "-B", "-c", START, *map(str, search), *sys.path]
        pipe, environment = subprocess.PIPE, TUNING | dict(os.environ)
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment)
        self._unsent = pickle.dumps(job)

    def ask(self, claim: Claim) -> Answer:
        questions, answers = self._process.stdin, self._process.stdout
        assert questions and answers
        try:
            questions.write(self._unsent + pickle.dumps(claim))
            questions.flush()
            self._unsent = b""
            outcome, used = pickle.load(answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            status = self._process.wait()
            advice = "; if memory ran out, use fewer with -n" if status < 0 else ""
            return claim, Fault(f"{claim.id}: its worker ended with status {status}{advice}"), set()
        return claim, outcome, used

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        """It ends when its input does, and clears up after itself."""
        with suppress(OSError):
            self._process.communicate()


class Pool:
    """Each batch goes to one process. With ``isolated``, that has run nothing else."""

    def __init__(self, job: Job, search: Sequence[Path], size: int, *, isolated: bool) -> None:
        self._job, self._search, self._size, self._isolated = job, search, size, isolated
        self._waiting: deque[Sequence[Claim]] = deque()
        self._answers: SimpleQueue[Answer | Exception] = SimpleQueue()
        self._processes: list[_Process] = []
        self._lock = Lock()

    def _next(self, process: _Process | None) -> tuple[Sequence[Claim], _Process] | None:
        with self._lock:
            if not self._waiting:
                return None
            if process is None:
                self._processes.append(process := _Process(self._job, self._search))
            return self._waiting.popleft(), process

    def _serve(self) -> None:
        process = None
        try:
            while task := self._next(process):
                batch, process = task
                for claim in batch:
                    self._answers.put(process.ask(claim))
                if self._isolated:
                    process.close()
                    process = None
        except Exception as error:  # or the audit would wait for ever
            self._answers.put(error)
        finally:
            if process:
                process.close()

    def run(
        self, batches: Sequence[Sequence[Claim]], meanwhile: Callable[[], None]
    ) -> Iterator[Answer]:
        """In the order in which they finish. Closing the iterator ends the workers."""
        self._waiting += batches
        threads = [Thread(target=self._serve) for _ in batches[: self._size]]
        try:
            for thread in threads:
                thread.start()
            meanwhile()
            for _ in range(sum(map(len, batches))):
                if isinstance(answer := self._answers.get(), Exception):
                    raise answer
                yield answer
        except BaseException:
            with self._lock:
                self._waiting.clear()
                for process in self._processes:
                    process.kill()
            raise
        finally:
            for thread in threads:
                thread.join()
