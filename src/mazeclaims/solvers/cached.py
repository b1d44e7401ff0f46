"""Keep a network's answer to each prompt, since experiments ask many of the same prompts.

``Cached`` keeps answers in memory until the audit moves on to other claims. Given an
``AnswerStore``, it also keeps them on disk, where other processes and later audits find them. A
small network stores only its answers on unedited mazes, which many claims files ask for.
"""

import hashlib
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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
from mazeclaims.mazes.tokens.encoding import packed_list, packed_question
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


def _key(prompt: Prompt, along: bool) -> bytes:
    """Return a hash of all that a network reads of a prompt, and of which answers are wanted."""
    text = f"{along}{prompt.slots}{packed_list(prompt.edges)}{packed_question(prompt)}"
    return hashlib.blake2b(text.encode(), digest_size=12).digest()


@dataclass(frozen=True)
class AnswerStore:
    """One network's answers in an SQLite file. A store that fails only makes the audit slower.

    An entry is the answer to a prompt or, with ``along``, the answers at every step of its path,
    one after another.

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

    def load(self, prompts: Sequence[Prompt], *, along: bool = False) -> dict[Prompt, LogProbs]:
        """Return the answers to these prompts that are stored and pass their checksum."""
        wanted = {_key(prompt, along): prompt for prompt in prompts}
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

    def save(self, answers: Mapping[Prompt, LogProbs], *, along: bool = False) -> None:
        """Store the answers, or do nothing if the file cannot be written."""
        stored = {_key(prompt, along): answer.tobytes() for prompt, answer in answers.items()}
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
        stores_all: Whether every answer goes there, or only those that are prefetched.
    """

    network: Solver
    store: AnswerStore | None = None
    stores_all: bool = True

    def inner_ability(self, ability: Ability[T]) -> T | None:
        """Return what provides an ability of the network, or None."""
        return find_ability(self.network, ability)

    def log_probs(self, prompts: Sequence[Prompt]) -> Floats:
        """Return the network's answers, computing only those that are not yet known."""
        self._answer(prompts, self.store if self.stores_all else None)
        answers = _answers_in_memory(self)
        return np.array([answers[prompt] for prompt in prompts], np.float64)

    def recall(self, prompts: Mapping[int, Prompt]) -> dict[int, LogProbs]:
        """Return, by row, the answers that are in memory or, if none is, those in the store."""
        answers = _answers_in_memory(self)
        if self.store and self.stores_all and not any(p in answers for p in prompts.values()):
            answers.update(self.store.load(list(prompts.values())))
        found = ((row, answers.get(prompt)) for row, prompt in prompts.items())
        return {row: answer for row, answer in found if answer is not None}

    def prefetch(self, prompts: Sequence[Prompt]) -> None:
        """Answer prompts that other claims files are likely to ask too, and store the answers."""
        self._answer(prompts, self.store)

    def prefetch_paths(self, solved: Sequence[Prompt]) -> None:
        """Answer every step of these paths, in one pass a path, before a rollout asks for them."""
        network = whole_path_reader(self.network)
        if network is None:
            return
        answers = _answers_in_memory(self)
        with suppress(Unreadable):  # a path is too long, and the rollout will be cut short
            found = _find(self._new(solved), network.log_probs_along, self.store, along=True)
            for prompt, along in found:
                question, steps = replace(prompt, path=()), along.reshape(len(prompt.path) + 1, -1)
                answers |= {question.then(*prompt.path[:n]): step for n, step in enumerate(steps)}

    def _new(self, prompts: Sequence[Prompt]) -> list[Prompt]:
        """Return the distinct prompts whose answers are not in memory."""
        answers = _answers_in_memory(self)
        return list(dict.fromkeys(prompt for prompt in prompts if prompt not in answers))

    def _answer(self, prompts: Sequence[Prompt], store: AnswerStore | None) -> None:
        _answers_in_memory(self).update(_find(self._new(prompts), self.network.log_probs, store))


def _find(
    prompts: list[Prompt],
    compute: Callable[[list[Prompt]], Iterable[Floats]],
    store: AnswerStore | None,
    *,
    along: bool = False,
) -> Iterator[tuple[Prompt, LogProbs]]:
    """Yield each prompt with its entry: from the store if it is there, and else newly computed."""
    # Without a store all go together, since a network saves time on prompts that begin alike.
    size = CHUNK if store else max(len(prompts), 1)
    for start in range(0, len(prompts), size):
        chunk = prompts[start : start + size]
        stored = store.load(chunk, along=along) if store else {}
        yield from stored.items()
        if new := [prompt for prompt in chunk if prompt not in stored] if stored else chunk:
            computed = {p: x.astype(np.float32) for p, x in zip(new, compute(new), strict=True)}
            if store:
                store.save(computed, along=along)
            yield from computed.items()
