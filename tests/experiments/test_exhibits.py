"""The differences, tables and figures of the results chapters, on records with known answers."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from duple_lite import plots
from duple_lite.errors import InputError
from duple_lite.evaluation.metrics import METRICS
from duple_lite.experiments import differences, duple_tables, peers, recf_tables
from duple_lite.experiments.exhibits import ranking_figures, ranking_tables
from duple_lite.experiments.records import pack
from duple_lite.plots import charts
from tools import ROOT

PAPER = duple_tables.published(ROOT / "data" / "published")
USERS = np.arange(16) / 32  # exact at half precision, as is each lead below


def run(model, lead, seed, recipe="uniform", data="ml-small"):
    """A run whose users all gain ``lead`` 64ths, and twice that against popular candidates."""
    kinds = {"sampled": USERS + lead / 64, "sampled_popular": USERS + lead / 32}
    return {
        "data": data,
        "model": model,
        "recipe": recipe,
        "seed": seed,
        "settings": {},
        "epochs": 1,
        "kept": {},
        "validation": {"ndcg@10": 0},
        "metrics": {kind: dict.fromkeys(METRICS, each.mean()) for kind, each in kinds.items()},
        "per_user": {kind: pack(each) for kind, each in kinds.items()},
    }


RECORDS = [
    record
    for seed in range(3)
    for record in [
        run("duple", 8, seed),
        run("duple", 0, seed, "in-batch"),
        run("bpr", [0, 1, 1][seed], seed),
        run("amr", [0, 8, 16][seed], seed),
        run("ease", 12, seed, "reference"),
    ]
]


def test_differences_are_paired_and_corrected_for_the_pairs_that_were_run():
    pairs = differences.duple_against(["bpr", "amr", "narre", "ease"])
    found = differences.differences(RECORDS, pairs).set_index("pair")
    assert found["side"].to_dict() == {"BPR": 1, "AMR": 0, "EASE with attributes": -1}
    by_seed = stats.ttest_1samp(100 * np.array([8, 7, 7]) / 64, 0)
    expected = by_seed.confidence_interval(1 - 0.05 / 3)
    assert list(found.loc["BPR", ["low", "high"]]) == pytest.approx(expected)


def test_differences_follow_the_recipe_and_the_candidates():
    pairs = differences.duple_against(["bpr", "ease"])
    found = differences.differences(RECORDS, pairs, "in-batch", "sampled_popular")
    assert found[["pair", "mean"]].to_numpy().tolist() == [["EASE with attributes", -37.5]]


def test_table_3_has_the_papers_figure_beside_ours_and_omits_data_that_was_not_run():
    cells = duple_tables.comparison(
        RECORDS, PAPER, duple_tables.TABLE_3, ["uniform"], "sampled_popular"
    )
    table = ranking_tables.beside_the_paper(cells)["NDCG@10"]
    assert list(table.index.unique(0)) == ["MovieLens-small"]
    rows = table.loc["MovieLens-small"]
    assert rows.loc["DUPLE", "Paper"] == "20.80"
    assert rows.loc["DUPLE", "Ours"].startswith("48.4 ± 0.0")
    assert list(rows.loc["NARRE"]) == ["17.41", "not run"]
    assert list(rows.loc["DUPLE's lead, %"]) == ["+13.8", "–"]
    assert "drawn by popularity" in duple_tables.as_files(cells, "t")["t.tex"]


def test_a_run_that_chose_an_epoch_against_popular_candidates_is_measured_there():
    records = [
        run("duple", 0, 0) | {"by_popular": run("duple", 8, 0)},
        run("duple", 0, 0, data="ml-1m"),
    ]
    found = {kind: duple_tables.metrics(records, kind)["auc"] for kind in duple_tables.CANDIDATES}
    assert list(found["sampled_popular"] - found["sampled"]) == [25, 0]
    assert duple_tables.chose_twice(records) == ["ml-small"]


def test_a_dot_and_its_bar_are_drawn_where_the_table_says():
    table = pd.DataFrame({"row": ["b"], "model": "bpr", "low": -1, "mean": 2, "high": 7})
    figure, (axes,) = charts.panels(["A title"], 1)
    charts.dots(axes, table, "mean", "row", "model", {"bpr": plots.look("bpr")}, ["a", "b"], 0.3)
    charts.finish(figure)
    drawn = [line.get_xydata() for line in axes.lines]
    found = [points[~np.isnan(points).any(1)].tolist() for points in drawn]
    assert [each for each in found if each] == [[[2, 1]], [[-1, 1], [7, 1]]]


def test_a_baseline_that_beats_duple_is_drawn_to_its_right():
    records = [run(m, lead, 0) for m, lead in [("duple", 0), ("bpr", 16)]]
    leads = differences.differences(records, differences.duple_against(["bpr"]))
    panels = ranking_figures.standing(leads, PAPER).axes
    bpr = [next(line for line in axes.lines if line.get_marker() == "v") for axes in panels]
    assert [line.get_xdata()[0] for line in bpr] == pytest.approx([13.49 - 20.80, 25])


def test_a_figure_without_records_says_so():
    nothing = differences.differences([], differences.VARIANTS)
    (axes,) = ranking_figures.forest(nothing, "A label").axes
    assert [text.get_text() for text in axes.texts] == ["not run"]


def test_a_lower_error_is_a_positive_saving():
    errors = {"recf": [0.9, 1.0], "csvd": [1.0, 1.2]}
    records = [
        {"data": "ml-small", "density": 0.01, "recipe": "repaired", "changes": {}}
        | {"model": model, "seed": seed, "metrics": {"rmse": errors[model][seed]}}
        for model, seed in product(errors, range(2))
    ]
    found = recf_tables.savings(records, "repaired", "recf", ["csvd", "svd"])
    assert found[["method", "mean"]].to_numpy().tolist() == [["csvd", pytest.approx(0.15)]]


def test_a_gain_is_measured_against_the_best_rival(tmp_path):
    (tmp_path / "ml-small").mkdir()
    levels = {"duple-plus": 0.5, "duple-plus, fixed weights": 0.75, "ease": 0.25, "LightFM": 0.125}
    models = {
        model: {"test": level, "per_user": pack([level] * 2), "seconds": 1, "curve": []}
        for model, level in levels.items()
    }
    about = {"study": "ranking", "data": "ml-small", "hardware": "", "seen": pack([1, 0])}
    record = json.dumps(about | {"seed": 0, "models": models})
    (tmp_path / "ml-small" / "ranking-0.json").write_text(record)
    runs = peers.read(tmp_path)
    found = peers.gains(runs, "ranking", "duple-plus", peers.best_rivals(runs, "ranking"))
    assert found[["rival", "mean"]].to_numpy().tolist() == [["plain EASE", 100]]
    assert set(runs["unseen"]) == {50}


@pytest.mark.parametrize(
    ("content", "fault"),
    [(None, "does not exist"), ("", "holds no records"), ("{}", "is not a record")],
)
def test_missing_benchmarks_are_an_error_that_says_where_it_looked(tmp_path, content, fault):
    folder = tmp_path / "peers"
    if content is not None:
        (folder / "ml-small").mkdir(parents=True)
    if content:
        (folder / "ml-small" / "ranking-0.json").write_text(content)
    with pytest.raises(InputError, match=fault) as error:
        peers.read(folder)
    assert str(folder.resolve()) in str(error.value)
