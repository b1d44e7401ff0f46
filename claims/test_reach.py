"""The two-target test, on which a rule that ignores the target scores exactly 50%."""

from mazeclaims import stats
from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments.depth import voter
from mazeclaims.experiments.gates import has_learnt, walks_legally
from mazeclaims.experiments.reach import LONG, reach_curve, two_target_accuracy


def profile(subject, equidistant=False):
    long = two_target_accuracy(subject, LONG, equidistant=equidistant)
    return {"long": long} | reach_curve(subject, equidistant=equidistant)


def both_versions(subject):
    balanced = profile(subject, equidistant=True)
    return profile(subject) | {f"equidistant_{key}": value for key, value in balanced.items()}


@claim("reach.ordinary", Verdict.HOLDS, Discrimination.NON_DISCRIMINATING)
def test_the_target_decides_five_and_six_edges_ahead(models):
    values = profile(models["prim"])
    return Finding(values, [values["long"] > 75], walks_legally(models["prim"]))


@claim("reach.equidistant", Verdict.HOLDS, Discrimination.NON_DISCRIMINATING)
def test_it_does_where_heading_for_the_target_is_no_help(models):
    values = profile(models["prim"], equidistant=True)
    return Finding(values, [values["long"] > 75], walks_legally(models["prim"]))


@claim("reach.two-layers", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_two_layers_are_enough_for_that(models):
    for name in models.each():
        values = both_versions(models[name])
        direction = [values["long"] > 75, values["equidistant_long"] > 75]
        yield name, Finding(values, direction, walks_legally(models[name]))


@claim("reach.permuted", Verdict.HOLDS, Discrimination.DISCRIMINATING)
def test_without_geometry_the_model_sees_three_edges_and_not_five(models):
    values = both_versions(models["permuted"])
    direction = [values["long"] < 60, values["length_3"] > 75]
    return Finding(values, direction, has_learnt(models["permuted"]))


@claim("reach.vote", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_a_vote_passes_the_test_too(models):
    values = both_versions(voter(models["prim"]))
    return Finding(values, [values["long"] > 75])


@claim("reach.beyond-vote", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_the_model_does_better_than_the_vote(models):
    prim = models["prim"]
    ours, vote = (two_target_accuracy(s, LONG, equidistant=True) for s in (prim, voter(prim)))
    values = {"gain": ours - vote, "model": ours, "vote": vote}
    return Finding(values, [values["gain"] > 5], walks_legally(prim))


def each_beats_the_blind_rules(models, describe=both_versions):
    """All of the claim's models together, and then each alone."""
    found = {name: describe(models[name]) for name in models.each()}
    long = {name: values["equidistant_long"] for name, values in found.items()}
    lowest = stats.smallest(list(long.values()))
    yield "main", Finding({"lowest": lowest} | long, [rate > 55 for rate in long.values()])
    for name, values in found.items():
        yield name, Finding(values, [long[name] > 55])


def long_forks(subject):
    return {
        "long": two_target_accuracy(subject, LONG),
        "equidistant_long": two_target_accuracy(subject, LONG, equidistant=True),
    }


@claim("reach.source-models", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_the_sources_other_small_models_use_the_target(models):
    return each_beats_the_blind_rules(models)


@claim("reach.single-runs", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_the_7x7_models_and_quick_use_the_target(models):
    return each_beats_the_blind_rules(models)


@claim("reach.variants", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_every_variant_with_ordinary_labels_uses_the_target(models):
    return each_beats_the_blind_rules(models, long_forks)
