"""When a measurement passes against a suite's ledger, and when it may change it."""

from collections.abc import Mapping
from dataclasses import replace

from mazeclaims.audit.drift import drift
from mazeclaims.audit.inventory import Claim
from mazeclaims.audit.ledger import Ledger
from mazeclaims.audit.results import LeftOut, Result
from mazeclaims.audit.verdicts import judge_all
from mazeclaims.errors import InputError

MOST_SHOWN = 8  # differences listed for one claim

Outcomes = Mapping[str, Result | LeftOut]
Expected = Mapping[str, str]  # "verdict", "discrimination", and the verdicts of named readings


def listing(name: str, heading: str, problems: list[str]) -> str:
    """Empty if there are no problems."""
    more = [f"and {len(problems) - MOST_SHOWN} more"] if problems[MOST_SHOWN:] else []
    return "\n  ".join([f"{name}: {heading}", *problems[:MOST_SHOWN], *more]) if problems else ""


def unexpected(name: str, result: Result, expected: Expected) -> str:
    """Empty if the verdicts are the expected ones."""
    found = {key: str(reading.verdict) for key, reading in result.readings.items()}
    found |= {"verdict": result.verdict, "discrimination": result.discrimination}
    problems = [
        f"{key} is '{found.get(key)}', but the test expects '{wanted}'"
        for key, wanted in expected.items()
        if found.get(key) != wanted
    ]
    return listing(name, "changed verdict", problems)


def failure(
    name: str,
    outcome: Result | LeftOut,
    recorded: Result | LeftOut | None,
    expected: Expected,
    record_command: str,
    *,
    whole: bool,
) -> str:
    """Why the measurement does not confirm the ledger; empty if it does."""
    if isinstance(outcome, LeftOut):
        confirmed = isinstance(recorded, LeftOut)
        return (
            "" if confirmed else f"{name} was left out ({outcome.reason}); run `{record_command}`"
        )
    if not isinstance(recorded, Result):
        return f"{name} is not in the ledger; run `{record_command}`"
    if problems := drift(recorded, outcome, whole=whole):
        return listing(name, "drifted from the ledger", problems)
    if recorded.drawn and recorded.drawn != outcome.drawn:
        return f"{name}: the stimuli are not the recorded ones"
    return unexpected(name, recorded, expected)


def renewed(ledger: Ledger, confirmed: Outcomes) -> Ledger:
    """The same values, with the place and fingerprint of the tests that confirmed them."""
    results, left_out = dict(ledger.results), dict(ledger.left_out)
    for name, fresh in confirmed.items():
        if isinstance(fresh, LeftOut):
            left_out[name] = fresh
        else:
            recorded = results[name]
            results[name] = replace(
                recorded, test=fresh.test, inputs=fresh.inputs, drawn=fresh.drawn
            )
    return replace(ledger, results=results, left_out=left_out)


def recorded(
    ledger: Ledger, fresh: Outcomes, expected: Mapping[str, Expected], claims: Mapping[str, Claim]
) -> tuple[Ledger, list[str]]:
    """The ledger with the fresh values in place, and what changed. Refuses a surprise."""
    outcomes = ledger.outcomes | dict(fresh)
    results = judge_all(claims, {n: o for n, o in outcomes.items() if isinstance(o, Result)})
    left_out = {n: o for n in claims if isinstance(o := outcomes.get(n), LeftOut)}
    changes, surprises = [], []
    for name, result in results.items():
        before = ledger.results.get(name)
        if name in fresh:
            surprises.append(unexpected(name, result, expected[name]))
        elif before:  # Holm's correction can carry a change over to a claim that was not run
            surprises.append(unexpected(name, result, {"verdict": before.verdict}))
        if before is None:
            changes.append(f"{name}: new, {result.verdict}")
        elif moved := drift(before, result, whole=True):
            changes.append("\n  ".join([f"{name}:", *moved]))
    changes += [f"{name}: removed" for name in ledger.results if name not in results]
    if any(surprises):
        raise InputError("\n".join(["nothing was recorded.", *filter(None, surprises)]))
    return replace(ledger, results=results, left_out=left_out), changes
