"""The functions that replace torch's inside another library's model give torch's results."""

import pytest
import torch
from torch.nn import functional as F

from mazeclaims.models.backends.torch_overrides import AttentionReader, FasterOps


def random_tensor(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize("tokens", [1, 37])
@pytest.mark.parametrize(
    "options",
    [
        {"is_causal": True},
        {"is_causal": True, "scale": 0.25, "dropout_p": 0.0, "attn_mask": None},
        {"is_causal": True, "scale": 1.0},
        {"is_causal": False},
        {"attn_mask": random_tensor(1, 1)},
    ],
)
def test_every_kind_of_attention_is_as_torch_computes_it(options, tokens):
    q, k, v = random_tensor(3, 2, 4, tokens, 16)
    wanted, patterns = F.scaled_dot_product_attention(q, k, v, **options), []
    with FasterOps(), AttentionReader(lambda _, pattern: patterns.append(pattern)):
        found = F.scaled_dot_product_attention(q, k, v, **options)
    torch.testing.assert_close(found, wanted, atol=1e-5, rtol=0)
    torch.testing.assert_close(patterns[0] @ v, wanted, atol=1e-5, rtol=0)


@pytest.mark.parametrize("shared", [1, 2, 4])
def test_query_heads_may_share_their_keys(shared):
    q, k, v = random_tensor(3, 2, 4, 37, 16)
    inputs, options = (q, k[:, :shared], v[:, :shared]), {"is_causal": True, "enable_gqa": True}
    with FasterOps():
        found = F.scaled_dot_product_attention(*inputs, **options)
    wanted = F.scaled_dot_product_attention(*inputs, **options)
    torch.testing.assert_close(found, wanted, atol=1e-5, rtol=0)


@pytest.mark.parametrize("rows", [0, 5])
def test_every_kind_of_linear_layer_is_as_torch_computes_it(rows):
    x, weight, bias = random_tensor(rows, 8), random_tensor(8, 6), random_tensor(6)

    def products():
        return [
            F.linear(x, weight.T),
            F.linear(x[None], weight.T, bias=bias),
            F.linear(x.double(), weight.T.double()),
            torch.addmm(bias, x, weight),
            torch.addmm(bias, x, weight, alpha=2),
            torch.addmm(random_tensor(rows, 6), x, weight),
        ]

    with FasterOps():
        found = products()
    torch.testing.assert_close(found, products())


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1), (0, 0, 0)])
def test_attention_is_right_when_its_inputs_are_slices_of_one_projection(order):
    parts = random_tensor(2, 9, 3, 4, 16).permute(2, 0, 3, 1, 4)
    q, k, v = (parts[number] for number in order)
    with FasterOps():
        found = F.scaled_dot_product_attention(q, k, v, is_causal=True)
    wanted = F.scaled_dot_product_attention(q, k, v, is_causal=True)
    torch.testing.assert_close(found, wanted, atol=1e-5, rtol=0)
