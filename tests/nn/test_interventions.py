import numpy as np
import pytest
import torch

from mazeclaims.experiments.minimal import minimal_pairs
from mazeclaims.mazes.samples import Mazes
from mazeclaims.nn.config import Config
from mazeclaims.nn.initial import random_network
from mazeclaims.nn.solver import Network
from mazeclaims.nn.stitch import stitched

PAIRS = minimal_pairs(Mazes(split="validation"), 20, False)
PROMPTS, DONORS = [pair.item.prompt for pair in PAIRS], [pair.flipped for pair in PAIRS]
NOWHERE = np.full((20, 3, 98), False)
MOVED = NOWHERE | (
    np.array([pair.slot for pair in PAIRS])[:, None, None] == (np.arange(98) - 1) // 4
)


def same(a, b):
    return np.allclose(a, b, atol=1e-5, rtol=0)


@pytest.fixture(params=["learned", "rope"])
def network(request):
    return Network(random_network(Config(layers=3, positions=request.param), 0))


def test_patching_a_run_with_itself_or_nowhere_changes_nothing(network):
    plain = network.log_probs(PROMPTS)
    assert same(network.patched(PROMPTS, PROMPTS, ~NOWHERE), plain)
    assert same(network.patched(PROMPTS, DONORS, NOWHERE), plain)
    assert same(network.blinded(PROMPTS, NOWHERE), plain)


def test_patching_everything_gives_the_other_run(network):
    patched = network.patched(PROMPTS, DONORS, ~NOWHERE)
    assert same(patched, network.log_probs(DONORS))
    assert not same(patched, network.log_probs(PROMPTS))


def test_a_change_reaches_only_later_entries_and_only_after_the_first_layer(network):
    plain = network.log_probs(PROMPTS)
    earlier, first = MOVED.cumsum(axis=2) == 0, (np.arange(3) == 0)[:, None]
    assert same(network.patched(PROMPTS, DONORS, earlier | (first & ~MOVED)), plain)
    assert not same(network.patched(PROMPTS, DONORS, ~MOVED), plain)
    assert same(network.blinded(PROMPTS, ~earlier), network.blinded(DONORS, ~earlier))
    assert not same(network.blinded(PROMPTS, MOVED), network.blinded(DONORS, MOVED))


def test_an_isolated_entry_knows_nothing_of_the_others(network, monkeypatch):
    seen = []
    monkeypatch.setattr(network, "_next", lambda _, memories: seen.extend(memories) or [0])
    for prompt in PROMPTS + DONORS:
        network.isolated([prompt])
    differs = (torch.stack(seen[:20]) - torch.stack(seen[20:])).abs().amax(dim=(3, 4, 5)) > 1e-5
    assert differs.any()
    assert not (differs.numpy() & ~MOVED).any()


def test_a_seam_undoes_a_change_of_basis(network):
    """RMSNorm without gains ignores a rotation, so the copy computes the same in another format."""
    turned = random_network(network.model.config, 0).requires_grad_(False)
    basis = torch.linalg.qr(torch.randn(64, 64, generator=torch.Generator().manual_seed(0)))[0]
    for name, weight in turned.named_parameters():
        weight.copy_(basis.T @ weight if "_out" in name else weight @ basis)
    fitting, plain = Mazes(split="train").take(50), network.log_probs(PROMPTS)

    def error(lower):
        return np.abs(stitched(lower, network.model, 2, fitting).log_probs(PROMPTS) - plain)

    assert error(turned).max() < 0.01
    assert error(random_network(network.model.config, 1)).max() > 0.05
