"""Write the size of a figure's smallest type into its PNG, so that a slide can be checked for it.

The build names ``record`` in the setting `figure.hooks` of each chapter's Matplotlib.
"""

from functools import partial
from io import BytesIO
from typing import Any

from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

KEY = "Smallest type in points"


def record(figure: Any) -> None:
    """Have every PNG of this new figure state its smallest type, subscripts aside."""
    figure.set_canvas = partial(_set_canvas, figure)  # Closing a figure gives it a new canvas.
    figure.set_canvas(figure.canvas)


def _set_canvas(figure: Figure, canvas: Any) -> None:
    Figure.set_canvas(figure, canvas)
    canvas.print_figure = partial(_print_figure, canvas)


def _print_figure(canvas: Any, *arguments: Any, **options: Any) -> Any:
    if options.get("format") == "png":
        ticks = [label for axes in canvas.figure.axes for label in _tick_labels(axes)]
        texts = [text for text in canvas.figure.findobj(Text) if text.get_text()]
        if sizes := [text.get_fontsize() for text in texts + ticks if text.get_visible()]:
            options["metadata"] = {KEY: str(min(sizes)), **(options.get("metadata") or {})}
    return type(canvas).print_figure(canvas, *arguments, **options)


def _tick_labels(axes: Any) -> list[Text]:
    """Ticks get their text only when they are drawn, or asked for like this."""
    labels = [*axes.get_xticklabels(), *axes.get_yticklabels()] if axes.axison else []
    return [label for label in labels if label.get_text()]


def smallest_type(png: bytes) -> float | None:
    """The smallest type in a picture, in the picture's own pixels, if the picture states it."""
    with Image.open(BytesIO(png)) as image:
        return float(image.info[KEY]) / 72 * image.info["dpi"][1] if KEY in image.info else None
