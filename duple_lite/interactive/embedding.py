"""Join a figure's templates and its data into HTML that needs no other file."""

import json
from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

TEMPLATES = files("duple_lite.interactive") / "templates"
NEEDS_SCRIPT = "<p>This figure needs JavaScript. In a notebook, run its cell again.</p>"


@dataclass(frozen=True)
class Figure:
    """An interactive figure. It shows itself in a notebook; ``html`` goes into any web page."""

    name: str
    data: dict[str, Any] = field(repr=False)
    still: str = field(default=NEEDS_SCRIPT, repr=False)
    """The HTML that is shown where no script runs."""

    @property
    def html(self) -> str:
        """The markup, style, data and script, as one element."""
        # With no "<" in it, no title can end the script element that holds the data.
        data = json.dumps(self.data, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c")
        return (
            f'<div class="duple-figure" data-figure="{self.name}" data-lm-suppress-shortcuts>'
            f"{self.still}"
            f"<template><style>{_read('figure.css')}</style>{_read(f'{self.name}.html')}</template>"
            f'<script type="application/json">{data}</script>'
            f"<script>(() => {{\n{_read('figure.js')}{_read(f'{self.name}.js')}}})();</script>"
            "</div>"
        )

    def _repr_html_(self) -> str:
        return self.html


def _read(name: str) -> str:
    return (TEMPLATES / name).read_text("utf-8")
