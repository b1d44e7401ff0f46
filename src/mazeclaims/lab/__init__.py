"""The experiments, as functions of a model. docs/lab.md lists them.

The first argument is a solver, which is then tested on its usual mazes, or a ``Subject``, which
also names the mazes and a cap on samples.
"""

from mazeclaims.experiments import circuit, counts, front, steering
from mazeclaims.lab.forks import (
    algorithm,
    contrast,
    cues,
    donor,
    geometry,
    inversion,
    junction,
    minimal_pairs,
    no_list,
    overview,
    pair,
    reach_curve,
    relabel,
    remove_edge,
    scramble,
    shift,
    symmetry,
    truncate,
)
from mazeclaims.lab.inside import (
    hide_edges,
    isolate_entries,
    patching_map,
    probe_walls,
    probe_wrong_turn,
    reading_layers,
)
from mazeclaims.lab.paths import inject, sample_steps, solve_rate, step_back
from mazeclaims.lab.subjects import experiment

counts_against_routes = experiment(counts.counts_against_routes)
search_cuts = experiment(circuit.search_cuts)
search_front = experiment(front.search_front)
steer = experiment(steering.steer)

__all__ = [
    "algorithm",
    "contrast",
    "counts_against_routes",
    "cues",
    "donor",
    "geometry",
    "hide_edges",
    "inject",
    "inversion",
    "isolate_entries",
    "junction",
    "minimal_pairs",
    "no_list",
    "overview",
    "pair",
    "patching_map",
    "probe_walls",
    "probe_wrong_turn",
    "reach_curve",
    "reading_layers",
    "relabel",
    "remove_edge",
    "sample_steps",
    "scramble",
    "search_cuts",
    "search_front",
    "shift",
    "solve_rate",
    "steer",
    "step_back",
    "symmetry",
    "truncate",
]
