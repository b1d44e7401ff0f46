"""The rendered paper in a real browser. Run by `nox -s browser`."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

PAPER = Path(__file__).parents[2] / "paper/_build/index.html"
STILL = PAPER.parents[1] / "playground/still.txt"


@pytest.fixture(scope="module", params=[1200, 360], ids=["desktop", "phone"])
def page(request, tmp_path_factory):
    alone = Path(shutil.copy(PAPER, tmp_path_factory.mktemp("alone"))).as_uri()
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert chromium, "Chromium is neither on PATH nor in $CHROMIUM"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        viewport = {"width": request.param, "height": 800}
        page = browser.new_page(viewport=viewport, offline=True, has_touch=request.param < 500)
        errors, requests = [], []
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.on("request", lambda sent: requests.append(sent.url))
        page.goto(alone)
        yield page
        browser.close()
    assert not errors
    assert {url for url in requests if not url.startswith("data:")} == {alone}


def test_no_link_is_dead_and_every_picture_loads(page):
    targets = page.eval_on_selector_all("a[href]", "all => all.map(a => a.getAttribute('href'))")
    ids = set(page.eval_on_selector_all("[id]", "all => all.map(element => '#' + element.id)"))
    assert len(targets) > 100
    assert set(targets) <= ids
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


def test_the_page_does_not_scroll_sideways(page):
    assert page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")


def test_the_page_is_small():
    assert PAPER.stat().st_size < 8_000_000


@pytest.mark.parametrize("gesture", ["focus", "hover"])
@pytest.mark.parametrize(
    "where",
    [
        'a.claim[href="#row-junction-prim-main-accuracy"]',
        "tr:has(#row-junction-prim-main-accuracy)",
    ],
)
def test_a_number_shows_its_evidence(page, where, gesture):
    number, tip = page.locator(where).first, "it => getComputedStyle(it, '::after').content"
    page.mouse.move(0, 0)
    number.blur()
    assert number.evaluate(tip) == "none"
    getattr(number, gesture)()
    for part in ("usually picks", "], n = 2,000; ", "Seeds: 99", "bfs: 100.0%", "-k junction.prim"):
        assert part in number.evaluate(tip)


def test_every_number_has_evidence(page):
    numbers = "a.claim, .walkthrough div:has(> meter)"
    tips = page.eval_on_selector_all(numbers, "all => all.map(a => a.dataset.tip)")
    assert len(tips) > 200
    assert all("noxfile.py -s claims" in tip for tip in tips)


def test_the_junction_steps_through_its_edits(page):
    shown = page.locator(".walkthrough .step:visible")
    assert "BFS, a 100.0%" in " ".join(shown.inner_text().split())
    page.click("label[for=edit-swap_chain]")
    assert "BFS, a 0.0%" in " ".join(shown.inner_text().split())
    page.keyboard.press("ArrowRight")
    assert "two cells renamed" in shown.inner_text()


@pytest.fixture
def models(page):
    """The playground, as the page first shows it."""
    page.reload()
    return page.locator(".playground")


def press(models, name):
    models.get_by_role("button", name=name, exact=True).click()


def square(models, *cells):
    return models.locator(f'.board [data-cells="{" ".join(map(str, cells))}"]').first


def pick(models, *cells):
    """With a finger on the phone, and with the mouse otherwise."""
    button = square(models, *cells)
    (button.tap if models.page.viewport_size["width"] < 500 else button.click)()


def state(models, expression):
    return models.page.evaluate(f"playground.{expression}")


def notice(models):
    return models.locator(".notice").inner_text()


def wall(models, is_open):
    button = models.locator(f".board [aria-pressed={json.dumps(is_open)}]").first
    return button.get_attribute("data-cells").split()


def test_logits_and_programs_agree_with_python(models):
    questions, answers = [], []

    def note():
        for n, answer in enumerate(state(models, "answers")):
            model = state(models, f"panels.map((p) => [p.model.name, p.model.program])[{n}]")
            questions.append([*model, state(models, "maze"), answer["path"]])
            answers.append(answer["steps"])

    for example in models.locator("[data-part=examples] button").all():
        example.click()
        note()
    press(models, "First figure")
    for is_open in (False, True, True):  # a list that is longer, then whole again, then has a gap
        pick(models, *wall(models, is_open))
        note()
    for edit in ("First figure", "Relabel the chain", "Shuffle all labels"):
        press(models, edit)
        note()

    command = [os.environ["PROJECT_PYTHON"], Path(__file__).with_name("reference_answers.py")]
    printed = subprocess.check_output(command, input=json.dumps(questions), text=True)
    assert len(answers) > 20
    for steps, expected in zip(answers, json.loads(printed), strict=True):
        for n, step in enumerate(steps):
            assert step["logits"] == pytest.approx(expected["logits"][n], abs=1e-3)
            assert step["scores"] == pytest.approx(expected["scores"][n], abs=1e-6)


def test_a_wall_closes_and_opens_and_the_page_says_what_is_odd(models):
    before, drawn = state(models, "answers"), models.locator(".board svg").first.inner_html()
    assert notice(models) == ""
    last_step = sorted(models.page.evaluate("shortestPath(playground.maze)")[-2:])
    pick(models, *last_step)
    assert "unlike any in training: the target is cut off" in notice(models)
    assert all(text.startswith("Wrong") for text in models.locator(".outcome").all_inner_texts())
    assert models.locator(".board svg").first.inner_html() != drawn
    pick(models, *last_step)
    assert notice(models) == ""
    pick(models, *wall(models, False))
    assert "it has a loop" in notice(models)
    for _ in range(3):
        press(models, "Undo")
    assert state(models, "answers") == before
    assert models.get_by_role("button", name="Undo").is_disabled()


def test_origin_and_target_move_and_never_meet(models):
    pick(models, 24)
    models.get_by_label("the origin S").check()
    pick(models, 0)
    assert state(models, "answers.map((a) => a.path[0])") == [0, 0]
    assert (state(models, "maze.origin"), state(models, "maze.target")) == (0, 24)
    pick(models, 24)
    assert (state(models, "maze.origin"), state(models, "maze.target")) == (24, 0)


def test_the_keyboard_alone_edits_the_maze(models):
    keyboard, was_open = models.page.keyboard, square(models, 1, 6).get_attribute("aria-pressed")
    models.locator("[type=range]").focus()
    for key in ("Tab", "ArrowRight", "ArrowRight", "ArrowDown", "Enter", "ArrowRight", "ArrowDown"):
        keyboard.press(key)
    assert square(models, 1, 6).get_attribute("aria-pressed") != was_open
    keyboard.press("Space")
    assert state(models, "maze.target") == 7


def test_relabelling_moves_the_route_and_shuffling_only_renames(models):
    route = "shortestPath(playground.maze)"
    before = models.page.evaluate(route)
    press(models, "Shuffle all labels")
    assert models.page.evaluate(route) == before
    warned = ["never saw shuffled" in text for text in models.locator(".outcome").all_inner_texts()]
    assert warned == [True, False]
    press(models, "Restore the labels")
    press(models, "Relabel the chain")
    assert models.page.evaluate(route) != before
    assert "listed twice" in notice(models)


def test_the_shading_spreads_with_the_layer(models):
    def shading():
        circles = models.locator(".board").last.locator(".cell > circle")
        return circles.evaluate_all("all => all.map((circle) => circle.getAttribute('style'))")

    models.locator("[type=range]").focus()
    models.page.keyboard.press("Home")
    first = shading()
    models.page.keyboard.press("End")
    assert models.locator("output").inner_text() == "7"
    assert shading() != first

    hops = dict(models.page.evaluate("[...hopsFrom(playground.maze, playground.maze.target)]"))
    errors = [
        sum(abs(read[cell] - hops[cell]) for cell in hops)
        for read in state(models, "answers[1].distances")
    ]
    assert errors[-2] < errors[3] < errors[0]


def test_the_still_in_the_pdf_shows_this_page(models):
    shown = " ".join(models.inner_text().split())
    assert shown == STILL.read_text(encoding="utf-8").strip(), "run `python3 noxfile.py -s still`"
