"""From another library's model to a solver, which is hooked if it can be."""

from dataclasses import replace
from typing import Any

from mazeclaims.foreign import Foreign
from mazeclaims.mazes.descriptions import Description
from mazeclaims.models.declared import NOTHING, Declared
from mazeclaims.models.folder_tokenisers import own_tokeniser
from mazeclaims.models.folders import read_folder
from mazeclaims.models.hugging_face import HuggingFace
from mazeclaims.models.lens import Lens
from mazeclaims.models.maze_transformer import read_zanj
from mazeclaims.models.model import Model, from_decoder


def from_files(found: Foreign, tokeniser: Description | None) -> tuple[Model, Declared]:
    """A tokeniser that is named takes the place of the one in the files."""
    if found.kind == "maze-transformer":
        decoder, description, declared = read_zanj(found.file, tokeniser)
        trained_size = declared.size if declared.one_size else None
        return replace(from_decoder(decoder, description), trained_size=trained_size), declared
    decoder = read_folder(found)
    return from_decoder(decoder, tokeniser or own_tokeniser(found, decoder.vocabulary)), NOTHING


def from_memory(model: Any, tokeniser: Description | None) -> Any:
    """Anything of neither library is given back as it is."""
    libraries = {base.__module__.partition(".")[0] for base in type(model).__mro__}
    if "transformer_lens" in libraries:
        return from_decoder(Lens(model), tokeniser or Description())
    if "transformers" in libraries:
        return from_decoder(HuggingFace(model), tokeniser or Description())
    return model
