"""What an experiment runs on."""

from dataclasses import dataclass, replace
from typing import cast

from mazeclaims.errors import NotApplicable
from mazeclaims.mazes.samples import Mazes
from mazeclaims.solvers.protocol import Patchable, Probeable, Solver


@dataclass(frozen=True)
class Subject:
    """A model with the mazes that it is tested on. Experiments remember results by subject.

    What more the model can do than answer is asked of the model.
    """

    mazes: Mazes
    solver: Solver
    limit: int = 10**9  # a cap on sample sizes

    def sample(self, size: int) -> int:
        return min(size, self.limit)

    def capped(self, size: int) -> "Subject":
        return replace(self, limit=self.sample(size))

    @property
    def layers(self) -> int:
        """How many blocks the model says that it has."""
        layers = getattr(self.solver, "layers", 1)
        return layers if isinstance(layers, int) else 1

    def probeable(self) -> Probeable:
        if not hasattr(self.solver, "residuals"):
            raise NotApplicable("needs activations, and the solver has no `residuals` method")
        return cast("Probeable", self.solver)

    def patchable(self) -> Patchable:
        if not hasattr(self.solver, "blinded"):
            raise NotApplicable("needs the inside of a network from `mazeclaims train`")
        return cast("Patchable", self.solver)
