"""Cutting the list down: to the junction's surroundings, to the chain, or around the target.

Deleting an edge moves every later token. In the readings named "kept", nothing moves.
"""

from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments.donor import donor
from mazeclaims.experiments.gates import chooses_well
from mazeclaims.experiments.junction import choose, junction
from mazeclaims.experiments.lists import (
    TARGET_LENGTH,
    chain_only,
    question_moved,
    routes,
    shifted,
    truncated,
    without_an_irrelevant_edge,
    without_chain_edges,
)
from mazeclaims.experiments.stimuli import LONG

HOPS = (1, 2, 3, 4)


def gate(subject, min_length=2):
    return chooses_well(subject, junction(subject, min_length=min_length))


def at_chance(subject, scores, min_length):
    direction = [test for score in scores.values() for test in score.within(5, of=50)]
    return Finding(scores, direction, gate(subject, min_length))


@claim(
    "truncate.k-hop",
    Verdict.INCONCLUSIVE,
    Discrimination.NON_DISCRIMINATING,
    controls="positions",
)
def test_four_hops_of_the_list_leave_the_model_at_chance(models):
    prim = models["prim"]
    for gaps, suffix in (("closed", ""), ("kept", "_kept")):
        long = {f"k{k}": truncated(prim, k, gaps).accuracy() for k in HOPS[::-1]}
        yield f"long{suffix}", at_chance(prim, long, LONG)
        # Only these items keep the target in the list, so only here could a search do better.
        cut = {k: truncated(prim, k, gaps, min_length=2) for k in HOPS[:0:-1]}
        near = {f"k{k}": choices.accuracy(choices.lengths <= k) for k, choices in cut.items()}
        yield f"within_reach{suffix}", at_chance(prim, near, 2)


@claim(
    "truncate.full", Verdict.SAME_DIRECTION, Discrimination.NON_DISCRIMINATING, controls="positions"
)
def test_the_whole_list_restores_accuracy(models):
    prim = models["prim"]
    for reading, gaps in {"main": "closed", "kept": "kept"}.items():
        full, cut = junction(prim, min_length=LONG).accuracy(), truncated(prim, 4, gaps).accuracy()
        yield reading, Finding({"accuracy": full, "k4": cut}, [full - cut > 10], gate(prim, LONG))


@claim(
    "truncate.padding", Verdict.INCONCLUSIVE, Discrimination.DISCRIMINATING, controls="positions"
)
def test_refilling_a_cut_list_changes_nothing(models):
    prim = models["prim"]
    for reading, gaps in {"main": "closed", "kept": "kept"}.items():
        changes = {
            f"k{k}": truncated(prim, k, "refilled").accuracy() - truncated(prim, k, gaps).accuracy()
            for k in HOPS[::-1]
        }
        direction = [test for change in changes.values() for test in change.within(5)]
        yield reading, Finding(changes, direction, gate(prim, LONG))


@claim("truncate.wrong-list", Verdict.SAME_DIRECTION, Discrimination.NON_DISCRIMINATING)
def test_another_mazes_list_brings_accuracy_below_half(models):
    choices = donor(models["prim"], "prim")
    for reading, score in {"argmax": choices.unrestricted(), "forced": choices.accuracy()}.items():
        yield reading, Finding({"accuracy": score}, [score < 50], gate(models["prim"]))


@claim("chain.only", Verdict.SAME_DIRECTION, Discrimination.NON_DISCRIMINATING)
def test_the_chain_alone_gives_some_signal(models):
    prim = models["prim"]
    for reading, min_length in {"any_length": 2, "long": LONG}.items():
        choices = chain_only(prim, min_length)
        alone, full = choices.accuracy(), junction(prim, min_length=min_length).accuracy()
        values = {"accuracy": alone, "full": full, "false_route": routes(choices)[1]}
        yield reading, Finding(values, [alone > 50, alone < full], gate(prim, min_length))


GAPS = {"deleted": "closed", "refilled": "refilled", "kept": "kept"}


@claim(
    "target.edge-removed", Verdict.SAME_DIRECTION, Discrimination.UNDETERMINED, controls="positions"
)
def test_the_targets_edge_is_not_needed(models):
    prim = models["prim"]
    for reading, gaps in GAPS.items():
        score = without_chain_edges(prim, -1, None, gaps).accuracy()
        yield reading, Finding({"accuracy": score}, [score > 50], gate(prim, TARGET_LENGTH))


@claim(
    "target.edge-only", Verdict.SAME_DIRECTION, Discrimination.UNDETERMINED, controls="positions"
)
def test_the_targets_edge_alone_is_no_help(models):
    prim = models["prim"]
    for name, gaps in GAPS.items():
        removed = without_chain_edges(prim, -1, None, gaps).accuracy()
        for reading, start in {name: 1, f"first_edge_{name}": 0}.items():
            only = without_chain_edges(prim, start, -1, gaps).accuracy()
            direction = [only < 55, only < removed]
            yield reading, Finding({"accuracy": only}, direction, gate(prim, TARGET_LENGTH))


@claim("position.deletion", Verdict.HOLDS, Discrimination.NON_DISCRIMINATING, controls="positions")
def test_deleting_an_irrelevant_edge_hurts_only_by_moving_the_rest(models):
    for name in models.each():
        subject = models[name]
        closed, kept = (without_an_irrelevant_edge(subject, gaps) for gaps in ("closed", "kept"))
        intact = choose(subject, closed.items)
        values = {"closed": closed.accuracy(), "kept": kept.accuracy(), "intact": intact.accuracy()}
        direction = [values["kept"] - values["closed"] > 10, values["intact"] - values["kept"] < 5]
        yield name, Finding(values, direction, chooses_well(subject, intact))


@claim("position.shift", Verdict.HOLDS, Discrimination.NON_DISCRIMINATING, controls="positions")
def test_shifting_an_intact_list_hurts(models):
    for name in models.each():
        subject = models[name]
        moved, intact = shifted(subject).accuracy(), junction(subject, min_length=LONG).accuracy()
        values = {"shifted": moved, "intact": intact}
        yield name, Finding(values, [intact - moved > 10], gate(subject, LONG))


@claim("position.step", Verdict.HOLDS, Discrimination.NON_DISCRIMINATING, controls="positions")
def test_moving_the_question_alone_gives_most_of_the_step(models):
    prim = models["prim"]
    full = junction(prim, min_length=LONG).accuracy()
    moved = {k: question_moved(prim, k).accuracy() for k in HOPS[::-1]}
    cut = {k: truncated(prim, k).accuracy() for k in moved}
    scores = {f"k{k}": score for k, score in moved.items()}
    most = [full - moved[k] > (full - cut[k]).times(0.5) for k in moved]
    yield "main", Finding(scores | {"full": full}, most, gate(prim, LONG))
    yield "at_chance", at_chance(prim, scores, LONG)
