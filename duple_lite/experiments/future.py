"""The records of ``python -m benchmarks.future``, which asks each model for what comes next."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from duple_lite.errors import InputError
from duple_lite.evaluation.statistics import over_users_and_seeds
from duple_lite.experiments.peers import OURS, record_paths
from duple_lite.experiments.records import unpack

TESTS = {"time": 3, "last": 1}
"""How many tests a finished run of each study has."""
VARIANTS = {
    "no times": "Over no times at all",
    "no drift": "Over no drifting means",
    "no follows": "Over not counting what follows",
    "no trend": "Over no trend",
    "other horizon": "Over the other blend",
}


def read(folder: str | Path) -> pd.DataFrame:
    """The finished runs, as ``peers.read`` gives its own. A ``seed`` is here a cut's number."""
    rows = []
    for path in record_paths(folder, "*/*.json", "future"):
        try:
            record = json.loads(path.read_bytes())
            about = {key: record[key] for key in ("study", "data", "model")}
            tests = record["tests"] if len(record["tests"]) == TESTS[record["study"]] else []
            for number, test in enumerate(tests):
                figures = {"ndcg": 100 * test["test"], "per_user": 100 * unpack(test["per_user"])}
                cost = {key: test[key] for key in ("seconds", "hardware")}
                rows.append(about | {"seed": number} | figures | cost)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path} is not a record of benchmarks.future: {error!r}.") from error
    return pd.DataFrame(rows)


def gains(
    runs: pd.DataFrame, study: str, rivals: pd.Series | str, model: str = OURS
) -> pd.DataFrame:
    """For each data set, a model's lead as a percentage of its rival's NDCG@10.

    ``rivals`` names one rival, or one for each data set. The interval from ``low`` to ``high`` is
    paired by user. Each cut counts equally, and the cuts are taken as given: they are the last
    three tenths of the log, and not a sample of moments.
    """
    rows = []
    for data, own in runs[runs["study"] == study].groupby("data", sort=False):
        rival = rivals if isinstance(rivals, str) else rivals.get(data)
        if {model, rival} <= set(own["model"]):
            ours, theirs = (np.stack(own["per_user"][own["model"] == x]) for x in (model, rival))
            rows.append((data, rival, *_lead(ours - theirs, np.nanmean(theirs, 1).mean() / 100)))
    numbers = dict.fromkeys(["mean", "low", "high"], float)
    return pd.DataFrame(rows, columns=["data", "rival", *numbers]).astype(numbers)


def earned(runs: pd.DataFrame) -> pd.DataFrame:
    """The ``gains`` of the default model over each of its variants, in each ``test``."""
    parts = [
        gains(runs, study, f"{OURS}, {variant}", f"{OURS}, defaults").assign(test=test, pair=label)
        for study, test in {"time": "Later likes", "last": "The next like"}.items()
        for variant, label in VARIANTS.items()
    ]
    return pd.concat(parts)


def _lead(differences: np.ndarray, unit: float) -> np.ndarray:
    """The mean of ``differences`` (cuts, users) and its interval. A user's cuts go together."""
    present = ~np.isnan(differences)
    weights, means = present / present.sum(1, keepdims=True), np.nanmean(differences, 1)
    errors = np.nansum(weights * (differences - means[:, None]), 0)[present.any(0)] / len(means)
    gap = over_users_and_seeds(means.mean() + errors * len(errors))
    return np.array([gap.mean, gap.low, gap.high]) / unit
