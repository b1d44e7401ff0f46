"""What the models in the paper's page need beside their weights: tokens, programs and examples."""

from dataclasses import asdict
from typing import Any

from charts.argument import shuffled_labels, twins
from mazeclaims.catalogue import find_checkpoint
from mazeclaims.experiments.example import example
from mazeclaims.experiments.front import distance_probes
from mazeclaims.experiments.programs import margins, rewired_versions
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.edits import swapped
from mazeclaims.mazes.lattice import Cell, cells
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rewiring import repaired
from mazeclaims.mazes.rng import Floats, Stream
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.vocabulary import SPECIAL, cell_ids
from mazeclaims.models.model import from_network
from mazeclaims.nn.checkpoint import load_checkpoint
from mazeclaims.solvers import search, shortcut
from mazeclaims.solvers.program import number

MAZES = Mazes()
DIGITS = 4  # of a probe's weights


def _numbers(places: tuple[Cell, ...] | list[Cell]) -> list[int]:
    return [number(cell, MAZES.size) for cell in places]


def _maze(prompt: Prompt, labels: dict[Cell, Cell] | None = None) -> dict[str, Any]:
    """As paper/playground/maze.js keeps it."""
    return {
        "entries": [{"ends": _numbers(e), "slot": n} for n, e in enumerate(prompt.edges) if e],
        "origin": number(prompt.origin, MAZES.size),
        "target": number(prompt.target, MAZES.size),
        "labels": _numbers([labels[c] if labels else c for c in cells(MAZES.size)]),
    }


def _examples() -> dict[str, dict[str, Any]]:
    (first, second), (junction, edited) = twins(), example()
    (rewired,) = rewired_versions(MAZES, 1, range(5, 7))
    trap = rewired[margins(shortcut.Shortcut(), rewired).argmin()]
    return {
        "First figure": _maze(first.prompt),
        "Its other target": _maze(second.prompt),
        "Labels shuffled": _maze(first.prompt, shuffled_labels()),
        "Paired at random": _maze(repaired(first, Stream("argument"))),
        "Chain relabelled": _maze(swapped(first, "chain")),
        "Made to trap the shortcut": _maze(trap.prompt),
        "Appendix junction": _maze(junction.prompt),
        "Its minimal pair": _maze(edited["minimal"]),
    }


def _rounded(weights: Floats) -> Any:
    return (weights.round(DIGITS) + 0.0).tolist()  # the sum turns -0.0 into 0.0


def _model(name: str, *, shuffled: bool) -> dict[str, Any]:
    """The first seed. The probes read the search, so a model that does not search gets none.

    They are fitted in double precision, in which every CPU gives the same digits.
    """
    model = load_checkpoint(find_checkpoint(name))
    config, subject = model.config, Subject(MAZES, from_network(model).double())
    probes = distance_probes(subject) if shuffled else []
    return {
        "name": name,
        "shuffled": shuffled,
        "heads": config.heads,
        "owners": [config.owner(layer) for layer in range(config.layers)],
        "probes": [
            {
                "weights": _rounded(probe.coef_),
                "intercepts": _rounded(probe.intercept_),
            }
            for probe in probes
        ],
    }


def playground() -> dict[str, Any]:
    odds = shortcut.usual_odds(MAZES.size)
    with_geometry = _model("depth-2", shuffled=False) | {
        "title": "With geometry: two layers",
        "program": "shortcut",
        "numbers": asdict(shortcut.Shortcut()) | {"odds": odds.tolist()},
    }
    without = _model("searcher", shuffled=True) | {
        "title": "Without geometry: the searcher",
        "program": "search",
        "numbers": asdict(search.Search()) | {"sight": search.SIGHT},
    }
    return {
        "size": MAZES.size,
        "special_tokens": {token: index for index, token in enumerate(SPECIAL)},
        "cell_tokens": cell_ids(MAZES.size).tolist(),
        "models": [with_geometry, without],
        "examples": [{"title": title, "maze": maze} for title, maze in _examples().items()],
    }
