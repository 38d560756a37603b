"""Paired differences in NDCG@10 between DUPLE's methods, on every data set that has them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from duple_lite import plots
from duple_lite.evaluation.statistics import over_users_and_seeds
from duple_lite.experiments import duple_tables, grids
from duple_lite.experiments.claims.duple_cases import PAIRS
from duple_lite.experiments.records import Record
from duple_lite.experiments.statistics import paired_figures

Pairs = Mapping[str, tuple[Sequence[str], Sequence[str]]]
"""Under each name, two groups of methods. The second group's mean is taken from the first's."""


def pairs(*each: tuple[str, str]) -> Pairs:
    """Pairs of single methods, under names such as "AMR less BPR"."""
    return {f"{plots.name(a)} less {plots.name(b)}": ([a], [b]) for a, b in each}


def duple_against(methods: Iterable[str]) -> Pairs:
    """DUPLE paired with each of these methods, under that method's name."""
    return {plots.name(method): (["duple"], [method]) for method in methods}


GROUPS: Pairs = {
    "The paper's two groups": (["ex-dvmf", "amcf", "narre", "duple"], ["bpr", "amr", "dvmf"])
}
"""Section 4.3's methods with a specific preference, and those with a general one alone."""
ATTRIBUTES = pairs(*PAIRS.items())
"""Pairs that differ only in whether they see the attributes."""
BASELINES = pairs(
    ("amr", "bpr"),
    ("dvmf", "bpr"),
    ("dvmf", "amr"),
    ("amcf", "bpr"),
    ("ex-dvmf", "amcf"),
    ("narre", "amcf"),
)
"""The pairs of baselines on which Section 4.3 remarks, with the one that it puts ahead first."""
VARIANTS: Pairs = {
    **pairs(("duple", "duple-diag"), ("duple", "duple-iden"), ("duple-diag", "duple-iden")),
    "DUPLE-iden less the mean of all six baselines": (["duple-iden"], grids.BASELINES),
}
"""The pairs on which Section 4.4 remarks."""


def differences(
    records: list[Record], among: Pairs, recipe: str = "uniform", candidates: str = "sampled"
) -> pd.DataFrame:
    """A row for each data set and recorded ``pair``: its ``mean`` difference, ``low`` and ``high``.

    ``side`` is 1 where the interval lies above zero, -1 where it lies below, and otherwise 0. The
    intervals cover users and seeds, and those of one data set hold together with 95% confidence.
    """
    runs = defaultdict(list)
    for record in records:
        if record["recipe"] == recipe or record["recipe"] not in duple_tables.RECIPES:
            runs[record["data"], duple_tables.method(record["model"], record["recipe"])].append(
                record
            )
    rows = []
    for data in duple_tables.recorded(records):
        tables = {}
        for name, (first, second) in among.items():
            figures = paired_figures(candidates, *(runs[data, each] for each in [*first, *second]))
            if figures[0].size:
                tables[name] = np.mean(figures[: len(first)], 0) - np.mean(figures[len(first) :], 0)
        for name, table in tables.items():
            gap = over_users_and_seeds(table, len(tables))
            side = (gap.low > 0) - (gap.high < 0)
            rows.append((data, recipe, candidates, name, gap.mean, gap.low, gap.high, side))
    numbers = {"mean": float, "low": float, "high": float, "side": int}
    columns = ["data", "recipe", "candidates", "pair", *numbers]
    return pd.DataFrame(rows, columns=columns).astype(numbers)
