"""RECF's verdicts, on made-up records whose story is known."""

import numpy as np
import pytest

from duple_lite.experiments.claims import recf
from duple_lite.experiments.claims.rules import (
    DOES_NOT_HOLD,
    HOLDS,
    INCONCLUSIVE,
    NOT_RUN,
    SEEDS_ALONE,
    USERS_AND_SEEDS,
)
from duple_lite.experiments.statistics import GROUPS
from tests.experiments.claims.worlds import SLOPES, by_key, ratings

ONLY_ON_DOUBAN = {"tfidf": NOT_RUN, "binary": NOT_RUN}


def judged(records, recipe="literal"):
    return by_key(recf.verdicts(records), "recf", recipe)


def exceptions(records):
    return {key: v.verdict for key, v in judged(records).items() if v.verdict != HOLDS}


@pytest.mark.parametrize(
    ("slopes", "failing"),
    [
        ({}, []),
        ({name: slope - 1 for name, slope in SLOPES.items()}, ["density"]),
        ({"svd": 0.25}, ["descriptions"]),
        ({"csvd-binary": 0.05}, ["best", "sparser"]),
        ({"phase 1": 0.05}, ["phase"]),
        ({"recf constant": 0.2}, ["meaning"]),
        ({"recf shuffled": 0.09}, ["meaning", "shuffled"]),
        ({"bias": 0.05}, ["bias"]),
    ],
)
def test_each_claim_holds_until_it_has_its_own_reason_to_fail(slopes, failing):
    assert exceptions(ratings(slopes)) == ONLY_ON_DOUBAN | dict.fromkeys(failing, DOES_NOT_HOLD)


@pytest.mark.parametrize(
    ("slopes", "tfidf", "binary"),
    [
        ({}, HOLDS, HOLDS),
        ({"csvd-tfidf": 0.42, "csvd-binary": 0.35}, DOES_NOT_HOLD, DOES_NOT_HOLD),
        ({"csvd-tfidf": 0.38, "csvd-binary": 0.4}, DOES_NOT_HOLD, INCONCLUSIVE),
    ],
)
def test_the_claims_about_douban_are_tallied_on_its_stand_in(slopes, tfidf, binary):
    found = judged(ratings(slopes, "douban-book"))
    assert [found[key].stand_ins.verdict for key in ONLY_ON_DOUBAN] == [tfidf, binary]
    assert {v.verdict for v in found.values()} == {NOT_RUN}


def test_a_lead_that_rests_on_a_few_users_is_inconclusive_once_the_records_show_it():
    records = ratings({"recf shuffled": 0.101})
    found = judged(records)["shuffled"]
    run = next(finding for finding in found.findings if finding.readings)
    assert (found.verdict, run.weakest.covers) == (HOLDS, SEEDS_ALONE)

    uneven = 0.003 * (GROUPS * np.eye(GROUPS)[0] - 1)  # one group has the whole of the lead
    for record in records:
        record["per_group"] = dict.fromkeys(["mae", "rmse"], uneven * bool(record["changes"]))
    found = judged(records)["shuffled"]
    run = next(finding for finding in found.findings if finding.readings)
    assert (found.verdict, run.weakest.covers) == (INCONCLUSIVE, USERS_AND_SEEDS)


def test_a_case_needs_all_of_its_splits_and_its_own_recipe():
    records = ratings()
    assert {v.verdict for v in judged(records, "repaired").values()} == {NOT_RUN}
    assert {v.verdict for v in judged([r for r in records if r["seed"]]).values()} == {NOT_RUN}
