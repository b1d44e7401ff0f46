"""Muon (Jordan et al., 2024): momentum, then the nearest orthogonal matrix as the update.

``torch.optim.Muon`` handles one matrix at a time and always in bf16. With matrices this small
that is mostly call overhead, and on a CPU without bf16 it is very slow. Here matrices of one
shape are stacked, and the caller chooses the precision.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import torch
from jaxtyping import Float
from torch import Tensor

STACK_WEIGHTS = 2**20  # in one stack at most, so that a wide network's are shared out evenly
Stack = tuple[str, slice]  # a shape, and which of its matrices
Map = Callable[[Callable[[Stack], None], Iterable[Stack]], Iterable[None]]


def orthogonalise(x: Float[Tensor, "matrix long short"]) -> Tensor:
    """Five Newton-Schulz steps, which bring every singular value near one."""
    x = x / (x.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = x.mT @ x
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        x = torch.baddbmm(x, x, polynomial, beta=3.4445)
    return x


class Muon:
    def __init__(
        self, named: Iterable[tuple[str, Tensor]], momentum: float, decay: float, dtype: torch.dtype
    ) -> None:
        self.weights = dict(named)
        self.momentum, self.decay, self.dtype = momentum, decay, dtype
        self.velocity = {
            shape: torch.zeros_like(torch.stack(matrices))
            for shape, matrices in self._by_shape(self.weights).items()
        }

    @staticmethod
    def _by_shape(tensors: dict[str, Tensor]) -> dict[str, list[Tensor]]:
        """Tall views of the matrices, with queries, keys and values apart."""
        groups = defaultdict(list)
        for name, tensor in tensors.items():
            for matrix in tensor.detach().chunk(3 if "qkv" in name else 1):
                tall = matrix if matrix.shape[0] >= matrix.shape[1] else matrix.T
                groups["x".join(map(str, tall.shape))].append(tall)
        return groups

    def _stacks(self) -> Iterator[Stack]:
        for shape, velocity in self.velocity.items():
            count = max(STACK_WEIGHTS // velocity[0].numel(), 1)
            for first in range(0, len(velocity), count):
                yield shape, slice(first, first + count)

    def step(self, rate: float | Tensor, each: Map = map) -> None:
        """``each`` may spread the work over threads."""
        named = self.weights.items()
        gradients = self._by_shape({name: w.grad for name, w in named if w.grad is not None})
        matrices = self._by_shape(self.weights)

        def update(stack: Stack) -> None:
            shape, which = stack
            gradient = torch.stack(gradients[shape][which])
            velocity = self.velocity[shape][which].lerp_(gradient, 1 - self.momentum)
            updates = orthogonalise(gradient.lerp(velocity, self.momentum).to(self.dtype)).float()
            updates *= rate * (updates.shape[1] / updates.shape[2]) ** 0.25
            kept = 1 - rate * self.decay
            for matrix, change in zip(matrices[shape][which], updates, strict=True):
                matrix.mul_(kept).sub_(change)

        list(each(update, self._stacks()))
