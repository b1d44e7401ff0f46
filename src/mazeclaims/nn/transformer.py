"""A decoder-only transformer, restricted to what TransformerLens can represent exactly.

The network has sequential pre-norm blocks, RMSNorm (eps 1e-5, gains fixed at one), ReLU, no biases
and no QK-norm. Its positions are learned embeddings, or rotary (RoPE) on adjacent pairs.

``Transformer`` and ``Block`` only hold the weights. An ``Ops`` object does a block's arithmetic,
so that the same weights can be run in several ways. Two arguments recur in all of those ways:

    keep        the number of tokens, at the end of each row, for which an output is wanted
    rotation    RoPE's cosines and sines at each token's position, or None for learned positions
"""

from collections.abc import Iterator

import torch
from jaxtyping import Float, Int
from torch import Tensor, nn
from torch.nn import functional as F

from mazeclaims.nn.config import Config

EPS = 1e-5
ROPE_BASE = 10_000


class Ops:
    """The arithmetic of a block, in plain torch.

    This is the reference, against which tests check the subclasses. Those in ``kernels`` train on
    packed rows, and those in ``inference`` apply hooks and reuse cached keys and values.

    Attributes:
        dtype: The type of the residual stream.
    """

    dtype = torch.float32

    def embed(self, network: "Transformer", tokens: Tensor, positions: Tensor) -> Tensor:
        """Return the stream that enters the first block."""
        x: Tensor = network.embed(tokens)
        if network.pos_embed is not None:
            x += network.pos_embed(positions)
        return x.to(self.dtype)

    def unembed(self, network: "Transformer", x: Tensor) -> Tensor:
        """Return the logits, given the stream that leaves the last block."""
        logits: Tensor = network.unembed(self.normalise(x))
        return logits

    def block(self, block: "Block", x: Tensor, rotation: Tensor | None, keep: int) -> Tensor:
        """Apply a block to the stream ``x``, and return the stream at the last ``keep`` tokens."""
        qkv = self.project(block.qkv, self.normalise(x))
        qkv = torch.unflatten(qkv, -1, (3, block.heads, -1))
        if rotation is not None:
            qkv = self.rotate(qkv, rotation)
        attended = self.attend(block.layer, qkv, keep).flatten(2)
        x = x[:, -keep:] + self.project(block.attn_out, attended)
        hidden = F.relu(self.project(block.mlp_in, self.normalise(x)))
        return x + self.project(block.mlp_out, hidden)

    def project(self, linear: nn.Linear, x: Float[Tensor, "batch token width"]) -> Tensor:
        """Apply one of a block's four linear layers."""
        projected: Tensor = linear(x)
        return projected

    def normalise(self, x: Float[Tensor, "batch token width"]) -> Tensor:
        """Apply RMSNorm, without gains."""
        return F.rms_norm(x, x.shape[-1:], eps=EPS)

    def rotate(
        self,
        qkv: Float[Tensor, "batch token 3 head dim"],
        rotation: Float[Tensor, "#batch token 2 dim"],
    ) -> Tensor:
        """Apply RoPE to the queries and the keys, and leave the values unchanged."""
        qk, values = torch.split(qkv, [2, 1], dim=2)
        cos, sin = rotation[:, :, :, None, None].to(qkv.dtype).unbind(2)
        # Swap the two dimensions of each pair. The sines already carry the signs.
        partner = torch.stack([qk[..., 1::2], qk[..., ::2]], dim=-1).flatten(-2)
        return torch.cat([qk * cos + partner * sin, values], dim=2)

    def attend(
        self, layer: int, qkv: Float[Tensor, "batch token 3 head dim"], keep: int
    ) -> Float[Tensor, "batch keep head dim"]:
        """Return the output of causal attention for the last ``keep`` tokens."""
        q, k, v = qkv.permute(2, 0, 3, 1, 4)
        if keep == 1:  # the last token sees all the others, so it needs no mask
            return F.scaled_dot_product_attention(q[:, :, -1:], k, v).transpose(1, 2)
        return F.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2)[:, -keep:]


PLAIN = Ops()


def sinusoids(context: int, dim: int) -> Float[Tensor, "position 2 dim"]:
    """Return RoPE's table of cosines and sines for each position.

    Each adjacent pair of dimensions turns by one angle. The table holds (cos, cos) of that angle
    for the pair in its first row, and (-sin, sin) in its second.
    """
    angle = torch.outer(torch.arange(context), ROPE_BASE ** (-torch.arange(0, dim, 2) / dim))
    angle = torch.stack([-angle, angle], dim=-1).flatten(1)
    return torch.stack([angle.cos(), angle.sin()], dim=1)


class Block(nn.Module):
    """The weights of one layer: attention, followed by an MLP."""

    def __init__(self, config: Config, layer: int) -> None:
        super().__init__()
        self.layer, self.heads = layer, config.heads
        self.qkv = nn.Linear(config.width, 3 * config.width, bias=False)
        self.attn_out = nn.Linear(config.width, config.width, bias=False)
        self.mlp_in = nn.Linear(config.width, config.mlp_width, bias=False)
        self.mlp_out = nn.Linear(config.mlp_width, config.width, bias=False)

    def forward(
        self, x: Float[Tensor, "batch token width"], rotation: Tensor | None, ops: Ops, keep: int
    ) -> Float[Tensor, "batch keep width"]:
        """Run the block through ``ops``. Being a module's call, this triggers torch's hooks."""
        return ops.block(self, x, rotation, keep)


class Transformer(nn.Module):
    """The whole network: embeddings, blocks, and an unembedding that gives the logits."""

    rope: Tensor | None

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        learned = config.positions == "learned"
        rope = None if learned else sinusoids(config.context, config.width // config.heads)
        self.register_buffer("rope", rope, persistent=False)
        self.embed = nn.Embedding(config.vocabulary, config.width)
        self.pos_embed = nn.Embedding(config.context, config.width) if learned else None
        self.blocks = nn.ModuleList(Block(config, layer) for layer in range(config.layers))
        # Tied layers share the linear modules of the first layer in their group.
        for layer, block in enumerate(self.blocks):
            for name, linear in self.blocks[config.owner(layer)].named_children():
                setattr(block, name, linear)
        self.unembed = nn.Linear(config.width, config.vocabulary, bias=False)

    def stream(
        self,
        tokens: Int[Tensor, "batch token"],
        positions: Int[Tensor, "#batch token"] | None = None,
        ops: Ops = PLAIN,
        keep: int | None = None,
    ) -> Iterator[Float[Tensor, "batch token width"]]:
        """Yield the residual stream after each block.

        Args:
            tokens: The token ids.
            positions: Each token's position. By default, a row's positions count up from zero.
            ops: The way in which the blocks are computed.
            keep: If given, the last block computes only this many tokens at the end of each row.
        """
        length = tokens.shape[1]
        if positions is None:
            positions = torch.arange(length, device=tokens.device)[None]
        x = ops.embed(self, tokens, positions)
        rotation = None
        if self.rope is not None:  # this is ``rope[positions]``, several times as fast
            rotation = F.embedding(positions, self.rope.flatten(1)).view(*positions.shape, 2, -1)
        for depth, block in enumerate(self.blocks, start=1):
            is_last = depth == len(self.blocks)
            x = block(x, rotation, ops, keep if keep and is_last else length)
            yield x

    def forward(
        self,
        tokens: Int[Tensor, "batch token"],
        positions: Int[Tensor, "#batch token"] | None = None,
        ops: Ops = PLAIN,
        keep: int | None = None,
    ) -> Float[Tensor, "batch keep vocabulary"]:
        """Return the next-token logits. The arguments are those of ``stream``."""
        *_, x = self.stream(tokens, positions, ops, keep)
        return ops.unembed(self, x)
