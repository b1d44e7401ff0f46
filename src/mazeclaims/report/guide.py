"""What a reader of a report must be told, who has read nothing else."""

from collections.abc import Iterable

from mazeclaims.audit.results import Discrimination, Result, Verdict
from mazeclaims.report.page import definitions, element

GUIDE = (
    "The source is the study of maze transformers whose claims mazeclaims tests; the other claims "
    "are hypotheses of mazeclaims. A statement names the models that it was made about, such as "
    "stan or prim. The audited models take their places, each on its own kind of maze, and on DFS "
    "mazes for wall probes. Test mazes are held out only from models that were trained on the "
    "mazeclaims training split."
)
MEANINGS = {
    Verdict.REPLICATED: "The statement is shown to hold, and the source's figures are matched.",
    Verdict.SAME_DIRECTION: (
        "The statement is shown to hold, but the source gives no figure, or one that is not shown "
        "to be matched."
    ),
    Verdict.DEVIATION: "The statement holds, with a set-up that differs from the source's.",
    Verdict.NOT_REPLICATED: "The source's statement is shown not to hold here.",
    Verdict.MISREAD: "The source's own test passes, and a test of what it concluded fails.",
    Verdict.HOLDS: "A hypothesis of mazeclaims is shown to hold here.",
    Verdict.FAILS: "A hypothesis of mazeclaims is shown not to hold here.",
    Verdict.INCONCLUSIVE: "Nothing is shown either way, for the cause in brackets.",
    Verdict.DESCRIPTIVE: "A further reading, which tests nothing.",
    Discrimination.DISCRIMINATING: (
        "Exact search fails the test, and a known solver with the property in brackets passes."
    ),
    Discrimination.NON_DISCRIMINATING: (
        "A control that lacks the claimed mechanism, such as exact search (BFS), passes the test "
        "too. So passing says nothing of how a model works."
    ),
    Discrimination.UNDETERMINED: "The controls do not settle whether the test discriminates.",
    Discrimination.NOT_APPLICABLE: "The test has no control that could stand in for the model.",
}


def glossary(results: Iterable[Result]) -> str:
    """Of the verdicts that these results have."""
    readings = [reading for result in results for reading in result.readings.values()]
    used = {word for reading in readings for word in (reading.verdict, reading.discrimination)}
    meanings = {str(word): meaning for word, meaning in MEANINGS.items() if word in used}
    return element("h3", "What the verdicts mean") + definitions(meanings)
