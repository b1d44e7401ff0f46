"""What is done to another library's model by catching its calls to torch."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode

from mazeclaims.nn.hooks import Reader

SOFTMAXES = F.softmax, torch.softmax, Tensor.softmax


def _pattern(query: Tensor, key: Tensor, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    """Fused attention never shows its pattern, but gives it when the values are one-hot."""
    one_hot = torch.eye(key.shape[-2]).to(value).expand(*value.shape[:-1], -1)
    return F.scaled_dot_product_attention(query, key, one_hot, *args, **kwargs)


class AttentionReader(TorchFunctionMode):
    """Hands on the pattern of each attention, whether it is fused or written out."""

    def __init__(self, read: Reader) -> None:
        super().__init__()
        self.read, self.layer = read, 0

    def _found(self, pattern: Tensor) -> None:
        self.read(self.layer, pattern)
        self.layer += 1

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if func is F.scaled_dot_product_attention:
            self._found(_pattern(*args, **(kwargs or {})))
        elif func in SOFTMAXES and result.ndim == 4:
            self._found(result)
        return result
