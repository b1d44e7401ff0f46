"""Weights before training."""

import math

import numpy as np
import torch
from torch import Tensor

from mazeclaims.mazes.rng import Stream
from mazeclaims.nn.config import Config
from mazeclaims.nn.transformer import Transformer, sinusoids

SMALL = 0.3  # embeddings and attention learn faster from a small start
POSITION_DIMENSIONS = 16
SLOWEST = 1 / 64  # of the positions' turning speeds, as a share of the fastest


@torch.no_grad()
def random_network(config: Config, seed: int) -> Transformer:
    """Ordinary random weights, with torch's default variances: the "untrained" control."""
    model = Transformer(config)
    for name, weight in model.named_parameters():
        bound = 3**0.5 if name in ("embed.weight", "pos_embed.weight") else weight.shape[1] ** -0.5
        uniform = Stream("weights", seed, name).uniform(*weight.shape)
        weight.copy_(torch.from_numpy((2 * uniform - 1) * bound))
    return model


@torch.no_grad()
def initial_network(config: Config, seed: int) -> Transformer:
    """Where training starts: every block does nothing yet, and positions are sinusoids."""
    model = random_network(config, seed)
    for name, weight in model.named_parameters():
        if name.endswith(("_out.weight", "unembed.weight")):
            weight.zero_()
        elif name.endswith(("embed.weight", "qkv.weight")):
            weight.mul_(SMALL)
    if model.pos_embed is not None:
        cos, sin = sinusoids(config.context, config.width).unbind(1)
        even = torch.arange(config.width) % 2 == 0
        model.pos_embed.weight.copy_(SMALL * torch.where(even, cos, sin))
    return model


def _orthogonal(width: int, rng: Stream) -> Tensor:
    return torch.from_numpy(np.linalg.qr(rng.uniform(width, width) - 0.5).Q).float()


def _attend_to_neighbours(model: Transformer, positions: Tensor) -> None:
    """Gives the positions dimensions of their own, and makes the first layer compare those."""
    config = model.config
    head = config.width // config.heads
    own = min(POSITION_DIMENSIONS, head, config.width // 8 * 2)
    speeds = math.pi / 2 * SLOWEST ** (torch.arange(own // 2) / (own // 2))
    angle = torch.outer(torch.arange(config.context), speeds)
    positions.zero_()
    positions[:, :own] = 0.55 * torch.cat([angle.cos(), angle.sin()], dim=1)
    model.embed.weight[:, :own] = 0
    queries_and_keys = model.get_parameter("blocks.0.qkv.weight")[: 2 * config.width]
    for rows in torch.split(queries_and_keys, head):
        rows[:own, :own] += 0.8 * torch.eye(own)


@torch.no_grad()
def matching_network(config: Config, seed: int) -> Transformer:
    """A start that spares the long wait for the first useful head.

    The first layer attends to nearby tokens, and the later ones to like tokens. All copy what
    they attend to. Nothing in it knows of edges, targets or mazes.
    """
    model, width = initial_network(config, seed), config.width
    for layer in sorted(set(map(config.owner, range(config.layers)))):
        rng = Stream("matching", seed, layer)
        compared, copied = 0.7 * _orthogonal(width, rng), 0.5 * _orthogonal(width, rng)
        qkv = model.get_parameter(f"blocks.{layer}.qkv.weight")
        qkv[2 * width :] = copied
        model.get_parameter(f"blocks.{layer}.attn_out.weight").copy_(copied.T)
        if layer:
            qkv[: 2 * width] = compared.repeat(2, 1)
    if model.pos_embed is not None:
        _attend_to_neighbours(model, model.pos_embed.weight)
    return model
