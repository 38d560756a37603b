"""What ``compare`` returns: its figures, their paired differences, and tables to print."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from duple_lite.errors import InputError
from duple_lite.evaluation.search import Search
from duple_lite.evaluation.statistics import CONFIDENCE, interval, over_users_and_seeds
from duple_lite.evaluation.tasks import Task
from duple_lite.files import as_csv
from duple_lite.settings import Settings

Metrics = Sequence[str] | str | None
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
_LATEX |= {"±": r"$\pm$", "↑": r"$^\uparrow$", "↓": r"$^\downarrow$"} | {
    c: f"\\{c}" for c in "&%$#_{}"
}


class Comparison(pd.DataFrame):
    """A data frame with a row for each model, and a ``mean`` and a ``±`` for each metric.

    ``attrs["runs"]`` holds each run's figures. Where a method takes ``metrics``, they are names of
    columns, such as "full recall@20". ``against`` is the model that the others are compared with,
    which is the first unless you name another.
    """

    _metadata = ["per_user", "settings", "searches", "task", "note"]  # noqa: RUF012
    per_user: pd.DataFrame
    """A row for each model, seed and test user. The mean of a run's rows is that run's figure."""
    settings: dict[str, Settings]
    """The settings that each model ran with."""
    searches: dict[str, Search]
    """The search of each model that was tuned."""
    task: Task
    note: str

    @classmethod
    def of(
        cls,
        found: dict[tuple[str, int], tuple[dict[str, float], pd.DataFrame, str]],
        task: Task,
        settings: dict[str, Settings],
        searches: dict[str, Search],
    ) -> Comparison:
        runs = [{"model": model, "seed": seed, **run[0]} for (model, seed), run in found.items()]
        table = cls(means_and_intervals(pd.DataFrame(runs).drop(columns="seed")))
        table.attrs["runs"] = runs
        table.per_user = pd.concat({k: run[1] for k, run in found.items()}, names=["model", "seed"])
        table.task, table.settings, table.searches = task, settings, searches
        table.note = next(iter(found.values()))[2]
        return table

    def differences(self, against: str | None = None, metrics: Metrics = None) -> pd.DataFrame:
        """Each model's paired difference from ``against``: ``mean``, ``low``, ``high``, ``p``.

        The intervals cover the choice of both users and seeds. For each metric they are corrected
        for the number of models compared, so that they all hold together with 95% confidence.
        """
        against, rows = self._against(against), {}
        others = self.index.drop(against)
        for metric in (m for m in self._chosen(metrics) if m in self.per_user):
            values = self.per_user[metric]
            for model in others:
                gaps = (values[model] - values[against]).unstack()
                rows[metric, model] = asdict(over_users_and_seeds(gaps, len(others)))
        index = pd.MultiIndex.from_tuples(list(rows), names=["metric", "model"])
        return pd.DataFrame(list(rows.values()), index, ["mean", "low", "high", "p"], dtype=float)

    def summary(self, against: str | None = None, metrics: Metrics = None) -> pd.DataFrame:
        """The main metrics as text. An arrow marks a significant difference from ``against``."""
        gaps, cells = self.differences(against, metrics), {}
        clear = gaps["mean"][gaps["p"] < 1 - CONFIDENCE]
        for metric in self._chosen(metrics):
            cells[metric] = [
                f"{mean:.4f}"
                + ("" if pd.isna(half) else f" ± {half:.4f}")
                + ("" if (gap := clear.get((metric, model))) is None else "↑" if gap > 0 else "↓")
                for model, (mean, half) in self[metric].iterrows()
            ]
        return pd.DataFrame(cells, self.index)

    def caption(self, against: str | None = None) -> str:
        """How the figures were made, and what the marks mean."""
        task, seeds = self.task, self.per_user.index.unique("seed")
        text = (
            f"Test figures on {task.data.name}, with the {task.protocol.split_of(task.data)} split"
        )
        text += f": means over {len(seeds)} seeds ± their 95% intervals." if len(seeds) > 1 else "."
        if self.searches:
            most = max(len(search.table) for search in self.searches.values())
            text += (
                f" Each model was tuned in up to {most} trials, by {task.criterion} on validation."
            )
        if len(self) > 1:
            over = "users and seeds" if len(seeds) > 1 else "users, for one seed"
            text += (
                " ↑ and ↓ mark a figure significantly above or below that of "
                f"{self._against(against)} (paired over {over}; 5% level, with Bonferroni's "
                "correction in each column)."
            )
        return f"{text} {self.note}".strip()

    def csv(self, against: str | None = None, metrics: Metrics = None) -> str:
        """A line for each model and every metric, with its difference from ``against``."""
        chosen = list(self.columns.unique(0)) if metrics is None else self._chosen(metrics)
        means = pd.concat({metric: self[metric] for metric in chosen}, names=["metric"])
        gaps = self.differences(against, chosen).rename(columns={"mean": "difference"})
        table = means.rename(columns={"±": "half_width"}).assign(against=self._against(against))
        return as_csv(table.join(gaps).swaplevel().reset_index())

    def latex(self, against: str | None = None, metrics: Metrics = None) -> str:
        """``summary`` as a table for LaTeX's booktabs package, with each column's best in bold."""
        cells = self.summary(against, metrics).map(_escaped)
        for metric in cells:
            means = self.task.sign * self[metric, "mean"].round(4)
            best = means == means.max()
            cells.loc[best, metric] = cells[metric][best].str.replace(
                r"^(\S+?\.\d+)", r"\\textbf{\1}", regex=True
            )
        protocols = {metric.rpartition(" ")[0] for metric in cells}
        heads = [_escaped(_heading(metric, protocols != {"full"})) for metric in cells]
        lines = [
            " & ".join([_escaped(str(model)), *row]) + r" \\" for model, row in cells.iterrows()
        ]
        ranked = " Every item is ranked." if protocols == {"full"} else ""
        return "\n".join(
            [
                r"% Needs \usepackage{booktabs}",
                r"\begin{table*}",
                r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
                rf"\caption{{{_escaped(self.caption(against))}{ranked} The best is in bold.}}",
                rf"\begin{{tabular}}{{{'l' * (1 + len(heads))}}}",
                r"\toprule",
                " & ".join(["Model", *heads]) + r" \\",
                r"\midrule",
                *lines,
                r"\bottomrule",
                r"\end{tabular}",
                r"\end{table*}",
                "",
            ]
        )

    def _against(self, model: str | None) -> str:
        if model is not None and model not in self.index:
            raise InputError(f"There is no row {model!r}, only: {', '.join(map(str, self.index))}.")
        return self.index[0] if model is None else model

    def _chosen(self, metrics: Metrics) -> list[str]:
        return self.task.columns([metrics] if isinstance(metrics, str) else metrics)


def means_and_intervals(runs: pd.DataFrame) -> pd.DataFrame:
    """From a row for each run, a row for each ``model``: every figure's ``mean`` and ``±``."""
    parts = [("mean", lambda values: interval(values)[0]), ("±", lambda v: interval(v)[1])]
    return runs.groupby("model", sort=False).agg(parts)


def _heading(metric: str, with_protocol: bool) -> str:
    protocol, _, name = metric.rpartition(" ")
    name = name.capitalize() if re.match("recall|precision|coverage", name) else name.upper()
    return f"{name} ({protocol.replace('_', ', ')})" if protocol and with_protocol else name


def _escaped(text: Any) -> str:
    return "".join(_LATEX.get(character, character) for character in text)
