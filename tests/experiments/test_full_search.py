"""The full search, its cost, and a reader's own row of Table 3, on small generated files."""

import numpy as np
import pytest

import duple_lite as dl
from duple_lite.evaluation import search
from duple_lite.experiments import cost, full_search, grids, records
from duple_lite.experiments.records import Run
from duple_lite.experiments.results import Results
from duple_lite.models import model_class
from duple_lite.models.bpr import BPR
from duple_lite.training import tuning
from tests.experiments.publishers import publish
from tests.planted import frames

MEN = "amazon-men"
BPR_ON_MEN = ["duple-search", "--data", MEN, "--model", "bpr", "--recipe", "uniform"]


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setattr(full_search, "trials", lambda data: 3)
    monkeypatch.setattr(full_search, "patience", lambda data: 4)
    monkeypatch.setattr(full_search, "seeds", lambda data: range(2))
    monkeypatch.setattr(tuning, "MOST_EXTRA", 0)


def test_every_method_with_settings_gets_its_own_search_and_no_cap():
    runs = [
        run for t in ("duple-search", "recf-search", "recf-labels") for run in grids.declared(t)
    ]
    for run in runs:
        kind, searches = model_class(run.model), grids.trials_for(run)
        assert len(searches) == (bool(kind.space) and run.recipe not in ("printed", "literal"))
        for each in searches:
            assert each.keys == run.keys | {"study": "search", "seed": 0}
            assert grids.plan(each)["trials"] == (20 if run.data == "ml-small" else 12)
        if hasattr(kind.defaults, "epochs"):
            assert grids.limits(run)["epochs"] >= 100_000
    seeds = {run.data: run.seed + 1 for run in runs if run.study == "table"}
    assert list(seeds.values()) == [5, 5, 3, 3, 3]


def test_a_run_takes_the_best_trial_and_keeps_an_epoch_for_each_kind_of_candidate(
    brief, reproduce, out
):
    assert reproduce(*BPR_ON_MEN) == 0
    results, run = Results(out), Run("table", MEN, "bpr", "uniform", 1, searched=True)
    found, record = results.record(grids.trials_for(run)[0]), results.record(run)
    assert "metrics" not in found
    best = max(found["trials"], key=lambda trial: trial["sampled ndcg@10"])
    assert {name: best[name] for name in BPR.space} == found["best"]
    assert found["best"].items() <= record["settings"].items()

    curves = record["curve"]["ndcg@10"], record["curve"]["sampled_popular/ndcg@10"]
    parts = record, record["by_popular"]
    assert record["epochs"] == max(part["kept"]["epochs"] for part in parts) + 4
    for part, curve, protocol in zip(parts, curves, ["sampled", "sampled_popular"], strict=True):
        kept, settings = part["kept"]["epochs"], record["settings"]
        assert curve[kept - 1] == max(curve[: kept + 4])
        report = dl.evaluate("bpr", MEN, seed=1, choose_by=f"{protocol} ndcg@10", **settings)
        assert part["metrics"][protocol] == pytest.approx(getattr(report, protocol), rel=1e-4)
        per_user = records.unpack(part["per_user"][protocol])
        assert per_user == pytest.approx(report.per_user[protocol, "ndcg@10"].to_numpy(), abs=1e-3)
    assert reproduce(*BPR_ON_MEN, "--check") == 0


def test_a_search_resumes_from_its_trials_and_is_outdated_by_another_plan(
    brief, reproduce, out, monkeypatch
):
    words = ["duple-search", "--data", MEN, "--model", "ease"]
    reproduce(*words)
    run, ran, run_trial = grids.trials_for(grids.declared(*words[::2])[0])[0], [], search.run_trial
    monkeypatch.setattr(search, "run_trial", lambda *given: ran.append(1) or run_trial(*given))
    monkeypatch.setattr(full_search, "trials", lambda data: 4)
    assert Results(out).state(run) == "outdated"
    assert reproduce(*words) == 0
    assert (len(ran), len(Results(out).record(run)["trials"])) == (1, 4)


def test_fewer_labels_are_tuned_and_run_until_they_converge(brief, reproduce, out, monkeypatch):
    monkeypatch.setattr(grids, "SPLITS", (0,))
    monkeypatch.setattr(grids, "densities", lambda data: (0.04, 0.02))
    monkeypatch.setattr(full_search, "LABEL_SHARES", (0.5,))
    monkeypatch.setattr(full_search, "trials", lambda data: 1)
    assert reproduce("recf-labels", "--data", "ml-10m", "--model", "csvd") == 0
    record, _ = Results(out).of("recf-labels", data="ml-10m", model="csvd")
    assert record["counts"]["labels"] == round(0.5 * (len(frames()[0]) * 40 // 100))
    *_, before, last = record["curve"]["loss"]
    assert before - last <= 2e-4 * before
    assert sum(record["per_group"]["rmse"]) == pytest.approx(0, abs=1e-3)


def test_the_book_switches_to_one_data_set_at_a_time(monkeypatch):
    monkeypatch.setattr(grids, "SEARCHED", (("ranking", "ml-small"),))
    assert {run.data for run in grids.declared("all") if run.searched} == {"ml-small"}
    assert grids.declared("duple", "ml-small") == grids.declared("duple-search", "ml-small")
    assert not any(run.searched for run in grids.declared("recf"))


def test_the_cost_follows_the_most_similar_record_the_data_and_the_trials():
    def record(model, seconds):
        run = Run("table", "ml-small", model, "uniform")
        parts = {"counts": {"interactions": 100}, "settings": {"patience": 10}, "epochs": 50}
        return run.keys | parts | {"train_seconds": seconds}

    def seconds(*name, **more):
        known = [record("bpr", 10), record("duple", 70)]
        return cost.estimate([Run(*name, "uniform", **more)], {"ml-1m": 1200}, known)

    assert seconds("table", "ml-small", "duple") == 70
    assert seconds("table", "ml-1m", "bpr") == 120
    assert seconds("table", "ml-small", "amr") == 40
    assert seconds("table", "ml-small", "bpr", searched=True) == 10 * (50 + 50) / 50
    assert seconds("search", "ml-small", "bpr", searched=True) == 20 * 10 * (50 + 25) / 50
    assert [cost.in_words(s) for s in (100, 1234, 30_000)] == [
        "100 seconds",
        "21 minutes",
        "8.3 hours",
    ]


def test_the_cost_is_printed_before_the_runs_and_only_while_some_are_left(reproduce, capsys):
    words = ["duple-full", "--data", MEN, "--model", "popularity"]
    reproduce(*words)
    printed = capsys.readouterr().out
    assert printed.index("Runs to do: 3.") < printed.index("Records are in")
    reproduce(*words, "--dry-run")
    assert "Runs to do" not in capsys.readouterr().out


class Mine(BPR):
    """BPR under another name, which must get BPR's row."""


def test_a_readers_class_gets_the_row_that_the_same_model_got(
    brief, reproduce, folder, out, monkeypatch
):
    monkeypatch.setattr(grids, "SEARCHED", (("ranking", MEN),))
    with pytest.raises(dl.InputError, match="no rows of Table 3 for amazon-men"):
        dl.table3(Mine, MEN)
    reproduce(*BPR_ON_MEN)
    table = dl.table3(Mine, MEN, results=out, device="cpu", progress=False)
    assert list(table.index) == ["bpr", "Mine"]
    recorded = Results(out).of("duple-search", data=MEN)
    assert table.attrs["settings"].items() <= recorded[0]["settings"].items()
    hit_rates = [record["metrics"]["sampled"]["hr@10"] for record in recorded]
    assert table.loc["bpr", ("hr@10", "mean")] == pytest.approx(100 * np.mean(hit_rates))
    assert list(table.loc["Mine"]) == pytest.approx(list(table.loc["bpr"]), abs=0.02)

    ratings, items = frames()
    publish(folder, ratings[1:], items)
    with pytest.raises(dl.InputError, match="another copy of amazon-men"):
        dl.table3(Mine, MEN, results=out)
