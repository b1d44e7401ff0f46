"""Networks as solvers: running them, intervening on them, and loading them by name.

Start with ``model.py``. Its ``Model`` gives every network one interface, whichever library the
network comes from.

    model.py          ``Model``: runs prompts through a network, with hooks
    interventions.py  activation patching, attention masks and steering, written as hooks
    batches.py        turns prompts into batches of token ids
    shortcuts.py      works out which blocks and tokens a pass may leave out
    kv_cache.py       keeps the keys and values of recently read adjacency lists
    abilities.py      the kinds of solver that other code tells apart, without importing torch
    causal.py         ``CausalModel``: any function from token ids to logits, as a solver
    export.py         converts our networks to transformers and TransformerLens
    text/             models that write a move as several tokens, such as language models
    backends/         how each library's networks are called
    loading/          from a model's name to a solver

This file imports nothing, so that a model can be found with the standard library alone.
"""
