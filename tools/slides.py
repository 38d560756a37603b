"""Turn one executed chapter into slides, as its cells' `slideshow` metadata directs.

A cell whose `slide_type` is `slide` starts a slide, one of type `notes` joins the
speaker's notes, and any other is left out. A slide shows its cell's prose or outputs, unless the
metadata also has a `text`. That is Markdown to show in their place, in which a line of `---` starts
another slide, `{{ equation 2 }}` is the cell's second display, and `{{ output }}` its outputs.
A last slide lists the chapter's exercises.
"""

import re
from base64 import b64decode
from dataclasses import dataclass
from html import escape

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode

from tools.errors import BuildError
from tools.execution import quote, tags
from tools.speaker_notes import Notes
from tools.type_size import smallest_type

DISPLAY = re.compile(r"^\$\$.*?\$\$", re.MULTILINE | re.DOTALL)
# The punctuation that ends a display belongs to the chapter's sentence, not to the slide's.
STOP = re.compile(r"[.,](?=\s*(\\end\{aligned\}|\\tag\{\d+\})?\s*\$\$)")
EQUATION = re.compile(r"\{\{ equation (\d+) \}\}")
OUTPUT = "{{ output }}"
FOLD = re.compile(r"<details>\s*<summary>.*?</summary>(.*?)</details>", re.DOTALL)
OPTION = re.compile(r'<details class="option.*?</summary>(.*?)</details>', re.DOTALL)
SLIDER = 'data-figure="slider"'
PICTURE = re.compile(r'<img [^>]*src="data:image/png;base64,([^"]+)"[^>]*>')
ALT = re.compile(r'<img [^>]*?alt="([^"]*)"')
EXERCISE = re.compile(r"^### Exercise (\d+): (.+)", re.MULTILINE)
LINK_INTO_BOOK = re.compile(r'<a href="(?!https?:)[^>]*>(.*?)</a>', re.DOTALL)


@dataclass(frozen=True)
class Slide:
    """What the class sees and what the lecturer sees, as HTML."""

    body: str
    notes: str


def slide_type(cell: NotebookNode) -> str:
    """The part that a cell plays in the deck."""
    return cell.metadata.get("slideshow", {}).get("slide_type", "skip")


def make_slides(chapter: NotebookNode) -> list[Slide]:
    """The chapter's slides, in order."""
    bodies: list[str] = []
    notes = Notes()
    for cell in chapter.cells:
        prose = cell.source if cell.cell_type == "markdown" else ""
        if slide_type(cell) == "notes":
            notes.add_prose(prose)
        elif slide_type(cell) == "slide":
            text = cell.metadata.slideshow.get("text")
            parts = _with_equations(text or prose or OUTPUT, cell).split("\n---\n")
            if prose and not text:
                notes.close_section()
            notes.add_slides(parts, prose if text else "")
            bodies += [_fill(part, cell) for part in parts]
    pairs = zip(bodies, notes.shares(), strict=True)
    slides = [Slide(body, _render(share) or _reminder(body)) for body, share in pairs]
    return slides + _lab(chapter)


def _lab(chapter: NotebookNode) -> list[Slide]:
    """The slide that sends the class to the exercises, if there are any."""
    prose = "\n".join(cell.source for cell in chapter.cells if cell.cell_type == "markdown")
    lines = [f"{n}. {title[0].upper()}{title[1:]}" for n, title in EXERCISE.findall(prose)]
    text = ["## In the lab", "These exercises are at the end of the chapter.", "\n".join(lines)]
    if any("exercise" in tags(cell) for cell in chapter.cells):
        text.append("Fill in each `...` and run the cell, which checks your answer.")
    return [Slide(_render("\n\n".join(text)), "")] if lines else []


def _with_equations(text: str, cell: NotebookNode) -> str:
    displays = dict(enumerate(DISPLAY.findall(cell.source), 1))
    if missing := {int(number) for number in EQUATION.findall(text)} - set(displays):
        raise BuildError(
            f"{quote(cell)}\nA slide wants display {min(missing)}, which is not there."
        )
    return EQUATION.sub(lambda match: STOP.sub("", displays[int(match[1])]), text)


def _fill(text: str, cell: NotebookNode) -> str:
    """Render one slide's Markdown. A fold becomes a step of its own, which the next key shows."""
    text = FOLD.sub(r'<div class="fragment answer">\n\1\n</div>', text)
    outputs = "".join(_show(output, cell) for output in cell.get("outputs", []))
    if "exercise" in tags(cell):  # It has nothing to show until its blanks are filled.
        outputs = f"<pre>{escape(cell.source)}</pre>"
    if OUTPUT in text and not outputs:
        raise BuildError(f"{quote(cell)}\nA slide wants this cell's output, and it has none.")
    return outputs.join(map(_render, text.split(OUTPUT)))


def _reminder(body: str) -> str:
    """The notes of a slide that no prose is about: its options' reasons, or its picture's alt."""
    return "".join(OPTION.findall(body) + [f"<p>{alt}</p>" for alt in ALT.findall(body)])


def _show(output: NotebookNode, cell: NotebookNode) -> str:
    data = output.get("data", {})
    html = data.get("text/html", "")
    if "image/png" in data and SLIDER not in html:
        own = output.get("metadata", {}).get("image/png", {})  # an output may describe itself
        alt = cell.metadata.get("mystnb", {}).get("image", own).get("alt", "")
        html = f'<img alt="{escape(alt)}" src="data:image/png;base64,{data["image/png"]}">'
    if png := PICTURE.search(html) if SLIDER in html else PICTURE.fullmatch(html):
        size = smallest_type(b64decode(png[1]))
        return f'<div class="picture" data-type="{size or 0:.1f}">{html}</div>'
    return html or f"<pre>{escape(data.get('text/plain', output.get('text', '')))}</pre>"


def _tex(content: str, options: dict) -> str:
    return (r"\[{}\]" if options["display_mode"] else r"\({}\)").format(escape(content))


def _render(text: str) -> str:
    parser = MarkdownIt().enable("table").use(dollarmath_plugin, renderer=_tex)
    return LINK_INTO_BOOK.sub(r"\1", parser.render(text))  # A deck can travel without the book.
