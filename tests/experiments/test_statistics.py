import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from duple_lite.errors import InputError
from duple_lite.evaluation.statistics import interval
from duple_lite.experiments.records import pack
from duple_lite.experiments.statistics import Difference, difference, paired, per_group


def test_the_interval_of_five_values_uses_the_tabulated_quantile():
    mean, half = interval([1, 2, 3, 4, 5])
    assert mean == 3
    assert half == pytest.approx(2.776 * math.sqrt(2.5 / 5), rel=1e-3)


@pytest.mark.parametrize("size", [2, 5, 600])
def test_paired_agrees_with_scipy(size):
    a, b = np.random.default_rng(size).normal(size=(2, size))
    expected, found = stats.ttest_rel(a, b), paired(a, b)
    assert found.mean == pytest.approx(a.mean() - b.mean())
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()))
    assert found.p == pytest.approx(expected.pvalue)


@pytest.mark.filterwarnings("error")
def test_one_value_has_a_mean_and_nothing_else():
    assert interval([0.5]) == pytest.approx((0.5, math.nan), nan_ok=True)
    found = paired([3], [1])
    assert found.mean == 2
    assert np.isnan([found.low, found.high, found.p]).all()


@pytest.mark.filterwarnings("error")
def test_differences_without_spread():
    assert paired([1, 2, 3], [1, 2, 3]) == Difference(0, 0, 0, 1)
    assert paired([2, 3, 4], [1, 2, 3]) == Difference(1, 1, 1, 0)


@pytest.mark.parametrize(("a", "b"), [([], []), ([1, 2], [1]), ([[1, 2]], [[1, 2]])])
def test_samples_that_cannot_be_paired_are_refused(a, b):
    with pytest.raises(InputError):
        paired(a, b)


def ranked(table, data="ml-small"):
    """A record for each row of NDCG@10, given as fractions."""
    named = {"study": "table", "model": "bpr", "data": data}
    return [named | {"seed": n, "per_user": {"sampled": pack(row)}} for n, row in enumerate(table)]


def rated(table, *, groups):
    """A record for each row of the users' errors."""
    return [
        {"study": "figure", "model": "svd", "data": "ml-small", "seed": seed}
        | {"metrics": {"mae": row.mean()}}
        | ({"per_group": per_group(pd.DataFrame({"mae": row}))} if groups else {})
        for seed, row in enumerate(table)
    ]


def test_seeds_that_disagree_widen_an_interval_that_users_alone_would_call_clear():
    noise = np.random.default_rng(0).normal(0, 0.01, (3, 2000))
    a, b = 0.5 + np.array([[0.05], [0.02], [-0.01]]) + noise, np.full((3, 2000), 0.5)
    assert paired(a.mean(0), b.mean(0)).low > 0
    found = difference(ranked(a), ranked(b))
    expected = stats.ttest_1samp(100 * (a - b).mean(1), 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected), abs=0.05)
    assert found.low < 0


def test_an_interval_is_never_narrower_than_that_of_the_seeds():
    a, b = np.array([[4], [5], [6]]) / 64 + np.tile([0, 0.5], 50), np.full((3, 100), 0.25)
    expected = stats.ttest_1samp(100 * (a - b).mean(1), 0).confidence_interval(1 - 0.05 / 8)
    found = difference(ranked(a), ranked(b), comparisons=8)
    assert (found.low, found.high) == pytest.approx(tuple(expected))


def test_one_seed_gives_the_paired_test_over_users_at_bonferronis_level():
    a, b = np.random.default_rng(1).integers(0, 64, (2, 1, 300)) / 64
    expected = stats.ttest_rel(100 * a[0], 100 * b[0]).confidence_interval(1 - 0.05 / 6)
    found = difference(ranked(a), ranked(b), comparisons=6)
    assert (found.low, found.high) == pytest.approx(tuple(expected))


def test_records_are_paired_by_their_seeds():
    table = np.arange(4)[:, None] / 8 + np.zeros((4, 5))
    found = difference(ranked(table + 0.25)[::-1], ranked(table)[1:])
    assert (found.low, found.high) == pytest.approx((25, 25))
    assert math.isnan(difference(ranked(table), []).mean)


def test_groups_of_users_give_nearly_the_interval_of_the_users_themselves():
    gaps = np.random.default_rng(2).normal(0.01, 0.3, 3000)  # the same in every split
    a, b = np.tile(1 + gaps, (5, 1)), np.ones((5, 3000))
    found = difference(rated(a, groups=True), rated(b, groups=True), "mae")
    assert found.mean == pytest.approx(gaps.mean())
    assert found.high - found.mean == pytest.approx(interval(gaps)[1], rel=0.25)


@pytest.mark.parametrize("groups", [True, False])
def test_a_rating_record_without_groups_leaves_the_seeds_alone(groups):
    a, b = np.random.default_rng(3).uniform(size=(2, 5, 200))
    found = difference(rated(a, groups=groups), rated(b, groups=False), "mae")
    expected = stats.ttest_rel(a.mean(1), b.mean(1)).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected))


def test_records_that_cannot_be_paired_are_refused():
    runs = ranked(np.zeros((2, 3)))
    for other, measure, message in [
        (runs + runs, "sampled", "one record for each seed"),
        (ranked(np.zeros((2, 3)), "ml-1m"), "sampled", "different data"),
        (runs, "ndcg", "no measure named"),
        (runs, "rmse", "no 'rmse' to pair"),
    ]:
        with pytest.raises(InputError, match=message):
            difference(runs, other, measure)
