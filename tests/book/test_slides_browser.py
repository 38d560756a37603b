"""The decks in Chromium: those of the built book, which BOOK_HTML can name, and small ones."""

import os
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from duple_lite import plots
from duple_lite.interactive.figure_slider import figure_slider
from duple_lite.interactive.quizzes import read_question
from tests.book.slide_checks import find_problems, opened
from tools import ROOT
from tools.decks import lectures, write_decks

pytestmark = pytest.mark.browser

DECKS = Path(os.environ.get("BOOK_HTML", ROOT / "_build" / "html")) / "slides"
FOLD = "<details><summary>Answer</summary>\n\n{}\n\n</details>"


def slide(text):
    return new_markdown_cell(text, metadata={"slideshow": {"slide_type": "slide"}})


def quiz(reason="Because."):
    option = "<details>\n<summary>{}</summary>\n\n> **{}.** {}\n\n</details>"
    options = [option.format("A. One", "No", reason), option.format("B. Two", "Right", "It is.")]
    return slide(read_question("\n\n".join(["**Question 1.** Which?", *options])).for_page())


def figure(height=3, points=10, moves=False, caption="A caption."):
    def draw(slope):
        with plt.rc_context({"figure.hooks": ["tools.type_size:record"], "font.size": points}):
            plt.subplots(figsize=plots.size(height))[1].plot([0, slope])
        return caption

    slider = figure_slider(draw, "Slope", [1, 2, 3], start=2, alt="A line")
    data, about = slider._repr_mimebundle_()
    data = data if moves else {"image/png": data["image/png"]}
    text = "## A line\n\n{{ output }}\n\nIt rises.\n\nIt is straight."
    metadata = {"slideshow": {"slide_type": "slide", "text": text}}
    return new_code_cell(
        outputs=[new_output("display_data", data, metadata=about)], metadata=metadata
    )


def deck(folder, *cells):
    nbformat.write(new_notebook(cells=list(cells)), folder / "deck.ipynb")
    write_decks(folder, folder)
    return folder / "deck.html"


def place(page):
    return page.evaluate("Reveal.getIndices().h")


@pytest.mark.parametrize("name", [path.stem for path in lectures(ROOT / "notebooks")])
def test_deck(browser, name):
    assert find_problems(browser, DECKS / f"{name}.html") == {}


def test_a_click_goes_on_and_a_link_leads_back(browser, tmp_path):
    cells = map(slide, ["# One", "[A link](http://127.0.0.1:9/)", FOLD.format("Yes"), "Four"])
    with opened(browser, deck(tmp_path, *cells)) as (page, _):
        page.mouse.click(900, 600)
        assert place(page) == 1
        link = page.get_by_role("link", name="A link")
        link.evaluate("(link) => (link.onclick = () => !(window.followed = true))")  # and stays
        link.click()
        assert (place(page), page.evaluate("window.followed")) == (1, True)

        page.mouse.click(900, 600)
        assert not page.locator(".answer").is_visible()
        page.mouse.click(900, 620)
        page.locator(".answer").wait_for(state="visible")
        page.mouse.click(900, 600)
        assert place(page) == 3
        page.keyboard.down("Shift")
        page.mouse.click(900, 620)
        page.keyboard.up("Shift")
        assert place(page) == 2

        page.get_by_text("All lectures").click()
        page.wait_for_url("**/index.html")


def test_a_quiz_takes_its_own_clicks_and_holds_back_its_answer(browser, tmp_path):
    with opened(browser, deck(tmp_path, quiz(), slide("Next"))) as (page, _):
        wrong, right = page.locator(".sheet .option > p").all()
        assert (wrong.is_visible(), right.is_visible()) == (False, False)
        page.locator("summary").first.click()
        assert (wrong.is_visible(), right.is_visible(), place(page)) == (True, False, 0)
        page.keyboard.press("Space")
        assert (wrong.is_visible(), right.is_visible(), place(page)) == (False, True, 0)
        page.keyboard.press("Space")
        assert place(page) == 1


def test_a_slider_takes_its_own_clicks_drags_and_arrow_keys(browser, tmp_path):
    with opened(browser, deck(tmp_path, figure(moves=True), slide("Next"))) as (page, _):
        picture, value = page.locator(".picture img"), page.locator("output")
        before, track = picture.get_attribute("src"), page.locator("input[type=range]")
        track.hover()
        page.mouse.down()
        page.mouse.move(2, 600)
        page.mouse.up()
        assert (value.inner_text(), place(page)) == ("1", 0)
        assert picture.get_attribute("src") != before
        page.keyboard.press("ArrowRight")
        assert (value.inner_text(), place(page)) == ("2", 0)
        page.keyboard.press("PageDown")
        assert (value.text_content(), place(page)) == ("2", 1)


def test_a_tall_figure_has_its_words_beside_it_and_can_be_read(browser, tmp_path):
    path = deck(tmp_path, figure(height=5), figure(height=2), figure(moves=True), quiz())
    assert find_problems(browser, path) == {}
    with opened(browser, path) as (page, _):
        page.keyboard.press("Space")
        beside = "(sheets) => sheets.map((sheet) => sheet.matches('.beside'))"
        assert page.eval_on_selector_all(".sheet", beside)[:2] == [True, False]


# The outside address is on loopback, and the browser is offline.
FAULTS = {
    "outside": (slide, '<script src="http://127.0.0.1:9/cdn.js"></script>', "outside request"),
    "missing": (slide, '<script src="gone.js"></script>', "missing file"),
    "script": (slide, "<script>nothing()</script>", "script error"),
    "macro": (slide, r"$\nosuchmacro$", "untypeset math"),
    "tall": (slide, "A line\n\n" * 15, "overflow"),
    "wide": (slide, "$$\n" + "x + " * 40 + "x \\tag{1}\n$$", "overflow"),
    "answer": (slide, "A line\n\n" * 9 + FOLD.format("B\n\n" * 9), "overflow"),
    "reason": (quiz, "Words. " * 300, "overflow"),
    "caption": (lambda text: figure(moves=True, caption=text), "Words. " * 99, "overflow"),
    "small words": (slide, '<p style="font-size: 14px">Small</p>', "small type"),
    "small labels": (lambda points: figure(points=points), 6, "small type"),
    "shrunk figure": (figure, 12, "small type"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_the_checks_see_a_fault(browser, tmp_path, fault):
    make, value, kind = FAULTS[fault]
    assert list(find_problems(browser, deck(tmp_path, slide("# A fault"), make(value)))) == [kind]
