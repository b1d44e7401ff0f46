"""Can walls be read from a network's activations, and does one model's probe work on another?

A *linear probe* is a classifier that is fitted on a network's activations while the network stays
fixed. If it predicts a fact on held-out inputs, that fact is linearly present in the activations,
though the network need not use it. Here one logistic regression for each edge of a 5x5 grid
predicts whether that edge is a passage or a wall. The baseline is to guess each edge's usual state.

Two networks may hold the same facts in different bases. A probe can therefore be moved to another
model through an *alignment*, a map between their activations. ``cka`` compares two models'
activations without any probe.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy.linalg import orthogonal_procrustes

from mazeclaims import stats
from mazeclaims._util import near_ties
from mazeclaims._util.caches import on_forget, remembered
from mazeclaims._util.errors import InputError, NotApplicable
from mazeclaims.experiments.conditions import require_at_least, with_conditions
from mazeclaims.experiments.internals.logistic import fit_logistic
from mazeclaims.experiments.shown import Label, Shown
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Bools, Floats
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.tokens.vocabulary import PATH_START, SEPARATOR
from mazeclaims.solvers.probe_controls import passages
from mazeclaims.solvers.protocol import Probeable
from mazeclaims.stats import Estimate
from mazeclaims.stats.provenance import Of, WithRows

SIZE = 5
# The numbers of fitting and test mazes. A cap lowers only the second, because a probe that is
# fitted on fewer mazes would be a different probe.
FIT, TEST = 4000, 1000
DEEP_FIT, DEEP_TEST = 1500, 200  # for each seed, where a claim reads every block
FEWEST_FITTED = 100
Site = Literal["path_start", "separators"]  # the second is the mean over the `;` tokens
SITES: dict[Site, int] = {"path_start": PATH_START, "separators": SEPARATOR}
Alignment = Literal["raw", "centred", "procrustes", "ridge"]


@remembered
def _drawn(mazes: Mazes, number: int) -> tuple[list[Prompt], Bools]:
    """Return prompts without paths, and which of their edges are open."""
    prompts = [replace(prompt, path=()) for prompt in mazes.take(number, "probe")]
    return prompts, passages(prompts)


@dataclass(frozen=True)
class ProbeSample:
    """The first mazes of a kind, with the model whose activations are read on them."""

    solver: Probeable
    layers: int
    mazes: Mazes
    number: int
    label: Label = field(compare=False)

    def shown(self, condition: str) -> Shown:
        """Return the mazes as the items of an estimate."""
        return Shown(self.label._replace(condition=condition), _drawn(self.mazes, self.number)[0])

    @property
    def walls(self) -> Bools:
        """Whether each edge is open, with shape (maze, edge)."""
        return _drawn(self.mazes, self.number)[1]

    def features(self, layer: int, site: Site) -> Floats:
        """Return the residual stream at a site after a layer, with shape (maze, width)."""
        if layer >= self.layers:
            raise NotApplicable(f"needs activations from at least {layer + 1} layers")
        # Most claims read only the first block, which is far cheaper than the whole network.
        residuals = _residuals(self, self.layers if layer else 1)
        return residuals[:, list(SITES).index(site), layer].astype(np.float64)


@remembered
def _residuals(sample: ProbeSample, layers: int) -> Floats:
    """Return the residual stream, with shape (maze, site, layer, width)."""
    prompts, _ = _drawn(sample.mazes, sample.number)
    return sample.solver.residuals(prompts, list(SITES.values()), layers).astype(np.float32)


def _sample(subject: Subject, number: int) -> ProbeSample:
    """Return a sample of DFS mazes, on which every model is probed whatever it was trained on."""
    if subject.mazes.size != SIZE:
        raise NotApplicable(f"probes the walls of {SIZE}x{SIZE} mazes")
    mazes = replace(subject.mazes, generator="dfs")
    return ProbeSample(subject.probeable(), subject.layers, mazes, number, subject.label(""))


def fitting_sample(subject: Subject, number: int = FIT) -> ProbeSample:
    """Return the training mazes on which probes are fitted. Every seed and audit gets the same."""
    return _sample(subject.on("train"), number)


def held_out_sample(subject: Subject) -> ProbeSample:
    """Return the mazes on which probes are scored."""
    return _sample(subject, subject.full_sample().sample(TEST))


def _fit_edges(features: Floats, is_open: Bools) -> Floats:
    """Return a column for each edge: a logistic regression's weights, and last its intercept."""
    varies = is_open.any(axis=0) & ~is_open.all(axis=0)
    fits = np.zeros((features.shape[1] + 1, is_open.shape[1]))
    fits[-1] = np.where(is_open[0], 1, -1)  # an edge that never varies gets only this intercept
    fits[:, varies] = fit_logistic(features, is_open[:, varies])
    return fits


_FITTED: dict[bytes, Floats] = {}
on_forget(_FITTED.clear)


@remembered
def _probes(sample: ProbeSample, layer: int, site: Site) -> tuple[Floats, Floats]:
    """Return the weights, with shape (width, edge), and the intercepts of a probe for each edge.

    Fits are also cached by their data, since some controls have the same features at every layer.
    """
    features, labels = sample.features(layer, site), sample.walls
    key = hashlib.sha1(features.tobytes() + labels.tobytes(), usedforsecurity=False).digest()
    if key not in _FITTED:
        _FITTED[key] = _fit_edges(features, labels)
    return _FITTED[key][:-1], _FITTED[key][-1]


def _alignment(features: Floats, reference: Floats, how: Alignment) -> tuple[Floats, Floats]:
    """Fit a map from one model's activations to the reference model's, on the same mazes.

    Returns:
        The matrix by which the map multiplies, and the offset that it then adds.
    """
    if how == "ridge":
        from sklearn.linear_model import Ridge  # late, since scikit-learn is slow to load

        ridge = Ridge(alpha=1e-3).fit(features, reference)
        return np.atleast_2d(ridge.coef_).T, np.atleast_1d(ridge.intercept_)
    if features.shape != reference.shape:
        raise NotApplicable("moves probes between models, which must be equally wide")
    matrix = np.eye(features.shape[1])
    if how == "raw":
        return matrix, np.zeros(len(matrix))
    start, end = features.mean(axis=0), reference.mean(axis=0)
    if how != "centred":
        rotation, overlap = orthogonal_procrustes(features - start, reference - end)
        matrix = rotation * overlap / np.square(features - start).sum()
    return matrix, end - start @ matrix


@dataclass(frozen=True)
class Readout(WithRows):
    """The wall probes' predictions on held-out mazes.

    Attributes:
        scores: Each probe's logit, with shape (maze, edge). It is positive for an open edge.
        labels: Whether each edge really is open, with the same shape.
        fit_rates: How often each edge is open among the fitting mazes.
        fit_accuracy: The share of edges, from 0 to 1, that the probes get right on the fitting
            mazes.
        of: The held-out mazes, as the items of the estimates.
    """

    scores: Floats
    labels: Bools
    fit_rates: Floats
    fit_accuracy: float
    of: Of = field(default=None, repr=False)

    def _values(self) -> Mapping[str, Estimate]:
        return {"accuracy": self.accuracy()}

    @property
    def usual(self) -> Bools:
        """Whether each edge is open in most of the fitting mazes."""
        return self.fit_rates > 0.5

    @property
    def right(self) -> Bools:
        """Whether each prediction is right, with shape (maze, edge)."""
        return np.asarray((self.scores > 0) == self.labels)

    @cached_property
    def _accuracy(self) -> Estimate:
        return stats.mean(self.right.mean(axis=1), "percent", of=self.of)

    @cached_property
    def _majority(self) -> Estimate:
        return stats.mean((self.labels == self.usual).mean(axis=1), "percent", of=self.of)

    def accuracy(self) -> Estimate:
        """Estimate the probes' accuracy.

        Returns:
            The percentage of edges that are read correctly, averaged over the mazes.
        """
        return self._accuracy

    def majority(self) -> Estimate:
        """Estimate the baseline that the probes must beat.

        Returns:
            The accuracy of always guessing each edge's usual state.
        """
        return self._majority

    def gain(self, edges: Bools) -> Estimate:
        """Estimate by how many points the probes beat that baseline, on a mask of edges."""
        gains = 1.0 * self.right - (self.labels == self.usual)
        return stats.mean(100 * gains[:, edges].mean(axis=1), "points", of=self.of)

    def auc(self, edges: Bools) -> Estimate:
        """Estimate the mean area under the ROC curve, on a mask of edges."""
        terms = map(stats.auc_terms, self.scores.T[edges], self.labels.T[edges])
        return stats.from_terms(np.mean(list(terms), axis=0), "auc", of=self.of)

    def rate_gain_correlation(self) -> Estimate:
        """Estimate Pearson's r, over edges, between the base rate and the gain over guessing.

        Sampling noise in each edge's gain pulls r towards zero, so the value is corrected for it.
        """
        mazes, edges = self.labels.shape
        names = [f"{term}_{edge}" for term in ("open", "right") for edge in range(edges)]

        def statistic(*sums: Floats) -> Any:
            rates, accuracies = np.split(np.array(sums) / mazes, 2)
            x, y = (v - v.mean(axis=0) for v in (rates, accuracies - np.maximum(rates, 1 - rates)))
            return (x * y).sum(axis=0) / np.sqrt((x * x).sum(axis=0) * (y * y).sum(axis=0))

        terms = dict(zip(names, np.vstack([self.labels.T, self.right.T]), strict=True))
        return stats.bias_corrected(statistic, terms, "correlation", of=self.of)


@with_conditions
def probe_walls(
    subject: Subject,
    layer: int = 0,
    site: Site = "path_start",
    *,
    fitted_on: Subject | None = None,
    alignment: Alignment = "raw",
    fit: int = FIT,
) -> Readout:
    """Fit a linear probe for each wall of a 5x5 maze, and score it on held-out DFS mazes.

    This needs a model whose activations can be read, such as one of our networks or a hooked model.

    Args:
        subject: The model to test: anything that ``load`` takes, or a ``Subject``, which also names
            the mazes and the number of items.
        layer: The block after which the residual stream is read, counted from zero.
        site: Where it is read: at the "path_start" token, or as the mean over the list's
            "separators".
        fitted_on: Another model on whose activations to fit the probes. The default is the tested
            one.
        alignment: How the tested model's activations are mapped to that model's: not at all
            ("raw"), by matching their means ("centred"), by also rotating and scaling
            ("procrustes"), or by a linear regression ("ridge"). Only "ridge" allows models of
            different widths.
        fit: The number of training mazes on which to fit, at least 100.

    Returns:
        The probes' predictions, with their accuracy and its baseline.
    """
    require_at_least("layer", layer, 0)
    require_at_least("fit", fit, FEWEST_FITTED)
    source = fitted_on or subject
    own, theirs = held_out_sample(subject), held_out_sample(source)
    if (own.mazes, own.number) != (theirs.mazes, theirs.number):
        raise InputError("fitted_on must have the same mazes and limit; give the bare model")
    return _readout(
        fitting_sample(source, fit), fitting_sample(subject, fit), own, layer, site, alignment
    )


@remembered
def _readout(
    source: ProbeSample,
    known: ProbeSample,
    tested: ProbeSample,
    layer: int,
    site: Site,
    alignment: Alignment,
) -> Readout:
    """Fit probes on ``source``, and score them on ``tested``.

    ``known`` is the tested model on the fitting mazes, from which the alignment is fitted.
    """
    reference, features = source.features(layer, site), known.features(layer, site)
    weights, intercepts = _probes(source, layer, site)
    matrix, offset = _alignment(features, reference, alignment)
    weights, intercepts = matrix @ weights, offset @ weights + intercepts
    fitted, scores = (
        each @ weights + intercepts for each in (features, tested.features(layer, site))
    )
    fit_accuracy = float(((fitted > 0) == known.walls).mean())
    near_ties.note(scores)
    kept = scores.astype(np.float16)  # an audit holds over a thousand such tables
    of = tested.shown(f"probes of {source.label.model}, layer {layer}, {site}, {alignment}")
    return Readout(kept, tested.walls, known.walls.mean(axis=0), fit_accuracy, of)  # type: ignore[arg-type]


@with_conditions
def cka(first: Subject, second: Subject, site: Site = "path_start") -> Estimate:
    """Estimate linear centred kernel alignment (Kornblith et al., 2019) after the first block.

    The interval comes from linearising the statistic in each test maze's weight.
    """
    tested = (held_out_sample(subject).features(0, site) for subject in (first, second))
    x, y = (features - features.mean(axis=0) for features in tested)

    def shares(a: Floats, b: Floats) -> tuple[float, Floats]:
        each = ((a @ (a.T @ b)) * b).sum(axis=1)  # sums to the squared norm of a'b
        return float(each.sum()), each / each.sum()

    (xy, in_xy), (xx, in_xx), (yy, in_yy) = shares(x, y), shares(x, x), shares(y, y)
    value = xy / np.sqrt(xx * yy)
    of = held_out_sample(first).shown(f"compared with {held_out_sample(second).label.model}")
    terms = value * (1 + len(x) * (2 * in_xy - in_xx - in_yy))
    return stats.from_terms(terms, "correlation", of=of)
