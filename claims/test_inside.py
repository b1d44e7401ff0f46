"""What the prim model does inside, and which known algorithm its errors resemble."""

from dataclasses import replace

from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments import knockout
from mazeclaims.experiments.blind import target_blind
from mazeclaims.experiments.fingerprint import gains, recovered
from mazeclaims.experiments.gates import walks_legally
from mazeclaims.experiments.generation import SAMPLED_MAZES, solve_rate
from mazeclaims.experiments.junction import junction
from mazeclaims.experiments.stimuli import LONG, RARE
from mazeclaims.stats import exact

STITCH_MAZES = 300


def gate(models):
    return walks_legally(models["prim"])


@claim("knockout.on-demand", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_a_moved_edge_is_read_directly(models):
    shares = knockout.patch_shares(models["prim"])
    return Finding(shares, [shares["edge"] > 50, shares["others"] < 50], gate(models))


@claim("knockout.isolated", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_list_entries_need_not_see_each_other(models):
    values = knockout.isolation(models["prim"])
    blind = target_blind(models["prim"], lambda rule: junction(rule, RARE, LONG).accuracy())
    direction = [values["isolated"] > floor for floor in (75, *blind.values())]
    return Finding(values | blind, direction, gate(models))


@claim("knockout.edges", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_chain_edges_matter_most(models):
    falls = knockout.hidden_edges(models["prim"])
    direction = [falls["chain"] > falls[kind] for kind in ("dead", "behind")]
    return Finding(falls, direction, gate(models))


@claim("knockout.target-first", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_the_chain_is_read_from_the_target(models):
    slope, layers = knockout.layers_per_hop(models["prim"]), knockout.reading_layers(models["prim"])
    return Finding({"slope": slope} | layers, [slope < 0], gate(models))


@claim(
    "mechanism.hop-per-layer", Verdict.INCONCLUSIVE, Discrimination.NOT_APPLICABLE, controls=None
)
def test_each_hop_takes_about_a_layer(models):
    layers = abs(knockout.layers_per_hop(models["prim"]))
    return Finding({"layers_per_hop": layers}, [layers > 0.5], gate(models))


@claim("fingerprint.recovery", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_a_planted_solver_is_named(models):
    found = recovered(models["prim"])
    named, planted = sum(found.values()), len(found)
    return Finding({"named": exact(named), "planted": exact(planted)}, [named >= 0.8 * planted])


@claim("fingerprint.best", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_errors_are_not_random_lapses(models):
    for name in models.each():
        values = gains(models[name])
        yield name, Finding(values, [values["best"] > 0], walks_legally(models[name]))


def solved_when_stitched(models, lower, layers):
    """prim's upper layers, on the first ``layers`` of another network."""
    from mazeclaims.nn.stitch import stitched  # the other claims need no torch to be collected

    prim = models["prim"].capped(SAMPLED_MAZES)
    training = replace(prim.mazes, split="train", seed=0)
    fitting = training.take(prim.sample(STITCH_MAZES), "stitch")
    joined = stitched(lower.model, models.network("prim").model, layers, fitting)
    return solve_rate(replace(prim, solver=joined))


@claim("stitch.shared", Verdict.FAILS, Discrimination.NOT_APPLICABLE, controls=None)
def test_another_seeds_lower_layers_will_do(models):
    other = models.next_seed("prim").network("prim")
    lowers = other, models.network("prim"), models.untrained("prim").solver
    stitched, own, untrained = (solved_when_stitched(models, lower, 3) for lower in lowers)
    values = {"stitched": stitched, "own": own, "untrained": untrained}
    values |= {f"after_{layers}": solved_when_stitched(models, other, layers) for layers in (1, 5)}
    return Finding(values, [stitched > own.times(0.9), untrained < own.times(0.9)], gate(models))
