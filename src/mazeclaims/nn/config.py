"""The shape of a network. No torch, so that listing models stays quick."""

from dataclasses import dataclass
from typing import Literal

from mazeclaims.errors import InputError
from mazeclaims.mazes.lattice import MAX_SIZE
from mazeclaims.mazes.vocabulary import longest_sequence, vocabulary_size
from mazeclaims.schema import require_range

Precision = Literal["fp16", "int8"]  # of the blocks' matrices on disk


@dataclass(frozen=True)
class Config:
    size: int = 5  # side of the largest grid that the network can read
    layers: int = 6
    width: int = 64
    heads: int = 4
    mlp_width: int = 128
    positions: Literal["learned", "rope"] = "learned"
    loops: int = 1  # the layers are this many passes through the same blocks
    tied_middle: bool = False  # all layers between the first and the last are one block

    def __post_init__(self) -> None:
        require_range(self, "size", 2, MAX_SIZE)
        require_range(self, "layers", 1, 256)
        require_range(self, "loops", 1, 256)
        if self.layers % self.loops:
            raise InputError(f"layers {self.layers} must be a multiple of loops ({self.loops})")
        if self.tied_middle and self.loops > 1:
            raise InputError("tied_middle and loops exclude each other")
        for name in ("width", "heads", "mlp_width"):
            require_range(self, name, 1, 65_536)
        if self.width % (2 * self.heads):
            raise InputError(f"width {self.width} must be a multiple of twice heads ({self.heads})")

    def owner(self, layer: int) -> int:
        """The first layer that has this one's weights."""
        if self.tied_middle and 0 < layer < self.layers - 1:
            return 1
        return layer % (self.layers // self.loops)

    @property
    def vocabulary(self) -> int:
        return vocabulary_size(self.size)

    @property
    def context(self) -> int:
        return longest_sequence(self.size)

    @property
    def parameters(self) -> int:
        tables = 2 * self.vocabulary + (self.context if self.positions == "learned" else 0)
        blocks = len(set(map(self.owner, range(self.layers))))
        return self.width * (tables + blocks * (4 * self.width + 2 * self.mlp_width))
