"""Linear wall probes: within and across models, by base rate and by depth."""

from dataclasses import replace
from itertools import permutations

from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments.layouts import base_rates, border_edges
from mazeclaims.experiments.probe import SITES, cka, readout, stimuli
from mazeclaims.solvers.encoders import TokenCounts
from mazeclaims.stats import average, combine, exact

MODELS = ("stan", "terry", "dfs", "prim")
LAYERS = range(6)
BORDER = border_edges(5)


def own(models, name, **how):
    return readout(models[name], **how)


def selves(models, names=MODELS, **how):
    return {name: own(models, name, **how).accuracy() for name in names}


def crosses(models, names=MODELS, **how):
    return {
        f"{to}_from_{source}": readout(models[to], models[source], **how).accuracy()
        for to, source in permutations(names, 2)
    }


def majority(models):
    return own(models, "stan").majority()


def mean(cells):
    return average(list(cells.values()))


def share_of_gain(accuracy, reference, floor):
    return combine(lambda a, r, f: (a - f) / (r - f), [accuracy, reference, floor], "number")


@claim("probe.design", Verdict.REPLICATED, Discrimination.NOT_APPLICABLE, controls=None)
def test_one_probe_an_edge_on_a_fixed_split(models):
    test, probes = own(models, "stan").scores.shape
    walls = [tuple(maze) for maze in stimuli(models["stan"])[1]]
    seen_in_both = set(walls[:-test]) & set(walls[-test:])
    values = {"probes": exact(probes), "train": exact(len(walls) - test), "test": exact(test)}
    return Finding(values | {"in_both": exact(len(seen_in_both))}, [not seen_in_both])


@claim("probe.self", Verdict.INCONCLUSIVE, Discrimination.NON_DISCRIMINATING, controls="probes")
def test_each_model_reads_its_own_walls(models):
    for site in SITES:
        cells, floor = selves(models, site=site), majority(models)
        yield site, Finding(cells | {"majority": floor}, [cell > floor for cell in cells.values()])


@claim(
    "probe.cross-matrix",
    Verdict.INCONCLUSIVE,
    Discrimination.NON_DISCRIMINATING,
    controls="probes",
)
def test_no_probe_transfers(models):
    cells, floor, diagonal = crosses(models), majority(models), selves(models)
    below_own = [cell < diagonal[name.partition("_")[0]] for name, cell in cells.items()]
    return Finding(cells, [cell < floor for cell in cells.values()] + below_own)


@claim("probe.means", Verdict.REPLICATED, Discrimination.NON_DISCRIMINATING, controls="probes")
def test_self_probes_beat_guessing_and_cross_probes_do_not(models):
    for site in SITES:
        mine, theirs = mean(selves(models, site=site)), mean(crosses(models, site=site))
        floor = majority(models)
        values = {"self_mean": mine, "cross_mean": theirs, "majority": floor}
        yield site, Finding(values, [mine > floor, theirs < floor])


@claim(
    "probe.stan-terry-prose",
    Verdict.SAME_DIRECTION,
    Discrimination.NON_DISCRIMINATING,
    controls="probes",
)
def test_probes_do_not_transfer_between_stan_and_terry(models):
    names, floor = ("stan", "terry"), majority(models)
    mine, theirs = selves(models, names), crosses(models, names)
    direction = [c > floor for c in mine.values()] + [c < floor for c in theirs.values()]
    return Finding(theirs | {"self": mean(mine)}, direction)


@claim("probe.private-format", Verdict.MISREAD, Discrimination.UNDETERMINED, controls="probes")
def test_formats_stay_unreadable_after_alignment(models):
    """If formats are private, a fitted linear map recovers less than half of the probes' gain."""
    floor = majority(models)
    for site in SITES:
        mine = mean(selves(models, site=site))
        aligned = {
            how: mean(crosses(models, site=site, alignment=how))
            for how in ("ridge", "procrustes", "centred", "raw")
        }
        pairs = [(models[a], models[b]) for a, b in permutations(MODELS, 2) if a < b]
        values = aligned | {
            "self": mine,
            "recovered": share_of_gain(aligned["ridge"], mine, floor),
            "cka": average([cka(*pair, site) for pair in pairs]),
        }
        yield site, Finding(values, [aligned["ridge"] - floor < (mine - floor).times(0.5)])
    raw = mean(crosses(models))
    yield "literal", Finding({"raw": raw}, [raw < floor])


@claim("baserate.majority", Verdict.REPLICATED, Discrimination.NOT_APPLICABLE, controls=None)
def test_guessing_the_usual_state(models):
    accuracy = base_rates(models["stan"]).majority
    return Finding({"majority": accuracy}, accuracy.within(0.5, of=63.6))


@claim("baserate.groups", Verdict.REPLICATED, Discrimination.NOT_APPLICABLE, controls=None)
def test_edges_are_either_balanced_or_common(models):
    rates = base_rates(models["stan"])
    values = {
        "common_edges": exact(sum(rate.value > 65 for rate in rates.edges)),
        "balanced_edges": exact(sum(40 < rate.value < 60 for rate in rates.edges)),
        "common": rates.border,
        "balanced": rates.inner,
    }
    direction = []
    for rate, on_border in zip(rates.edges, border_edges(models.mazes("stan").size), strict=True):
        direction += [rate > 65] if on_border else rate.within(10, of=50)
    return Finding(values, direction)


@claim(
    "baserate.correlation",
    Verdict.SAME_DIRECTION,
    Discrimination.NON_DISCRIMINATING,
    controls="probes",
)
def test_common_edges_gain_least(models):
    correlations = {name: own(models, name).rate_gain_correlation() for name in MODELS}
    return Finding(correlations, [correlations["stan"] < -0.5])


@claim("baserate.allocation", Verdict.MISREAD, Discrimination.UNDETERMINED, controls="probes")
def test_balanced_edges_are_encoded_better(models):
    result = own(models, "stan")
    balanced, common = result.auc(~BORDER), result.auc(BORDER)
    values = {"difference": balanced - common, "balanced": balanced, "common": common}
    yield "auc", Finding(values, [balanced - common > 0.05])
    balanced, common = result.gain(~BORDER), result.gain(BORDER)
    yield "literal", Finding({"balanced": balanced, "common": common}, [balanced > common])


def untrained_and_trained(models, site):
    subjects = {
        "untrained": models.untrained("stan"),
        "trained": models["stan"],
        "token_counts": replace(models["stan"], solver=TokenCounts()),
    }
    values = {name: readout(subject, site=site).accuracy() for name, subject in subjects.items()}
    return values | {"majority": majority(models)}


@claim("randomnet.accuracy", Verdict.INCONCLUSIVE, Discrimination.NOT_APPLICABLE, controls=None)
def test_an_untrained_network_lies_between_guessing_and_a_trained_one(models):
    for site in SITES:
        values = untrained_and_trained(models, site)
        untrained = values["untrained"]
        yield site, Finding(values, [untrained > values["majority"], untrained < values["trained"]])


@claim(
    "randomnet.mostly-input", Verdict.SAME_DIRECTION, Discrimination.NOT_APPLICABLE, controls=None
)
def test_an_untrained_network_has_most_of_the_gain(models):
    for site in SITES:
        values = untrained_and_trained(models, site)
        untrained, trained, floor = (values[key] for key in ("untrained", "trained", "majority"))
        share = share_of_gain(untrained, trained, floor)
        yield site, Finding({"share": share}, [untrained - floor > (trained - floor).times(0.5)])


@claim("probe.prim", Verdict.INCONCLUSIVE, Discrimination.NOT_APPLICABLE, controls=None)
def test_prim_shows_its_walls_no_better_than_token_counts_do(models):
    trained, floor = own(models, "prim").accuracy(), own(models, "prim").majority()
    counts = readout(replace(models["prim"], solver=TokenCounts())).accuracy()
    untrained = readout(models.untrained("prim")).accuracy()
    values = {"trained": trained, "untrained": untrained, "token_counts": counts, "majority": floor}
    return Finding(values, [trained > floor, trained - counts < 3])


@claim(
    "layers.self-rises",
    Verdict.INCONCLUSIVE,
    Discrimination.NON_DISCRIMINATING,
    controls="probes",
)
def test_self_probes_improve_with_depth(models):
    for site in SITES:
        values = {
            f"{name}_layer{layer}": own(models, name, layer=layer, site=site).accuracy()
            for name in ("stan", "terry")
            for layer in LAYERS[: max(4, models[name].layers)]
        }
        rises = [values[f"{name}_layer3"] > values[f"{name}_layer0"] for name in ("stan", "terry")]
        yield site, Finding({"stan_layer3": values["stan_layer3"]} | values, rises)


@claim(
    "layers.cross-peak",
    Verdict.INCONCLUSIVE,
    Discrimination.NON_DISCRIMINATING,
    controls="probes",
)
def test_cross_probes_peak_in_the_middle(models):
    stan, terry = models["stan"], models["terry"]
    ways = [(readout(stan, terry, layer=n), readout(terry, stan, layer=n)) for n in LAYERS]
    cross = [average([way.accuracy() for way in both]) for both in ways]
    middle = max(LAYERS[1:-1], key=lambda layer: sum(way.fit_accuracy for way in ways[layer]))
    values = {"peak": cross[middle], "last": cross[-1]} | {f"layer{n}": cross[n] for n in LAYERS}
    return Finding(values, [cross[middle] > cross[0], cross[middle] > cross[-1]])


@claim(
    "layers.gap-widens",
    Verdict.INCONCLUSIVE,
    Discrimination.NON_DISCRIMINATING,
    controls="probes",
)
def test_the_gap_is_wider_at_the_last_layer(models):
    names = "stan", "terry"
    first, last = (
        mean(selves(models, names, layer=layer)) - mean(crosses(models, names, layer=layer))
        for layer in (0, 5)
    )
    return Finding({"layer5": last, "layer0": first}, [last > first])


def transfer_with_dfs(models):
    return {f"dfs_{other}": mean(crosses(models, ("dfs", other))) for other in ("stan", "prim")}


@claim(
    "privacy.seed-vs-data",
    Verdict.INCONCLUSIVE,
    Discrimination.NON_DISCRIMINATING,
    controls="probes",
)
def test_transfer_is_equally_poor_across_seeds_and_data(models):
    values, floor = transfer_with_dfs(models), majority(models)
    alike = (values["dfs_stan"] - values["dfs_prim"]).within(3)
    return Finding(values, alike + [value < floor for value in values.values()])


@claim(
    "privacy.caused-by-init",
    Verdict.INCONCLUSIVE,
    Discrimination.NON_DISCRIMINATING,
    controls="probes",
)
def test_shared_initial_weights_help_transfer(models):
    values = transfer_with_dfs(models)
    advantage = values["dfs_prim"] - values["dfs_stan"]
    yield "main", Finding({"advantage": advantage} | values, [advantage > 3])
    yield "literal", Finding(values, [value < majority(models) for value in values.values()])
