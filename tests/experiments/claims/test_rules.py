"""The rules that turn intervals into verdicts."""

import math

import numpy as np
import pytest
from scipy import stats

from duple_lite.evaluation.statistics import Difference
from duple_lite.experiments.claims.evidence import from_tables
from duple_lite.experiments.claims.rules import (
    CONTRADICTS,
    DOES_NOT_HOLD,
    HOLDS,
    INCONCLUSIVE,
    NOT_RUN,
    OPEN,
    SUPPORTS,
    Case,
    Claim,
    Comparison,
    Tally,
    Verdict,
)


def between(*intervals, **options):
    estimates = {
        str(n): lambda among, ends=ends: Difference(sum(ends) / 2, *ends, math.nan)
        for n, ends in enumerate(intervals)
    }
    return Comparison(str(intervals), estimates, **options)


def judged(*cases):
    claim = Claim("A claim", "Somewhere", "A test", lambda found: cases)
    return Verdict("duple", "key", "uniform", claim, claim.findings(None))


@pytest.mark.parametrize(
    ("tally", "expected"),
    [
        ((0, 0, 0), NOT_RUN),
        ((0, 1, 0), INCONCLUSIVE),
        ((2, 0, 0), HOLDS),
        ((1, 1, 0), INCONCLUSIVE),
        ((1, 0, 1), DOES_NOT_HOLD),
        ((7, 3, 2), HOLDS),
        ((6, 6, 0), INCONCLUSIVE),
        ((0, 10, 2), INCONCLUSIVE),
        ((9, 0, 3), DOES_NOT_HOLD),
    ],
)
def test_the_bar(tally, expected):
    assert Tally(*tally).verdict == expected


@pytest.mark.parametrize(
    ("comparison", "expected"),
    [
        (between((1, 2)), SUPPORTS),
        (between((0, 2)), OPEN),
        (between((-2, -1)), CONTRADICTS),
        (between((math.nan, math.nan)), OPEN),
        (between((1, 2), (-2, -1)), OPEN),
        (between((-2, 1), (-2, -1)), OPEN),
        (between((-2, 2), claimed=(-3, 3)), SUPPORTS),
        (between((-4, 4), claimed=(-3, 3)), OPEN),
        (between((4, 5), claimed=(-3, 3)), CONTRADICTS),
        (between((-4, 4), claimed=(-3, 3), mean_suffices=True), SUPPORTS),
        (between((2, 6), claimed=(-3, 3), mean_suffices=True), OPEN),
    ],
)
def test_an_interval_must_lie_wholly_on_one_side(comparison, expected):
    assert comparison.read(1).outcome == expected


def test_a_case_is_as_good_as_its_weakest_comparison():
    comparisons = [between((1, 2)), between((-30, 1)), between((-3, -2)), between((-2, -1))]
    [finding] = judged(Case(("ml-1m",), comparisons)).findings
    assert (finding.outcome, finding.weakest.name) == (CONTRADICTS, "((-3, -2),)")


def test_a_case_with_a_comparison_missing_is_not_run():
    assert judged(Case(("ml-1m",), [between((-2, -1)), Comparison("absent")])).verdict == NOT_RUN


def test_stand_ins_are_tallied_and_decide_nothing():
    against = [Case(("amazon-men-5core",), [between((-2, -1))])] * 3
    found = judged(Case(("ml-1m",), [between((1, 2))]), *against)
    assert (found.verdict, found.stand_ins) == (HOLDS, Tally(0, 0, 3))
    assert judged(*against).verdict == NOT_RUN


def test_the_correction_counts_the_comparisons_that_were_run_on_the_same_kind_of_data():
    seeds = np.array([1.0, 2, 3, 4, 6])
    lead = from_tables("lead", {"NDCG@10": seeds[:, None]})
    found = judged(
        Case(("ml-1m",), [lead] * 2),
        Case(("ml-small",), [lead] * 2),
        Case(("ml-10m",), [lead, Comparison("absent")]),
        Case(("amazon-men-5core",), [lead]),
    )
    for finding, among in [(found.findings[0], 4), (found.findings[3], 1)]:
        interval = finding.weakest.intervals["NDCG@10"]
        expected = stats.ttest_1samp(seeds, 0).confidence_interval(1 - 0.05 / among)
        assert (interval.low, interval.high) == pytest.approx(tuple(expected))
    assert (found.verdict, found.stand_ins.verdict) == (INCONCLUSIVE, HOLDS)


def test_methods_that_are_equal_seldom_get_a_verdict():
    random, trials, wrong = np.random.default_rng(0), 100, 0

    def lead():  # Some users and some seeds favour one method, but on average neither leads.
        table = sum(random.normal(size=shape) for shape in [(3, 1), (1, 40), (3, 40)])
        return from_tables("lead", {"NDCG@10": table})

    for _ in range(trials):
        cases = [Case((data,), [lead() for _ in range(4)]) for data in ("ml-small", "ml-1m")]
        wrong += judged(*cases).verdict != INCONCLUSIVE
    assert wrong <= 0.05 * trials
