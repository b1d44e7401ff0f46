"""What a model with ordinary labels computes in place of a search."""

from mazeclaims import stats
from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments import counts, programs
from mazeclaims.experiments.contrast import contrast
from mazeclaims.experiments.gates import Precondition
from mazeclaims.solvers.shortcut import Shortcut

ANY_LENGTH = range(3, 25)


def sees_far(values):
    return [Precondition("over 70% right before the edit", lambda: values["intact"] > 70)]


@claim("shortcut.contrast", Verdict.HOLDS, Discrimination.UNDETERMINED)
def test_two_layers_need_places_and_no_routes(models):
    values = contrast(models["depth-2"])
    return Finding(
        values, [values["shuffled"] < 60, values["repaired"] > 75, values["relabelled"] < 25]
    )


@claim("shortcut.counts", Verdict.HOLDS, Discrimination.UNDETERMINED)
def test_two_layers_need_only_how_often_each_cell_is_listed(models):
    values = counts.counts_alone(models["depth-2"])
    direction = [
        values["intact"] - values["repaired"] < 5,
        values["repaired"] - values["recounted"] > 10,
    ]
    return Finding(values, direction, sees_far(values))


@claim("shortcut.deeper", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_deeper_models_get_most_of_the_way_by_counts_too(models):
    for name in models.each():
        values = counts.counts_alone(models[name])
        kept = stats.combine(
            lambda repaired, intact: 100 * (repaired - 50) / (intact - 50),
            [values["repaired"], values["intact"]],
            "percent",
        )
        yield name, Finding({"kept": kept} | values, [kept > 50], sees_far(values))


@claim("shortcut.places", Verdict.HOLDS, Discrimination.UNDETERMINED)
def test_a_count_weighs_more_the_nearer_its_cell_lies_to_the_target(models):
    for name in models.each():
        falls = counts.places(models[name])
        lead = falls["near"] - falls["far"]
        yield name, Finding({"lead": lead} | falls, [lead > 0.5])


@claim("shortcut.attention", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_the_target_attends_to_the_cells_around_it(models):
    for name in models.each():
        shares = counts.attention_by_distance(models[name], models.dissection(name))
        direction = [shares["steps_1"] > shares["steps_2"], shares["steps_2"] > shares["steps_4"]]
        yield name, Finding({"steps_1": shares["steps_1"]} | shares, direction)


@claim("shortcut.program", Verdict.FAILS, Discrimination.NOT_APPLICABLE, controls=None)
def test_the_program_saves_half_the_log_loss(models):
    for name in models.each():
        values = programs.savings(models[name], Shortcut(), models.next_seed(name)[name])
        values["first_step"] = programs.saving(models[name], programs.by_first_step)
        yield name, Finding(values, [values["saved"] > 50])
        lead = values["saved"] - values["difficulty"]
        yield f"{name}_lead", Finding({"lead": lead}, [lead > 0])
        lead = values["saved"] - values["first_step"]
        yield f"{name}_beyond", Finding({"lead": lead}, [lead > 0])


@claim("shortcut.miscounts", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_the_program_predicts_what_a_wrong_count_does(models):
    for name in models.each():
        values = counts.miscounts(models[name], Shortcut())
        yield name, Finding(values, [values["program"] > 0.25])
        lead = values["program"] - stats.largest([values["side"], values["branch"]])
        yield f"{name}_lead", Finding({"lead": lead}, [lead > 0])
    falls = counts.places(models[models.roles[0]], Shortcut())
    lead = falls["near"] - falls["far"]
    yield "places", Finding({"lead": lead} | falls, [lead > 0])


@claim("shortcut.traps", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_the_model_fails_where_the_program_says(models):
    for name in models.each():
        errors = programs.traps(models[name], Shortcut(), ANY_LENGTH)
        yield name, Finding(errors, [errors["excess"] > 0])
