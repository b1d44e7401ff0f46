"""Words for numbers, verdicts and rules, shared by the terminal, the paper and reports.

Some terms recur. A *reading* is one way to test a claim. Its *rule* is the inequalities that must
hold. A *seed* is one independently trained model, and a *control* is a model of known workings
that takes the real model's place. The *source* is the work whose claims are being replicated.
"""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from mazeclaims._util.errors import printable
from mazeclaims.audit.citing.rounding import AUTOMATIC, Rounding, Style, is_noise, rounding_of
from mazeclaims.audit.claim_parser import Bounds, Claim, SourceValue, difference_unit
from mazeclaims.audit.project import ATTACK
from mazeclaims.audit.results import Comparison, Discrimination, Reading, Record, Result

UNWRITTEN_UNITS = "", "number", "count", "correlation", "auc"  # their numbers stand alone
NO_SKILL = "a model with no skill passes"
UNDEFINED = "undefined"
MOST_STATED = 8  # inequalities of a rule; the rest are only counted
MOST_LISTED = 3  # seeds in a table's cell; more are given by their range
SMALLEST_P, LARGEST_P = 0.001, 0.99  # a p-value outside this range is printed as a bound


def _suffix(unit: str) -> str:
    """Return what follows a number of this unit."""
    if unit == "percent":
        return "%"
    return "" if unit in UNWRITTEN_UNITS else f" {printable(unit)}"


def number(record: Record | None, unit: str, style: Style = AUTOMATIC) -> str:
    """Return a value with its unit, to as many digits as its interval supports.

    Args:
        record: The value, or None if it is undefined.
        unit: Its unit. An author's own, such as "seconds", follows the number as it is.
        style: The author's choice of digits or notation. ``with_sd`` needs ``record.sd``.

    Returns:
        The text, which is "undefined" for an undefined value.

    Example:
        >>> timing = Record(250.372, 243.1, 257.6, n=12, drift=0, sd=11.42)
        >>> number(timing, "seconds"), number(timing, "seconds", Style(with_sd=True))
        ('250 seconds', '250 ± 11 seconds')
    """
    if record is None or not math.isfinite(record.value):
        return UNDEFINED
    write = rounding_of(record, unit, style).write
    sd = f" ± {write(record.sd)}" if style.with_sd and record.sd is not None else ""
    return f"{write(record.value)}{sd}{_suffix(unit)}"


def with_interval(record: Record | None, unit: str, style: Style = AUTOMATIC) -> str:
    """Return what ``number`` does, followed by the 95% interval if the value has one.

    An exact value has none, and neither has a single observation.

    Example:
        >>> with_interval(Record(65.649, 64.06, 67.14, n=4000, drift=0), "percent")
        '65.6% [64.1, 67.1]'
    """
    value = number(record, unit, style)
    if record is None or value == UNDEFINED or is_noise(record.high - record.low, record.value):
        return value
    write = rounding_of(record, unit, style).write_end
    return f"{value} [{write(record.low)}, {write(record.high)}]"


def p_value(p: float, style: Style = AUTOMATIC) -> str:
    """Return a p-value with its "p =", since a very small or large one is given as a bound.

    Args:
        p: The p-value.
        style: Any choice of digits or notation prints the value itself in place of a bound,
            unless it would print as zero.

    Example:
        >>> p_value(0.00312), p_value(2e-7), p_value(2e-7, Style(digits=1))
        ('p = 0.0031', 'p < 0.001', 'p = 2e-7')
    """
    is_automatic = style == AUTOMATIC
    if p == 0 or (is_automatic and p < SMALLEST_P):
        return f"p < {SMALLEST_P}"
    if is_automatic and p > LARGEST_P:
        return f"p > {LARGEST_P}"
    if style.decimals is not None and round(p, style.decimals) == 0:
        return f"p < {10**-style.decimals:.{style.decimals}f}"
    chosen = Style(style.digits or 2, style.decimals, style.notation)
    return f"p = {number(Record(p, p, p, 0, 0), 'number', chosen)}"


def figure(printed: SourceValue | None, unit: str = "") -> str:
    """Return a number of the source with the digits that the source gave it, or "" for None."""
    suffix = _suffix(unit)
    if not isinstance(printed, Bounds):
        return "" if printed is None else f"{printed:,}{suffix}"
    if printed.min is None:
        return f"at most {printed.max}{suffix}"
    if printed.max is None:
        return f"at least {printed.min}{suffix}"
    return f"{printed.min} to {printed.max}{suffix}"


def _with_notes(word: str, notes: Sequence[str]) -> str:
    return f"{word} ({'; '.join(notes)})" if notes else str(word)


def verdict(reading: Reading, claim: Claim) -> str:
    """Return a reading's verdict, with the cause of an inconclusive one in brackets.

    A claim about the behaviour of models also says so if it rests on a single seed.
    """
    notes = [reading.cause] if reading.cause else []
    if claim.models and not claim.is_design and len(reading.seeds) == 1:
        notes.append("one seed")
    return _with_notes(reading.verdict, notes)


def discrimination(reading: Reading) -> str:
    """Return whether the test tells the controls apart, with the properties that it isolates."""
    notes = [*reading.isolates, NO_SKILL] if reading.vacuous else reading.isolates
    return _with_notes(reading.discrimination, notes)


def discrimination_if_any(reading: Reading) -> str:
    """Return what ``discrimination`` does, or "" if the controls say nothing of this test."""
    applies = reading.discrimination != Discrimination.NOT_APPLICABLE or reading.vacuous
    return discrimination(reading) if applies else ""


def agreement(reading: Reading) -> str:
    """Return in how many seeds the values go the claim's way, or "" with fewer than two."""
    seeds = [seed.agrees for seed in reading.seeds if seed.agrees is not None]
    return f"direction in {sum(seeds)} of {len(seeds)} seeds" if len(seeds) > 1 else ""


def verdicts(reading: Reading, claim: Claim) -> str:
    """Return the verdict, the seeds' agreement and the discrimination, as far as each applies."""
    parts = verdict(reading, claim), agreement(reading), discrimination_if_any(reading)
    return "; ".join(filter(None, parts))


def _margin(test: Comparison, value: float) -> float:
    """Return how far a value lies beyond the inequality's bound; it is negative if it misses."""
    return value - test.bound if test.side == ">" else test.bound - value


def _margin_in_widths(test: Comparison, mean: Record) -> float:
    """Return the margin in widths of the interval, so that different units can be compared."""
    margin, width = _margin(test, mean.value), mean.high - mean.low
    if width > 0:
        return margin / width
    return math.copysign(math.inf, margin) if margin else 0


def inequality(test: Comparison) -> str:
    """Return one inequality of a rule, such as "accuracy > 50%"."""
    # A bound keeps six significant digits, or three decimals if it is large: 1e9 + 0.5 is not 1e9.
    bound = f"{test.bound:g}" if abs(test.bound) < 1000 else f"{round(test.bound, 3):,.15g}"
    return f"{test.quantity or 'a further quantity'} {test.side} {bound}{_suffix(test.unit)}"


def rule(reading: Reading) -> str:
    """Return a reading's inequalities, and the margin of the one that is nearest to failing.

    The text is empty for a reading that has no inequalities.
    """
    stated = list(dict.fromkeys(map(inequality, reading.rule)))
    if stated[MOST_STATED:]:
        stated[MOST_STATED:] = [f"{len(stated) - MOST_STATED} more"]
    measured = [(test, test.mean) for test in reading.rule if test.mean]
    if not measured:
        return " and ".join(stated)

    test, mean = min(measured, key=lambda pair: _margin_in_widths(*pair))
    margin = _margin(test, mean.value)
    sign = math.copysign(1, margin)  # a miss is also given as a positive distance
    low, high = sorted(sign * _margin(test, end) for end in (mean.low, mean.high))
    by = with_interval(Record(abs(margin), low, high, mean.n, 0), difference_unit(test.unit))
    which = f"The weakest, {inequality(test)}," if len(stated) > 1 else "It"
    outcome = f"{'holds' if margin > 0 else 'is missed'} by {by}"
    if margin > 0 > low:
        outcome = f"is met by {by}, but that interval includes a miss"
    return f"{' and '.join(stated)}. {which} {outcome}"


def topic(claim: Claim) -> str:
    """Return the heading under which a claim is listed: the first sentence of its protocol."""
    if claim.is_design:
        return "Facts of our design, which say nothing of what a model does"
    return re.split(r"(?<=[.?])\s", claim.protocol)[0].removesuffix(".") or claim.topic


def cited(name: str) -> str:
    """Return a reading's name or a key as the single word by which a shortcode names it.

    An underscore replaces a space, and the slash and the colon that part a value's name. Other
    signs are kept, since they may be all that tells two names apart.

    Example:
        >>> cited("CD4+ cells"), cited("tokens/s")
        ('CD4+_cells', 'tokens_s')
    """
    return re.sub(r"[\s/:]+", "_", name)


def _without_signs(name: str) -> str:
    return re.sub(r"[^\w.-]+", "_", name).strip("_")


def fitting(pattern: str | None, names: Collection[str]) -> list[str]:
    """Return the names that one part of a value's name fits.

    Args:
        pattern: A name as it is, as ``cited`` spells it, or with underscores for its signs too. A
            ``*`` stands for any text, and None for the first name.
        names: The ids, readings or keys to choose from.

    Example:
        >>> fitting("log_*", ["accuracy", "log loss", "log odds"])
        ['log loss', 'log odds']
    """
    if pattern is None:
        return list(names)[:1]
    if pattern in names:
        return [pattern]
    if spelt_so := [name for name in names if cited(name) == pattern]:
        return spelt_so
    fits = re.compile(".*".join(map(re.escape, pattern.split("*")))).fullmatch
    return [name for name in names if any(map(fits, (name, cited(name), _without_signs(name))))]


def readings_left_out(result: Result) -> list[str]:
    """Return a sentence for each group of readings that could not be measured."""
    return [f"Readings left out, {which}: {why}." for which, why in result.left_out.items()]


@dataclass(frozen=True)
class CitedValue:
    """One value of one reading, with the text of each cell that a table gives it."""

    claim: Claim
    reading_name: str
    reading: Reading
    key: str  # the value's name within the reading
    suite: str = ""  # empty for the default suite

    @classmethod
    def first(cls, claim: Claim, result: Result) -> "CitedValue":
        """Return the claim's headline: the first value of its primary reading."""
        return cls(claim, next(iter(result.readings)), result.primary, result.primary.first_key)

    @property
    def name(self) -> str:
        """The value's name in words, with its reading and suite unless they are the usual ones."""
        named = self.key if self.reading_name == "main" else f"{self.reading_name}: {self.key}"
        whose = {"": "", ATTACK: " (attack)"}.get(self.suite, f" (suite {self.suite})")
        return named.replace("_", " ") + whose

    @property
    def full_name(self) -> str:
        """The name by which a shortcode cites the value, with none of its parts left out."""
        name = f"{self.claim.id}/{cited(self.reading_name)}/{cited(self.key)}"
        return f"{self.suite}:{name}" if self.suite else name

    @property
    def unit(self) -> str:
        """The value's unit."""
        return self.reading.values[self.key].unit

    @property
    def mean(self) -> Record | None:
        """The value as a mean over seeds, or None if it is undefined."""
        return self.reading.values[self.key].mean

    @property
    def seed_records(self) -> list[Record | None]:
        """The value on each seed."""
        return [seed.values[self.key] for seed in self.reading.seeds]

    @property
    def source(self) -> str:
        """The source's figure for this value, or "" if it gives none."""
        return figure(self.claim.source_value(self.key), self.unit)

    @property
    def could_be_ours(self) -> bool | None:
        """Whether one more run of ours could give the source's figure; None if that is unknown."""
        run, printed = self.reading.values[self.key].prediction, self.claim.source.get(self.key)
        if run is None or printed is None:
            return None
        low, high = (printed.min, printed.max) if isinstance(printed, Bounds) else (printed,) * 2
        return (low is None or low <= run.high) and (high is None or run.low <= high)

    @property
    def source_among_runs(self) -> str:
        """The source's figure, beside the prediction interval for one more run if there is one."""
        run = self.reading.values[self.key].prediction
        if run is None or self.could_be_ours is None:
            return self.source
        # The reader compares these ends with the source's figure, so they get the mean's digits.
        ends = " to ".join(
            map(rounding_of(self.mean or run, self.unit).write_end, (run.low, run.high))
        )
        return f"{self.source} ({'within' if self.could_be_ours else 'outside'} our runs' {ends})"

    @property
    def ours(self) -> str:
        """The measured value with its interval."""
        return with_interval(self.mean, self.unit)

    @property
    def n(self) -> str:
        """The number of items behind the value, or "" for an exact one."""
        return f"{self.mean.n:,}" if self.mean and self.mean.n else ""

    def each_seed(self, style: Style = AUTOMATIC) -> str:
        """Return the value on each seed without its unit, or "" if the seeds do not differ."""
        records = self.seed_records
        if len(set(records)) == 1:
            return ""
        write = self._rounding_of_seeds(style).write
        return ", ".join(write(record.value) if record else UNDEFINED for record in records)

    def _rounding_of_seeds(self, style: Style = AUTOMATIC) -> Rounding:
        """Return the rounding of the most precise seed, which all seeds get."""
        return max(rounding_of(r, self.unit, style) for r in self.seed_records if r)

    @property
    def by_seed(self) -> str:
        """What ``each_seed`` gives, but as a range if a table's cell cannot hold them all."""
        if len(self.reading.seeds) <= MOST_LISTED:
            return self.each_seed()
        values = [record.value for record in self.seed_records if record]
        extremes = (min(values), max(values)) if values else ()
        ends = dict.fromkeys(self._rounding_of_seeds().write(each) for each in extremes)
        return " to ".join(ends) if len(ends) > 1 else ""

    def of_control(self, name: str) -> str:
        """Return the value with that control in the model's place, or "" if it was not run."""
        control = self.reading.controls.get(name)
        return number(control.values[self.key], self.unit) if control else ""

    def cells(self, control: str) -> tuple[str, ...]:
        """Return the cells that stand under ``tables.value_headings``, less the first."""
        return self.source_among_runs, self.ours, self.by_seed, self.n, self.of_control(control)
