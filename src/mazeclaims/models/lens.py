"""TransformerLens: its models as decoders, and ours exported to it without loss."""

import copy
import inspect
from typing import Any

import torch
from torch import Tensor, nn

from mazeclaims.errors import InputError
from mazeclaims.models.decoder import Decoder
from mazeclaims.models.hugging_face import HuggingFace
from mazeclaims.models.model import Model
from mazeclaims.models.to_hugging_face import exportable
from mazeclaims.models.tried import Tried
from mazeclaims.nn.transformer import EPS, ROPE_BASE, Transformer


class Lens(Tried):
    """A ``TransformerBridge``, whether native or around a Hugging Face model."""

    def __init__(self, bridge: Any) -> None:
        self.module, self.blocks = bridge, list(getattr(bridge, "blocks", ()))
        self.vocabulary, self.context = bridge.cfg.d_vocab, bridge.cfg.n_ctx

    def signature(self, block: nn.Module) -> inspect.Signature:
        """A bridge's block hands on whatever it is given."""
        return super().signature(getattr(block, "original_component", block))

    def forward(self, ids: Tensor, positions: Tensor | None, keep: int) -> Tensor:
        # With no mask, a bridge that has a tokenizer may take some of our ids for its padding.
        placed = {} if positions is None else {"position_ids": positions}
        logits: Tensor = self.module(ids, attention_mask=torch.ones_like(ids), **placed)
        return logits

    def initialised(self) -> Decoder:
        bridge: Any = self.module
        inner = bridge.original_model
        if hasattr(inner, "save_pretrained"):
            return HuggingFace(inner).initialised()
        return Lens(type(bridge).boot_native(copy.deepcopy(bridge.cfg)))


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


def to_transformer_lens(network: Model) -> Any:
    """A ``TransformerBridge`` on the CPU, which takes the ids that ``encode`` gives."""
    ours = exportable(network)
    try:
        from transformer_lens.config import TransformerBridgeConfig
        from transformer_lens.model_bridge import TransformerBridge
    except ImportError as error:
        raise InputError('this needs the extra: pip install ".[lens]" in the checkout') from error
    config = ours.config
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
    bridge.load_state_dict(_weights(ours), strict=True)
    return bridge.eval()
