"""Exports a network to TransformerLens, without loss."""

from typing import Any

import torch
from torch import Tensor

from mazeclaims.errors import InputError
from mazeclaims.nn.solver import Network
from mazeclaims.nn.transformer import EPS, ROPE_BASE, Transformer


def _weights(model: Transformer) -> dict[str, Tensor]:
    """Under TransformerLens's names, with the gains and biases that it insists on."""
    gain = torch.ones(model.config.width)
    weights = {k: w for k, w in model.state_dict().items() if k.endswith("embed.weight")}
    weights["ln_final.weight"] = gain
    for layer in range(model.config.layers):
        block = dict(model.blocks[layer].state_dict())
        names = "attn.q", "attn.k", "attn.v", "attn.o", "mlp.in", "mlp.out"
        rest = (block[f"{name}.weight"] for name in ("attn_out", "mlp_in", "mlp_out"))
        for name, matrix in zip(names, [*block["qkv.weight"].chunk(3), *rest], strict=True):
            weights[f"blocks.{layer}.{name}.weight"] = matrix
            weights[f"blocks.{layer}.{name}.bias"] = torch.zeros(len(matrix))
        weights |= {f"blocks.{layer}.{norm}.weight": gain for norm in ("ln1", "ln2")}
    return weights | {"unembed.bias": torch.zeros(model.config.vocabulary)}


def to_transformer_lens(network: Network) -> Any:
    """A ``TransformerBridge`` on the CPU, which takes the ids that ``encode`` gives."""
    if not isinstance(network, Network):
        raise InputError(f"only a network can be exported, not a {type(network).__name__}")
    try:
        from transformer_lens.config import TransformerBridgeConfig
        from transformer_lens.model_bridge import TransformerBridge
    except ImportError as error:
        raise InputError('this needs the extra: pip install ".[lens]" in the checkout') from error
    config = network.model.config
    settings = TransformerBridgeConfig(
        d_model=config.width,
        d_head=config.width // config.heads,
        d_mlp=config.mlp_width,
        d_vocab=config.vocabulary,
        n_heads=config.heads,
        n_layers=config.layers,
        n_ctx=config.context,
        act_fn="relu",
        normalization_type="RMS",
        eps=EPS,
        positional_embedding_type="rotary" if config.positions == "rope" else "standard",
        rotary_base=ROPE_BASE,
        device="cpu",
    )
    bridge = TransformerBridge.boot_native(settings)
    bridge.load_state_dict(_weights(network.model), strict=True)
    return bridge.eval()
