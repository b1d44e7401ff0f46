"""Time whole paths from a Hugging Face model, beside its own batched ``generate``, and the hooks.

A shipped network is converted to a GPT-2, or to a Llama if its positions are rotary.
Times are CPU times on one thread. The two sides take turns, because the machine's speed drifts.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from statistics import median
from typing import Any

import torch
import transformers

import mazeclaims as mc
from mazeclaims._util import caches
from mazeclaims.mazes.lattice import Cell
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.tokens.vocabulary import CELL_OF, PADDING, SPECIAL, vocabulary_size
from mazeclaims.solvers.answer import solve_all

TURNS = 3
GENERATE_BATCHES = 10, 25, 50, 100  # `generate` is timed at each size, and its best time counts
# Architectures that get random weights, and their own settings. They never find a path.
UNTRAINED: dict[str, dict[str, int]] = {
    "qwen2": {"num_attention_heads": 8, "num_key_value_heads": 2},
    "gpt_neox": {"num_attention_heads": 4},
}
# A model, the generator of the mazes, and their number.
CASES = (
    ("prim", "prim", 10),
    ("prim", "prim", 300),
    ("large", "prim", 12),
    # These models are often wrong, so that a pass along the shortest route saves little.
    ("prim", "dfs", 100),
    ("7x7-small", "prim", 100),
    ("qwen2", "prim", 100),
    # Our code was not tuned on these.
    ("gpt_neox", "prim", 50),
    ("7x7-large", "dfs", 40),
    ("7x7-small", "dfs", 10),
    ("terry", "prim", 200),
)
HOOKED_PROMPTS = 336

Paths = list[tuple[Cell, ...]]


def _generate(converted: Any, prompts: Sequence[Prompt], batch: int) -> Paths:
    """Return the paths that the library writes, stopping as we do at any token that is no cell."""
    paths, cells = [], prompts[0].size ** 2
    for start in range(0, len(prompts), batch):
        ids = torch.tensor([mc.encode(prompt) for prompt in prompts[start : start + batch]])
        written = converted.generate(
            ids,
            attention_mask=torch.ones_like(ids),
            max_new_tokens=cells,
            do_sample=False,
            eos_token_id=list(range(len(SPECIAL))),
            pad_token_id=PADDING,
        )
        for row in written[:, ids.shape[1] :].tolist():
            paths.append(tuple(CELL_OF[token] for token in row if token in CELL_OF))
    return paths


def _solve(model: mc.Solver, prompts: Sequence[Prompt]) -> Paths:
    caches.forget()
    return [answer.path for answer in solve_all(model, prompts)]


def _seconds(jobs: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    """Return each job's median CPU time."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(TURNS):
        for name, job in jobs.items():
            start = time.process_time()
            job()
            times[name].append(time.process_time() - start)
    return {name: median(each) for name, each in times.items()}


def _converted(name: str) -> tuple[Any, mc.Mazes]:
    """Return a model of transformers, and the mazes that it was made for."""
    if name not in UNTRAINED:
        native = mc.load(name)
        return mc.to_hugging_face(native), native.mazes
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        name,
        vocab_size=vocabulary_size(5),
        hidden_size=128,
        intermediate_size=512,
        num_hidden_layers=4,
        **UNTRAINED[name],
    )
    return transformers.AutoModelForCausalLM.from_config(config).eval(), mc.Mazes()


def _whole_paths(name: str, generator: str, count: int) -> None:
    converted, own = _converted(name)
    mazes = replace(own, generator=generator)
    solved = mazes.take(count)
    prompts = [replace(prompt, path=()) for prompt in solved]
    model = mc.load(converted, generator=own.generator, size=own.size)

    paths = _solve(model, prompts)
    assert paths == _generate(converted, prompts, GENERATE_BATCHES[0]), "the paths differ"
    right = sum(path == prompt.path for path, prompt in zip(paths, solved, strict=True))

    batches = {min(batch, count) for batch in GENERATE_BATCHES}
    theirs = {f"generate {n}": partial(_generate, converted, prompts, n) for n in batches}
    seconds = _seconds({"ours": partial(_solve, model, prompts), **theirs})
    ours, best = seconds["ours"], min(seconds[job] for job in theirs)
    print(
        f"{name} as {type(converted).__name__}, "
        f"{count} {generator} {mazes.size}x{mazes.size} mazes, {right} solved, "
        f"{sum(map(len, paths)) / count:.0f} cells a path: "
        f"{1e3 * ours / count:.2f} ms a maze, generate {1e3 * best / count:.2f} ms, "
        f"{best / ours:.1f} times its speed",
        flush=True,
    )


def _hooks() -> None:
    model = mc.load("prim")
    prompts = model.mazes.take(HOOKED_PROMPTS)

    def ignore(_layer: int, _tensor: torch.Tensor) -> None:
        pass

    hooks = {"after": mc.Hooks(after=ignore), "attention": mc.Hooks(attention=ignore)}
    seconds = _seconds({name: partial(model.run, prompts, each) for name, each in hooks.items()})
    for name, each in seconds.items():
        print(f"prim with an `{name}` hook: {1e3 * each / len(prompts):.2f} ms a prompt")


def main() -> None:
    """Print the speeds."""
    torch.set_num_threads(1)
    for case in CASES:
        _whole_paths(*case)
    _hooks()


if __name__ == "__main__":
    main()
