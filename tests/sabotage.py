"""Plants faults in a scratch copy, one at a time. A check of the project must catch each.

Manifest and seal are brought up to date after a fault is planted in a checkpoint or a value, so
that only the values can give it away. Name faults as arguments to plant just those.
"""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import torch

from mazeclaims.audit.ledger import _seal
from mazeclaims.nn.checkpoint import load_checkpoint, save_checkpoint
from mazeclaims.nn.initial import random_network
from mazeclaims.storage import sha256

ROOT = Path(__file__).parents[1]
PRIM, LEDGER, CODE = "data/prim-0/model.safetensors", "claims/ledger.json", "src/mazeclaims"


def run(copy, *arguments):
    """Whether the command passed, and all that it printed."""
    result = subprocess.run(
        [sys.executable, *arguments],
        cwd=copy,
        env=os.environ | {"PYTHONPATH": str(copy / "src")},
        capture_output=True,
        text=True,
    )
    return result.returncode == 0, result.stdout + result.stderr


def audit(copy, *options):
    cache = f"cache_dir={copy.with_name('cache')}"
    return run(copy, "-m", "pytest", "claims", "-n", "0", "-o", cache, *options)


def refusal(outcome, pattern):
    """The words with which a check failed; None if it passed, or failed for another reason."""
    passed, printed = outcome
    found = None if passed else re.search(pattern, printed)
    return found and " ".join(found[0].split())


def drifts(copy, claim):
    manifest = json.loads((copy / "data/manifest.json").read_bytes())
    for folder in manifest["sha256"]:
        manifest["sha256"][folder] = sha256(copy / "data" / folder / "model.safetensors")
    (copy / "data/manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
    outcome = audit(copy, "--first-seed", "-k", claim)
    return refusal(outcome, rf"{claim}: (drifted from the ledger\n.*|the stimuli are not.*)")


def render_refuses(copy, pattern):
    return refusal(run(copy, "paper/prepare.py"), pattern)


def a_test_fails(copy, file, name):
    return refusal(run(copy, "-m", "pytest", "-x", file, "-k", name), rf"FAILED \S*{name}")


def replace_text(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert text.count(old) == 1, f"{path.name} has changed; plant this fault another way"
    path.write_text(text.replace(old, new), encoding="utf-8")


def append_to_paper(copy, sentence):
    with (copy / "paper/_limits.qmd").open("a", encoding="utf-8") as file:
        file.write(f"\n{sentence}\n")


def lower_a_value(copy, *, sealed):
    ledger = json.loads((copy / LEDGER).read_bytes())
    ledger["claims"]["junction.prim"]["readings"]["main"]["seeds"][0]["values"]["accuracy"][0] -= 1
    if sealed:
        ledger["seal"] = _seal(ledger)
    (copy / LEDGER).write_text(json.dumps(ledger), encoding="utf-8")


FAULTS = []


def fault(plant):
    """Each plants itself, runs the check that should notice, and returns what that said."""
    FAULTS.append(plant)
    return plant


@fault
def untrained_weights(copy):
    save_checkpoint(copy / PRIM, random_network(load_checkpoint(copy / PRIM).config, 0), {})
    return drifts(copy, "junction.prim")


@fault
def exchanged_checkpoints(copy):
    """Two seeds of one recipe: the hardest exchange to notice."""
    first, second = copy / PRIM, copy / "data/prim-1/model.safetensors"
    contents = first.read_bytes(), second.read_bytes()
    second.write_bytes(contents[0])
    first.write_bytes(contents[1])
    return drifts(copy, "scramble.disrupt")


@fault
def noise_in_one_layer(copy):
    model, generator = load_checkpoint(copy / PRIM), torch.Generator().manual_seed(0)
    for weight in model.blocks[3].parameters():
        weight += 0.25 * weight.std() * torch.randn(weight.shape, generator=generator)
    save_checkpoint(copy / PRIM, model, {})
    return drifts(copy, "scramble.disrupt")


@fault
def swapped_answer_key(copy):
    old, new = "log_probs[true] > log_probs[dead]", "log_probs[dead] > log_probs[true]"
    replace_text(copy / CODE / "experiments/junction.py", old, new)
    return drifts(copy, "junction.prim")


@fault
def edit_that_does_nothing(copy):
    replace_text(copy / CODE / "experiments/relabel.py", "swapped(item, where)", "item.prompt")
    return drifts(copy, "relabel.chain-only")


@fault
def probes_tested_on_their_training_mazes(copy):
    replace_text(
        copy / CODE / "experiments/probe.py", 'mazes.take(test, "probe")', "fitting[:test]"
    )
    return drifts(copy, "randomnet.accuracy")


@fault
def edited_value_under_a_valid_seal(copy):
    lower_a_value(copy, sealed=True)
    return drifts(copy, "junction.prim")


@fault
def edited_value_and_another_claim_recorded(copy):
    lower_a_value(copy, sealed=False)
    return refusal(audit(copy, "--record", "-k", "setup.vocabulary"), "was edited by hand")


@fault
def damaged_cache(copy):
    """Here the right outcome is a pass: the answers are computed again."""
    cache = copy.with_name("cache")
    for result in cache.rglob("*.json"):
        result.unlink()
    zeroed = 0
    for file in cache.rglob("*.sqlite"):
        with closing(sqlite3.connect(file)) as database, database:
            zeroed += database.execute("UPDATE answers SET answer = zeroblob(144)").rowcount
    passed, _ = audit(copy, "--first-seed", "-k", "junction.prim")
    return zeroed and passed and f"the values stand, with {zeroed:,} answers zeroed"


@fault
def cache_that_outlives_an_upgrade_of_torch(copy):
    replace_text(copy / CODE / "models/opening.py", 'version("torch"), ', "")
    return a_test_fails(copy, "tests/audit/test_staleness.py", "test_cached_answers_belong")


@fault
def training_on_every_split(copy):
    replace_text(copy / CODE / "training/batches.py", 'data.batch, "train"', "data.batch, None")
    return a_test_fails(copy, "tests/training/test_run.py", "test_training_sees_training_mazes")


@fault
def measuring_on_training_mazes(copy):
    replace_text(copy / CODE / "suites.py", '| None = "test"', '| None = "train"')
    return a_test_fails(copy, "tests/audit/test_held_out.py", "test_a_model_is_shown_only_test")


@fault
def intervals_halved(copy):
    old = "return min(float(low), self.value), max(float(high), self.value)"
    new = "return (low + self.value) / 2, (high + self.value) / 2"
    replace_text(copy / CODE / "stats.py", old, new)
    return a_test_fails(copy, "tests/test_stats.py", "test_intervals_cover_the_truth")


@fault
def first_seed_printed_for_the_mean(copy):
    old, new = (
        "return self.reading.values[self.key].mean",
        "return self.reading.seeds[0].values[self.key]",
    )
    replace_text(copy / CODE / "reporting/text.py", old, new)
    return render_refuses(copy, "the printing code is wrong.*")


@fault
def end_of_an_interval_printed_for_the_value(copy):
    replace_text(copy / CODE / "reporting/text.py", "(record.value, unit)", "(record.high, unit)")
    return render_refuses(copy, "the printing code is wrong.*")


@fault
def number_typed_into_the_paper(copy):
    append_to_paper(copy, r"It gets $89.6\%$ right.")
    return render_refuses(copy, "'89.6%' looks like a result typed by hand")


@fault
def statement_reversed(copy):
    replace_text(copy / "claims/source.toml", "Prim model usually picks", "Prim model never picks")
    return render_refuses(copy, r"stale claims: junction.prim \(terms changed\)")


@fault
def verb_that_contradicts_its_verdict(copy):
    append_to_paper(copy, "It does not replicate{{< given relabel.chain-only replicated >}}.")
    return render_refuses(copy, "'replicate' rests on no verdict")


def fresh_copy(copy):
    shutil.rmtree(copy, ignore_errors=True)
    ignore = shutil.ignore_patterns("__pycache__", ".pytest_cache", "_build", ".quarto")
    for name in ("src", "claims", "data", "paper", "requirements", "tests"):
        shutil.copytree(ROOT / name, copy / name, ignore=ignore)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    return copy


def check_without_a_fault(copy):
    claims = "junction.prim or scramble.disrupt or relabel.chain-only or randomnet.accuracy"
    for passed, printed in (
        audit(copy, "--first-seed", "-k", claims),
        run(copy, "paper/prepare.py"),
    ):
        if not passed:
            sys.exit(f"{printed}The checks fail even without a fault.")
    print("no fault: passes", flush=True)


def main(names):
    chosen = [plant for plant in FAULTS if plant.__name__ in names or not names]
    if len(chosen) < len(set(names)):
        sys.exit(f"the faults are {', '.join(plant.__name__ for plant in FAULTS)}")
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "project")
        check_without_a_fault(fresh_copy(copy))
        for plant in chosen:
            said = plant(fresh_copy(copy))
            print(f"{plant.__name__.replace('_', ' ')}: {said or 'MISSED'}", flush=True)
            missed += not said
    print(f"caught {len(chosen) - missed} of {len(chosen)}")
    return missed > 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
