"""Preconditions. A model that misses one gets "inconclusive", whatever it scores."""

from mazeclaims.audit.finding import Precondition
from mazeclaims.experiments.generation import SAMPLED_MAZES, sample_steps, solve_rate
from mazeclaims.experiments.junction import Choices
from mazeclaims.experiments.pair import Pairs
from mazeclaims.experiments.subject import Subject
from mazeclaims.stats import Estimate

FEWEST_ERRORS = 30  # from which to say anything about errors


def _walks_legally(subject: Subject) -> Precondition:
    return Precondition("90% legal greedy steps", lambda: sample_steps(subject).illegal.value <= 10)


def _has_learnt(subject: Subject) -> Precondition:
    return Precondition("most mazes solved", lambda: solve_rate(subject.capped(SAMPLED_MAZES)) > 50)


def walks_legally(*subjects: Subject) -> list[Precondition]:
    return list(map(_walks_legally, subjects))


def has_learnt(*subjects: Subject) -> list[Precondition]:
    return list(map(_has_learnt, subjects))


def chooses_well(subject: Subject, unedited: Choices) -> list[Precondition]:
    """An edit shows something only if the same items are mostly right without it."""
    accurate = Precondition("over 70% right before the edit", lambda: unedited.accuracy() > 70)
    return [_walks_legally(subject), accurate]


def errs_enough(subject: Subject, pairs: Pairs) -> list[Precondition]:
    """For a correlation of errors."""
    errs = Precondition(
        f"{FEWEST_ERRORS} errors on each side",
        lambda: round(pairs.fewest_errors().value) >= FEWEST_ERRORS,
    )
    return [_walks_legally(subject), errs]


def errs_often_enough(subject: Subject, choices: Choices) -> list[Precondition]:
    """For what predicts an error. A few errors that happen to be alike give a narrow interval."""
    errs = Precondition(
        f"{FEWEST_ERRORS} errors", lambda: int((choices.correct == 0).sum()) >= FEWEST_ERRORS
    )
    return [_walks_legally(subject), errs]


def below_ceiling(reach: Estimate, ceiling: float) -> list[Precondition]:
    """A gain in reach cannot show where the weakest model already solves the longest chains."""
    return [Precondition("a reach below the longest chains", lambda: reach.value < ceiling)]
