"""The figures of "DUPLE's tables and figures"."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from duple_lite import plots
from duple_lite.experiments import duple_tables, grids
from duple_lite.experiments.duple_tables import RECIPES
from duple_lite.experiments.exhibits.ranking_tables import TRAINING
from duple_lite.experiments.records import Record
from duple_lite.experiments.showing import DATA_NAMES, original, title
from duple_lite.plots import charts

RECIPE_LOOKS: dict[str, dict[str, Any]] = {
    "uniform": {"color": plots.BLUE, "marker": "o", "label": TRAINING["uniform"]},
    "in-batch": {"color": plots.RED, "marker": "s", "label": TRAINING["in-batch"]},
    "printed": plots.look("duple-covariance") | {"label": TRAINING["printed"]},
}
"""A look for each way of training, where a figure is about DUPLE alone."""
_COLOURS = (plots.INK, plots.ORANGE, plots.SKY, plots.WINE, plots.GREEN, plots.PURPLE, plots.GREY)


def numbered(labels: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    """Looks for series that are not models, such as data sets, given in turn."""
    return {
        key: {"color": _COLOURS[n % len(_COLOURS)], "marker": "os^Dv<>PX"[n % 9], "label": label}
        for n, (key, label) in enumerate(labels.items())
    }


def standing(leads: pd.DataFrame, paper: pd.DataFrame) -> Figure:
    """Each baseline's NDCG@10 less DUPLE's, in the paper and in our ``differences`` from DUPLE."""
    looks = {plots.name(model): plots.look(model) for model in grids.BASELINES}
    rows = {original(data): "*" * duple_tables.is_stand_in(data) for data in leads["data"]}
    ours = leads.assign(data=leads["data"].map(original), gap=-leads["mean"])
    printed = paper["ndcg@10"].unstack().rename(columns=plots.name)
    theirs = printed.sub(printed["DUPLE"], axis=0).stack().rename_axis(["data", "pair"])
    sides = {"In the paper": theirs.rename("gap").reset_index(), "In our runs": ours}
    figure, grid = charts.panels(list(sides) if rows else [], 2.2, sharex=True, sharey=True)
    for axes, table in zip(grid, sides.values(), strict=False):
        own = table[["data", "pair", "gap"]]
        charts.dots(axes, own, "gap", "data", "pair", looks, list(rows), dodge=0.45)
        charts.zero(axes, plots.COLOURS["duple"])
    if grid:
        grid[0].set_yticks(range(len(rows)), [DATA_NAMES[data] + rows[data] for data in rows])
    label = "NDCG@10 less DUPLE's, in points. Right of the line beats DUPLE."
    return charts.finish(figure, looks.values(), 6, x=label)


def forest(gaps: pd.DataFrame, label: str) -> Figure:
    """``differences`` under both recipes: a panel for each pair, and a row for each data set."""
    names = list(gaps["pair"].unique())
    looks = {recipe: RECIPE_LOOKS[recipe] for recipe in RECIPES}
    table = gaps.assign(data=[title(data, "\n") for data in gaps["data"]])
    titles = [name.replace(" less ", "\nless ") for name in names]
    figure, grid = charts.panels(titles, 2.9, sharex=True, sharey=True)
    for axes, name in zip(grid, names, strict=True):
        own, rows = table[table["pair"] == name], list(table["data"].unique())
        charts.dots(axes, own, "mean", "data", "recipe", looks, rows, dodge=0.35)
        charts.zero(axes)
    return charts.finish(figure, looks.values(), x=label)


def learning_curves(records: list[Record], data: Sequence[str]) -> Figure:
    """Figure 3: a row for each data set and a line for each run, with a dot at the kept epoch."""
    own = duple_tables.of_duple(records)
    curves = duple_tables.curves(own).merge(duple_tables.training(own)[[*duple_tables.RUN, "kept"]])
    columns = {
        "loss": "Training loss",
        "mrr": "Validation\nMRR, %",
        "hr@10": "Validation\nHR@10, %",
    }
    dashes = dict(zip(RECIPE_LOOKS, ["", (4, 1.5), (1, 1)], strict=True))
    looks: dict[str, dict[str, Any]] = {
        key: look | {"marker": "", "dashes": dashes[key]} for key, look in RECIPE_LOOKS.items()
    }
    cells = list(product(data, columns))
    figure, grid = charts.panels([columns[c] if d == data[0] else "" for d, c in cells], 1.5, 3)
    for axes, (name, column) in zip(grid, cells, strict=True):
        runs = curves[curves["data"] == name]
        each = {"units": "seed", "estimator": None, "errorbar": None, "linewidth": 1}
        charts.lines(axes, runs, "epoch", column, "recipe", looks, **each)
        kept = runs[runs["epoch"] == runs["kept"]]
        colours = [looks[recipe]["color"] for recipe in kept["recipe"]]
        axes.scatter(kept["epoch"], kept[column], 14, colours, zorder=3)
        axes.set_ylabel(title(name, "\n") if column == "loss" else "")
    short = [look | {"label": look["label"].removesuffix(" negatives")} for look in looks.values()]
    return charts.finish(figure, short, x="Epoch")


def below_the_best(table: pd.DataFrame, setting: str) -> pd.DataFrame:
    """Each value's mean ``validation`` figure, less the best for its data set and recipe."""
    means = table.groupby(["data", "recipe", setting], sort=False)["validation"].mean()
    return (means - means.groupby(["data", "recipe"]).transform("max")).reset_index()


def sweep(table: pd.DataFrame, setting: str, label: str, *, log: bool = False) -> Figure:
    """What ``below_the_best`` gives: a panel for each recipe, and a line for each data set."""
    recipes = [recipe for recipe in RECIPES if recipe in set(table["recipe"])]
    every = numbered({data: title(data) for data in duple_tables.DATA})
    looks = {data: look for data, look in every.items() if data in set(table["data"])}
    height = 2 + 0.1 * len(looks)
    figure, grid = charts.panels([TRAINING[recipe] for recipe in recipes], height, sharey=True)
    for axes, recipe in zip(grid, recipes, strict=True):
        own = table[table["recipe"] == recipe]
        charts.lines(axes, own, setting, "validation", "data", looks, errorbar=None)
        if log:
            axes.set_xscale("log")
            axes.set_xticks(values := own[setting].unique(), [f"{value:g}" for value in values])
            axes.minorticks_off()
    return charts.finish(figure, looks.values(), 2, x=label, y="NDCG@10 less the best")


def extremes(matrix: pd.DataFrame) -> list[tuple[int, int]]:
    """The places of the two lowest entries above the diagonal, and then of the two highest."""
    rows, columns = np.triu_indices(len(matrix), 1)
    picked = matrix.to_numpy()[rows, columns].argsort()[[0, 1, -2, -1]]
    return list(zip(rows[picked], columns[picked], strict=True))


def first_runs(records: list[Record]) -> list[Record]:
    """Each data set's first run, beginning with the two on which the paper draws Figure 4."""
    firsts = {record["data"]: record for record in reversed(records)}
    drawn = ["amazon-women", "ml-1m", *DATA_NAMES]
    return [firsts[data] for data in sorted(firsts, key=lambda data: drawn.index(original(data)))]


def relations(records: list[Record]) -> Figure:
    """Figure 4 for each of these runs, with its extremes boxed."""
    titles = [f"{title(r['data'])}, user {r['explanations']['relations']['user']}" for r in records]
    figure, grid = charts.panels(titles, 3.8, columns=1)
    for axes, record in zip(grid, records, strict=True):
        plots.relation_map(axes, matrix := duple_tables.relations(record))
        for (a, b), colour in zip(
            extremes(matrix), 2 * [plots.INK] + 2 * [plots.ORANGE], strict=True
        ):
            for corner in [(a - 0.5, b - 0.5), (b - 0.5, a - 0.5)]:
                axes.add_patch(Rectangle(corner, 1, 1, fill=False, color=colour, linewidth=2))
    return charts.finish(figure)


def recall(quality: pd.DataFrame) -> Figure:
    """From ``duple_tables.explanations``: what DUPLE's profiles and two counted lists recall."""
    counted = {
        "own": {"color": plots.INK, "marker": "^", "label": "Counted in own likes"},
        "global": {"color": plots.GREY, "marker": "X", "label": "One list for everybody"},
    }
    looks = {key: look | {"label": f"DUPLE, {key}"} for key, look in RECIPE_LOOKS.items()}
    looks |= {"printed": RECIPE_LOOKS["printed"], **counted}
    learned = quality[["data", "recipe", "learned"]].rename(columns={"learned": "recall"})
    lists = quality.melt("data", list(counted), "recipe", "recall")
    table = pd.concat([learned, lists]).groupby(["data", "recipe"], sort=False).mean().reset_index()
    table["data"] = [title(data, "\n") for data in table["data"]]
    figure, grid = charts.panels([""] if len(table) else [], 2.7)
    for axes in grid:
        charts.dots(axes, table, "recall", "data", "recipe", looks, table["data"].unique(), 0.4)
    label = "Attributes of the held-out item in the profile, %"
    return charts.finish(figure, looks.values(), 2, x=label)
