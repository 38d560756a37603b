"""DUPLE's tables and diagnostic, on made-up records whose story is known."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from duple_lite.errors import InputError
from duple_lite.evaluation.metrics import METRICS
from duple_lite.experiments import duple_diagnostic, duple_tables, grids, showing
from tools.build_book import ROOT

PUBLISHED = ROOT / "data" / "published"
PAPER = duple_tables.published(PUBLISHED)


def world(offset=0):
    """A record for each declared run, whose figures are DUPLE's in the paper plus an offset."""
    records = []
    for run in grids.declared("duple"):
        figures = PAPER.loc[run.data, "duple"] if run.data in PAPER.index else PAPER.iloc[0]
        records.append(
            {
                **vars(run),
                "settings": {"epochs": 10},
                "epochs": 8 + run.seed if run.model == "amr" else 5,
                "kept": {},
                "validation": {"ndcg@10": 0.1},
                "metrics": {"sampled": ((figures + offset + run.seed - 1) / 100).to_dict()},
            }
        )
    return records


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
