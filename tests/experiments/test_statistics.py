import math

import numpy as np
import pytest
from scipy import stats

from duple_lite.errors import InputError
from duple_lite.evaluation.statistics import interval
from duple_lite.experiments.statistics import Difference, paired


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
