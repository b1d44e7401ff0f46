"""What an experiment runs on."""

from dataclasses import dataclass, replace
from typing import cast

from mazeclaims.errors import NotApplicable
from mazeclaims.mazes.samples import Mazes
from mazeclaims.solvers.protocol import Dissectable, Patchable, Probeable, Solver, lack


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

    def require(self, method: str, need: str) -> None:
        if why := lack(self.solver, method):
            raise NotApplicable(f"needs {need}, and {why}")

    def probeable(self) -> Probeable:
        self.require("residuals", "activations")
        return cast("Probeable", self.solver)

    def patchable(self) -> Patchable:
        self.require("blinded", "the inside of a network")
        return cast("Patchable", self.solver)

    def dissectable(self) -> Dissectable:
        self.require("attention", "the inside of a network")
        return cast("Dissectable", self.solver)
