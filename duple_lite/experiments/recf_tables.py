"""The records of RECF's figures as tidy data frames."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from duple_lite.evaluation.statistics import interval
from duple_lite.experiments.records import Record
from duple_lite.experiments.statistics import difference

METRICS = ["mae", "rmse"]
RUN = ["data", "density", "recipe", "method", "split"]
"""The columns that name a run. A method is a model and its control, as in ``recf shuffled``."""
COUNTS = ["ratings", "labels", "validation", "test"]


def errors(records: list[Record]) -> pd.DataFrame:
    """A row for each run: its test errors, the sweep that was ``kept``, and its sets' sizes."""
    rows = [
        {**_run(record), **record["metrics"], "kept": record["kept"].get("epochs", 0)}
        | record["counts"]
        for record in records
    ]
    return pd.DataFrame(rows, columns=[*RUN, *METRICS, "kept", *COUNTS])


def under(runs: pd.DataFrame, recipe: str) -> pd.DataFrame:
    """One recipe's rows of ``errors``, with those of the references, which have no recipe."""
    return runs[runs["recipe"].isin([recipe, "reference"])]


def gaps(runs: pd.DataFrame, recipe: str, reference: str) -> pd.DataFrame:
    """The runs ``under`` a recipe, each with its ``gap``: its RMSE less the reference's.

    The reference is a method, and is taken on the same split. Runs without one are left out.
    """
    table, keys = under(runs, recipe), ["data", "density", "split"]
    other = table.loc[table["method"] == reference, [*keys, "rmse"]]
    both = table.merge(other, on=keys, suffixes=("", " of reference"))
    return both.assign(gap=both["rmse"] - both["rmse of reference"])


def savings(records: list[Record], recipe: str, method: str, rivals: Sequence[str]) -> pd.DataFrame:
    """The RMSE that a method saves over each rival, which is named in the column ``method``.

    There is a row for each data set, density and rival, with the ``mean`` difference and ``half``
    its interval. The intervals of one density hold together with 95% confidence.
    """
    runs = defaultdict(list)
    for record in records:
        if record["recipe"] in (recipe, "reference"):
            runs[record["data"], record["density"], _run(record)["method"]].append(record)
    rows = []
    for data, density in [key[:2] for key in runs if key[2] == method]:
        for rival in rivals:
            pair = runs[data, density, rival], runs[data, density, method]
            gap = difference(*pair, "rmse", len(rivals))
            rows.append((data, density, rival, gap.mean, gap.high - gap.mean))
    table = pd.DataFrame(rows, columns=["data", "density", "method", "mean", "half"])
    return table.astype({"mean": float, "half": float}).dropna(subset="mean")


def curves(records: list[Record]) -> pd.DataFrame:
    """A row for each sweep of the runs whose test errors were followed: those of plain ``recf``."""
    rows = [
        (*_run(record).values(), sweep, *values)
        for record in records
        if "test/rmse" in (curve := record["curve"])
        for sweep, values in enumerate(
            zip(*(curve[key] for key in ["phase", "loss", "test/mae", "test/rmse"]), strict=True), 1
        )
    ]
    return pd.DataFrame(rows, columns=[*RUN, "sweep", "phase", "objective", *METRICS])


def phase_ends(records: list[Record]) -> pd.DataFrame:
    """The last sweep of each phase of ``curves``, as the methods ``phase 1`` and ``phase 2``."""
    ends = curves(records).drop_duplicates([*RUN, "phase"], keep="last")
    return ends.assign(method=[f"phase {phase:.0f}" for phase in ends["phase"]])


def summarise(table: pd.DataFrame, by: list[str], column: str) -> pd.DataFrame:
    """A column's ``mean`` in each group, its interval's ``half`` width, and how many ``runs``."""
    rows = [(*key, *interval(part[column]), len(part)) for key, part in table.groupby(by)]
    return pd.DataFrame(rows, columns=[*by, "mean", "half", "runs"])


def _run(record: Record) -> dict[str, object]:
    method = " ".join([record["model"], *record["changes"].values()])
    values = [record["data"], record["density"], record["recipe"], method, record["seed"]]
    return dict(zip(RUN, values, strict=True))
