"""The layout's positions are those at which the encoder really puts the tokens."""

from dataclasses import replace

import pytest

from mazeclaims.mazes.lattice import cells, lattice_edges
from mazeclaims.mazes.maze import Prompt
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.tokens import layout
from mazeclaims.mazes.tokens.encoding import encode
from mazeclaims.mazes.tokens.vocabulary import ID_OF, LIST_END, PATH_START, SEPARATOR


@pytest.fixture(params=[2, 5, 7])
def prompt(request):
    return Mazes("dfs", request.param, None).take(1)[0]


def test_each_entry_stands_in_its_slot(prompt):
    tokens = encode(prompt)
    for slot, (u, v) in enumerate(prompt.edges):
        entry = [tokens[position] for position in layout.entry_positions(slot)]
        found = entry[layout.FIRST_CELL], entry[layout.SECOND_CELL], entry[layout.SEMICOLON]
        assert found == (ID_OF[u], ID_OF[v], SEPARATOR)
        assert {layout.slot_at(position) for position in layout.entry_positions(slot)} == {slot}


def test_the_question_follows_the_list_of_a_tree(prompt):
    tokens = encode(prompt)
    assert tokens[layout.tree_list_length(prompt.size) - 1] == LIST_END
    assert tokens[layout.target_position(prompt.size)] == ID_OF[prompt.target]
    assert tokens[layout.question_end(prompt.size) - 1] == PATH_START


def test_the_length_of_a_prompt(prompt):
    assert layout.prompt_length(len(prompt.edges), len(prompt.path)) == len(encode(prompt))


def test_the_longest_sequence_lists_every_edge_and_visits_every_cell():
    full = Prompt(5, lattice_edges(5), (0, 0), (4, 4), cells(5))
    assert layout.longest_sequence(5) == len(encode(full, finished=True))


def test_slots_leave_gaps_between_the_positions(prompt):
    gapped = replace(prompt, edges=prompt.edges[:2], slots=(0, 2, 4))
    assert layout.list_positions([gapped]).tolist() == [[0, 1, 2, 3, 4, 9, 10, 11, 12, 17]]
