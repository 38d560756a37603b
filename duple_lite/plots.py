"""The book's one look for figures, and the pictures that several chapters draw."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse
from numpy.typing import ArrayLike

# Okabe and Ito's palette and Tol's muted one, both safe for colour-blind readers.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PINK, SKY, GREY, INK = "#CC79A7", "#56B4E9", "#8C8C8C", "#222222"
INDIGO, WINE, OLIVE, TEAL = "#332288", "#882255", "#999933", "#44AA99"
SAND, PURPLE, FOREST = "#DDCC77", "#AA4499", "#117733"

COLOURS = {
    "duple": BLUE,
    "duple-covariance": INDIGO,
    "duple-diag": SKY,
    "duple-iden": TEAL,
    "bpr": ORANGE,
    "amr": SAND,
    "dvmf": PINK,
    "ex-dvmf": WINE,
    "amcf": OLIVE,
    "narre": RED,
    "popularity": GREY,
    "content": PURPLE,
    "ease": GREEN,
    "ease-plain": FOREST,
    "duple-plus": INK,
    "recf": BLUE,
    "svd": SAND,
    "csvd": ORANGE,
    "csvd-binary": PINK,
    "csvd-tfidf": RED,
    "recf-plus": GREEN,
    "bias": GREY,
}
"""One colour a model. A ranking and a rating model may share one, as they never share a figure."""


def use_style() -> None:
    """Give the figures that follow the book's look, and keep a table's $ from starting math."""
    pd.set_option("display.html.use_mathjax", False)
    plt.rcParams.update(
        {
            "axes.prop_cycle": plt.cycler(color=[BLUE, ORANGE, GREEN, RED, PINK, SKY, GREY]),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlelocation": "left",
            "axes.titlesize": 11,
            "figure.constrained_layout.use": True,
            "figure.dpi": 130,
            "figure.figsize": (7, 3.4),
            "font.size": 10,
            "grid.color": "#E5E5E5",
            "legend.frameon": False,
        }
    )


def literal(text: object) -> str:
    """A title or an id as a label, in which two dollar signs would otherwise enclose math."""
    return str(text).replace("$", r"\$")


def ellipse(
    axes: Axes, mean: ArrayLike, covariance: ArrayLike, radius: float = 1, **style: object
) -> None:
    """Outline the points at Mahalanobis distance ``radius`` from a two-dimensional Gaussian."""
    variances, directions = np.linalg.eigh(np.asarray(covariance))
    width, height = 2 * radius * np.sqrt(variances.clip(min=0))
    angle = np.degrees(np.arctan2(directions[1, 0], directions[0, 0]))
    patch = Ellipse(tuple(np.asarray(mean)), width, height, angle=angle)
    patch.update({"fill": False, "color": BLUE, **style})
    axes.add_patch(patch)
    axes.autoscale_view()


def relation_map(axes: Axes, relations: pd.DataFrame) -> None:
    """Draw what ``Recommender.relations`` returns, and say which matrix it is."""
    image = axes.imshow(relations, cmap="RdBu", vmin=-1, vmax=1)
    places = range(len(relations))
    axes.set_xticks(places, relations.columns, rotation=60, ha="right", rotation_mode="anchor")
    axes.set_yticks(places, relations.index)
    axes.spines[:].set_visible(False)
    label = f"Scaled entry of the {relations.attrs['matrix']} matrix"
    axes.figure.colorbar(image, ax=axes, label=label, shrink=0.8)
