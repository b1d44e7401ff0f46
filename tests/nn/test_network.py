"""Every fast way to run our network gives the answers of its plain forward pass."""

import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from mazeclaims._util.errors import InputError
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.tokens.encoding import encode
from mazeclaims.mazes.tokens.vocabulary import PATH_START, SEPARATOR
from mazeclaims.models.backends.native import NativeDecoder
from mazeclaims.models.model import from_network
from mazeclaims.nn.config import Config
from mazeclaims.nn.hooks import NO_HOOKS, Hooks
from mazeclaims.nn.inference import KernelOps
from mazeclaims.nn.initial import initial_network, random_network
from mazeclaims.nn.kernels import _compile
from mazeclaims.nn.transformer import PLAIN, sinusoids

# Prompts whose lists and paths differ in length, so that a batch of them needs padding.
PROMPTS = [
    replace(prompt, edges=prompt.edges[: 24 - 8 * (i % 4)], path=prompt.path[: i % 5])
    for i, prompt in enumerate(Mazes().take(12))
]


@pytest.fixture(params=["learned", "rope"])
def model(request):
    return random_network(Config(layers=2, positions=request.param), 0).requires_grad_(False)


@pytest.mark.parametrize("compiled", [False, True])
def test_a_mixed_batch_with_remembered_lists_equals_plain_passes(model, compiled):
    prompts = PROMPTS + [prompt.then((0, 0)) for prompt in PROMPTS]
    alone = [model(torch.tensor([encode(p)]))[0, -1].log_softmax(-1).numpy() for p in prompts]
    network = replace(
        from_network(model), decoder=NativeDecoder(model, kernels=compiled)
    ).with_kv_cache()
    if compiled:
        if sys.platform == "win32" or not shutil.which("c++"):
            pytest.skip("needs a C++ compiler")
        assert network.decoder.kernels_for(NO_HOOKS)
    for _ in range(2):
        assert network.log_probs(prompts) == pytest.approx(np.array(alone), abs=1e-5)
        assert at_the_ends(network, prompts) == pytest.approx(np.array(alone), abs=1e-5)


@pytest.mark.parametrize("first_query", [0, 98])
@pytest.mark.parametrize("rows", [1, 4])
def test_the_kernels_hide_what_plain_attention_does(model, first_query, rows):
    """A mask that starts at token 98 leaves the list alone, so the second pass uses the cache."""
    prompts = [replace(prompt, path=prompt.path[:1]) for prompt in Mazes().take(2)] * 2
    hidden = torch.rand(rows, 2, 106, 106, generator=torch.Generator().manual_seed(0)) < 0.3
    hidden[:, :, :first_query] = False
    hidden.diagonal(0, -2, -1).fill_(False)
    quick, hooks = from_network(model).with_kv_cache(), Hooks(hidden=hidden)
    plain = replace(quick, decoder=NativeDecoder(model, kernels=False)).run(prompts, hooks)
    assert plain != pytest.approx(quick.run(prompts), abs=1e-3)
    for _ in range(2):
        assert quick.run(prompts, hooks) == pytest.approx(plain, abs=1e-5)
    assert not quick.decoder.kernels_for(Hooks(hidden=torch.ones_like(hidden)))


def test_an_interrupted_pass_leaves_no_list_half_remembered(model, monkeypatch):
    def stop_in_the_second(ops, block, *rest, real=KernelOps.block):
        if block.layer == 1:
            raise KeyboardInterrupt
        return real(ops, block, *rest)

    network = from_network(model).with_kv_cache()
    if not network.decoder.kernels_for(NO_HOOKS):
        pytest.skip("needs a C++ compiler")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(KernelOps, "block", stop_in_the_second)
        at_the_ends(network, PROMPTS)
    assert at_the_ends(network, PROMPTS) == plain_passes(model, PROMPTS)


def at_the_ends(network, prompts):
    """Return the last answer along each path. Unlike ``log_probs``, this fills the KV cache."""
    return np.array([steps[-1] for steps in network.log_probs_along(prompts)])


def plain_passes(model, prompts):
    """Return the log-probabilities of each prompt on its own, without kernels or caches."""
    rows = [model(torch.tensor([encode(p)]))[0, -1].log_softmax(-1) for p in prompts]
    return pytest.approx(torch.stack(rows).detach().numpy(), abs=1e-5)


def test_networks_do_not_share_remembered_lists(model):
    other = random_network(model.config, 1)
    first = from_network(model).with_kv_cache()
    at_the_ends(first, PROMPTS)
    assert at_the_ends(from_network(other).with_kv_cache(), PROMPTS) == plain_passes(other, PROMPTS)


def test_answers_along_a_path_equal_those_of_each_of_its_prefixes(model):
    (prompt,) = Mazes().take(1)
    starts = [replace(prompt, path=prompt.path[:n]) for n in range(len(prompt.path) + 1)]
    assert from_network(model).log_probs_along([prompt])[0] == plain_passes(model, starts)


def test_a_failed_compilation_is_reported(monkeypatch, caplog):
    monkeypatch.setenv("CXX", "false")
    assert _compile.__wrapped__("inference", 16, torch.float32) is None
    assert "plain torch" in caplog.text


def test_no_token_sees_the_future(model):
    tokens = torch.tensor([encode(PROMPTS[0])])
    assert torch.allclose(model(tokens)[:, :50], model(tokens[:, :50]), atol=1e-5)


def test_rope_turns_adjacent_pairs_as_complex_numbers():
    qkv = torch.randn(1, 6, 3, 2, 8, generator=torch.Generator().manual_seed(0))
    angles = torch.arange(6)[:, None] * 10_000 ** (-torch.arange(4) / 4)
    turns = torch.polar(torch.ones(6, 4), angles)[:, None, None]
    expected = torch.view_as_real(torch.view_as_complex(qkv.unflatten(-1, (4, 2))) * turns).flatten(
        -2
    )
    expected[:, :, 2] = qkv[:, :, 2]
    assert torch.allclose(PLAIN.rotate(qkv, sinusoids(6, 8)[None]), expected, atol=1e-6)


def test_residuals_are_read_at_the_named_tokens(model):
    tokens = torch.tensor([encode(PROMPTS[0])])
    found = from_network(model).residuals(PROMPTS[:1], [PATH_START, SEPARATOR], 2)
    for layer, x in enumerate(model.stream(tokens)):
        assert found[0, 0, layer] == pytest.approx(x[0, 104].numpy(), abs=1e-5)
        assert found[0, 1, layer] == pytest.approx(x[0, 4:97:4].mean(0).numpy(), abs=1e-5)


def test_last_states_are_read_at_each_prompts_own_end(model):
    alone = [[*model.stream(torch.tensor([encode(p)]))][-1][0, -1].numpy() for p in PROMPTS]
    assert from_network(model).last_states(PROMPTS) == pytest.approx(np.array(alone), abs=1e-5)


def test_the_config_counts_the_parameters(model):
    assert model.config.parameters == sum(weight.numel() for weight in model.parameters())


def test_the_untrained_control_reads_the_list_but_the_initial_weights_do_not(model):
    prompts = [PROMPTS[0], replace(PROMPTS[0], edges=PROMPTS[4].edges)]
    for network, differs in ((model, True), (initial_network(model.config, 0), False)):
        first, second = from_network(network).residuals(prompts, [PATH_START], 1)
        assert (first != second).any() == differs


def test_a_maze_larger_than_the_networks_grid_is_refused(model):
    with pytest.raises(InputError, match="the maze is 7x7; the model reads 5x5"):
        from_network(model).log_probs(Mazes("dfs", 7).take(1))


def test_a_prompt_longer_than_the_context_is_refused(model):
    with pytest.raises(InputError, match="needs 201 tokens"):
        from_network(model).log_probs([replace(PROMPTS[0], edges=PROMPTS[0].edges * 2)])


def test_a_network_keeps_its_work_on_the_models_device():
    """Torch's meta device refuses CPU tensors. Only the last step, copying out, should fail."""
    network = from_network(random_network(Config(layers=2), 0).to("meta")).with_kv_cache()
    prompts, mask = Mazes().take(2), np.zeros((2, 2, 98), bool)
    calls = [
        lambda: network.log_probs([replace(prompts[0], slots=tuple(range(25)))]),
        lambda: network.patched(prompts, prompts, mask),
        lambda: network.with_list_masked(prompts, mask),
        lambda: network.with_entries_isolated(prompts),
        lambda: network.residuals(prompts, [6], 1),
        lambda: network.last_states(prompts),
    ]
    for call in calls:
        with pytest.raises(NotImplementedError, match="copy out of meta"):
            call()
