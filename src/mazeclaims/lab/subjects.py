"""Lets a function of a subject take a bare model too."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Concatenate, ParamSpec, TypeVar

from mazeclaims import memory
from mazeclaims.errors import InputError, NotApplicable
from mazeclaims.experiments.conditions import with_conditions
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.samples import Mazes
from mazeclaims.models.loading import load
from mazeclaims.solvers.checked import Checked
from mazeclaims.solvers.protocol import Solver

P = ParamSpec("P")
R = TypeVar("R")


def as_subject(model: Subject | Solver) -> Subject:
    """A new one each time, so that a model which has been changed gets no remembered result."""
    if isinstance(model, Subject):
        return replace(model, solver=Checked(load(model.solver)).remembering())
    solver = load(model)
    own = getattr(solver, "mazes", None)
    return Subject(own if isinstance(own, Mazes) else Mazes(), Checked(solver).remembering())


def experiment(
    function: Callable[Concatenate[Subject, P], R],
) -> Callable[Concatenate[Subject | Solver, P], R]:
    checked = with_conditions(function)

    @wraps(function)
    def run(model: Subject | Solver, /, *args: P.args, **kwargs: P.kwargs) -> R:
        memory.forget()
        try:
            return checked(as_subject(model), *args, **kwargs)
        except NotApplicable as reason:
            raise InputError(f"{function.__name__}: {reason}") from None

    return run


def require_at_least(name: str, number: float, least: int) -> None:
    if not number >= least:
        raise InputError(f"{name} must be at least {least}, not {number}")
