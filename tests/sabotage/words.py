"""Faults in what the paper prints, with a ledger that is right."""

from scratch import CODE, fault, refusal

PRINTING, SPECIMEN = f"{CODE}/audit/citing/text.py", "tests/citing/test_specimen.py"
TYPED = "'89.6%' looks like a result typed by hand"


@fault
def first_seed_printed_for_the_mean(copy):
    old, new = "reading.values[self.key].mean", "reading.seeds[0].values[self.key]"
    copy.replace(PRINTING, old, new)
    return copy.a_test_fails(SPECIMEN, "test_")


@fault
def end_of_an_interval_printed_for_the_value(copy):
    copy.replace(PRINTING, "(record.value, unit)", "(record.high, unit)")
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
