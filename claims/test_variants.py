"""The source's open questions: do other labels, architectures or sizes remove the label effect?"""

from mazeclaims import stats
from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments.blind import target_blind
from mazeclaims.experiments.gates import has_learnt
from mazeclaims.experiments.generation import SAMPLED_MAZES, permuted_solve_rate, solve_rate
from mazeclaims.experiments.inject import delta
from mazeclaims.experiments.junction import by_length, junction
from mazeclaims.experiments.relabel import relabel
from mazeclaims.experiments.stimuli import LONG, PRIMARY, SWEEP
from mazeclaims.experiments.symmetry import flips, label_effect, label_share, renamed


def profile(subject):
    """What every variant is measured on."""
    long = junction(subject, PRIMARY, LONG)
    values = {
        "label_share": label_share(subject),
        "solved": solve_rate(subject.capped(SAMPLED_MAZES)),
        "long": long.accuracy(),
        "phi": stats.phi(long.correct, renamed(subject, "transposed").correct),
    }
    natural = junction(subject.capped(SAMPLED_MAZES))
    return values | label_effect(subject, "transposed", LONG) | by_length(natural, LONG)


def halves_the_label_share(models):
    """The claim's first model against its last. Each model's profile follows."""
    subjects = {name: models[name].capped(SWEEP) for name in models.roles}
    new, *_, old = subjects.values()
    values = {"share": label_share(new), "baseline": label_share(old)}
    direction = [values["share"] < values["baseline"].times(0.5)]
    yield "main", Finding(values, direction, has_learnt(new, old))
    for name, subject in subjects.items():
        yield name, Finding(profile(subject))


@claim("solve.variants", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_every_variant_solves_most_mazes(models):
    rates = {name: solve_rate(models[name].capped(SAMPLED_MAZES)) for name in models.roles}
    lowest = stats.smallest(list(rates.values()))
    return Finding({"lowest": lowest} | rates, [rate > 50 for rate in rates.values()])


@claim("permuted.learns", Verdict.FAILS, Discrimination.NON_DISCRIMINATING)
def test_long_chains_can_be_solved_without_geometry(models):
    for name in models.each():
        subject = models[name].capped(SWEEP)
        few = subject.capped(SAMPLED_MAZES)
        values = {
            "long": renamed(subject, "permuted").accuracy(),
            "solved": permuted_solve_rate(few),
            "solved_fixed": solve_rate(few),
            "chain_swapped": relabel(few, "chain").accuracy(),
        }
        blind = target_blind(subject, lambda rule: renamed(rule, "permuted").accuracy())
        direction = [values["long"] > floor for floor in (75, *blind.values())]
        yield name, Finding(values | blind, direction, has_learnt(subject))


@claim("permuted.labels", Verdict.INCONCLUSIVE, Discrimination.NOT_APPLICABLE, controls=None)
def test_permuted_labels_halve_the_label_share(models):
    return halves_the_label_share(models)


@claim("permuted.augmented", Verdict.FAILS, Discrimination.NOT_APPLICABLE, controls=None)
def test_symmetry_augmentation_halves_the_label_share(models):
    return halves_the_label_share(models)


@claim("architecture.rope", Verdict.FAILS, Discrimination.NOT_APPLICABLE, controls=None)
def test_rope_halves_the_label_share(models):
    return halves_the_label_share(models)


@claim("architecture.looped", Verdict.INCONCLUSIVE, Discrimination.NOT_APPLICABLE, controls=None)
def test_tied_weights_halve_the_label_share(models):
    return halves_the_label_share(models)


@claim("architecture.inject-sign", Verdict.FAILS, Discrimination.NOT_APPLICABLE, controls=None)
def test_rope_alone_reverses_the_entropy_delta(models):
    subjects = {name: models[name].capped(SAMPLED_MAZES) for name in models.roles}
    values = {name: delta(subject) for name, subject in subjects.items()}
    return Finding(values, [values["rope"] > 0, values["prim"] < 0], has_learnt(*subjects.values()))


@claim("size.flips", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_a_wider_model_flips_less(models):
    subjects = {name: models[name].capped(SWEEP) for name in models.roles}
    rates = {name: flips(subject, "transposed", LONG) for name, subject in subjects.items()}
    fall = rates["narrow"] - rates["wide"]
    return Finding({"fall": fall} | rates, [fall > 0], has_learnt(*subjects.values()))


@claim("size.labels", Verdict.FAILS, Discrimination.NOT_APPLICABLE, controls=None)
def test_width_halves_the_label_share(models):
    return halves_the_label_share(models)


@claim("size.matched", Verdict.FAILS, Discrimination.NOT_APPLICABLE, controls=None)
def test_width_halves_the_label_share_at_matched_accuracy(models):
    return halves_the_label_share(models)
