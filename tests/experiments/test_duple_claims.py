"""DUPLE's tables, diagnostic and verdicts, on made-up records whose story is known."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from duple_lite.errors import InputError
from duple_lite.evaluation.metrics import METRICS
from duple_lite.experiments import all_claims, duple_diagnostic, duple_tables, grids, showing
from duple_lite.experiments.duple_claims import CLAIMS, verdicts
from duple_lite.experiments.records import pack
from duple_lite.experiments.results import Results
from duple_lite.experiments.verdict import CANNOT_BE_TESTED, DOES_NOT_HOLD, HOLDS
from tools.build_book import ROOT

PUBLISHED = ROOT / "data" / "published"
PAPER = duple_tables.published(PUBLISHED)
UNTESTED = {"loss", "survey"}
# Each model's lead in NDCG@10, in a world where every claim is true.
LEADS = {"popularity": 0, "content": 0, "ease": 0, "bpr": 1, "amr": 2, "dvmf": 3, "amcf": 4}
LEADS |= {"ex-dvmf": 5, "narre": 6, "duple-iden": 4, "duple-diag": 7, "duple": 8, "ease-plain": 0}
# Users differ by far more than models do, so only a paired test can tell models apart.
USERS = np.linspace(0, 0.8, 20)


def world(leads=None, *, amazon=1.5, offset=0, coverage=0.8, recall=0.1, hits=9, stable=True):
    records, noise = [], np.random.default_rng(0)
    for run in grids.declared("duple"):
        own = LEADS | ({"duple-diag": 9} if "phones" in run.data else {})
        own |= (leads or {}) if run.recipe != "in-batch" else {}
        lead = own.get(run.model, 0) * (amazon if "amazon" in run.data else 1) / 100
        figures = PAPER.loc[run.data, "duple"] if run.data in PAPER.index else PAPER.iloc[0]
        entries = np.arange(45.0) if stable else noise.normal(size=45)
        explanations = {
            "coverage": coverage + run.seed / 100,
            "hits": {"explained": [50, 800], "unexplained": [hits, 200]},
            "recall_per_user": {"learned": pack(USERS + recall), "global": pack(USERS)},
            "relations": {"upper_triangle": entries},
        }
        records.append(
            {
                **vars(run),
                "settings": {"epochs": 10},
                "counts": {"items": 100},
                "epochs": 8 + run.seed if run.model == "amr" else 5,
                "kept": {},
                "validation": {"ndcg@10": 0.1},
                "metrics": {"sampled": ((figures + offset + run.seed - 1) / 100).to_dict()},
                "per_user": {"sampled": pack(USERS + lead + noise.normal(0, 1e-3, len(USERS)))},
                "explanations": explanations,
            }
        )
    return records


def judged(records, recipe="uniform"):
    keys = {claim.claim: key for key, claim in CLAIMS.items()}
    return {keys[v.claim]: v for v in verdicts(records, PAPER) if v.recipe == recipe}


def failing(records, recipe="uniform"):
    return {key for key, v in judged(records, recipe).items() if v.verdict == DOES_NOT_HOLD}


def test_every_testable_claim_can_hold():
    rows = judged(world())
    assert {key for key, v in rows.items() if v.verdict != HOLDS} == UNTESTED
    assert rows["best"].evidence.endswith("rests on 5 data sets (3 stand-ins)")
    assert rows["figures"].evidence.endswith("rests on 2 data sets")


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"leads": {"narre": 9}}, {"best"}),
        ({"leads": {"amr": 0.5}}, {"amr"}),
        ({"leads": {"dvmf": 1.5}}, {"dvmf"}),
        ({"leads": {"amcf": 0.5}}, {"amcf"}),
        ({"leads": {"amcf": 5.5}}, {"amcf-last"}),
        ({"leads": {"bpr": 7, "amr": 7.3, "dvmf": 7.6}}, {"dual", "sparse", "amcf", "iden-level"}),
        ({"leads": {"duple-diag": 9}}, {"variants", "diag"}),
        ({"leads": {"duple-diag": 3}}, {"phones", "iden-last"}),
        ({"leads": {"duple-iden": -1}}, {"iden-level"}),
        ({"leads": {"popularity": 9, "ease": 9}}, {"popularity", "ease"}),
        ({"leads": {"ease-plain": 9}}, {"ease-plain"}),
        ({"amazon": 0.7}, {"sparse"}),
        ({"offset": 4}, {"figures"}),
        ({"coverage": 0.4}, {"coverage"}),
        ({"hits": 2}, {"unexplained"}),
        ({"recall": -0.1}, {"profiles"}),
        ({"stable": False}, {"relations"}),
    ],
)
def test_a_claim_fails_for_its_own_reason(changes, expected):
    assert failing(world(**changes)) == expected


def test_recipes_are_judged_apart():
    assert failing(world({"narre": 9}), "in-batch") == set()


def test_a_case_needs_every_seed():
    rows = judged([r for r in world() if r["data"] == "ml-small" or r["seed"]])
    assert rows["best"].evidence.endswith("4 more not run; rests on 1 data set")
    assert rows["phones"].verdict == rows["sparse"].verdict == CANNOT_BE_TESTED


def test_records_that_do_not_count_hits_leave_that_claim_not_run():
    records = world()
    for record in records:
        del record["explanations"]["hits"]
    assert {key for key, v in judged(records).items() if v.verdict != HOLDS} == {
        "unexplained",
        *UNTESTED,
    }


def test_without_records_nothing_can_be_tested(tmp_path):
    rows = all_claims.verdicts(Results(tmp_path, may_be_empty=True), PUBLISHED)
    assert {(v.paper, v.verdict) for v in rows} == {
        (p, CANNOT_BE_TESTED) for p in ("DUPLE", "RECF")
    }


def table_3(records):
    return duple_tables.comparison(records, PAPER, duple_tables.TABLE_3, ["uniform"])


def test_a_comparison_sets_only_the_same_data_against_the_paper():
    table = table_3(world(offset=4))
    cells = table.assign(text=duple_tables.written(table)).set_index(["data", "model", "metric"])
    own = cells.loc["ml-small", "duple", "hr@10"]
    assert (own["published"], own["difference"]) == pytest.approx((38.86, 4))
    assert own["text"] == "42.9 ± 2.5"  # t = 4.303 for three seeds, whose sd is 1
    assert cells.loc[("ml-small", "amr", "auc"), "text"].endswith("†")
    assert cells.loc[("ml-10m", "bpr", "auc"), "text"] == "not run"
    assert cells.loc["amazon-men-5core"][["published", "difference"]].isna().all(axis=None)


def test_improvement_is_what_the_paper_prints():
    found = duple_tables.improvement(table_3([])).dropna(subset="published")
    printed = pd.read_csv(PUBLISHED / "duple_table3_improvement.csv", index_col="dataset")
    ours = found.pivot(index="data", columns="metric", values="published").reindex_like(printed)
    printed.loc["ml-10m", "ndcg@10"] = 0.25  # 28.10 over 28.03, for which the paper prints 0.07
    np.testing.assert_allclose(ours, printed, atol=0.011)
    assert found["ours"].isna().all()


def test_export(tmp_path):
    table = table_3(world())
    csv, latex = duple_tables.export(table, tmp_path / "new", "table3")
    np.testing.assert_allclose(pd.read_csv(csv)["ours"], table["ours"], atol=1e-3)
    assert r"38.9 $\pm$ 2.5 [38.86]" in latex.read_text()
    assert latex.read_text().isascii()
    with pytest.raises(InputError, match="is a file"):
        duple_tables.export(table, csv, "table3")
    with pytest.raises(InputError, match="paper's tables"):
        duple_tables.published(tmp_path)


def test_relations_are_rebuilt_from_the_upper_triangle():
    found = {"attributes": list("abc"), "upper_triangle": [0.1, 0.2, 0.3], "matrix": "precision"}
    matrix = duple_tables.relations({"explanations": {"relations": found}})
    np.testing.assert_allclose(matrix, [[1, 0.1, 0.2], [0.1, 1, 0.3], [0.2, 0.3, 1]])


def diagnostic():
    """Test metrics gain 2 points an epoch and pass the paper's at 5; validation peaks at 8."""
    epochs = np.arange(1, 11)
    for run in grids.declared("duple-diagnostic", "ml-small"):
        curve = {"ndcg@10": -abs(epochs - 8) / 100}
        shift = 100 * (run.recipe == "uniform") + 200 * (run.model != "duple")
        shift += 400 * (run.changes["batch_size"] == 256)
        for way, place, m in product(
            ["sampled", "sampled_popular"], ["validation", "test"], METRICS
        ):
            more = 800 * (way != "sampled") + 1600 * (place == "test") + 2 * (epochs - 5)
            curve[f"{way}/{place}/{m}"] = (PAPER.loc[("ml-small", "duple"), m] + shift + more) / 100
        yield {**vars(run), "curve": curve}


def test_the_diagnostic_finds_where_the_paper_is_met():
    found = duple_diagnostic.closest(duple_diagnostic.curves(list(diagnostic()), PAPER))
    met = found[found["met"].map(bool)].drop_duplicates(duple_diagnostic.CHOICES)
    assert met[[*duple_diagnostic.CHOICES, "epoch", "met"]].to_numpy().tolist() == [
        ["duple", "in-batch", "code", "sampled", "validation", 5, [4, 5, 6]]
    ]


def test_each_change_changes_one_thing():
    table = duple_diagnostic.one_change(duple_diagnostic.curves(list(diagnostic()), PAPER))
    hits = table.loc["ml-small", "hr@10"]
    assert hits["no change"] == pytest.approx(38.86 + 100 + 6)
    np.testing.assert_allclose(hits - hits["no change"], [0, -100, -12, 400, 800, 200, 1600])


def test_lists_in_words():
    assert [showing.listed(words) for words in ("a", "abc")] == ["`a`", "`a`, `b` and `c`"]
    assert showing.spans([1, 2, 3, 7, 9, 10]) == "1–3, 7, 9–10"
