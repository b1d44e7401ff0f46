"""Facts about the tokens, the models and the generators."""

from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments.layouts import shapes
from mazeclaims.mazes.vocabulary import CELL_OF
from mazeclaims.stats import exact

SMALL_GRID = ("stan", "terry", "dfs", "prim")


def counts(**numbers):
    return {name: exact(number) for name, number in numbers.items()}


def parameters(models, name):
    return sum(weight.numel() for weight in models.network(name).model.parameters())


@claim("setup.vocabulary", Verdict.REPLICATED, Discrimination.NOT_APPLICABLE, controls=None)
def test_one_token_a_cell_plus_the_special_ones(models):
    rows = [models.network(name).model.embed.num_embeddings for name in SMALL_GRID]
    cells = sum(token in CELL_OF for token in range(rows[0]))
    values = counts(total=rows[0], cells=cells, special=rows[0] - cells)
    return Finding(values, [cells == 25, len(set(rows)) == 1])


@claim("setup.models", Verdict.REPLICATED, Discrimination.NOT_APPLICABLE, controls=None)
def test_each_of_the_six_roles_has_a_checkpoint(models):
    sides = [models.network(name).model.config.size for name in models.roles]
    on = {"on_5x5": sides.count(5), "on_7x7": sides.count(7)}
    values = counts(total=len(sides), **on, side_small=min(sides), side_large=max(sides))
    return Finding(values, [sides == [5, 5, 5, 5, 7, 7]])


@claim("setup.architectures", Verdict.DEVIATION, Discrimination.NOT_APPLICABLE, controls=None)
def test_terry_has_rope_and_half_of_stans_heads(models):
    stan, terry = (models.network(name).model.config for name in ("stan", "terry"))
    values = counts(
        parameters_5x5=parameters(models, "stan"),
        stan_heads=stan.heads,
        terry_heads=terry.heads,
        layers=stan.layers,
        width=stan.width,
    )
    positions = stan.positions, terry.positions
    return Finding(values, [positions == ("learned", "rope"), stan.heads == 2 * terry.heads])


@claim("setup.corridors", Verdict.SAME_DIRECTION, Discrimination.NOT_APPLICABLE, controls=None)
def test_dfs_corridors_are_longer(models):
    dfs, prim = (shapes(models[name]).corridor for name in ("dfs", "prim"))
    return Finding({"difference": dfs - prim, "dfs": dfs, "prim": prim}, [dfs > prim])


@claim("setup.turns", Verdict.NOT_REPLICATED, Discrimination.NOT_APPLICABLE, controls=None)
def test_prim_paths_turn_more_often(models):
    dfs, prim = (shapes(models[name]) for name in ("dfs", "prim"))
    turns = {"difference": prim.turns - dfs.turns, "prim": prim.turns, "dfs": dfs.turns}
    forks = {"prim_junctions": prim.junctions, "dfs_junctions": dfs.junctions}
    return Finding(turns | forks, [prim.turns > dfs.turns])


def mazes_seen(models, name):
    recipe = models.recipe(name)
    return recipe["steps"] * recipe["data"]["batch"]


@claim("setup.7x7-sizes", Verdict.DEVIATION, Discrimination.NOT_APPLICABLE, controls=None)
def test_the_large_7x7_model_has_more_parameters_and_data(models):
    names = "7x7-large", "7x7-small"
    large, small = (parameters(models, name) for name in names)
    many, few = (mazes_seen(models, name) for name in names)
    many += sum(mazes_seen(models, name) for name in models.optional("7x7-large-early"))
    values = counts(
        large_parameters=large, small_parameters=small, large_mazes=many, small_mazes=few
    )
    return Finding(values, [large > small, many > few])
