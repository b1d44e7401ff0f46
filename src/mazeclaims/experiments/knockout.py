"""Where and when does the network read the chain? Patches and hides parts of the list."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from mazeclaims import stats
from mazeclaims.experiments import stimuli
from mazeclaims.experiments.junction import Choices, score
from mazeclaims.experiments.minimal import minimal_pairs
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.junctions import Junction
from mazeclaims.mazes.rng import Bools
from mazeclaims.memory import remembered
from mazeclaims.stats import Estimate

CHAIN = 5  # edges in the chains whose reading is timed


def _mask(
    subject: Subject, slots: Sequence[int | None], layers: Iterable[int] | None = None
) -> Bools:
    """The four tokens of one list entry a junction, at some layers or at all."""
    mask = np.full((len(slots), subject.layers, 4 * subject.mazes.size**2 - 2), False)
    chosen = slice(None) if layers is None else list(layers)
    for row, slot in enumerate(slots):
        if slot is not None:
            mask[row, chosen, 1 + 4 * slot : 5 + 4 * slot] = True
    return mask


def _blinded(subject: Subject, items: Sequence[Junction], mask: Bools) -> Choices:
    return score(items, subject.patchable().blinded([item.prompt for item in items], mask))


def _intact(subject: Subject, items: Sequence[Junction]) -> Choices:
    return _blinded(subject, items, _mask(subject, [None] * len(items)))


@remembered
def patch_shares(subject: Subject) -> dict[str, Estimate]:
    """How much of a minimal pair's change in margin reaches the question by each route.

    ``edge`` is the moved edge's own tokens. ``others`` is the rest of the list, which differs
    only by what it computed from that edge. Routes interact, so shares need not sum to 100%.
    """
    pairs = minimal_pairs(subject.mazes, subject.sample(stimuli.RARE), False)
    items, slots = [pair.item for pair in pairs], [pair.slot for pair in pairs]
    prompts, donors = [item.prompt for item in items], [pair.flipped for pair in pairs]
    edge = _mask(subject, slots)
    masks = {"edge": edge, "others": ~edge}
    for layer in range(subject.layers):
        here = (np.arange(subject.layers) == layer)[:, None]
        masks |= {f"edge_layer{layer}": edge & here, f"others_layer{layer}": ~edge & here}
    before = _intact(subject, items).margin
    whole, *moved = (
        before - score(items, subject.patchable().patched(prompts, donors, mask)).margin
        for mask in (edge | ~edge, *masks.values())
    )
    return {name: stats.ratio(change, whole) for name, change in zip(masks, moved, strict=True)}


@remembered
def isolation(subject: Subject) -> dict[str, Estimate]:
    """Accuracy on long chains, with and without attention between list entries."""
    items = stimuli.long_chains(subject.mazes, subject.sample(stimuli.RARE))
    alone = score(items, subject.patchable().isolated([item.prompt for item in items]))
    return {"isolated": alone.accuracy(), "intact": _intact(subject, items).accuracy()}


def _slots_inside(item: Junction, inside: Callable[[set[tuple[int, int]]], bool]) -> list[int]:
    return [slot for slot, edge in enumerate(item.edges) if inside(set(edge))]


@remembered
def hidden_edges(subject: Subject) -> dict[str, Estimate]:
    """The fall in margin when one edge of a kind is hidden from the question at every layer."""

    def candidates(item: Junction) -> dict[str, list[int]]:
        ahead = {item.cell, *item.true.cells, *item.dead.cells}
        return {
            "chain": item.chain_slots()[1:],
            "dead": _slots_inside(item, lambda ends: ends <= set(item.dead.cells)),
            "behind": _slots_inside(item, ahead.isdisjoint),
        }

    items = stimuli.first(
        subject.mazes, subject.sample(stimuli.RARE), lambda item: all(candidates(item).values())
    )
    rng, before, falls = subject.mazes.stream("hidden edges"), _intact(subject, items).margin, {}
    for kind in candidates(items[0]):
        mask = _mask(subject, [rng.choice(candidates(item)[kind]) for item in items])
        falls[kind] = stats.mean(before - _blinded(subject, items, mask).margin, "nats")
    return falls


@remembered
def reading_layers(subject: Subject) -> dict[str, Estimate]:
    """The mean layer at which each chain edge is read, and how much hiding it costs.

    Hiding an edge from layer k on costs the margin that is read at k or later. Summed over
    k > 0, and divided by the cost of hiding it throughout, that is the mean layer, from 0.
    The first edge is left out, since the move is not even legal without it.
    """
    items = stimuli.first(
        subject.mazes, subject.sample(stimuli.RARE), lambda item: item.length == CHAIN
    )
    before, depth, values = _intact(subject, items).margin, subject.layers, {}
    for place in range(1, CHAIN):
        slots = [item.chain_slots()[place] for item in items]
        masks = (_mask(subject, slots, range(start, depth)) for start in range(depth))
        whole, *later = (before - _blinded(subject, items, mask).margin for mask in masks)
        values[f"layer_edge{place + 1}"] = stats.ratio(np.sum(later, axis=0), whole, "number")
        values[f"cost_edge{place + 1}"] = stats.mean(whole, "nats")
    return values


def layers_per_hop(subject: Subject) -> Estimate:
    """The slope of reading layer on place in the chain: negative if the target's end is first."""
    layers = [reading_layers(subject)[f"layer_edge{place}"] for place in range(2, CHAIN + 1)]
    centred = np.arange(len(layers)) - (len(layers) - 1) / 2
    weights = centred / np.square(centred).sum()
    return stats.combine(lambda *values: weights @ np.array(values), layers, "number")
