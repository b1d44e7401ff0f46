import os
import re
import shutil

import pytest

from mazeclaims.audit.citing.prose import check_prose
from mazeclaims.errors import InputError

QUARTO = os.environ.get("QUARTO") or shutil.which("quarto")
pytestmark = pytest.mark.skipif(not QUARTO, reason="needs Quarto, which `nox -s tests` installs")


@pytest.mark.parametrize(
    ("typed", "quoted"),
    [
        ("88%", "88%"),
        ("97.3", "97.3"),
        (r"$89.6\%$", "89.6%"),
        (r"79\%", "79%"),
        ("1,792 of 2,000", "1,792"),
        (".83", ".83"),
        ("**99**%", "99%"),
        ("a 37-point gap", "37"),
        ("99 per cent", "99"),
        ("ninety per cent", "per cent"),
        ("`0.31`", "0.31"),
        ("<b>12</b>", "12"),
        ("![It gets 12.](a.svg)", "12"),
    ],
)
def test_a_number_typed_by_hand_is_refused_and_quoted_whole(typed, quoted):
    with pytest.raises(InputError, match=f"^'{re.escape(quoted)}' looks like a result"):
        check_prose(f"It gets {typed} right.")


@pytest.mark.parametrize(
    "sentence",
    [
        "It does not replicate{{< given junction.prim replicated >}}.",
        "The result\nreplicates. See {{< verdict junction.prim >}}.",
        "It has no effect, at {{< claim junction.prim >}}.",
    ],
)
def test_a_verdict_typed_by_hand_is_refused(sentence):
    with pytest.raises(InputError, match="rests on no verdict"):
        check_prose(sentence)


def test_constants_grids_cells_and_checked_sentences_pass():
    allowed = "On 5x5 grids, (1,2) is above chance{{< given a.b holds >}}, or [50%]{.design}."
    check_prose(allowed)
    with pytest.raises(InputError):
        check_prose(allowed.replace("{.design}", ""))
