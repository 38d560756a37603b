"""The pictures of a Gaussian preference that several chapters draw."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse
from numpy.typing import ArrayLike

from duple_lite.plots.palette import BLUE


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
