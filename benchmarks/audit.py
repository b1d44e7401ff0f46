"""The audit's wall time and memory, and how its cost grows with the number of stimuli."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace

from threadpoolctl import threadpool_limits

from mazeclaims.catalogue import find_checkpoint
from mazeclaims.experiments.junction import junction
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.samples import Mazes
from mazeclaims.models.model import Model, from_network
from mazeclaims.models.native import Native
from mazeclaims.nn.checkpoint import load_checkpoint


def _audit(name: str, cache: str, *arguments: str) -> None:
    command = [sys.executable, "-m", "mazeclaims", "audit", "--read-only", *arguments]
    start = time.monotonic()
    subprocess.run(command, env=os.environ | {"MAZECLAIMS_CACHE": cache}, check=True)
    largest = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    megabytes = largest / (1e6 if sys.platform == "darwin" else 1e3)
    print(
        f"{name}: {time.monotonic() - start:.0f} s; largest process so far {megabytes:.0f} MB",
        flush=True,
    )


def _junction_seconds(network: Model, items: int) -> float:
    start = time.process_time()
    junction(Subject(Mazes(seed=items), network, steady=True), items).accuracy().interval()
    return time.process_time() - start


def main() -> None:
    with threadpool_limits(1):
        network = from_network(load_checkpoint(find_checkpoint("prim")))
        _, few, many = (_junction_seconds(network, items) for items in (999, 1000, 10_000))
        plain = _junction_seconds(
            replace(network, decoder=Native(network.network, kernels=False)), 1001
        )
    print(f"plain torch: {plain / few:.1f} times the CPU time of the C++ kernels", flush=True)
    print(f"ten times the junctions: {many / few:.1f} times the CPU time", flush=True)
    with tempfile.TemporaryDirectory() as cache:
        _audit("headline, cold", cache, "--headline", "--no-cache")
        _audit("whole audit, cold", cache)
        _audit("whole audit, unchanged", cache)


if __name__ == "__main__":
    main()
