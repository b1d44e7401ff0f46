"""Many runs at once: local processes, or jobs on a Slurm cluster through submitit."""

import time
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import Protocol

from mazeclaims.errors import InputError
from mazeclaims.training.job import Run
from mazeclaims.training.recipe import load_recipe
from mazeclaims.training.slurm import Options, submitter

TICK_SECONDS = 1


def plan(names: Sequence[str], seeds: Sequence[int], out: Path) -> list[Run]:
    """Recipes by seeds. Those with the same run and the same checkpoints share one folder."""
    runs: dict[object, Run] = {}
    for name in names:
        recipe, stem = load_recipe(name), Path(name).name.removesuffix(".toml")
        for seed in seeds:
            run = Run(recipe, seed, out.absolute() / f"{stem}-{seed}")
            if any(r.folder == run.folder and r != run for r in runs.values()):
                raise InputError(f"two different recipes are both named {stem}")
            runs.setdefault((recipe.identity(seed), recipe.kept_steps()), run)
    return list(runs.values())


class _Job(Protocol):
    def done(self) -> bool: ...

    def failure(self) -> str | None: ...

    def cancel(self) -> None: ...


def execute(
    runs: Sequence[Run], logs: Path, jobs: int | None, slurm: Options | None = None
) -> Generator[dict[Run, str | None], None, None]:
    """Keeps up to ``jobs`` runs going. Each second, yields those that ended, with any failure.

    Without ``jobs``, as many as there is room for. ``slurm`` holds options for sbatch; None means
    local processes.
    """
    if not runs:
        return
    start: Callable[[Run], _Job]
    if slurm is None:
        from mazeclaims.training.local import Machine  # which needs torch

        machine = Machine(runs, jobs)
        start, jobs = machine.start, machine.jobs
    else:
        start, jobs = submitter(logs, slurm), jobs or len(runs)
    waiting = list(runs)
    running: dict[Run, _Job] = {}
    try:
        while waiting or running:
            while waiting and len(running) < jobs:
                run = waiting.pop(0)
                running[run] = start(run)
            time.sleep(TICK_SECONDS)
            ended = [run for run, job in running.items() if job.done()]
            yield {run: running.pop(run).failure() for run in ended}
    finally:
        for job in running.values():
            job.cancel()
