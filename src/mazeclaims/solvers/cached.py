"""Keep a network's answer to each prompt, since experiments ask many of the same prompts.

``Cached`` keeps answers in memory until the audit moves on to other claims. Given an
``AnswerStore``, it also keeps them on disk, where other processes and later audits find them.
"""

import hashlib
import sqlite3
import zlib
from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from mazeclaims._util.caches import remembered
from mazeclaims._util.errors import Unreadable
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Floats
from mazeclaims.mazes.tokens.encoding import encode
from mazeclaims.solvers.protocol import (
    Ability,
    Solver,
    Wrapper,
    find_ability,
    whole_path_reader,
)

T = TypeVar("T")
LogProbs = NDArray[np.float32]  # of one prompt. Networks compute in fp32, so this loses nothing.

CHUNK = 500  # how many prompts are answered together, if their answers are saved in a store
WAIT_SECONDS = 60  # how long to wait for another process that is writing to the store
# A store with one of these errors is deleted. Any other error, such as a lock, a full disk or too
# many open files, leaves the file as it is.
DAMAGED = "SQLITE_CORRUPT", "SQLITE_NOTADB"


def _key(prompt: Prompt) -> bytes:
    """Return a hash of all that a network reads of a prompt: its slots and its tokens."""
    numbers = array("h", [len(prompt.slots), *prompt.slots, *encode(prompt)])
    return hashlib.blake2b(numbers, digest_size=12).digest()


@dataclass(frozen=True)
class AnswerStore:
    """One network's answers in an SQLite file. A store that fails only makes the audit slower.

    Attributes:
        path: The file. It must serve one set of weights, code and library versions only.
    """

    path: Path

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        """Open the database, and close it on any error: Windows cannot delete an open file."""
        with closing(sqlite3.connect(self.path, timeout=WAIT_SECONDS)) as database:
            database.execute("PRAGMA synchronous = OFF")  # a torn write fails its checksum
            database.execute(
                "CREATE TABLE IF NOT EXISTS answers (prompt PRIMARY KEY, answer, checksum)"
            )
            yield database

    def load(self, prompts: Sequence[Prompt]) -> dict[Prompt, LogProbs]:
        """Return the answers to these prompts that are stored and pass their checksum."""
        wanted = {_key(prompt): prompt for prompt in prompts}
        query = f"SELECT * FROM answers WHERE prompt IN ({','.join('?' * len(wanted))})"
        try:
            with self._connect() as database:
                rows = database.execute(query, list(wanted)).fetchall()
        except sqlite3.DatabaseError as error:
            # An error that Python's module raises itself, and not SQLite, has no name.
            if getattr(error, "sqlite_errorname", "").startswith(DAMAGED):
                with suppress(OSError):
                    self.path.unlink()
            return {}
        return {
            wanted[key]: np.frombuffer(answer, np.float32)
            for key, answer, checksum in rows
            if key in wanted and isinstance(answer, bytes) and zlib.crc32(key + answer) == checksum
        }

    def save(self, answers: Mapping[Prompt, LogProbs]) -> None:
        """Store the answers, or do nothing if the file cannot be written."""
        stored = {_key(prompt): answer.tobytes() for prompt, answer in answers.items()}
        rows = [(key, answer, zlib.crc32(key + answer)) for key, answer in stored.items()]
        with suppress(sqlite3.DatabaseError), self._connect() as database, database:
            database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", rows)


@remembered
def _answers_in_memory(_cached: "Cached") -> dict[Prompt, LogProbs]:
    """Return the one table of answers that equal wrappers share, until memory is cleared."""
    return {}


@dataclass(frozen=True)
class Cached(Wrapper):
    """A network that computes ``log_probs`` only once for each prompt.

    Attributes:
        network: The solver whose answers are kept. Its other abilities are not cached.
        store: Where to keep the answers on disk as well, if anywhere.
    """

    network: Solver
    store: AnswerStore | None = None

    def inner_ability(self, ability: Ability[T]) -> T | None:
        """Return what provides an ability of the network, or None."""
        return find_ability(self.network, ability)

    def log_probs(self, prompts: Sequence[Prompt]) -> Floats:
        """Return the network's answers, computing only those that are not yet known."""
        for chunk in self._unanswered(prompts):
            self._keep(chunk, self.network.log_probs(chunk))
        answers = _answers_in_memory(self)
        return np.array([answers[prompt] for prompt in prompts], np.float64)

    def recall(self, prompts: Mapping[int, Prompt]) -> dict[int, LogProbs]:
        """Return, by row, the answers that are in memory or, if none is, those in the store."""
        answers = _answers_in_memory(self)
        if self.store and not any(prompt in answers for prompt in prompts.values()):
            answers.update(self.store.load(list(prompts.values())))
        found = ((row, answers.get(prompt)) for row, prompt in prompts.items())
        return {row: answer for row, answer in found if answer is not None}

    def prefetch_paths(self, solved: Sequence[Prompt]) -> None:
        """Answer every step of these paths, in one pass a path, before a rollout asks for them."""
        network = whole_path_reader(self.network)
        if network is None:
            return
        for chunk in self._unanswered(solved):
            prefixes = []
            for prompt in chunk:
                question = replace(prompt, path=())
                prefixes += [question.then(*prompt.path[:n]) for n in range(len(prompt.path) + 1)]
            with suppress(Unreadable):  # a path is too long, and the rollout will be cut short
                self._keep(prefixes, np.concatenate(network.log_probs_along(chunk)))

    def _unanswered(self, prompts: Sequence[Prompt]) -> Iterator[list[Prompt]]:
        """Yield, in chunks, the distinct prompts that are neither in memory nor in the store."""
        answers = _answers_in_memory(self)
        new = list(dict.fromkeys(prompt for prompt in prompts if prompt not in answers))
        if not self.store:
            # All go together, since a network saves time on prompts of one call that begin alike.
            yield from filter(None, [new])
            return
        for start in range(0, len(new), CHUNK):
            chunk = new[start : start + CHUNK]
            answers.update(self.store.load(chunk))
            if chunk := [prompt for prompt in chunk if prompt not in answers]:
                yield chunk

    def _keep(self, prompts: Sequence[Prompt], log_probs: Floats) -> None:
        answers = dict(zip(prompts, log_probs.astype(np.float32), strict=True))
        _answers_in_memory(self).update(answers)
        if self.store:
            self.store.save(answers)
