"""The records of ``python -m benchmarks.peers``, which sets duple-plus beside other libraries."""

import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from duple_lite.data.named import DATASETS
from duple_lite.errors import InputError
from duple_lite.evaluation.statistics import over_users_and_seeds
from duple_lite.experiments.duple_tables import DATA
from duple_lite.experiments.records import Record, unpack

RENAMED = {"ease": "plain EASE", "ease, attributes": "EASE with attributes"}
"""The names that these two contenders have in the records of version 0.1."""
OURS = "duple-plus"
WITHOUT_OWN = "all but own covariance"
"""The one row of the ablation that is not a step: the finished model, less a user's covariance."""


def read(folder: str | Path) -> pd.DataFrame:
    """A row for each ``study``, ``data`` set, ``seed`` and ``model``, with NDCG@10 in per cent.

    ``ndcg`` is the mean of ``per_user``. ``on_seen`` leaves out the users whose test item has no
    training like, and ``unseen`` is the percentage of those.
    """
    rows: list[Record] = []
    for path in record_paths(folder, "*.json", "peers"):
        try:
            rows += _runs(json.loads(path.read_bytes()))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path} is not a record of benchmarks.peers: {error!r}.") from error
    return pd.DataFrame(rows)


def record_paths(folder: str | Path, pattern: str, name: str) -> list[Path]:
    """The records that the benchmark ``name`` wrote, in the order of their data sets."""
    where = Path(folder).expanduser().resolve()
    order = dict.fromkeys([*DATA, *DATASETS])
    paths = [path for data in order for path in sorted((where / data).glob(pattern))]
    if not paths:
        fault = "holds no records" if where.exists() else "does not exist"
        raise InputError(
            f"{where} {fault}. Name the folder that `python -m benchmarks.{name} --out` wrote, "
            f"which has a folder for each data set. The book's own is data/benchmarks/{name}."
        )
    return paths


def _runs(record: Record) -> Iterator[Record]:
    about = {key: record[key] for key in ("study", "data", "seed")}
    seen = unpack(record["seen"]) > 0
    for model, run in record["models"].items():
        per_user = 100 * unpack(run["per_user"])
        yield about | {
            "model": RENAMED.get(model, model),
            "hardware": (record | run)["hardware"],
            "ndcg": 100 * run["test"],
            "on_seen": pd.Series(per_user[seen]).mean(),
            "unseen": 100 * (~seen).mean(),
            "per_user": per_user,
            "seconds": run["seconds"],
            "curve": run["curve"],
        }


def means(runs: pd.DataFrame, study: str, column: str = "ndcg") -> pd.DataFrame:
    """A row for each model and a column for each data set, averaged over the splits."""
    own = runs[runs["study"] == study]
    table = own.groupby(["model", "data"])[column].mean().unstack()
    table = table.reindex(index=own["model"].unique(), columns=own["data"].unique())
    return table.rename_axis(index=None, columns=None)


def timed_alike(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs of those splits on which every model had the same hardware."""
    return runs[runs.groupby(["study", "data", "seed"])["hardware"].transform("nunique") == 1]


def best_rivals(runs: pd.DataFrame, study: str) -> pd.Series:
    """For each data set, the model other than ours with the highest test figure."""
    table = means(runs, study)
    others = table.loc[[model for model in table.index if not model.startswith(OURS)]]
    return pd.Series({data: own.idxmax() for data, own in others.items() if own.count()}, dtype=str)


def gains(runs: pd.DataFrame, study: str, model: str, rivals: pd.Series | str) -> pd.DataFrame:
    """For each data set, a model's lead as a percentage of its rival's NDCG@10.

    ``rivals`` names one rival, or one for each data set. The interval from ``low`` to ``high``
    covers users and splits. Where items are held out whole, each split tests other users, so it
    is over the splits alone.
    """
    rows = []
    for data, own in runs[runs["study"] == study].groupby("data", sort=False):
        rival = rivals if isinstance(rivals, str) else rivals.get(data)
        figure = "ndcg" if study == "new-items" else "per_user"
        pair = own.pivot(index="seed", columns="model", values=figure)
        pair = pair.reindex(columns=[model, rival]).dropna()
        if len(pair):
            ours, theirs = (np.vstack(pair[column].tolist()) for column in pair)
            gap, scale = over_users_and_seeds(ours - theirs), 100 / theirs.mean()
            rows.append((data, rival, scale * gap.mean, scale * gap.low, scale * gap.high))
    numbers = dict.fromkeys(["mean", "low", "high"], float)
    return pd.DataFrame(rows, columns=["data", "rival", *numbers]).astype(numbers)


def steps(runs: pd.DataFrame) -> pd.DataFrame:
    """The ``gains`` of each step of the ablation over the one before, under the name ``pair``."""
    names = [name for name in means(runs, "ablation").index if name != WITHOUT_OWN]
    parts = [
        gains(runs, "ablation", step, before).assign(pair=step.capitalize())
        for before, step in pairwise(names)
    ]
    return pd.concat(parts) if parts else gains(runs[:0], "ablation", "", "").assign(pair="")


def own_covariance(runs: pd.DataFrame) -> pd.DataFrame:
    """The ``gains`` of the ablation's last step over the same model without a user's covariance."""
    names = [name for name in means(runs, "ablation").index if name != WITHOUT_OWN]
    return gains(runs, "ablation", names[-1] if names else OURS, WITHOUT_OWN)
