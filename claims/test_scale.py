"""The forced-move and temperature experiments on the 7x7 models."""

from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments.gates import walks_legally
from mazeclaims.experiments.generation import TEMPERATURES, steps, sweep_changes
from mazeclaims.experiments.inject import delta, reaction
from mazeclaims.stats import largest, smallest


def sign(subject):
    return Finding({"delta": delta(subject)}, [delta(subject) < 0])


def correction(subject):
    legal, back = reaction(subject, "legal"), reaction(subject, "back")
    return Finding({"legal": legal, "back": back}, [legal > 85, back < 5])


def temperature(subject):
    rates = [steps(subject, t).illegal for t in TEMPERATURES]
    smooth = [test for change in sweep_changes(subject) for test in change.within(2)]
    values = {"sweep_high": largest(rates), "sweep_low": smallest(rates)}
    return Finding(values, [rate < 5 for rate in rates] + smooth)


def on_both(models, check):
    subjects = models["7x7-large"], models["7x7-small"]
    large, small = map(check, subjects)
    values = {**large.values, **{f"small_{key}": value for key, value in small.values.items()}}
    yield "both", Finding(values, [*large.direction, *small.direction], walks_legally(*subjects))
    yield "large", Finding(large.values, large.direction, walks_legally(subjects[0]))


@claim("scale.inject-sign", Verdict.INCONCLUSIVE, Discrimination.UNDETERMINED)
def test_the_7x7_models_are_surer_after_a_wall(models):
    return on_both(models, sign)


@claim("scale.correction", Verdict.INCONCLUSIVE, Discrimination.NON_DISCRIMINATING)
def test_the_7x7_models_carry_on_from_the_forced_cell(models):
    return on_both(models, correction)


@claim("scale.temperature", Verdict.INCONCLUSIVE, Discrimination.NON_DISCRIMINATING)
def test_the_7x7_models_stay_legal_when_sampled(models):
    return on_both(models, temperature)


@claim("scale.same-pattern", Verdict.INCONCLUSIVE, Discrimination.UNDETERMINED)
def test_the_large_7x7_model_shows_all_three_patterns(models):
    large = models["7x7-large"]
    parts = [check(large) for check in (sign, correction, temperature)]
    values = {key: value for part in parts for key, value in part.values.items()}
    return Finding(
        values, [test for part in parts for test in part.direction], walks_legally(large)
    )
