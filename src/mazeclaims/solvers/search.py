"""The search: what a network does when labels say nothing of places. It uses no coordinates.

1. Join the two cells of each entry.
2. From the target, spread one hop along the entries for each middle layer. Attention is a
   weighted mean, so the signal is shared out among the cells that it newly reaches.
3. From the fork, look a few hops down each branch.
4. Take the branch in which the most signal is seen. Where it is faint, a branch that is seen to
   hold more cells is the better bet.

The defaults come from ``data/fit.py``, on validation mazes.
"""

from dataclasses import dataclass

import numpy as np

from mazeclaims.mazes.rng import Floats
from mazeclaims.solvers.program import Board, Program, along

SIGHT = 3  # hops beyond a move


@dataclass(frozen=True)
class Search(Program):
    hops: int = 6  # the layers between the first and the last
    fade: float = 0.39  # of the signal, at each hop
    crowding: float = 0.5  # how strongly it is shared out
    glimpse: float = 0.12  # what signal counts for, for each hop beyond the move
    bet: float = 0.011  # what a cell counts for, against signal
    dimming: float = 0.7  # of that, for each hop beyond the move

    def scores(self, board: Board) -> Floats:
        joined = board.listed.clip(max=1)

        reached = signal = board.target
        strength = np.ones((len(joined), 1))
        for _ in range(self.hops):
            front = (along(joined, reached) > 0) * (1 - reached)
            crowd = front.sum(axis=1, keepdims=True).clip(min=1)
            strength = strength * self.fade / crowd**self.crowding
            reached, signal = reached + front, signal + strength * front

        onward = joined * board.free[:, None] * board.free[:, :, None]
        seen = ring = np.eye(board.size**2) * np.ones_like(joined)  # (prompt, move, cell)
        scores = signal + self.bet * self.dimming**SIGHT
        for hop in range(1, SIGHT + 1):
            ring = (ring @ onward > 0) * (1 - seen)
            seen = seen + ring
            scores = scores + along(ring, self.glimpse**hop * signal + self.bet * self.dimming**hop)
        return np.asarray(np.log(scores))
