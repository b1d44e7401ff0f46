"""From another library's model to a solver, which is hooked if it can be."""

from typing import Any

from mazeclaims.foreign import Foreign
from mazeclaims.mazes.descriptions import Description
from mazeclaims.models import folders, hugging_face
from mazeclaims.models.lens import Lens
from mazeclaims.models.maze_transformer import read_zanj
from mazeclaims.models.model import from_decoder


def from_files(found: Foreign, tokeniser: Description | None) -> Any:
    if found.kind == "maze-transformer":
        decoder, own, mazes = read_zanj(found.path)
        return from_decoder(decoder, tokeniser or own, mazes)
    decoder = folders.read_folder(found)
    return from_decoder(decoder, tokeniser or folders.own_tokeniser(found.path))


def from_memory(model: Any, tokeniser: Description | None) -> Any:
    """Anything of neither library is given back as it is."""
    libraries = {base.__module__.partition(".")[0] for base in type(model).__mro__}
    if "transformer_lens" in libraries:
        return from_decoder(Lens(model), tokeniser or Description())
    if "transformers" in libraries:
        return from_decoder(hugging_face.HuggingFace(model), tokeniser or Description())
    return model
