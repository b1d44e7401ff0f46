"""What a model with ordinary labels computes in place of a search.

300 forks of the two-target test, at five and six edges. The entries that touch the fork stay.
Re-paired: all other cell tokens are shuffled among their places, which keeps each cell's count and
no route. Recounted: the cells also exchange their counts at random. Rules: re-pairing costs two
layers under 5 points, and recounting over 10 more; deeper models keep over half of their lead on
50%. Places: at 400 junctions, an entry behind the fork joins a cell of the dead branch to itself,
either the one nearest the target on the grid or the farthest, at least three steps further. Rule:
the near one lowers the margin by over 0.5 nats more. Attention: on 30 mazes, the first layer's
attention from the target to a cell's token, as a multiple of the mean. Rule: it falls from one step
to two, and from two to four.
"""

from mazeclaims import stats
from mazeclaims.audit.claiming import Discrimination, Finding, Precondition, Verdict, claim
from mazeclaims.experiments import counts


def sees_far(values):
    return [Precondition("over 70% right before the edit", lambda: values["intact"] > 70)]


@claim(
    "shortcut.counts",
    Verdict.HOLDS,
    Discrimination.UNDETERMINED,
    models=["depth-2"],
    ours=True,
    about="a comparison",
)
def test_two_layers_need_only_how_often_each_cell_is_listed(models):
    """Two layers with ordinary labels need only how often each cell is listed, and not what it is
    joined to.
    """
    values = counts.counts_alone(models["depth-2"])
    direction = [
        values["intact"] - values["repaired"] < 5,
        values["repaired"] - values["recounted"] > 10,
    ]
    return Finding(values, direction, sees_far(values))


@claim(
    "shortcut.deeper",
    Verdict.HOLDS,
    models=["prim", "ordinary-2", "shuffled-8"],
    ours=True,
    about="a comparison",
    controls=None,
)
def test_deeper_models_get_most_of_the_way_by_counts_too(models):
    """With counts alone, prim too keeps over half of its lead on guessing."""
    for name in models.each():
        values = counts.counts_alone(models[name])
        kept = stats.combine(
            lambda repaired, intact: 100 * (repaired - 50) / (intact - 50),
            [values["repaired"], values["intact"]],
            "percent",
        )
        yield name, Finding({"kept": kept} | values, [kept > 50], sees_far(values))


@claim(
    "shortcut.places",
    Verdict.HOLDS,
    Discrimination.UNDETERMINED,
    models=["depth-2", "prim"],
    ours=True,
    about="a comparison",
)
def test_a_count_weighs_more_the_nearer_its_cell_lies_to_the_target(models):
    """Listing a dead cell more often draws the model more if that cell lies near the target on the
    grid.
    """
    for name in models.each():
        falls = counts.places(models[name])
        lead = falls["near"] - falls["far"]
        yield name, Finding({"lead": lead} | falls, [lead > 0.5])


@claim(
    "shortcut.attention",
    Verdict.HOLDS,
    models=["depth-2", "prim"],
    ours=True,
    about="a comparison",
    controls=None,
)
def test_the_target_attends_to_the_cells_around_it(models):
    """In the first layer, the target attends to a cell's tokens the more, the nearer it lies on the
    grid.
    """
    for name in models.each():
        shares = counts.attention_by_distance(models[name], models.dissection(name))
        direction = [shares["steps_1"] > shares["steps_2"], shares["steps_2"] > shares["steps_4"]]
        yield name, Finding({"steps_1": shares["steps_1"]} | shares, direction)
