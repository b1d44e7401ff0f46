"""What a person asks first about a model."""

from dataclasses import dataclass

from mazeclaims import stats
from mazeclaims.errors import NotApplicable
from mazeclaims.experiments import fingerprint
from mazeclaims.experiments.generation import sample_steps, solve_rate, solves
from mazeclaims.experiments.reach import reach_curve, two_target_accuracy
from mazeclaims.experiments.stimuli import SWEEP
from mazeclaims.experiments.subject import Subject
from mazeclaims.solvers.answer import Answer, solve_all
from mazeclaims.stats import Estimate

SEEN = 75  # percent of two-target questions: halfway from guessing to certainty
NEAR = (2, 3)  # edges to the targets in the test of geometry
FORKS = 150  # for each length
SHOWN = 4  # mazes of each kind


@dataclass(frozen=True)
class Reach:
    """Accuracy on the two-target test, by the number of edges from the fork to the target."""

    accuracy: dict[int, Estimate]

    @property
    def edges(self) -> int:
        """The longest length up to which every interval lies above 75%; 0 if none does."""
        seen = 0
        for length, accuracy in self.accuracy.items():
            if accuracy.interval()[0] <= SEEN:
                break
            seen = length
        return seen


@dataclass(frozen=True)
class Geometry:
    """Two-target accuracy two and three edges ahead, as labelled and with the labels shuffled."""

    ordinary: Estimate
    shuffled: Estimate

    @property
    def loss(self) -> Estimate:
        return self.ordinary - self.shuffled


@dataclass(frozen=True)
class Likeness:
    """The reference solver that best predicts the model's choices at hard forks."""

    name: str  # chosen on validation mazes
    saved: Estimate  # of the held-out log loss of exact search with random lapses
    accuracy: Estimate  # the model's own, at those forks


@dataclass(frozen=True)
class Overview:
    solved: Estimate
    illegal: Estimate  # of greedy steps
    reach: Reach
    geometry: Geometry
    likeness: Likeness | None  # None if the mazes have too few hard forks
    right: list[Answer]  # the first mazes that it solves
    wrong: list[Answer]  # and that it does not


def reach(subject: Subject, *, equidistant: bool = False, shuffled: bool = False) -> Reach:
    curve = reach_curve(subject, equidistant=equidistant, shuffled=shuffled)
    return Reach({int(key.removeprefix("length_")): value for key, value in curve.items()})


def geometry(subject: Subject) -> Geometry:
    return Geometry(*(two_target_accuracy(subject, NEAR, shuffled=s) for s in (False, True)))


def likeness(subject: Subject) -> Likeness:
    name = fingerprint.best_candidate(subject)
    accuracy = stats.rate(fingerprint.outcomes(subject))
    return Likeness(name, fingerprint.gain(subject, [name]), accuracy)


def _first_answers(subject: Subject, *, correct: bool) -> list[Answer]:
    """A tie may now fall the other way, so each is judged again."""
    outcomes = zip(subject.mazes, solves(subject), strict=False)
    mazes = [maze for maze, solved in outcomes if solved == correct][:SHOWN]
    return [answer for answer in solve_all(subject.solver, mazes) if answer.correct == correct]


def overview(subject: Subject) -> Overview:
    try:
        alike = likeness(subject.capped(SWEEP))
    except NotApplicable:
        alike = None
    return Overview(
        solved=solve_rate(subject),
        illegal=sample_steps(subject).illegal,
        reach=reach(subject.capped(FORKS)),
        geometry=geometry(subject.capped(FORKS)),
        likeness=alike,
        right=_first_answers(subject, correct=True),
        wrong=_first_answers(subject, correct=False),
    )
