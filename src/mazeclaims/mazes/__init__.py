"""Mazes: how they are generated, written as tokens, and edited for experiments. NumPy only.

Start with ``maze``, which defines a ``Maze`` and the ``Prompt`` that a solver reads. Then read
``samples``, ``junctions`` and ``edits``, from which most experiments are built.

Basics:
    ``rng``: random numbers that are the same on every platform.
    ``lattice``: the grid's cells, edges and symmetries.
    ``search``: exact search on an edge list.
    ``drawing``: text and SVG pictures.
    ``tokens``: the vocabulary, the token layout, and other models' tokenisers.

Drawing mazes at random:
    ``generators``: random spanning trees of the grid.
    ``trees``: edge lists, paths and degrees for many trees at once.
    ``splits``: the train, validation and test splits.
    ``samples``: ``Mazes``, an endless and repeatable sequence of solved prompts.

Stimuli for experiments:
    ``junctions``: prompts that stop where the path has a choice of two moves.
    ``edits``: edits of a junction's edge list. Add a new edit there.
    ``wall_edits``: pairs of whole mazes that differ in one wall.
    ``mutations``: small valid changes of a junction, for the search for counterexamples.

What the cells' degrees reveal about a maze:
    ``equal_degrees``: every tree that has the same degrees as a given maze.
    ``tree_likelihood``: how likely a generator is to make a given tree.
"""
