"""Reach against depth, with shuffled labels and with ordinary ones."""

from dataclasses import replace

from mazeclaims import stats
from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments.depth import by_layers, per_layer
from mazeclaims.experiments.generation import solve_rate
from mazeclaims.experiments.growth import by_quarter, profile
from mazeclaims.experiments.reach import reach_curve
from mazeclaims.solvers.reference import Uniform

SOLVED_MAZES = 200


def profiles(models, labels):
    subjects = by_layers([models[name] for name in models.roles if name.startswith(labels)])
    return {layers: profile(subject) for layers, subject in subjects.items()}


def each(found, key):
    return {f"layers_{layers}": values[key] for layers, values in found.items()}


@claim("solve.sweep", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_every_model_of_the_sweep_beats_a_random_legal_mover(models):
    rates = {name: solve_rate(models[name].capped(SOLVED_MAZES)) for name in models.roles}
    floor = solve_rate(replace(models[models.roles[0]], solver=Uniform()).capped(SOLVED_MAZES))
    return Finding(rates | {"uniform": floor}, [rate > floor for rate in rates.values()])


@claim("search.six-edges", Verdict.INCONCLUSIVE, Discrimination.NON_DISCRIMINATING)
def test_the_searcher_is_nearly_always_right_six_edges_ahead(models):
    for name in models.each():
        curve = reach_curve(models[name])
        yield name, Finding({"length_6": curve["length_6"]} | curve, [curve["length_6"] > 95])


@claim("search.depth", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_a_layer_adds_about_an_edge(models):
    found = profiles(models, "shuffled")
    # The deepest could see beyond the longest forks that these mazes offer.
    slope = per_layer({layers: found[layers]["reach"] for layers in sorted(found)[:-1]})
    yield "main", Finding({"slope": slope} | each(found, "reach"), slope.within(0.35, of=1))
    for layers, values in found.items():
        yield f"layers_{layers}", Finding(values)


@claim("search.doubling", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_a_layer_neither_doubles_nor_triples_the_reach(models):
    reaches = [profile(models[name])["reach"] for name in ("shuffled-4", "shuffled-3")]
    factor = stats.combine(lambda deeper, shallower: deeper / shallower, reaches, "number")
    return Finding({"factor": factor}, [factor < 2])


def reach_by_quarter(quarters):
    return {f"quarter_{n}": values["reach"] for n, values in enumerate(quarters, start=1)}


@claim("search.depth-limit", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_shallow_models_fill_their_reach_and_gain_nothing_beyond(models):
    for name in models.each():
        quarters, layers = by_quarter(models.reach_in_training(name)), models[name].layers
        within = quarters[-1][f"length_{max(layers - 1, 2)}"]
        beyond = quarters[-1][f"length_{min(layers + 1, 6)}"]
        values = {"within": within, "beyond": beyond} | reach_by_quarter(quarters)
        yield name, Finding(values, [within > 85, beyond < 60])


@claim("search.training-limit", Verdict.INCONCLUSIVE, Discrimination.NOT_APPLICABLE, controls=None)
def test_deep_models_were_still_gaining_when_training_ended(models):
    for name in models.each():
        quarters = by_quarter(models.reach_in_training(name))
        gain = quarters[-1]["length_5"] - quarters[-2]["length_5"]
        yield name, Finding({"gain": gain} | reach_by_quarter(quarters), [gain > 5])


@claim("shortcut.twins", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_with_ordinary_labels_depth_hardly_limits_the_reach(models):
    ordinary, shuffled = profiles(models, "ordinary"), profiles(models, "shuffled")
    lead = ordinary[min(ordinary)]["long"] - shuffled[min(shuffled)]["long"]
    yield "main", Finding({"lead": lead} | each(ordinary, "long"), [lead > 20])
    yield "shuffled", Finding(each(shuffled, "long"))
    yield "reach", Finding(each(ordinary, "reach"))
