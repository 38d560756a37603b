"""Print the built book to a PDF with Chromium. MathJax sets the math, so no TeX is needed."""

import argparse
import sys
import tempfile
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote

from playwright.sync_api import Browser, Page
from pypdf import PdfReader

from tools.binding import bind
from tools.browser import chromium, wait_for_math
from tools.command import add_build_dir, reported
from tools.errors import BuildError

MARGIN_BOXES_SINCE = 131  # the Chromium that first printed page numbers from CSS

# Paper does not scroll, so what is wider than the column is made smaller.
SHRINK = """() => {
  const wide = [...document.querySelectorAll("article div.math, article table")]
    .map((element) => [element, element.parentElement.clientWidth / element.scrollWidth])
    .filter(([, share]) => share < 1);
  for (const [element, share] of wide) element.style.zoom = 0.98 * share;
}"""
FAULTS = """() => [
  ...[...document.images].filter((image) => !image.naturalWidth).map((image) => image.src),
  ...[...document.querySelectorAll(".math")]
    .filter((math) => !math.querySelector("mjx-container") || math.querySelector("mjx-merror"))
    .map((math) => math.textContent),
]"""
NUMBER = """(entries, pages) => entries.forEach((entry) => {
  entry.querySelector(".page").textContent = pages[decodeURIComponent(entry.hash.slice(1))];
})"""


def print_book(browser: Browser, document: str) -> bytes:
    """Print twice: the first time tells on which page each entry of the contents falls."""
    if int(browser.version.split(".")[0]) < MARGIN_BOXES_SINCE:
        raise BuildError(f"Page numbers need Chromium {MARGIN_BOXES_SINCE} or later.")
    with tempfile.TemporaryDirectory() as folder, browser.new_context(offline=True) as context:
        path = Path(folder) / "book.html"
        path.write_text(document, "utf-8")
        page = context.new_page()
        page.emulate_media(media="print")
        page.goto(path.as_uri(), timeout=0)
        wait_for_math(page)
        if faults := page.evaluate(FAULTS):
            raise BuildError("\n".join(["These images or formulas would not print:", *faults]))
        page.evaluate(SHRINK)
        page.eval_on_selector_all(".contents a", NUMBER, _pages_of_anchors(page))
        return page.pdf(prefer_css_page_size=True, print_background=True, tagged=True, outline=True)


def _pages_of_anchors(page: Page) -> dict[str, int]:
    draft = PdfReader(BytesIO(page.pdf(prefer_css_page_size=True)))
    return {
        unquote(name.lstrip("/")): number + 1
        for name, place in draft.named_destinations.items()
        if (number := draft.get_destination_page_number(place)) is not None
    }


@reported
def main(argv: list[str] | None) -> str:
    """The command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", metavar="PAGE", help="print only these, such as 03_bpr")
    add_build_dir(parser)
    args = parser.parse_args(argv)

    document, out = bind(args.build_dir, args.pages), args.build_dir / "duple-lite.pdf"
    with chromium() as browser:
        out.write_bytes(print_book(browser, document))
    return f"The book is at {out}: {len(PdfReader(out).pages)} pages."


if __name__ == "__main__":
    sys.exit(main())
