"""The diagnostic grid: test metrics along training, to explain the paper's figures.

It looks at the test split after every epoch, so nothing here is a result of ours.
"""

from itertools import product

import pandas as pd

from duple_lite.evaluation.metrics import METRICS
from duple_lite.experiments import grids
from duple_lite.experiments.duple_tables import NEAR
from duple_lite.experiments.records import Record

CHOICES = ["model", "recipe", "optimiser", "candidates", "blend_on"]
CURVE = ["data", *CHOICES, "seed"]
"""The columns that name a curve."""
START = {
    "model": "duple",
    "recipe": "uniform",
    "optimiser": "code",
    "candidates": "sampled",
    "blend_on": "validation",
    "length": 1.0,
}
"""What the changes start from. ``length`` is the share of a run's epochs that may be used."""
CHANGES: dict[str, dict[str, object]] = {
    "no change": {},
    "in-batch negatives": {"recipe": "in-batch"},
    "a fifth of the epochs": {"length": 0.2},
    "the paper's rate and batch": {"optimiser": "paper"},
    "candidates by popularity": {"candidates": "sampled_popular"},
    "the covariance form": {"model": "duple-covariance"},
    "λ chosen on test": {"blend_on": "test"},
}


def curves(records: list[Record], paper: pd.DataFrame) -> pd.DataFrame:
    """A row for each epoch of each curve, in per cent.

    ``distance`` is how far the furthest of the four test metrics is from DUPLE's in ``paper``.
    """
    rows = []
    for record in records:
        curve, changes = record["curve"], record["changes"].items()
        optimiser = next(name for name, o in grids.OPTIMISERS.items() if o.items() <= changes)
        run = (record["data"], record["model"], record["recipe"], optimiser)
        for way in product(["sampled", "sampled_popular"], ["validation", "test"]):
            columns = [curve["ndcg@10"], *(curve["/".join([*way, m])] for m in METRICS)]
            for epoch, values in enumerate(zip(*columns, strict=True), 1):
                rows.append((*run, *way, record["seed"], epoch, *(100 * v for v in values)))
    numbers = ["validation", *METRICS]
    table = pd.DataFrame(rows, columns=[*CURVE, "epoch", *numbers])
    table = table.astype({"epoch": int} | dict.fromkeys(numbers, float))
    target = paper.xs("duple", level="model").reindex(table["data"])[list(METRICS)]
    return table.assign(distance=(table[list(METRICS)] - target.to_numpy()).abs().max(axis=1))


def closest(table: pd.DataFrame) -> pd.DataFrame:
    """Each curve's epoch nearest to the paper, with the list of all at which it is ``met``."""
    known = table.dropna(subset="distance")
    groups = [part for _, part in known.groupby(CURVE, sort=False)]
    nearest = known.loc[[part["distance"].idxmin() for part in groups]]
    return nearest.assign(met=[list(part["epoch"][part["distance"] <= NEAR]) for part in groups])


def one_change(table: pd.DataFrame, **start: object) -> pd.DataFrame:
    """For each data set and change, the test metrics at the epoch that validation would keep.

    They are means over the seeds. ``start`` alters what the changes start from.
    """
    share = table["epoch"] / table.groupby(CURVE)["epoch"].transform("max")
    parts = []
    for name, change in CHANGES.items():
        wanted = START | start | change
        chosen = (table[CHOICES] == [wanted[key] for key in CHOICES]).all(axis=1)
        own = table[chosen & (share <= wanted["length"])]
        kept = own.loc[own.groupby(["data", "seed"])["validation"].idxmax()]
        parts.append(kept.assign(change=name))
    return pd.concat(parts).groupby(["data", "change"], sort=False)[["epoch", *METRICS]].mean()
