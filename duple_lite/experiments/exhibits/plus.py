"""The figures and tables of "A better DUPLE" that come from the frames of ``peers``."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from duple_lite import plots
from duple_lite.experiments.peers import OURS
from duple_lite.experiments.showing import signed, title
from duple_lite.plots import charts

_LOOKS: dict[str, dict[str, Any]] = {
    OURS: plots.look(OURS),
    f"{OURS}, fixed weights": {"color": plots.INK, "marker": "^"},
    "EASE with attributes": plots.look("ease"),
    "plain EASE": plots.look("ease-plain"),
    "implicit ALS": {"color": plots.SKY, "marker": "", "dashes": (3, 1.5)},
    "implicit BPR": {"color": plots.COLOURS["bpr"], "marker": "", "dashes": (1, 1)},
    "LightFM": {"color": plots.WINE, "marker": "", "dashes": ""},
}


def name(contender: str) -> str:
    """A contender's name for a reader."""
    model, comma, form = contender.replace("plain EASE", "ease-plain").partition(", ")
    return plots.name(model) + comma + form


def figures(means: pd.DataFrame, form: str = "{:.2f}") -> pd.DataFrame:
    """``peers.means`` as text, under a reader's names."""
    return means.map(form.format, na_action="ignore").rename(index=name, columns=title)


def ranked(means: pd.DataFrame) -> pd.DataFrame:
    """``figures`` of our model and its rivals, by falling mean rank, without its variants."""
    rows = means[~means.index.str.startswith(f"{OURS},")]
    order = rows.rank(ascending=False, pct=True).mean(axis=1).sort_values(kind="stable").index
    return figures(rows.loc[order])


def gains(table: pd.DataFrame, label: str) -> Figure:
    """``peers.gains``: a marker with its interval for each data set."""
    own = table.assign(data=[title(data) for data in table["data"]], model=OURS)
    looks = {OURS: plots.look(OURS) | {"marker": "o"}}
    figure, grid = charts.panels([""] if len(own) else [], 1.6)
    for axes in grid:
        charts.dots(axes, own, "mean", "data", "model", looks, list(own["data"]))
        charts.zero(axes, plots.GREY)
        axes.margins(x=0.2)
        for row, (mean, end) in enumerate(
            zip(own["mean"], own["high"].fillna(own["mean"]), strict=True)
        ):
            axes.annotate(
                signed(mean, np.nan), (end, row), (7, 0), textcoords="offset points", va="center"
            )
    return charts.finish(figure, x=label)


def against_time(runs: pd.DataFrame) -> Figure:
    """NDCG@10 against seconds of training: a curve for a model with epochs, or else a marker."""
    own = runs[runs["study"] == "ranking"]
    stages = pd.DataFrame(
        {"data": run.data, "model": run.model, **stage}
        for run in own.itertuples()
        for stage in run.curve
    )
    looks = {
        model: _LOOKS.get(model, plots.look(model)) | {"label": name(model)}
        for model in own["model"]
    }
    curves = {model: look for model, look in looks.items() if not look["marker"]}
    markers = {model: look for model, look in looks.items() if look["marker"]}
    data = list(own["data"].unique())
    figure, grid = charts.panels([title(each, "\n") for each in data], 1.85, columns=3)
    for axes, each in zip(grid, data, strict=True):
        groups = stages[stages["data"] == each].groupby(["model", "epochs"])
        mean, splits = groups[["seconds", "test"]].mean(), groups.size()
        reached = splits == splits.groupby("model").transform("max")  # by every split
        table = mean[reached].assign(test=100 * mean["test"]).reset_index()
        charts.lines(axes, table, "seconds", "test", "model", curves, errorbar=None)
        charts.points(axes, table, "seconds", "test", "model", markers)
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        axes.set_ylim(0, 1.12 * table["test"].max())
    return charts.finish(figure, looks.values(), x="CPU seconds of training", y="Test NDCG@10, %")
