"""The claims under test, with the source's figures: claims/source.toml and protocols.toml."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from mazeclaims.errors import InputError
from mazeclaims.schema import convert, from_table, require_range
from mazeclaims.storage import read_toml

# How near the source's figure ours must be, by unit. A claim may set a tighter one in points.
TOLERANCES = {"nats": 0.1, "bits": 0.1, "correlation": 0.1, "auc": 0.05, "count": 0, "number": 0}


@dataclass(frozen=True)
class Bounds:
    """A figure that the source gives as a bound or a range."""

    min: int | float | None = None
    max: int | float | None = None

    def __post_init__(self) -> None:
        if self.min is None and self.max is None:
            raise InputError("min or max is missing")


Figure = Bounds | int | float  # a number that the source prints


@dataclass(frozen=True)
class Claim:
    id: str
    experiment: str
    statement: str
    models: tuple[str, ...]  # the roles that its test may use
    figures: dict[str, Figure] = field(default_factory=dict)  # each names one of our values
    quoted: dict[str, int | float] = field(default_factory=dict)  # printed, but not tested
    n: int | None = None  # the source's sample size
    points: int | float = 5
    primary: bool = False
    ours: bool = False  # not a claim of the source
    about: Literal["one model", "a comparison", "our set-up"] = "one model"
    seeds: int | None = None  # a cap, where more would add nothing or cost too much
    deviation: str = ""
    caveat: str = ""

    def __post_init__(self) -> None:
        require_range(self, "points", 0, 100)
        if self.seeds is not None:
            require_range(self, "seeds", 1)
        if not self.models:
            raise InputError("models is empty")

    @property
    def is_design(self) -> bool:
        """Whether it states a fact of the set-up, and nothing about a model's behaviour."""
        return self.about == "our set-up"

    def tolerance(self, unit: str) -> float:
        return TOLERANCES.get(unit, self.points)

    def figure(self, key: str) -> Figure | None:
        """What the source printed for one of our values, tested or not."""
        return self.figures.get(key, self.quoted.get(key))


@dataclass(frozen=True)
class Protocol:
    title: str
    protocol: str


def read_claims(folder: Path) -> dict[str, Claim]:
    path, claims = folder / "source.toml", {}
    for name, table in read_toml(path).items():
        try:
            named = {**table, "id": name} if isinstance(table, dict) else table
            claims[name] = from_table(Claim, named, f"{name}.")
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    return claims


def read_protocols(folder: Path) -> dict[str, Protocol]:
    """By experiment."""
    path = folder / "protocols.toml"
    tables = read_toml(path)
    return {name: convert(Protocol, table, f"{path}: {name}") for name, table in tables.items()}


def roles(claims: Iterable[Claim]) -> list[str]:
    return list(dict.fromkeys(role for claim in claims for role in claim.models))


def select(claims: Mapping[str, Claim], text: str = "", *, headline: bool = False) -> list[Claim]:
    """The claims whose id contains ``text``; with ``headline``, the primary ones among them."""
    chosen = [c for c in claims.values() if text in c.id and (c.primary or not headline)]
    if not chosen:
        kind = "primary claim" if headline else "claim"
        raise InputError(f"no {kind}'s id contains {text!r}")
    return chosen
