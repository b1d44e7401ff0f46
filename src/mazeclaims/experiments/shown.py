"""The prompts that a model was shown, as the rows behind a number describe them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mazeclaims._util.caches import remembered
from mazeclaims._util.keys import LongKey
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.tokens.encoding import encode, to_text
from mazeclaims.stats.provenance import Items, Row


class Label(NamedTuple):
    """The columns that every row of one measurement shares.

    Attributes:
        model: The model's name.
        seed: Which of a suite's runs of that model it is, or None outside a suite.
        condition: What was done to the prompts.
    """

    model: str
    seed: int | None
    condition: str


def condition_name(name: str, *args: Any, **kwargs: Any) -> str:
    """Return a condition's name, written as the call that measures it: "inject('wall')"."""
    given = [*map(repr, args), *(f"{key}={value!r}" for key, value in kwargs.items())]
    return f"{name}({', '.join(given)})"


@partial(remembered, most=256)
def _list_hashes(prompts: Sequence[Prompt]) -> NDArray[np.int64]:
    """Hash each list. Every model and control asks about the same samples, so they share this."""
    hashes = np.array([hash(prompt.edges) for prompt in prompts], dtype=np.int64)
    hashes.flags.writeable = False
    return hashes


def maze_ids(prompts: Iterable[Prompt]) -> NDArray[np.int64]:
    """Return an id for each unedited maze, by which estimates on the same mazes are paired.

    Each maze that is drawn gets its own random order of edges, so its list identifies that draw.
    Python's hash of a tuple of integers is the same in every process.
    """
    return _list_hashes(LongKey(prompts))


@dataclass(frozen=True, eq=False, repr=False)
class Shown(Items):
    """Prompts that a model was shown, which are the items of an estimate.

    Attributes:
        label: The model, seed and condition.
        prompts: One prompt for each item.
        columns: Further columns of the rows, each with one entry for each prompt.
        origins: The mazes as they were drawn, if the prompts are edits of them.
    """

    label: Label
    prompts: Sequence[Prompt]
    columns: Mapping[str, ArrayLike] = field(default_factory=dict)
    origins: Sequence[Prompt] = ()

    @cached_property
    def ids(self) -> NDArray[np.int64]:
        """The id of each item's unedited maze."""
        return maze_ids(self.origins or self.prompts)

    def described(self) -> list[Row]:
        """Return one row for each prompt."""
        columns = {name: np.asarray(column).tolist() for name, column in self.columns.items()}
        return [
            self.label._asdict()
            | {name: column[place] for name, column in columns.items()}
            | {"prompt": to_text(encode(prompt)), "slots": " ".join(map(str, prompt.slots))}
            for place, prompt in enumerate(self.prompts)
        ]
