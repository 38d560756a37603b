"""The recorded runs that a claim may draw on, and comparisons made from them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import numpy as np

from duple_lite.evaluation.statistics import over_users_and_seeds
from duple_lite.experiments import grids
from duple_lite.experiments.claims.rules import SEEDS_ALONE, USERS_AND_SEEDS, Comparison
from duple_lite.experiments.records import Record, Run
from duple_lite.experiments.statistics import paired_figures

Term = tuple[float, list[Record]]
"""A weight, and the runs whose figures it multiplies."""


class Evidence:
    """A target's runs under one recipe, with those of the references, which have no recipe."""

    def __init__(self, target: str, records: Iterable[Record], recipe: str) -> None:
        self.planned: dict[str, list[Run]] = defaultdict(list)
        for run in grids.declared(target) + grids.declared(f"{target}-full"):
            self.planned[run.data].append(run)
        self._runs: dict[tuple[str, str, float | None], list[Record]] = defaultdict(list)
        for record in records:
            if record["recipe"] in (recipe, "reference"):
                method = " ".join(map(str, [record["model"], *record["changes"].values()]))
                self._runs[record["data"], method, record["density"]].append(record)

    @property
    def data(self) -> list[str]:
        """Every data set that the grids name, whether it was run or not."""
        return list(self.planned)

    def runs(self, data: str, method: str, density: float | None = None) -> list[Record]:
        """A method's record for each of the data set's seeds, or none until all are recorded.

        A method is a model and any control, as in ``recf shuffled``.
        """
        found = self._runs[data, method, density]
        seeds = {run.seed for run in self.planned[data]}
        return found if {record["seed"] for record in found} == seeds else []


def weighted_sum(name: str, measures: Mapping[str, str], terms: Sequence[Term]) -> Comparison:
    """The sum of the terms, user by user and seed by seed, for each measure under its label."""
    weights, methods = zip(*terms, strict=True)
    if not all(methods):
        return Comparison(name)
    tables = {
        label: np.tensordot(weights, paired_figures(measure, *methods), 1)
        for label, measure in measures.items()
    }
    return from_tables(name, tables)


def from_tables(name: str, tables: Mapping[str, np.ndarray]) -> Comparison:
    """The mean of a table (seeds, users) for each measure. One column leaves the seeds alone."""
    estimates = {label: partial(over_users_and_seeds, table) for label, table in tables.items()}
    has_users = all(table.shape[1] > 1 for table in tables.values())
    return Comparison(name, estimates, USERS_AND_SEEDS if has_users else SEEDS_ALONE)
