"""An invented result through every shortcode. The ledger can be right and the paper still wrong."""

from types import SimpleNamespace

import pytest

from mazeclaims.audit.citing.citations import Citations, printed
from mazeclaims.audit.inventory import Claim
from mazeclaims.audit.results import (
    ControlRun,
    Discrimination,
    Reading,
    Record,
    Result,
    Seed,
    Value,
    Verdict,
)

EXPECTED = {
    "claim x": "61.3%",
    "claim x/other": "-0.125 nats",
    "claim x/second/rate": "11.3%",
    "interval x": "61.3% [55.3, 65.3]",
    "source x": "88.2%",
    "seeds x": "60.1, 62.5",
    "control x bfs": "99.0%",
    "control x uniform": "50.0%",
    "verdict x": "not replicated",
    "replicates x": "does not replicate",
    "replicates x/second/rate": "replicates",
    "evidence x": "non-discriminating",
    "claim elsewhere:x": "11.3%",
    "replicates elsewhere:x": "replicates",
    "tally elsewhere:decided in both": "1",
    "tally elsewhere:alike": "0",
    "cells": "88.2% | 61.3% [55.3, 65.3] | 60.1, 62.5 | 2,000 | 99.0%",
    "tallied not replicated": "1 does not replicate",
    "tallied replicated": "0 replicate",
}


def _reading(mean: float, verdict: Verdict) -> Reading:
    def values(rate: float) -> dict[str, Record | None]:
        nats = Record(-0.125, -0.25, 0.5, 10, 0)
        return {"rate": Record(rate, rate - 6, rate + 4, 2000, 0.2), "other": nats}

    return Reading(
        Discrimination.NON_DISCRIMINATING,
        isolates=(),
        vacuous=False,
        values={
            "rate": Value("percent", values(mean)["rate"]),
            "other": Value("nats", values(mean)["other"]),
        },
        seeds=tuple(Seed(None, values(mean + side), verdict) for side in (-1.2, 1.2)),
        controls={
            "uniform": ControlRun("neither", values(50)),
            "bfs": ControlRun("satisfies", values(99)),
        },
        verdict=verdict,
    )


@pytest.mark.parametrize("shortcode", EXPECTED)
def test_a_specimen_is_printed_as_it_should_be(shortcode):
    first, second = _reading(61.3, Verdict.NOT_REPLICATED), _reading(11.3, Verdict.REPLICATED)
    result = Result({"main": first, "second": second}, first.verdict, first.discrimination)
    elsewhere = Result({"main": second}, second.verdict, second.discrimination)
    claim = Claim("x", first.verdict, source={"rate": 88.2})
    project = SimpleNamespace(claims={"x": claim}, default_suite="default")
    citations = Citations(project, {"x": result}, {"elsewhere": {"x": elsewhere}})
    found = citations.tallies() | {"cells": " | ".join(citations.find("x").cells("bfs"))}
    if shortcode not in found:
        kind, name, *rest = shortcode.split()
        found[shortcode] = printed(kind, citations.find(name), " ".join(rest))
    assert found[shortcode] == EXPECTED[shortcode]
