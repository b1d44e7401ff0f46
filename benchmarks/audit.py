"""Measure where a cold audit spends its CPU time: by layer of the code, and by claims file.

Usage: python benchmarks/audit.py [SUITE]

Without a suite's name, the default suite is measured.
"""

import os
import resource
import signal
import sys
import tempfile
import time
from collections import Counter, defaultdict
from multiprocessing import get_context
from pathlib import Path
from types import FrameType

from mazeclaims._util.garbage import collect_seldom
from mazeclaims.audit.claim_parser import Claim
from mazeclaims.audit.project import Project
from mazeclaims.audit.running.worker import Fault, Job, Worker
from mazeclaims.audit.running.worker_pool import TUNING
from mazeclaims.audit.suite import Scope
from mazeclaims.models.loading.catalogue import CLAIMS

SAMPLE_SECONDS = 0.01
# The layer to which each module's time is charged. A sample goes to the innermost call on the stack
# that is in one of these modules. Where several names match a module, the first one counts.
LAYERS = {
    "nn.inference": "the kernels",
    "nn": "torch around them",
    "models": "batches and hooks",
    "solvers.cached": "remembering answers",
    "solvers.rollout": "writing paths",
    "solvers.drafts": "writing paths",
    "solvers": "reference solvers",
    "experiments.internals.logistic": "fitting probes",
    "experiments.internals.autoencoder": "fitting probes",
    "mazes.tokens": "batches and hooks",
    "mazes.search": "",  # an empty layer charges the time to the caller's layer
    "mazes.maze": "",
    "mazes.lattice": "",
    "mazes.rng": "",
    "mazes": "drawing and editing mazes",
    "experiments": "the rest of the experiments",
    "stats": "statistics",
    "audit": "statistics",
}


def _layer(frame: FrameType | None) -> str:
    """Return the layer to which a sample taken in this stack frame is charged."""
    while frame:
        module = frame.f_globals.get("__name__", "") + "."
        named = (
            layer for part, layer in LAYERS.items() if module.startswith(f"mazeclaims.{part}.")
        )
        if layer := next(named, ""):
            return layer
        frame = frame.f_back
    return "other"


def _profile_file(task: tuple[Job, list[Claim]]) -> tuple[str, dict[str, float], float]:
    """Measure one file's claims, and return its name, seconds by layer and peak MB."""
    job, claims = task
    seconds, last = defaultdict[str, float](float), time.process_time()

    def sample(_signal: int, frame: FrameType | None) -> None:
        """Charge all CPU time since the last sample to the current layer.

        That can exceed the timer's interval, because Python handles no signal within a C call.
        """
        nonlocal last
        before, last = last, time.process_time()
        seconds[_layer(frame)] += last - before

    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, SAMPLE_SECONDS, SAMPLE_SECONDS)
    worker = Worker(job)
    for claim in claims:
        if isinstance(outcome := worker.measure(claim), Fault):
            raise RuntimeError(outcome.details + outcome.cause)
    signal.setitimer(signal.ITIMER_PROF, 0)
    largest = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return claims[0].file, seconds, largest / (1e6 if sys.platform == "darwin" else 1e3)


def main(name: str | None = None) -> None:
    """Profile each claims file in a process of its own, and print the times."""
    # A process reads these environment variables only as it starts, so restart with them set.
    if not TUNING.keys() <= os.environ.keys():
        os.execve(sys.executable, sys.orig_argv, TUNING | dict(os.environ))
    project = Project(CLAIMS)
    suite = project.suite(name)
    files, total = defaultdict(list), Counter[str]()
    for claim in project.claims.values():
        if not suite.why_left_out(claim):
            files[claim.file].append(claim)
    collect_seldom()
    suite.prepare()
    with (
        tempfile.TemporaryDirectory() as cache,
        get_context("fork").Pool(maxtasksperchild=1) as pool,
    ):
        job = Job(CLAIMS, suite, Scope(), Path(cache))
        tasks = [(job, claims) for claims in files.values()]
        for file, seconds, megabytes in pool.imap_unordered(_profile_file, tasks):
            print(f"{file}: {sum(seconds.values()):.0f} s, {megabytes:.0f} MB", flush=True)
            total.update(seconds)
    for layer, spent in total.most_common():
        print(f"{layer}: {spent / total.total():.0%}")
    print(f"in all: {total.total():.0f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
