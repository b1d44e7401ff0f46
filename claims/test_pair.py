"""Analyses of errors: simple cues, and pairs of related junctions.

Our prim model errs far less often than the source's. Each claim is therefore also read on the
quick model, whose accuracy is nearer.
"""

from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments.confound import cue_auc, cued, degree, distance, proximity, subtree
from mazeclaims.experiments.gates import errs_enough, errs_often_enough, walks_legally
from mazeclaims.experiments.junction import junction
from mazeclaims.experiments.pair import filler_flips, loose_phi, pair
from mazeclaims.experiments.stimuli import ERRORS, PRIMARY
from mazeclaims.stats import logistic_slope


def subjects(models):
    yield "prim", models["prim"]
    for name in models.optional("quick"):
        yield name, models[name].capped(PRIMARY)


def pairings(models, kinds=("loose", "exact")):
    for name, subject in subjects(models):
        for kind in kinds:
            yield kind if name == "prim" else f"quick_{kind}", subject, pair(subject, kind)


@claim("confound.manhattan", Verdict.SAME_DIRECTION, Discrimination.NON_DISCRIMINATING)
def test_right_even_when_the_true_branch_starts_farther_away(models):
    for name, subject in subjects(models):
        choices = cued(subject)
        accuracy = choices.accuracy(choices.feature(distance) > 0)
        yield name, Finding({"accuracy": accuracy}, [accuracy > 50], walks_legally(subject))


def predicts_nothing(models, cue, number=ERRORS):
    for name, subject in subjects(models):
        auc = cue_auc(subject, cue, number)
        values = {"auc": auc, "folded_auc": abs(auc - 0.5).apply(lambda away: 0.5 + away)}
        gate = errs_often_enough(subject, junction(subject, number))
        yield name, Finding(values, auc.within(0.1, of=0.5), gate)


@claim("confound.degree", Verdict.NOT_REPLICATED, Discrimination.UNDETERMINED)
def test_degree_does_not_predict_success(models):
    return predicts_nothing(models, degree)


@claim("confound.list-proximity", Verdict.SAME_DIRECTION, Discrimination.NON_DISCRIMINATING)
def test_closeness_in_the_list_does_not_predict_success(models):
    return predicts_nothing(models, proximity, 2 * ERRORS)


@claim("confound.subtree", Verdict.INCONCLUSIVE, Discrimination.UNDETERMINED)
def test_subtree_size_does_not_predict_success(models):
    return predicts_nothing(models, subtree)


@claim("confound.balanced", Verdict.SAME_DIRECTION, Discrimination.NON_DISCRIMINATING)
def test_accuracy_holds_when_the_subtrees_are_alike(models):
    for name, subject in subjects(models):
        choices = cued(subject)
        alike, overall = choices.accuracy(abs(choices.feature(subtree)) <= 2), choices.accuracy()
        direction = [alike > 50, *(alike - overall).within(5)]
        yield name, Finding({"accuracy": alike, "all": overall}, direction, walks_legally(subject))


@claim("pair.table", Verdict.SAME_DIRECTION, Discrimination.NON_DISCRIMINATING)
def test_joint_failures_are_as_rare_as_independence_predicts(models):
    for reading, subject, pairs in pairings(models):
        excess = pairs.excess_both_wrong()
        yield (
            reading,
            Finding({"excess": excess} | pairs.counts(), excess.within(1), walks_legally(subject)),
        )


@claim("pair.shares", Verdict.SAME_DIRECTION, Discrimination.NON_DISCRIMINATING)
def test_most_pairs_are_solved_in_both_versions(models):
    for reading, subject, pairs in pairings(models):
        shares = pairs.shares()
        yield reading, Finding(shares, [shares["both_right"] > 50], walks_legally(subject))


@claim(
    "pair.correlation",
    Verdict.SAME_DIRECTION,
    Discrimination.NON_DISCRIMINATING,
    also={"exact": Verdict.NOT_REPLICATED},
)
def test_success_on_one_version_says_nothing_about_the_other(models):
    for reading, subject, pairs in pairings(models, ("loose", "exact", "order", "symmetry")):
        values = {"rho": pairs.phi(), "errors": pairs.fewest_errors()}
        if reading.endswith("loose"):
            values |= {"rho": loose_phi(subject), "one_partner": pairs.phi()}
        yield reading, Finding(values, values["rho"].within(0.1), errs_enough(subject, pairs))


@claim("pair.chain-length", Verdict.SAME_DIRECTION, Discrimination.UNDETERMINED)
def test_shorter_chains_are_solved_more_often(models):
    for name, subject in subjects(models):
        slope = logistic_slope(cued(subject).lengths, cued(subject).correct)
        gate = errs_often_enough(subject, cued(subject))
        yield name, Finding({"slope": slope}, [slope < 0], gate)


@claim("pair.filler-position", Verdict.NOT_REPLICATED, Discrimination.UNDETERMINED)
def test_moving_edges_off_the_chain_flips_choices(models):
    for name, subject in subjects(models):
        flips = filler_flips(subject)
        yield name, Finding({"flips": flips}, [flips > 5], walks_legally(subject))
