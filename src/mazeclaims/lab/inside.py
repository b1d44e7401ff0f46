"""Probes, patches and knock-outs."""

from dataclasses import dataclass

from mazeclaims.experiments import knockout, probe, recovery
from mazeclaims.experiments.probe import Alignment, Readout, Site
from mazeclaims.experiments.subject import Subject
from mazeclaims.lab.subjects import as_subject, experiment, require_at_least
from mazeclaims.solvers.protocol import Solver
from mazeclaims.stats import Estimate


@dataclass(frozen=True)
class PatchingMap:
    """Shares of a minimal pair's change in margin. Routes interact, so they need not sum to 100."""

    edge: Estimate  # by the moved edge's own tokens, at all layers together
    others: Estimate  # by the rest of the list
    edge_by_layer: list[Estimate]
    others_by_layer: list[Estimate]


@dataclass(frozen=True)
class HiddenEdges:
    """The fall in the true branch's margin when one edge of a kind is hidden from the question."""

    chain: Estimate
    dead: Estimate
    behind: Estimate


@dataclass(frozen=True)
class Isolation:
    """Accuracy on long chains, without and with attention between list entries."""

    isolated: Estimate
    intact: Estimate


@dataclass(frozen=True)
class ReadingLayers:
    """On chains of five edges, by the edge's place from the fork, which is 2 to 5."""

    layer: dict[int, Estimate]  # the mean layer at which the question reads it
    cost: dict[int, Estimate]  # the fall in margin when it is hidden


@experiment
def patching_map(model: Subject) -> PatchingMap:
    """By which tokens, and at which layers, one moved edge reaches the question."""
    shares = knockout.patch_shares(model)
    by_layer = ([shares[f"{r}_layer{n}"] for n in range(model.layers)] for r in ("edge", "others"))
    return PatchingMap(shares["edge"], shares["others"], *by_layer)


@experiment
def hide_edges(model: Subject) -> HiddenEdges:
    """Which edges the choice needs."""
    return HiddenEdges(**knockout.hidden_edges(model))


@experiment
def isolate_entries(model: Subject) -> Isolation:
    """Whether list entries need to see each other."""
    return Isolation(**knockout.isolation(model))


@experiment
def reading_layers(model: Subject) -> ReadingLayers:
    """When each edge of the chain is read."""
    found, places = knockout.reading_layers(model), range(2, knockout.CHAIN + 1)
    return ReadingLayers(*({n: found[f"{k}_edge{n}"] for n in places} for k in ("layer", "cost")))


@experiment
def probe_walls(
    model: Subject,
    layer: int = 0,
    site: Site = "path_start",
    *,
    fitted_on: Solver | None = None,
    alignment: Alignment = "raw",
) -> Readout:
    """Linear probes for each wall of a 5x5 maze. They may be fitted on another model."""
    require_at_least("layer", layer, 0)
    other = as_subject(Subject(model.mazes, fitted_on, model.limit)) if fitted_on else None
    return probe.readout(model, other, layer=layer, site=site, alignment=alignment)


@experiment
def probe_wrong_turn(model: Subject) -> Estimate:
    """How well a linear probe on the last state tells a wrong turn from a right one."""
    return recovery.off_path_probe(model)
