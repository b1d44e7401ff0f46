"""The forced-move and temperature experiments on the 7x7 models.

The inject, correct and temperature experiments on both 7x7 models, with the same sample sizes.
"""

from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments.gates import walks_legally
from mazeclaims.experiments.generation import TEMPERATURES, sample_steps, sweep_changes
from mazeclaims.experiments.inject import delta, reaction
from mazeclaims.stats import largest, smallest


def sign(subject):
    return Finding({"delta": delta(subject)}, [delta(subject) < 0])


def correction(subject):
    legal, back = reaction(subject, "legal"), reaction(subject, "back")
    return Finding({"legal": legal, "back": back}, [legal > 85, back < 5])


def temperature(subject):
    rates = [sample_steps(subject, t).illegal for t in TEMPERATURES]
    smooth = [test for change in sweep_changes(subject) for test in change.within(2)]
    values = {"sweep_high": largest(rates), "sweep_low": smallest(rates)}
    return Finding(values, [rate < 5 for rate in rates] + smooth)


def on_both(models, check):
    subjects = models["7x7-large"], models["7x7-small"]
    large, small = map(check, subjects)
    values = {**large.values, **{f"small_{key}": value for key, value in small.values.items()}}
    yield "both", Finding(values, [*large.direction, *small.direction], walks_legally(*subjects))
    yield "large", Finding(large.values, large.direction, walks_legally(subjects[0]))


@claim(
    "scale.inject-sign",
    Verdict.INCONCLUSIVE,
    Discrimination.UNDETERMINED,
    models=["7x7-small", "7x7-large"],
)
def test_the_7x7_models_are_surer_after_a_wall(models):
    """The wall-minus-surprising entropy delta is negative at 7x7.

    Caveat: No figure is given.
    """
    return on_both(models, sign)


@claim(
    "scale.correction",
    Verdict.INCONCLUSIVE,
    Discrimination.NON_DISCRIMINATING,
    models=["7x7-small", "7x7-large"],
    source={"legal": 92.5, "back": 0.7},
    tolerance={"points": 5},
)
def test_the_7x7_models_carry_on_from_the_forced_cell(models):
    """At 7x7 the models also continue legally from the injected cell and almost never step back.

    Caveat: One pair of figures covers two models; we assign it to 7x7-large. It is called the same
    as at 5x5, where the figures were 98 to 99 and 0.
    """
    return on_both(models, correction)


@claim(
    "scale.temperature",
    Verdict.INCONCLUSIVE,
    Discrimination.NON_DISCRIMINATING,
    models=["7x7-small", "7x7-large"],
    source={"sweep_low": 0.04, "sweep_high": 0.16},
    tolerance={"points": 1},
)
def test_the_7x7_models_stay_legal_when_sampled(models):
    """At 7x7 the illegal rate stays close to zero and changes smoothly with temperature.

    Caveat: We assign the figures to 7x7-large, and compare them with our lowest and highest rate
    over the sweep.
    """
    return on_both(models, temperature)


@claim(
    "scale.same-pattern", Verdict.INCONCLUSIVE, Discrimination.UNDETERMINED, models=["7x7-large"]
)
def test_the_large_7x7_model_shows_all_three_patterns(models):
    """The large 7x7 model is said to be better calibrated but otherwise to behave like the 5x5
    models.

    Caveat: The source measures no calibration, and runs none of the tests behind its mechanism
    claim at 7x7.
    """
    large = models["7x7-large"]
    parts = [check(large) for check in (sign, correction, temperature)]
    values = {key: value for part in parts for key, value in part.values.items()}
    return Finding(
        values, [test for part in parts for test in part.direction], walks_legally(large)
    )
