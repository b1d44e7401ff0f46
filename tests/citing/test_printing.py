"""From a recorded number to the text that a reader sees."""

import pytest
from mazeclaims.report.specimen import check_printing

from mazeclaims.audit.citing import text
from mazeclaims.audit.inventory import Bounds
from mazeclaims.audit.results import Record
from mazeclaims.errors import InputError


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


def first_seed(row):
    return row.reading.seeds[0].values[row.key]


def upper_end(record, unit):
    return text._digits(record.high, unit) + text.SUFFIX.get(unit, "")


@pytest.mark.parametrize(
    ("owner", "name", "fault"),
    [(text.Row, "mean", property(first_seed)), (text, "number", upper_end)],
)
def test_the_pre_render_notices_faulty_printing(monkeypatch, owner, name, fault):
    check_printing()
    monkeypatch.setattr(owner, name, fault)
    with pytest.raises(InputError, match="the printing code is wrong"):
        check_printing()
