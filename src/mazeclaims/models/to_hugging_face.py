"""Exports a network to the transformers library, without loss."""

import math
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from mazeclaims.errors import InputError
from mazeclaims.models.hugging_face import library
from mazeclaims.models.model import Model
from mazeclaims.nn.transformer import EPS, ROPE_BASE, Transformer

NO_SPECIAL_TOKENS = {"bos_token_id": None, "eos_token_id": None, "tie_word_embeddings": False}


def doubled(x: Tensor) -> Tensor:
    """(x, -x), of the same length as x. Its mean is zero, so LayerNorm acts on it as RMSNorm."""
    return torch.cat([x, -x], dim=-1) / math.sqrt(2)


def half_split(matrix: Tensor, heads: int) -> Tensor:
    """Reorders each head's rows, from rotating adjacent pairs to rotating its two halves."""
    return torch.unflatten(matrix, 0, (heads, -1, 2)).transpose(1, 2).flatten(0, 2)


def _blank(model: Any) -> dict[str, Tensor]:
    """Its weights, with each gain at one and all else at zero."""
    return {
        name: torch.full_like(weight, weight.ndim == 1 and name.endswith("weight"))
        for name, weight in model.state_dict().items()
    }


def _as_gpt2(ours: Transformer) -> Any:
    """Twice as wide, by ``doubled``. The second half of the heads does nothing."""
    config, width = ours.config, ours.config.width
    settings = library().GPT2Config(
        vocab_size=config.vocabulary,
        n_positions=config.context,
        n_embd=2 * width,
        n_head=2 * config.heads,
        n_layer=config.layers,
        n_inner=config.mlp_width,
        activation_function="relu",
        layer_norm_epsilon=EPS / 2,
        **NO_SPECIAL_TOKENS,
    )
    model, own = library().GPT2LMHeadModel(settings), ours.state_dict()

    def reading(matrix: Tensor) -> Tensor:
        """From the normalised stream, whose first half is ours: (stream, output)."""
        return F.pad(matrix, (0, width)).T

    weights = _blank(model) | {
        "transformer.wte.weight": doubled(own["embed.weight"]),
        "transformer.wpe.weight": doubled(own["pos_embed.weight"]),
        "lm_head.weight": reading(own["unembed.weight"]).T,
    }
    for layer, block in enumerate(ours.blocks):
        own, name = block.state_dict(), f"transformer.h.{layer}"
        qkv = [F.pad(reading(part), (0, width)) for part in own["qkv.weight"].chunk(3)]
        attended = F.pad(doubled(own["attn_out.weight"].T), (0, 0, 0, width))
        weights[f"{name}.attn.c_attn.weight"] = torch.cat(qkv, dim=1)
        weights[f"{name}.attn.c_proj.weight"] = attended
        weights[f"{name}.mlp.c_fc.weight"] = reading(own["mlp_in.weight"])
        weights[f"{name}.mlp.c_proj.weight"] = doubled(own["mlp_out.weight"].T)
    model.load_state_dict(weights)
    return model


def _as_llama(ours: Transformer) -> Any:
    """The gated MLP becomes a plain one, since what its gate multiplies is a constant one."""
    config = ours.config
    settings = library().LlamaConfig(
        vocab_size=config.vocabulary,
        max_position_embeddings=config.context,
        hidden_size=config.width,
        intermediate_size=config.mlp_width,
        num_hidden_layers=config.layers,
        num_attention_heads=config.heads,
        hidden_act="relu",
        mlp_bias=True,
        rms_norm_eps=EPS,
        rope_parameters={"rope_type": "default", "rope_theta": float(ROPE_BASE)},
        **NO_SPECIAL_TOKENS,
    )
    model = library().LlamaForCausalLM(settings)
    weights = _blank(model) | {
        "model.embed_tokens.weight": ours.embed.weight,
        "lm_head.weight": ours.unembed.weight,
    }
    for layer, block in enumerate(ours.blocks):
        own = block.state_dict()
        q, k, v = own["qkv.weight"].chunk(3)
        theirs = {
            "self_attn.q_proj.weight": half_split(q, config.heads),
            "self_attn.k_proj.weight": half_split(k, config.heads),
            "self_attn.v_proj.weight": v,
            "self_attn.o_proj.weight": own["attn_out.weight"],
            "mlp.gate_proj.weight": own["mlp_in.weight"],
            "mlp.up_proj.bias": torch.ones(config.mlp_width),
            "mlp.down_proj.weight": own["mlp_out.weight"],
        }
        weights |= {f"model.layers.{layer}.{name}": weight for name, weight in theirs.items()}
    model.load_state_dict(weights)
    return model


def exportable(model: object) -> Transformer:
    module = model.module if isinstance(model, Model) else model
    if not isinstance(module, Transformer):
        raise InputError(f"only a network can be exported, not a {type(module).__name__}")
    return module


def to_hugging_face(network: Model) -> Any:
    """A GPT-2 for learned positions, or a Llama for rotary ones. It takes ``encode``'s ids."""
    ours = exportable(network)
    convert = _as_llama if ours.config.positions == "rope" else _as_gpt2
    return convert(ours).eval()
