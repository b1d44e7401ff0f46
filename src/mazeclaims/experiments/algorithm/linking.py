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
from mazeclaims._util.errors import NotApplicable
from mazeclaims.experiments.algorithm.routes import RouteTest, junction_margins
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.edits import disconnect_beyond, with_list
from mazeclaims.mazes.junctions import JunctionPair
from mazeclaims.mazes.rng import Floats, Stream
from mazeclaims.stats import Estimate
from mazeclaims.stats.provenance import WithRows

LENGTH = 6  # edges in each chain
DECIMALS = 9  # to which an interaction is rounded, so that float error cannot pass for one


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


def link_passages(subject: Subject) -> Linking:
    """Measure how pairs of passages interact, on the two-target test at six edges."""
    test = RouteTest(subject, LENGTH)
    intact = test.choices()
    pairs = test.pairs
    streams = (subject.mazes.stream("routes", LENGTH, place) for place in range(len(pairs)))
    drawn = list(map(_draw_passages, pairs, streams))

    def cost(*spoilt: str) -> Floats:
        shown = []
        for (first, second), passages in zip(pairs, drawn, strict=True):
            prompt = disconnect_beyond(first, [slot for name in spoilt for slot in passages[name]])
            shown += [prompt, with_list(second, prompt.edges)]
        edited = test.choices("spoilt: " + " and ".join(spoilt), shown)
        return junction_margins(intact) - junction_margins(edited)

    consecutive = "one near", "one far", "other near", "other far"
    alone = {name: cost(name) for name in (*consecutive, "one distant")}

    def interaction(first: str, second: str) -> Floats:
        return np.round(alone[first] + alone[second] - cost(first, second), DECIMALS)

    single = np.mean([alone[name] for name in consecutive], axis=0)
    meeting = (interaction("one near", "one far") + interaction("other near", "other far")) / 2
    across = (interaction("one near", "other far") + interaction("other near", "one far")) / 2
    return Linking(
        single=stats.mean(single, "nats", of=intact),
        meeting=stats.mean(meeting, "nats", of=intact),
        across=stats.mean(across, "nats", of=intact),
        apart=stats.mean(interaction("one near", "one distant"), "nats", of=intact),
        linked=stats.ratio(meeting - across, single, "percent", of=intact),
    )
