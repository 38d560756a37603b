"""Bind the pages of the built site into one HTML document, for printing."""

import re
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import urldefrag, urljoin

import yaml
from bs4 import BeautifulSoup, Tag

from tools.errors import BuildError
from tools.staging import toc_files

STYLES = ("pygments.css", "sphinx-design.min.css", "print.css", "quiz.css")
# The signs that link to an anchor or to the source, and code that the site folds away because only
# its picture matters.
LEFT_OUT = (
    ".headerlink, .viewcode-link, .toctree-wrapper, .tag_hide-input:not(.tag_solution) details"
)
MATHJAX = "script[src*='mathjax'], script:-soup-contains('window.MathJax')"


@dataclass(frozen=True)
class Chapter:
    """A page of the site, and the part of the book that it is in."""

    name: str
    part: str
    address: str
    page: BeautifulSoup

    def anchor(self, fragment: str = "") -> str:
        """The id, in the bound book, of this chapter or of an element in it."""
        return self.name.replace("/", "-") + (f"--{fragment}" if fragment else "")


def bind(build: Path, names: list[str]) -> str:
    """The title page, the contents, and the named pages (by default all) in reading order."""
    chapters = _read_chapters(build, {Path(name).stem for name in names})
    config = yaml.safe_load((build / "src" / "_config.yml").read_bytes())
    static = build / "html" / "_static"
    styles = [f'<link rel="stylesheet" href="{(static / name).as_uri()}">' for name in STYLES]
    scripts: dict[str, None] = {}  # in order, and once each
    for chapter in chapters:
        for element in chapter.page.select("[src]"):
            element["src"] = urljoin(chapter.address, str(element["src"]))
        scripts |= dict.fromkeys(map(str, chapter.page.select(f"head :is({MATHJAX})")))
    articles = [_article(chapter, chapters) for chapter in chapters]
    return "\n".join(
        [
            '<!DOCTYPE html><html lang="en" data-theme="light"><head><meta charset="utf-8">',
            f"<title>{escape(config['title'])}</title>",
            *styles,
            *scripts,
            "</head><body>",
            _title_page(config),
            _contents(chapters, articles),
            *map(str, articles),
            "</body></html>",
        ]
    )


def _read_chapters(build: Path, wanted: set[str]) -> list[Chapter]:
    if not (build / "html" / "index.html").is_file():
        raise BuildError(f"{build} holds no built book. Run `make book` first.")
    toc = yaml.safe_load((build / "src" / "_toc.yml").read_bytes())
    parts = {name: part["caption"] for part in toc.get("parts", []) for name in toc_files(part)}
    if unknown := wanted - {Path(name).name for name in toc_files(toc)}:
        raise BuildError(f"No page is named {', '.join(sorted(unknown))}.")
    chapters = []
    for name in toc_files(toc):
        if not wanted or Path(name).name in wanted:
            path = build / "html" / f"{name}.html"
            page = BeautifulSoup(path.read_text("utf-8"), "html.parser")
            chapters.append(Chapter(name, parts.get(name, ""), path.as_uri(), page))
    return chapters


def _article(chapter: Chapter, chapters: list[Chapter]) -> Tag:
    """A chapter's text with its folds open, and with ids and links that hold in the bound book."""
    article = chapter.page.select("article.bd-article")[0]
    for element in article.select(LEFT_OUT):
        element.extract()
    for summary in article.select(".cell details.hide > summary"):
        summary.string = "Solution" if summary.find_parent(class_="tag_solution") else ""
    for fold in article.select("details"):
        fold["open"] = ""
    for element in article.select("[id]:not(template *, table[id^=T_], table[id^=T_] *)"):
        element["id"] = chapter.anchor(str(element["id"]))  # scripts and styles need the others
    article["id"] = chapter.anchor()

    by_address = {other.address: other for other in chapters}
    for link in article.select("a[href]"):
        address, fragment = urldefrag(urljoin(chapter.address, str(link["href"])))
        if address in by_address:
            link["href"] = f"#{by_address[address].anchor(fragment)}"
        elif address.startswith("file:"):  # it would lead to the disk of whoever printed
            link.unwrap()
    return article


def _title_page(config: dict) -> str:
    lines = {
        "title": config["title"],
        "subtitle": config["subtitle"],
        "author": config["author"],
        "imprint": f"© {config['copyright']}.",
        "address": config["repository"]["url"],
    }
    text = "".join(f'<p class="{kind}">{escape(line)}</p>' for kind, line in lines.items())
    return f'<header class="title-page">{text}</header>'


def _contents(chapters: list[Chapter], articles: list[Tag]) -> str:
    """Parts, chapters and sections. Each entry has room for a page number."""
    lines, part = [], ""
    for chapter, article in zip(chapters, articles, strict=True):
        if chapter.part != part:
            part = chapter.part
            lines.append(f'<p class="part">{escape(part)}</p>')
        for heading in article.select("section > :is(h1, h2)"):
            section = heading.find_parents("section")[0]
            words = re.sub(r"</?a\b[^>]*>", "", heading.decode_contents())  # links do not nest
            lines.append(
                f'<a class="{heading.name}" href="#{section["id"]}">'
                f'<span>{words}</span><span class="page"></span></a>'
            )
    return f'<nav class="contents"><h1>Contents</h1>{"".join(lines)}</nav>'
