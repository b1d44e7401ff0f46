"""Our own claims: the shipped models have learnt the task."""

from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments.generation import solve_rate


def reaches(models, name, floor):
    rate = solve_rate(models[name])
    return Finding({name: rate}, [rate.value >= floor])


@claim("solve.prim", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_prim_reaches_its_floor(models):
    return reaches(models, "prim", 97)


@claim("solve.stan", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_stan_reaches_its_floor(models):
    return reaches(models, "stan", 90)


@claim("solve.terry", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_terry_reaches_its_floor(models):
    return reaches(models, "terry", 90)


@claim("solve.dfs", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_dfs_reaches_its_floor(models):
    return reaches(models, "dfs", 90)


@claim("solve.quick", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_quick_reaches_its_floor(models):
    return reaches(models, "quick", 85)


@claim("solve.7x7-small", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_the_small_7x7_model_is_undertrained(models):
    rate = solve_rate(models["7x7-small"])
    return Finding({"7x7-small": rate}, [50 <= rate.value <= 65])


@claim("solve.7x7-large", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_the_large_7x7_model_reaches_its_floor(models):
    rates = {name: solve_rate(models[name]) for name in models.each()}
    return Finding(rates, [rates["7x7-large"].value >= 94])


@claim("setup.7x7-solve", Verdict.REPLICATED, Discrimination.NOT_APPLICABLE, controls=None)
def test_the_large_7x7_model_solves_more(models):
    large, small = solve_rate(models["7x7-large"]), solve_rate(models["7x7-small"])
    return Finding({"large": large, "small": small}, [large > small])
