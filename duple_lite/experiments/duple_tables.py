"""The records of DUPLE's tables and figures as tidy data frames. Metrics are in per cent."""

from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from duple_lite.data.named import DATASETS
from duple_lite.errors import InputError
from duple_lite.evaluation.metrics import METRICS
from duple_lite.evaluation.statistics import interval
from duple_lite.experiments import grids
from duple_lite.experiments.records import Record
from duple_lite.files import write_atomically

RUN = ["data", "recipe", "model", "seed"]
"""The columns that name a run."""
RECIPES = ("uniform", "in-batch")
TABLE_3, TABLE_4 = (*grids.BASELINES, "duple"), grids.VARIANTS
DATA = (*sorted(grids.RANKING_DATA, key=lambda d: DATASETS[d].stand_in), *grids.FULL_RANKING_DATA)
"""The order in which data sets are shown: the paper's own before their stand-ins."""
NEAR = 3.0
"""A figure within this many points of the paper's meets it."""


def published(folder: str | Path) -> pd.DataFrame:
    """The distinct rows of the paper's Tables 3 and 4, indexed by data set and model."""
    paths = [Path(folder) / f"duple_table{number}.csv" for number in (3, 4)]
    if not all(path.is_file() for path in paths):
        raise InputError(f"{folder} should hold the paper's tables, as data/published does.")
    table = pd.concat(map(pd.read_csv, paths)).drop_duplicates()
    return table.rename(columns={"dataset": "data"}).set_index(["data", "model"])


def is_stand_in(data: str) -> bool:
    """Whether a data set only resembles one of the paper's."""
    return DATASETS[data].stand_in


def command(data: str, target: str = "duple") -> str:
    """The command that records a data set's runs."""
    target = "duple-full" if target == "duple" and data in grids.FULL_RANKING_DATA else target
    return f"duple-lite reproduce {target} --data {data}"


def metrics(
    records: list[Record], protocol: str = "sampled", part: str = "metrics"
) -> pd.DataFrame:
    """A row of test metrics for each run. ``part`` may be the ``seen`` or ``unseen`` test items."""
    rows = [_run(r) | _per_cent(r[part][protocol]) for r in records if part in r]
    return _frame(rows, METRICS)


def training(records: list[Record]) -> pd.DataFrame:
    """A row for each run: the ``epochs`` run, its ``cap``, and what validation chose and scored."""
    rows = [
        _run(r)
        | {
            "epochs": r["epochs"],
            "cap": r["settings"].get("epochs"),
            "kept": r["kept"].get("epochs"),
            "blend": r["kept"].get("blend"),
            "rank": r["settings"].get("rank"),
            "validation": 100 * r["validation"]["ndcg@10"],
            "unseen": 100 * r.get("share_unseen", np.nan),
        }
        for r in records
    ]
    table = _frame(rows, ["epochs", "cap", "kept", "blend", "rank", "validation", "unseen"])
    return table.assign(capped=table["epochs"] == table["cap"])


def curves(records: list[Record]) -> pd.DataFrame:
    """A row for each epoch of each run: its loss and its validation metrics."""
    rows = [
        _run(r) | {"epoch": n + 1, "loss": loss} | {m: 100 * r["curve"][m][n] for m in METRICS}
        for r in records
        for n, loss in enumerate(r["curve"]["loss"])
    ]
    return _frame(rows, ["epoch", "loss", *METRICS])


def blends(records: list[Record]) -> pd.DataFrame:
    """A row for each λ of each run of ``duple``: its validation NDCG@10 at the kept epoch."""
    rows = [
        _run(r) | {"blend": blend, "validation": 100 * value}
        for r in records
        if (sweep := r.get("validation_by_blend"))
        for blend, value in zip(sweep["blend"], sweep["ndcg@10"], strict=True)
    ]
    return _frame(rows, ["blend", "validation"])


def explanations(records: list[Record]) -> pd.DataFrame:
    """A row for each run that explains: its coverage, and the recall of three kinds of profile."""
    rows = [
        _run(r) | _per_cent({"coverage": found["coverage"], **found["recall"]})
        for r in records
        if (found := r.get("explanations"))
    ]
    return _frame(rows, ["coverage", "learned", "own", "global"])


def hits(records: list[Record]) -> pd.DataFrame:
    """A row for each run's ``explained`` and ``unexplained`` top-ten items, with their hits.

    ``chance`` is the share of hits among items drawn at random.
    """
    rows = [
        _run(r)
        | {"part": part, "hits": hit, "recommendations": made, "chance": 1 / r["counts"]["items"]}
        for r in records
        for part, (hit, made) in r.get("explanations", {}).get("hits", {}).items()
    ]
    return pd.DataFrame(rows, columns=[*RUN, "part", "hits", "recommendations", "chance"])


def relations(record: Record) -> pd.DataFrame:
    """A run's matrix for Figure 4, as ``Recommender.relations`` gave it."""
    found = record["explanations"]["relations"]
    names = found["attributes"]
    upper = np.zeros((len(names), len(names)))
    upper[np.triu_indices(len(names), 1)] = found["upper_triangle"]
    table = pd.DataFrame(upper + upper.T + np.eye(len(names)), names, names)
    table.attrs["matrix"] = found["matrix"]
    return table


def agreement(records: list[Record]) -> np.ndarray:
    """For each pair of these runs, the correlation between their matrices' off-diagonal entries."""
    if len(records) < 2:
        return np.empty(0)
    entries = [r["explanations"]["relations"]["upper_triangle"] for r in records]
    return np.corrcoef(entries)[np.triu_indices(len(records), 1)]


def comparison(
    records: list[Record], paper: pd.DataFrame, models: Sequence[str], recipes: Sequence[str]
) -> pd.DataFrame:
    """A row for each cell of a table, recorded or not, with the paper's figure beside ours.

    ``ours`` is the mean over the recorded ``seeds``, ``half`` is half the width of its interval,
    and ``capped`` counts the runs that reached their cap. A stand-in has no published figure.
    """
    runs = metrics(records).assign(capped=training(records)["capped"])
    groups, figures, rows = dict(list(runs.groupby(RUN[:3]))), paper.to_dict("index"), []
    for data, recipe, model in product(DATA, recipes, models):
        own = groups.get((data, recipe, model), runs[:0])
        for metric in METRICS:
            theirs = figures.get((data, model), {}).get(metric, np.nan)
            ours, half = interval(own[metric]) if len(own) else (np.nan, np.nan)
            cell = (theirs, ours, half, ours - theirs, len(own), int(own["capped"].sum()))
            rows.append((data, recipe, model, metric, *cell))
    columns = ["metric", "published", "ours", "half", "difference", "seeds", "capped"]
    return pd.DataFrame(rows, columns=[*RUN[:3], *columns])


def improvement(table: pd.DataFrame) -> pd.DataFrame:
    """%impro for a ``comparison``: DUPLE's lead over the best baseline, as a share of the latter.

    It is missing until all seven methods have a figure.
    """
    wide = table.pivot(index=["data", "recipe", "metric"], columns="model")
    leads = {
        side: wide[side]["duple"] / wide[side][list(grids.BASELINES)].max(axis=1, skipna=False)
        for side in ("published", "ours")
    }
    return (100 * (pd.DataFrame(leads) - 1)).reset_index()


def written(table: pd.DataFrame) -> pd.Series:
    """Each cell of a ``comparison`` as text. A dagger marks a run that reached its cap."""
    texts = []
    for row in table.itertuples():
        spread = f" ± {row.half:.1f}" if row.seeds > 1 else ""
        cap = "†" if row.capped else ""
        part = f" ({row.seeds} of {len(grids.SEEDS)} seeds)" if row.seeds < len(grids.SEEDS) else ""
        texts.append(f"{row.ours:.1f}{spread}{cap}{part}" if row.seeds else "not run")
    return pd.Series(texts, table.index, dtype=str)


def export(table: pd.DataFrame, folder: str | Path, name: str) -> list[Path]:
    """Write a ``comparison`` as CSV, a row a cell, and as LaTeX, a row a method."""
    target = Path(folder).expanduser()
    if target.is_file():
        raise InputError(f"{target} is a file. Name a folder for the tables.")
    paper = table["published"].map(lambda value: "" if np.isnan(value) else f" [{value:.2f}]")
    cells = table.assign(text=written(table) + paper)
    wide = cells.pivot_table("text", RUN[:3], "metric", aggfunc="first", sort=False)
    latex = wide.rename(columns=str.upper).to_latex(
        longtable=True,
        multirow=False,
        caption="Per cent, with 95\\% intervals over the seeds. The paper's figures are in "
        "brackets; the 5core sets are stand-ins and have none. † A run reached its cap on epochs.",
    )
    texts = {
        "csv": table.round(3).to_csv(index=False),
        "tex": latex.replace("±", r"$\pm$").replace("†", r"$^\dagger$"),
    }
    paths = [target / f"{name}.{suffix}" for suffix in texts]
    for path, text in zip(paths, texts.values(), strict=True):
        write_atomically(path, text.encode())
    return paths


def _run(record: Record) -> dict[str, object]:
    return {key: record[key] for key in RUN}


def _per_cent(values: dict[str, float]) -> dict[str, float]:
    return {name: 100 * value for name, value in values.items()}


def _frame(rows: list[dict[str, object]], numbers: Iterable[str]) -> pd.DataFrame:
    """The rows, with columns of the right types even if there are none."""
    return pd.DataFrame(rows, columns=[*RUN, *numbers]).astype(dict.fromkeys(numbers, float))
