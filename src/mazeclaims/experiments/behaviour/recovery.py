"""After a wrong turn, does the solver go back, and do its activations show that it should?"""

from dataclasses import dataclass, replace

import numpy as np

from mazeclaims import stats
from mazeclaims._util.caches import remembered
from mazeclaims.experiments import stimuli
from mazeclaims.experiments.behaviour.confound import is_balanced
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.tokens.vocabulary import ID_OF
from mazeclaims.solvers.protocol import ShowsLastStates, require_ability
from mazeclaims.solvers.rollout import distribution
from mazeclaims.stats import Estimate
from mazeclaims.stats.provenance import WithRows

ITEMS, FITTING_ITEMS = 500, 300


@remembered
def _turns(mazes: Mazes, number: int) -> list[Prompt]:
    """Return each junction's wrong turn, then its right one. Neither is into a dead end at once."""
    items = stimuli.first(mazes, number, is_balanced)
    return [item.prompt.then(branch.first) for item in items for branch in (item.dead, item.true)]


@dataclass(frozen=True)
class Returns(WithRows):
    """How often a model's next greedy move is back to the junction, in percent.

    Attributes:
        after_wrong: The rate after a forced turn into the dead branch.
        after_right: The rate after a forced turn into the true branch.
    """

    after_wrong: Estimate
    after_right: Estimate


def step_back(subject: Subject) -> Returns:
    """Measure whether a model turns round after it is forced to take a wrong turn.

    Both branches start equally far from the target and have the same degree, so that neither cue
    tells the wrong turn from the right one.

    Args:
        subject: The model, and the mazes to test it on.

    Returns:
        The ``Returns``: ``after_wrong`` and ``after_right``.
    """
    prompts = _turns(subject.mazes, subject.sample(ITEMS))
    greedy = distribution(subject.solver.log_probs(prompts), temperature=0)
    back = greedy[range(len(prompts)), [ID_OF[prompt.path[-2]] for prompt in prompts]]
    return Returns(
        after_wrong=stats.rate(back[::2], of=subject.shown("a wrong turn", prompts[::2])),
        after_right=stats.rate(back[1::2], of=subject.shown("a right turn", prompts[1::2])),
    )


def probe_wrong_turn(subject: Subject) -> Estimate:
    """Measure how well a linear probe on the last token's state tells a wrong turn from a right.

    The probe is fitted on training mazes. It needs a model whose activations can be read.

    Args:
        subject: The model, and the mazes to test it on.

    Returns:
        An ``Estimate`` of the probe's accuracy, in percent. Chance is 50.
    """
    from sklearn.linear_model import LogisticRegression  # late, since scikit-learn is slow to load
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    states = require_ability(subject.solver, ShowsLastStates, "activations").last_states
    number = subject.sample(ITEMS)
    fitting = _turns(replace(subject.mazes, split="train", seed=0), FITTING_ITEMS)
    testing, wrong = _turns(subject.mazes, number), np.tile([True, False], number)
    probe = make_pipeline(StandardScaler(), LogisticRegression(solver="newton-cholesky", tol=1e-8))
    probe.fit(states(fitting), np.tile([True, False], FITTING_ITEMS))
    read = probe.predict(states(testing))
    correct = 1.0 * (read == wrong)
    of = subject.shown("probed after a turn", testing, correct=correct)
    return stats.rate(correct.reshape(number, 2).mean(axis=1), of=of)
