"""A solver's path through a maze, judged and ready to show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape

import numpy as np

from mazeclaims.mazes.drawing import draw
from mazeclaims.mazes.lattice import Cell, name
from mazeclaims.mazes.maze import Maze, Prompt
from mazeclaims.mazes.search import adjacency
from mazeclaims.mazes.vocabulary import ID_OF, PATH_END, TOKENS
from mazeclaims.solvers.checked import Checked
from mazeclaims.solvers.protocol import Solver
from mazeclaims.solvers.rollout import Rollout, roll_out


@dataclass(frozen=True, repr=False)
class Answer:
    prompt: Prompt
    rollout: Rollout

    @property
    def path(self) -> tuple[Cell, ...]:
        return self.rollout.path

    @property
    def ended(self) -> bool:
        return self.rollout.stop == PATH_END

    @property
    def correct(self) -> bool:
        return self.rollout.solves(self.prompt)

    def _steps(self) -> str:
        """The path, and what stopped it if <PATH_END> did not."""
        stop, steps = self.rollout.stop, list(map(name, self.path))
        if not self.ended:
            steps.append(TOKENS[stop] if stop is not None and stop < len(TOKENS) else "...")
        return " ".join(steps)

    def _shortest(self) -> str:
        return " ".join(map(name, self.prompt.maze().shortest_path()))

    def __repr__(self) -> str:
        rows = ["correct" if self.correct else "wrong", draw(self.prompt.maze(), self.path)]
        rows.append(f"path:     {self._steps()}")
        if not self.correct:
            rows.append(f"shortest: {self._shortest()}")
        return "\n".join(rows)

    def _repr_html_(self) -> str:
        picture = replace(self.prompt, path=self.path)._repr_svg_()
        caption = f"{'correct' if self.correct else 'wrong'}: {escape(self._steps())}"
        if not self.correct:
            caption += f"<br/>shortest: {self._shortest()}"
        return f"<figure>{picture}<figcaption>{caption}</figcaption></figure>"


def solve_all(solver: Solver, mazes: Sequence[Maze | Prompt]) -> list[Answer]:
    """Greedy paths. A path that a prompt already holds is set aside."""
    prompts = [m.prompt() if isinstance(m, Maze) else replace(m, path=()) for m in mazes]
    return list(map(Answer, prompts, roll_out(Checked(solver).remembering(), prompts)))


def solve(solver: Solver, maze: Maze | Prompt) -> Answer:
    return solve_all(solver, [maze])[0]


def forks(solver: Solver, answer: Answer) -> dict[tuple[Cell, Cell], float]:
    """The solver's probability of each onward move, wherever its path had a choice of them."""
    graph, path = adjacency(answer.prompt.edges), answer.path
    found: dict[tuple[Cell, Cell], float] = {}
    for step, cell in enumerate(path):
        onward = [other for other in graph.get(cell, ()) if other not in path[:step][-1:]]
        if len(onward) > 1 and cell != answer.prompt.target:
            (log_probs,) = solver.log_probs([answer.prompt.then(*path[: step + 1])])
            found |= {(cell, other): float(np.exp(log_probs[ID_OF[other]])) for other in onward}
    return found
