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

from mazeclaims.audit.claiming import Discrimination, Finding, Precondition, Verdict, claim
from mazeclaims.experiments import counts


def sees_far(found):
    return [Precondition("over 70% right before the edit", lambda: found.intact > 70)]


@claim(
    "shortcut.counts",
    Verdict.HOLDS,
    Discrimination.UNDETERMINED,
    models=["depth-2"],
    ours=True,
)
def test_two_layers_need_only_how_often_each_cell_is_listed(models):
    """Two layers with ordinary labels need only how often each cell is listed, and not what it is
    joined to.
    """
    found = counts.counts_against_routes(models["depth-2"])
    direction = [found.intact - found.repaired < 5, found.repaired - found.recounted > 10]
    return Finding(vars(found), direction, sees_far(found))


@claim(
    "shortcut.deeper",
    Verdict.HOLDS,
    models=["prim", "ordinary-2", "shuffled-8"],
    ours=True,
    controls=None,
)
def test_deeper_models_get_most_of_the_way_by_counts_too(models):
    """With counts alone, prim too keeps over half of its lead on guessing."""
    for name in models.each():
        found = counts.counts_against_routes(models[name])
        kept = found.kept()
        yield name, Finding({"kept": kept} | vars(found), [kept > 50], sees_far(found))


@claim(
    "shortcut.places",
    Verdict.HOLDS,
    Discrimination.UNDETERMINED,
    models=["depth-2", "prim"],
    ours=True,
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
    controls=None,
)
def test_the_target_attends_to_the_cells_around_it(models):
    """In the first layer, the target attends to a cell's tokens the more, the nearer it lies on the
    grid.
    """
    for name in models.each():
        shares = counts.attention_by_distance(models[name])
        direction = [shares["steps_1"] > shares["steps_2"], shares["steps_2"] > shares["steps_4"]]
        yield name, Finding({"steps_1": shares["steps_1"]} | shares, direction)
