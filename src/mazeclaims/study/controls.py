"""The controls: models of known workings that stand in for every role of a claim."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import logit, ndtr

from mazeclaims.audit.summary import Control
from mazeclaims.experiments import probe
from mazeclaims.experiments.junction import junction
from mazeclaims.experiments.subject import Subject
from mazeclaims.solvers import reference
from mazeclaims.solvers.encoders import EqualNoise, Rotated, TokenCounts
from mazeclaims.solvers.protocol import Solver
from mazeclaims.study.roles import Roles, StandIn

CONTROL_ITEMS = 500  # for all but the exact and noisy searches, which get the models' samples


def _in_full(solver: Solver) -> StandIn:
    return lambda models, role: replace(models[role], solver=solver)


def _capped(solver: Solver) -> StandIn:
    return lambda models, role: replace(models[role], solver=solver).capped(CONTROL_ITEMS)


def noisy_bfs(subject: Subject) -> Subject:
    """Errs at validation junctions as often as the subject does. Half its lapses are right."""
    validation = subject.on("validation")
    errors = 1 - junction(validation).correct.mean()
    return replace(subject, solver=reference.NoisyBFS(min(1.0, 2 * float(errors))))


SOLVERS: dict[Control, StandIn] = {
    Control("bfs", "null"): _in_full(reference.BFS()),
    Control("replanning bfs", "null"): _in_full(reference.ReplanningBFS()),
    Control("noisy bfs", "null"): lambda models, role: noisy_bfs(models[role]),
    Control("label-bound search", "rival", "labels"): _capped(reference.LabelBoundSearch()),
    **{Control(name, "rival", "depth"): _capped(s) for name, s in reference.LIMITED.items()},
    **{Control(name, "other"): _capped(s) for name, s in reference.GEOMETRIC.items()},
    **{Control(name, "other"): _capped(s) for name, s in reference.TARGET_BLIND.items()},
    Control("uniform", "floor"): _capped(reference.Uniform()),
    Control("untrained", "floor"): lambda models, role: models.untrained(role).capped(
        CONTROL_ITEMS
    ),
}

# For edits of the list's length, which also move the question.
POSITIONS = SOLVERS | {
    Control("position-bound bfs", "null"): _in_full(reference.PositionBoundBFS())
}


@cache
def _matching_noise(subject: Subject) -> float:
    """The noise at which an ideal reader of each edge alone is as accurate as these probes."""
    result = probe.probe_walls(subject)
    rates = result.fit_rates

    def excess(deviation: float) -> float:
        cut = 0.5 - deviation**2 * logit(rates)
        right = rates * ndtr((1 - cut) / deviation) + (1 - rates) * ndtr(cut / deviation)
        return float(np.mean(right) - result.fit_accuracy)

    narrowest, widest = 0.01, 100.0
    if excess(narrowest) * excess(widest) > 0:  # on few mazes, a probe can fit them all
        return narrowest if excess(narrowest) < 0 else widest
    return round(brentq(excess, narrowest, widest), 2)


def _in_own_basis(models: Roles, role: str, encoder: Solver) -> Subject:
    """Each role gets the same information in a basis of its own."""
    subject = models[role]
    return replace(subject, solver=Rotated(encoder, role, subject.layers))


def _rotated_copy(models: Roles, role: str) -> Subject:
    return _in_own_basis(models, role, models[models.roles[0]].solver)


def _equal_noise(models: Roles, role: str) -> Subject:
    return _in_own_basis(models, role, EqualNoise(_matching_noise(models[models.roles[0]])))


PROBES: dict[Control, StandIn] = {
    Control("rotated copy", "null"): _rotated_copy,
    Control("equal noise", "null"): _equal_noise,
    Control("token counts", "null"): lambda models, role: _in_own_basis(
        models, role, TokenCounts()
    ),
    Control("untrained", "floor"): Roles.untrained,
}

BY_NAME = {"solvers": SOLVERS, "positions": POSITIONS, "probes": PROBES}  # for @claim(controls=)
