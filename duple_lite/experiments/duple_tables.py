"""The records of DUPLE's tables and figures as tidy data frames. Metrics are in per cent."""

from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from duple_lite import plots
from duple_lite.data.named import DATASETS
from duple_lite.errors import InputError
from duple_lite.evaluation.metrics import METRICS
from duple_lite.evaluation.statistics import interval
from duple_lite.experiments import grids, showing
from duple_lite.experiments.records import Record
from duple_lite.experiments.statistics import chosen_for

RUN = ["data", "recipe", "model", "seed"]
"""The columns that name a run."""
RECIPES = ("uniform", "in-batch")
TABLE_3, TABLE_4 = (*grids.BASELINES, "duple"), grids.VARIANTS
DATA = (*sorted(grids.RANKING_DATA, key=lambda d: DATASETS[d].stand_in), *grids.FULL_RANKING_DATA)
"""The order in which data sets are shown: the paper's own before their stand-ins."""
NEAR = 3.0
"""A figure within this many points of the paper's counts as matching it."""
CANDIDATES = {"sampled": "uniformly", "sampled_popular": "by popularity"}
"""The two ways to draw the 100 items that a held-out like is ranked among."""
AS_PRINTED = "DUPLE as printed"
"""The method of the recipe ``printed``: the covariance form with the paper's settings, untuned."""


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


def recorded(records: list[Record]) -> list[str]:
    """The data sets that have a record, in the order in which they are shown."""
    found = {record["data"] for record in records}
    return [data for data in DATA if data in found]


def method(model: str, recipe: str) -> str:
    """What tells a row of a table from the others, once the training negatives are fixed."""
    return AS_PRINTED if recipe == "printed" else model


def chose_twice(records: list[Record]) -> list[str]:
    """The data sets whose runs also chose an epoch and λ against candidates drawn by popularity."""
    return recorded([r for r in records if chosen_for(r, "sampled_popular") is not r])


def beside(records: list[Record]) -> list[tuple[str, str]]:
    """The recorded pairs of a model and a recipe that are in neither of the paper's tables."""
    pairs = dict.fromkeys((record["model"], record["recipe"]) for record in records)
    others = [pair for pair in pairs if pair[0] not in {*TABLE_3, *TABLE_4}]
    return sorted(others, key=lambda pair: pair[1] == "reference")


def of_duple(records: list[Record]) -> list[Record]:
    """The runs of ``duple`` and of the printed recipe, by recipe and then by data set."""
    own = [r for r in records if r["model"] == "duple" or r["recipe"] == "printed"]
    recipes = [*RECIPES, "printed"]
    return sorted(own, key=lambda r: (recipes.index(r["recipe"]), DATA.index(r["data"]), r["seed"]))


def metrics(
    records: list[Record], protocol: str = "sampled", part: str = "metrics"
) -> pd.DataFrame:
    """A row of test metrics for each run. ``part`` may be the ``seen`` or ``unseen`` test items.

    A run that also chose an epoch against popular candidates is measured there for those.
    """
    chosen = [(r, chosen_for(r, protocol) if part == "metrics" else r) for r in records]
    rows = [_run(r) | _per_cent(found[part][protocol]) for r, found in chosen if part in found]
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


def settings(records: list[Record]) -> pd.DataFrame:
    """A row for each setting of each model, recipe and data set, with the ``value`` that it had."""
    rows = [
        (record["data"], record["recipe"], record["model"], *setting)
        for record in records
        for setting in record["settings"].items()
    ]
    return pd.DataFrame(rows, columns=[*RUN[:3], "setting", "value"]).drop_duplicates()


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


def likeness(records: list[Record]) -> pd.DataFrame:
    """For each data set, recipe and model with several seeds, two mean correlations of Figure 4.

    ``seeds`` compares one user's matrix with itself under another seed, and ``users`` compares it
    with other users' matrices in the same run.
    """
    groups: dict[tuple[str, ...], list[Record]] = {}
    for record in records:
        if "explanations" in record:
            groups.setdefault(tuple(record[key] for key in RUN[:3]), []).append(record)
    rows = [
        (
            *key,
            agreement(own).mean(),
            np.mean([r["explanations"]["relations"]["correlation_with_other_users"] for r in own]),
        )
        for key, own in groups.items()
        if len(own) > 1
    ]
    return pd.DataFrame(rows, columns=[*RUN[:3], "seeds", "users"])


def comparison(
    records: list[Record],
    paper: pd.DataFrame,
    models: Sequence[str],
    recipes: Sequence[str],
    candidates: str = "sampled",
) -> pd.DataFrame:
    """A row for each cell of a table, recorded or not, with the paper's figure beside ours.

    ``ours`` is the mean over the recorded ``seeds``, ``half`` is half the width of its interval,
    and ``capped`` counts the runs that reached their cap. A stand-in has no published figure.
    """
    wanted = [r for r in records if r["model"] in models and r["recipe"] in recipes]
    runs = metrics(wanted, candidates).assign(capped=training(wanted)["capped"])
    groups, figures, rows = dict(list(runs.groupby(RUN[:3]))), paper.to_dict("index"), []
    for data, recipe, model in product(DATA, recipes, models):
        own = groups.get((data, recipe, model), runs[:0])
        for metric in METRICS:
            theirs = figures.get((data, model), {}).get(metric, np.nan)
            ours, half = interval(own[metric]) if len(own) else (np.nan, np.nan)
            cell = (theirs, ours, half, ours - theirs, len(own), int(own["capped"].sum()))
            rows.append((data, recipe, model, metric, *cell, candidates))
    columns = ["published", "ours", "half", "difference", "seeds", "capped", "candidates"]
    return pd.DataFrame(rows, columns=[*RUN[:3], "metric", *columns])


def comparison_beside(records: list[Record], paper: pd.DataFrame) -> pd.DataFrame:
    """The ``comparison`` of whatever is recorded ``beside`` the methods of the paper's tables."""
    parts = [comparison(records, paper, [model], [recipe]) for model, recipe in beside(records)]
    return pd.concat(parts, ignore_index=True) if parts else comparison([], paper, [], [])


def distances(records: list[Record], paper: pd.DataFrame) -> pd.DataFrame:
    """How near each row of Table 3 comes to the paper's, under each recipe and kind of candidate.

    ``distance`` is the mean over the four metrics of the gap in points, whichever its sign.
    """
    cells = pd.concat(comparison(records, paper, TABLE_3, RECIPES, each) for each in CANDIDATES)
    known = cells.assign(distance=cells["difference"].abs()).dropna(subset="distance")
    return known.groupby([*RUN[:3], "candidates"], sort=False)["distance"].mean().reset_index()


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
    texts, planned = [], {data: len(grids.seeds(data)) for data in table["data"].unique()}
    for row in table.itertuples():
        spread = f" ± {row.half:.1f}" if row.seeds > 1 else ""
        cap = "†" if row.capped else ""
        part = (
            f" ({row.seeds} of {planned[row.data]} seeds)" if row.seeds < planned[row.data] else ""
        )
        texts.append(f"{row.ours:.1f}{spread}{cap}{part}" if row.seeds else "not run")
    return pd.Series(texts, table.index, dtype=str)


def as_files(table: pd.DataFrame, name: str) -> dict[str, str]:
    """A ``comparison`` as the text of two files: CSV, a row a cell, and LaTeX, a row a method.

    The LaTeX leaves out the data sets that were not run at all.
    """
    files = {f"{name}.csv": table.round(3).to_csv(index=False)}
    table = table[table.groupby("data")["seeds"].transform("sum") > 0]
    if table.empty:
        return files | {f"{name}.tex": "Not run.\n"}
    paper = table["published"].map(lambda value: "" if np.isnan(value) else f" [{value:.2f}]")
    cells = table.assign(text=written(table) + paper)
    wide = cells.pivot_table("text", RUN[:3], "metric", aggfunc="first", sort=False)
    lines = []
    for (data, recipe), part in wide[list(METRICS)].groupby(RUN[:2], sort=False):
        heading = showing.title(data) + (f", {recipe} negatives" if recipe in RECIPES else "")
        lines += [r"\midrule", rf"\multicolumn{{5}}{{l}}{{\textbf{{{heading}}}}} \\*"]
        for (*_, model), row in part.iterrows():
            lines.append(" & ".join([plots.name(method(model, recipe)), *row]) + r" \\")
    caption = (
        f"Per cent, against 100 candidates drawn {CANDIDATES[table['candidates'].iloc[0]]}, with "
        "95\\% intervals over the seeds. The paper's figures are in brackets, and a stand-in has "
        "none. † A run reached its cap on epochs."
    )
    head = [
        r"% Needs \usepackage{booktabs, longtable}",
        r"{\footnotesize\setlength{\tabcolsep}{3pt}",
        r"\begin{longtable}{lrrrr}",
        rf"\caption{{{caption}}} \\",
        r"\toprule",
        " & ".join(["Method", *(showing.NAMES[metric] for metric in METRICS)]) + r" \\",
    ]
    latex = "\n".join([*head, *lines, r"\bottomrule", r"\end{longtable}}", ""])
    return files | {f"{name}.tex": latex.replace("±", r"$\pm$").replace("†", r"$^\dagger$")}


def export(table: pd.DataFrame, folder: str | Path, name: str) -> list[Path]:
    """Write a ``comparison`` into a folder, as CSV and as LaTeX."""
    return showing.save(as_files(table, name), folder)


def _run(record: Record) -> dict[str, object]:
    return {key: record[key] for key in RUN}


def _per_cent(values: dict[str, float]) -> dict[str, float]:
    return {name: 100 * value for name, value in values.items()}


def _frame(rows: list[dict[str, object]], numbers: Iterable[str]) -> pd.DataFrame:
    """The rows, with columns of the right types even if there are none."""
    return pd.DataFrame(rows, columns=[*RUN, *numbers]).astype(dict.fromkeys(numbers, float))
