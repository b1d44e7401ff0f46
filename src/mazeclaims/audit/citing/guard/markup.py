"""Gathers the words that raw HTML, LaTeX and Typst show, and leaves out their code."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

from mazeclaims._util.storage import read_text
from mazeclaims.audit.citing.guard.markers import EXEMPT
from mazeclaims.audit.citing.guard.maths import stated

EXEMPT_CLASSES = {
    *("design", "term", "from-ledger"),  # constants, definitions, and what a program has written
    *("quarto-xref", "header-section-number", "chapter-number"),  # Quarto's own numbers
    "quarto-markdown-envelope-contents",  # the navigation of a book or a website
}
SHOWN_ATTRIBUTES = re.compile(r"(.*-)?(alt|title|label|cap|caption|tip|placeholder|filename)")
# Prose is told from a setting such as `fontsize: 10pt` by a run of words, or by a percentage.
READS_AS_PROSE = re.compile(r"\b[A-Za-z]{2,} +[a-z]{2,}\b|\d ?%")
_STRING = re.compile(r""""((?:\\.|[^"\\\n]++)*)"|'((?:\\.|[^'\\\n]++)*)'|`((?:\\.|[^`\\]++)*)`""")
_CSS_CONTENT = re.compile(r"\bcontent\s*:([^;}]*)")
_LENGTH = r"[\d.]+(?:pt|e[mx]|[cm]m|in|fr)\b"
_TYPST_CODE = re.compile(
    rf"^\s*#(?:set|show|import)\b.*|<[\w:.-]+>|{_LENGTH}|\b(?:luma|rgb|image)\([^)]*\)"
    r"|\b(?:columns|rows|colspan|rowspan|width|height|level|depth|weight): *[\d.]+%?"
    r'|\bnumbering: *"[(\[]?1(?:[.a-z]|\.1)*[)\]]?"',  # before 1.9, Quarto numbers equations so
    re.M,
)
_ARGUMENT = r"(?:\{(?:[^{}]|\{[^{}]*\})*\}|\[[^\]]*\])"
_LATEX_CODE = re.compile(
    r"(?<!\\)%[^\n]*"  # a comment
    r"|\\begin\{(tikzpicture|lstlisting|minted|CCSXML)\}.*?\\end\{\1\}"
    r"|\\(?:[a-z]*ref|label|[a-z]*cite[a-z]*|url|input|include\w*|usepackage|begin|end|cline|rule"
    r"|cmidrule|ccsdesc|fontsize|linespread|(?:define|row|cell)?color|(?:set|addto)(?:length|counter)"
    rf"|\w*setup|\w+set)(?![A-Za-z])\*?(?:\(\w+\))?{_ARGUMENT}*"
    rf"|\\(?:multicolumn|multirow|textcolor|scalebox|rotatebox){_ARGUMENT}"
    rf"|\\renewcommand\{{?\\\w+stretch\}}?{_ARGUMENT}"
    rf"|(?<=[A-Za-z}}])\[\d\]|#\d|\\[A-Za-z]+ *= *[\d.]+|{_LENGTH}"
    r"|[\d.]+\\[a-z]+(?:width|height|skip)",
    re.S,
)
_LATEX_MATHS = re.compile(
    r"(?<!\\)(?:\$\$?(.+?)(?<!\\)\$\$?|\\[(\[](.+?)\\[)\]]"
    r"|\\begin\{(?P<name>(?:equation|align|eqnarray|gather|multline)\*?)\}(.+?)\\end\{(?P=name)\})",
    re.S,
)


def is_exempt(classes: list[str]) -> bool:
    """Return whether an element with these classes is left unchecked."""
    return not EXEMPT_CLASSES.isdisjoint(classes)


def shown_attributes(pairs: list[Any]) -> Iterator[str]:
    """Yield, each on a line of its own, the values of those attributes that a reader may see."""
    return (f"\n{value}\n" for name, value in pairs if value and SHOWN_ATTRIBUTES.fullmatch(name))


def _sentences_in_script(script: str) -> Iterator[str]:
    """Yield the script's string literals that read as words or as a percentage."""
    for match in _STRING.finditer(script):
        typed = re.sub(r"\$\{.*?\}", EXEMPT, match[match.lastindex or 0])
        if READS_AS_PROSE.search(typed):
            yield f"\n{typed}\n"


def sentences_in_style(style: str) -> Iterator[str]:
    """Yield the words that a style sheet inserts into the page."""
    for content in _CSS_CONTENT.findall(style):
        yield from _sentences_in_script(content)


class _Html(HTMLParser):
    """Collects in ``words`` the text of raw HTML, and what its scripts and styles would show."""

    def __init__(self, html: str, paper: Path) -> None:
        super().__init__()
        self.words: list[str] = []
        self._paper, self._last_tag, self._exempt_until = paper, "", ""
        self.feed(html)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes, self._last_tag = dict(attrs), tag
        if is_exempt((attributes.get("class") or "").split()):
            self._exempt_until = self._exempt_until or tag
        self.words += shown_attributes(attrs)
        file = self._paper / (attributes.get("src") or "")
        if tag == "script" and file.is_file():
            self.words += _sentences_in_script(read_text(file))

    def handle_endtag(self, tag: str) -> None:
        self._last_tag = ""
        if tag == self._exempt_until:
            self._exempt_until = ""

    def handle_data(self, data: str) -> None:
        if self._last_tag == "script":
            self.words += _sentences_in_script(data)
        elif self._last_tag == "style":
            self.words += sentences_in_style(data)
        else:
            self.words.append(EXEMPT if self._exempt_until else data)


def _latex(code: str) -> str:
    text = _LATEX_MATHS.sub(
        lambda formula: stated(formula[formula.lastindex or 0]).replace("%", "\\%"), code
    )
    text = _LATEX_CODE.sub(EXEMPT, text).replace("\\%", "%").replace("~", " ")
    return re.sub(r"\\[A-Za-z@]+|[\\{}]", " ", text)


def shown(format: str, code: str, paper: Path) -> str:
    """Return the words that a piece of raw markup shows.

    Args:
        format: Pandoc's name for the markup, such as "html" or "latex".
        code: The markup.
        paper: The paper's folder, where the scripts of a page are found.
    """
    if format.startswith("html") or format in ("openxml", "opendocument", "jats"):
        return "".join(_Html(code, paper).words)
    if format in ("tex", "latex"):
        return _latex(code)
    return _TYPST_CODE.sub(EXEMPT, code) if format == "typst" else code
