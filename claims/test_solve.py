"""Our own claims: the shipped models have learnt the task.

Greedy decoding from <PATH_START>, on 2,000 test mazes of the model's own generator and size. A maze
is solved if the output is exactly its path, followed by <PATH_END>.
"""

from mazeclaims import stats
from mazeclaims.audit.claiming import Finding, Precondition, Verdict, claim
from mazeclaims.experiments.generation import SAMPLED_MAZES, SOLVE_MAZES, solve_rate


def lies_between(rates, floor, ceiling=100):
    """A fact about the first rate on the whole sample, which a smaller one must show clearly."""
    rate = next(iter(rates.values()))
    low, high = rate.interval()
    is_clear = (floor <= low and high <= ceiling) or high < floor or low > ceiling
    enough = Precondition("more mazes", lambda: rate.n >= SOLVE_MAZES or is_clear)
    return Finding(rates, [floor <= rate.value <= ceiling], [enough])


def reaches(models, name, floor):
    return lies_between({name: solve_rate(models[name])}, floor)


@claim("solve.prim", Verdict.HOLDS, models=["prim"], ours=True, about="our set-up", controls=None)
def test_prim_reaches_its_floor(models):
    """The prim model solves at least 97% of held-out Prim mazes."""
    return reaches(models, "prim", 97)


@claim("solve.stan", Verdict.HOLDS, models=["stan"], ours=True, about="our set-up", controls=None)
def test_stan_reaches_its_floor(models):
    """The stan model solves at least 90% of held-out DFS mazes."""
    return reaches(models, "stan", 90)


@claim("solve.terry", Verdict.HOLDS, models=["terry"], ours=True, about="our set-up", controls=None)
def test_terry_reaches_its_floor(models):
    """The terry model solves at least 90% of held-out DFS mazes."""
    return reaches(models, "terry", 90)


@claim("solve.dfs", Verdict.HOLDS, models=["dfs"], ours=True, about="our set-up", controls=None)
def test_dfs_reaches_its_floor(models):
    """The dfs model solves at least 90% of held-out DFS mazes."""
    return reaches(models, "dfs", 90)


@claim("solve.quick", Verdict.HOLDS, models=["quick"], ours=True, about="our set-up", controls=None)
def test_quick_reaches_its_floor(models):
    """The newcomer's recipe solves at least 85% of held-out Prim mazes."""
    return reaches(models, "quick", 85)


@claim(
    "solve.7x7-small",
    Verdict.HOLDS,
    models=["7x7-small"],
    ours=True,
    about="our set-up",
    controls=None,
)
def test_the_small_7x7_model_is_undertrained(models):
    """The undertrained 7x7 model solves 50 to 65% of held-out mazes."""
    return lies_between({"7x7-small": solve_rate(models["7x7-small"])}, 50, 65)


@claim(
    "solve.7x7-large",
    Verdict.HOLDS,
    models=["7x7-large", "7x7-large-early"],
    ours=True,
    about="our set-up",
    controls=None,
)
def test_the_large_7x7_model_reaches_its_floor(models):
    """The large 7x7 model solves at least 94% of held-out mazes."""
    return lies_between({name: solve_rate(models[name]) for name in models.each()}, 94)


@claim(
    "setup.7x7-solve",
    Verdict.REPLICATED,
    models=["7x7-small", "7x7-large"],
    source={"large": 99},
    tolerance={"points": 5},
    quoted={"small": 58},
    about="a comparison",
    controls=None,
)
def test_the_large_7x7_model_solves_more(models):
    """The undertrained 7x7 model solves a little over half of test mazes and the large one nearly
    all.

    Caveat: Our small model is undertrained by design, to solve 50 to 65%, so that figure gets no
    verdict.
    """
    large, small = solve_rate(models["7x7-large"]), solve_rate(models["7x7-small"])
    return Finding({"large": large, "small": small}, [large > small])


@claim(
    "solve.variants",
    Verdict.HOLDS,
    models=[
        "depth-2",
        "depth-3",
        "depth-4",
        "recovery",
        "continued",
        "permuted",
        "augmented",
        "rope",
        "looped",
        "narrow",
        "wide",
        "narrow-early",
        "prim-early",
        "wide-early",
    ],
    ours=True,
    about="our set-up",
    controls=None,
)
def test_every_variant_solves_most_mazes(models):
    """Each variant of prim solves most of 500 held-out Prim mazes."""
    rates = {name: solve_rate(models[name].capped(SAMPLED_MAZES)) for name in models.roles}
    lowest = stats.smallest(list(rates.values()))
    return Finding({"lowest": lowest} | rates, [rate > 50 for rate in rates.values()])
