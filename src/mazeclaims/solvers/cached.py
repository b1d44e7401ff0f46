"""Remembers a network's answer to each prompt on disk. Experiments ask many of the same."""

import hashlib
import sqlite3
import zlib
from array import array
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Floats
from mazeclaims.mazes.tokens import encode

CHUNK = 500  # prompts that are answered, and saved, together
WAIT_SECONDS = 60  # for another process that is writing
# Any other error, such as a lock, a full disk or too many open files, leaves the file as it is.
DAMAGED = "SQLITE_CORRUPT", "SQLITE_NOTADB"


def _key(prompt: Prompt) -> bytes:
    numbers = array("h", [len(prompt.slots), *prompt.slots, *encode(prompt)])
    return hashlib.blake2b(numbers, digest_size=12).digest()


@dataclass(frozen=True)
class Cached:
    """Whatever else the network can do, this can do too, without remembering."""

    network: Any
    path: Path  # of a database that serves these weights, this code and these libraries alone

    def __getattr__(self, name: str) -> Any:
        return getattr(self.network, name)

    def log_probs(self, prompts: Sequence[Prompt]) -> Floats:
        chunks = (prompts[start : start + CHUNK] for start in range(0, len(prompts), CHUNK))
        return np.concatenate([self._chunk(chunk) for chunk in chunks])

    def foresee(self, solved: Sequence[Prompt]) -> None:
        """Answers every step along these paths in one pass each, as a rollout will ask for most."""
        for start in range(0, len(solved), CHUNK):
            chunk = {_key(prompt): prompt for prompt in solved[start : start + CHUNK]}
            known = self._load(list(chunk))
            new = [prompt for key, prompt in chunk.items() if key not in known]
            answers = {
                _key(replace(prompt, path=prompt.path[:step])): answer
                for prompt, steps in zip(new, self.network.log_probs_along(new), strict=True)
                for step, answer in enumerate(steps)
            }
            self._save(answers)

    def _chunk(self, prompts: Sequence[Prompt]) -> Floats:
        keys = list(map(_key, prompts))
        answers = self._load(keys)
        if missing := {k: p for k, p in zip(keys, prompts, strict=True) if k not in answers}:
            new = dict(zip(missing, self.network.log_probs([*missing.values()]), strict=True))
            self._save(new)
            answers |= new
        # Networks compute in fp32, so this rounding loses nothing.
        return np.array([answers[key] for key in keys], np.float32).astype(np.float64)

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self.path, timeout=WAIT_SECONDS)
        database.execute("PRAGMA synchronous = OFF")  # a torn write fails its checksum
        database.execute(
            "CREATE TABLE IF NOT EXISTS answers (prompt PRIMARY KEY, answer, checksum)"
        )
        return database

    def _load(self, keys: list[bytes]) -> dict[bytes, Any]:
        """The answers that are there and whole."""
        query = f"SELECT * FROM answers WHERE prompt IN ({','.join('?' * len(keys))})"
        try:
            with closing(self._connect()) as database:
                rows = database.execute(query, keys).fetchall()
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", "").startswith(DAMAGED):
                with suppress(OSError):
                    self.path.unlink()
            return {}
        return {
            key: np.frombuffer(answer, np.float32)
            for key, answer, checksum in rows
            if isinstance(key, bytes)
            and isinstance(answer, bytes)
            and zlib.crc32(key + answer) == checksum
        }

    def _save(self, answers: dict[bytes, Floats]) -> None:
        """A cache that cannot be written only makes the next run slower."""
        stored = {key: answer.astype(np.float32).tobytes() for key, answer in answers.items()}
        rows = [(key, answer, zlib.crc32(key + answer)) for key, answer in stored.items()]
        with suppress(sqlite3.DatabaseError), closing(self._connect()) as database, database:
            database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", rows)
