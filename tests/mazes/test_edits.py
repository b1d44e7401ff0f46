from itertools import islice

from hypothesis import given
from hypothesis import strategies as st

from mazeclaims.mazes import edits
from mazeclaims.mazes.junctions import junctions
from mazeclaims.mazes.lattice import manhattan, undirected
from mazeclaims.mazes.rng import Stream
from mazeclaims.mazes.samples import Mazes
from mazeclaims.mazes.search import adjacency, distances

items = st.sampled_from(
    [j for name in ("prim", "dfs") for j in islice(junctions(Mazes(name)), 200)]
)
streams = st.integers(0, 999).map(Stream)


def changed_slots(item, prompt):
    return {
        slot for slot, (a, b) in enumerate(zip(item.edges, prompt.edges, strict=True)) if a != b
    }


def is_simple(prompt):
    distinct = len(set(map(undirected, prompt.edges))) == len(prompt.edges)
    return distinct and all(manhattan(*edge) == 1 for edge in prompt.edges)


@given(items, st.integers(0, 7), streams)
def test_a_junction_is_a_fork_on_the_path_however_it_is_turned(item, turn, rng):
    item = edits.reshuffled(edits.turned(item, turn), rng)
    prompt, graph = item.prompt, adjacency(item.edges)
    assert prompt.path + item.route[1:] == prompt.maze().shortest_path()
    assert set(graph[item.cell]) == {prompt.path[-2], item.true.first, item.dead.first}
    assert item.length >= 2
    assert prompt.target in item.true.cells
    assert set(item.dead.cells) == set(distances(graph, item.dead.first, avoid=[item.cell]))
    assert item.dead.depth == max(distances(graph, item.cell)[cell] for cell in item.dead.cells)


@given(items)
def test_the_two_partial_swaps_make_up_the_whole_one(item):
    chain, others, both = (
        changed_slots(item, edits.swapped(item, w)) for w in ("chain", "others", "all")
    )
    assert chain == set(item.chain_slots()[:2])
    assert chain | others == both
    assert not chain & others
    assert edits.swapped(item, "none") == item.prompt
    assert edits.swap_fits_grid(item, "all") == is_simple(edits.swapped(item, "all"))


@given(items, st.sampled_from(["random", "preserve", "disrupt"]), st.integers(1, 12), streams)
def test_scrambling_replaces_just_the_edges_it_should(item, how, number, rng):
    prompt, chain = edits.scrambled(item, how, number, rng), set(item.chain_slots())
    if prompt is None:
        assert how == "preserve"
        assert number > 21 - (item.length - 1)
        return
    changed = changed_slots(item, prompt)
    assert len(changed) == number
    assert is_simple(prompt)
    assert all(item.cell not in item.edges[slot] for slot in changed)
    if how != "random":
        assert len(changed & chain) == (min(number, item.length - 1) if how == "disrupt" else 0)


@given(items, st.integers(1, 5))
def test_truncation_keeps_the_target_only_within_reach(item, hops):
    prompt = edits.only(item, edits.slots_within(item, hops))
    assert (prompt.target in adjacency(prompt.edges)) == (item.length <= hops)
    assert list(prompt.edges) == [edge for edge in item.edges if edge in prompt.edges]


@given(items)
def test_refilling_keeps_the_length_and_spares_the_junction(item):
    slots = item.chain_slots()
    prompt = edits.refilled(item, slots, iter(Mazes().take(20)))
    assert not changed_slots(item, prompt) & set(slots)
    assert is_simple(prompt)
    assert adjacency(prompt.edges)[item.cell] == [item.true.first]


@given(items, streams)
def test_reordering_the_filler_leaves_the_chain_in_place(item, rng):
    prompt = edits.filler_reshuffled(item, rng)
    assert changed_slots(item, prompt)
    assert not changed_slots(item, prompt) & set(item.chain_slots())
    assert prompt.maze() == item.prompt.maze()


@given(items, streams)
def test_added_cycles_stay_inside_the_dead_branch(item, rng):
    if prompt := edits.with_dead_cycles(item, 3, rng):
        added = set(prompt.edges) - set(item.edges)
        assert 1 <= len(added) <= 3
        assert {cell for edge in added for cell in edge} <= set(item.dead.cells)
        assert prompt.maze().shortest_path() == item.prompt.maze().shortest_path()
