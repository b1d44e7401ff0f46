"""The four questions with which a report opens, answered in words."""

from typing import TYPE_CHECKING, Any

from mazeclaims.audit.citing import text
from mazeclaims.audit.results import Record

if TYPE_CHECKING:
    from mazeclaims.experiments.overview import Overview
    from mazeclaims.stats import Estimate

MATTERS = 10  # points of accuracy
GUESSING = 60  # percent at a fork, below which there is no algorithm to name
QUESTIONS = (
    "Does it solve mazes?",
    "How far does it look ahead?",
    "Does it depend on geometry?",
    "Which known algorithm is it most like?",
)


def _shown(estimate: "Estimate") -> str:
    record = Record(estimate.value, *estimate.interval(), estimate.n, 0)
    return text.with_interval(record if estimate.defined else None, estimate.unit)


def _solving(found: "Overview") -> str:
    rate = found.solved.value
    word = "Yes" if rate >= 90 else "Mostly" if rate > 50 else "Seldom" if rate >= 10 else "No"
    return (
        f"{word}. It solves {_shown(found.solved)} of {found.solved.n:,} exactly, and "
        f"{_shown(found.illegal)} of its steps are illegal."
    )


def _looking_ahead(found: "Overview") -> str:
    edges, curve = found.reach.edges, found.reach.accuracy
    extent = f"{edges} edges" if edges else "Not shown to see two edges ahead"
    if edges == max(curve):
        extent = f"At least {edges} edges, the most that was asked"
    rates = ", ".join(f"{rate.value:.0f}% at {length}" for length, rate in curve.items())
    return (
        f"{extent}. With a target down each branch of a fork in turn, it is right {rates} edges. "
        "Ignoring the target gives 50%."
    )


def _geometry(found: "Overview") -> str:
    low, high = found.geometry.loss.interval()
    word = "Yes" if low > MATTERS else "No" if high < MATTERS else "Undecided"
    if word == "No" and found.geometry.ordinary.interval()[0] < GUESSING:
        word = "It has too little skill to tell"
    return (
        f"{word}. Two and three edges ahead it is right {_shown(found.geometry.ordinary)} of the "
        f"time, and {_shown(found.geometry.shuffled)} once the cells' labels are shuffled."
    )


def _likeness(found: "Overview") -> str:
    if (like := found.likeness) is None:
        return "These mazes have too few hard forks to tell."
    rate = f"It is right at {_shown(like.accuracy)} of {like.accuracy.n:,} hard forks"
    if like.accuracy.value == 100:
        return f"Exact search. {rate}."
    if like.saved.interval()[0] > 0:
        return (
            f"Exact search mixed with {like.name}. {rate}, and that rule saves "
            f"{_shown(like.saved)} of the log loss in predicting which. That is a likeness, and no "
            "proof of how it works."
        )
    nearest = "Guessing" if like.accuracy.value < GUESSING else "Exact search with random lapses"
    return f"{nearest}. {rate}, and no reference solver is shown to predict which."


def answers(found: "Overview") -> dict[str, str]:
    """By question."""
    answering = _solving, _looking_ahead, _geometry, _likeness
    return {question: answer(found) for question, answer in zip(QUESTIONS, answering, strict=True)}


def as_table(found: "Overview") -> dict[str, Any]:
    """For report.json. Each number is [value, low, high, n], or null if it is undefined."""

    def numbers(estimate: "Estimate") -> list[float] | None:
        return [estimate.value, *estimate.interval(), estimate.n] if estimate.defined else None

    like = found.likeness
    return {
        "solved": numbers(found.solved),
        "illegal": numbers(found.illegal),
        "reach": found.reach.edges,
        "two_targets": {str(n): numbers(rate) for n, rate in found.reach.accuracy.items()},
        "ordinary_labels": numbers(found.geometry.ordinary),
        "shuffled_labels": numbers(found.geometry.shuffled),
        "most_like": like and {"name": like.name, "saved": numbers(like.saved)},
    }
