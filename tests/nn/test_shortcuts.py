"""The kernels skip repeated and unwanted tokens, and still give plain torch's results."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from mazeclaims._util.errors import InputError
from mazeclaims.mazes.rng import Stream
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.tokens.vocabulary import PATH_START, SEPARATOR
from mazeclaims.models.backends.native import NativeDecoder
from mazeclaims.models.model import from_network
from mazeclaims.nn.config import Config
from mazeclaims.nn.hooks import Hooks
from mazeclaims.nn.initial import random_network


def relatives(prompt):
    """Yield prompts that begin as this one does, and part from it at every kind of place."""
    yield from (prompt, prompt)
    yield from (replace(prompt, path=prompt.path[:n]) for n in (0, 1, 2))
    yield replace(prompt, target=prompt.origin)
    for slot in (0, 11, 23):
        edges = list(prompt.edges)
        edges[slot] = edges[slot][::-1]
        yield replace(prompt, edges=tuple(edges))
        yield replace(prompt, slots=(*range(slot + 1), *range(slot + 2, 26)))


PROMPTS = Stream("shortcuts").shuffled([p for prompt in Mazes().take(3) for p in relatives(prompt)])


@pytest.fixture(params=["learned", "rope"])
def models(request):
    """Return a network on the kernels, and the same network on plain torch."""
    network = random_network(Config(layers=3, positions=request.param), 0).requires_grad_(False)
    quick = from_network(network).with_kv_cache()
    if not quick.decoder.takes_shortcuts:
        pytest.skip("needs a C++ compiler")
    return quick, replace(quick, decoder=NativeDecoder(network, kernels=False))


MASK = Stream("mask").uniform(len(PROMPTS), 3, 98) < 0.5
CALLS = {
    "log_probs": lambda model: model.log_probs(PROMPTS),
    "along": lambda model: np.concatenate(model.log_probs_along(PROMPTS)),
    "stream": lambda model: model.stream(PROMPTS, [3, 50, 102], 2),
    "residuals": lambda model: model.residuals(PROMPTS, [SEPARATOR, PATH_START], 3),
    "last_states": lambda model: model.last_states(PROMPTS),
    "patched": lambda model: model.patched(PROMPTS, PROMPTS[::-1], MASK),
    "masked": lambda model: model.with_list_masked(PROMPTS, MASK),
    "isolated": lambda model: model.with_entries_isolated(PROMPTS),
}


@pytest.mark.parametrize("call", CALLS)
def test_prompts_that_begin_alike_get_their_own_results(models, call):
    quick, plain = models
    expected = CALLS[call](plain)
    for _ in range(2):  # the second time, the lists may be in the cache
        np.testing.assert_allclose(CALLS[call](quick), expected, atol=2e-5)


def test_a_hook_that_treats_equal_rows_differently_is_obeyed(models):
    def shift_the_second_row(layer, stream):
        stream[1, :50] += layer

    quick, plain = (m.run(PROMPTS[:1] * 3, Hooks(before=shift_the_second_row)) for m in models)
    np.testing.assert_allclose(quick, plain, atol=2e-5)
    assert abs(quick[1] - quick[0]).max() > 1e-3


def test_a_hook_may_keep_the_stream_without_copying_it(models):
    def kept_by(model):
        streams = []
        model.run(PROMPTS[:1], Hooks(after=lambda _, stream: streams.append(stream)))
        return torch.stack(streams)

    torch.testing.assert_close(*map(kept_by, models), atol=2e-5, rtol=0)


@pytest.mark.parametrize("module", ["embed", "blocks.0"])
def test_a_users_own_torch_hook_is_obeyed(models, module):
    quick, plain = models
    before = quick.log_probs(PROMPTS)
    hooked = quick.network.get_submodule(module)
    with hooked.register_forward_hook(lambda _module, _inputs, output: output.roll(1, -1)):
        np.testing.assert_allclose(quick.log_probs(PROMPTS), plain.log_probs(PROMPTS), atol=2e-5)
        assert abs(quick.log_probs(PROMPTS) - before).max() > 1e-3


def test_slots_that_give_no_valid_positions_are_refused():
    model, (prompt,) = from_network(random_network(Config(layers=1), 0)), Mazes().take(1)
    assert np.isfinite(model.log_probs([replace(prompt, slots=tuple(range(1, 26)))])).all()
    with pytest.raises(IndexError):
        model.log_probs([replace(prompt, slots=tuple(range(-2, 23)))])
    with pytest.raises(InputError, match="24 entries needs 25 slots"):
        model.log_probs([replace(prompt, slots=tuple(range(24)))])
