"""The shape of a network. No torch, so that listing models stays quick."""

from dataclasses import dataclass
from typing import Literal

from mazeclaims.errors import InputError
from mazeclaims.mazes.lattice import MAX_SIZE
from mazeclaims.mazes.vocabulary import longest_sequence, vocabulary_size
from mazeclaims.schema import require_range


@dataclass(frozen=True)
class Config:
    size: int = 5  # side of the largest grid that the network can read
    layers: int = 6
    width: int = 64
    heads: int = 4
    mlp_width: int = 128
    positions: Literal["learned", "rope"] = "learned"
    loops: int = 1  # the layers are this many passes through the same blocks

    def __post_init__(self) -> None:
        require_range(self, "size", 2, MAX_SIZE)
        require_range(self, "layers", 1, 256)
        require_range(self, "loops", 1, 256)
        if self.layers % self.loops:
            raise InputError(f"layers {self.layers} must be a multiple of loops ({self.loops})")
        for name in ("width", "heads", "mlp_width"):
            require_range(self, name, 1, 65_536)
        if self.width % (2 * self.heads):
            raise InputError(f"width {self.width} must be a multiple of twice heads ({self.heads})")

    @property
    def vocabulary(self) -> int:
        return vocabulary_size(self.size)

    @property
    def context(self) -> int:
        return longest_sequence(self.size)

    @property
    def parameters(self) -> int:
        tables = 2 * self.vocabulary + (self.context if self.positions == "learned" else 0)
        blocks = self.layers // self.loops
        return self.width * (tables + blocks * (4 * self.width + 2 * self.mlp_width))
