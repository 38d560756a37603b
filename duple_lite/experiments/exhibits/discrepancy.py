"""The figures of "Why the numbers differ"."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from duple_lite import plots
from duple_lite.data.split import SAMPLED
from duple_lite.experiments.duple_tables import AS_PRINTED, CANDIDATES, DATA, NEAR
from duple_lite.experiments.exhibits.ranking_figures import RECIPE_LOOKS
from duple_lite.experiments.showing import title
from duple_lite.plots import charts

_DRAWN = {
    "sampled": {"color": plots.ORANGE, "marker": "s", "label": "Ours, uniform"},
    "sampled_popular": {"color": plots.BLUE, "marker": "o", "label": "Ours, by popularity"},
    "paper": {"color": plots.INK, "marker": "X", "label": "The paper"},
}


def both_candidates(cells: pd.DataFrame) -> Figure:
    """From a ``comparison`` under each kind of candidate: our NDCG@10 beside the paper's."""
    ours = cells.query("metric == 'ndcg@10'").dropna(subset="difference")
    theirs = ours.assign(candidates="paper", ours=ours["published"])
    table = pd.concat([ours, theirs]).assign(model=lambda own: own["model"].map(plots.name))
    data = list(table["data"].unique())
    figure, grid = charts.panels([title(name) for name in data], 2.2, sharex=True, sharey=True)
    for axes, name in zip(grid, data, strict=True):
        own = table[table["data"] == name]
        charts.dots(axes, own, "ours", "model", "candidates", _DRAWN, table["model"].unique())
    if grid:
        grid[0].set_xlim(left=0)
    return charts.finish(figure, _DRAWN.values(), x="Test NDCG@10, %")


def one_change(hits: pd.Series, target: pd.Series) -> Figure:
    """How far each change moves HR@10, under the move that would reach the paper's ``target``."""
    data = _in_order(hits.index.unique("data"))
    looks = {"needed": {"color": plots.INK}, "change": {"color": plots.BLUE}}
    figure, grid = charts.panels([title(name) for name in data], 2, sharex=True, sharey=True)
    for axes, name in zip(grid, data, strict=True):
        ends = pd.concat([pd.Series({"needed to reach the paper": target[name]}), hits[name]])
        moves = ends.drop("no change", errors="ignore") - ends.get("no change", np.nan)
        table = moves.rename_axis("change").reset_index(name="move")
        table["kind"] = ["needed", *["change"] * (len(table) - 1)]
        charts.bars(axes, table, "move", "change", "kind", looks, "{:z.0f}")
        axes.margins(x=0.35)
    return charts.finish(figure, x="Change in DUPLE's test HR@10, in points")


def nearest(curves: pd.DataFrame) -> Figure:
    """From ``duple_diagnostic.closest``: a marker for each curve, at its least distance."""
    ways = {
        (recipe, kind): f"{recipe.capitalize()} negatives,\ncandidates {word}".replace(
            "uniformly", "uniform"
        )
        for kind, word in CANDIDATES.items()
        for recipe in curves["recipe"].unique()
    }
    place = [
        list(ways).index(way) for way in zip(curves["recipe"], curves["candidates"], strict=True)
    ]
    looks = {model: plots.look(model) for model in curves["model"].unique()}
    shift = curves["model"].factorize()[0] - (len(looks) - 1) / 2
    table, data = curves.assign(place=place + 0.3 * shift), list(curves["data"].unique())
    figure, grid = charts.panels([title(name) for name in data], 2.4, sharex=True, sharey=True)
    for axes, name in zip(grid, data, strict=True):
        charts.rows(axes, list(ways.values()))
        charts.points(axes, table[table["data"] == name], "distance", "place", "model", looks)
        axes.axvline(NEAR, color=plots.INK, linestyle=(0, (2, 2)), linewidth=1)
    return charts.finish(
        figure, looks.values(), x="Largest gap from the paper at the best epoch, in points"
    )


def sampled_against_full(both: pd.DataFrame) -> Figure:
    """A panel for each ``data`` set, and a marker for each ``method``'s two figures."""
    looks = {method: plots.look(method) for method in both["method"].unique()}
    if AS_PRINTED in looks:  # which is the covariance form, so it has that model's colour
        looks[AS_PRINTED] = RECIPE_LOOKS["printed"] | {"marker": "*"}
    data = _in_order(both["data"])
    figure, grid = charts.panels([title(name, "\n") for name in data], 2, columns=3)
    for axes, name in zip(grid, data, strict=True):
        charts.points(axes, both[both["data"] == name], "sampled", "full", "method", looks)
        axes.margins(0.1)
    return charts.finish(figure, looks.values(), x="Sampled NDCG@10, %", y="Full NDCG@10, %")


def seen_and_unseen(parts: pd.DataFrame, data: Sequence[str]) -> Figure:
    """Each ``method``'s HR@10 on the ``seen`` and the ``unseen`` test items of some data sets."""
    looks = {
        "seen": {"color": plots.BLUE, "marker": "o", "label": "Liked in training"},
        "unseen": {"color": plots.RED, "marker": "X", "label": "Never liked"},
    }
    table = parts.melt(["data", "method"], list(looks), "part", "hits")
    table["method"] = table["method"].map(plots.name)
    titles = [title(name, "\n") for name in data]
    figure, grid = charts.panels(titles, 3.3, sharex=True, sharey=True)
    chance = {"color": plots.GREY, "marker": "", "dashes": (2, 2), "label": "Chance"}
    for axes, name in zip(grid, data, strict=True):
        own = table[table["data"] == name]
        charts.dots(axes, own, "hits", "method", "part", looks, table["method"].unique())
        axes.axvline(100 * 10 / (SAMPLED + 1), color=plots.GREY, linestyle=(0, (2, 2)))
    return charts.finish(figure, [*looks.values(), chance], x="Test HR@10, %")


def possible_rows(checked: pd.DataFrame) -> Figure:
    """From ``consistency.check``: each printed NDCG@10 beside the range that its row allows."""
    looks = {
        "inside": {"color": plots.BLUE, "marker": ".", "label": "Printed, and possible"},
        "outside": {"color": plots.RED, "marker": "D", "label": "Printed, but not possible"},
    }
    table = checked.sort_values("ndcg@10").assign(
        row=np.arange(len(checked)),
        above=lambda own: own["ndcg@10"] - own["greatest"],
        kind=lambda own: np.where(own["consistent"], "inside", "outside"),
    )
    figure, (axes,) = charts.panels([""], 2.4)
    axes.vlines(table["row"], table["least"] - table["greatest"], 0, "#D0D0D0", lw=3.5, zorder=0)
    charts.points(axes, table, "row", "above", "kind", looks)
    axes.set_xticks([])
    x, y = (
        "The rows of Tables 3 and 4, by rising NDCG@10",
        "NDCG@10 less the greatest\npossible, in points",
    )
    return charts.finish(figure, looks.values(), x=x, y=y)


def _in_order(data: Iterable[str]) -> list[str]:
    return sorted(set(data), key=DATA.index)
