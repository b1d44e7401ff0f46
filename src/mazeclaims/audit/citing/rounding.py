"""Decides how many digits of a number to print, and writes them.

A measured number is rounded to the place at which the width of its interval has two significant
digits, and so are the interval's ends. The rule does not depend on scale:

    0.00412 [0.00380, 0.00444]      61.3 [57.3, 65.3]      12,300 [9,000, 15,700]

A number without an interval keeps up to four significant digits, and its whole integer part.
Percentages and counts follow their own conventions, which ``rounding_of`` lists.
"""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Literal, NamedTuple

from mazeclaims.audit.results import Record

Notation = Literal["fixed", "scientific", "e"]  # as in 0.0000020, 2.0 x 10^-6 and 2.0e-6

DIGITS_OF_A_SPREAD = 2  # significant digits of an interval's width, or of a standard deviation
DIGITS_WITHOUT_A_SPREAD = 4
PERCENT_UNITS = "percent", "points"
MOST_DIGITS = 15  # a float holds no more
SMALLEST_FIXED, LARGEST_FIXED = 1e-4, 1e15  # numbers outside this range get an exponent
MOST_PADDING = 5  # zeros that only stand for rounded digits; a number with more gets an exponent
FLOAT_NOISE = 9  # decimals; a percentage this close to 0 or 100 differs from it by arithmetic alone
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class Style:
    """An author's choices for one printed number. The defaults follow its interval.

    Attributes:
        digits: The number of significant digits.
        decimals: The number of digits after the decimal point, in place of ``digits``.
        notation: Whether and how to write an exponent.
        with_sd: Whether to print "mean ± standard deviation".
    """

    digits: int | None = None
    decimals: int | None = None
    notation: Notation | None = None
    with_sd: bool = False


AUTOMATIC = Style()


class Rounding(NamedTuple):
    """How to write a number, and the numbers that stand beside it, such as its interval's ends."""

    decimals: int  # negative to round to tens, hundreds and so on
    notation: Notation = "fixed"
    exponent: int = 0  # the power of ten that is split off, unless the notation is "fixed"
    is_percentage: bool = False

    def write(self, number: float) -> str:
        """Return the number's digits, without a unit.

        A percentage gets further decimals if it would otherwise print as 0 or 100 and is not.

        Example:
            >>> Rounding(1, is_percentage=True).write(99.97)
            '99.97'
        """
        if not math.isfinite(number):
            return str(number)
        decimals = self.decimals
        if self.is_percentage and round(number, FLOAT_NOISE) not in (0, 100):
            while round(number, decimals) in (0, 100):
                decimals += 1
        rounded = Decimal(repr(round(float(number), decimals)))
        digits = f"{rounded.scaleb(-self.exponent):z,.{max(decimals + self.exponent, 0)}f}"
        if self.notation == "scientific":
            power = str(self.exponent).translate(_SUPERSCRIPTS)
            return f"{digits} \N{MULTIPLICATION SIGN} 10{power}"
        return f"{digits}e{self.exponent}" if self.notation == "e" else digits

    def write_end(self, end: float) -> str:
        """Return an interval's end. One that is near zero gets up to two more decimals.

        The reader can then see whether the interval includes zero.

        Example:
            >>> Rounding(0).write_end(-0.12)
            '-0.1'
        """
        finer = (self.decimals + more for more in range(3))
        decimals = next((each for each in finer if round(end, each)), self.decimals)
        return self._replace(decimals=decimals).write(end)


def is_noise(spread: float, value: float) -> bool:
    """Return whether a spread is so small beside its value that arithmetic alone explains it."""
    return not spread > abs(value) * 10.0 ** (1 - MOST_DIGITS)


def _magnitude(number: float) -> int:
    """Return the power of ten of the number's leading digit, or 0 for zero."""
    return Decimal(repr(float(number))).adjusted() if number else 0


def _decimals_for(number: float, digits: int) -> int:
    """Return the decimals at which the number, once rounded, has so many significant digits."""
    return digits - 1 - _magnitude(float(f"{number:.{digits - 1}e}"))


def _decimals_without_a_spread(value: float, unit: str) -> int:
    """Return the decimals that keep a few significant digits, and add no trailing zero."""
    decimals = _decimals_for(value, DIGITS_WITHOUT_A_SPREAD - (unit in PERCENT_UNITS))
    if abs(value) < LARGEST_FIXED:
        decimals = max(decimals, 0)
    while decimals > 0 and round(value, decimals - 1) == round(value, decimals):
        decimals -= 1
    return decimals


def _supported_decimals(value: float, spread: float, unit: str) -> int:
    """Return the decimals that an interval's width, or a standard deviation, supports."""
    if not 0 < spread < math.inf:
        return _decimals_without_a_spread(value, unit)
    decimals = _decimals_for(spread, DIGITS_OF_A_SPREAD)
    if unit in PERCENT_UNITS:
        decimals = max(decimals - 1 if decimals > 1 else decimals, 0)
    if unit == "count" and spread >= 1 and value == round(value):
        decimals = 0
    return min(decimals, _decimals_for(value or spread, MOST_DIGITS))


@lru_cache(1000)  # a value is printed in the text, in its evidence and in the table of claims
def rounding_of(record: Record, unit: str, style: Style = AUTOMATIC) -> Rounding:
    """Return how to write a record's value and the ends of its interval.

    Percentages and their differences are customarily given to one decimal, so they get a second
    only when their interval is narrower than 0.1. Without an interval they keep three significant
    digits. A whole count is printed whole.

    Args:
        record: A finite value with its interval.
        unit: The value's unit.
        style: The author's choices, which take the place of the automatic ones.

    Returns:
        The decimals and the notation.

    Example:
        >>> rounding_of(Record(0.0041234, 0.0038, 0.00444, 50, 0), "number").write(0.0041234)
        '0.00412'
    """
    spread = (record.sd or 0) if style.with_sd else record.high - record.low
    if not math.isfinite(spread) or is_noise(spread, record.value):
        spread = 0
    if style.decimals is not None:
        decimals = style.decimals
    elif style.digits is not None:
        decimals = _decimals_for(record.value or spread, style.digits)
    else:
        decimals = _supported_decimals(record.value, spread, unit)

    # A value that rounds to zero has no size of its own, so its spread sets the exponent.
    size = abs(round(record.value, decimals)) or spread
    notation = style.notation
    if notation is None:
        largest = max(size, spread)
        is_extreme = 0 < largest < SMALLEST_FIXED or largest >= LARGEST_FIXED
        needs_exponent = style.decimals is None and (is_extreme or -decimals > MOST_PADDING)
        notation = "e" if needs_exponent else "fixed"
    if notation == "fixed":
        return Rounding(decimals, is_percentage=unit == "percent")
    return Rounding(decimals, notation, _magnitude(size), unit == "percent")
