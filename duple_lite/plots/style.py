"""The book's one look for figures, with type that can be read on a phone."""

import matplotlib.pyplot as plt
import pandas as pd

from duple_lite.plots.palette import BLUE, GREEN, GREY, ORANGE, PINK, RED, SKY

WIDTH = 5.2
"""A figure's width in inches.

A phone shrinks every figure to about 360 pixels, so a wider figure has smaller type there. At this
width, type of 10 points is about 10 pixels high. It leaves room for two panels side by side.
"""


def size(height: float = 3.2) -> tuple[float, float]:
    """The ``figsize`` of a figure across the column. A slide suits one under 4 inches high."""
    return WIDTH, height


def use_style() -> None:
    """Give the figures that follow the book's look, and keep a table's $ from starting math."""
    pd.set_option("display.html.use_mathjax", False)
    plt.rcParams.update(
        {
            "axes.axisbelow": True,
            "axes.prop_cycle": plt.cycler(color=[BLUE, ORANGE, GREEN, RED, PINK, SKY, GREY]),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlelocation": "left",
            "axes.titlesize": 10.5,
            "figure.constrained_layout.use": True,
            "figure.dpi": 120,
            "figure.figsize": size(),
            "figure.labelsize": 10,
            "font.size": 10,
            "grid.color": "#E5E5E5",
            "legend.columnspacing": 1.2,
            "legend.frameon": False,
            "legend.handletextpad": 0.5,
        }
    )


def literal(text: object) -> str:
    """A title or an id as a label, in which two dollar signs would otherwise enclose math."""
    return str(text).replace("$", r"\$")
