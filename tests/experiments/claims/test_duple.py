"""DUPLE's verdicts, on made-up records whose story is known."""

import pytest

from duple_lite.experiments import grids
from duple_lite.experiments.claims import duple
from duple_lite.experiments.claims.rules import (
    CANNOT_BE_TESTED,
    DOES_NOT_HOLD,
    HOLDS,
    INCONCLUSIVE,
    NOT_RUN,
    Tally,
)
from tests.experiments.claims.worlds import PAPER, by_key, rankings

UNTESTABLE = dict.fromkeys(["dvmf", "loss", "survey"], CANNOT_BE_TESTED)


def judged(records, model="duple", recipe="uniform"):
    return by_key(duple.verdicts(records, PAPER), model, recipe)


def exceptions(records):
    return {key: v.verdict for key, v in judged(records).items() if v.verdict != HOLDS}


def without(records, *models):
    return [record for record in records if record["model"] not in models]


def test_every_claim_that_can_be_tested_can_hold():
    assert exceptions(rankings()) == UNTESTABLE | {"phones": NOT_RUN}


@pytest.mark.parametrize(("lead", "expected"), [(9, HOLDS), (7, DOES_NOT_HOLD)])
def test_phones_is_judged_apart_as_the_papers_exception(lead, expected):
    found = judged(rankings({"duple-diag": lead}, ["amazon-phones"]))
    assert (found["phones"].verdict, found["diag"].verdict) == (expected, NOT_RUN)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"leads": {"narre": 9}}, {"best"}),
        ({"leads": {"amr-plain": 0.5}}, {"amr"}),
        ({"leads": {"amcf": 0.5}}, {"amcf"}),
        ({"leads": {"amcf": 6.5}}, {"amcf-last"}),
        ({"leads": {"narre-plain": 7, "duple-plain": 9}}, {"attributes"}),
        ({"leads": {"duple-diag": 9}}, {"variants", "diag"}),
        ({"leads": {"duple-diag": 3}}, {"iden-last"}),
        ({"leads": {"duple-iden": -1}}, {"iden-level"}),
        ({"leads": {"popularity": 9, "ease": 9}}, {"popularity", "ease"}),
        ({"leads": {"ease-plain": 9, "ease": 10}}, {"ease-plain", "ease"}),
        ({"amazon": 0.7}, {"sparse"}),
        ({"offset": 3.2}, {"figures"}),
        ({"coverage": 0.4}, {"coverage"}),
        ({"hits": 0}, {"unexplained"}),
        ({"recall": -0.1}, {"profiles"}),
        ({"stable": False}, {"relations"}),
    ],
)
def test_a_claim_fails_for_its_own_reason(changes, expected):
    found = exceptions(rankings(**changes))
    assert {key for key, verdict in found.items() if verdict == DOES_NOT_HOLD} == expected


def test_a_tie_is_inconclusive_and_so_is_a_lead_that_one_seed_reverses():
    assert judged(rankings({"amcf": 1}))["amcf"].verdict == INCONCLUSIVE
    assert judged(rankings({"amcf": [5, 4, 0.5]}))["amcf"].verdict == INCONCLUSIVE


def test_the_guessed_models_cannot_beat_duple():
    assert judged(rankings({"dvmf": 20, "ex-dvmf": 21}))["best"].verdict == HOLDS


def test_amr_with_attributes_serves_only_where_the_plain_one_is_not_recorded():
    records = rankings({"amr": 20})
    assert judged(records)["best"].verdict == HOLDS
    assert judged(without(records, "amr-plain"))["best"].verdict == DOES_NOT_HOLD


def test_attributes_are_judged_by_the_pairs_that_are_recorded():
    records = without(rankings({"ease": -1}), "amr-plain", "narre-plain", "duple-plain", "dvmf")
    assert judged(records)["attributes"].own == Tally(0, 0, 2)
    assert judged(without(records, "ease-plain"))["attributes"].verdict == NOT_RUN


def test_stand_ins_do_not_outvote_the_papers_data():
    stand_ins = rankings({"narre": 9}, ["amazon-men-5core", "amazon-women-5core"])
    found = judged(rankings(data=["ml-small"]) + stand_ins)
    assert (found["best"].verdict, found["best"].stand_ins) == (HOLDS, Tally(0, 0, 2))
    assert (found["sparse"].verdict, found["sparse"].stand_ins) == (NOT_RUN, Tally(2, 0, 0))


def test_the_covariance_form_has_verdicts_of_its_own_once_it_is_tuned():
    records = rankings({"duple-covariance": 5})
    assert judged(records)["best"].verdict == HOLDS
    assert judged(records, "duple-covariance")["best"].verdict == DOES_NOT_HOLD
    for record in records:
        if record["model"] == "duple-covariance":
            record["recipe"] = "printed"
    assert {v.verdict for v in judged(records, "duple-covariance").values()} == {NOT_RUN}


def test_recipes_are_judged_apart():
    assert judged(rankings(), recipe="in-batch")["best"].verdict == NOT_RUN


def test_a_case_needs_every_seed():
    records = [
        r for r in rankings() if (r["data"], r["model"], r["seed"]) != ("ml-small", "bpr", 1)
    ]
    assert judged(records)["best"].own == Tally(1, 0, 0)


def test_the_full_search_needs_its_own_number_of_seeds(monkeypatch):
    monkeypatch.setattr(grids, "SEARCHED", (("ranking", "ml-small"),))
    records = rankings(data=["ml-small"])
    assert judged(records)["best"].verdict == HOLDS
    assert judged([r for r in records if r["seed"] < 3])["best"].verdict == NOT_RUN


def test_popular_candidates_are_judged_at_the_epoch_that_they_chose():
    records, other = rankings(data=["ml-small"]), rankings({"narre": 9}, ["ml-small"], offset=9)
    for record, chosen in zip(records, other, strict=True):
        record["by_popular"] = chosen
        for part in (each[key] for each in (record, chosen) for key in ("metrics", "per_user")):
            part["sampled_popular"] = part["sampled"]
    for candidates, expected in [("sampled", HOLDS), ("sampled_popular", DOES_NOT_HOLD)]:
        found = by_key(duple.verdicts(records, PAPER, candidates), "duple", "uniform")
        assert found["best"].verdict == found["figures"].verdict == expected


def test_records_that_do_not_count_hits_leave_that_claim_not_run():
    records = rankings()
    for record in records:
        del record["explanations"]["hits"]
    assert judged(records)["unexplained"].verdict == NOT_RUN
