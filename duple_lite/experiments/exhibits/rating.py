"""The figures and tables of "RECF's figures". They take the frames of ``recf_tables``."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from duple_lite import plots
from duple_lite.experiments import grids, recf_tables
from duple_lite.experiments.showing import DATA_NAMES, signed, title
from duple_lite.plots import charts

VERSIONS = ("repaired", "literal")
"""The two recipes, in the order in which they are shown."""
WITH_DESCRIPTIONS = tuple(method for method in grids.METHODS if method not in ("svd", "csvd"))
CONTROLLED = ("recf", "recf shuffled", "recf constant")
_CONTROLS: dict[str, dict[str, Any]] = {
    "shuffled": {"color": plots.PINK, "marker": "s", "dashes": (3, 1.5)},
    "constant": {"color": plots.BROWN, "marker": "^", "dashes": (1, 1)},
}


def look(method: str) -> dict[str, Any]:
    """A model's look, or that of its control, such as ``recf shuffled``."""
    model, *control = method.split()
    if not control:
        return plots.look(model) | {"dashes": ""}
    return _CONTROLS[control[0]] | {"label": f"{plots.name(model)}, {control[0]}"}


def recorded(table: pd.DataFrame) -> list[str]:
    """The data sets in a table, in the order in which they are shown."""
    found = list(table["data"].unique())
    return [data for data in DATA_NAMES if data in found]


def densest(table: pd.DataFrame) -> pd.DataFrame:
    """The rows at each data set's highest density."""
    return table[table["density"] == table.groupby("data")["density"].transform("max")]


def at_a_glance(gaps: pd.DataFrame) -> Figure:
    """From ``gaps`` to CSVD: the RMSE that RECF, its shuffled control and the biases save."""
    looks = {method: look(method) for method in ("recf", "recf shuffled", "bias")}
    own = densest(gaps[gaps["method"].isin(list(looks))])
    own = own.set_index("data").loc[recorded(own)].reset_index()
    table = own.assign(saved=-own["gap"], data=[title(data, "\n") for data in own["data"]])
    figure, grid = charts.panels([""] if len(table) else [], 2.2)
    for axes in grid:
        charts.bars(axes, table, "saved", "data", "method", looks, "{:z.3f}")
    keys = [
        {"color": each["color"], "marker": "s", "label": each["label"]} for each in looks.values()
    ]
    return charts.finish(figure, keys, x="RMSE saved over CSVD, in stars")


def against_density(
    rows: Mapping[str, pd.DataFrame], methods: Sequence[str], reference: str | None = None
) -> Figure:
    """A column for each data set, and a row for each table of ``value``, under its label.

    If the values are savings, ``reference`` is the method that they are measured from.
    """
    data = recorded(pd.concat(rows.values()))
    looks, cells = {method: look(method) for method in methods}, list(product(rows, data))
    titles = [title(name, "\n") if n < len(data) else "" for n, (_, name) in enumerate(cells)]
    figure, grid = charts.panels(titles, 1.65 if len(rows) > 1 else 2.2, len(data))
    for axes, (label, name) in zip(grid, cells, strict=True):
        densities = grids.densities(name)
        own = rows[label][(rows[label]["data"] == name) & rows[label]["method"].isin(methods)]
        shift = 0.07 * (own["method"].map(methods.index).astype(float) - (len(methods) - 1) / 2)
        place = own["density"].map(densities.index).astype(float) + shift
        charts.lines(axes, own.assign(place=place), "place", "value", "method", looks)
        ends = (densities[0], densities[-1])
        labels = [f"{100 * each:g}" if each in ends else "" for each in densities]
        axes.set_xticks(range(len(densities)), labels)
        axes.set(xlim=(-0.4, len(densities) - 0.6), ylabel=label if name == data[0] else "")
        if reference:
            charts.zero(axes, plots.COLOURS[reference], horizontal=True)
    keys = [*looks.values(), *([look(reference) | {"marker": ""}] if reference else [])]
    columns = 2 if len(keys) == 4 else 3
    y = f"RMSE saved over {plots.name(reference)},\nin thousandths of a star" if reference else ""
    return charts.finish(figure, keys, columns, "Density of ratings, %: scarcer to the right", y)


def errors(runs: pd.DataFrame, recipe: str) -> Figure:
    """Figures 2 and 3, with the biases beside the paper's methods."""
    own = recf_tables.under(runs, recipe)
    rows = {f"Test {m.upper()}": own.assign(value=own[m]) for m in recf_tables.METRICS}
    return against_density(rows, [*grids.METHODS, "bias"])


def from_csvd(runs: pd.DataFrame, methods: Sequence[str]) -> Figure:
    """The RMSE that these methods save over CSVD, in a row for each recipe."""
    rows = {recipe.capitalize(): _saved(runs, recipe, "csvd") for recipe in VERSIONS}
    return against_density(rows, methods, "csvd")


def from_biases(runs: pd.DataFrame) -> Figure:
    """The RMSE that ``recf-plus`` and its control save over the biases."""
    rows = {"": _saved(runs, "reference", "bias")}
    return against_density(rows, ["recf-plus", "recf-plus shuffled"], "bias")


def _saved(runs: pd.DataFrame, recipe: str, reference: str) -> pd.DataFrame:
    gaps = recf_tables.gaps(runs, recipe, reference)
    return gaps.assign(value=-1000 * gaps["gap"])


def convergence(curves: pd.DataFrame, recipe: str) -> Figure:
    """Figures 4 and 5: a line for each split at the extreme densities, and a dot at its switch."""
    looks: dict[str, dict[str, Any]] = {
        "high": {"color": plots.BLUE, "marker": "", "dashes": "", "label": "Densest"},
        "low": {"color": plots.ORANGE, "marker": "", "dashes": (3, 1), "label": "Sparsest"},
    }
    curves = curves[curves["recipe"] == recipe]
    data = recorded(curves)
    cells = list(product(recf_tables.METRICS, data))
    titles = [title(name, "\n") if n < len(data) else "" for n, (_, name) in enumerate(cells)]
    figure, grid = charts.panels(titles, 1.55, len(data), sharex="col")
    for axes, (metric, name) in zip(grid, cells, strict=True):
        highest, *_, lowest = grids.densities(name)
        own = curves[(curves["data"] == name) & curves["density"].isin([highest, lowest])]
        own = own.assign(end=own["density"].map({highest: "high", lowest: "low"}))
        each = {"units": "split", "estimator": None, "errorbar": None, "linewidth": 0.9}
        charts.lines(axes, own, "sweep", metric, "end", looks, **each)
        switches = own[own["phase"] == 1].groupby(["density", "split"]).tail(1)
        axes.scatter(switches["sweep"], switches[metric], 10, plots.INK, zorder=3)
        axes.set_ylabel(f"Test {metric.upper()}" if name == data[0] else "")
    switch = {"color": plots.INK, "marker": ".", "label": "The switch"}
    return charts.finish(figure, [*looks.values(), switch], x="Sweep")


def by_density(table: pd.DataFrame) -> pd.DataFrame:
    """A table indexed by data set and density, in order and with a reader's names for both."""
    if table.empty:
        return table
    data = recorded(table.index.to_frame())
    order = sorted(table.index, key=lambda row: (data.index(row[0]), -row[1]))
    named = table.loc[order].rename(index=title, level=0)
    return named.rename(index=lambda density: f"{100 * density:g}%", level=1)


def leads(gaps: pd.DataFrame) -> pd.DataFrame:
    """``recf_tables.savings`` in thousandths of a star: a row a density, and a column a rival."""
    texts = [signed(1000 * gap.mean, 1000 * gap.half) for gap in gaps.itertuples()]
    wide = gaps.assign(text=texts).pivot(index=["data", "density"], columns="method", values="text")
    named = wide[gaps["method"].unique()].rename(columns=lambda method: look(method)["label"])
    return by_density(named.rename_axis(columns="Density"))
