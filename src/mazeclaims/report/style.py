"""One look for every picture."""

import io
from base64 import b64encode
from collections.abc import Callable
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure

# Okabe and Ito's colours. Shapes differ too, for print.
OURS, SOURCE, CONTROL, LIGHT = "#0072B2", "#D55E00", "#000000", "#56B4E9"
CHAIN = "#F0E442"
SERIES = (
    (OURS, "o"),
    (SOURCE, "s"),
    ("#009E73", "^"),
    ("#CC79A7", "v"),
    ("#E69F00", "D"),
    (CONTROL, "x"),
)
WIDTH = 6.3  # inches: the paper's text
_SETTINGS: dict[Any, Any] = {
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    "legend.columnspacing": 1.2,
    "svg.hashsalt": "mazeclaims",  # the same values give the same file
}


def rendered(draw: Callable[[], Figure], kind: str = "svg") -> bytes:
    content = io.BytesIO()
    with mpl.rc_context(_SETTINGS):
        draw().savefig(
            content, format=kind, dpi=200, metadata={"Date": None} if kind == "svg" else None
        )
    return content.getvalue()


def as_image(svg: bytes, description: str) -> str:
    """An HTML element that needs no other file. The description must be escaped already."""
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{b64encode(svg).decode()}">'
