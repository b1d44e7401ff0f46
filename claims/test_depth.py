"""How far models of each depth look ahead, and whether a model can learn to turn back."""

from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments.blind import target_blind
from mazeclaims.experiments.depth import LONGEST, balanced, by_layers, edges_per_layer, reach, voter
from mazeclaims.experiments.gates import below_ceiling, has_learnt, walks_legally
from mazeclaims.experiments.junction import by_length, junction
from mazeclaims.experiments.minimal import minimal
from mazeclaims.experiments.reach import two_target_accuracy
from mazeclaims.experiments.recovery import off_path_probe, returns
from mazeclaims.experiments.stimuli import LONG, SWEEP


def by_depth(models):
    return by_layers([models[name] for name in models.roles])


def lookahead(subject):
    shallow = balanced(subject, deep=False).accuracy()
    values = {"long": long_chains(subject), "reach": reach(subject), "shallow": shallow}
    return values | by_length(balanced(subject))


def pairs_solved(subject):
    subject = subject.capped(SWEEP)
    return {"both": minimal(subject).both_right(), "far": minimal(subject, far=True).both_right()}


def long_chains(subject):
    deep = balanced(subject)
    return deep.accuracy(deep.lengths >= LONG)


@claim("depth.reach", Verdict.HOLDS, Discrimination.NON_DISCRIMINATING)
def test_long_chains_are_solved_without_simple_cues(models):
    prim = models["prim"]
    values, blind = lookahead(prim), target_blind(prim, long_chains)
    direction = [values["long"] > floor for floor in (75, *blind.values())]
    return Finding(values | blind, direction, walks_legally(prim))


def room_to_gain(*subjects):
    """The first subject is the one that should reach least far."""
    return walks_legally(*subjects) + below_ceiling(reach(subjects[0]), LONGEST)


@claim("mechanism.depth-limit", Verdict.INCONCLUSIVE, Discrimination.NOT_APPLICABLE, controls=None)
def test_more_layers_reach_further(models):
    subjects = by_depth(models)
    shallow, deep = subjects[min(subjects)], subjects[max(subjects)]
    long, short = (
        two_target_accuracy(deep, lengths) - two_target_accuracy(shallow, lengths)
        for lengths in ((5, 6), (2, 3))
    )
    gains = {"long_gain": long, "short_gain": short}
    yield "two_targets", Finding(gains, [long > 0, long > short], walks_legally(shallow, deep))
    slope = edges_per_layer(subjects)
    values = {"slope": slope} | {f"layers_{n}": reach(subject) for n, subject in subjects.items()}
    yield "main", Finding(values, [slope > 0], room_to_gain(*subjects.values()))
    for layers, subject in subjects.items():
        yield f"layers_{layers}", Finding(lookahead(subject))


@claim("depth.linear", Verdict.INCONCLUSIVE, Discrimination.NOT_APPLICABLE, controls=None)
def test_a_layer_adds_about_an_edge(models):
    subjects = by_depth(models)
    slope = edges_per_layer(subjects)
    return Finding({"slope": slope}, slope.within(0.5, of=1), room_to_gain(*subjects.values()))


@claim("depth.vote", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_a_vote_of_the_edges_solves_long_chains_too(models):
    vote = voter(models["prim"])
    values = lookahead(vote) | {"natural": junction(vote).accuracy()}
    return Finding(values, [values["long"] > 75])


@claim("depth.beyond-vote", Verdict.INCONCLUSIVE, Discrimination.NOT_APPLICABLE, controls=None)
def test_the_models_solve_more_minimal_pairs_than_the_vote(models):
    for name in models.each():
        ours, vote = pairs_solved(models[name]), pairs_solved(voter(models[name]))
        gain = ours["both"] - vote["both"]
        values = {"gain": gain} | ours | {f"vote_{key}": value for key, value in vote.items()}
        blind = target_blind(models[name], lambda rule: pairs_solved(rule)["both"])
        direction = [gain > 5, *(ours["both"] > score for score in blind.values())]
        yield name, Finding(values | blind, direction, walks_legally(models[name]))


@claim("depth.minimal", Verdict.INCONCLUSIVE, Discrimination.NOT_APPLICABLE, controls=None)
def test_more_layers_solve_more_minimal_pairs(models):
    subjects = by_depth(models)
    solved = {layers: pairs_solved(subject) for layers, subject in subjects.items()}
    gain = solved[max(solved)]["both"] - solved[min(solved)]["both"]
    values = {f"{key}_{n}": value for n, rates in solved.items() for key, value in rates.items()}
    return Finding({"gain": gain} | values, [gain > 5], walks_legally(*subjects.values()))


@claim("architecture.loops", Verdict.INCONCLUSIVE, Discrimination.NOT_APPLICABLE, controls=None)
def test_more_passes_through_the_same_blocks_reach_further(models):
    subjects = models["looped"], models["depth-2"]
    looped, once = map(reach, subjects)
    values = {"gain": looped - once, "looped": looped, "once": once}
    yield "main", Finding(values, [looped - once > 1], room_to_gain(*subjects[::-1]))
    yield "looped", Finding(lookahead(subjects[0]))


@claim("recovery.returns", Verdict.HOLDS, Discrimination.NON_DISCRIMINATING)
def test_a_short_fine_tune_teaches_the_step_back(models):
    values = returns(models["recovery"])
    direction = [values["after_wrong"] > 50, values["after_right"] < 5]
    return Finding(values, direction, has_learnt(models["recovery"]))


@claim("recovery.data", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_as_much_ordinary_training_does_not(models):
    back = {name: returns(models[name])["after_wrong"] for name in models.roles}
    gain = back["recovery"] - back["continued"]
    gate = has_learnt(models["recovery"], models["continued"])
    back["prim_after_right"] = returns(models["prim"])["after_right"]
    return Finding({"gain": gain} | back, [gain > 25], gate)


@claim("recovery.knows", Verdict.INCONCLUSIVE, Discrimination.NOT_APPLICABLE, controls=None)
def test_a_wrong_turn_can_be_read_before_any_fine_tune(models):
    trained, untrained = off_path_probe(models["prim"]), off_path_probe(models.untrained("prim"))
    values = {"trained": trained, "untrained": untrained}
    return Finding(values, [trained > 75, trained > untrained], walks_legally(models["prim"]))
