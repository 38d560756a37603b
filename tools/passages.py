"""Cut a page of the built site into the passages that a search can lead to."""

import re
from dataclasses import dataclass

from bs4 import BeautifulSoup, Tag
from pylatexenc.latex2text import LatexNodes2Text

# What makes no sense as a snippet: code, and the figures that it printed.
UNREADABLE = (
    "script, style, template, summary, .headerlink, .viewcode-link, .toctree-wrapper, "
    ".cell_input, .cell_output :is(pre, svg, table.dataframe, table[id^=T_]), .duple-figure"
)
BLOCKS = "p, li, tr, dt, dd, pre, div, caption"


@dataclass(frozen=True)
class Passage:
    """A section less its subsections, a term of the glossary, or an entry of the reference."""

    anchor: str
    title: str
    text: str
    links: list[str]
    """The addresses that it links to, as its page writes them."""


def find_passages(page: str) -> list[Passage]:
    """The passages of a page, in order. The first is the page's own opening, under its title."""
    article = BeautifulSoup(page, "html.parser").select("article.bd-article")[0]
    for element in article.select(UNREADABLE):
        element.extract()
    for equation in article.select("div.math"):
        equation.string = "[equation]"
    for formula in article.select("span.math"):
        formula.string = LatexNodes2Text().latex_to_text(formula.get_text()).replace("^⊤", "ᵀ")
    for cell in article.select("td, th"):
        cell.append(" · " if cell.find_next_sibling() else " |")
    for block in article.select(BLOCKS):
        block.append(" ")
    # From the end, so that each passage has left its parent by the time that the parent is read.
    passages = [_cut_out(start) for start in reversed(article.select("section[id], dt[id]"))]
    return passages[::-1]


def _cut_out(start: Tag) -> Passage:
    if start.name == "section":
        heading, body = start.select("h1, h2, h3, h4, h5, h6")[0].extract(), start
    else:  # a term or a signature, with its description beside it
        heading = start.select_one(".sig-name") or start
        body = start.find_next_sibling("dd") or Tag(name="dd")
    title = _words(heading)
    if "sig" in start.get_attribute_list("class"):  # Training.patience, and not just patience
        title = ".".join([*re.findall(r"(?<=\.)[A-Z]\w*(?=\.)", str(start["id"])), title])
    links = [str(link["href"]) for link in body.select("a[href]")]
    passage = Passage(str(start["id"]), title, _words(body), links)
    start.extract()
    body.extract()
    return passage


def _words(element: Tag) -> str:
    return " ".join(element.get_text().split())
