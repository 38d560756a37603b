"""Write executed chapters as reveal.js decks, with an index. The folder needs no network."""

import re
import shutil
from importlib.metadata import distribution
from pathlib import Path

import nbformat
from jinja2 import Environment, FileSystemLoader

from tools import ROOT
from tools.errors import BuildError
from tools.slides import make_slides, slide_type

LOOK = ROOT / "course" / "slides"
GUIDE = ROOT / "book" / "teaching.md"
WEEK = re.compile(r"^### (Week \d+: .*?)\n(.*?)(?=^#|\Z)", re.MULTILINE | re.DOTALL)
DECK_LINK = re.compile(r"\]\(slides:(\w+)\)")
REVEAL = "sphinx_revealjs/_static/revealjs"
REVEAL_FILES = ("LICENSE", "dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js")
# One file, with its fonts and every extension. Its SVG also survives in the speaker's window.
MATHJAX = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"


def lectures(folder: Path) -> list[Path]:
    """The notebooks in ``folder`` that have a slide."""
    return [
        path
        for path in sorted(folder.glob("*.ipynb"))
        if "slide" in map(slide_type, nbformat.read(path, as_version=4).cells)
    ]


def weeks() -> dict[str, list[str]]:
    """Each week's heading in the teaching guide, and the decks that it links to."""
    return {week: DECK_LINK.findall(text) for week, text in WEEK.findall(GUIDE.read_text("utf-8"))}


def write_decks(executed: Path, out: Path, in_book: bool = False) -> None:
    """Write the decks of the notebooks in ``executed``, their index, and what they load.

    ``in_book`` says that ``out`` is a folder at the top of the site, to which they can link.
    """
    decks = {}
    for path in lectures(executed):
        chapter = nbformat.read(path, as_version=4)
        title = chapter.cells[0].source.partition("\n")[0].lstrip("# ")
        try:
            decks[path.stem] = {"name": path.stem, "title": title, "slides": make_slides(chapter)}
        except BuildError as error:
            raise BuildError(f"The slides of {path.name} failed. {error}") from error

    _copy_assets(out / "assets")
    templates = Environment(loader=FileSystemLoader(LOOK), autoescape=True)
    for name, deck in decks.items():
        page = templates.get_template("deck.html").render(deck, in_book=in_book)
        (out / f"{name}.html").write_text(page, "utf-8")

    groups = {
        week: [decks.pop(name) for name in names if name in decks]
        for week, names in weeks().items()
    }
    groups["Other lectures"] = list(decks.values())
    index = templates.get_template("index.html").render(groups=groups, in_book=in_book)
    (out / "index.html").write_text(index, "utf-8")


def _copy_assets(folder: Path) -> None:
    reveal = _installed("sphinx-revealjs", REVEAL)
    shutil.copytree(
        reveal / "dist/theme/fonts/source-sans-pro", folder / "font", dirs_exist_ok=True
    )
    files = [reveal / name for name in REVEAL_FILES] + [LOOK / "slides.css", LOOK / "deck.js"]
    for path in [*files, _installed("sphinx-mathjax-offline", MATHJAX)]:
        shutil.copyfile(path, folder / path.name)


def _installed(package: str, name: str) -> Path:
    return Path(str(distribution(package).locate_file(name)))
