"""Reads and speeds up another library's network by intercepting its calls to torch.

Inside a ``TorchFunctionMode``, every call of a torch function passes through the mode. The two
modes here therefore work on any architecture, without knowing its modules.
"""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode

from mazeclaims.nn.config import Config
from mazeclaims.nn.hooks import LayerHook
from mazeclaims.nn.inference import quick_attention, quick_linear
from mazeclaims.nn.kernels import WIDTH_MULTIPLE, load_kernels

SOFTMAXES = F.softmax, torch.softmax, Tensor.softmax


def _pattern(query: Tensor, key: Tensor, value: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    """Recover the pattern that fused attention never shows, by giving it one-hot values."""
    one_hot = torch.eye(key.shape[-2]).to(value).expand(*value.shape[:-1], -1)
    return F.scaled_dot_product_attention(query, key, one_hot, *args, **kwargs)


class AttentionReader(TorchFunctionMode):
    """Gives a hook each attention pattern, whether attention is fused or an explicit softmax.

    The n-th pattern of a pass is taken to be that of layer n.
    """

    def __init__(self, read: LayerHook) -> None:
        super().__init__()
        self.read, self.layer = read, 0

    def _report(self, pattern: Tensor) -> None:
        self.read(self.layer, pattern)
        self.layer += 1

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if func is F.scaled_dot_product_attention:
            self._report(_pattern(*args, **(kwargs or {})))
        elif func in SOFTMAXES and result.ndim == 4:
            self._report(result)
        return result


def _addmm(bias: Tensor, input: Tensor, weight: Tensor, **scales: Any) -> Tensor:
    """Replace ``torch.addmm`` where it is a plain linear layer, as in GPT-2."""
    if scales or bias.shape != weight.shape[1:]:
        return torch.addmm(bias, input, weight, **scales)
    return quick_linear(input, weight.T, bias)


def _packed_qkv(*parts: Tensor) -> Tensor:
    """Return the queries, keys and values as one tensor: (batch, token, 3, head, dim).

    If they are slices of one projection, they already lie so in memory, and nothing is copied.
    """
    batch, heads, tokens, dim = parts[0].shape
    shape, width = (batch, tokens, 3, heads, dim), heads * dim
    strides = 3 * tokens * width, 3 * width, width, dim, 1
    storage, start = parts[0].untyped_storage().data_ptr(), parts[0].storage_offset()
    if all(
        part.untyped_storage().data_ptr() == storage
        and part.storage_offset() == start + number * width
        and part.stride() == (strides[0], dim, strides[1], 1)
        for number, part in enumerate(parts)
    ):
        return parts[0].as_strided(shape, strides)
    return torch.stack([part.transpose(1, 2) for part in parts], dim=2)


def _attention(query: Tensor, key: Tensor, value: Tensor, *args: Any, **options: Any) -> Tensor:
    """Run plain causal attention on our kernels, and leave every other kind to torch."""
    dim = query.shape[-1]
    given = {name for name, option in options.items() if option is not None and option is not False}
    is_plain = (
        not args
        and {"is_causal"} <= given <= {"is_causal", "dropout_p", "scale", "enable_gqa"}
        and not options.get("dropout_p")
        and math.isclose(options.get("scale") or dim**-0.5, dim**-0.5)
        and query.ndim == 4
        and key.shape == value.shape == (len(query), key.shape[1], *query.shape[2:])
        and (key.shape == query.shape or "enable_gqa" in given)
    )
    kernels_apply = query.is_cpu and query.dtype == torch.float32 and dim % WIDTH_MULTIPLE == 0
    if (
        is_plain
        and kernels_apply
        and (kernels := load_kernels(Config(width=dim, heads=1), torch.float32, "inference"))
    ):
        if (group := query.shape[1] // key.shape[1]) > 1:  # query heads that share their keys
            key, value = key.repeat_interleave(group, 1), value.repeat_interleave(group, 1)
        return quick_attention(kernels, _packed_qkv(query, key, value)).transpose(1, 2)
    return F.scaled_dot_product_attention(query, key, value, *args, **options)


FASTER_OPS: dict[Callable[..., Any], Callable[..., Tensor]] = {
    F.linear: quick_linear,
    torch.addmm: _addmm,
    F.scaled_dot_product_attention: _attention,
}


class FasterOps(TorchFunctionMode):
    """Computes linear layers and attention by faster means. Only the rounding differs."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        # Subclasses of Tensor, such as quantised weights, need their own implementations.
        if func in FASTER_OPS and all(kind in (Tensor, nn.Parameter) for kind in types):
            func = FASTER_OPS[func]
        return func(*args, **(kwargs or {}))
