"""An experiment is a function of a subject, so that it runs on models and on controls alike."""

from mazeclaims.experiments import stimuli
from mazeclaims.experiments.junction import Choices, choose
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.edits import with_list


def backwards(subject: Subject) -> Choices:
    """The choices at forks, when each maze's list is read from its end."""
    items = stimuli.first(subject.mazes, subject.sample(100))
    return choose(subject, items, [with_list(item, item.edges[::-1]) for item in items])
