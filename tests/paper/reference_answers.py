"""Prints what PyTorch and the Python programs answer, for the browser's tests to compare.

Standard input is a JSON list of questions. Each holds a model's name, a maze in the playground's
form, and a path. Standard output is a JSON list of the answers.
"""

import json
import sys
from dataclasses import replace

import torch

from mazeclaims.mazes.lattice import cells
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.tokens.encoding import encode
from mazeclaims.mazes.tokens.layout import list_positions
from mazeclaims.models.loading.catalogue import find_checkpoint
from mazeclaims.nn.checkpoint import load_checkpoint
from mazeclaims.solvers.program import Board
from mazeclaims.solvers.search import Search
from mazeclaims.solvers.shortcut import Shortcut

SIZE = 5
PROGRAMS = {"search": Search(), "shortcut": Shortcut()}


def as_prompt(maze, path):
    """Return the prompt for a maze of the playground, whose cells are numbers with labels."""
    labels = [cells(SIZE)[label] for label in maze["labels"]]
    edges = tuple(tuple(labels[cell] for cell in entry["ends"]) for entry in maze["entries"])
    # Each entry keeps its slot when another is removed, and the list ends where a whole one would.
    slots = (*(entry["slot"] for entry in maze["entries"]), SIZE**2 - 1)
    origin, target = labels[maze["origin"]], labels[maze["target"]]
    return Prompt(SIZE, edges, origin, target, tuple(labels[cell] for cell in path), slots)


def answer(name, maze, path):
    """Return the model's logits and each program's scores, after every step of the path."""
    prompt = as_prompt(maze, path)
    tokens, positions = encode(prompt), list_positions([prompt])[0].tolist()
    after_list = positions[-1] + 1
    positions += range(after_list, after_list + len(tokens) - len(positions))
    model = load_checkpoint(find_checkpoint(name))
    logits = model(torch.tensor([tokens]), torch.tensor([positions]))[0, -len(path) :]
    steps = [replace(prompt, path=prompt.path[: n + 1]) for n in range(len(path))]
    scores = {key: program.scores(Board.of(steps)).tolist() for key, program in PROGRAMS.items()}
    return scores | {"logits": logits.tolist()}


json.dump([answer(*question) for question in json.load(sys.stdin)], sys.stdout)
