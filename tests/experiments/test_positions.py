"""Edits of the list's length, with and without the shift of positions."""

import pytest
import torch

from mazeclaims._util.errors import NotApplicable
from mazeclaims.experiments.behaviour import inversion, lists
from mazeclaims.experiments.subject import Subject
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.tokens.encoding import encode, list_tokens
from mazeclaims.mazes.tokens.layout import list_positions
from mazeclaims.models.model import from_network
from mazeclaims.nn.config import Config
from mazeclaims.nn.initial import random_network
from mazeclaims.solvers.reference import BFS, PositionBoundBFS

BOUND = Subject(Mazes(split="validation"), PositionBoundBFS(), 40)


def placed(prompt):
    return set(zip(list_tokens(prompt.edges), list_positions([prompt])[0].tolist(), strict=True))


def test_kept_tokens_stand_where_they_stood():
    for choices in (lists.truncate(BOUND, 2, "kept"), lists.no_list(BOUND, "kept")):
        for item, shown in zip(choices.items, choices.shown, strict=True):
            assert placed(shown) < placed(item.prompt)
    cyclic = inversion.inversion(BOUND, "kept")
    for item, shown in zip(cyclic.items, cyclic.shown, strict=True):
        assert placed(shown) >= placed(item.prompt)


@pytest.mark.parametrize("positions", ["learned", "rope"])
def test_a_network_takes_its_positions_from_the_slots(positions):
    model = random_network(Config(layers=2, positions=positions), 0).requires_grad_(False)
    prompt = lists.truncate(BOUND, 2, "kept").shown[0]
    tokens, listed = encode(prompt), list_positions([prompt])[0].tolist()
    places = [*listed, *range(98, 98 + len(tokens) - len(listed))]
    plain = model(torch.tensor([tokens]), torch.tensor([places]))[0, -1].log_softmax(-1)
    assert from_network(model).log_probs([prompt])[0] == pytest.approx(plain.numpy(), abs=1e-5)


def test_the_controls_tell_a_shift_from_a_loss_of_evidence():
    scores = [lists.remove_edge(BOUND, "irrelevant", gaps) for gaps in ("closed", "kept")]
    scores += [lists.shift(BOUND), lists.question_moved(BOUND, 2)]
    assert [choices.accuracy().value for choices in scores] == [50, 100, 50, 50]
    exact = Subject(BOUND.mazes, BFS(), 40)
    assert lists.remove_edge(exact, "irrelevant", "closed").accuracy().value == 100
    assert lists.question_moved(exact, 2).accuracy().value == 100


def test_a_model_that_cannot_be_given_positions_is_not_measured_as_if_it_could():
    class Plain:
        def log_probs(self, prompts):
            return BFS().log_probs(prompts)

    with pytest.raises(NotApplicable, match="positions"):
        lists.shift(Subject(BOUND.mazes, Plain(), 40))
