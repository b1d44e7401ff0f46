"""How well could any rule do that sees only the counts, and not the routes?

A cell's count is its node degree (see ``counts.py``). On a small grid, every spanning tree with the
same degrees can be enumerated. That gives two tests. The Bayes-optimal guess over those trees is a
ceiling for every rule on the counts. And two such trees with opposite answers form a pair that no
rule on the counts can solve, so a model that solves both must read routes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, islice

import numpy as np

from mazeclaims import stats
from mazeclaims._util.caches import remembered
from mazeclaims._util.errors import NotApplicable
from mazeclaims.experiments import stimuli
from mazeclaims.experiments.algorithm.counts import JUNCTIONS, edited_twins, unchanged
from mazeclaims.experiments.algorithm.minimal_pairs import both_solved, two_edge_pairs
from mazeclaims.experiments.algorithm.reach import LONG
from mazeclaims.experiments.shown import Label, Shown
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.edits import with_list
from mazeclaims.mazes.equal_degrees import trees_with_equal_degrees
from mazeclaims.mazes.junctions import Junction
from mazeclaims.mazes.lattice import cell_number, flip_some, lattice_edges, undirected
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Bools, Ints, Stream
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.tree_likelihood import all_distances, can_generate, tree_likelihoods
from mazeclaims.stats import Estimate

PAIRS = 250
SEARCHED = 100  # the most junctions to search for each pair that is wanted
LARGEST = 5  # the largest grid side on which the trees with equal counts are few enough to list
BATCH = 200  # junctions whose trees are enumerated together


@dataclass(frozen=True)
class EqualCountMazes:
    """All mazes that the generator can make with one junction's counts, moves and path.

    Attributes:
        item: The junction.
        layouts: Which passages are open, with a row for each maze.
        answers: For each maze, 1 if the junction's true branch leads to the target, -1 if its dead
            branch does, and 0 if neither does.
    """

    item: Junction
    layouts: Bools
    answers: Ints


def _equal_count_mazes(mazes: Mazes, items: Iterator[Junction]) -> Iterator[EqualCountMazes]:
    """Enumerate the mazes with each junction's counts, for a batch of junctions at a time."""
    size = mazes.size
    if size > LARGEST:
        raise NotApplicable(f"counts every maze, which takes a grid size of at most {LARGEST}")
    while batch := list(islice(items, BATCH)):
        owner, layouts = trees_with_equal_degrees(batch)
        made = can_generate(mazes.generator, size, layouts)
        owner, layouts = owner[made], layouts[made]
        ends = [(item.prompt.target, item.true.first, item.dead.first) for item in batch]
        numbers = np.array([[cell_number(cell, size) for cell in three] for three in ends])
        target, true, dead = numbers[owner].T
        away, trees = all_distances(size, layouts), np.arange(len(owner))
        answers = np.sign(away[target, dead, trees] - away[target, true, trees], dtype=np.int64)
        for place, item in enumerate(batch):
            yield EqualCountMazes(item, layouts[owner == place], answers[owner == place])


def _is_best_guess_right(mazes: Mazes, alike: EqualCountMazes, rng: Stream) -> float:
    """Return 1 if the likelier answer is the true one, 0 if it is not, and 0.5 for a tie."""
    if (alike.answers >= 0).all():
        return 1.0
    weights = tree_likelihoods(mazes.generator, mazes.size, alike.layouts, rng)
    lead = round(float(weights @ alike.answers / weights.sum()), 9)
    return (1 + float(np.sign(lead))) / 2


def best_from_counts(subject: Subject) -> dict[str, Estimate]:
    """Estimate the two-target accuracy at five and six edges that no rule on the counts can beat.

    The best rule takes the branch that is right in most of the mazes with these counts, each
    weighted by how likely the generator is to make it. It does not know how the junctions were
    chosen. ``ceiling`` is its accuracy, and ``one_tree`` is how often the counts allow only one
    maze.
    """
    mazes, rng = subject.mazes, subject.mazes.stream("ceiling")
    items, _ = edited_twins(mazes, subject.sample(JUNCTIONS), unchanged, LONG)
    found = list(_equal_count_mazes(mazes, iter(items)))
    correct = np.array([_is_best_guess_right(mazes, alike, rng) for alike in found])
    trees = np.array([len(alike.layouts) for alike in found])
    label = Label("the best rule on counts", subject.name.seed, "unedited")
    of = Shown(label, [item.prompt for item in items], {"correct": correct, "trees": trees})
    return {
        "ceiling": stats.rate(correct.reshape(-1, 2).mean(axis=1), of=of),
        "one_tree": stats.rate(trees[::2] == 1, of=of),
    }


def _relist(item: Junction, is_open: Bools, rng: Stream) -> Prompt:
    """Return the prompt for another layout, in which the shared passages keep their entries."""
    wanted = list(compress(lattice_edges(item.prompt.size), is_open))
    listed = set(map(undirected, item.edges))
    new = iter(flip_some(rng.shuffled([edge for edge in wanted if edge not in listed]), rng))
    return with_list(item, [e if undirected(e) in wanted else next(new) for e in item.edges])


def _partners_by_enumeration(mazes: Mazes, wanted: int) -> list[tuple[Junction, Prompt]]:
    """Draw each junction's partner from all mazes with its counts and the opposite answer."""
    rng, junctions = (
        mazes.stream("opposite"),
        islice(stimuli.all_junctions(mazes), SEARCHED * wanted),
    )
    opposed = (alike for alike in _equal_count_mazes(mazes, junctions) if (alike.answers < 0).any())
    return [
        (alike.item, _relist(alike.item, rng.choice([*alike.layouts[alike.answers < 0]]), rng))
        for alike in islice(opposed, wanted)
    ]


@remembered
def opposite_pairs(mazes: Mazes, wanted: int) -> list[tuple[Junction, Prompt]]:
    """Return junctions, each with a maze of the same counts and path but the opposite answer."""
    find_partners = _partners_by_enumeration if mazes.size <= LARGEST else two_edge_pairs
    pairs = find_partners(mazes, wanted)
    if not pairs:
        raise NotApplicable("none of these mazes has a partner with the same counts")
    return pairs


def solve_opposite_pairs(subject: Subject) -> dict[str, Estimate]:
    """Estimate how often both mazes of such a pair are solved. A rule on the counts scores 0."""
    return both_solved(subject, opposite_pairs(subject.mazes, subject.sample(PAIRS)))
