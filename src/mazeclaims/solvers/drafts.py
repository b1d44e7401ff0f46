"""Guess a network's next moves, so that one pass answers many steps of a rollout.

A network usually writes the shortest route, and can answer at every step of a given path in one
pass. So it is run along that route, and along a new guess from any cell at which it leaves the last
one. This is speculative decoding, and the guess is its draft. It changes the time, not the path.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from mazeclaims._util.errors import Unreadable
from mazeclaims.mazes.lattice import Cell
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Floats
from mazeclaims.mazes.search import Graph, adjacency, distances
from mazeclaims.solvers.cached import Cached
from mazeclaims.solvers.checked import call_user_code
from mazeclaims.solvers.protocol import Solver, whole_path_reader

DRAFT_CELLS = 10  # the length at which a draft is cut, unless it is a rollout's first

Path = tuple[Cell, ...]


@dataclass(frozen=True)
class _Guide:
    """Guesses the paths through one maze."""

    prompt: Prompt

    @cached_property
    def _graph(self) -> Graph:
        return adjacency(self.prompt.edges)

    @cached_property
    def _away(self) -> dict[Cell, int]:
        return distances(self._graph, self.prompt.target)

    def draft(self, path: Path) -> Path:
        """Guess the cells that a network will add to a path, which continues the prompt's own.

        A lost network tends to repeat its own moves, above all its jumps between unlinked cells,
        and seldom turns back before a dead end. So the draft does the same, and otherwise heads
        for the target. The first is a shortest route.
        """
        graph, away = self._graph, self._away
        move_after: dict[Path, Cell] = dict(zip(pairwise(path), path[2:], strict=False))
        jump_from = {a: b for a, b in pairwise(path) if b not in graph.get(a, ())}
        cells = list(path or [self.prompt.origin])
        whole_route = away.get(cells[-1], 0) if path == self.prompt.path else 0
        most = min(len(cells) + max(DRAFT_CELLS, whole_route), self.prompt.size**2)
        while len(cells) < most:
            if repeated := move_after.get(tuple(cells[-2:])) or jump_from.get(cells[-1]):
                cells.append(repeated)
            elif away.get(cells[-1]):
                beside = graph[cells[-1]]
                onward = [cell for cell in beside if cell not in cells[-2:]] or beside
                cells.append(min(onward, key=away.__getitem__))
            else:  # the draft is at the target, or cannot reach it
                break
        return tuple(cells[len(path) :])


class Drafts:
    """A network's answers along the latest draft of each rollout in a batch.

    A rollout is known by its index in the batch, and its path may only grow.

    Args:
        solver: The solver that writes the paths. Only a network gets any drafts.
    """

    def __init__(self, solver: Solver) -> None:
        self._network = whole_path_reader(solver)
        self._cached = solver if isinstance(solver, Cached) else None
        self._guides: dict[int, _Guide] = {}
        self._checked: dict[int, tuple[Path, Floats]] = {}

    def answers(self, prompts: Mapping[int, Prompt]) -> dict[int, Floats]:
        """Return the log-probabilities after those prompts whose paths still follow their draft."""
        known = {}
        for row, (drafted, along) in self._checked.items():
            if row in prompts and drafted[: len(path := prompts[row].path)] == path:
                known[row] = along[len(path) - len(drafted) - 1]
        return known

    def renew(self, prompts: Mapping[int, Prompt]) -> Mapping[int, NDArray[np.floating]]:
        """Run the network along a new draft for each prompt, and return its ``answers``.

        There are none if the solver is no network, or cannot read the drafts. If a ``Cached``
        solver already has some of the answers, those are returned instead, and nothing is run.
        """
        if (network := self._network) is None:
            return {}
        if self._cached and (kept := self._cached.recall(prompts)):
            return kept
        drafts = [
            prompt.then(*self._guides.setdefault(row, _Guide(prompt)).draft(prompt.path))
            for row, prompt in prompts.items()
        ]
        starts = [len(prompt.path) for prompt in prompts.values()]
        try:
            along = call_user_code(
                "log_probs_along", lambda: network.log_probs_along(drafts, starts=starts)
            )
        except Unreadable:  # a draft is too long for the network, whose own path may yet be shorter
            return {}
        if np.isnan(np.concatenate(along)).any():  # left for a `Checked` solver to refuse
            return {}
        self._checked = {
            row: (draft.path, answers)
            for row, draft, answers in zip(prompts, drafts, along, strict=True)
        }
        return self.answers(prompts)
