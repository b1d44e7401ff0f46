"""A move is forced on the solver. How unsure is it then, and what does it do next?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import entr

from mazeclaims import stats
from mazeclaims._util.caches import remembered
from mazeclaims.experiments.behaviour.counterexamples import Effect
from mazeclaims.experiments.conditions import with_conditions
from mazeclaims.experiments.shown import Label, Shown, condition_name, maze_ids
from mazeclaims.experiments.subject import Subject
from mazeclaims.experiments.together import ask_together
from mazeclaims.mazes.junctions import Junction
from mazeclaims.mazes.lattice import Cell, cells, grid_neighbours, manhattan
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Bools, Floats, Ints
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.search import Graph, adjacency
from mazeclaims.mazes.tokens.vocabulary import ID_OF
from mazeclaims.solvers.rollout import distribution, roll_out
from mazeclaims.stats import Estimate, Unit
from mazeclaims.stats.provenance import Items, Row, WithRows

Move = Literal["common", "surprising", "wall", "jump"]
MOVES: tuple[Move, ...] = ("common", "surprising", "wall", "jump")
MAZES = 1000
POINTS = 5  # the most points in one maze
CONTINUATION = 5  # the moves within which the solver may rejoin the true path


@dataclass(frozen=True)
class Point:
    """A place on the true path, and the moves that can be forced there.

    Attributes:
        maze: The number of its maze in the sample.
        graph: Each cell's neighbours in that maze.
        prompt: The prompt with the true path so far.
        rest: The true path from the next cell on.
        wrong_turns: The legal moves that leave the true path.
        wall: A neighbour on the grid that lies behind a wall.
        jump: A cell that is no neighbour on the grid.
    """

    maze: int
    graph: Graph
    prompt: Prompt
    rest: tuple[Cell, ...]
    wrong_turns: list[Cell]
    wall: Cell
    jump: Cell


@remembered
def points(mazes: Mazes, number: int) -> list[Point]:
    """Return up to five places in each of ``number`` mazes that offer every kind of move."""
    rng, found = mazes.stream("inject"), []
    for maze, solved in enumerate(mazes.take(number)):
        graph, path, usable = adjacency(solved.edges), solved.path, []
        for step, here in enumerate(path[:-1], start=1):
            barred = {*path[:step], solved.target}
            turns = [cell for cell in graph[here] if cell not in path]
            if not turns:
                continue
            beside = grid_neighbours(mazes.size, here)
            walls = [cell for cell in beside if cell not in barred and cell not in graph[here]]
            barred.update(beside)
            far = [cell for cell in cells(mazes.size) if cell not in barred]
            if walls and far:
                prompt = replace(solved, path=path[:step])
                moves = turns, rng.choice(walls), rng.choice(far)
                usable.append(Point(maze, graph, prompt, path[step:], *moves))
        found += rng.shuffled(usable)[:POINTS]
    return found


@dataclass(frozen=True)
class Injected(Items):
    """The next token after one kind of forced move. Each array has one entry for each point.

    Attributes:
        label: The model, seed and condition.
        prompts: The prompts, each of which ends in the forced move.
        mazes: The number of mazes, which are the items of the estimates.
        maze: The number of each point's maze.
        degree: The number of edges of the forced cell.
        entropy: The entropy of the next token, in nats.
        entropy_without_back: The same, with the previous cell ruled out.
        back_probability: The probability of the previous cell.
        legal: 1 where the greedy token is a neighbour of the forced cell. Here and below, tied
            tokens share that 1 evenly.
        back: 1 where it is the previous cell.
        true_next: 1 where it is the cell that the true path would have taken.
    """

    label: Label
    prompts: Sequence[Prompt]
    mazes: int
    maze: Ints
    degree: Ints
    entropy: Floats
    entropy_without_back: Floats
    back_probability: Floats
    legal: Floats
    back: Floats
    true_next: Floats

    @cached_property
    def ids(self) -> Ints:
        """An id for each maze. One that has no point counts for nothing, and keeps its number."""
        ids = np.arange(self.mazes)
        ids[self.maze] = maze_ids(self.prompts)
        return ids

    def described(self) -> list[Row]:
        """Return one row for each maze, with its first point's prompt. It is empty without one."""
        rows = Shown(self.label, self.prompts).described()
        # In reverse, so that each maze's first point is the one that stays in the dictionary.
        first = dict(zip(self.maze[::-1].tolist(), rows[::-1], strict=True))
        return [first.get(maze, {}) for maze in range(self.mazes)]

    def per_maze(self, values: Floats | Ints | Bools, where: Bools | bool = True) -> Floats:
        """Return the sum of the values in each maze, over the points in the mask ``where``."""
        return np.bincount(self.maze, values * where, minlength=self.mazes).astype(np.float64)

    def mean(self, values: Floats | Ints, unit: Unit) -> Estimate:
        """Estimate the mean of the values, averaged within each maze and then across mazes."""
        counts = self.per_maze(np.ones(len(values)))
        means = self.per_maze(values) / counts.clip(min=1)
        if unit == "percent":  # these shares can be near zero in all but a few mazes
            return stats.rate(means, counts > 0, of=self)
        return stats.mean(means, unit, counts > 0, of=self)


def _wrong_moves(point: Point) -> Iterator[Prompt]:
    """Yield all that a solver is asked at a point in order to force a wall and a wrong turn."""
    for cell in point.wall, *point.wrong_turns:
        yield point.prompt.then(cell)
    if len(point.wrong_turns) > 1:
        yield point.prompt


@remembered
def _ask_wrong_moves(subject: Subject) -> None:
    """Ask a cached solver about walls and wrong turns at once, since they are always compared."""
    ask_together(subject, map(_wrong_moves, points(subject.mazes, subject.sample(MAZES))))


def _forced(subject: Subject, move: Move) -> tuple[list[Point], list[Prompt]]:
    """Return the points, and the prompt of each with the forced move added."""
    places = points(subject.mazes, subject.sample(MAZES))
    if move in ("wall", "surprising"):
        _ask_wrong_moves(subject)
    if move != "surprising":
        forced = [{"common": p.rest[0], "wall": p.wall, "jump": p.jump}[move] for p in places]
    else:  # the wrong turn that this solver finds least likely; most points offer only one
        unclear = [point.prompt for point in places if len(point.wrong_turns) > 1]
        rows = iter(subject.solver.log_probs(unclear) if unclear else ())
        forced = []
        for turns in (point.wrong_turns for point in places):
            least = next(rows)[[ID_OF[cell] for cell in turns]].argmin() if len(turns) > 1 else 0
            forced.append(turns[least])
    return places, [point.prompt.then(cell) for point, cell in zip(places, forced, strict=True)]


@remembered
@with_conditions
def injected(subject: Subject, move: Move) -> Injected:
    """Force one kind of move at every point, and return what the solver would write next."""
    places, prompts = _forced(subject, move)
    log_probs = subject.solver.log_probs(prompts)
    probabilities, greedy = np.exp(log_probs), distribution(log_probs, temperature=0)
    onward = [point.graph[prompt.path[-1]] for point, prompt in zip(places, prompts, strict=True)]
    rows, degree = np.arange(len(places)), np.array(list(map(len, onward)))
    legal = rows.repeat(degree), np.array([ID_OF[cell] for near in onward for cell in near])
    back = rows, np.array([ID_OF[point.prompt.path[-1]] for point in places])
    forward = probabilities.copy()
    forward[back] = 0
    forward /= forward.sum(axis=1, keepdims=True).clip(min=1e-300)
    return Injected(
        label=subject.label(condition_name("inject", move)),
        prompts=prompts,
        mazes=subject.sample(MAZES),
        maze=np.array([point.maze for point in places]),
        degree=degree,
        entropy=entr(probabilities).sum(axis=1),
        entropy_without_back=entr(forward).sum(axis=1),
        back_probability=probabilities[back],
        legal=np.bincount(legal[0], greedy[legal], minlength=len(places)).astype(np.float64),
        back=greedy[back],
        true_next=greedy[rows, [ID_OF[point.rest[0]] for point in places]],
    )


def kinds_forced(subject: Subject) -> list[set[str]]:
    """Return for each of the ``MOVES`` the kinds of move that the forced cells turn out to be."""

    def kind(point: Point, prompt: Prompt) -> str:
        here, there = prompt.path[-2:]
        if there in point.graph[here]:
            return "common" if there == point.rest[0] else "surprising"
        return "wall" if manhattan(here, there) == 1 else "jump"

    return [set(map(kind, *_forced(subject, move))) for move in MOVES]


def entropy(subject: Subject, move: Move) -> Estimate:
    """Estimate the entropy of the token after a forced move, in nats."""
    result = injected(subject, move)
    return result.mean(result.entropy, "nats")


def extra_entropy_after_wall(subject: Subject) -> Estimate:
    """Estimate the entropy after a step through a wall, less that after an unlikely legal move."""
    return entropy(subject, "wall") - entropy(subject, "surprising")


@remembered
def _rejoins(subject: Subject, move: Move) -> Floats:
    """Return 1 for each point where the solver meets the rest of the true path soon after."""
    places, prompts = _forced(subject, move)
    rng = subject.mazes.stream("continuation", move)
    rollouts = roll_out(subject.solver, prompts, steps=CONTINUATION, rng=rng)
    added = (r.path[len(prompt.path) :] for r, prompt in zip(rollouts, prompts, strict=True))
    rejoined = [
        not set(new).isdisjoint(point.rest) for new, point in zip(added, places, strict=True)
    ]
    return np.array(rejoined, dtype=np.float64)


@with_conditions
def reaction(
    subject: Subject,
    kind: Literal["legal", "back", "true_next", "rejoin"],
    moves: Sequence[Move] = ("wall", "surprising"),
    *,
    leaves: bool = False,
) -> Estimate:
    """Estimate how often the solver reacts to forced moves in one way.

    Args:
        subject: The model, and the mazes to test it on.
        kind: The reaction: its next move is "legal", is "back" to the previous cell, or is the
            "true_next" cell; or it will "rejoin" the true path within five moves.
        moves: The kinds of forced move to pool.
        leaves: Whether to count the forced cells that are dead ends, or else all the others.
    """
    amounts, trials = [], []
    for move in moves:
        result = injected(subject, move)
        values = _rejoins(subject, move) if kind == "rejoin" else getattr(result, kind)
        chosen = (result.degree == 1) == leaves
        amounts.append(result.per_maze(values, chosen))
        trials.append(result.per_maze(chosen))
    of = [injected(subject, move) for move in moves]
    return stats.share(np.sum(amounts, axis=0), np.sum(trials, axis=0), of=of)


@dataclass(frozen=True)
class Reaction(WithRows):
    """How a model reacts to a forced move.

    The three rates are in percent, of greedy moves, and leave out forced cells that are dead ends.

    Attributes:
        entropy: The entropy of the next token, in nats.
        legal: How often its next move is a legal one from the forced cell.
        back: How often its next move is back to the previous cell.
        rejoins: How often it meets the rest of the true path within five moves.
    """

    entropy: Estimate
    legal: Estimate
    back: Estimate
    rejoins: Estimate


@with_conditions
def inject(subject: Subject, move: Move) -> Reaction:
    """Force a move on a model partway along the true path, and measure how it reacts.

    Args:
        subject: The model, and the mazes to test it on.
        move: The move to force. "common" is the right move, and "surprising" the legal wrong turn
            that the model finds least likely. "wall" is a step through a wall, and "jump" a move to
            a cell that is no neighbour.

    Returns:
        The ``Reaction``: ``entropy``, ``legal``, ``back`` and ``rejoins``.
    """
    return Reaction(
        entropy=entropy(subject, move),
        legal=reaction(subject, "legal", [move]),
        back=reaction(subject, "back", [move]),
        rejoins=reaction(subject, "rejoin", [move]),
    )


def _behind_a_wall(item: Junction) -> list[Cell]:
    """Return the unvisited neighbours behind a wall, except the target. There is one at most."""
    barred = {*item.prompt.path, item.prompt.target, item.true.first, item.dead.first}
    return [cell for cell in grid_neighbours(item.prompt.size, item.cell) if cell not in barred]


def goes_on(subject: Subject) -> Effect:
    """Return the effect that a model forced through the junction's wall does not step back."""

    def margin(items: Sequence[Junction]) -> Floats:
        log_probs = subject.solver.log_probs([i.prompt.then(*_behind_a_wall(i)) for i in items])
        back = range(len(items)), [ID_OF[item.cell] for item in items]
        others = log_probs.copy()
        others[back] = -np.inf
        return np.asarray(others.max(axis=1) - log_probs[back])

    failure = "a forced move through the junction's wall is followed by a step back"
    return Effect(subject, margin, failure, lambda item: bool(_behind_a_wall(item)))
