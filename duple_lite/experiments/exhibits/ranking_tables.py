"""The tables of "DUPLE's tables and figures", as text for ``showing.table``."""

from html import escape
from pathlib import Path

import numpy as np
import pandas as pd

from duple_lite import plots
from duple_lite.experiments import duple_tables, grids
from duple_lite.experiments.duple_tables import AS_PRINTED, TABLE_3
from duple_lite.experiments.records import Record, Run
from duple_lite.experiments.showing import NAMES, Html, signed, span, title

TRAINING = {"uniform": "Uniform negatives", "in-batch": "In-batch negatives", "printed": AS_PRINTED}
"""What a reader is told of each recipe."""


def beside_the_paper(cells: pd.DataFrame) -> pd.DataFrame:
    """One recipe's ``comparison``: a block for each data set that was run, and a row a method.

    Where the paper has figures, they stand beside ours. A block of all seven methods ends, as in
    the paper, with DUPLE's lead over the best baseline.
    """
    cells = cells[cells.groupby("data")["seeds"].transform("sum") > 0]
    rows: dict[tuple[str, str], dict[tuple[str, str], str]] = {}
    for cell, ours in zip(cells.itertuples(), duple_tables.written(cells), strict=True):
        row = rows.setdefault((cell.data, duple_tables.method(cell.model, cell.recipe)), {})
        row[cell.metric, "Paper"] = "–" if np.isnan(cell.published) else f"{cell.published:.2f}"
        row[cell.metric, "Ours"] = ours
    if set(TABLE_3) <= set(cells["model"]):
        for lead in duple_tables.improvement(cells).itertuples():
            row = rows.setdefault((lead.data, "DUPLE's lead, %"), {})
            for side, value in [("Paper", lead.published), ("Ours", lead.ours)]:
                row[lead.metric, side] = "–" if np.isnan(value) else signed(value, np.nan)
    if not rows:
        return pd.DataFrame()
    table = pd.DataFrame.from_dict(rows, "index").rename(columns=NAMES, level=0)
    table = table.rename(index=title, level=0).rename(index=plots.name, level=1)
    return table if cells["published"].notna().any() else table.xs("Ours", axis=1, level=1)


def by_data_set(gaps: pd.DataFrame) -> pd.DataFrame:
    """``differences`` with a row for each pair and a column for each data set."""
    texts = [signed(gap.mean, gap.high - gap.mean) for gap in gaps.itertuples()]
    wide = gaps.assign(text=texts).pivot(index="pair", columns="data", values="text")
    ordered = wide.loc[gaps["pair"].unique(), gaps["data"].unique()]
    return ordered.rename(columns=title).rename_axis(columns=None)


def likeness(found: pd.DataFrame) -> pd.DataFrame:
    """``duple_tables.likeness`` with a row for each data set."""
    sides = {"seeds": "Same user, other seed", "users": "Other users, same seed"}
    rows: dict[str, dict[tuple[str, str], str]] = {}
    for row in found.to_dict("records"):
        cells = {
            (TRAINING[row["recipe"]], name): span(row[side], ".2f") for side, name in sides.items()
        }
        rows.setdefault(title(row["data"]), {}).update(cells)
    return pd.DataFrame.from_dict(rows, "index")


def examples(records: list[Record]) -> Html:
    """Figure 5: for each data set the first example with a reason, and then one without."""
    every = [(r, example) for r in records for example in r["explanations"]["examples"]]
    with_reason: dict[str, tuple[Record, Record]] = {}
    for record, example in every:
        if example["because"]:
            with_reason.setdefault(record["data"], (record, example))
    without = [pair for pair in every if not pair[1]["because"]][:1]
    cards = "".join(_card(*pair) for pair in [*with_reason.values(), *without])
    return Html(f'<div class="tex2jax_ignore mathjax_ignore">{cards or "Not run."}</div>')


def _card(record: Record, example: Record) -> str:
    reason = (
        f"because of <i>{escape(example['because'])}</i>"
        if example["because"]
        else "with no reason"
    )
    source = escape(f"{title(record['data'])}, user {example['user']}")
    details = {"Profile": ", ".join(example["profile"]), "Likes": " · ".join(example["history"])}
    lines = "<br>".join(f"<b>{label}:</b> {escape(text)}" for label, text in details.items())
    return (
        f"<details><summary>{source}<br>"
        f'<span style="font-weight: normal">“{escape(example["title"])}”, {reason}</span>'
        f"</summary>{lines}</details>"
    )


def reasons(hits: pd.DataFrame) -> pd.DataFrame:
    """From ``duple_tables.hits``: how many top-ten items have a reason, and how many hit."""
    rows = {}
    for data, own in hits.groupby("data", sort=False):
        totals = own.groupby("part")[["hits", "recommendations"]].sum()
        made, rates = totals["recommendations"], 1000 * totals["hits"] / totals["recommendations"]
        rows[title(data)] = {
            ("", "Items with a reason"): f"{made['explained'] / made.sum():.0%}",
            ("Hits in 1,000 items", "With a reason"): rates["explained"],
            ("Hits in 1,000 items", "Without one"): rates["unexplained"],
            ("Hits in 1,000 items", "At random"): 1000 * own["chance"].mean(),
        }
    table = pd.DataFrame.from_dict(rows, "index")
    return table.map(lambda cell: cell if isinstance(cell, str) else f"{cell:.1f}", "ignore")


def sizes(records: list[Record], published: str | Path) -> pd.DataFrame:
    """Table 2 as numbers: each recorded data set's counts, under ``Paper`` and ``Ours``."""
    theirs = pd.read_csv(Path(published) / "duple_table2.csv", index_col="dataset")
    counts = {record["data"]: record["counts"] for record in records}
    ours = pd.DataFrame(counts, theirs.columns, duple_tables.recorded(records)).T
    both = pd.concat({"Paper": theirs.reindex(ours.index), "Ours": ours}, axis=1)
    return both.swaplevel(axis=1)[theirs.columns].astype(float)


def effort(records: list[Record]) -> pd.DataFrame:
    """For each data set: its runs, seeds and trials, and the runs that reached their cap."""
    training, rows = duple_tables.training(records), {}
    for data in duple_tables.recorded(records):
        own, planned = training[training["data"] == data], grids.declared("duple", data)
        tried = [_trials(run) for run in planned if grids.trials_for(run)]
        rows[title(data)] = {
            "Runs recorded": f"{len(own)} of {len(planned)}",
            "Seeds": own["seed"].nunique(),
            "Settings tried for a method": span(tried, ".0f"),
            "Trained runs that reached the cap": f"{own['capped'].sum()} of {own['cap'].count()}",
        }
    return pd.DataFrame.from_dict(rows, "index")


def _trials(run: Run) -> int:
    """How many settings are tried for a run: those of its one search, or one in each trial."""
    return sum((grids.plan(each) or {"trials": 1})["trials"] for each in grids.trials_for(run))
