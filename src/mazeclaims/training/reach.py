"""How far a network in training looks ahead: the two-target test on validation mazes."""

from copy import deepcopy
from functools import cache
from itertools import islice

import numpy as np

from mazeclaims.mazes import edits
from mazeclaims.mazes.junctions import Junction
from mazeclaims.mazes.rng import Stream
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.two_targets import two_targets
from mazeclaims.mazes.vocabulary import ID_OF
from mazeclaims.models.model import from_network
from mazeclaims.nn.transformer import Transformer
from mazeclaims.training.recipe import Recipe

LENGTHS = range(2, 7)
FORKS = 150  # for each length
SEARCHED = 30_000  # mazes, at most, for each length


@cache
def _junctions(mazes: Mazes, length: int, permuted: bool) -> list[Junction]:
    forks = islice(filter(None, islice(two_targets(mazes, length), SEARCHED)), FORKS)
    return [
        edits.permuted(twin, Stream("labels", length, number)) if permuted else twin
        for number, twins in enumerate(forks)
        for twin in twins
    ]


def two_target_rates(model: Transformer, recipe: Recipe) -> dict[str, float]:
    """The share of right choices, for each distance of the targets that these mazes offer."""
    network = from_network(deepcopy(model).cpu()).remembering()
    mazes = Mazes(recipe.data.generator, recipe.model.size, "validation")
    rates = {}
    for length in LENGTHS:
        if items := _junctions(mazes, length, recipe.data.labels == "permuted"):
            answers = network.log_probs([item.prompt for item in items])
            right = [
                answer[ID_OF[item.true.first]] > answer[ID_OF[item.dead.first]]
                for item, answer in zip(items, answers, strict=True)
            ]
            rates[str(length)] = round(float(np.mean(right)), 4)
    return rates
