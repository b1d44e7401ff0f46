"""Jobs on a Slurm cluster, through submitit."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mazeclaims.errors import InputError

# For sbatch, by their long names, which submitit spells with underscores. True is a plain flag.
Options = Mapping[str, str | bool]
DEFAULT_MINUTES = 240
OPTION = re.compile(r"(?P<name>[a-z][a-z_-]+)(=(?P<value>.*))?")
DURATION = re.compile(r"((?P<days>\d+)-)?(?P<clock>\d+(:\d+){0,2})")


def read_options(words: Iterable[str]) -> Options:
    options: dict[str, str | bool] = {}
    for word in words:
        if not (option := OPTION.fullmatch(word)):
            raise InputError(
                f"--slurm takes KEY=VALUE, such as partition=cpu, or a flag, not {word!r}"
            )
        options[option["name"].replace("-", "_")] = option["value"] or True
    return options


def minutes(duration: str) -> int:
    """Of a time as sbatch takes it: M, M:S, H:M:S, D-H, D-H:M or D-H:M:S."""
    if not (found := DURATION.fullmatch(duration)):
        raise InputError(f"--slurm time must be like 30, 2:30:00 or 1-12, not {duration!r}")
    parts = [int(part) for part in found["clock"].split(":")]
    starts_with_hours = found["days"] is not None or len(parts) == 3
    units = (3600, 60, 1) if starts_with_hours else (60, 1)
    seconds = sum(part * unit for part, unit in zip(parts, units, strict=False))
    return int(found["days"] or 0) * 24 * 60 + math.ceil(seconds / 60)


def parameters(options: Options) -> dict[str, Any]:
    """submitit must know the time limit, or it takes a time-out for a pre-emption."""
    others = dict(options)
    return {
        "job_name": others.pop("job_name", "mazeclaims"),
        "time": minutes(str(others.pop("time", DEFAULT_MINUTES))),
        "additional_parameters": others,
    }


@dataclass(frozen=True)
class SlurmJob:
    job: Any

    def done(self) -> bool:
        return bool(self.job.done())

    def failure(self) -> str | None:
        from submitit.core.utils import UncompletedJobError

        try:
            cause: str | None = self.job.result()
        except UncompletedJobError:
            return f"the job failed; see {self.job.paths.stderr}"
        return cause

    def cancel(self) -> None:
        self.job.cancel(check=False)


def submitter(logs: Path, options: Options) -> Callable[[Callable[[], str | None]], SlurmJob]:
    """A function that submits a run."""
    import submitit

    try:
        executor = submitit.SlurmExecutor(logs, max_num_timeout=100)
    except RuntimeError as error:
        raise InputError("Slurm is not available here: srun is not on PATH") from error
    executor.update_parameters(**parameters(options))

    def submit(run: Callable[[], str | None]) -> SlurmJob:
        try:
            return SlurmJob(executor.submit(run))
        except submitit.core.utils.FailedJobError as error:
            raise InputError(f"Slurm refused the job: {' '.join(str(error).split())}") from None

    return submit
