"""What a .zanj model's config declares about its tokeniser and its mazes."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from mazeclaims.errors import InputError
from mazeclaims.mazes.descriptions import USUAL_START, Description
from mazeclaims.mazes.generators import GENERATORS
from mazeclaims.mazes.samples import SIZES
from mazeclaims.mazes.tokenisers import largest_grid, rasterized
from mazeclaims.mazes.vocabulary import TOKENS
from mazeclaims.models.declared import Declared

Table = dict[str, Any]

MODES = {"AOTP_UT_uniform": "uniform", "AOTP_UT_rasterized": "rasterized"}
# The parts of MazeTokenizerModular that write mazes as we do: each class, and its settings.
MODULAR_PARTS: dict[str, Table] = {
    "AOTP": {},
    "UT": {},
    "AdjListCoord": {"pre": False, "post": True, "shuffle_d0": True},
    "Ungrouped": {"connection_token_ordinal": 1},
    "ConnectionEdges": {"walls": False},
    "RandomCoords": {},
    "Unlabeled": {"post": False},
    "StepSequence": {"pre": False, "intra": False, "post": False},
    "Singles": {},
    "Coord": {},
}
# The options of maze-dataset's generators, at the values with which they make our mazes.
USUAL_OPTIONS = {
    "accessible_cells": None,
    "do_forks": True,
    "lattice_dim": 2,
    "max_tree_depth": None,
    "randomized_stack": False,
    "start_coord": None,
}
BOOKKEEPING = ("collect_generation_meta", "strip_generation_meta", "truncate_count")  # filters


def _unusual_parts(part: Any) -> Iterator[str]:
    if isinstance(part, list):
        for each in part:
            yield from _unusual_parts(each)
    if not isinstance(part, dict):
        return
    if kind := part.get("__format__", "").partition("(")[0]:
        if kind not in MODULAR_PARTS:
            yield kind
        for key, usual in MODULAR_PARTS.get(kind, {}).items():
            if part.get(key, usual) != usual:
                yield f"{kind}({key}={part[key]})"
    yield from _unusual_parts(list(part.values()))


def _from_list(tokens: tuple[str, ...]) -> Description:
    """Old files list their tokens with the data set."""
    if tokens == TOKENS[: len(tokens)]:
        return Description("uniform")
    if tokens == rasterized(size := largest_grid(len(tokens))):
        return Description("rasterized", size)
    raise InputError(
        "its token_arr is neither uniform nor rasterized; save that list to a file, and name the "
        "tokeniser FILE,start"
    )


def _vocabulary(stored: Table) -> Description:
    if "prompt_sequencer" in stored:
        if unusual := next(_unusual_parts(stored["prompt_sequencer"]), None):
            raise InputError(f"its tokeniser uses {unusual}, and so writes mazes in another form")
        return Description("modular")
    mode = stored.get("tokenization_mode") or "AOTP_UT_uniform"  # the library's default
    if mode not in MODES:
        raise InputError(f"its tokeniser {mode} does not give each cell one token")
    is_rasterized = MODES[mode] == "rasterized"
    return Description(MODES[mode], stored.get("max_grid_size") if is_rasterized else None)


def tokeniser(config: Table, named: Description | None) -> Description:
    """A named one settles the ids, but cannot help a model that reads mazes in another form."""
    stored = config.get("maze_tokenizer") or {}
    own = _vocabulary(stored)
    if named:
        return named
    if not stored and (tokens := config["dataset_cfg"].get("token_arr")):
        own = _from_list(tuple(tokens))
    return replace(own, start=USUAL_START)  # maze-transformer always repeats it


def _one_kind(data: Table) -> Declared:
    maker = data.get("maze_ctor") or "gen_dfs"  # the library's default
    maker = maker["__name__"] if isinstance(maker, dict) else maker
    options = {
        key: value
        for key, value in (data.get("maze_ctor_kwargs") or {}).items()
        if key not in USUAL_OPTIONS or value != USUAL_OPTIONS[key]
    }
    if (maker, options) == ("gen_dfs", {"randomized_stack": True}):  # which is all gen_prim does
        maker, options = "gen_prim", {}
    generator = maker.removeprefix("gen_")
    if options or generator not in GENERATORS:
        given = ", ".join(f"{key}={value}" for key, value in options.items())
        return Declared(size=data["grid_n"], lacking=f"{maker}({given})")
    filters = [each["name"] for each in data.get("applied_filters") or ()]
    ends = [key for key, value in (data.get("endpoint_kwargs") or {}).items() if value]
    chosen_by = ", ".join(name for name in [*filters, *ends] if name not in BOOKKEEPING)
    note = chosen_by and f"its training mazes were chosen by {chosen_by}, and ours are not"
    return Declared(generator, data["grid_n"], note=note)


def mazes(config: Table) -> Declared:
    """Of a collection, the kind that it holds most of, among those that we can make and audit."""
    data = config["dataset_cfg"]
    if "maze_dataset_configs" not in data:
        return _one_kind(data)

    def merit(member: Table) -> tuple[bool, bool, int, int]:
        size = member["grid_n"]
        return not _one_kind(member).lacking, size in SIZES, member.get("n_mazes", 0), size

    members = data["maze_dataset_configs"]
    kind = _one_kind(max(members, key=merit))
    if kind.lacking:
        return kind
    note = (
        f"it was trained on a collection of {len(members)} data sets, among them "
        f"{kind.generator} {kind.size}x{kind.size}, which counts as its own"
    )
    one_size = all(member["grid_n"] == kind.size for member in members)
    return replace(kind, one_size=one_size, note="; ".join(filter(None, [note, kind.note])))
