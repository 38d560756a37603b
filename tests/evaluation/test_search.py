"""``dl.tune`` and ``duple-lite tune``."""

import json
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd
import pytest
import torch

import duple_lite as dl
from duple_lite import cli
from duple_lite.evaluation import search
from duple_lite.evaluation.ranking import measure
from duple_lite.models import MODELS, model_class
from duple_lite.settings import Settings
from tests.planted import frames

BRIEF = {"dim": 8, "epochs": 14, "batch_size": 256, "device": "cpu", "progress": False}


@dataclass(frozen=True)
class Power(Settings):
    power: float = 1.0


class Neighbours(dl.Model):
    defaults = Power()
    space: ClassVar = {"power": dl.Range(0.1, 4.0)}

    def solve(self, likes):
        self.X = torch.tensor(likes.matrix.toarray(), dtype=torch.float32)

    def scores(self, users):
        return (self.X[users] @ self.X.T) ** self.settings.power @ self.X


@pytest.fixture
def ran(monkeypatch):
    trials, run = [], search.run_trial
    monkeypatch.setattr(search, "run_trial", lambda *each: trials.append(each[2]) or run(*each))
    return trials


def test_the_best_settings_reach_their_validation_figure_again(data):
    found = dl.tune("bpr", data, trials=8, **BRIEF)
    assert set(found.best) == {"dim", "epochs", "batch_size", "learning_rate", "penalty"}
    assert found.table["sampled ndcg@10"].is_monotonic_decreasing
    report = dl.evaluate("bpr", data, device="cpu", progress=False, **found.best)
    again = measure(report.model.network, report.split.validation)["ndcg@10"].mean()
    assert again == pytest.approx(found.table["sampled ndcg@10"].iloc[0])


def test_hopeless_trials_are_dropped_and_failed_ones_do_not_end_the_search(data):
    space = {"learning_rate": [0.05, 1e-9, 1e30], "penalty": [0.01]}
    table = dl.tune("bpr", data, trials=4, seed=1, space=space, **BRIEF | {"epochs": 30}).table
    ends = table.set_index("learning_rate")[["end", "epochs"]]
    assert ends.loc[1e30, "end"] == "failed"
    assert list(ends.loc[1e-9]) == ["dropped", 10]


def test_a_rating_model_is_tuned_to_the_lowest_error(data):
    found = dl.tune("bias", data, trials=6, progress=False)
    assert found.table["rmse"].is_monotonic_increasing
    assert dl.evaluate("bias", data, **found.best).validation["rmse"] == found.table["rmse"].min()


def test_a_search_resumes_and_grows_without_repeating_a_trial(data, tmp_path, ran):
    whole = dl.tune("ease", data, trials=10, progress=False).table
    ran.clear()
    dl.tune("ease", data, trials=5, out=tmp_path, progress=False)
    min(tmp_path.iterdir()).unlink()
    resumed = dl.tune("ease", data, trials=10, out=tmp_path, progress=False).table
    assert len(ran) == 11
    pd.testing.assert_frame_equal(resumed, whole)


def test_kept_trials_are_not_used_for_other_data_or_other_code(data, tmp_path, ran):
    class Edited(Neighbours):
        def scores(self, users):
            return -super().scores(users)

    Edited.__name__ = "Neighbours"
    keywords = {"trials": 2, "out": tmp_path, "device": "cpu", "progress": False}
    fewer = dl.load(frames()[0][1:], quiet=True)
    for kind, each in [(Neighbours, data), (Neighbours, data), (Edited, data), (Neighbours, fewer)]:
        dl.tune(kind, each, **keywords)
    assert len(ran) == 6


def test_a_readers_model_is_tuned_alike_in_turn_and_in_parallel(data):
    keywords = {"trials": 6, "device": "cpu", "progress": False}
    tables = [dl.tune(Neighbours, data, jobs=jobs, **keywords).table for jobs in (1, 2)]
    assert tables[0]["power"].nunique() == 6
    pd.testing.assert_frame_equal(*tables)


def test_the_command_shows_progress_and_flags_an_edge(tmp_path, capsys):
    frames()[0].to_csv(path := tmp_path / "r.csv", index=False)
    line = f"tune {path} --model bias --trials 9 --range user_ridge=200.0:900.0 --set item_ridge=9"
    assert cli.main([*line.split(), "--json"]) == 0
    out, err = capsys.readouterr()
    printed = json.loads(out)
    assert printed["best"]["item_ridge"] == 9
    assert len(printed["trials"]) == 9
    assert list(printed["edges"]) == ["user_ridge"]
    assert "9/9" in err
    assert "edge of the search" in err


@pytest.mark.parametrize("name", MODELS)
def test_every_declared_space_is_one_that_the_model_allows(name):
    kind = model_class(name)
    waiting = search.Plan(kind.defaults, kind.space, 2).follow(lambda _: None).waiting
    assert len(waiting) == (1 if name in ("popularity", "content") else 2)


@pytest.mark.parametrize(
    ("model", "keywords", "message"),
    [
        ("popularity", {}, "no setting left to search"),
        ("ease", {"trials": 0}, "trials must be"),
        ("ease", {"space": {"ridge": (1, 2)}}, "a Range or a list"),
        ("ease", {"space": {"rige": [1]}}, "no setting 'rige'"),
        ("ease", {"space": {"ridge": dl.Range(0.1, 2.0)}}, "ridge must be"),
        ("ease", {"space": {"ridge": [1]}, "ridge": 3}, "both fixed and in the space"),
    ],
)
def test_a_bad_search_is_refused_before_the_data_is_read(model, keywords, message):
    with pytest.raises(dl.InputError, match=message):
        dl.tune(model, "absent.csv", **keywords)
