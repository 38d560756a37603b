"""List what a reader of the built book would find cut off, with every fold open.

An equation must fit a phone, and a table must fit a laptop.
"""

import argparse
import sys

from playwright.sync_api import Page, ViewportSize

from tools import ROOT
from tools.browser import chromium, wait_for_math
from tools.command import add_build_dir, reported
from tools.errors import BuildError
from tools.staging import find_pages

PHONE: ViewportSize = {"width": 390, "height": 800}
# A window of 1,280 px, less the scroll bar that a headless browser does not draw.
LAPTOP: ViewportSize = {"width": 1280 - 15, "height": 800}

# An element is cut off if it runs past the edge of the nearest box that scrolls or hides what
# overflows, or else past that of the article. MathJax keeps each formula's TeX, to find it by.
TOO_WIDE = r"""(selector) => {
  const formulas = [...(window.MathJax?.startup?.document?.math ?? [])];
  const words = (element) =>
    formulas.find((formula) => formula.typesetRoot === element)?.math ?? element.innerText;
  const right = (element) => element.getBoundingClientRect().right;
  const excess = (element) => {
    let box = element.parentElement;
    while (!box.matches("article") && getComputedStyle(box).overflowX === "visible") {
      box = box.parentElement;
    }
    const parts = [element, ...element.querySelectorAll(":scope > :is(mjx-math, tbody)")];
    // A table may be its own scrolling box.
    const edge = Math.min(right(box), element.matches("table") ? right(element) : Infinity);
    return Math.round(Math.max(...parts.map(right)) - edge);
  };
  return [...document.querySelectorAll(`article :is(${selector})`)]
    .filter((element) => excess(element) > 1)
    .map((element) => {
      const start = words(element).replace(/\\begin\{split\}/, "").replace(/\s+/g, " ").trim();
      return `#${element.closest("section")?.id}, by ${excess(element)} px: ${start.slice(0, 70)}`;
    });
}"""
# Math in a table's cell scrolls with its table, which a phone is allowed to do.
CHECKS = {
    "clipped equation": (PHONE, "mjx-container:not(table *)"),
    "clipped table": (LAPTOP, "table"),
}


def find_clipping(page: Page) -> dict[str, list[str]]:
    """What is cut off on an open page, by kind. It opens the folds and changes the page's size."""
    page.eval_on_selector_all("details", "(folds) => folds.forEach((f) => (f.open = true))")
    found = {}
    for kind, (size, selector) in CHECKS.items():
        page.set_viewport_size(size)
        wait_for_math(page)
        found[kind] = page.evaluate(TOO_WIDE, selector)
    return {kind: places for kind, places in found.items() if places}


@reported
def main(argv: list[str] | None) -> str:
    """The command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", metavar="PAGE", help="only these, such as 03_bpr")
    add_build_dir(parser)
    args = parser.parse_args(argv)

    lines = []
    with chromium() as browser:
        page = browser.new_page(viewport=PHONE)
        for source in find_pages(ROOT, args.pages):
            path = args.build_dir / "html" / source.relative_to(ROOT).with_suffix(".html")
            if not path.is_file():
                raise BuildError(f"{path} is not built. Run `make book` first.")
            page.goto(path.as_uri(), timeout=0)
            for kind, places in find_clipping(page).items():
                lines += [f"{source.stem}: {kind} in {place}" for place in places]
    if lines:
        raise BuildError("\n".join(lines))
    return "Nothing is cut off."


if __name__ == "__main__":
    sys.exit(main())
