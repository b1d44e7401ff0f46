"""Forced moves: the entropy after them, and what the model does next."""

from collections import Counter

from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments.gates import walks_legally
from mazeclaims.experiments.generation import TEMPERATURES, steps, sweep_changes
from mazeclaims.experiments.inject import MOVES, delta, entropy, inject, kinds_forced, reaction
from mazeclaims.stats import exact, largest

MODELS = ("stan", "terry", "dfs", "prim")
SMOOTH_MAZES = 1000


def gate(models, names=MODELS):
    return walks_legally(*(models[name] for name in names))


def entropies(models, name, sign):
    change = delta(models[name])
    values = {"delta": change} | {move: entropy(models[name], move) for move in MOVES}
    return Finding(values, [change > 0 if sign > 0 else change < 0], gate(models, [name]))


@claim("inject.design", Verdict.DEVIATION, Discrimination.NOT_APPLICABLE, controls=None)
def test_four_moves_at_up_to_five_points(models):
    stan, prim = (inject(models[name], "wall") for name in ("stan", "prim"))
    points = max(max(Counter(result.maze).values()) for result in (stan, prim))
    kinds = kinds_forced(models["stan"])
    counts = {"points": points, "conditions": len(set().union(*kinds))}
    counts |= {"mazes_stan_terry": stan.mazes, "mazes_dfs_prim": prim.mazes}
    as_named = kinds == [{move} for move in MOVES]
    return Finding({key: exact(count) for key, count in counts.items()}, [as_named])


@claim("inject.stan", Verdict.REPLICATED, Discrimination.UNDETERMINED)
def test_stan_is_surer_after_a_wall(models):
    return entropies(models, "stan", -1)


@claim("inject.terry", Verdict.INCONCLUSIVE, Discrimination.NON_DISCRIMINATING)
def test_terry_is_less_sure_after_a_wall(models):
    return entropies(models, "terry", +1)


@claim("inject.dfs", Verdict.SAME_DIRECTION, Discrimination.UNDETERMINED)
def test_dfs_is_surer_after_a_wall(models):
    return entropies(models, "dfs", -1)


@claim("inject.prim", Verdict.SAME_DIRECTION, Discrimination.UNDETERMINED)
def test_prim_is_surer_after_a_wall(models):
    return entropies(models, "prim", -1)


@claim("inject.sign-is-architecture", Verdict.INCONCLUSIVE, Discrimination.UNDETERMINED)
def test_only_the_rope_model_has_a_positive_delta(models):
    deltas = {name: delta(models[name]) for name in ("terry", "stan", "dfs", "prim")}
    signs = [change > 0 if name == "terry" else change < 0 for name, change in deltas.items()]
    return Finding(deltas, signs, gate(models))


@claim("inject.backtrack-asymmetry", Verdict.INCONCLUSIVE, Discrimination.UNDETERMINED)
def test_the_step_back_explains_the_delta(models):
    """If it does, ruling out the previous cell removes at least half of the delta."""
    values, direction = {}, []
    for name in MODELS:
        both = [inject(models[name], move) for move in ("wall", "surprising")]
        back_wall, back_turn = (r.mean(r.back_probability, "percent") for r in both)
        wall, turn = (r.mean(r.entropy_without_back, "nats") for r in both)
        values |= {f"{name}_masked_delta": wall - turn, f"{name}_delta": delta(models[name])}
        values |= {f"{name}_back_surprising": back_turn, f"{name}_back_wall": back_wall}
        direction += [back_turn > back_wall, abs(wall - turn) < abs(delta(models[name])).times(0.5)]
    return Finding(values, direction, gate(models))


def reactions(models, kind, *moves, **where):
    return {name: reaction(models[name], kind, *moves, **where) for name in MODELS}


@claim("correct.legal", Verdict.REPLICATED, Discrimination.NON_DISCRIMINATING)
def test_the_next_move_is_legal_from_the_forced_cell(models):
    for reading, moves in {
        "pooled": [],
        "wall": [["wall"]],
        "surprising": [["surprising"]],
    }.items():
        legal = reactions(models, "legal", *moves)
        yield reading, Finding(legal, [rate > 90 for rate in legal.values()], gate(models))
    yield "leaves", Finding(reactions(models, "legal", leaves=True))


@claim("correct.no-return", Verdict.REPLICATED, Discrimination.NON_DISCRIMINATING)
def test_no_model_steps_back(models):
    """The source's point is the step back through a wall. After a legal turn, it expects some."""
    for reading, moves in {
        "wall": [["wall"]],
        "surprising": [["surprising"]],
        "pooled": [],
    }.items():
        back = reactions(models, "back", *moves)
        yield reading, Finding(back, [rate < 5 for rate in back.values()], gate(models))
    yield "leaves", Finding(reactions(models, "back", ["surprising"], leaves=True))
    yield "true_next", Finding(reactions(models, "true_next"))
    yield "rejoin", Finding(reactions(models, "rejoin"))


def illegal(models, temperature, names=("stan", "terry")):
    return {name: steps(models[name], temperature).illegal for name in names}


@claim("temperature.sweep", Verdict.REPLICATED, Discrimination.NOT_APPLICABLE, controls=None)
def test_five_temperatures_are_sampled(models):
    """The temperatures are our choice. What can fail is that they have any effect."""
    on_path = [steps(models["stan"], temperature).on_path for temperature in TEMPERATURES]
    values = {f"t{i}": exact(temperature, "number") for i, temperature in enumerate(TEMPERATURES)}
    values |= {"greedy_on_path": on_path[0], "hottest_on_path": on_path[-1]}
    return Finding(values, [on_path[0] > on_path[-1]])


@claim("temperature.at-one", Verdict.INCONCLUSIVE, Discrimination.UNDETERMINED)
def test_sampling_adds_a_few_illegal_steps(models):
    hot, cold = illegal(models, 1.0), illegal(models, 0.0)
    direction = [hot[name] < 10 for name in hot] + [hot[name] > cold[name] for name in hot]
    yield "main", Finding(hot, direction, gate(models, hot))
    faults = {name: steps(models[name], 1.0).by_fault for name in hot}
    yield "faults", Finding({f"{n}_{kind}": r for n in hot for kind, r in faults[n].items()})


@claim("temperature.greedy", Verdict.INCONCLUSIVE, Discrimination.NON_DISCRIMINATING)
def test_greedy_steps_are_rarely_illegal(models):
    cold = illegal(models, 0.0)
    return Finding(cold, [rate < 5 for rate in cold.values()])


@claim("temperature.smooth", Verdict.INCONCLUSIVE, Discrimination.NON_DISCRIMINATING)
def test_the_illegal_rate_has_no_jump(models):
    values = {
        f"{name}_t{i}": steps(models[name], temperature, SMOOTH_MAZES).illegal
        for name in MODELS
        for i, temperature in enumerate(TEMPERATURES)
    }
    changes = [change for name in MODELS for change in sweep_changes(models[name], SMOOTH_MAZES)]
    direction = [test for change in changes for test in change.within(2)]
    return Finding(
        {"largest_change": largest([*map(abs, changes)])} | values, direction, gate(models)
    )
