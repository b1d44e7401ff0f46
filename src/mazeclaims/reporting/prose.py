"""Checks the paper's words as its numbers are checked. Standard library and Quarto's Pandoc only.

The rules see the text that Pandoc makes of the markup, so no emphasis, escape or maths hides a
number from them.
"""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from typing import Any

from mazeclaims.errors import InputError

EXEMPT_SPANS = {"design", "term"}  # a constant of the design, and a term that is being defined
_SHORTCODE = re.compile(r"\{\{<\s*([\w-]+).*?>\}\}", re.S)
_CHECKING = ("given", "verdict", "replicates", "tally", "tallied")
# Private-use characters, which pass through Pandoc in place of what is not typed prose.
_CHECKED, _FILLED_IN = "\ue000", "\ue001"
_GRID_OR_CELL = re.compile(r"\d+[x\u00d7]\d+|\(\d+,\d+\)")
_NUMERAL = re.compile(
    r"(?<![\w.,])[-\u2212]?\.?\d(?:[\d.,]*\d)?(?:\s*%)?|%|\bper\s*cent\b|[\u00bc-\u00be]", re.I
)
_VERB = re.compile(r"\breplicat(?:e|es|ed|ing)\b", re.I)
_JUDGEMENT = re.compile(r"\b(?:above|below|at)\s+chance\b|\bno\s+effect\b", re.I)
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n")
_HTML_TAG = re.compile(r"<!--.*?-->|<[^>]*>", re.S)


def _pandoc(markdown: str) -> Any:
    """Quarto names its own folder in the environment of a pre-render script."""
    quarto = os.environ.get("QUARTO") or shutil.which("quarto", path=os.getenv("QUARTO_BIN_PATH"))
    if pandoc := os.environ.get("QUARTO_PANDOC"):
        command = [pandoc]
    elif quarto:
        command = [quarto, "pandoc"]
    else:
        raise InputError("the prose is checked with Quarto's Pandoc; run `quarto render paper/`")
    command += ["--from", "markdown", "--to", "json"]
    result = subprocess.run(command, input=markdown, capture_output=True, encoding="utf-8")
    if result.returncode:
        raise InputError(f"Pandoc cannot read it: {result.stderr.strip()}")
    return json.loads(result.stdout)


def _text(node: Any) -> Iterator[str]:
    """What a reader sees of Pandoc's tree, with a line for each block."""
    if isinstance(node, list):
        for child in node:
            yield from _text(child)
    elif isinstance(node, dict):
        kind, content = node.get("t"), node.get("c", "")
        if kind is None:  # the document, or its metadata
            yield from _text(list(node.values()))
        elif kind == "Str":
            yield content
        elif kind in ("Space", "SoftBreak", "LineBreak"):
            yield " "
        elif kind in ("Math", "Code", "CodeBlock"):
            yield re.sub(r"[\\{}]", "", content[1])
        elif kind in ("RawInline", "RawBlock"):
            yield _HTML_TAG.sub("", content[1])
        elif kind == "Cite" or (kind == "Span" and EXEMPT_SPANS & set(content[0][1])):
            yield _FILLED_IN
        else:
            yield from _text(content)
            if kind in ("Para", "Plain", "Header", "MetaInlines"):
                yield "\n"


def check_prose(markdown: str) -> None:
    def stand_in(shortcode: re.Match[str]) -> str:
        return _CHECKED if shortcode[1] in _CHECKING else _FILLED_IN

    plain = "".join(_text(_pandoc(_SHORTCODE.sub(stand_in, markdown))))
    plain = re.sub(r"\{#[^{}]*\}", "", plain)  # Quarto, not Pandoc, reads a table's attributes
    if typed := _NUMERAL.search(_GRID_OR_CELL.sub(_FILLED_IN, plain)):
        raise InputError(
            f"'{typed[0]}' looks like a result typed by hand; use {{{{< claim ID >}}}}, "
            "or mark a constant as [...]{.design}"
        )
    for sentence in _SENTENCE_END.split(plain):
        start = re.sub(f"[{_CHECKED}{_FILLED_IN}]", "_", sentence)[:70]
        if word := _VERB.search(sentence):
            raise InputError(
                f"'{word[0]}' rests on no verdict in \"{start}\"; let {{{{< replicates ID >}}}} "
                "print the verb, or mark a definition as [...]{.term}"
            )
        if (word := _JUDGEMENT.search(sentence)) and _CHECKED not in sentence:
            raise InputError(
                f"'{word[0]}' rests on no verdict in \"{start}\"; "
                "add {{< given ID VERDICT >}} to the sentence"
            )
