"""Finds results that were typed into a paper's prose, and not cited from the ledger.

A typed number or verdict stays as it is when the measurement changes. So three things are refused:
a numeral that is not ordinary, the verb "replicate", and a judgement such as "at chance" in a
sentence that cites no verdict. docs/citing.md says how an author marks a constant or a definition.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mazeclaims.audit.citing.guard.markers import EXEMPT, PENDING
from mazeclaims.audit.citing.guard.ordinary import without_ordinary

_CHECKING = "given", "verdict", "replicates", "tally", "tallied", "attacked"  # rest on verdicts
_CHECKED = "\ue000"  # a private-use character that stands in for one of those shortcodes
_NUMERAL = re.compile(
    r"(?:(?<![\w.,\ue001])[-\u2212]?\.?)?\d(?:[\d.,]*\d)?(?:e[-+\u2212]?\d+)?(?:\s*%|\s*per\s*cent\b)?"
    r"|%|\bper\s*cent\b|[\u00bc-\u00be]",
    re.I,
)
# After one of these words, "replicate" is the noun for a repeated sample.
_NOUN = (
    r"(?:each|every|per|a|the|single)\s+replicate"
    r"|(?:two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|several|many|more|all|the|of"
    rf"|across|among|between|over|in|for|with|\d|{EXEMPT})\s+replicates"
    r"|(?:biological|technical|independent|experimental|bootstrap|simulation|carlo)\s+replicates?"
)
_VERB = re.compile(rf"(?<![^\W\d])(?:{_NOUN})\b|\b(?P<verb>replicat(?:e|es|ed|ing))\b", re.I)
_JUDGEMENT = re.compile(r"\b(?:above|below|at)\s+chance\b|\bno\s+effect\b", re.I)
_SENTENCE = re.compile(r".+?(?:[.?!](?=\s)|$)")


@dataclass(frozen=True)
class Typed:
    """A result that was typed by hand.

    Attributes:
        text: The document's text, with a line for each block.
        start: Its offset in that text.
        end: The offset after it.
        fault: What is wrong with it, as the end of a sentence.
        advice: How to mend every fault of its kind.
    """

    text: str
    start: int
    end: int
    fault: str
    advice: str

    def __str__(self) -> str:
        """Quote it, and say what is wrong."""
        return f"'{self.text[self.start : self.end]}' {self.fault}"


_A_NUMBER = (
    "looks like a result typed by hand",
    "Cite a result as {{< claim ID >}}. Cite a constant as {{< constant FILE NAME >}}, or mark it "
    "as [...]{.design}. List a name under `allowed-names` in _quarto.yml.",
)
_A_VERB = (
    "rests on no verdict",
    "Let {{< replicates ID >}} print the verb, or mark a definition as [...]{.term}.",
)
_A_JUDGEMENT = (
    "rests on no verdict",
    "Add {{< given ID VERDICT >}} to a sentence that makes a judgement.",
)


def _stand_in(shortcode: re.Match[str]) -> str:
    return (_CHECKED if shortcode[1].partition(" ")[0] in _CHECKING else EXEMPT) * len(shortcode[0])


def _in_block(block: str, names: Sequence[str]) -> Iterator[tuple[re.Match[str], tuple[str, str]]]:
    """Yield each typed result of one block, with its fault and the advice."""
    plain = PENDING.sub(_stand_in, block)
    if _NUMERAL.search(plain):  # most blocks have none, and need not be tried on each pattern
        numerals = _NUMERAL.finditer(without_ordinary(plain, names))
        yield from ((each, _A_NUMBER) for each in numerals)
    yield from ((word, _A_VERB) for word in _VERB.finditer(plain) if word["verb"])
    for sentence in _SENTENCE.finditer(plain):
        if _CHECKED not in sentence[0]:
            yield from (
                (each, _A_JUDGEMENT) for each in _JUDGEMENT.finditer(plain, *sentence.span())
            )


def typed_results(words: str, names: Sequence[str] = ()) -> Iterator[Typed]:
    """Yield every typed result in a document.

    Args:
        words: The document's text, as ``reading.words`` gives it.
        names: Further names with numerals that the project allows.
    """
    for block in re.finditer(".+", words):
        for typed, fault in _in_block(block[0], names):
            yield Typed(words, block.start() + typed.start(), block.start() + typed.end(), *fault)
