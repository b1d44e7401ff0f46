"""Faults of weights, experiments, the ledger and the caches, which must show in the values."""

import json
import sqlite3
from contextlib import closing

import torch
from scratch import CODE, fault, refusal

from mazeclaims.audit.ledger.file import _seal
from mazeclaims.nn.checkpoint import load_checkpoint, save_checkpoint
from mazeclaims.nn.initial import random_network

PRIM, LEDGER = "data/prim-0/model.safetensors", "claims/ledger.json"


def lower_a_value(copy, *, sealed):
    ledger = json.loads((copy / LEDGER).read_bytes())
    ledger["claims"]["junction.prim"]["readings"]["main"]["seeds"][0]["values"]["accuracy"][0] -= 3
    if sealed:
        ledger["seal"] = _seal(ledger)
    (copy / LEDGER).write_text(json.dumps(ledger), encoding="utf-8")


@fault
def untrained_weights(copy):
    save_checkpoint(copy / PRIM, random_network(load_checkpoint(copy / PRIM).config, 0), {})
    return copy.drifts("junction.prim")


@fault
def exchanged_checkpoints(copy):
    """Two seeds of one recipe: the hardest exchange to notice."""
    first, second = copy / PRIM, copy / "data/prim-1/model.safetensors"
    contents = first.read_bytes(), second.read_bytes()
    second.write_bytes(contents[0])
    first.write_bytes(contents[1])
    return copy.drifts("scramble.disrupt")


@fault
def noise_in_one_layer(copy):
    model, generator = load_checkpoint(copy / PRIM), torch.Generator().manual_seed(0)
    for weight in model.blocks[3].parameters():
        weight += 0.25 * weight.std() * torch.randn(weight.shape, generator=generator)
    save_checkpoint(copy / PRIM, model, {})
    return copy.drifts("scramble.disrupt")


@fault
def swapped_answer_key(copy):
    old, new = "of_true > of_dead", "of_dead > of_true"
    copy.replace(f"{CODE}/experiments/junction.py", old, new)
    return copy.drifts("junction.prim")


@fault
def edit_that_does_nothing(copy):
    copy.append(
        f"{CODE}/experiments/behaviour/relabel.py",
        "def swap_first_cells(item, where): return item.prompt",
    )
    return copy.drifts("relabel.chain-only")


@fault
def probes_tested_on_their_training_mazes(copy):
    old = "_sample(subject, subject.full_sample()"
    copy.replace(
        f"{CODE}/experiments/internals/probe.py",
        old,
        '_sample(subject.on("train"), subject.full_sample()',
    )
    return copy.drifts("randomnet.accuracy")


@fault
def changed_unit(copy):
    old = 'stats.mean(branchings, "number", of=of)'
    copy.replace(f"{CODE}/experiments/behaviour/layouts.py", old, old.replace("number", "bits"))
    return refusal(copy.audit("--stale", "-k", "setup.turns"), "unit was number, is bits")


@fault
def edited_value_under_a_valid_seal(copy):
    lower_a_value(copy, sealed=True)
    return copy.drifts("junction.prim")


@fault
def edited_value_and_another_claim_recorded(copy):
    lower_a_value(copy, sealed=False)
    return refusal(copy.audit("--record", "-k", "setup.vocabulary"), "was edited by hand")


@fault
def notes_named_as_a_ledger(copy):
    copy.append("notes.txt", "Mine.")
    copy.append("mine.toml", 'ledger = "notes.txt"\nroles.prim = "bfs"')
    said = refusal(copy.audit("--suite", "mine.toml", "--record"), "restore it, or move it away")
    return (copy / "notes.txt").read_text(encoding="utf-8").strip() == "Mine." and said


@fault
def damaged_cache(copy):
    """Here the right outcome is a pass: the answers are computed again."""
    stored = "--suite", "field", "--first-seed", "-k", "junction.prim"  # a network worth storing
    copy.audit(*stored)
    for result in copy.cache.rglob("*.json"):
        result.unlink()
    zeroed = 0
    for file in copy.cache.rglob("*.sqlite"):
        with closing(sqlite3.connect(file)) as database, database:
            zeroed += database.execute("UPDATE answers SET answer = zeroblob(144)").rowcount
    passed, _ = copy.audit(*stored)
    return zeroed and passed and f"the values stand, with {zeroed:,} answers zeroed"


@fault
def cache_that_outlives_an_upgrade_of_torch(copy):
    copy.replace(f"{CODE}/models/loading/for_audit.py", 'version("torch"), ', "")
    return copy.a_test_fails("tests/audit/test_staleness.py", "test_cached_answers_belong")


@fault
def training_on_every_split(copy):
    copy.replace(f"{CODE}/training/batches.py", 'data.batch, "train"', "data.batch, None")
    return copy.a_test_fails("tests/training/test_run.py", "test_training_sees_training_mazes")


@fault
def measuring_on_training_mazes(copy):
    copy.replace(f"{CODE}/study/lineup.py", '| None = "test"', '| None = "train"')
    return copy.a_test_fails("tests/audit/test_held_out.py", "test_a_model_is_shown_only_test")


@fault
def intervals_halved(copy):
    old = "return min(low, self.value), max(high, self.value)"
    new = "return (low + self.value) / 2, (high + self.value) / 2"
    copy.replace(f"{CODE}/stats/estimate.py", old, new)
    return copy.a_test_fails("tests/stats/test_coverage.py", "test_intervals_cover_the_truth")


@fault
def checks_skipped_on_a_slow_machine(copy):
    old = "python3 noxfile.py -s browser sabotage arxiv &"
    copy.replace(".ci/run", old, f'[ "$SECONDS" -gt 2600 ] || {old}')
    return copy.a_test_fails("tests/test_noxfile.py", "test_a_slow_machine_runs_every_check")
