"""How much of a model's margin does one small program, ``solvers/blend.py``, explain?

The *margin* is the log-probability of one move less that of the other. On whole mazes the true
answer explains most of it, so every account of a good model fits. We therefore fit and score the
program on lists in which two passages are moved, where the old answer says little.

Either move could be called the first, so the margin's mean is zero and its variance is its mean
square. For the same reason the program has no intercept. An item is a junction of the two-target
test, with both of its targets.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from mazeclaims import stats
from mazeclaims._util.caches import remembered
from mazeclaims.experiments.algorithm.counts import Edit, edited_twins
from mazeclaims.experiments.algorithm.programs import true_less_dead
from mazeclaims.experiments.algorithm.reach import LONG
from mazeclaims.experiments.junction import Choices, choose
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes import edits
from mazeclaims.mazes.junctions import Junction
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Floats, Stream
from mazeclaims.mazes.samples import Mazes
from mazeclaims.solvers.blend import PREFERENCE, TERMS, Blend, move_terms
from mazeclaims.solvers.program import Board
from mazeclaims.stats import Estimate

JUNCTIONS = 150  # for each length and seed, both to fit and to score
MOVED = 2  # passages
LIMITS = 0.1, 1000  # nats; without an upper bound, the fit to a linear model would never end


def moved(item: Junction, rng: Stream) -> Prompt:
    """Move two random passages to random walls. The junction keeps exactly its own passages."""
    while True:
        prompt = edits.scramble_edges(item, "random", MOVED, rng)
        assert prompt  # a grid that has room for the two-target test has enough walls
        if sum(item.cell in edge for edge in prompt.edges if edge) == 3:
            return prompt


def deleted(item: Junction, rng: Stream) -> Prompt:
    """Delete a random edge of the chain, other than the first. No other token moves."""
    gap = rng.choice(item.chain_slots()[1:])
    kept = [slot for slot in range(len(item.edges)) if slot != gap]
    return edits.keep_positions(item, edits.keep_entries(item, kept))


def scrambled(item: Junction, rng: Stream) -> Prompt:
    """Pair the listed cells at random, which keeps every count and no route."""
    return edits.scramble_routes(item, rng)


def relabelled(item: Junction, _: Stream) -> Prompt:
    """Exchange the labels of the two moves in the chain beyond its first edge."""
    return edits.swap_first_cells(item, "onward")


def _by_junction(values: Floats) -> Floats:
    """Add up the values of each junction's two targets, which stand side by side."""
    return np.asarray(values[::2] + values[1::2])


@dataclass(frozen=True)
class Margins:
    """A model's margins on edited lists, with what the program reads from the same lists.

    Attributes:
        choices: The model's choices.
        leads: The true move's terms less the dead move's, as (prompt, term).
    """

    choices: Choices
    leads: Floats

    def fit(self, terms: Sequence[str] = TERMS) -> Blend:
        """Return the program with the least squared error, among those with only these terms."""

        def program(numbers: Floats) -> Blend:
            return Blend(**dict(zip([*terms, "limit"], numbers.tolist(), strict=True)))

        def errors(numbers: Floats) -> Floats:
            return program(numbers).margins(self.leads) - self.choices.margin

        start = [0.0] * len(terms) + [Blend.limit]
        low, high = zip(*[(-np.inf, np.inf)] * len(terms), LIMITS, strict=True)
        # The tolerance is tight so that the result does not depend on a CPU's rounding.
        return program(least_squares(errors, start, bounds=(low, high), ftol=1e-12).x)

    def weights(self) -> dict[str, Estimate]:
        """Estimate the five numbers that fit these margins best, with sandwich standard errors."""
        program = self.fit()
        predicted = program.margins(self.leads)
        slope = 1 - (predicted / program.limit) ** 2
        by_limit = (predicted - slope * (self.leads @ program.weights)) / program.limit
        gradients = np.column_stack([slope[:, None] * self.leads, by_limit])
        influence = _by_junction((np.linalg.pinv(gradients) * (self.choices.margin - predicted)).T)
        terms = np.append(program.weights, program.limit) + len(influence) * influence
        return {
            name: stats.mean(own, "nats", of=self.choices)
            for name, own in zip([*TERMS, "limit"], terms.T, strict=True)
        }

    def rescaled(self, predicted: Floats) -> Floats:
        """Return the multiple of a rival's prediction that fits these very margins best."""
        (scale,) = np.linalg.lstsq(predicted[:, None], self.choices.margin)[0]
        return np.asarray(scale * predicted)

    def by_old_answer(self) -> Floats:
        """Predict the margins from the unedited maze's answer alone."""
        return self.rescaled(np.ones(len(self.leads)))

    def by_model(self, other: Subject) -> Floats:
        """Predict the margins from another model's margins on the same lists."""
        return self.rescaled(choose(other, self.choices.items, self.choices.shown).margin)

    def _squares_saved(self, predicted: Floats) -> Floats:
        margin = self.choices.margin
        return _by_junction(margin**2 - (margin - predicted) ** 2)

    def explained(self, predicted: Floats, beside: Floats | None = None) -> Estimate:
        """Estimate the share of the margin's variance that a prediction explains, as it stands.

        With ``beside``, the share is of what that other prediction explains.
        """
        whole = self._squares_saved(self.choices.margin if beside is None else beside)
        return stats.ratio(self._squares_saved(predicted), whole, of=self.choices)

    def accuracy_of(self, predicted: Floats) -> Estimate:
        """Estimate the two-target accuracy of predicted margins, against the old answer."""
        correct = (1 + np.sign(predicted.round(9))) / 2
        return stats.rate(_by_junction(correct) / 2, of=self.choices)


@remembered
def _leads(mazes: Mazes, count: int, edit: Edit, preference: float) -> Floats:
    items, shown = edited_twins(mazes, count, edit, LONG)
    board = Board.of([prompt for prompt in shown if prompt])
    return true_less_dead(move_terms(board, preference), items)


@remembered
def _choices(subject: Subject, count: int, edit: Edit) -> Choices:
    return choose(subject, *edited_twins(subject.mazes, count, edit, LONG), edit.__name__)


def margins_after(subject: Subject, edit: Edit = moved, preference: float = PREFERENCE) -> Margins:
    """Measure a model's margins on the two-target test at five and six edges, after an edit."""
    count = subject.full_sample().sample(JUNCTIONS)
    return Margins(_choices(subject, count, edit), _leads(subject.mazes, count, edit, preference))


@remembered
def _fitted(subject: Subject, terms: tuple[str, ...], preference: float) -> Blend:
    return margins_after(subject.on("validation"), moved, preference).fit(terms)


def fit_blend(subject: Subject) -> Blend:
    """Fit the program to a model's margins on validation mazes with two passages moved."""
    return _fitted(subject, TERMS, PREFERENCE)


def explained_by(
    subject: Subject, terms: Sequence[str] = TERMS, preference: float = PREFERENCE
) -> Estimate:
    """Fit a program with these terms on validation mazes, and estimate what it explains here."""
    program = _fitted(subject, tuple(terms), preference)
    held_out = margins_after(subject, moved, preference)
    return held_out.explained(program.margins(held_out.leads))
