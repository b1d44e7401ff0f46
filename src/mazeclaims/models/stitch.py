"""One network's lower layers joined to another's upper layers by an affine map."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import islice

import torch
from sklearn.linear_model import Ridge
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from mazeclaims.errors import NotApplicable
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.tokens import encode
from mazeclaims.mazes.vocabulary import PADDING
from mazeclaims.models.model import Model, from_network
from mazeclaims.nn.transformer import Transformer


class _Seam(nn.Module):
    """Stands among the blocks."""

    def __init__(self, fit: Ridge, like: Tensor) -> None:
        super().__init__()
        self.weight, self.bias = like.new_tensor(fit.coef_), like.new_tensor(fit.intercept_)

    def forward(self, x: Tensor, *_: object) -> Tensor:
        return nn.functional.linear(x, self.weight, self.bias)


@torch.no_grad()
def stitched(
    lower: Transformer, upper: Transformer, layers: int, fitting: Sequence[Prompt]
) -> Model:
    """The map is fitted by ridge regression between the two residual streams, at every token."""
    if lower.config != upper.config or layers >= upper.config.layers:
        raise NotApplicable(f"needs seeds of one shape, with more than {layers} layers")
    rows = [torch.tensor(encode(prompt), device=upper.embed.weight.device) for prompt in fitting]
    tokens = pad_sequence(rows, batch_first=True, padding_value=PADDING)
    given, wanted = (
        next(islice(model.stream(tokens), layers - 1, None))[tokens != PADDING].cpu().double()
        for model in (lower, upper)
    )
    fit = Ridge(alpha=1e-3).fit(given.numpy(), wanted.numpy())
    seam, joined = _Seam(fit, upper.embed.weight), deepcopy(upper)
    joined.embed, joined.pos_embed = lower.embed, lower.pos_embed
    joined.blocks = nn.ModuleList([*lower.blocks[:layers], seam, *upper.blocks[layers:]])
    return from_network(joined).remembering()
