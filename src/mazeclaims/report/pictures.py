"""Draws mazes, and a model's answers."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mazeclaims.mazes.lattice import Cell, Edge, cells, undirected
from mazeclaims.mazes.maze import Prompt
from mazeclaims.report.folder import publish
from mazeclaims.report.style import LIGHT, OURS, SOURCE, rendered
from mazeclaims.solvers.answer import Answer


def draw_line(axes: Axes, line: Sequence[Cell], **style: object) -> None:
    axes.plot([col for _, col in line], [row for row, _ in line], **style)  # type: ignore[arg-type]


def badge(
    axes: Axes, at: tuple[float, float], text: str, colour: str, shape: str = "circle"
) -> None:
    box = {"boxstyle": f"{shape},pad=0.18", "facecolor": colour, "linewidth": 0}
    axes.text(at[1], at[0], text, color="white", fontsize=7, ha="center", va="center", bbox=box)


def draw_graph(
    axes: Axes, prompt: Prompt, before: Prompt | None = None, width: float = 1.3
) -> None:
    """Each listed passage is a line. Those that ``before`` lacks or has in addition stand out."""
    listed, earlier = ({undirected(e) for e in p.edges if e} for p in (prompt, before or prompt))
    for edge in sorted(earlier - listed):
        draw_line(axes, edge, color="0.7", linewidth=1, linestyle=":")
    for edge in sorted(listed):
        draw_line(
            axes,
            edge,
            color="0.3" if edge in earlier else SOURCE,
            linewidth=width if edge in earlier else 2 * width,
        )
    draw_line(axes, cells(prompt.size), color="0.3", linestyle="", marker="o", markersize=2.5)
    draw_line(axes, prompt.path, color=LIGHT, linewidth=6, zorder=0, solid_capstyle="round")
    badge(axes, prompt.origin, "S", OURS)
    badge(axes, prompt.target, "E", SOURCE)
    axes.set(xlim=(-0.4, prompt.size - 0.6), ylim=(prompt.size - 0.6, -0.4), aspect="equal")
    axes.axis("off")


def plot_answers(answers: Sequence[tuple[Answer, Mapping[Edge, float]]], path: Path) -> None:
    """Each answer comes with the solver's probabilities at its forks."""

    def draw() -> Figure:
        columns, side = min(len(answers), 3), min(0.65 * max(a.prompt.size for a, _ in answers), 8)
        rows, side = math.ceil(len(answers) / columns), max(side, 2.5)
        figure = Figure(figsize=(side * columns, (side + 0.2) * rows))
        for number, (answer, forks) in enumerate(answers, start=1):
            axes = figure.add_subplot(rows, columns, number)
            draw_graph(axes, replace(answer.prompt, path=answer.path))
            axes.set_title(f"maze {number}: {'correct' if answer.correct else 'wrong'}")
            for (u, v), probability in forks.items():
                middle = (u[0] + v[0]) / 2, (u[1] + v[1]) / 2
                badge(axes, middle, f"{probability:.0%}", "0.2", "round")
        return figure

    publish(path.parent, {path.name: rendered(draw, path.suffix[1:].lower())})
