"""What a model's files say about the mazes that it was trained on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Declared:
    """None stands for what they do not say."""

    generator: str | None = None
    size: int | None = None
    lacking: str = ""  # in place of a generator: one that we cannot run, such as "gen_percolation"
    one_size: bool = True  # False if it was trained on other grids too
    note: str = ""  # how its training mazes differ from those


NOTHING = Declared()
