"""Solve the mazes in a file, and draw the paths."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mazeclaims.cli.options import MODEL_HELP
from mazeclaims.errors import InputError
from mazeclaims.formats.reading import read_placed
from mazeclaims.mazes.maze import Prompt
from mazeclaims.models.loading import is_checkpoint, load
from mazeclaims.solvers.answer import Answer, forks, solve_all
from mazeclaims.solvers.rollout import BATCH

PLOTTED = 12
PLOT_TYPES = (".png", ".svg", ".pdf")


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="tokens, ASCII pictures, JSON or .zanj; - for standard input")
    add("--model", required=True, metavar="MODEL", help=MODEL_HELP)
    add("--seed", type=int, help="which run of a shipped model (default: 0)")
    add("--json", action="store_true", help="print one JSON object a maze")
    add("--plot", type=Path, metavar="FILE", help=f"draw the first {PLOTTED} as PNG, SVG or PDF")


def _batches(file: str, network: Any) -> Iterator[list[Prompt]]:
    """The mazes before a bad one are still handed over."""
    batch = []
    try:
        for place, prompt in read_placed(file):
            try:
                if network:
                    network.check(prompt, steps=prompt.size**2)
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
            batch.append(prompt)
            if len(batch) == BATCH:
                yield batch
                batch = []
    except InputError:
        yield batch
        raise
    yield batch


def run(arguments: Namespace) -> None:
    if arguments.plot and arguments.plot.suffix.lower() not in PLOT_TYPES:
        raise InputError(f"--plot takes a name that ends in {', '.join(PLOT_TYPES)}")
    solver = load(arguments.model, arguments.seed)
    network = solver if is_checkpoint(arguments.model) else None
    first: list[Answer] = []
    number = 0
    for batch in _batches(arguments.file, network):
        for answer in solve_all(solver, batch):
            number += 1
            if number <= PLOTTED:
                first.append(answer)
            if arguments.json:
                facts = {"path": answer.path, "correct": answer.correct, "ended": answer.ended}
                print(json.dumps({"maze": number, **facts}))
            else:
                print(f"maze {number}: {answer}\n")
        if network:
            network.forget()
    if arguments.plot:
        from mazeclaims.reporting.pictures import plot_answers

        plot_answers([(answer, forks(solver, answer)) for answer in first], arguments.plot)
        if number > PLOTTED:
            print(f"The plot shows the first {PLOTTED} of {number} mazes.", file=sys.stderr)
