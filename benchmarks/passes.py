"""Measure the prompts a second that the audit answers, beside plain PyTorch and transformers."""

import time
from collections.abc import Callable, Sequence
from statistics import median

import numpy as np
import torch
from peak import peak

import mazeclaims as mc
from mazeclaims._util import caches
from mazeclaims.experiments import stimuli
from mazeclaims.experiments.junction import junction
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Floats
from mazeclaims.models.batches import make_batches
from mazeclaims.models.model import Model
from mazeclaims.nn.inference import flushing_denormals
from mazeclaims.solvers.cached import Cached

PROMPTS, TURNS = 512, 7
# One way to compute the next token's log-probabilities for each prompt.
Answerer = Callable[[Sequence[Prompt]], Floats]


def _as_the_audit(model: Model) -> Answerer:
    """Return a function that answers prompts as the audit does, from an empty cache each time."""

    def answer(prompts: Sequence[Prompt]) -> Floats:
        caches.forget()
        return solver.log_probs(prompts)

    solver = Cached(model.with_kv_cache())
    return answer


def _plainly(model: Model, logits: Callable[[torch.Tensor], torch.Tensor]) -> Answerer:
    """Return a function that answers prompts by a plain forward pass through ``logits``.

    It sorts the prompts by length and flushes denormals, as a careful user would.
    """

    def answer(prompts: Sequence[Prompt]) -> Floats:
        answers = np.empty((len(prompts), model.vocabulary))
        with torch.inference_mode(), flushing_denormals():
            for batch in make_batches(prompts, model.tokeniser):
                last = logits(batch.our_ids)[range(len(batch.rows)), np.array(batch.lengths) - 1]
                answers[batch.rows] = last.log_softmax(-1).numpy()
        return answers

    return answer


def _flops(model: Model, prompt: Prompt) -> float:
    """Return the floating-point operations that the answer to one prompt needs.

    In the last block, the answer needs only the keys, the values and the last token. In the first,
    the queries, keys and values can be looked up.
    """
    config, tokens = model.network.config, len(mc.encode(prompt))
    keys_and_values = 2 * config.width**2
    rest = config.width * (2 * config.width + 2 * config.mlp_width)
    dense = config.layers * tokens * keys_and_values + ((config.layers - 1) * tokens + 1) * rest
    dense -= tokens * 3 * config.width**2
    scores = (config.layers - 1) * tokens**2 / 2 + tokens
    return 2 * (dense + 2 * scores * config.width)


def _side_by_side(model: Model) -> None:
    """Time the three ways of answering. They take turns, because the machine's speed drifts."""
    prompts = [item.prompt for item in stimuli.first(model.mazes, PROMPTS)]
    theirs = mc.to_hugging_face(model)
    paths = {
        "the audit": _as_the_audit(model),
        "plain PyTorch": _plainly(model, model.network),
        "transformers": _plainly(model, lambda ids: theirs(ids, use_cache=False).logits),
    }
    wanted = np.exp(paths["the audit"](prompts))
    seconds: dict[str, list[float]] = {name: [] for name in paths}
    for _ in range(TURNS):
        for name, path in paths.items():
            start = time.process_time()
            answers = path(prompts)
            seconds[name].append(time.process_time() - start)
            np.testing.assert_allclose(np.exp(answers), wanted, atol=1e-3)
    flops, best = sum(_flops(model, prompt) for prompt in prompts), peak(torch.float32)
    for name, each in seconds.items():
        print(
            f"{name}: {PROMPTS / median(each):,.0f} prompts a second, "
            f"{median(seconds['plain PyTorch']) / median(each):.2f} times plain PyTorch, "
            f"{flops / median(each) / best:.0%} of a matmul peak of {best / 1e9:.0f} GFLOP/s",
            flush=True,
        )


def _junction_seconds(model: Model, items: int) -> float:
    """Return the CPU time of the junction experiment, from drawing mazes to the interval."""
    start = time.process_time()
    junction(mc.Subject(mc.Mazes(seed=items), model, items, cacheable=True)).accuracy().interval()
    return time.process_time() - start


def main() -> None:
    """Print the speeds, and how the junction experiment's time grows with its sample."""
    torch.set_num_threads(1)
    model = mc.load("prim")
    assert isinstance(model, Model)
    _side_by_side(model)
    # The first run only warms up.
    _, few, many = (_junction_seconds(model, items) for items in (999, 1000, 10_000))
    print(f"ten times the junctions: {many / few:.1f} times the CPU time")


if __name__ == "__main__":
    main()
