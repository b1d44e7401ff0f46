"""A network's answers on disk, where other processes and later audits find them."""

import hashlib
import sqlite3
import zlib
from array import array
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.tokens import encode

WAIT_SECONDS = 60  # for another process that is writing
# Any other error, such as a lock, a full disk or too many open files, leaves the file as it is.
DAMAGED = "SQLITE_CORRUPT", "SQLITE_NOTADB"
Row = NDArray[np.float32]  # networks compute in fp32, so this loses nothing


def _key(prompt: Prompt) -> bytes:
    numbers = array("h", [len(prompt.slots), *prompt.slots, *encode(prompt)])
    return hashlib.blake2b(numbers, digest_size=12).digest()


@dataclass(frozen=True)
class Store:
    path: Path  # of a database that serves these weights, this code and these libraries alone

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self.path, timeout=WAIT_SECONDS)
        database.execute("PRAGMA synchronous = OFF")  # a torn write fails its checksum
        database.execute(
            "CREATE TABLE IF NOT EXISTS answers (prompt PRIMARY KEY, answer, checksum)"
        )
        return database

    def load(self, prompts: Sequence[Prompt]) -> dict[Prompt, Row]:
        """The answers that are there and whole."""
        wanted = {_key(prompt): prompt for prompt in prompts}
        query = f"SELECT * FROM answers WHERE prompt IN ({','.join('?' * len(wanted))})"
        try:
            with closing(self._connect()) as database:
                rows = database.execute(query, list(wanted)).fetchall()
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "").startswith(DAMAGED):
                with suppress(OSError):
                    self.path.unlink()
            return {}
        return {
            wanted[key]: np.frombuffer(answer, np.float32)
            for key, answer, checksum in rows
            if key in wanted and isinstance(answer, bytes) and zlib.crc32(key + answer) == checksum
        }

    def save(self, answers: Mapping[Prompt, Row]) -> None:
        """A store that cannot be written only makes the next run slower."""
        stored = {_key(prompt): answer.tobytes() for prompt, answer in answers.items()}
        rows = [(key, answer, zlib.crc32(key + answer)) for key, answer in stored.items()]
        with suppress(sqlite3.DatabaseError), closing(self._connect()) as database, database:
            database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", rows)
