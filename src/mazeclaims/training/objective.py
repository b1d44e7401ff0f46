"""What training minimises, and the solve rate by which a run is judged."""

from dataclasses import replace
from functools import cache

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from mazeclaims.mazes.rng import Stream
from mazeclaims.mazes.splits import draw_trees
from mazeclaims.mazes.vocabulary import PATH_END
from mazeclaims.nn.transformer import Transformer
from mazeclaims.training.batches import Batch
from mazeclaims.training.hardware import Hardware
from mazeclaims.training.packing import HEADER, pack, shared_length
from mazeclaims.training.recipe import Loss, Recipe

VALIDATION_MAZES, VALIDATION_PIECE = 1000, 25
HORIZON = 8  # the hops over which nearness falls from one to zero


def _features(
    model: Transformer, batch: Batch, size: int, hardware: Hardware, *, blocks_only: bool = True
) -> Tensor:
    shared, length = shared_length(size), batch.tokens.shape[1]
    ops = hardware.ops(batch.block_start, shared, model.config)
    keep = length - shared if blocks_only else length
    *_, x = model.stream(batch.tokens, batch.positions, ops, keep)
    return ops.normalise(x)


def _lookahead_loss(logits: Tensor, batch: Batch) -> Tensor:
    """At each path token, predict the set of cells still to come."""
    blocks, weights = batch.block_start, batch.path_weights
    later = (blocks[:, :, None] == blocks[:, None]).triu() & (weights[:, None] > 0)
    ahead = later.float() @ F.one_hot(batch.targets, logits.shape[-1]).float()
    errors = F.binary_cross_entropy_with_logits(logits, ahead.clamp(max=1), reduction="none")
    complete = ahead[..., PATH_END]  # a block that was cut short lacks part of its set
    return (errors.mean(-1) * weights * complete).sum()


def _nearness_loss(guesses: Tensor, batch: Batch, size: int) -> Tensor:
    """At each cell of a question, predict how near every cell is along the passages."""
    shared, labels = shared_length(size), guesses.shape[-1]
    tokens = F.one_hot(batch.tokens, labels).float()
    joined = tokens[:, 1 : shared - 2 : 4].mT @ tokens[:, 3 : shared - 2 : 4]
    joined = joined + joined.mT
    is_cell = joined.sum(-1, keepdim=True).clamp(max=1)
    reached = nearness = torch.diag_embed(is_cell[..., 0])
    for _ in range(HORIZON - 1):
        reached = (reached + reached @ joined).clamp(max=1)
        nearness = nearness + reached
    asked = tokens[:, shared:]
    errors = (guesses[:, -asked.shape[1] :] - asked @ nearness / HORIZON).square() @ is_cell
    weights = (asked @ is_cell)[..., 0] * batch.token_weights[:, shared:]
    return (errors[..., 0] * weights).sum()


def _head(model: Transformer) -> nn.Linear:
    head = nn.Linear(model.config.width, model.config.vocabulary)
    for weight in head.parameters():
        nn.init.zeros_(weight)
    return head


class Objective(nn.Module):
    """A network with the heads of its auxiliary losses."""

    def __init__(self, model: Transformer, settings: Loss, hardware: Hardware) -> None:
        super().__init__()
        self.model, self.settings, self.hardware = model, settings, hardware
        # Every training state has the first head, and only those that use it have the second.
        self.lookahead = _head(model).requires_grad_(settings.lookahead > 0)
        self.nearness = _head(model) if settings.nearness else None
        self.to(hardware.device)

    def forward(self, batch: Batch, size: int) -> Tensor:
        """The loss on mazes of this size."""
        hardware, settings = self.hardware, self.settings
        path_only, bf16 = settings.tokens == "path", hardware.dtype == torch.bfloat16
        # Threads share autocast's cache, and a CUDA graph cannot hold it.
        with torch.autocast(hardware.device, torch.bfloat16, bf16, cache_enabled=False):
            features = _features(self.model, batch, size, hardware, blocks_only=path_only)
            logits = self.model.unembed(features).float()
            ahead = self.lookahead(features).float() if settings.lookahead else None
            near = self.nearness(features).float() if self.nearness else None
        kept = Batch._make(tensor[:, -features.shape[1] :] for tensor in batch)
        errors = F.cross_entropy(logits.flatten(0, 1), kept.targets.flatten(), reduction="none")
        loss = errors @ (kept.path_weights if path_only else kept.token_weights).flatten()
        if ahead is not None:
            loss = loss + settings.lookahead * _lookahead_loss(ahead, kept)
        if near is not None:
            loss = loss + settings.nearness * _nearness_loss(near, batch, size)
        return loss


@cache
def _validation_pieces(recipe: Recipe) -> list[Batch]:
    size, rng = recipe.model.size, Stream("validation")
    trees = draw_trees(recipe.data.generator, size, VALIDATION_MAZES, "validation", rng)
    rows = pack(trees, HEADER + size * size, rng, many=False, labels=recipe.data.labels)
    return Batch.of(rows).pieces([VALIDATION_PIECE] * (VALIDATION_MAZES // VALIDATION_PIECE))


def validation_rate(model: Transformer, recipe: Recipe, hardware: Hardware) -> float:
    """The share of validation mazes solved exactly, in fp32.

    Greedy decoding gives the true path just when every argmax along the true path is right,
    so one pass a maze is enough.
    """
    size, exact = recipe.model.size, replace(hardware, dtype=torch.float32)

    @torch.no_grad()
    def solved(piece: Batch) -> int:
        features = _features(model, piece.to(hardware.device), size, exact)
        guesses, shared = model.unembed(features).argmax(-1).cpu(), shared_length(size)
        right = (guesses == piece.targets[:, shared:]) | (piece.path_weights[:, shared:] == 0)
        return int(right.all(dim=1).sum())

    exact.library(model.config)  # compiled here, so that the threads do not each compile it
    return sum(hardware.map(solved, _validation_pieces(recipe))) / VALIDATION_MAZES
