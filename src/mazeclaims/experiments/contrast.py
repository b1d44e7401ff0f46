"""Three edits of the same forks: without places, without routes, and the source's own."""

from mazeclaims.experiments.counts import FORKS, two_targets_after
from mazeclaims.experiments.reach import LONG, two_target_accuracy
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.edits import swapped
from mazeclaims.mazes.rewiring import repaired
from mazeclaims.stats import Estimate


def contrast(subject: Subject) -> dict[str, Estimate]:
    """The two-target test at five and six edges, scored against the unedited maze's answer."""
    return {
        "intact": two_targets_after(subject, lambda item, _: item.prompt),
        "shuffled": two_target_accuracy(subject.capped(FORKS), LONG, shuffled=True),
        "repaired": two_targets_after(subject, repaired),
        "relabelled": two_targets_after(subject, lambda item, _: swapped(item, "chain")),
    }
