"""The choice at a fork, with the list whole, borrowed or absent, and with misleading shapes."""

import math
from dataclasses import replace

from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments.confound import distance
from mazeclaims.experiments.donor import both_legal, donor, no_list
from mazeclaims.experiments.gates import chooses_well, walks_legally
from mazeclaims.experiments.inversion import (
    cyclic_in_place,
    inversions_found,
    inverted,
    lengthened,
    matched_baseline,
    stub_share,
)
from mazeclaims.experiments.junction import by_length, junction
from mazeclaims.experiments.stimuli import SWEEP
from mazeclaims.stats import mean, rate


def gate(subject):
    return chooses_well(subject, junction(subject))


@claim("junction.prim", Verdict.SAME_DIRECTION, Discrimination.NON_DISCRIMINATING)
def test_the_prim_model_picks_the_true_branch(models):
    choices = junction(models["prim"])
    yield "main", Finding({"accuracy": choices.accuracy()}, [choices.accuracy() > 50])
    yield "by_length", Finding(by_length(choices))
    other = rate(1 - choices.top_true - choices.top_dead)
    yield (
        "argmax",
        Finding({"true": choices.unrestricted(), "dead": rate(choices.top_dead), "other": other}),
    )


@claim("junction.dfs", Verdict.INCONCLUSIVE, Discrimination.UNDETERMINED)
def test_the_dfs_model_does_so_less_often(models):
    dfs, prim = junction(models["dfs"]), junction(models["prim"])
    direction = [dfs.accuracy() > 50, dfs.accuracy() < prim.accuracy()]
    yield "main", Finding({"accuracy": dfs.accuracy(), "prim": prim.accuracy()}, direction)
    ours, theirs = by_length(dfs), by_length(prim)
    yield "by_length", Finding(ours | {f"{key}_less_prim": ours[key] - theirs[key] for key in ours})
    for name in models.optional("7x7-small", "7x7-large"):
        choices = junction(models[name], SWEEP)
        values = {"accuracy": choices.accuracy()} | by_length(choices)
        yield name, Finding(values, [choices.accuracy() > 50])


def follows_donor(subject, legal_only=False):
    choices = donor(subject, "dfs")
    among = both_legal(choices) if legal_only else True
    follow = choices.rescored(among)
    through, dead = (choices.accuracy((choices.key == key) & among) for key in (1, 0))
    values = {"follow": follow, "donor_through": through, "donor_dead": dead}
    return Finding(values, [follow > 75, through > 50, dead < 50], gate(subject))


@claim("donor.dfs", Verdict.SAME_DIRECTION, Discrimination.NON_DISCRIMINATING)
def test_the_dfs_model_follows_a_borrowed_list(models):
    yield "main", follows_donor(models["dfs"])
    yield "both_legal", follows_donor(models["dfs"], legal_only=True)
    for name in models.optional("stan"):
        yield name, follows_donor(models[name])


@claim("donor.prim", Verdict.SAME_DIRECTION, Discrimination.NON_DISCRIMINATING)
def test_the_prim_model_follows_a_borrowed_list(models):
    yield "main", follows_donor(models["prim"])
    yield "both_legal", follows_donor(models["prim"], legal_only=True)
    for name in models.optional("terry"):
        yield name, follows_donor(models[name])


WITHOUT_A_LIST = "deleted", "padded", "kept"


@claim(
    "nolist.entropy",
    Verdict.SAME_DIRECTION,
    Discrimination.NON_DISCRIMINATING,
    controls="positions",
)
def test_entropy_rises_without_a_list(models):
    for reading in WITHOUT_A_LIST:
        rises = {}
        for name in ("dfs", "prim"):
            nats = no_list(models[name], reading).entropy - junction(models[name]).entropy
            rises[name] = mean(nats / math.log(2), "bits")
        legal = walks_legally(models["dfs"], models["prim"])
        yield reading, Finding(rises, [rise > 0 for rise in rises.values()], legal)


@claim(
    "nolist.dfs-accuracy", Verdict.INCONCLUSIVE, Discrimination.UNDETERMINED, controls="positions"
)
def test_the_dfs_model_beats_chance_without_a_list(models):
    for reading in WITHOUT_A_LIST:
        accuracy = no_list(models["dfs"], reading).accuracy()
        yield reading, Finding({"accuracy": accuracy}, [accuracy > 50], gate(models["dfs"]))


@claim(
    "nolist.prim-chance",
    Verdict.INCONCLUSIVE,
    Discrimination.NON_DISCRIMINATING,
    controls="positions",
)
def test_the_prim_model_is_at_chance_without_a_list(models):
    prim = models["prim"]

    def at_chance(accuracy):
        return Finding({"accuracy": accuracy}, accuracy.within(5, of=50), gate(prim))

    deleted = no_list(prim, "deleted")
    yield "deleted", at_chance(deleted.accuracy())
    yield "padded", at_chance(no_list(prim, "padded").accuracy())
    yield "equidistant", at_chance(deleted.accuracy(deleted.feature(distance) == 0))
    yield "kept", at_chance(no_list(prim, "kept").accuracy())


@claim(
    "inversion.cyclic",
    Verdict.SAME_DIRECTION,
    Discrimination.NON_DISCRIMINATING,
    controls="positions",
)
def test_cycles_in_the_dead_branch_mislead(models):
    prim = models["prim"]
    cyclic, acyclic = inverted(prim, cyclic=True), inverted(prim, cyclic=False)
    accuracy, baseline = cyclic.accuracy(), junction(prim).accuracy()
    values = {
        "accuracy": accuracy,
        "baseline": baseline,
        "same_items": acyclic.accuracy(cyclic.used),
    }
    yield "main", Finding(values, [accuracy - baseline < -10], chooses_well(prim, acyclic))
    yield "exploratory", Finding({"repeated_edges": lengthened(prim).accuracy()})
    kept = cyclic_in_place(prim).accuracy()
    yield "kept", Finding({"accuracy": kept}, [kept - baseline < -10], chooses_well(prim, acyclic))


@claim("inversion.acyclic", Verdict.INCONCLUSIVE, Discrimination.NON_DISCRIMINATING)
def test_a_bushy_dead_branch_alone_does_not_mislead(models):
    prim = models["prim"]
    accuracy, baseline = inverted(prim, cyclic=False).accuracy(), matched_baseline(prim).accuracy()
    values = {"accuracy": accuracy, "baseline": baseline}
    return Finding(values, [accuracy - baseline > -5], gate(prim))


@claim("inversion.stub", Verdict.REPLICATED, Discrimination.NOT_APPLICABLE, controls=None)
def test_a_larger_dead_branch_usually_leaves_a_stub(models):
    share = stub_share(models["prim"])
    return Finding({"share": share}, [share > 50])


@claim("inversion.infeasible", Verdict.NOT_REPLICATED, Discrimination.NOT_APPLICABLE, controls=None)
def test_no_clean_inversion_exists(models):
    small = models["prim"]
    large = replace(small, mazes=replace(small.mazes, generator="dfs", size=7))
    values = {"found_5x5": inversions_found(small), "found_7x7": inversions_found(large)}
    return Finding(values, [count.value == 0 for count in values.values()])
