"""``dl.compare`` and ``duple-lite compare``: tuning, differences and tables."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import duple_lite as dl
from duple_lite import cli
from duple_lite.evaluation.statistics import over_users_and_seeds
from tests.planted import timed

MODELS = {"pop_1 & co": "popularity", "=ease": "ease", "content": "content"}


@pytest.fixture(scope="module")
def table(data):
    return dl.compare(MODELS, data, seeds=3, trials=4, k=[5, 20], device="cpu", progress=False)


def test_every_model_runs_on_the_same_splits_with_its_tuned_settings(data, table):
    best = dl.tune("ease", data, trials=4, progress=False).best
    assert list(table.searches) == ["=ease"]
    assert table.searches["=ease"].best == best
    report = dl.evaluate("ease", data, seed=2, k=[5, 20], **best)
    pd.testing.assert_frame_equal(table.per_user.loc["=ease"].loc[2], report.contributions())
    assert table.attrs["runs"][-2] == {"model": "=ease", "seed": 2, **report.figures()}
    assert type(pd.concat([table, table.round(2)])) is pd.DataFrame


def test_differences_are_paired_and_corrected(table):
    found, values = table.differences("content", "full recall@20"), table.per_user["full recall@20"]
    gaps = (values["=ease"] - values["content"]).unstack()
    row, alone = found.loc["full recall@20", "=ease"], over_users_and_seeds(gaps)
    means = table["full recall@20", "mean"]
    assert row["mean"] == pytest.approx(means["=ease"] - means["content"])
    assert row["p"] == pytest.approx(min(1, 2 * alone.p))
    assert row["low"] < alone.low < alone.high < row["high"]


def test_one_seed_gives_the_paired_t_test_over_users():
    gaps = np.random.default_rng(0).normal(0.2, 1, 50)
    found, expected = over_users_and_seeds([gaps]), stats.ttest_1samp(gaps, 0)
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()))
    assert found.p == pytest.approx(expected.pvalue)


@pytest.mark.parametrize(("of_users", "of_seeds"), [(1, 0), (0, 0.3), (0.5, 0.1)])
def test_the_interval_covers_the_truth_whether_users_or_seeds_vary(of_users, of_seeds):
    random, covered = np.random.default_rng(0), []
    for _ in range(300):
        gaps = random.normal(size=(5, 100)) + random.normal(0, of_users, 100)
        gaps += random.normal(0, of_seeds, (5, 1))
        gaps[random.random(gaps.shape) < 0.1] = np.nan
        found = over_users_and_seeds(gaps)
        covered.append(found.low < 0 < found.high)
    assert 0.92 < np.mean(covered) < 0.99


def test_corrected_intervals_hold_together_when_three_seeds_really_differ():
    random = np.random.default_rng(0)
    gaps = random.normal(size=(120, 8, 3, 100)) + random.normal(0, 0.3, (120, 8, 3, 1))
    missed = [any(over_users_and_seeds(each, 8).p < 0.05 for each in family) for family in gaps]
    assert np.mean(missed) < 0.1


def test_a_rating_models_differences_are_those_of_its_errors(data):
    models = {"bias": "bias", "blunt": ("bias", {"user_ridge": 900, "item_ridge": 900})}
    table = dl.compare(models, data, seeds=3, progress=False)
    for metric in ("mae", "rmse"):
        means = table[metric, "mean"]
        gap = table.differences().loc[(metric, "blunt"), "mean"]
        assert gap == pytest.approx(means["blunt"] - means["bias"], abs=2e-3)
        assert rf"\textbf{{{means.min():.4f}}}" in table.latex()


def test_the_latex_has_the_best_in_bold_marks_significance_and_keeps_text_as_text(table):
    lines = table.latex(metrics=["full ndcg@20"]).splitlines()
    head, *rows = [line for line in lines if line.endswith(r"\\")]
    assert head == r"Model & NDCG@20 \\"
    assert rows[0].startswith(r"pop\_1 \& co & 0.")
    means, gaps = table["full ndcg@20", "mean"], table.differences(metrics="full ndcg@20")
    assert ["textbf" in row for row in rows] == list(means == means.max())
    assert ["uparrow" in row for row in rows] == [False, *(gaps["low"] > 0)] == [False, True, True]
    assert "".join(lines).isascii()


def test_the_csv_holds_every_figure(table):
    read = pd.read_csv(io.StringIO(table.csv())).set_index(["model", "metric"])
    assert len(read) == table.size / 2
    row = read.loc["'=ease", "full map@5"]
    assert [row["mean"], row["half_width"]] == pytest.approx(list(table.loc["=ease", "full map@5"]))
    assert row["p"] == pytest.approx(table.differences(metrics="full map@5")["p"].iloc[0])


def test_one_command_turns_three_files_into_a_tuned_table(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    ratings, items = timed()
    items.to_csv("items.csv", index=False)
    for name, part in ratings.groupby(
        pd.qcut(ratings["time"], [0, 0.7, 0.8, 1], ["a", "b", "c"]), observed=True
    ):
        part.to_csv(f"{name}.csv", index=False)
    line = "compare a.csv --validation b.csv --test c.csv --items items.csv --trials 2 --seeds 2 "
    line += "--model popularity ease bpr duple --epochs 2 --set dim=8 -k 20 --device cpu --latex"
    assert cli.main(line.split()) == 0
    printed = capsys.readouterr().out
    assert re.findall(r"^(\S+) & ", printed, re.MULTILINE) == [
        "Model",
        "popularity",
        "ease",
        "bpr",
        "duple",
    ]
    held = {"validation": "b.csv", "test": "c.csv", "items": "items.csv", "k": 20}
    recall = dl.evaluate("popularity", "a.csv", **held).full["recall@20"]
    assert f"popularity & {recall:.4f}" in printed
    for slip in ("--against ease2", "--metric recall"):
        assert cli.main(f"{line} {slip}".split()) == 2
        assert "Tuning" not in capsys.readouterr().err
