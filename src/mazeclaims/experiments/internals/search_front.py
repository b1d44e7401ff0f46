"""How far has a network's search from the target got after each layer?

A *linear probe* is a regression from a network's activations to some fact, and shows whether that
fact can be read from them. Here a probe for each layer reads the residual stream at the target's
token, and predicts every cell's distance from the target through the maze. The *front* is the
greatest distance at which that prediction is still good. In a breadth-first search it moves out by
one hop in each layer.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mazeclaims import stats
from mazeclaims._util import near_ties
from mazeclaims._util.errors import Unreadable
from mazeclaims.experiments.algorithm.growth import slope_per_layer
from mazeclaims.experiments.algorithm.reach import LENGTHS, estimate_reach, twin_junctions
from mazeclaims.experiments.conditions import with_conditions
from mazeclaims.experiments.internals.attention_cuts import JUNCTIONS
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.edits import permute_prompt_labels
from mazeclaims.mazes.lattice import cells
from mazeclaims.mazes.search import adjacency, distances
from mazeclaims.mazes.tokens.layout import target_position
from mazeclaims.stats import Estimate
from mazeclaims.stats.provenance import WithRows

if TYPE_CHECKING:
    from sklearn.linear_model import Ridge

FITTING_MAZES = 600


def distance_probes(subject: Subject) -> list["Ridge"]:
    """Fit a probe for each layer, which reads every cell's distance from the target."""
    from sklearn.linear_model import Ridge  # late, since scikit-learn is slow to load

    mazes, size = subject.on("train").mazes, subject.mazes.size
    rng = mazes.stream("front")
    prompts = [permute_prompt_labels(p, rng) for p in mazes.take(FITTING_MAZES, "front")]
    hops = (distances(adjacency(prompt.edges), prompt.target) for prompt in prompts)
    labels = [[away[cell] for cell in cells(size)] for away in hops]
    stream = subject.dissectable().stream(prompts, [target_position(size)], subject.layers)[:, :, 0]
    return [Ridge().fit(stream[:, layer], labels) for layer in range(subject.layers)]


def _fronts(subject: Subject) -> list[Estimate]:
    """Return for each layer the most hops at which the probe finds the true branch's first cell.

    The probe must put that cell nearer the target than the dead branch's first cell. The junctions
    are those of the two-target test, so a cue that ignores the target, such as a cell's degree,
    cannot help.
    """
    size, probes = subject.mazes.size, distance_probes(subject)
    number = {cell: place for place, cell in enumerate(cells(size))}
    rates: list[list[Estimate]] = [[] for _ in probes]
    for length in LENGTHS:
        items = twin_junctions(subject.mazes, subject.sample(JUNCTIONS), length, False)
        prompts = [item.prompt for item in items]
        stream = subject.dissectable().stream(prompts, [target_position(size)], subject.layers)
        true, dead = np.array([[number[i.true.first], number[i.dead.first]] for i in items]).T
        for layer, probe in enumerate(probes):
            read, rows = probe.predict(stream[:, layer, 0]), np.arange(len(items))
            near_ties.note(read[rows, true] - read[rows, dead])
            nearer = read[rows, true] < read[rows, dead]
            of = subject.shown(f"probed after layer {layer}", prompts, correct=1.0 * nearer)
            rates[layer].append(stats.rate(nearer.reshape(-1, 2).mean(axis=1), of=of))
    # A branch's first cell is one hop nearer the target than the junction is.
    return [estimate_reach(by_length) - 1 for by_length in rates]


@dataclass(frozen=True)
class Front(WithRows):
    """How far from the target its own token knows the maze.

    Attributes:
        hops: The distance from the target that can be read after each layer.
    """

    hops: list[Estimate]

    def speed(self) -> Estimate:
        """Estimate how fast the front moves.

        Returns:
            The slope of ``hops``, in hops for each layer. The last layer is left out, since what it
            adds comes too late to affect the choice.

        Raises:
            InputError: If the network has fewer than three layers.
        """
        if len(self.hops) < 3:
            raise Unreadable("the front's speed needs at least three layers")
        return slope_per_layer(dict(enumerate(self.hops[:-1])))


@with_conditions
def search_front(subject: Subject) -> Front:
    """Measure with linear probes how far a search from the target has got after each layer.

    This needs one of our networks, or a hooked model.

    Args:
        subject: The model to test: anything that ``load`` takes, or a ``Subject``, which also names
            the mazes and the number of items.

    Returns:
        The front's distance from the target after each layer.
    """
    return Front(_fronts(subject))
