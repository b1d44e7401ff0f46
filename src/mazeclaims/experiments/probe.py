"""Can walls be read linearly from activations, and does one model's reader work on another?"""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy.linalg import orthogonal_procrustes
from sklearn.linear_model import Ridge

from mazeclaims import stats
from mazeclaims.errors import InputError, NotApplicable
from mazeclaims.experiments.conditions import require_at_least, with_conditions
from mazeclaims.experiments.logistic import fit_logistic
from mazeclaims.experiments.public import as_subject, experiment
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Bools, Floats
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.vocabulary import PATH_START, SEPARATOR
from mazeclaims.memory import on_forget, remembered
from mazeclaims.solvers.encoders import passages
from mazeclaims.solvers.protocol import Solver
from mazeclaims.stats import Estimate

SIZE = 5
# A cap lowers only the second: a probe that is fitted on fewer mazes is another probe.
FIT, TEST = 4000, 1000
Site = Literal["path_start", "separators"]  # the latter is the mean over a list's `;` tokens
SITES: dict[Site, int] = {"path_start": PATH_START, "separators": SEPARATOR}
Alignment = Literal["raw", "centred", "procrustes", "ridge"]


@remembered
def _drawn(mazes: Mazes, number: int) -> tuple[list[Prompt], Bools]:
    prompts = [replace(prompt, path=()) for prompt in mazes.take(number, "probe")]
    return prompts, passages(prompts)


@remembered
def _stimuli(mazes: Mazes, test: int) -> tuple[list[Prompt], Bools]:
    """The fitting mazes, then the test mazes, with their passages.

    The fitting mazes are part of the instrument, so they are the same under a fresh seed.
    """
    fitting, fitting_walls = _drawn(replace(mazes, split="train", seed=0), FIT)
    testing, testing_walls = _drawn(mazes, test)
    return fitting + testing, np.concatenate([fitting_walls, testing_walls])


def stimuli(subject: Subject) -> tuple[list[Prompt], Bools]:
    """Probes read every model on the same DFS mazes, whatever it was trained on."""
    if subject.mazes.size != SIZE:
        raise NotApplicable(f"probes the walls of {SIZE}x{SIZE} mazes")
    mazes = replace(subject.mazes, generator="dfs")
    return _stimuli(mazes, subject.sample(TEST))


@remembered
def _residuals(subject: Subject, layers: int) -> Floats:
    read = subject.probeable().residuals
    return read(stimuli(subject)[0], list(SITES.values()), layers).astype(np.float32)


def _features(subject: Subject, layer: int, site: Site) -> Floats:
    subject.probeable()
    if layer >= subject.layers:
        raise NotApplicable(f"needs activations from at least {layer + 1} layers")
    # Most claims read only the first block, which is far cheaper than the whole network.
    residuals = _residuals(subject, subject.layers if layer else 1)
    return residuals[:, list(SITES).index(site), layer].astype(np.float64)


def _fit_edges(features: Floats, is_open: Bools) -> Floats:
    """For each edge, a logistic regression's weights, and last its intercept."""
    varies = is_open.any(axis=0) & ~is_open.all(axis=0)
    fits = np.zeros((features.shape[1] + 1, is_open.shape[1]))
    fits[-1] = np.where(is_open[0], 1, -1)  # which stays for an edge that is always the same
    fits[:, varies] = fit_logistic(features, is_open[:, varies])
    return fits


_FITTED: dict[bytes, Floats] = {}
on_forget(_FITTED.clear)


@remembered
def _probes(subject: Subject, layer: int, site: Site) -> tuple[Floats, Floats]:
    """Weights (width, edge) and intercepts of one probe an edge.

    They are remembered by their data, since several controls have the same at every layer.
    """
    features, labels = _features(subject, layer, site)[:FIT], stimuli(subject)[1][:FIT]
    key = hashlib.sha1(features.tobytes() + labels.tobytes(), usedforsecurity=False).digest()
    if key not in _FITTED:
        _FITTED[key] = _fit_edges(features, labels)
    return _FITTED[key][:-1], _FITTED[key][-1]


def _aligned(features: Floats, reference: Floats, how: Alignment) -> Floats:
    """Maps features into the reference's space, by a map fitted on the fitting mazes."""
    if how == "ridge":
        return np.asarray(Ridge(alpha=1e-3).fit(features[:FIT], reference[:FIT]).predict(features))
    if features.shape != reference.shape:
        raise NotApplicable("moves probes between models, which must be equally wide")
    if how == "raw":
        return features
    centre = reference[:FIT].mean(axis=0)
    moved = features - features[:FIT].mean(axis=0)
    if how == "procrustes":
        rotation, overlap = orthogonal_procrustes(moved[:FIT], reference[:FIT] - centre)
        moved = moved @ rotation * overlap / np.square(moved[:FIT]).sum()
    return np.asarray(moved + centre)


@dataclass(frozen=True)
class Readout:
    """A probe's scores on the test mazes, and the truth: (maze, edge)."""

    scores: Floats
    labels: Bools
    fit_rates: Floats  # how often each edge is open among the fitting mazes
    fit_accuracy: float

    @property
    def usual(self) -> Bools:
        return self.fit_rates > 0.5

    @property
    def right(self) -> Bools:
        return np.asarray((self.scores > 0) == self.labels)

    @cached_property
    def _accuracy(self) -> Estimate:
        return stats.mean(self.right.mean(axis=1), "percent")

    @cached_property
    def _majority(self) -> Estimate:
        return stats.mean((self.labels == self.usual).mean(axis=1), "percent")

    def accuracy(self) -> Estimate:
        return self._accuracy

    def majority(self) -> Estimate:
        return self._majority

    def gain(self, edges: Bools) -> Estimate:
        gains = 1.0 * self.right - (self.labels == self.usual)
        return stats.mean(100 * gains[:, edges].mean(axis=1), "points")

    def auc(self, edges: Bools) -> Estimate:
        terms = map(stats.auc_terms, self.scores.T[edges], self.labels.T[edges])
        return stats.mean(np.mean(list(terms), axis=0), "auc")

    def rate_gain_correlation(self) -> Estimate:
        """Pearson's r, over edges, of base rate with accuracy above guessing.

        Sampling noise in each edge's gain pulls r towards zero, and resampling does so again.
        Reflecting the draws about the value (the basic bootstrap) undoes that, and the middle
        one is the corrected value.
        """
        mazes = len(self.labels)

        def statistic(*sums: Floats) -> Any:
            rates, accuracies = np.split(np.array(sums) / mazes, 2)
            x, y = (v - v.mean(axis=0) for v in (rates, accuracies - np.maximum(rates, 1 - rates)))
            return (x * y).sum(axis=0) / np.sqrt((x * x).sum(axis=0) * (y * y).sum(axis=0))

        r = stats.of_sums(statistic, np.vstack([self.labels.T, self.right.T]), mazes, "correlation")
        draws = np.clip(2 * r.value - r.draws, -1, 1)
        return replace(r, value=float(np.median(draws)), draws=draws)


@experiment
def probe_walls(
    subject: Subject,
    layer: int = 0,
    site: Site = "path_start",
    *,
    fitted_on: Subject | Solver | None = None,
    alignment: Alignment = "raw",
) -> Readout:
    """Linear probes for each wall of a 5x5 maze. They may be fitted on another model."""
    require_at_least("layer", layer, 0)
    if fitted_on is None:
        source = subject
    elif isinstance(fitted_on, Subject):
        source = as_subject(fitted_on)
    else:
        source = as_subject(replace(subject, solver=fitted_on, steady=False))
    if stimuli(source)[0] != stimuli(subject)[0]:
        raise InputError("fitted_on must have the same mazes and limit; give the bare model")
    return _readout(subject, layer, site, source, alignment)


@remembered
def _readout(
    subject: Subject, layer: int, site: Site, source: Subject, alignment: Alignment
) -> Readout:
    weights, intercepts = _probes(source, layer, site)
    labels = stimuli(subject)[1]
    features, reference = _features(subject, layer, site), _features(source, layer, site)
    scores = _aligned(features, reference, alignment) @ weights + intercepts
    fit_accuracy = float(((scores > 0) == labels)[:FIT].mean())
    return Readout(scores[FIT:].copy(), labels[FIT:], labels[:FIT].mean(axis=0), fit_accuracy)


@with_conditions
def cka(first: Subject, second: Subject, site: Site = "path_start") -> Estimate:
    """Linear centred kernel alignment (Kornblith et al., 2019) after the first block.

    The interval linearises the statistic in each test maze's weight.
    """
    tested = (_features(subject, 0, site)[FIT:] for subject in (first, second))
    x, y = (features - features.mean(axis=0) for features in tested)

    def shares(a: Floats, b: Floats) -> tuple[float, Floats]:
        each = ((a @ (a.T @ b)) * b).sum(axis=1)  # sums to the squared norm of a'b
        return float(each.sum()), each / each.sum()

    (xy, in_xy), (xx, in_xx), (yy, in_yy) = shares(x, y), shares(x, x), shares(y, y)
    value = xy / np.sqrt(xx * yy)
    return stats.mean(value * (1 + len(x) * (2 * in_xy - in_xx - in_yy)), "correlation")
