"""Turn one executed chapter into slides, as its cells' `slideshow` metadata directs.

A cell whose `slide_type` is `slide` starts a slide, one of type `notes` joins the
speaker's notes, and any other is left out. A slide shows its cell's prose or outputs, unless the
metadata also has a `text`. That is Markdown to show in their place, in which a line of `---` starts
another slide, `{{ equation 2 }}` is the cell's second display, and `{{ output }}` its outputs.
"""

import re
from dataclasses import dataclass, field
from html import escape

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode

from tools.errors import BuildError
from tools.execution import quote

DISPLAY = re.compile(r"^\$\$.*?\$\$", re.MULTILINE | re.DOTALL)
# The punctuation that ends a display belongs to the chapter's sentence, not to the slide's.
STOP = re.compile(r"[.,](?=\s*(\\end\{aligned\}|\\tag\{\d+\})?\s*\$\$)")
EQUATION = re.compile(r"\{\{ equation (\d+) \}\}")
OUTPUT = "{{ output }}"
FOLD = re.compile(r"<details>\s*<summary>.*?</summary>(.*?)</details>", re.DOTALL)
HEADING = re.compile(r"^(?=#+ )", re.MULTILINE)


@dataclass
class Slide:
    """What the class sees and what the lecturer sees, as HTML."""

    body: str
    notes: list[str] = field(default_factory=list)


def slide_type(cell: NotebookNode) -> str:
    """The part that a cell plays in the deck."""
    return cell.metadata.get("slideshow", {}).get("slide_type", "skip")


def make_slides(chapter: NotebookNode) -> list[Slide]:
    """The chapter's slides, in order."""
    slides: list[Slide] = []
    waiting: list[str] = []
    for cell in chapter.cells:
        kind, text = slide_type(cell), cell.metadata.get("slideshow", {}).get("text")
        prose = cell.metadata.get("on_slide", cell.source) if cell.cell_type == "markdown" else ""
        # Up to its first heading, prose is still discussing the last slide.
        lead, *sections = HEADING.split(prose)
        if slides and (kind == "notes" or (kind == "slide" and text)):
            slides[-1].notes.append(_render(lead))
        if kind == "notes":
            waiting += map(_render, sections)
        elif kind == "slide":
            notes, waiting = [*waiting, _render(prose if text else "")], []
            parts = (text or prose or OUTPUT).split("\n---\n")
            slides += [Slide(_fill(part, cell), notes.copy()) for part in parts]
    return slides


def _fill(text: str, cell: NotebookNode) -> str:
    """Render one slide's Markdown. A fold becomes a step of its own, which the next key shows."""
    displays = dict(enumerate(DISPLAY.findall(cell.source), 1))
    if missing := {int(number) for number in EQUATION.findall(text)} - set(displays):
        raise BuildError(
            f"{quote(cell)}\nA slide wants display {min(missing)}, which is not there."
        )
    text = EQUATION.sub(lambda match: STOP.sub("", displays[int(match[1])]), text)
    text = FOLD.sub(r'<div class="fragment answer">\n\1\n</div>', text)

    outputs = "".join(_show(output, cell) for output in cell.get("outputs", []))
    if OUTPUT in text and not outputs:
        raise BuildError(f"{quote(cell)}\nA slide wants this cell's output, and it has none.")
    return outputs.join(map(_render, text.split(OUTPUT)))


def _show(output: NotebookNode, cell: NotebookNode) -> str:
    data = output.get("data", {})
    if "image/png" in data:
        own = output.get("metadata", {}).get("image/png", {})  # a slider's still has its alt here
        alt = cell.metadata.get("mystnb", {}).get("image", own).get("alt", "")
        return f'<img alt="{escape(alt)}" src="data:image/png;base64,{data["image/png"]}">'
    if "text/html" in data:
        return data["text/html"]
    return f"<pre>{escape(data.get('text/plain', output.get('text', '')))}</pre>"


def _tex(content: str, options: dict) -> str:
    return (r"\[{}\]" if options["display_mode"] else r"\({}\)").format(escape(content))


def _render(text: str) -> str:
    parser = MarkdownIt().enable("table").use(dollarmath_plugin, renderer=_tex)
    for rule in ("link_open", "link_close"):  # A deck travels without the book that they lead to.
        parser.add_render_rule(rule, lambda *_: "")
    return parser.render(text)
