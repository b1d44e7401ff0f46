"""Each step of loading imports no more than it needs."""

import subprocess
import sys

import pytest

SLOW_TO_LOAD = {"numpy", "torch", "sklearn", "scipy.stats", "matplotlib"}


def libraries_imported_by(code):
    report = f"import sys; print(*{SLOW_TO_LOAD} & sys.modules.keys())"
    done = subprocess.run(
        [sys.executable, "-c", f"{code}\n{report}"], capture_output=True, text=True, check=True
    )
    return set(done.stdout.split())


@pytest.mark.parametrize(
    ("code", "libraries"),
    [
        ("from mazeclaims.models.loading import find; find.find_model('prim').identity()", set()),
        ("import mazeclaims; mazeclaims.load('bfs')", {"numpy"}),
        ("import mazeclaims; mazeclaims.load('prim'); mazeclaims.lab.junction", {"numpy", "torch"}),
    ],
)
def test_only_a_network_needs_torch_and_finding_one_needs_no_library(code, libraries):
    assert libraries_imported_by(code) == libraries
