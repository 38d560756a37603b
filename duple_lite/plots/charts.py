"""Statistical charts of tidy data frames, drawn with seaborn.

A chart has a column that names each row's series, and ``looks`` gives each series its ``color``,
``marker`` and ``label``, as ``plots.look`` does. A line may also have ``dashes``.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from duple_lite.evaluation.statistics import interval
from duple_lite.plots.palette import GREY, INK
from duple_lite.plots.style import WIDTH

Looks = Mapping[str, Mapping[str, Any]]
MOST_COLUMNS = 3


def panels(
    titles: Sequence[str], height: float, columns: int = 2, **sharing: Any
) -> tuple[Figure, list[Axes]]:
    """A figure with a panel for each title. ``height`` is that of one row of them, in inches.

    With no titles, the figure says "not run". ``sharing`` takes ``sharex`` and ``sharey``.
    """
    if not len(titles):
        figure, axes = plt.subplots(figsize=(WIDTH, 0.5))
        axes.text(0.5, 0.5, "not run", ha="center", color=GREY)
        axes.axis("off")
        return figure, []
    columns = min(columns, len(titles))
    down = -(-len(titles) // columns)
    size = (WIDTH * max(1, columns / MOST_COLUMNS), down * height + 0.8)
    figure, grid = plt.subplots(down, columns, figsize=size, squeeze=False, **sharing)
    for axes in grid.flat[len(titles) :]:
        axes.remove()
    for axes, title in zip(grid.flat, titles, strict=False):
        axes.set_title(title, size=10)
    return figure, list(grid.flat[: len(titles)])


def dots(
    axes: Axes,
    table: pd.DataFrame,
    x: str,
    y: str,
    series: str,
    looks: Looks,
    order: Sequence[str],
    dodge: float = 0,
) -> None:
    """A marker at ``x`` in each row of ``order``, with a bar from ``low`` to ``high`` if given.

    ``dodge`` is the share of a row's height over which its series are spread.
    """
    # Seaborn wants a sample. The median of these three is the marker, and their range the bar.
    ends = [column for column in ("low", x, "high") if column in table]
    sample = table[table[series].isin(list(looks))].melt([y, series], ends, value_name="_value")
    if len(sample):
        sns.pointplot(
            sample, x="_value", y=y, hue=series, order=order, hue_order=list(looks), orient="y",
            estimator="median", errorbar=("pi", 100) if len(ends) > 1 else None,
            dodge=dodge if len(looks) > 1 else 0,
            palette=_part(looks, "color"), markers=list(_part(looks, "marker").values()),
            linestyle="none", markersize=6, markeredgewidth=0.6, err_kws={"linewidth": 1.3},
            legend=False, ax=axes,
        )  # fmt: skip
    rows(axes, order)


def rows(axes: Axes, names: Sequence[str]) -> None:
    """Divide a panel into named rows, from the top down, and shade every other one."""
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="", ylabel="", ylim=(len(names) - 0.5, -0.5))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    for row in range(0, len(names), 2):
        axes.axhspan(row - 0.5, row + 0.5, color="#F3F3F3", linewidth=0, zorder=0)


def bars(
    axes: Axes, table: pd.DataFrame, x: str, y: str, series: str, looks: Looks, form: str
) -> None:
    """Horizontal bars in groups, each with its value written in ``form``, such as ``{:.1f}``."""
    sns.barplot(
        table, x=x, y=y, hue=series, hue_order=list(looks), palette=_part(looks, "color"),
        orient="y", errorbar=None, saturation=1, gap=0.1, legend=False, ax=axes,
    )  # fmt: skip
    for group in axes.containers:
        axes.bar_label(group, fmt=lambda value: form.format(value).replace("-", "−"), padding=3)  # type: ignore[arg-type]
    zero(axes)
    axes.set(xlabel="", ylabel="")
    axes.margins(x=0.16)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def lines(
    axes: Axes, table: pd.DataFrame, x: str, y: str, series: str, looks: Looks, **options: Any
) -> None:
    """Each series' mean of ``y`` at each ``x``, with a 95% interval. ``options`` are seaborn's."""
    shown = table[table[series].isin(list(looks))]
    if len(shown):
        markers = _part(looks, "marker")
        settings = {
            "markers": markers if all(markers.values()) else False,
            "dashes": {key: look.get("dashes", "") for key, look in looks.items()},
            "errorbar": _interval,
            "err_style": "bars",
            "err_kws": {"elinewidth": 0.8},
            "linewidth": 1.3,
            "markersize": 5,
            "markeredgewidth": 0,
        }
        sns.lineplot(
            shown, x=x, y=y, hue=series, style=series, hue_order=list(looks),
            palette=_part(looks, "color"), legend=False, ax=axes, **settings | options,
        )  # fmt: skip
    axes.set(xlabel="", ylabel="")


def points(axes: Axes, table: pd.DataFrame, x: str, y: str, series: str, looks: Looks) -> None:
    """A marker for each row of the table."""
    shown = table[table[series].isin(list(looks))]
    areas = {key: 130 if look["marker"] == "*" else 48 for key, look in looks.items()}
    if len(shown):
        sns.scatterplot(
            shown, x=x, y=y, hue=series, style=series, palette=_part(looks, "color"),
            markers=_part(looks, "marker"), size=series, sizes=areas, linewidth=0.3, legend=False,
            ax=axes,
        )  # fmt: skip
    axes.set(xlabel="", ylabel="")


def zero(axes: Axes, colour: str = INK, *, horizontal: bool = False) -> None:
    """Draw the line of no difference."""
    draw: Callable[..., Line2D] = axes.axhline if horizontal else axes.axvline
    draw(0, color=colour, linewidth=1.1, zorder=1)


def finish(
    figure: Figure,
    looks: Iterable[Mapping[str, Any]] = (),
    columns: int = 3,
    x: str = "",
    y: str = "",
) -> Figure:
    """Label the axes once, and put one legend over them.

    A notebook shows the figure only if it is displayed, or is the value that its cell ends with.
    """
    plt.close(figure)
    if not figure.axes[0].axison:  # it says "not run"
        return figure
    handles = [
        Line2D(
            [], [], color=look["color"], marker=look["marker"] or "", label=look["label"],
            linestyle=(0, look["dashes"] or ()) if "dashes" in look else "",
        )
        for look in looks
    ]  # fmt: skip
    if handles:
        length = 1.8 if any(handle.get_linestyle() != "None" for handle in handles) else 0.8
        figure.legend(
            handles=handles, loc="outside upper center", ncols=columns, handlelength=length
        )
    alone = len(figure.axes) == 1
    if x:
        (figure.axes[0].set_xlabel if alone else figure.supxlabel)(x)
    if y:
        (figure.axes[0].set_ylabel if alone else figure.supylabel)(y)
    return figure


def _part(looks: Looks, part: str) -> dict[str, Any]:
    return {key: look[part] for key, look in looks.items()}


def _interval(values: pd.Series) -> tuple[float, float]:
    mean, half = interval(values)
    return mean - half, mean + half
