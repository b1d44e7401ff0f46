"""CPU time to solve 85% of Prim 5x5 validation mazes: our recipe, and back to the field's.

Ours is the recipe `fast`. Every arm trains the prim architecture at a constant rate, and is judged
on a running average of its weights. That stands in for a decay of the rate, which would need the
run's length in advance. Validation is not timed.
"""

import copy
import time
from dataclasses import replace

import torch

from mazeclaims.training.hardware import Hardware, detect, tune_process
from mazeclaims.training.recipe import Loss, Optimiser, Recipe, load_recipe
from mazeclaims.training.trainer import Trainer, validation_rate

GOAL = 0.85
PATIENCE = 12  # the field's recipe is stopped at this many times prim's time
ADAMW_RATES = (0.001, 0.003, 0.01)


class Arm:
    def __init__(self, recipe: Recipe, hardware: Hardware) -> None:
        self.trainer = Trainer(recipe, 0, hardware)
        self.average = copy.deepcopy(self.trainer.model)
        self.seconds = self.solved = 0.0
        self.loss = float("inf")

    def _train(self, seconds: float) -> None:
        start, losses = time.process_time(), []
        while time.process_time() - start < seconds:
            losses.append(self.trainer.step())
            share = min(1.0, 10 / self.trainer.steps_done)  # averages about the last tenth
            with torch.no_grad():
                pairs = zip(self.average.parameters(), self.trainer.model.parameters(), strict=True)
                for mean, weight in pairs:
                    mean.lerp_(weight, share)
        self.seconds += time.process_time() - start
        self.loss = sum(losses) / len(losses)

    def run(self, limit: float) -> "Arm":
        while self.solved < GOAL and self.seconds < limit:
            interval = max(2.0, self.seconds / 12) * (1 if self.solved > 0.7 else 4)
            self._train(min(interval, limit - self.seconds))
            self.solved = validation_rate(self.average, self.trainer.recipe, self.trainer.hardware)
            print(f"  {self.seconds:5.0f} s: {self.solved:.1%}, loss {self.loss:.3f}", flush=True)
        return self

    def report(self, name: str, unit: float) -> None:
        outcome = "reached" if self.solved >= GOAL else "stopped at"
        print(
            f"{name}: {outcome} {self.solved:.1%} after {self.seconds:.0f} s "
            f"({self.seconds / unit:.1f} times ours), {self.trainer.steps_done} steps",
            flush=True,
        )


def _tuned(recipe: Recipe, hardware: Hardware, seconds: float) -> Arm:
    """Tries each AdamW rate for a while, and keeps the run that solves most."""
    arms = []
    for rate in ADAMW_RATES:
        print(f" AdamW at {rate}", flush=True)
        optimiser = replace(recipe.optimiser, kind="adamw", rate=rate, adamw_rate=rate)
        arms.append(Arm(replace(recipe, optimiser=optimiser), hardware).run(seconds))
    best = max(arms, key=lambda arm: (arm.solved, -arm.loss))
    print(f" best: {best.trainer.recipe.optimiser.rate}", flush=True)
    return best


def main() -> None:
    constant = Optimiser(decay_share=0)
    ours, prim = (
        replace(load_recipe(name), steps=10**9, optimiser=constant) for name in ("fast", "prim")
    )
    hardware = detect(ours.model)
    tune_process(hardware)
    print(f"All arms run on {hardware}.")
    first = Arm(ours, hardware).run(3600)
    unit = first.seconds
    first.report("ours", unit)
    shipped = Arm(prim, hardware).run(3600)
    shipped.report("prim's recipe", unit)

    # AdamW starts slowly, so its rates are compared after prim's time, which is longer than ours.
    plain = replace(prim, data=replace(prim.data, questions="one"), loss=Loss(tokens="all"))
    field = _tuned(plain, hardware, shipped.seconds)
    field.run(PATIENCE * shipped.seconds).report("the field's recipe", unit)

    # What each ingredient buys: how far a run without it comes in our time.
    lacking = {
        "the plain start": replace(ours, init="plain"),
        "prim's batch": replace(ours, data=prim.data),
        "one path a maze": replace(ours, data=replace(ours.data, questions="one")),
        "no auxiliary loss": replace(ours, loss=Loss()),
        "loss on every token": replace(ours, loss=replace(ours.loss, tokens="all")),
        "AdamW": replace(ours, optimiser=field.trainer.recipe.optimiser),
    }
    for name, recipe in lacking.items():
        Arm(recipe, hardware).run(unit).report(f"ours, but {name}", unit)


if __name__ == "__main__":
    main()
