"""Faults in what the paper prints, with a ledger that is right."""

import os
import sys
from unittest.mock import patch

from scratch import CODE, fault, refusal

PRINTING, SPECIMEN = f"{CODE}/audit/citing/text.py", "tests/citing/test_specimen.py"
ROUNDING, NUMBERS = f"{CODE}/audit/citing/rounding.py", "tests/citing/test_printing.py"
TYPED = "'89.6%' looks like a result typed by hand"
# The environment stands for any input that changes a value and escapes the fingerprint.
PLAIN_CLAIM = '''"""Tosses of a coin."""

import os

from mazeclaims.audit.claiming import Finding, Verdict, claim
from mazeclaims.stats import exact, rate


@claim("coin", Verdict.HOLDS, ours=True)
def test_the_coin_is_bent():
    """It mostly shows heads."""
    heads = rate(([1] * 32 + [0] * 8) * int(os.environ.get("ROUNDS", 1)))
    return Finding({"heads": heads, "lost": exact(float("nan"))}, direction=[heads > 50])
'''


def control(outcome):
    """Stop unless a check passes before the fault is planted."""
    passed, printed = outcome
    if not passed:
        sys.exit(f"{printed}This check fails even without its fault.")


def start_a_plain_paper(copy):
    """Start a paper without models, and check that it renders."""
    copy.start_a_paper(PLAIN_CLAIM)
    text = "It shows {{< interval coin digits=3 >}} heads."
    (copy / "mine/paper/index.qmd").write_text(text, encoding="utf-8")
    control(copy.render("mine/paper"))


def a_test_notices(copy, file, name, planted):
    """Check that a test passes, plant the fault by a replacement, and run the test again."""
    control(copy.python("-m", "pytest", file, "-k", name))
    copy.replace(*planted)
    return copy.a_test_fails(file, name)


@fault
def first_seed_printed_for_the_mean(copy):
    old, new = "reading.values[self.key].mean", "reading.seeds[0].values[self.key]"
    copy.replace(PRINTING, old, new)
    return copy.a_test_fails(SPECIMEN, "test_")


@fault
def end_of_an_interval_printed_for_the_value(copy):
    copy.replace(PRINTING, "{write(record.value)}", "{write(record.high)}")
    return copy.a_test_fails(SPECIMEN, "test_")


@fault
def number_typed_into_the_playground(copy):
    copy.append("paper/playground/playground.html", "<p>It gets 89.6% right.</p>")
    return refusal(copy.render(), TYPED)


@fault
def number_typed_into_a_file_in_a_subfolder(copy):
    copy.start_a_paper()
    copy.append("mine/paper/parts/_more.qmd", r"It gets $89.6\%$ right.")
    copy.append("mine/paper/index.qmd", "{{< include parts/_more.qmd >}}")
    return refusal(copy.render("mine/paper"), TYPED)


@fault
def number_typed_into_a_variable(copy):
    copy.start_a_paper()
    copy.append("mine/paper/_variables.yml", "rate: 89.6%")
    copy.append("mine/paper/index.qmd", "It gets {{< var rate >}} right.")
    return refusal(copy.render("mine/paper"), TYPED)


@fault
def verb_that_contradicts_its_verdict(copy):
    copy.start_a_paper()
    copy.append("mine/paper/index.qmd", "It does not replicate{{< given order.backwards holds >}}.")
    return refusal(copy.render("mine/paper"), "'replicate' rests on no verdict")


@fault
def small_value_printed_as_zero(copy):
    planted = ROUNDING, "_decimals_for(spread, DIGITS_OF_A_SPREAD)", "2"
    return a_test_notices(copy, NUMBERS, "test_at_any_scale", planted)


@fault
def rate_with_exceptions_printed_as_all(copy):
    planted = ROUNDING, "if self.is_percentage and", "if False and"
    return a_test_notices(copy, NUMBERS, "test_one_exception", planted)


@fault
def seeds_mentioned_in_a_paper_without_models(copy):
    planted = PRINTING, "if claim.models and not", "if not"
    return a_test_notices(copy, "tests/audit/test_terminal.py", "test_a_plain_paper", planted)


@fault
def quartos_own_path_taken_for_prose(copy):
    file = f"{CODE}/audit/citing/guard/reading.py"
    planted = file, "in sources.texts.values()", "in [json.dumps(metadata)]"
    return a_test_notices(copy, "tests/citing/test_prose.py", "test_metadata_is_prose", planted)


@fault
def failed_init_leaves_its_files(copy):
    planted = f"{CODE}/cli/init.py", "undo.callback(_remove, missing)", "pass"
    return a_test_notices(copy, "tests/paper/test_init.py", "test_a_full_disk", planted)


@fault
def mistyped_option_of_a_shortcode(copy):
    start_a_plain_paper(copy)
    copy.replace("mine/paper/index.qmd", "digits=", "digit=")
    return refusal(copy.render("mine/paper"), "'interval' has no option 'digit'")


@fault
def interval_of_an_undefined_value(copy):
    start_a_plain_paper(copy)
    copy.replace("mine/paper/index.qmd", "coin", "coin/lost")
    return refusal(copy.render("mine/paper"), "coin/lost has no finite value")


@fault
def guard_left_out_of_the_settings(copy):
    start_a_plain_paper(copy)
    copy.replace("mine/paper/_quarto.yml", "- { at: post-render", "#")
    return refusal(copy.render("mine/paper"), "the paper would not be checked")


@fault
def old_output_beside_a_refused_render(copy):
    start_a_plain_paper(copy)
    copy.append("mine/paper/_build/index.docx", "It gets 96.0% right.")
    copy.append("mine/paper/index.qmd", "It gets 89.6% right.")
    is_refused = refusal(copy.render("mine/paper"), TYPED)
    left = list((copy / "mine/paper/_build").glob("index.*"))
    return is_refused and not left and "the render is refused, and its old outputs are removed"


@fault
def evidence_from_more_items_than_were_recorded(copy):
    copy.start_a_paper(PLAIN_CLAIM)
    evidence = "-m", "mazeclaims", "evidence", "--claims", "mine/claims", "coin"
    control(copy.python(*evidence))
    with patch.dict(os.environ, ROUNDS="2"):
        return refusal(copy.python(*evidence), r"(?s)it is now .*n = 80.*THEY\s+DIFFER")


@fault
def result_typed_into_a_formula(copy):
    start_a_plain_paper(copy)
    copy.append("mine/paper/index.qmd", r"In 2021 it had $p\le0.003$.")
    return refusal(copy.render("mine/paper"), r"index.qmd:\d+: '0.003' looks like a result")


@fault
def constant_that_the_code_sets_twice(copy):
    planted = f"{CODE}/audit/citing/constants.py", "if len(places) > 1:", "if False:"
    return a_test_notices(copy, "tests/citing/test_constants.py", "only_a_run", planted)
