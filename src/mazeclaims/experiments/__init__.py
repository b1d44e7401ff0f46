"""The experiments: functions that take a ``Subject`` and return a frozen result.

An experiment knows nothing of how a model is loaded, so the same code runs on networks and on
solvers whose algorithm is known. Start with ``junction.py``, the measurement that most others vary.

- ``subject`` and ``sample_size``: what an experiment runs on, and on how many items.
- ``stimuli``: the sets of junctions that experiments share.
- ``shown``: the prompts that a model was shown, as the rows behind a number.
- ``together``: asks a network related prompts in one call, which saves it time.
- ``conditions``: checks of an experiment's arguments.
- ``behaviour/``: what a model does when its prompt is edited, or when it writes a whole path.
- ``algorithm/``: which algorithm its choices point to.
- ``internals/``: what its activations and attention hold.
- ``public``: lets an experiment take a model that is not yet loaded. Only ``lab`` imports it.
"""
