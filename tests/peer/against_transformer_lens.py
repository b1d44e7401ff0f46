"""Checks against the real TransformerLens. Run by `nox -s lens`, which installs it."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from transformers import GPT2Config, GPT2LMHeadModel

import mazeclaims as mc
from mazeclaims.models.model import from_network
from mazeclaims.nn.config import Config
from mazeclaims.nn.initial import random_network

UNTRAINED = Config(size=7, layers=2, width=48, heads=3)


@pytest.fixture(params=["prim", "terry", "learned", "rope"])
def network(request):
    if request.param in ("learned", "rope"):
        return from_network(random_network(replace(UNTRAINED, positions=request.param), 0))
    return mc.load(request.param)


def test_logits_agree_over_the_whole_context(network):
    config = network.module.config
    solved = mc.Mazes("dfs", config.size).take(4)
    tokens = torch.tensor([np.resize(mc.encode(p), config.context).tolist() for p in solved])
    with torch.no_grad():
        ours, theirs = network.module(tokens), mc.to_transformer_lens(network)(tokens)
    assert ours.std() > 0.1
    torch.testing.assert_close(theirs, ours, atol=1e-3, rtol=0)


def test_its_cache_holds_our_activations(network):
    (prompt,) = mc.Mazes().take(1)
    _, cache = mc.to_transformer_lens(network).run_with_cache(torch.tensor([mc.encode(prompt)]))
    theirs = [cache[f"blocks.{layer}.hook_resid_post"][0] for layer in range(network.layers)]
    np.testing.assert_allclose(torch.stack(theirs), network.activations(prompt), atol=1e-3)


def test_the_exported_model_comes_back_through_the_adapter():
    network, prompts = mc.load("prim"), mc.Mazes().take(20)
    adapted = mc.CausalModel(mc.to_transformer_lens(network))
    np.testing.assert_allclose(adapted.log_probs(prompts), network.log_probs(prompts), atol=1e-3)


def test_the_adapter_takes_a_transformers_model():
    model = GPT2LMHeadModel(GPT2Config(vocab_size=36, n_embd=16, n_layer=1, n_head=2))
    adapted, prompts = mc.CausalModel(model), mc.Mazes().take(5)
    alone = np.concatenate([adapted.log_probs([prompt]) for prompt in prompts])
    np.testing.assert_allclose(adapted.log_probs(prompts), alone, atol=1e-5)


def test_the_manuals_example():
    manual = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")
    (code,) = [c for c in re.findall(r"```python\n(.*?)```", manual, re.S) if "_lens(" in c]
    exec(code, names := {})
    assert names["cache"]["blocks.0.attn.hook_pattern"].shape[1] == 2
