"""The evidence that a number in the HTML paper shows when it is pointed at or has the focus.

Each text has one fact to a line, and the page's script relies on two of them. The first line gives
the number as the paper prints it, and says what it is. The last line is the command that measures
the number again.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from string import digits

from mazeclaims.audit.citing import text
from mazeclaims.audit.citing.shortcodes import Shortcode, control_record
from mazeclaims.audit.citing.text import CitedValue
from mazeclaims.audit.project import ATTACK, Project
from mazeclaims.audit.results import Record

MOST_BESIDE = 8  # other values of the claim that are listed beside a value
WHAT_IS_PRINTED = {  # by kind of shortcode; the other kinds print the value itself
    "source": "the source's figure for {}",
    "seeds": "{}, on each seed",
    "p-value": "the test of the claim's rule",
    "verdict": "the verdict on the claim",
    "replicates": "the verdict on the claim",
    "evidence": "whether the claim's test tells the controls apart",
}
BEHAVIOUR, DESIGN = "the source's claims about behaviour", "the source's claims about design"
WHAT_IS_COUNTED = {  # by tally; the other tallies are named after a verdict
    "all": "the source's claims",
    "behaviour": BEHAVIOUR,
    "design": DESIGN,
    "with ours": "all claims, with our own",
    "predicted": f"{BEHAVIOUR} whose figures have a prediction interval",
    "could be ours": f"{BEHAVIOUR} whose figures lie in our prediction intervals",
    "measured": f"{BEHAVIOUR} that are measured",
    "decided": f"{BEHAVIOUR} that are decided",
    "decided in both": f"{BEHAVIOUR} that are decided both by default and",
    "alike": f"{BEHAVIOUR} that are decided alike by default and",
}


def _seeds(row: CitedValue) -> str:
    count = len(row.reading.seeds)
    values = "one" if count == 1 else row.each_seed() or f"{count}, all alike"
    return "; ".join(filter(None, [values, text.agreement(row.reading)]))


def _by_family(runs: Mapping[str, Record | None], unit: str) -> Iterator[str]:
    """Yield each control's value. Neighbours in a numbered series share it, if theirs are equal."""
    values = {name: text.number(record, unit) for name, record in runs.items()}
    for family, members in groupby(values, key=lambda name: name.rstrip(digits)):
        parts = []
        for value, alike in groupby(members, key=values.__getitem__):
            first, *others = numbers = [name.removeprefix(family) for name in alike]
            is_range = first and others and int(others[-1] or 0) - int(first) == len(others)
            which = f"{first} to {others[-1]}" if is_range else ", ".join(numbers)
            parts.append(f"{which}: {value}")
        yield family + ", ".join(parts)


def _comparisons(row: CitedValue) -> Iterator[str]:
    """Yield a line with the controls' values, or else with the claim's own other values."""
    runs = {name: run.values[row.key] for name, run in row.reading.controls.items()}
    if runs:
        yield f"Controls: {'; '.join(_by_family(runs, row.unit))}"
        return
    others = [
        f"{key.replace('_', ' ')} {text.number(value.mean, value.unit)}"
        for key, value in row.reading.values.items()
        if key != row.key
    ]
    beside = ", ".join(others[:MOST_BESIDE])
    if row.claim.models:
        yield f"Controls: none; measured beside it: {beside}" if beside else "Controls: none"
    elif beside:
        yield f"Measured beside it: {beside}"


def _led_by(number: str, what: str, row: CitedValue, project: Project) -> str:
    """Return a line that says what a number is, followed by the evidence for the row's value."""
    source = f"; the source has {row.source_among_runs}" if row.source else ""
    sample = f"n = {row.n}" if row.n else "not sampled"
    chosen = f"-k {row.claim.id}"
    if row.suite == ATTACK:
        rerun = project.attacking.command(options=chosen)
    else:
        rerun = project.command(row.suite, chosen)
    verdict = text.verdict(row.reading, row.claim)
    lines = [
        f"{number}: {what}",
        f"Claim {row.claim.id}: {row.claim.statement}",
        f"Measured {row.name}: {row.ours}, {sample}; {verdict}{source}",
        *([f"Rule: {rule}"] if (rule := text.rule(row.reading)) else []),
        *([f"Seeds: {_seeds(row)}"] if row.claim.models else []),
        *_comparisons(row),
        f"Measure it again: {rerun}",
    ]
    return "\n".join(lines)


def _in_place_of_model(row: CitedValue, control: str) -> str:
    return f"{row.name}, with the control {control} in the model's place"


def of_value(row: CitedValue, project: Project, control: str = "") -> str:
    """Return the evidence for a row of the table of claims.

    Args:
        row: The value.
        project: The project, which gives the command that measures the value again.
        control: The control whose result the row shows, or "" if it shows the value itself.

    Returns:
        Lines of text, the first of which starts with the row's number and its interval.
    """
    if not control:
        return _led_by(row.ours, row.name, row, project)
    number = text.with_interval(control_record(row, control), row.unit)
    return _led_by(number, _in_place_of_model(row, control), row, project)


def of_shortcode(shortcode: Shortcode, printed: str, row: CitedValue, project: Project) -> str:
    """Return the evidence for a number or a verdict in the paper's text.

    Args:
        shortcode: The shortcode that cites the value.
        printed: What the shortcode prints.
        row: The value that it names.
        project: The project, which gives the command that measures the value again.

    Returns:
        Lines of text, the first of which starts with ``printed``.
    """
    if shortcode.kind == "control":
        what = _in_place_of_model(row, shortcode.argument)
    else:
        what = WHAT_IS_PRINTED.get(shortcode.kind, "{}").format(row.name)
    return _led_by(printed, what, row, project)


def counted_by(tally: str) -> str:
    """Return words for the claims that a tally counts.

    Args:
        tally: The tally's name, with its suite if it has one.

    Example:
        >>> counted_by("design holds")
        "the source's claims about design that are marked 'holds'"
    """
    suite, _, name = tally.rpartition(":")
    if name in WHAT_IS_COUNTED:
        return WHAT_IS_COUNTED[name] + (f" in the suite {suite}" if suite else "")
    claims = DESIGN if name.startswith("design ") else BEHAVIOUR
    return f"{claims} that are marked '{name.removeprefix('design ')}'"


def of_count(printed: str, tally: str, claims: Sequence[str], command: str) -> str:
    """Return the evidence for a tally.

    Args:
        printed: What the tally's shortcode prints.
        tally: The tally's name.
        claims: The ids of the claims that it counts.
        command: The command that measures those claims again.

    Returns:
        Lines of text, the first of which starts with ``printed``.
    """
    lines = [
        f"{printed}: the number of {counted_by(tally)}",
        f"The claims counted: {', '.join(claims) or 'none'}",
        f"Measure them again: {command}",
    ]
    return "\n".join(lines)
