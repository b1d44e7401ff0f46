"""From a recorded number to the text that a reader sees."""

import pytest

from mazeclaims.audit.citing import text
from mazeclaims.audit.inventory import Bounds
from mazeclaims.audit.results import Record


@pytest.mark.parametrize(
    ("numbers", "unit", "expected"),
    [
        ((65.649, 64.06, 67.14), "percent", "65.6% [64.1, 67.1]"),
        ((0.02, 0.004, 0.2), "percent", "0.02% [0.004, 0.2]"),
        ((99.97, 99.8, 100), "percent", "99.97% [99.8, 100.0]"),
        ((-0.0001, -0.0056, 0.054), "correlation", "0.000 [-0.006, 0.054]"),
        ((-37.54, -39.6, -35.5), "points", "-37.5 points [-39.6, -35.5]"),
        ((201216, 201216, 201216), "count", "201,216"),
    ],
)
def test_values(numbers, unit, expected):
    assert text.with_interval(Record(*numbers, n=100, drift=0), unit) == expected


def test_the_sources_figures():
    figures = 88.2, Bounds(min=99), Bounds(max=1), Bounds(2, 4), None
    shown = ["88.2%", "at least 99%", "at most 1%", "2 to 4%", ""]
    assert [text.figure(figure, "percent") for figure in figures] == shown
