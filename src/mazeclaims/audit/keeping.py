"""When a measurement passes against a suite's ledger, and when it may change it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from mazeclaims.audit.drift import drift
from mazeclaims.audit.inventory import Claim
from mazeclaims.audit.ledger import Ledger, audit_command
from mazeclaims.audit.results import LeftOut, Result
from mazeclaims.audit.verdicts import judge_all
from mazeclaims.errors import InputError

MOST_SHOWN = 8  # differences listed for one claim


@dataclass(frozen=True)
class Measured:
    """One claim's outcome in this audit, with the verdicts that its suite expects."""

    outcome: Result | LeftOut
    expected: dict[str, str]


def listing(name: str, heading: str, problems: list[str]) -> str:
    """Empty if there are no problems."""
    more = [f"and {len(problems) - MOST_SHOWN} more"] if problems[MOST_SHOWN:] else []
    return "\n  ".join([f"{name}: {heading}", *problems[:MOST_SHOWN], *more]) if problems else ""


def unexpected(name: str, result: Result, expected: Mapping[str, str]) -> str:
    """Empty if the verdicts are the expected ones."""
    found = {key: str(reading.verdict) for key, reading in result.readings.items()}
    found |= {"verdict": result.verdict, "discrimination": result.discrimination}
    problems = [
        f"{key} is '{found.get(key)}', but the test expects '{wanted}'"
        for key, wanted in expected.items()
        if found.get(key) != wanted
    ]
    return listing(name, "changed verdict", problems)


def failure(name: str, measured: Measured, ledger: Ledger, suite: str, *, whole: bool) -> str:
    """Why the measurement does not confirm the ledger; empty if it does."""
    outcome, recorded = measured.outcome, ledger.results.get(name)
    record = audit_command(suite, "--record")
    if isinstance(outcome, LeftOut):
        confirmed = name in ledger.left_out
        return "" if confirmed else f"{name} was left out ({outcome.reason}); run `{record}`"
    if recorded is None:
        return f"{name} is not in the ledger; run `{record}`"
    if problems := drift(recorded, outcome, whole=whole):
        return listing(name, "drifted from the ledger", problems)
    if recorded.drawn and recorded.drawn != outcome.drawn:
        return f"{name}: the stimuli are not the recorded ones"
    return unexpected(name, recorded, measured.expected)


def renewed(ledger: Ledger, confirmed: Mapping[str, Measured]) -> Ledger:
    """The same values, with the fingerprints of the measurements that confirmed them."""
    results, left_out = dict(ledger.results), dict(ledger.left_out)
    for name, measured in confirmed.items():
        if isinstance(fresh := measured.outcome, Result):
            results[name] = replace(results[name], inputs=fresh.inputs, drawn=fresh.drawn)
        else:
            left_out[name] = fresh
    return replace(ledger, results=results, left_out=left_out)


def recorded(
    ledger: Ledger, fresh: Mapping[str, Measured], claims: Mapping[str, Claim]
) -> tuple[Ledger, list[str]]:
    """The ledger with the fresh values in place, and what changed. Refuses a surprise."""
    outcomes = ledger.outcomes | {name: measured.outcome for name, measured in fresh.items()}
    results = judge_all(claims, {n: o for n, o in outcomes.items() if isinstance(o, Result)})
    left_out = {n: o for n in claims if isinstance(o := outcomes.get(n), LeftOut)}
    changes, surprises = [], []
    for name, result in results.items():
        before = ledger.results.get(name)
        if name in fresh:
            surprises.append(unexpected(name, result, fresh[name].expected))
        elif before:  # Holm's correction can carry a change over to a claim that was not run
            surprises.append(unexpected(name, result, {"verdict": before.verdict}))
        if before is None:
            changes.append(f"{name}: new")
        elif moved := drift(before, result, whole=True):
            changes.append("\n  ".join([f"{name}:", *moved]))
    if any(surprises):
        raise InputError("\n".join(["nothing was recorded.", *filter(None, surprises)]))
    return replace(ledger, results=results, left_out=left_out), changes
