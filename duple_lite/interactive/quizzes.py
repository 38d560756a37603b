"""A chapter's quiz questions, in which each option unfolds to say whether it is right and why.

A question is a Markdown cell with one ``<details>`` for each option. That needs no script and no
style, so it works in a notebook that has been neither run nor trusted: JupyterLab strips both from
Markdown, and disables every ``<input>``. This module sets the same cell for a page or a slide.
"""

import re
from dataclasses import dataclass

from duple_lite.errors import InputError

START = re.compile(r"\*\*Question \d+\.\*\*")
OPTION = re.compile(
    r"<details>\n<summary>(?P<letter>[A-Z])\. (?P<text>[^\n]+)</summary>\n\n"
    r"> \*\*(?P<verdict>Right|No)\.\*\* (?P<reason>[^\n]+)\n\n</details>\s*"
)


@dataclass(frozen=True)
class Option:
    """One choice. Its text and its reason are Markdown."""

    letter: str
    text: str
    right: bool
    reason: str


@dataclass(frozen=True)
class Question:
    """What is asked, and the options, of which exactly one is right."""

    prompt: str
    options: tuple[Option, ...]

    @property
    def answer(self) -> Option:
        """The right option."""
        return next(option for option in self.options if option.right)

    def for_page(self) -> str:
        """Markdown whose options can hold math, and have classes for the book's styles."""
        folds = [
            f'<details class="option {"right" if option.right else "wrong"}">\n<summary>\n\n'
            f"**{option.letter}.** {option.text}\n\n</summary>\n\n"
            f"**{option.letter} is {'right' if option.right else 'wrong'}.** {option.reason}\n\n"
            "</details>"
            for option in self.options
        ]
        return "\n\n".join(['<div class="quiz">', self.prompt, *folds, "</div>"])


def read_question(source: str) -> Question | None:
    """The question in a Markdown cell, or ``None`` if the cell does not hold one."""
    if not START.match(source):
        return None
    options = tuple(
        Option(
            found["letter"],
            re.sub(r"</?code>", "`", found["text"]),  # Markdown is not read inside a <summary>
            found["verdict"] == "Right",
            found["reason"],
        )
        for found in OPTION.finditer(source)
    )
    prompt = OPTION.sub("", source).strip()
    if "<details" in prompt or len(options) < 2 or sum(option.right for option in options) != 1:
        raise InputError(
            f"{source.splitlines()[0]}\nA question needs two or more options, of which one is "
            "right. Write each as: <details>, <summary>A. Its text</summary>, a blank line, "
            "'> **Right.** Why' or '> **No.** Why' on one line, a blank line, and </details>."
        )
    return Question(prompt, options)
