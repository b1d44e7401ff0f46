"""Does a model link consecutive passages, or does it weigh each passage on its own?

We spoil two passages, first one at a time and then together. Their *interaction* is the margin that
they cost separately, less the margin that they cost together. A model that weighs each passage on
its own has an interaction of zero. A model that follows the chain loses it at the first gap, and a
second gap in that chain costs it nothing more, so its interaction is the whole cost of one gap.

To *spoil* a passage, we let its entry exchange a cell with an entry off the chains. Every cell
keeps its degree. Deleting the entries would not do: two passages that meet share a cell, whose
degree would fall by two, so they would interact in a model that only counts cells.

A network's margin may also level off as evidence adds up, which makes any two passages interact.
Passages that meet are therefore compared with two kinds of pair that do not.
"""

from dataclasses import dataclass

import numpy as np

from mazeclaims import stats
from mazeclaims._util.caches import remembered
from mazeclaims._util.errors import NotApplicable
from mazeclaims.experiments.algorithm.reach import junction_pairs
from mazeclaims.experiments.algorithm.routes import (
    JUNCTIONS,
    RouteTest,
    for_both_twins,
    junction_margins,
)
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.edits import disconnect_beyond
from mazeclaims.mazes.junctions import JunctionPair
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Floats, Stream
from mazeclaims.mazes.samples import Mazes
from mazeclaims.stats import Estimate
from mazeclaims.stats.provenance import WithRows

LENGTH = 6  # edges in each chain
DECIMALS = 9  # to which an interaction is rounded, so that float error cannot pass for one
# The passages that are spoilt alone, and those that are spoilt together
CONSECUTIVE = "one near", "one far", "other near", "other far"
MEETING = ("one near", "one far"), ("other near", "other far")
ACROSS = ("one near", "other far"), ("other near", "one far")
APART = "one near", "one distant"


@dataclass(frozen=True)
class Linking(WithRows):
    """What spoilt passages do to the true branch's margin, as the mean over both targets.

    Attributes:
        single: The cost of spoiling one passage, in nats.
        meeting: The interaction of two consecutive passages of one chain, in nats.
        across: The interaction of the very same passages, when each is paired with the next passage
            of the other chain.
        apart: The interaction of two passages of one chain that do not meet.
        linked: The excess of ``meeting`` over ``across``, as a percentage of ``single``. It is 0
            for a vote of single passages, and about 100 for exact search, or somewhat more, since
            an exchange of cells can open a detour.
    """

    single: Estimate
    meeting: Estimate
    across: Estimate
    apart: Estimate
    linked: Estimate


def _draw_passages(pair: JunctionPair, rng: Stream) -> dict[str, tuple[int, int]]:
    """Draw five passages. Each is given as its slot, with the slot of the entry that spoils it."""
    one, other = rng.shuffled([pair.first.chain_slots(), pair.second.chain_slots()])
    place = rng.choice(range(1, LENGTH - 1))  # the edge at place 0 makes the move legal
    distant = rng.choice([each for each in range(1, LENGTH) if abs(each - place) > 1])
    slots = {
        "one near": one[place],
        "one far": one[place + 1],
        "other near": other[place],
        "other far": other[place + 1],
        "one distant": one[distant],
    }
    partners = rng.shuffled(pair.other_slots())
    if len(partners) < len(slots):
        raise NotApplicable("these mazes have too few passages beside two chains of six edges")
    return {name: (slot, partners.pop()) for name, slot in slots.items()}


@remembered
def _spoilt_lists(mazes: Mazes, number: int) -> dict[tuple[str, ...], list[Prompt]]:
    """Return the twins' prompts under each condition, keyed by the passages that it spoils."""
    alone = [(name,) for name in (*CONSECUTIVE, "one distant")]
    shown: dict[tuple[str, ...], list[Prompt]] = {
        spoilt: [] for spoilt in (*alone, *MEETING, *ACROSS, APART)
    }
    for place, pair in enumerate(junction_pairs(mazes, number, LENGTH)):
        passages = _draw_passages(pair, mazes.stream("routes", LENGTH, place))
        for spoilt, prompts in shown.items():
            slots = [slot for name in spoilt for slot in passages[name]]
            prompts += for_both_twins(pair, disconnect_beyond(pair.first, slots))
    return shown


def link_passages(subject: Subject) -> Linking:
    """Measure how pairs of passages interact, on the two-target test at six edges."""
    test = RouteTest(subject, LENGTH)
    shown = _spoilt_lists(subject.mazes, subject.sample(JUNCTIONS))
    test.ask_together(shown.values())
    intact = test.choices()
    cost = {
        spoilt: junction_margins(intact)
        - junction_margins(test.choices("spoilt: " + " and ".join(spoilt), prompts))
        for spoilt, prompts in shown.items()
    }

    def interaction(both: tuple[str, str]) -> Floats:
        return np.round(cost[both[:1]] + cost[both[1:]] - cost[both], DECIMALS)

    single = np.mean([cost[name,] for name in CONSECUTIVE], axis=0)
    meeting, across = (np.mean([*map(interaction, kind)], axis=0) for kind in (MEETING, ACROSS))
    return Linking(
        single=stats.mean(single, "nats", of=intact),
        meeting=stats.mean(meeting, "nats", of=intact),
        across=stats.mean(across, "nats", of=intact),
        apart=stats.mean(interaction(APART), "nats", of=intact),
        linked=stats.ratio(meeting - across, single, "percent", of=intact),
    )
