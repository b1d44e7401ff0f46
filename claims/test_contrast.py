"""Whether a model needs the routes or the places.

300 forks of the two-target test, at five and six edges, scored against the unedited maze's answer.
Shuffled: every cell gets a random label, which keeps the graph. Re-paired: as in counts, which
keeps each cell's count and place. Relabelled: the source's swap along the chain. Rules: over 75%
under the edit that spares what the model needs, under 60% under the other, and under 25% when
relabelled.
"""

from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments.contrast import contrast


@claim(
    "search.contrast",
    Verdict.HOLDS,
    Discrimination.NON_DISCRIMINATING,
    models=["searcher"],
    ours=True,
)
def test_the_searcher_needs_routes_and_no_places(models):
    """The searcher needs the routes and not the places, and chain relabelling flips it."""
    found = contrast(models["searcher"])
    return Finding(vars(found), [found.shuffled > 75, found.repaired < 60, found.relabelled < 25])


@claim(
    "shortcut.contrast",
    Verdict.HOLDS,
    Discrimination.UNDETERMINED,
    models=["depth-2"],
    ours=True,
)
def test_two_layers_need_places_and_no_routes(models):
    """Two layers with ordinary labels need the places and not the routes, and chain relabelling
    flips them too.
    """
    found = contrast(models["depth-2"])
    return Finding(vars(found), [found.shuffled < 60, found.repaired > 75, found.relabelled < 25])
