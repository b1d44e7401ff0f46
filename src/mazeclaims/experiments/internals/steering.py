"""Can a wall be moved inside the network, so that it writes the edited maze's path?

*Activation steering* adds a vector to the residual stream and leaves the tokens alone. If the
output changes as the vector's meaning predicts, the network uses that direction, which a probe
alone cannot show. A random vector of the same length is the control.

An edit exchanges one entry's passage for another, and the vector is the difference between the two
passages' directions. It is added after the binding layer (see ``attention_cuts.py``), at the
entry's second cell and semicolon: the two tokens that can know the whole passage. The directions
come from a difference of means, or from a sparse autoencoder's features.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Literal

import numpy as np
from scipy.special import ndtri

from mazeclaims import stats
from mazeclaims._util.caches import remembered, remembered_property
from mazeclaims._util.errors import NotApplicable
from mazeclaims.experiments.conditions import with_conditions
from mazeclaims.experiments.internals.attention_cuts import binding_layer, tokens_of
from mazeclaims.experiments.internals.autoencoder import fit_autoencoder
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.lattice import Edge
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.rng import Bools, Floats
from mazeclaims.mazes.tokens.layout import SECOND_CELL, entry_positions
from mazeclaims.mazes.wall_edits import Change, WallEdit, wall_edits
from mazeclaims.stats import Estimate
from mazeclaims.stats.provenance import WithRows

EDITS = 60
SEARCHED = 100  # the most mazes to search for each edit that is wanted
FITTING_MAZES = 300
FEATURES_USED = 2  # for each passage
Directions = dict[Edge, Floats]  # keyed by a passage, with its cells in the listed order


@dataclass(frozen=True)
class Success(WithRows):
    """How well steering makes one kind of edit.

    Attributes:
        steered: How often the whole path becomes the edited maze's, among the usable edits.
        random: How often a random vector of the same length does that.
        usable: The share of edits for which the model solves the maze both before and after the
            edit.
    """

    steered: Estimate
    random: Estimate
    usable: Estimate


@dataclass(frozen=True)
class Steering:
    """Finds the passages' directions in one network, and steers the network along them."""

    subject: Subject

    @cached_property
    def layer(self) -> int:
        """The layer after which the vectors are added."""
        return binding_layer(self.subject)

    @cached_property
    def _fitting(self) -> list[Prompt]:
        return self.subject.on("train").mazes.take(FITTING_MAZES, "steering")

    @cached_property
    def _entries(self) -> tuple[Floats, dict[Edge, Bools]]:
        """The stream at both tokens of many training entries, and each passage's mask of them."""
        prompts = self._fitting
        tokens = [
            at
            for slot in range(len(prompts[0].edges))
            for at in entry_positions(slot)[SECOND_CELL:]
        ]
        # Fitting the autoencoder would magnify fp32's rounding, which differs between machines.
        network = self.subject.dissectable()
        stream = network.stream(prompts, tokens, self.layer + 1, double=True)[:, self.layer]
        listed = [edge for prompt in prompts for edge in prompt.edges if edge]
        rows = {edge: np.array([other == edge for other in listed]) for edge in set(listed)}
        return stream.reshape(len(listed), -1), rows

    @cached_property
    def probe(self) -> Directions:
        """Each passage's direction: the mean over its entries, less the mean over all entries."""
        vectors, rows = self._entries
        return {edge: vectors[own].mean(0) - vectors.mean(0) for edge, own in rows.items()}

    @cached_property
    def features(self) -> Directions:
        """Each passage's direction: what the autoencoder's features that best mark it add."""
        vectors, rows = self._entries
        autoencoder = fit_autoencoder(
            vectors, replace(self.subject.mazes, seed=0).stream("autoencoder")
        )
        features, directions = autoencoder.features(vectors), {}
        for edge, own in rows.items():
            usual = features[own].mean(axis=0)
            minor = np.argsort(usual - features.mean(axis=0), kind="stable")[:-FEATURES_USED]
            usual[minor] = 0
            directions[edge] = autoencoder.decoded(usual)
        return directions

    @cached_property
    def _edits(self) -> list[dict[Change, WallEdit]]:
        """For each of some mazes, one edit of every kind."""
        count = self.subject.sample(EDITS)
        drawn = islice(wall_edits(self.subject.mazes), SEARCHED * count)
        if edits := list(islice(filter(None, drawn), count)):
            return edits
        raise NotApplicable("none of these mazes has room for every edit of a wall")

    def _follows(self, prompts: list[Prompt], slots: list[int], shifts: Floats) -> Bools:
        """Return whether the network writes each prompt's path when one entry is shifted."""
        tokens = tokens_of(range(len(prompts[0].edges)))[-1] + 1
        whole = np.zeros((len(prompts), tokens, shifts.shape[1] // 2), np.float32)
        for row, slot, shift in zip(whole, slots, shifts, strict=True):
            row[entry_positions(slot)[SECOND_CELL:]] = shift.reshape(2, -1)
        return self.subject.dissectable().follows_when_steered(prompts, self.layer, whole)

    @remembered_property
    def _usable(self) -> dict[Change, Bools]:
        """For each kind of edit, where the model is right both before the edit and after it."""
        no_shift = np.zeros((len(self._edits), self._entries[0].shape[1]))

        def solved(prompts: list[Prompt]) -> Bools:
            return self._follows(prompts, [0] * len(prompts), no_shift)

        return {
            change: solved([each[change].before for each in self._edits])
            & solved([each[change].after for each in self._edits])
            for change in self._edits[0]
        }

    def success(self, change: Change, directions: Directions) -> Success:
        """Estimate how often steering along these directions makes one kind of edit."""
        edits, usable = [each[change] for each in self._edits], self._usable[change]
        wanted = [replace(edit.before, path=edit.after.path) for edit in edits]
        entries = (edit.entries for edit in edits)
        shifts = np.array([directions[new] - directions[old] for old, new in entries])
        noise = ndtri(self.subject.mazes.stream("steering", change).uniform(*shifts.shape))
        noise *= (np.linalg.norm(shifts, axis=1) / np.linalg.norm(noise, axis=1))[:, None]
        slots = [edit.slot for edit in edits]
        of = self.subject.shown(f"steered to {change} a wall, for this path", wanted)
        return Success(
            steered=stats.rate(self._follows(wanted, slots, shifts), usable, of=of),
            random=stats.rate(self._follows(wanted, slots, noise), usable, of=of),
            usable=stats.rate(usable, of=of),
        )


@dataclass(frozen=True)
class Steered(WithRows):
    """How well steering edits a wall, for each kind of edit.

    Attributes:
        move: The success in moving a wall.
        remove: The success in removing one.
        add: The success in adding one.
        layer: The layer after which the residual stream is shifted, counted from zero.
    """

    move: Success
    remove: Success
    add: Success
    layer: int


@remembered
def _steering(subject: Subject) -> Steering:
    """Return one ``Steering`` for each subject, so that both kinds of direction share its work."""
    return Steering(subject)


@with_conditions
def steer(subject: Subject, by: Literal["probe", "features"] = "probe") -> Steered:
    """Move, remove or add a wall by adding a vector to the residual stream.

    This needs one of our networks, or a hooked model.

    Args:
        subject: The model to test: anything that ``load`` takes, or a ``Subject``, which also names
            the mazes and the number of items.
        by: Where the vectors come from: a "probe" by the difference of means, or a sparse
            autoencoder's "features".

    Returns:
        For each kind of edit, how often the model then writes the edited maze's path.
    """
    steering = _steering(subject)
    directions = steering.probe if by == "probe" else steering.features
    changes: tuple[Change, ...] = ("move", "remove", "add")
    move, remove, add = (steering.success(change, directions) for change in changes)
    return Steered(move, remove, add, steering.layer)
