"""Does the model use which cells a list joins, or only how often it names each and where?"""

from collections.abc import Callable

import numpy as np

from mazeclaims import stats
from mazeclaims.experiments import stimuli
from mazeclaims.experiments.circuit import WATCHED, entry, target_token
from mazeclaims.experiments.junction import choose
from mazeclaims.experiments.reach import LONG, twin_junctions
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.junctions import Junction
from mazeclaims.mazes.lattice import Cell, manhattan
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rewiring import overcounted, recounted, repaired
from mazeclaims.mazes.rng import Stream
from mazeclaims.solvers.protocol import Dissectable
from mazeclaims.stats import Estimate

FORKS = 150  # for each length
APART = 3  # grid steps by which two cells of a branch differ in their distance from the target


def two_targets_after(subject: Subject, edit: Callable[[Junction, Stream], Prompt]) -> Estimate:
    """Five and six edges ahead, against the unedited maze's answer. Twins get the same list."""
    count, mazes = subject.sample(FORKS), subject.mazes
    items = [item for length in LONG for item in twin_junctions(mazes, count, length, False)]
    shown = [edit(item, mazes.stream("counts", place // 2)) for place, item in enumerate(items)]
    return stats.rate(choose(subject, items, shown).correct.reshape(-1, 2).mean(axis=1))


def counts_alone(subject: Subject) -> dict[str, Estimate]:
    return {
        "repaired": two_targets_after(subject, repaired),
        "recounted": two_targets_after(subject, recounted),
        "intact": two_targets_after(subject, lambda item, _: item.prompt),
    }


def _near_and_far(item: Junction) -> tuple[Cell, Cell] | None:
    """The dead branch's cells that lie nearest the target on the grid, and farthest from it."""
    inner = sorted((manhattan(cell, item.prompt.target), cell) for cell in item.dead.cells[1:])
    if inner and inner[-1][0] - inner[0][0] >= APART:
        return inner[0][1], inner[-1][1]
    return None


def places(subject: Subject) -> dict[str, Estimate]:
    """The fall in margin when an entry behind the fork lists a cell of the dead branch twice.

    The graph does not tell the two cells apart: neither is any nearer the target for it.
    """

    def behind(item: Junction) -> list[int]:
        ahead = {*item.prompt.path, *item.true.cells, *item.dead.cells}
        return [slot for slot, edge in enumerate(item.edges) if ahead.isdisjoint(edge)]

    items = stimuli.first(
        subject.mazes,
        subject.sample(stimuli.RARE),
        lambda item: bool(_near_and_far(item) and behind(item)),
    )
    rng, before = subject.mazes.stream("places"), choose(subject, items).margin
    slots = [rng.choice(behind(item)) for item in items]
    near, far = zip(*filter(None, map(_near_and_far, items)), strict=True)
    return {
        name: stats.mean(
            before - choose(subject, items, [*map(overcounted, items, slots, listed)]).margin,
            "nats",
        )
        for name, listed in (("near", near), ("far", far))
    }


def attention_by_distance(subject: Subject, inside: Dissectable) -> dict[str, Estimate]:
    """The first layer's attention from the target to one cell's token, by steps on the grid.

    It is summed over the heads, and given as a multiple of even attention to all cells' tokens.
    """
    prompts, token = subject.mazes.take(subject.sample(WATCHED)), target_token(subject.mazes.size)
    cell_tokens = [at for slot in range(len(prompts[0].edges)) for at in entry(slot)[::2]]
    attention = inside.attention(prompts, token + 1)[:, 0, :, token].sum(axis=1)[:, cell_tokens]
    attention /= attention.mean(axis=1, keepdims=True)
    steps = np.array(
        [[manhattan(c, p.target) for edge in p.edges if edge for c in edge] for p in prompts]
    )
    return {
        f"steps_{n}": stats.ratio((attention * (steps == n)).sum(1), (steps == n).sum(1), "number")
        for n in range(5)
    }
