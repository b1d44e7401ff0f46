"""Valid edits of a whole maze: symmetries, list orders and minimal pairs."""

from mazeclaims.audit.claiming import Discrimination, Finding, Verdict, claim
from mazeclaims.experiments.blind import target_blind
from mazeclaims.experiments.gates import walks_legally
from mazeclaims.experiments.minimal import equal_counts, minimal
from mazeclaims.experiments.stimuli import LONG, SWEEP
from mazeclaims.experiments.symmetry import label_effect, variance_shares


def subjects(models):
    """prim, and then each further model of the claim."""
    yield "prim", models["prim"]
    for name in models.optional(*models.roles[1:]):
        subject = models[name]
        yield name, subject if name == "quick" else subject.capped(SWEEP)


@claim("symmetry.flips", Verdict.HOLDS, Discrimination.NON_DISCRIMINATING)
def test_labels_add_little_to_order_noise(models):
    def finding(subject, turn, min_length):
        values = label_effect(subject, turn, min_length)
        return Finding(values, values["excess"].within(2), walks_legally(subject))

    yield "prim", finding(models["prim"], "transposed", 2)
    yield "other_symmetries", finding(models["prim"], "others", 2)
    for name, subject in subjects(models):
        yield f"{name}_long", finding(subject, "transposed", LONG)


@claim("symmetry.variance", Verdict.HOLDS, Discrimination.NOT_APPLICABLE, controls=None)
def test_labels_move_the_margin_more_than_order(models):
    prim = models["prim"]
    for reading, symmetries in {"main": 8, "transposition": 2}.items():
        shares = variance_shares(prim, symmetries)
        yield reading, Finding(shares, [shares["labels"] > shares["order"]], walks_legally(prim))


def most_pairs_solved(models, summary):
    """In over half of pairs, and more often than by any rule that ignores the target."""
    for name, subject in subjects(models):
        values, blind = summary(subject), target_blind(subject, lambda rule: summary(rule)["both"])
        direction = [values["both"] > floor for floor in (50, *blind.values())]
        yield name, Finding(values | blind, direction, walks_legally(subject))


@claim("minimal.both", Verdict.HOLDS, Discrimination.NON_DISCRIMINATING)
def test_both_versions_of_a_minimal_pair_are_solved(models):
    return most_pairs_solved(models, lambda subject: minimal(subject).summary())


@claim("minimal.far", Verdict.INCONCLUSIVE, Discrimination.NON_DISCRIMINATING)
def test_an_edge_in_the_middle_of_the_chain_decides(models):
    return most_pairs_solved(models, lambda subject: minimal(subject, far=True).summary())


@claim("minimal.counts", Verdict.INCONCLUSIVE, Discrimination.NON_DISCRIMINATING)
def test_counting_the_listed_cells_is_not_all(models):
    return most_pairs_solved(models, equal_counts)


@claim("minimal.exact", Verdict.FAILS, Discrimination.NON_DISCRIMINATING)
def test_a_changed_answer_is_no_harder_than_a_kept_one(models):
    for name, subject in subjects(models):
        pairs = minimal(subject)
        sham, flipped = pairs.sham.accuracy(), pairs.flipped.rescored(pairs.sham.used)
        values = {"gap": sham - flipped, "sham": sham, "flipped": flipped}
        yield name, Finding(values, values["gap"].within(5), walks_legally(subject))


@claim("minimal.length", Verdict.HOLDS, Discrimination.DISCRIMINATING)
def test_long_chains_are_harder(models):
    pairs = minimal(models["prim"])
    lengths = pairs.original.lengths
    short, long = pairs.both_right(lengths <= 3), pairs.both_right(lengths >= LONG)
    values = {"gap": short - long, "short": short, "long": long}
    yield "main", Finding(values, [short - long > 5], walks_legally(models["prim"]))
    yield "by_length", Finding(pairs.by("length", lengths, range(2, 8)))
    depths = pairs.original.feature(lambda item: item.dead.depth)
    yield "by_dead_depth", Finding(pairs.by("depth", depths, range(1, 7)))


@claim("mechanism.not-invariant", Verdict.INCONCLUSIVE, Discrimination.UNDETERMINED)
def test_the_work_takes_several_hops_but_depends_on_labels(models):
    for name, subject in subjects(models):
        excess = label_effect(subject, "transposed", LONG)["excess"]
        far = minimal(subject, far=True).both_right()
        blind = target_blind(subject, lambda rule: minimal(rule, far=True).both_right())
        values = {"excess": excess, "far_pairs": far} | blind
        direction = [excess > 0, *(far > floor for floor in (25, *blind.values()))]
        yield name, Finding(values, direction, walks_legally(subject))
