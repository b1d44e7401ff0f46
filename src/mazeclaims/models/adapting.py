"""From another library's model to a solver, which is hooked if it can be."""

from dataclasses import dataclass, replace
from typing import Any

from mazeclaims.errors import InputError
from mazeclaims.foreign import Foreign
from mazeclaims.mazes.descriptions import Description
from mazeclaims.mazes.samples import SIZES, Mazes
from mazeclaims.mazes.tokenisers import Tokeniser
from mazeclaims.models import folders, hugging_face
from mazeclaims.models.causal import CausalModel
from mazeclaims.models.decoder import Decoder
from mazeclaims.models.hooked import Hooked
from mazeclaims.models.lens import Lens
from mazeclaims.models.maze_transformer import read_zanj
from mazeclaims.solvers.checked import call_theirs

DEFAULT_MAZES = Mazes()


@dataclass(frozen=True, eq=False)
class Unhooked(CausalModel):
    """Gives answers, and nothing from inside."""

    unhookable: str = ""  # a clause that says why
    mazes: Mazes = DEFAULT_MAZES


def _adapted(decoder: Decoder, description: Description, trained_on: Mazes | None = None) -> Any:
    name = type(decoder.module).__name__
    size = Tokeniser(description, decoder.vocabulary, decoder.context).size
    # A vocabulary that ends at a small grid was most likely made for it.
    mazes = trained_on or replace(DEFAULT_MAZES, size=size if size in SIZES else DEFAULT_MAZES.size)
    if not call_theirs(name, lambda: decoder.is_causal):
        raise InputError(f"this {name} is not causal: its tokens see later ones")
    if decoder.unhookable:
        why = f"this {name} cannot be hooked: {decoder.unhookable}"
        return Unhooked(decoder.module, tokeniser=str(description), unhookable=why, mazes=mazes)
    return Hooked(decoder, description, mazes, trained_on.size if trained_on else None)


def from_files(found: Foreign, tokeniser: Description | None) -> Any:
    if found.kind == "maze-transformer":
        decoder, own, mazes = read_zanj(found.path)
        return _adapted(decoder, tokeniser or own, mazes)
    decoder = folders.read_folder(found)
    return _adapted(decoder, tokeniser or folders.own_tokeniser(found.path))


def from_memory(model: Any, tokeniser: Description | None) -> Any:
    """Anything of neither library is given back as it is."""
    libraries = {base.__module__.partition(".")[0] for base in type(model).__mro__}
    if "transformer_lens" in libraries:
        return _adapted(Lens(model), tokeniser or Description())
    if "transformers" in libraries:
        return _adapted(hugging_face.HuggingFace(model), tokeniser or Description())
    return model
