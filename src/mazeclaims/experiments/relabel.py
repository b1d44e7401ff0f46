"""What happens when the labels of the two branches are exchanged in part of the list?"""

from mazeclaims.experiments import stimuli
from mazeclaims.experiments.junction import Edited, edit_experiment
from mazeclaims.mazes.edits import Swap, swap_fits_grid, swapped
from mazeclaims.mazes.junctions import Junction
from mazeclaims.mazes.samples import Mazes
from mazeclaims.memory import remembered


@remembered
def _items(mazes: Mazes, number: int, strict: bool) -> list[Junction]:
    where: Swap = "all" if strict else "chain"
    return stimuli.first(mazes, number, lambda junction: swap_fits_grid(junction, where))


@edit_experiment
def relabel(mazes: Mazes, number: int, where: Swap = "chain", *, strict: bool = True) -> Edited:
    """Exchanges the two branches' labels in part of the list. Scores are for the old answer.

    Strict items stay on the grid under every swap; the others only under the chain's.
    """
    items = _items(mazes, number if strict else min(number, stimuli.SWEEP), strict)
    return items, [swapped(item, where) for item in items]
