"""Which models play which roles, and on how many items. Standard library only."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from mazeclaims.errors import InputError
from mazeclaims.mazes.descriptions import Description
from mazeclaims.models.players import Player, find_players
from mazeclaims.schema import from_table, suggestion
from mazeclaims.storage import read_toml

FORMAT = 1
DEFAULT = "small"
FEWEST_ITEMS = 20
MOST_SEEDS = 100
LEFT_OUT = "left out"  # in place of an expected verdict, for a claim that is not to be measured
OTHERS = "*"  # in place of a claim's id, for every claim that is not listed


@dataclass(frozen=True, eq=False)
class Suite:
    name: str
    roles: dict[str, tuple[Player, ...]]  # several models in a role are its seeds
    items: int | None = None  # a cap on every sample
    # The mazes, where they are not those that each model was trained on.
    generator: str | None = None
    size: int | None = None
    split: Literal["train", "validation", "test"] | None = "test"
    stimulus_seed: int = 0
    controls: Literal["all", "bfs"] = "bfs"
    ledger: Path | None = None  # without one, an audit gives a report and never fails a claim
    expected: dict[str, str] = field(default_factory=dict)  # verdicts, by claim
    alone: bool = False  # one model plays every role

    def __post_init__(self) -> None:
        if self.items is not None and self.items < FEWEST_ITEMS:
            raise InputError(f"an audit needs at least {FEWEST_ITEMS} items, not {self.items}")


def leaves_out(suite: Suite, claim: str) -> bool:
    return suite.expected.get(claim, suite.expected.get(OTHERS)) == LEFT_OUT


def refuse_unknown_claims(suite: Suite, known: Collection[str]) -> None:
    """Where claims are left out, a mistyped id would silently change which are measured."""
    if LEFT_OUT in suite.expected.values():
        for claim in sorted(suite.expected.keys() - {OTHERS, *known}):
            hint = suggestion(claim, known, "claims")
            raise InputError(f"the suite {suite.name} lists the unknown claim {claim!r}; {hint}")


@dataclass(frozen=True)
class _File:
    """A suite as it is written. docs/suites.md describes every key."""

    roles: dict[str, tuple[str, ...] | str]
    format: int = FORMAT
    items: int | None = None
    generator: str | None = None
    size: int | None = None
    controls: Literal["all", "bfs"] = "bfs"
    tokeniser: str | None = None
    ledger: str | None = None
    expected: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.format != FORMAT:
            raise InputError(f"in format {self.format}, but this release reads format {FORMAT}")
        if self.expected.get(OTHERS, LEFT_OUT) != LEFT_OUT:
            raise InputError(f'"{OTHERS}" can only be "{LEFT_OUT}"; list each verdict by its claim')
        if not self.roles:
            raise InputError('[roles] is empty; give it a line such as prim = ["runs/mine-0"]')


def _seeds(names: tuple[str, ...] | str, folder: Path, tokeniser: str | None) -> tuple[Player, ...]:
    listed = [names] if isinstance(names, str) else names
    if not 0 < len(listed) <= MOST_SEEDS:
        raise InputError(f"needs from 1 to {MOST_SEEDS} models, not {len(listed)}")
    models = [model for name in listed for model in find_players(name, folder, tokeniser)]
    seen = [model.checkpoint or model.source for model in models]
    for model, place in zip(models, seen, strict=True):
        if seen.count(place) > 1:
            raise InputError(f"lists {model.name} twice, but each seed must be a run of its own")
    return tuple(models)


def _suite(path: Path, table: dict[str, Any], known_roles: Collection[str]) -> Suite:
    if isinstance(table.get("roles"), dict):
        for key in table["roles"].keys() & _File.__annotations__.keys():
            raise InputError(f"{key} stands under [roles]; move it above that line")
    file, roles = from_table(_File, table), {}
    tokeniser = file.tokeniser and str(Description.parse(file.tokeniser, path.parent))
    for role, names in file.roles.items():
        if role not in known_roles:
            raise InputError(f"unknown role {role!r}; {suggestion(role, known_roles, 'roles')}")
        try:
            roles[role] = _seeds(names, path.parent, tokeniser)
        except InputError as error:
            raise InputError(f"roles.{role}: {error}") from None
    return Suite(
        name=path.stem,
        roles=roles,
        items=file.items,
        generator=file.generator,
        size=file.size,
        controls=file.controls,
        ledger=(path.parent / file.ledger).resolve() if file.ledger else None,
        expected=file.expected,
    )


def shipped_suites(claims_folder: Path) -> dict[str, Path]:
    """Their files by name, with the default first."""
    files = sorted((claims_folder / "suites").glob("*.toml"))
    return {path.stem: path for path in sorted(files, key=lambda path: path.stem != DEFAULT)}


def read_suite(name: str, claims_folder: Path, known_roles: Collection[str]) -> Suite:
    """A shipped suite by name, or a TOML file."""
    shipped = shipped_suites(claims_folder)
    path = shipped.get(name, Path(name))
    if not path.exists():
        raise InputError(f"{name}: no such file or shipped suite ({', '.join(shipped)})")
    table = read_toml(path)
    try:
        return _suite(path, table, known_roles)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
