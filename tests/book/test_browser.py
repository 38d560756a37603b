"""The built book in a browser. BOOK_HTML names another build than _build/html."""

import inspect
import os
import re
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.image import imsave

from tests.book.browser_checks import find_problems, serve, visit
from tests.book.small_books import copy_settings_and_styles
from tests.book.source_links import INDEX, source_links
from tools import ROOT
from tools.build_book import build_html, prepare_sources
from tools.clipping import LAPTOP

pytestmark = pytest.mark.browser

HTML = Path(os.environ.get("BOOK_HTML", ROOT / "_build" / "html"))
PAGES = sorted(
    path.relative_to(HTML).as_posix()
    for pattern in (
        *("book/**/*.html", "notebooks/*.html", "_modules/**/*.html"),
        *("search.html", "genindex.html"),
    )
    for path in HTML.glob(pattern)
)
FROM_DISK = f"{HTML.resolve().as_uri()}/"
TAUGHT = {
    "Woodbury": ["04_general_preference.html#first-repair-give-the-covariance-a-floor"],
    "early stopping": ["03_bpr.html#training-with-the-library", "06_training.html#a-real-run"],
}

SOUND = r"""
Inline $\boldsymbol{\mu}_u$, a [link](#sound), ![A dot](dot.png), NDCG@10, and

$$\begin{pmatrix} 1 \\ 2 \end{pmatrix} = x \tag{7}$$

<details>
<summary>A fold</summary>

With **Markdown** and $x^2$.

</details>

## A section

| A table that fits a laptop, and scrolls on a phone |
|---|
| `HALF` |

| Topic | First | Second |
|---|---|---|
| `HALF` | A sentence that is long enough to make this a table of prose, and not of numbers | B |

```python
FULL
```
""".replace("HALF", "x" * 50).replace("FULL", "x" * 100)

LONG_SUM = "x + " * 20 + "x"
WIDE_TABLE = "| Name " + "| Figure " * 20 + "|\n" + "|---" * 21 + "|\n| BPR " + "| 0.5 " * 20 + "|"
WIDE_FRAME = pd.DataFrame(
    0.123456, pd.MultiIndex.from_product([["a", "b"], ["c", "d"]]), range(20)
).to_html()
GROUPED = (
    '<table><tr><th colspan="21" style="text-align: left"><b>Films</b></th></tr><tr><th>BPR</th>'
)
GROUPED += "<td>0.123456</td>" * 20 + "</tr></table>"
OUTPUT = '<div class="cell_output"><div class="output text_html">{}</div></div>'
FOLD = "<details>\n<summary>A fold</summary>\n\n{}\n\n</details>"

# The test's own server under another name counts as outside, and is refused before it is asked.
OUTSIDE = "new Image().src = `//localhost:${location.port}/pixel.png`"

# A page for each fault, and all that the checks should say of it.
FAULTS = {
    "outside": (f"<script>{OUTSIDE}</script>", {"outside request"}),
    "script": ('<script src="gone.js"></script>', {"missing file"}),
    "error": ("<script>nothing()</script>", {"script error"}),
    "disk": ('<a href="file:///notes.html">notes</a>', {"broken link"}),
    "drawing": ('<div class="cell_output"><svg width="9"></svg></div>', {"no alt text"}),
    "macro": (r"$\nosuchmacro$", {"untypeset math"}),
    "no_mathjax": (r'<span class="math">\(x\)</span>', {"untypeset math"}),
    "raw_math": ("<details><summary>$x^2$</summary></details>", {"untypeset math"}),
    "link": ('<a href="gone.html">gone</a>', {"broken link"}),
    "anchor": ('<a href="sound.html#gone">gone</a>', {"broken link"}),
    "image": ('<img src="gone.png" alt="Gone">', {"broken image", "missing file"}),
    "alt": ("![](dot.png)", {"no alt text"}),
    "wide": ('<div style="width: 600px">wide</div>', {"sideways scroll"}),
    "mail": ('<a href="mailto:NDCG@10">NDCG@10</a>', {"mail link"}),
    "equation": (f"$${LONG_SUM}$$", {"clipped equation"}),
    "numbered": (rf"$${LONG_SUM} \tag{{7}}$$", {"clipped equation"}),
    "inline": (rf"So $\operatorname{{{'x' * 120}}}$.", {"clipped equation"}),
    "folded_equation": (FOLD.format(f"$${LONG_SUM}$$"), {"clipped equation"}),
    "table": (WIDE_TABLE, {"clipped table"}),
    "frame": (OUTPUT.format(WIDE_FRAME), {"clipped table"}),
    "grouped": (OUTPUT.format(GROUPED), {"clipped table"}),
    "folded_table": (FOLD.format(WIDE_TABLE), {"clipped table"}),
}


@pytest.fixture(scope="module")
def book():
    assert PAGES, f"{HTML} has no pages; run `make book`."
    with serve(HTML) as site:
        yield site


@pytest.fixture(scope="module")
def faulty_book(tmp_path_factory):
    """The sound page and the faulty ones, built with the book's own settings and styles."""
    root = tmp_path_factory.mktemp("faulty")
    copy_settings_and_styles(root)
    imsave(root / "book" / "dot.png", [[0.0]])
    (root / "book" / "sound.md").write_text(f"# Sound\n{SOUND}")
    for name, (text, _) in FAULTS.items():
        (root / "book" / f"{name}.md").write_text(f"# A fault\n\n{text}\n")
    chapters = "".join(f"- file: book/{name}\n" for name in FAULTS)
    (root / "_toc.yml").write_text(f"format: jb-book\nroot: book/sound\nchapters:\n{chapters}")
    prepare_sources(root, root / "_build", [], {})
    build_html(root / "_build")
    with serve(root / "_build" / "html") as site:
        yield site


@pytest.mark.parametrize("path", PAGES)
def test_page(browser, book, path):
    assert find_problems(browser, book, path) == {}


def test_the_root_leads_to_the_front_page(browser, book):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(book)
        page.wait_for_url(book + "book/index.html")
        assert page.locator("article h1").count() == 1


def test_the_front_page_opens_with_a_figure_that_responds(browser):
    with visit(browser, FROM_DISK, "book/index.html", viewport=LAPTOP) as (page, faults):
        plane, before = page.locator("#plane").bounding_box(), page.inner_text("#ranking")
        assert plane["y"] + plane["height"] < LAPTOP["height"]
        page.get_by_role("button", name="One or the other").press("Enter")
        assert page.inner_text("#ranking") not in ("", before)
    assert not any(faults.values())


@pytest.mark.parametrize("served", [True, False], ids=["server", "disk"])
def test_a_search_leads_to_the_sections_that_teach_a_term(browser, book, served):
    site = book if served else FROM_DISK
    with visit(browser, site, "book/notation.html") as (page, faults):
        page.keyboard.press("Control+k")
        page.keyboard.type("Woodbury\n")
        page.wait_for_url("**/search.html?q=Woodbury")
        for query, sections in TAUGHT.items():
            page.fill(".bd-search-container input", query)
            page.wait_for_selector(f"#search-status:has-text('{query}')")
            found = page.eval_on_selector_all("#search-passages a", "(a) => a.map((a) => a.href)")
            assert {f"{site}notebooks/{section}" for section in sections} <= set(found[:4])
            snippets = page.inner_text("#search-passages")
            assert query.lower() in snippets.lower()
            assert not re.search(r"\.ipynb|\\[a-z(]|\$", snippets)

        page.click(f"#search-passages a[href$='{sections[0]}']")
        assert "patience" in page.inner_text("section:target")
        page.goto(f"{site}search.html?q=zebra")
        page.wait_for_selector("#search-status:has-text('No passages')")
    assert not any(faults.values())


def test_the_index_leads_to_each_equations_source_without_a_server(browser):
    from playwright.sync_api import expect  # a machine that only trains has no Playwright

    expected = list(source_links(INDEX.read_text("utf-8")))
    # With smooth scrolling, a jump can be lost in what remains of the one before.
    with browser.new_context(offline=True, reduced_motion="reduce") as context:
        page = context.new_page()
        page.goto((HTML.resolve() / "book" / "paper_index.html").as_uri())
        links = page.locator("td a[href*='_modules']")
        assert links.all_inner_texts() == [words for words, _ in expected] != []
        addresses = links.evaluate_all("(links) => links.map((a) => a.href)")
        for address, (words, function) in zip(addresses, expected, strict=True):
            page.goto(address)
            marked = page.locator(".viewcode-block:target")
            assert words == function.__qualname__
            shown = marked.text_content().replace("[docs]", "")
            assert shown.split() == inspect.getsource(function).split()
            name = marked.locator(".nf, .nc").first  # the colours of a function's or a class's name
            assert name.inner_text() == function.__name__
            expect(name).to_be_in_viewport()


def test_a_sound_page_passes(browser, faulty_book):
    assert find_problems(browser, faulty_book, "book/sound.html") == {}


def test_a_full_line_of_code_fits_a_laptop(browser, faulty_book):
    with visit(browser, faulty_book, "book/sound.html", viewport=LAPTOP) as (page, _):
        assert page.locator(".bd-sidebar-secondary").is_visible()
        assert page.locator("pre").evaluate("(pre) => pre.scrollWidth - pre.clientWidth") == 0


@pytest.mark.parametrize("name", ["equation", "folded_equation", "table", "frame"])
def test_what_must_scroll_says_so(browser, faulty_book, name):
    cue = "(box) => getComputedStyle(box, '::after').content"
    with visit(browser, faulty_book, f"book/{name}.html") as (page, _):
        page.eval_on_selector_all("details", "(folds) => folds.forEach((f) => (f.open = true))")
        box = page.wait_for_selector("[data-more=right]")
        assert "Scroll sideways" in box.evaluate(cue)
        box.evaluate("(box) => (box.scrollLeft = box.scrollWidth)")
        assert "Scroll back" in page.wait_for_selector("[data-more=left]").evaluate(cue)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("table", ["BPR"]), ("frame", list("acdbcd")), ("grouped", ["Films", "BPR"])],
)
def test_row_names_stay_while_a_table_scrolls(browser, faulty_book, name, expected):
    places = "(cells) => cells.map((c) => [c.innerText, Math.round(c.getBoundingClientRect().x)])"
    with visit(browser, faulty_book, f"book/{name}.html") as (page, _):
        box, cells = page.wait_for_selector("[data-more]"), page.locator("tbody :is(th, td, b)")
        before = cells.evaluate_all(places)
        box.evaluate("(box) => (box.scrollLeft = 200)")
        after = cells.evaluate_all(places)
    stayed = [text for (text, x), (_, now) in zip(before, after, strict=True) if abs(now - x) <= 2]
    assert stayed == expected


def test_a_table_of_prose_becomes_a_list_on_a_phone_only(browser, faulty_book):
    with visit(browser, faulty_book, "book/sound.html") as (page, _):
        page.wait_for_selector("table.stacked")
        assert page.inner_text("table.stacked td[data-column=Second]") == "B"
        assert page.locator("table.stacked").count() == 1
        page.set_viewport_size(LAPTOP)
        page.wait_for_selector("table.stacked", state="detached")


def test_the_dark_theme_prints_as_the_light_one(browser, faulty_book):
    ink = "getComputedStyle(document.querySelector('article p')).color"
    with visit(browser, faulty_book, "book/sound.html", theme="light") as (page, _):
        black = page.evaluate(ink)
    with visit(browser, faulty_book, "book/sound.html", theme="dark") as (page, _):
        pale = page.evaluate(ink)
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert page.evaluate(ink) == black != pale
        page.evaluate("dispatchEvent(new Event('afterprint'))")
        assert page.evaluate(ink) == pale


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_playground_responds_by_keyboard(browser, book, scheme):
    path = "notebooks/19_playground.html"
    with visit(browser, book, path, theme=scheme) as (page, faults):
        for control, key, shown in [
            ("#angle", "Home", "#ranking"),
            ("#user", "ArrowDown", "#history"),
            ("#size", "End", "#profile"),
            ("#metric", "ArrowDown", "#rows"),
        ]:
            before = page.inner_text(shown)
            page.press(control, key)
            assert page.inner_text(shown) not in ("", before), control
        assert page.get_by_text("In JupyterLab, a slider here").count() == 3
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert not any(faults.values())


@pytest.mark.parametrize("fault", FAULTS)
def test_the_checks_see_a_fault(browser, faulty_book, fault):
    assert set(find_problems(browser, faulty_book, f"book/{fault}.html")) == FAULTS[fault][1]
