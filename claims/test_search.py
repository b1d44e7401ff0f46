"""The steps of the search, and the source's own tests on a model that searches.

The readings on `permuted` show whether the same steps arise with none of the sweep's aids.
"""

from mazeclaims import stats
from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments import circuit, programs
from mazeclaims.experiments.contrast import contrast
from mazeclaims.experiments.depth import per_layer
from mazeclaims.experiments.front import fronts
from mazeclaims.experiments.gates import Precondition, chooses_well
from mazeclaims.experiments.junction import junction
from mazeclaims.experiments.lists import truncated
from mazeclaims.experiments.pair import loose_phi, pair
from mazeclaims.experiments.relabel import relabel
from mazeclaims.experiments.stimuli import LONG, RARE, SWEEP
from mazeclaims.solvers.search import Search

LENGTHS = {"shuffled-8": 4, "searcher": 6, "permuted": 3}  # the longest that every seed mostly gets


def circuits(models):
    for name in models.each():
        yield name, circuit.Circuit(models[name], models.dissection(name), LENGTHS[name])


def sees_that_far(values):
    return [Precondition("over 70% right before the cut", lambda: values["intact"] > 70)]


def only_this_cut_hurts(values, cut):
    direction = [values[cut] < 60, values["random"] - values[cut] > 20]
    return Finding(values, direction, sees_that_far(values))


@claim("search.contrast", Verdict.HOLDS, Discrimination.NON_DISCRIMINATING)
def test_the_searcher_needs_routes_and_no_places(models):
    values = contrast(models["searcher"])
    return Finding(
        values, [values["shuffled"] > 75, values["repaired"] < 60, values["relabelled"] < 25]
    )


@claim("search.binding", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_one_layer_binds_the_two_cells_of_an_entry(models):
    for name, each in circuits(models):
        yield (
            name,
            only_this_cut_hurts(circuit.unbinding(each) | circuit.binding_heads(each), "chain"),
        )


@claim("search.direction", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_the_search_spreads_from_the_target(models):
    for name, each in circuits(models):
        values = circuit.direction(each)
        yield name, only_this_cut_hurts(values, "from_target")
        loss = values["intact"] - values["from_fork"]
        yield f"{name}_fork", Finding({"loss": loss}, [loss < 15], sees_that_far(values))


@claim("search.order", Verdict.INCONCLUSIVE, Discrimination.NOT_APPLICABLE, controls=None)
def test_the_chain_is_needed_from_the_target_backwards(models):
    for name, each in circuits(models):
        values = circuit.schedule(each)
        lead = values["target_first"] - values["random"]
        direction = [lead > 10, values["target_first"] > values["fork_first"]]
        yield name, Finding({"lead": lead} | values, direction, sees_that_far(values))


@claim("search.readout", Verdict.INCONCLUSIVE, Discrimination.NOT_APPLICABLE, controls=None)
def test_the_last_layer_carries_the_result_to_the_fork(models):
    for name, each in circuits(models):
        yield name, only_this_cut_hurts(circuit.readout(each), "last")


@claim("search.front", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_the_front_moves_at_most_a_hop_a_layer(models):
    for name in models.each():
        hops = dict(enumerate(fronts(models[name], models.dissection(name))))
        # The last layer comes too late for the fork to read it.
        speed = per_layer(dict(list(hops.items())[:-1]))
        values = {"speed": speed} | {f"layer_{layer}": front for layer, front in hops.items()}
        yield name, Finding(values, [speed > 0.3, speed < 1.2])


def program_for(subject):
    return Search(hops=max(subject.layers - 2, 0))


@claim("search.program", Verdict.INCONCLUSIVE, Discrimination.NOT_APPLICABLE, controls=None)
def test_the_program_saves_half_the_log_loss(models):
    for name in models.each():
        subject = models[name]
        values = programs.savings(subject, program_for(subject), models.next_seed(name)[name])
        yield name, Finding(values, [values["saved"] > 50])
        lead = values["saved"] - values["difficulty"]
        yield f"{name}_lead", Finding({"lead": lead}, [lead > 0])


@claim("search.traps", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_the_model_fails_where_the_program_says(models):
    for name in models.each():
        subject = models[name]
        at_the_limit = range(subject.layers - 1, subject.layers + 2)
        errors = programs.traps(subject, program_for(subject), at_the_limit)
        yield name, Finding(errors, [errors["excess"] > 0])


@claim("search.relabel", Verdict.INCONCLUSIVE, Discrimination.NON_DISCRIMINATING)
def test_a_searching_model_flips_under_chain_relabelling(models):
    for name in models.each():
        subject = models[name].capped(RARE)
        unswapped = relabel(subject, "none")
        for reading, where in {name: "chain", f"{name}_both_legal": "onward"}.items():
            accuracy = relabel(subject, where).accuracy()
            values = {"accuracy": accuracy, "unswapped": unswapped.accuracy()}
            yield reading, Finding(values, [accuracy < 25], chooses_well(subject, unswapped))


@claim("search.pairs", Verdict.INCONCLUSIVE, Discrimination.NON_DISCRIMINATING)
def test_a_searching_models_errors_are_uncorrelated_across_pairs(models):
    subject = models["shuffled-8"].capped(programs.HELD_OUT)
    errors = stats.count(1 - junction(subject, programs.HELD_OUT).correct)
    gate = [Precondition("30 errors", lambda: errors.value >= 30)]
    for reading, rho in {"main": loose_phi(subject), "exact": pair(subject, "exact").phi()}.items():
        yield reading, Finding({"rho": rho, "errors": errors}, rho.within(0.1), gate)


@claim(
    "search.truncation",
    Verdict.INCONCLUSIVE,
    Discrimination.NON_DISCRIMINATING,
    controls="positions",
)
def test_a_searching_model_needs_the_whole_list(models):
    for name in models.each():
        subject = models[name].capped(SWEEP // 2)
        whole = junction(subject, min_length=LONG)
        for reading, gaps in {name: "closed", f"{name}_kept": "kept"}.items():
            cut = {f"k{k}": truncated(subject, k, gaps).accuracy() for k in (4, 2)}
            values = cut | {"full": whole.accuracy()}
            direction = [values["full"] - cut["k4"] > 10]
            yield reading, Finding(values, direction, chooses_well(subject, whole))
