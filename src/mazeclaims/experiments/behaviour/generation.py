"""Left to write the path itself, does the solver solve the maze, and are its steps legal?"""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from mazeclaims import stats
from mazeclaims._util.caches import remembered
from mazeclaims.experiments.conditions import require_at_least
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.edits import permute_prompt_labels
from mazeclaims.mazes.lattice import manhattan
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Stream
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.search import shared_adjacency
from mazeclaims.mazes.tokens.vocabulary import PATH_END
from mazeclaims.solvers.cached import Cached
from mazeclaims.solvers.rollout import Rollout, roll_out
from mazeclaims.stats import Estimate
from mazeclaims.stats.provenance import WithRows

SOLVE_MAZES = 2000
SAMPLED_MAZES = 500
TEMPERATURES = (0.0, 0.25, 0.5, 0.75, 1.0)
FAULTS = ("wall", "jump", "revisit", "token")


@remembered
def _solved(mazes: Mazes, number: int) -> list[Prompt]:
    return mazes.take(number)


def _questions(subject: Subject, solved: list[Prompt]) -> list[Prompt]:
    """Return the prompts without their paths.

    A cached solver is first told the paths, so that it can answer along each in one pass.
    """
    if isinstance(subject.solver, Cached):
        subject.solver.prefetch_paths(solved)
    return [replace(prompt, path=()) for prompt in solved]


def _solves_exactly(subject: Subject, solved: list[Prompt], rng: Stream) -> list[bool]:
    """Return whether each greedy output is the maze's only path, followed by the end token."""
    paths = [prompt.path for prompt in solved]
    rollouts = roll_out(subject.solver, _questions(subject, solved), rng=rng, expected=paths)
    return [r == Rollout(path, PATH_END) for r, path in zip(rollouts, paths, strict=True)]


@remembered
def solves(subject: Subject) -> list[bool]:
    """Return whether the subject solves each maze of its sample exactly."""
    solved = _solved(subject.mazes, subject.sample(SOLVE_MAZES))
    return _solves_exactly(subject, solved, subject.mazes.stream("ties"))


@remembered
def solve_rate(subject: Subject, *, shuffled: bool = False) -> Estimate:
    """Measure how often a model writes exactly the path from the origin to the target.

    Args:
        subject: The model, and the mazes to test it on.
        shuffled: Whether the cells are renamed at random, so that a label says nothing of where its
            cell lies.

    Returns:
        An ``Estimate`` of the share of mazes, in percent. Decoding is greedy, and the path must be
        followed by the end token.

    Example:
        >>> import mazeclaims as mc
        >>> round(mc.lab.solve_rate(mc.Subject(mc.Mazes(), "bfs", limit=20)).value)
        100
    """
    solved = drawn = _solved(subject.mazes, subject.sample(SOLVE_MAZES))
    if shuffled:
        rng = subject.mazes.stream("permuted labels")
        solved = [permute_prompt_labels(prompt, rng) for prompt in solved]
        outcomes = _solves_exactly(subject, solved, rng)
    else:
        outcomes = solves(subject)
    correct = np.array(outcomes, float)
    asked = [replace(prompt, path=()) for prompt in solved]
    of = subject.shown("labels shuffled" if shuffled else "unedited", asked, correct=correct)
    return stats.rate(correct, of=replace(of, origins=drawn))


def classify_steps(prompt: Prompt, rollout: Rollout) -> Counter[str]:
    """Count the steps after the origin that are "legal", and those with each of the ``FAULTS``."""
    graph, kinds, visited = shared_adjacency(prompt.edges), [], set()
    for here, there in pairwise(rollout.path):
        visited.add(here)
        if there not in graph.get(here, ()):
            kinds.append("wall" if manhattan(here, there) == 1 else "jump")
        else:
            kinds.append("revisit" if there in visited else "legal")
    if rollout.stop not in (None, PATH_END):
        kinds.append("token")
    return Counter(kinds)


@dataclass(frozen=True)
class Steps(WithRows):
    """How legal the steps are in the paths that a model writes. All rates are in percent.

    Attributes:
        illegal: The share of steps that are illegal.
        by_fault: That share for each fault: a step through a "wall", a "jump" to a cell that is no
            neighbour, a "revisit", or a "token" that is neither a cell nor the end of the path.
        on_path: The share of mazes in which the model writes the true path.
    """

    illegal: Estimate
    by_fault: dict[str, Estimate]
    on_path: Estimate


def sample_steps(subject: Subject, temperature: float = 0.0, *, n: int | None = None) -> Steps:
    """Measure how often a step that a model writes is illegal, and in what way.

    Args:
        subject: The model, and the mazes to test it on.
        temperature: The temperature at which steps are sampled. 0 is greedy.
        n: The number of mazes. A subject's ``limit`` or ``cap`` can lower it. The default is the
            subject's ``limit``, or else 500.

    Returns:
        The ``Steps``: ``illegal``, ``by_fault`` and ``on_path``.
    """
    require_at_least("temperature", temperature, 0)
    if n is None:
        number = subject.sample(SAMPLED_MAZES)
    else:
        require_at_least("n", n, 1)
        number = subject.at_most(n)
    return _steps(subject, temperature, min(number, subject.sample_size.walks))


@remembered
def _steps(subject: Subject, temperature: float, number: int) -> Steps:
    solved = _solved(subject.mazes, number)
    prompts = [prompt.then(prompt.origin) for prompt in _questions(subject, solved)]
    rng = subject.mazes.stream("sampling", str(float(temperature)))
    rollouts = roll_out(subject.solver, prompts, temperature=temperature, rng=rng)
    kinds = list(map(classify_steps, prompts, rollouts))
    total = np.array([counts.total() for counts in kinds])
    faults = {fault: np.array([counts.get(fault, 0) for counts in kinds]) for fault in FAULTS}
    on_path = [r.path == prompt.path for r, prompt in zip(rollouts, solved, strict=True)]
    walked = [replace(prompt, path=r.path) for r, prompt in zip(rollouts, solved, strict=True)]
    of = subject.shown(f"walked at temperature {temperature:g}", walked)
    by_fault = {fault: stats.share(counts, total, of=of) for fault, counts in faults.items()}
    illegal = stats.share(sum(faults.values()), total, of=of)
    return Steps(illegal, by_fault, stats.rate(on_path, of=of))


def sweep_changes(subject: Subject, mazes: int = SAMPLED_MAZES) -> list[Estimate]:
    """Return the change in the rate of illegal steps from each of ``TEMPERATURES`` to the next."""
    rates = [sample_steps(subject, temperature, n=mazes).illegal for temperature in TEMPERATURES]
    return [warmer - cooler for cooler, warmer in pairwise(rates)]
