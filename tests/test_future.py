"""The benchmark by time, and the reading of its records."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import duple_lite as dl
from benchmarks import future as benchmark
from duple_lite.data.dataset import Dataset
from duple_lite.experiments import future
from tests.planted import serial


@pytest.fixture(scope="module")
def log():
    return Dataset.from_frames(*serial(), name="ml-small")  # records are read by these names


def test_each_round_asks_only_for_likes_that_come_after_what_it_learns_from(log):
    rounds = list(benchmark.rounds("time", log))
    assert len(rounds) == 1 + future.TESTS["time"]
    ends = [time for past, held in rounds for time in (past.times.max(), held.times.max())]
    assert ends == sorted(ends)
    assert all(past.times.max() <= held.times.min() for past, held in rounds)
    (_, tuning), (past, test) = benchmark.rounds("last", log)
    assert past.matrix[tuning.users, tuning.items].all()
    assert not past.matrix[test.users, test.items].any()


def test_a_run_resumes_and_counts_only_once_it_is_finished(log, tmp_path, monkeypatch):
    benchmark.run("time", log, "popularity", tmp_path)
    benchmark.run("time", log, "trending", tmp_path, testing=False)
    assert set(future.read(tmp_path)["model"]) == {"popularity"}
    monkeypatch.setattr(benchmark, "tuned", None)
    benchmark.run("time", log, "trending", tmp_path)
    chosen = json.loads((tmp_path / "ml-small/time/trending.json").read_text())["chosen"]
    assert chosen["settings"] == max(chosen["tried"], key=lambda x: x["validation"])["settings"]
    last = future.read(tmp_path).query("model == 'trending'").iloc[-1]
    report = dl.evaluate("trending", log, split="time", cuts=(0.9, 0.9), **chosen["settings"])
    assert last["ndcg"] == pytest.approx(100 * report.full["ndcg@10"], rel=1e-3)
    assert np.nanmean(last["per_user"]) == pytest.approx(last["ndcg"], rel=1e-2)


def test_a_lead_has_the_paired_t_interval_and_a_user_counts_once_however_many_cuts():
    ours, theirs = np.random.default_rng(0).random((2, 30))
    low, high = stats.ttest_rel(ours, theirs).confidence_interval()
    expected = 100 * np.array([(ours - theirs).mean(), low, high]) / theirs.mean()
    for cuts in (1, 3):
        rows = [("duple-plus", np.append(ours, np.nan)), ("trending", np.append(theirs, np.nan))]
        runs = pd.DataFrame(rows * cuts, columns=["model", "per_user"])
        found = future.gains(runs.assign(study="time", data="ml-small"), "time", "trending")
        np.testing.assert_allclose(found.loc[0, ["mean", "low", "high"]].astype(float), expected)


def test_a_folder_without_records_or_with_a_damaged_one_is_named(tmp_path):
    with pytest.raises(dl.InputError, match="holds no records"):
        future.read(tmp_path)
    (tmp_path / "ml-1m/time").mkdir(parents=True)
    (tmp_path / "ml-1m/time/bpr.json").write_text("{}")
    with pytest.raises(dl.InputError, match=r"bpr\.json is not a record"):
        future.read(tmp_path)
