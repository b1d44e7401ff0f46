"""Exchanging the labels of the two branches in part of the list."""

from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments.example import branch_probabilities
from mazeclaims.experiments.gates import chooses_well
from mazeclaims.experiments.relabel import relabel

FILTERS = {"strict": True, "loose": False}


def flips(subject, where):
    for reading, strict in FILTERS.items():
        choices, unedited = (relabel(subject, w, strict=strict) for w in (where, "none"))
        values = {"accuracy": choices.accuracy(), "rescored": choices.rescored()}
        yield reading, Finding(values, [choices.accuracy() < 25], chooses_well(subject, unedited))


@claim("relabel.baseline", Verdict.REPLICATED, Discrimination.NON_DISCRIMINATING)
def test_the_filtered_junctions_are_easy(models):
    for reading, strict in FILTERS.items():
        accuracy = relabel(models["prim"], "none", strict=strict).accuracy()
        yield reading, Finding({"accuracy": accuracy}, [accuracy > 75])


# The swap really moves the route, so exact search flips too.
@claim(
    "relabel.chain-only",
    Verdict.REPLICATED,
    Discrimination.NON_DISCRIMINATING,
    also={"both_legal": Verdict.REPLICATED},
)
def test_swapping_chain_labels_flips_the_choice(models):
    prim = models["prim"]
    yield from flips(prim, "chain")
    # That swap unlists the edge J-a, so any legal mover scores 0. Here one scores 50%.
    accuracy, gate = relabel(prim, "onward").accuracy(), chooses_well(prim, relabel(prim, "none"))
    yield "both_legal", Finding({"accuracy": accuracy}, [accuracy < 25], gate)


@claim("relabel.non-chain", Verdict.SAME_DIRECTION, Discrimination.NON_DISCRIMINATING)
def test_swapping_other_labels_changes_little(models):
    prim = models["prim"]
    for reading, strict in FILTERS.items():
        choices, unedited = (relabel(prim, where, strict=strict) for where in ("others", "none"))
        loss = unedited.accuracy() - choices.accuracy()
        values = {"accuracy": choices.accuracy(), "loss": loss, "rescored": choices.rescored()}
        yield (
            reading,
            Finding(values, [choices.accuracy() > 50, loss < 15], chooses_well(prim, unedited)),
        )


# This swap only renames two cells, so to flip is to be right about the renamed maze.
@claim("relabel.everywhere", Verdict.REPLICATED, Discrimination.NON_DISCRIMINATING)
def test_swapping_all_labels_flips_the_choice(models):
    return flips(models["prim"], "all")


@claim("example.junction", Verdict.HOLDS, Discrimination.NON_DISCRIMINATING)
def test_the_junction_in_the_pictures(models):
    values = branch_probabilities(models["prim"].solver)
    return Finding(values, [values["unedited_a"] > values["unedited_b"]])
