"""Replacing edges at random, off the chain, or on it."""

from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments.gates import chooses_well
from mazeclaims.experiments.junction import junction
from mazeclaims.experiments.lists import edges_replaced, routes, scrambled
from mazeclaims.stats import exact

LEVELS = (0, 2, 4, 6, 8, 12)
TABLE = (2, 4, 6, 8)


def scores(models, how, levels=TABLE):
    return {n: scrambled(models["prim"], how, n).accuracy() for n in levels}


def finding(models, by_level, direction):
    gate = chooses_well(models["prim"], junction(models["prim"]))
    return Finding({f"n{n}": value for n, value in by_level.items()}, direction, gate)


def charted(models, how):
    return scores(models, how, (*TABLE, 12, 0))


def open_routes(models, how):
    values = {}
    for n in TABLE:
        values[f"true_n{n}"], values[f"dead_n{n}"] = routes(scrambled(models["prim"], how, n))
    return Finding(values)


@claim("scramble.levels", Verdict.REPLICATED, Discrimination.NOT_APPLICABLE, controls=None)
def test_six_levels_are_run(models):
    replaced = [edges_replaced(scrambled(models["prim"], "random", n)) for n in LEVELS]
    values = {f"level{i}": exact(max(counts)) for i, counts in enumerate(replaced)}
    yield "main", Finding(values, [replaced == [{n} for n in LEVELS]])
    for how in ("random", "preserve", "disrupt"):
        yield f"routes_{how}", open_routes(models, how)


@claim("scramble.random", Verdict.SAME_DIRECTION, Discrimination.NON_DISCRIMINATING)
def test_accuracy_falls_as_edges_are_replaced(models):
    random = charted(models, "random")
    return finding(models, random, [random[0] > random[2], random[2] > random[8]])


@claim("scramble.preserve", Verdict.SAME_DIRECTION, Discrimination.NON_DISCRIMINATING)
def test_sparing_the_chain_helps(models):
    spared, random = charted(models, "preserve"), scores(models, "random")
    direction = [spared[n] > 50 for n in TABLE] + [spared[n] > random[n] for n in TABLE]
    return finding(models, spared, direction)


@claim("scramble.disrupt", Verdict.INCONCLUSIVE, Discrimination.UNDETERMINED)
def test_breaking_the_chain_leaves_chance_or_less(models):
    broken = charted(models, "disrupt")
    return finding(models, broken, [broken[2] < 55, broken[4] < 55, broken[6] < 50, broken[8] < 50])


@claim("scramble.gap", Verdict.SAME_DIRECTION, Discrimination.NON_DISCRIMINATING)
def test_sparing_the_chain_beats_breaking_it_at_every_level(models):
    spared, broken = scores(models, "preserve"), scores(models, "disrupt")
    gaps = {n: spared[n] - broken[n] for n in TABLE}
    return finding(models, gaps, [gap > 10 for gap in gaps.values()])


@claim("scramble.preserve-range", Verdict.SAME_DIRECTION, Discrimination.NON_DISCRIMINATING)
def test_a_spared_chain_survives_heavy_corruption(models):
    spared = scores(models, "preserve", (12, *TABLE))
    return finding(models, spared, [spared[12] > 50])
