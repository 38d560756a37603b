"""The cases of DUPLE's claims: which runs each one compares, and how."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from duple_lite import plots
from duple_lite.evaluation.metrics import METRICS
from duple_lite.evaluation.statistics import CONFIDENCE, Difference, over_users_and_seeds
from duple_lite.experiments import duple_tables
from duple_lite.experiments.claims.evidence import Evidence, Term, from_tables, weighted_sum
from duple_lite.experiments.claims.rules import SEEDS_ALONE, Case, Comparison, Estimate
from duple_lite.experiments.duple_tables import NEAR
from duple_lite.experiments.records import Record, unpack
from duple_lite.experiments.statistics import chosen_for

BASELINES = ("bpr", "amr", "amcf", "narre")
"""The paper's baselines, less DVMF and ex-DVMF, whose network is our guess."""
PAIRS = {
    "amr": "amr-plain",
    "narre": "narre-plain",
    "duple": "duple-plain",
    "ex-dvmf": "dvmf",
    "ease": "ease-plain",
}
"""Each model that sees attributes, with the same model without them."""
AGREEMENT = 0.5
"""The correlation at which two seeds count as having found the same relations."""
NDCG = "NDCG@10"

Cases = Iterator[Case]


class Rankings(Evidence):
    """The runs of one recipe. The model ``duple`` stands for DUPLE in the claims."""

    def __init__(
        self, records: list[Record], paper: pd.DataFrame, recipe: str, duple: str, candidates: str
    ) -> None:
        super().__init__("duple", records, recipe)
        self.paper, self.duple, self.candidates = paper, duple, candidates

    def cast(self, data: str, method: str) -> str:
        """The model that stands for one of the paper's methods.

        The paper gives AMR no attributes, so ours with attributes serves only where the plain one
        is not recorded.
        """
        if method == "amr" and self.runs(data, PAIRS["amr"]):
            return PAIRS["amr"]
        return self.duple if method == "duple" else method

    def sum(self, name: str, terms: Sequence[Term]) -> Comparison:
        """A weighted sum of NDCG@10, in points."""
        return weighted_sum(name, {NDCG: self.candidates}, terms)

    def lead(self, data: str, a: str, b: str) -> Comparison:
        """By how much one model's NDCG@10 is above another's."""
        name = f"{plots.name(a)} over {plots.name(b)}"
        return self.sum(name, [(1, self.runs(data, a)), (-1, self.runs(data, b))])

    def explained(self, data: str, part: str) -> list[Record]:
        """DUPLE's runs, if all of them have this part of the explanations."""
        runs = self.runs(data, self.duple)
        return runs if all(part in run.get("explanations", {}) for run in runs) else []


def beat(
    winners: Iterable[str], losers: Iterable[str], on: Callable[[str], bool] = lambda data: True
) -> Callable[[Rankings], Cases]:
    """On each data set, each of the winners is ahead of each of the losers."""
    pairs = list(product(winners, losers))

    def cases(found: Rankings) -> Cases:
        for data in filter(on, found.data):
            models = [(found.cast(data, a), found.cast(data, b)) for a, b in pairs]
            yield Case((data,), [found.lead(data, a, b) for a, b in models])

    return cases


def is_phones(data: str) -> bool:
    """Whether this is Amazon's Phones or its stand-in."""
    return data.startswith("amazon-phones")


def figures_recur(found: Rankings) -> Cases:
    """Each of DUPLE's four metrics is near the printed one. Stand-ins have no printed figures."""
    for data in found.data:
        if (data, "duple") not in found.paper.index:
            continue
        runs = [chosen_for(run, found.candidates) for run in found.runs(data, found.duple)]
        ours = [run["metrics"][found.candidates] for run in runs]
        theirs = found.paper.loc[data, "duple"]
        gaps = {m.upper(): [100 * each[m] - theirs[m] for each in ours] for m in METRICS}
        comparisons = [_by_seed(f"{m} above the paper's", m, gap) for m, gap in gaps.items()]
        near = [replace(each, claimed=(-NEAR, NEAR), mean_suffices=True) for each in comparisons]
        yield Case((data,), near)


def attributes_help(found: Rankings) -> Cases:
    """Each model is ahead of itself without attributes."""
    for data, (rich, plain) in product(found.data, PAIRS.items()):
        gain = replace(found.lead(data, rich, plain), name="The gain from attributes")
        yield Case((data,), [gain], plots.name(rich))


def gain_is_larger_on_amazon(found: Rankings) -> Cases:
    """The mean gain from attributes, over the pairs that both data sets have."""
    groups = ([data for data in found.data if data.startswith(s)] for s in ("amazon", "ml"))
    name = "The gain on Amazon less that on MovieLens"
    for sets in product(*groups):
        pairs = [p for p in PAIRS.items() if all(found.runs(*each) for each in product(sets, p))]
        estimates = {}
        if pairs:
            amazon, movielens = (_mean_gain(found, data, pairs) for data in sets)
            estimates[NDCG] = partial(_unpaired, amazon, movielens)
        yield Case(sets, [Comparison(name, estimates)])


def _mean_gain(found: Rankings, data: str, pairs: list[tuple[str, str]]) -> Estimate:
    terms = [
        (sign / len(pairs), found.runs(data, model))
        for pair in pairs
        for sign, model in zip((1, -1), pair, strict=True)
    ]
    return found.sum(data, terms).estimates[NDCG]


def _unpaired(first: Estimate, second: Estimate, among: int) -> Difference:
    """The difference of two independent means, whose half-widths add as squares."""
    a, b = first(among), second(among)
    mean, half = a.mean - b.mean, math.hypot(a.high - a.mean, b.high - b.mean)
    return Difference(mean, mean - half, mean + half, math.nan)


def iden_is_comparable(found: Rankings) -> Cases:
    """DUPLE-iden is near the mean of the baselines."""
    for data in found.data:
        mean = [(-1 / len(BASELINES), found.runs(data, found.cast(data, m))) for m in BASELINES]
        terms = [(1, found.runs(data, "duple-iden")), *mean]
        gap = found.sum("DUPLE-iden over the baselines' mean", terms)
        yield Case((data,), [replace(gap, claimed=(-NEAR, NEAR))])


def relations_recur(found: Rankings) -> Cases:
    """Every two seeds learn much the same matrix."""
    for data in found.data:
        each = duple_tables.agreement(found.explained(data, "relations"))
        estimates = {"correlation": partial(_span, each)} if len(each) else {}
        name = "The correlation between two seeds"
        yield Case((data,), [Comparison(name, estimates, SEEDS_ALONE, (AGREEMENT, math.inf))])


def _span(values: np.ndarray, among: int) -> Difference:
    """From the least value to the greatest. It is no test, so it takes no correction."""
    return Difference(values.mean(), values.min(), values.max(), math.nan)


def profiles_are_personal(found: Rankings) -> Cases:
    """The learned profile recalls more than one list for everybody.

    Each seed scores only the users whose held-out item has attributes, so the users cannot be
    followed from seed to seed, and each seed has an interval of its own.
    """
    for data in found.data:
        runs = found.explained(data, "recall_per_user")
        recalls = [run["explanations"]["recall_per_user"] for run in runs]
        gaps = [100 * (unpack(each["learned"]) - unpack(each["global"])) for each in recalls]
        each_seed = [partial(over_users_and_seeds, gap) for gap in gaps]
        estimates = {"recall": partial(_widest, each_seed)} if runs else {}
        yield Case((data,), [Comparison("The learned profile over the common one", estimates)])


def _widest(estimates: Sequence[Estimate], among: int) -> Difference:
    """The shortest interval that holds all of theirs."""
    found = [estimate(among) for estimate in estimates]
    low, high = min(each.low for each in found), max(each.high for each in found)
    return Difference(float(np.mean([each.mean for each in found])), low, high, math.nan)


def most_have_a_reason(found: Rankings) -> Cases:
    """More than half of the top-ten items come with a reason."""
    for data in found.data:
        runs = found.explained(data, "coverage")
        shares = [100 * run["explanations"]["coverage"] for run in runs]
        share = _by_seed("The percentage with a reason", "per cent", shares)
        estimates = {key: partial(_within_100, each) for key, each in share.estimates.items()}
        yield Case((data,), [replace(share, estimates=estimates, claimed=(50, math.inf))])


def _within_100(estimate: Callable[[int], Difference], among: int) -> Difference:
    """A percentage's interval, cut off where a percentage must end."""
    found = estimate(among)
    return replace(found, low=np.maximum(found.low, 0), high=np.minimum(found.high, 100))


def unexplained_can_be_right(found: Rankings) -> Cases:
    """A top-ten item without a reason is a hit more often than a random item."""
    for data in found.data:
        runs = found.explained(data, "hits")
        counts = [run["explanations"]["hits"]["unexplained"] for run in runs]
        estimates = {}
        if counts := [(hits, made) for hits, made in counts if made]:
            chance = 1 / runs[0]["counts"]["items"]
            estimates["per cent"] = partial(_hits_above, chance, *np.transpose(counts))
        yield Case((data,), [Comparison("The hit rate above chance, in per cent", estimates)])


def _hits_above(chance: float, hits: np.ndarray, made: np.ndarray, among: int) -> Difference:
    """The exact interval of the pooled rate, widened to hold the interval over the seeds."""
    pooled = binomtest(int(hits.sum()), int(made.sum()))
    low, high = pooled.proportion_ci(1 - (1 - CONFIDENCE) / among)
    seeds = over_users_and_seeds((hits / made)[:, None], among)
    rates = np.array([pooled.statistic, np.fmin(low, seeds.low), np.fmax(high, seeds.high)])
    mean, low, high = 100 * (rates - chance)
    return Difference(mean, low, high, math.nan)


def _by_seed(name: str, measure: str, values: list[float]) -> Comparison:
    return from_tables(name, {measure: np.array(values)[:, None]}) if values else Comparison(name)
