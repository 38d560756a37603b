"""A slider that changes a Matplotlib figure at once, in a notebook and in the built book.

Every picture is drawn beforehand, so moving the slider needs neither a kernel nor a network.
"""

from base64 import b64encode
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from html import escape
from io import BytesIO
from numbers import Real
from typing import Any

import matplotlib.pyplot as plt

from duple_lite.errors import InputError
from duple_lite.interactive.embedding import Figure

DOTS_PER_INCH = 200
"""Enough for a sharp picture on a phone or on paper."""
MOST_VALUES = 50
"""Each value adds a picture of some 50 kB to the notebook."""


@dataclass(frozen=True)
class Frame:
    """One position of the slider. ``png`` is the picture in base 64."""

    label: str
    caption: str
    png: str = field(repr=False)
    width: int


@dataclass(frozen=True)
class FigureSlider:
    """Shows itself as a slider where scripts run, and elsewhere as the picture at ``start``."""

    name: str
    frames: list[Frame] = field(repr=False)
    start: int
    alt: str

    @property
    def html(self) -> str:
        """The slider and all its pictures, as one element."""
        first = self.frames[self.start]
        data = {
            "name": self.name,
            "start": self.start,
            # The first picture is in the page already.
            "frames": [[f.label, f.caption, None if f is first else f.png] for f in self.frames],
        }
        still = (
            f'<img slot="picture" alt="{escape(self.alt)}" width="{first.width}" '
            f'style="max-width: 100%; height: auto" src="data:image/png;base64,{first.png}">'
            f'<p class="tex2jax_ignore">{escape(f"{self.name} = {first.label}. {first.caption}")}'
            " To get the slider, run this cell again.</p>"
        )
        return Figure("slider", data, still).html

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, str], dict[str, Any]]:
        first = self.frames[self.start]
        data = {"text/html": self.html, "image/png": first.png}
        return data, {"image/png": {"alt": self.alt, "width": first.width}}


def figure_slider(
    draw: Callable[[Any], object], name: str, values: Iterable[Any], *, start: Any, alt: str
) -> FigureSlider:
    """Call ``draw(value)`` for each value, and return a slider over the figures that it makes.

    ``draw`` makes one figure, and does not show it. Fix its axes' limits, so that only the data
    moves. If it returns a text, that is shown under the picture. The slider begins at the value
    ``start``, whose picture also serves on paper, and ``alt`` describes it.
    """
    values = list(values)
    if not 2 <= len(values) <= MOST_VALUES:
        raise InputError(f"A slider needs from 2 to {MOST_VALUES} values, not {len(values)}.")
    labels = [_label(value) for value in values]
    if _label(start) not in labels:
        raise InputError(f"start must be one of the slider's values: {', '.join(labels)}.")
    frames = [_frame(draw, value) for value in values]
    return FigureSlider(name, frames, labels.index(_label(start)), alt)


def _label(value: Any) -> str:
    return f"{float(value):zg}" if isinstance(value, Real) else str(value)


def _frame(draw: Callable[[Any], object], value: Any) -> Frame:
    before = set(plt.get_fignums())
    try:
        caption = draw(value)
        if len(set(plt.get_fignums()) - before) != 1:
            raise InputError("draw must make one figure with plt.subplots, and not call plt.show.")
        figure, png = plt.gcf(), BytesIO()
        figure.savefig(png, format="png", dpi=DOTS_PER_INCH, facecolor="white")
    finally:
        for number in set(plt.get_fignums()) - before:
            plt.close(number)
    text = caption if isinstance(caption, str) else ""
    return Frame(_label(value), text, b64encode(png.getvalue()).decode(), round(figure.bbox.width))
