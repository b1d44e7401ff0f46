"""Is the solver misled when the dead branch looks like the way through?"""

from itertools import islice
from typing import Literal

from mazeclaims import stats
from mazeclaims._util.caches import remembered
from mazeclaims.experiments import stimuli
from mazeclaims.experiments.conditions import with_conditions
from mazeclaims.experiments.junction import Choices, choose
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.edits import add_dead_cycles, keep_positions, with_list
from mazeclaims.mazes.junctions import Junction, junctions
from mazeclaims.mazes.samples import Mazes
from mazeclaims.stats import Estimate

CYCLES = 3  # the most walls that are opened inside a dead branch
POOL = 10  # ordinary junctions for each inverted one, among which to find its match


def _larger_dead(item: Junction) -> bool:
    return len(item.dead.cells) > len(item.true.cells)


def is_inverted(item: Junction) -> bool:
    """Return whether the dead branch looks like the way through.

    It must be larger than the true branch, and start in a cell with more edges. The true branch
    must be a corridor, with the target three or more edges away.
    """
    if item.length < 3 or item.dead.degree <= item.true.degree:
        return False
    return item.true.depth == len(item.true.cells) and _larger_dead(item)


@remembered
def _items(mazes: Mazes, number: int) -> list[Junction]:
    return stimuli.first(mazes, number, is_inverted)


@remembered
def _inverted(subject: Subject, *, cyclic: bool) -> Choices:
    items, rng = _items(subject.mazes, subject.sample(stimuli.RARE)), subject.mazes.stream("cycles")
    prompts = [add_dead_cycles(item, CYCLES, rng) for item in items] if cyclic else None
    return choose(subject, items, prompts)


def _cyclic_in_place(subject: Subject) -> Choices:
    """Return the choices on the lists with cycles, with the maze's own tokens left in place."""
    cyclic = _inverted(subject, cyclic=True)
    prompts = [
        keep_positions(item, shown) if used else None
        for item, shown, used in zip(cyclic.items, cyclic.shown, cyclic.used, strict=True)
    ]
    return choose(subject, cyclic.items, prompts)


@with_conditions
@remembered
def inversion(subject: Subject, cycles: Literal["none", "closed", "kept"] = "none") -> Choices:
    """Measure the choice at junctions whose dead branch looks like the way through.

    There the dead branch is larger and bushier, and the true branch is a corridor.

    Args:
        subject: The model, and the mazes to test it on.
        cycles: Whether up to three walls are opened inside the dead branch. "none" opens none.
            "closed" inserts the new entries in the list, which moves later tokens. "kept" adds them
            while the maze's own tokens keep their positions.

    Returns:
        The ``Choices``.
    """
    if cycles == "kept":
        return _cyclic_in_place(subject)
    return _inverted(subject, cyclic=cycles == "closed")


@remembered
def lengthened(subject: Subject) -> Choices:
    """Return the choices on lists as long as those with cycles, but without the cycles.

    Added edges also make a list longer than any in training. This control has that length alone:
    each added edge is replaced by a repeat of one in the dead branch.
    """
    cyclic, rng = _inverted(subject, cyclic=True), subject.mazes.stream("repeats")
    prompts = []
    for item, shown, used in zip(cyclic.items, cyclic.shown, cyclic.used, strict=True):
        dead = [edge for edge in item.edges if set(edge) <= set(item.dead.cells)]
        edges = [edge if edge in item.prompt.edges else rng.choice(dead) for edge in shown.edges]
        prompts.append(with_list(item, edges) if used else None)
    return choose(subject, cyclic.items, prompts)


@remembered
def matched_baseline(subject: Subject) -> Choices:
    """Return the choices at ordinary junctions with the same chain lengths as the inverted ones."""
    items = _items(subject.mazes, subject.sample(stimuli.RARE))
    pool = stimuli.first(subject.mazes, POOL * len(items), lambda item: not is_inverted(item))
    found = stimuli.match_partners(items, pool, lambda item: item.length)
    chosen = [partner or item for partner, item in zip(found, items, strict=True)]
    prompts = [partner.prompt if partner else None for partner in found]
    return choose(subject, chosen, prompts).paired_with(items)


def inversions_found(subject: Subject) -> Estimate:
    """Count the inverted junctions in a large sample of junctions."""
    items = stimuli.first(subject.mazes, subject.sample(stimuli.ERRORS))
    of = subject.shown("no model is asked", [item.prompt for item in items])
    return stats.count(list(map(is_inverted, items)), of=of)


def stub_share(subject: Subject) -> Estimate:
    """Estimate how often the target is the next cell, where the dead branch is the larger."""
    larger = filter(_larger_dead, junctions(subject.mazes, min_length=1))
    items = list(islice(larger, subject.sample(stimuli.PRIMARY)))
    of = subject.shown("no model is asked", [item.prompt for item in items])
    return stats.rate([item.length == 1 for item in items], of=of)
