"""Which charts the paper shows. It takes most from the gallery, which reports share."""

from charts.lines import Guide, Line, Plot, along
from mazeclaims.report.charts import Chart, Panel, Point
from mazeclaims.report.gallery import CHARTS
from mazeclaims.report.panels import ACCURACY

_FROM_GALLERY = """
    truncation scrambling layers injection temperature symmetry minimal patching fingerprint vote
    recovery variants stitch cuts counts programs traps steering
"""
_DEPTHS = 2, 3, 4, 6, 8
_LENGTHS = along("length_", *range(2, 7))
_LONG_LENGTHS = _LENGTHS | {7: "length_7_up"}
_GUESSING = (Guide("ignoring the target", {2: 50, 6: 50}),)
_TO_TARGET = "edges from fork to target"
_QUARTERS = along("quarter_", 1, 2, 3, 4)

DOT_CHARTS = {name: CHARTS[name] for name in _FROM_GALLERY.split()} | {
    "relabel": Chart(
        "Swapping the two branches' labels along the chain",
        "original true branch chosen (%)",
        [
            Panel(
                "prim, with geometry",
                [
                    Point("no swap", "relabel.baseline", "strict", "accuracy"),
                    Point("swap in the chain", "relabel.chain-only", "strict", "accuracy"),
                    Point(
                        "both moves legal", "relabel.chain-only", "both_legal", "accuracy", False
                    ),
                ],
            ),
            Panel(
                "the searcher",
                [
                    Point("no swap", "search.relabel", "searcher", "unswapped"),
                    Point("swap in the chain", "search.relabel", "searcher", "accuracy"),
                    Point("both moves legal", "search.relabel", "searcher_both_legal", "accuracy"),
                ],
            ),
        ],
    ),
    "pairs": Chart(
        "Does success on one version predict success on another?",
        "correlation of success within pairs (phi)",
        [
            Panel(
                "",
                [
                    Point("prim, loose pairs", "pair.correlation", "loose", "rho"),
                    Point("eight layers, loose pairs", "search.pairs", "main", "rho"),
                    Point("prim, exact pairs", "pair.correlation", "exact", "rho"),
                    Point("eight layers, exact pairs", "search.pairs", "exact", "rho"),
                ],
            )
        ],
        "noisy bfs",
        "BFS with lapses",
        band=(-0.1, 0.1),
    ),
}

LINE_CHARTS = {
    "growth": [
        Plot(
            "Shuffled labels",
            _TO_TARGET,
            ACCURACY,
            [
                *(Line(f"{n} layers", "search.depth", f"layers_{n}", _LENGTHS) for n in _DEPTHS),
                Line("the searcher", "search.six-edges", "searcher", _LENGTHS),
            ],
        ),
        Plot(
            "Reach against depth",
            "layers",
            "reach (edges)",
            [
                Line("shuffled labels", "search.depth", "main", along("layers_", *_DEPTHS)),
                Line("ordinary labels", "shortcut.twins", "reach", along("layers_", *_DEPTHS)),
            ],
            (Guide("a hop a layer", {2: 1.5, 6.5: 6}), Guide("doubling", {2: 1.5, 3: 3, 4: 6})),
        ),
    ],
    "training": [
        Plot(
            "",
            "quarter of training",
            "reach (edges)",
            [
                Line(f"{layers} layers", f"search.{limit}-limit", f"shuffled-{layers}", _QUARTERS)
                for layers, limit in ((3, "depth"), (4, "depth"), (6, "training"), (8, "training"))
            ],
        )
    ],
    "front": [
        Plot(
            "",
            "after layer",
            "hops known from the target",
            [
                Line(label, "search.front", model, along("layer_", *range(layers)))
                for label, model, layers in (
                    ("the searcher", "searcher", 8),
                    ("six layers, no aids", "permuted", 6),
                )
            ],
            (Guide("a hop a layer", {0: 0, 5: 5}),),
        )
    ],
    "reach": [
        Plot(
            "",
            _TO_TARGET,
            ACCURACY,
            [
                Line("prim", "reach.ordinary", "main", _LENGTHS),
                Line("two layers", "reach.two-layers", "depth-2", _LENGTHS),
                Line("shuffled labels", "reach.permuted", "main", _LENGTHS),
                Line("vote", "reach.vote", "main", _LENGTHS),
            ],
            _GUESSING,
        )
    ],
    "junction": [
        Plot(
            "",
            f"{_TO_TARGET} (the last includes all longer)",
            ACCURACY,
            [Line(m, f"junction.{m}", "by_length", _LONG_LENGTHS) for m in ("prim", "dfs")],
        )
    ],
    "depth": [
        Plot(
            "",
            f"{_TO_TARGET} (the last includes all longer)",
            ACCURACY,
            [
                *(
                    Line(f"{n} layers", "mechanism.depth-limit", f"layers_{n}", _LONG_LENGTHS)
                    for n in (2, 3, 4, 6)
                ),
                Line("looped", "architecture.loops", "looped", _LONG_LENGTHS),
                Line("vote", "depth.vote", "main", _LONG_LENGTHS),
            ],
        )
    ],
    "mechanism": [
        Plot(
            "",
            "chain edge, from the junction to the target",
            "mean layer of reading",
            [Line("prim", "knockout.target-first", "main", along("layer_edge", 2, 3, 4, 5))],
            (Guide("a layer a hop, from the target", {2: 4, 5: 1}),),
        )
    ],
}
