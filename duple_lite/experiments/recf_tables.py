"""The records of RECF's figures as tidy data frames."""

import pandas as pd

from duple_lite.evaluation.statistics import interval
from duple_lite.experiments.records import Record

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
