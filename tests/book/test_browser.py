"""The built book in Chromium. BOOK_HTML names another build than _build/html."""

import inspect
import os
from pathlib import Path

import pytest
from matplotlib.image import imsave

from tests.book.browser_checks import find_problems, serve, visit
from tests.book.small_books import copy_settings_and_styles
from tests.book.source_links import INDEX, source_links
from tools import ROOT
from tools.build_book import build_html, prepare_sources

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

SOUND = r"""
Inline $\boldsymbol{\mu}_u$, $\operatorname{LONG}$, a [link](#sound), ![A dot](dot.png), and

$$\begin{pmatrix} 1 \\ 2 \end{pmatrix} = \operatorname{LONG} \tag{7}$$

<details>
<summary>A fold</summary>

With **Markdown** and $x^2$.

</details>

## A section

| A wide table |
|---|
| `LONG` |

```python
FULL
```
""".replace("LONG", "x" * 120).replace("FULL", "x" * 100)

# A page for each fault, and all that the checks should say of it. The outside address is on
# loopback, and the request is refused before it is sent.
FAULTS = {
    "outside": ('<script src="http://127.0.0.1:9/cdn.js"></script>', {"outside request"}),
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


def test_the_index_leads_to_each_equations_source_without_a_server(browser):
    from playwright.sync_api import expect  # a machine that only trains has no Playwright

    expected = list(source_links(INDEX.read_text("utf-8")))
    with browser.new_context(offline=True) as context:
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


def test_wide_math_and_tables_fit_a_phone(browser, faulty_book):
    assert find_problems(browser, faulty_book, "book/sound.html") == {}


def test_a_full_line_of_code_fits_a_laptop(browser, faulty_book):
    beside_scroll_bar = {"width": 1280 - 15, "height": 800}
    with visit(browser, faulty_book, "book/sound.html", viewport=beside_scroll_bar) as (page, _):
        assert page.locator(".bd-sidebar-secondary").is_visible()
        assert page.locator("pre").evaluate("(pre) => pre.scrollWidth - pre.clientWidth") == 0


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_playground_responds_by_keyboard(browser, book, scheme):
    path = "notebooks/19_playground.html"
    with visit(browser, book, path, color_scheme=scheme) as (page, faults):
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
