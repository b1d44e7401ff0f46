"""Many runs at once: local processes, or jobs on a Slurm cluster through submitit."""

import multiprocessing
import signal
import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from mazeclaims.errors import InputError
from mazeclaims.training.folder import is_finished
from mazeclaims.training.recipe import Recipe, load_recipe
from mazeclaims.training.slurm import Options, submitter


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    seed: int
    folder: Path
    device: str | None = None
    graph: bool = False

    def __call__(self) -> str | None:
        """Runs in the job. Returns the cause if the run is refused."""
        from mazeclaims.training.run import train  # the submitting process needs no torch

        try:
            train(self.recipe, self.folder, self.seed, device=self.device, graph=self.graph)
        except InputError as error:
            return str(error)
        return None

    def checkpoint(self) -> Any:
        """Lets Slurm requeue a job that ran out of time. Training resumes by itself."""
        import submitit

        return submitit.helpers.DelayedSubmission(self)

    @property
    def finished(self) -> bool:
        return is_finished(self.folder, self.recipe, self.seed)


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


class _LocalJob:
    """A plain process. submitit's local jobs need POSIX signals, and hide the GPU."""

    def __init__(self, run: Run) -> None:
        context = multiprocessing.get_context("spawn")
        self.causes, sender = context.Pipe(duplex=False)
        self.process = context.Process(target=_run_and_tell, args=(run, sender), daemon=True)
        self.process.start()
        sender.close()

    def done(self) -> bool:
        return not self.process.is_alive()

    def failure(self) -> str | None:
        if self.process.exitcode:
            return f"the process ended with status {self.process.exitcode}"
        cause: str | None = self.causes.recv()
        return cause

    def cancel(self) -> None:
        self.process.terminate()
        self.process.join()


def _run_and_tell(run: Run, sender: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the sweep handles Ctrl-C, and ends its jobs
    sender.send(run())


def execute(
    runs: Sequence[Run], logs: Path, jobs: int, slurm: Options | None = None
) -> Generator[dict[Run, str | None], None, None]:
    """Keeps up to ``jobs`` runs going. Each second, yields those that ended, with any failure.

    ``slurm`` holds options for sbatch; None means local processes.
    """
    start: Callable[[Run], _Job] = _LocalJob if slurm is None else submitter(logs, slurm)
    waiting = list(runs)
    running: dict[Run, _Job] = {}
    try:
        while waiting or running:
            while waiting and len(running) < jobs:
                run = waiting.pop(0)
                running[run] = start(run)
            time.sleep(1)
            ended = [run for run, job in running.items() if job.done()]
            yield {run: running.pop(run).failure() for run in ended}
    finally:
        for job in running.values():
            job.cancel()
