"""The tests of ``duple_claims``, each of which gives an outcome for every case of a claim."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import binomtest, ttest_ind

from duple_lite.evaluation.metrics import METRICS
from duple_lite.evaluation.statistics import CONFIDENCE, interval
from duple_lite.experiments import duple_tables, grids
from duple_lite.experiments.duple_tables import NEAR
from duple_lite.experiments.records import Record, unpack
from duple_lite.experiments.statistics import paired
from duple_lite.experiments.verdict import CONTRADICTED, NOT_RUN, OPEN, SUPPORTED, Cases, worst

SINGLE, DUAL = ("bpr", "amr", "dvmf"), ("ex-dvmf", "amcf", "narre", "duple")
"""The paper's two groups: methods with a general preference only, and with a specific one too."""
AGREEMENT = 0.5
"""The correlation at which two seeds count as having found the same relations."""


class Evidence:
    """One recipe's runs, with those of the references, which have no recipe."""

    def __init__(self, records: list[Record], paper: pd.DataFrame, recipe: str) -> None:
        self.paper = paper
        self.data = list(dict.fromkeys([*grids.RANKING_DATA, *(r["data"] for r in records)]))
        self._runs: dict[tuple[str, str], list[Record]] = defaultdict(list)
        for record in records:
            if record["recipe"] in (recipe, "reference"):
                self._runs[record["data"], record["model"]].append(record)

    def runs(self, data: str, model: str) -> list[Record]:
        """A model's record for each seed, or none until all are recorded."""
        found = self._runs[data, model]
        return found if len(found) == len(grids.SEEDS) else []

    def ndcg(self, data: str, *models: str) -> np.ndarray:
        """Each user's sampled NDCG@10 in per cent, averaged over the seeds and these models.

        If one of them is not recorded, it is a single NaN.
        """
        runs = [self.runs(data, model) for model in models]
        if not all(runs):
            return np.array([NOT_RUN])
        return 100 * np.mean([unpack(r["per_user"]["sampled"]) for own in runs for r in own], 0)

    def dual_gain(self, data: str) -> np.ndarray:
        """Each user's NDCG@10 under the dual methods, less that under the single ones."""
        return self.ndcg(data, *DUAL) - self.ndcg(data, *SINGLE)

    def explained(self, data: str) -> list[Record]:
        """The runs of ``duple``, if they have explanations."""
        return [run for run in self.runs(data, "duple") if "explanations" in run]


def _side(low: float, high: float) -> float:
    """Supported if an interval lies above zero, and contradicted if it lies below."""
    if np.isnan(low + high):
        return NOT_RUN
    return SUPPORTED if low > 0 else CONTRADICTED if high < 0 else OPEN


def _positive(values: np.ndarray | list[float]) -> float:
    """The side of zero on which the 95% interval of their mean lies."""
    mean, half = interval(values)
    return _side(mean - half, mean + half)


def beat(
    winners: Iterable[str], losers: Iterable[str], on: Callable[[str], bool] = lambda data: True
) -> Callable[[Evidence], Cases]:
    pairs = list(product(winners, losers))
    return lambda found: (
        (data, worst(_positive(found.ndcg(data, a) - found.ndcg(data, b)) for a, b in pairs))
        for data in filter(on, found.data)
    )


def figures_recur(found: Evidence) -> Cases:
    for data in found.data:
        if (data, "duple") not in found.paper.index:
            continue
        runs = duple_tables.metrics(found.runs(data, "duple"))
        if runs.empty:
            yield data, NOT_RUN
            continue
        gaps = [interval(runs[m] - found.paper.loc[(data, "duple"), m]) for m in METRICS]
        far = any(abs(mean) - half > NEAR for mean, half in gaps)
        near = all(abs(mean) <= NEAR for mean, _ in gaps)
        yield data, SUPPORTED if near else CONTRADICTED if far else OPEN


def dual_beats_single(found: Evidence) -> Cases:
    return ((data, _positive(found.dual_gain(data))) for data in found.data)


def gain_is_larger_on_amazon(found: Evidence) -> Cases:
    groups = ([data for data in found.data if data.startswith(s)] for s in ("amazon", "ml"))
    for names in product(*groups):
        gains, outcome = [found.dual_gain(name) for name in names], NOT_RUN
        if not np.isnan(np.concatenate(gains)).any():
            outcome = _side(*ttest_ind(*gains, equal_var=False).confidence_interval(CONFIDENCE))
        yield " ".join(names), outcome


def iden_is_comparable(found: Evidence) -> Cases:
    for data in found.data:
        gap = found.ndcg(data, "duple-iden") - found.ndcg(data, *grids.BASELINES)
        yield data, worst([_positive(NEAR - gap), _positive(NEAR + gap)])


def relations_recur(found: Evidence) -> Cases:
    for data in found.data:
        above = duple_tables.agreement(found.explained(data)) - AGREEMENT
        yield data, _side(above.min(), above.max()) if len(above) else NOT_RUN


def profiles_are_personal(found: Evidence) -> Cases:
    for data in found.data:
        recalls = [run["explanations"]["recall_per_user"] for run in found.explained(data)]
        gaps = [paired(unpack(each["learned"]), unpack(each["global"])) for each in recalls]
        outcomes = {_side(gap.low, gap.high) for gap in gaps} or {NOT_RUN}
        yield data, outcomes.pop() if len(outcomes) == 1 else OPEN


def most_have_a_reason(found: Evidence) -> Cases:
    for data in found.data:
        above = [run["explanations"]["coverage"] - 0.5 for run in found.explained(data)]
        yield data, _positive(above or [NOT_RUN])


def unexplained_can_be_right(found: Evidence) -> Cases:
    for data in found.data:
        counts = duple_tables.hits(found.explained(data)).query("part == 'unexplained'")
        if len(counts) < len(grids.SEEDS):
            yield data, NOT_RUN
        elif made := int(counts["recommendations"].sum()):
            rate = binomtest(int(counts["hits"].sum()), made).proportion_ci(CONFIDENCE)
            yield data, _side(*np.subtract(rate, counts["chance"].mean()))


def is_phones(data: str) -> bool:
    return data.startswith("amazon-phones")
