"""``duple-lite reproduce`` end to end, on small generated files in the publishers' layouts."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest
import torch

import duple_lite as dl
from duple_lite.cli import main
from duple_lite.experiments import grids, performing, records, running
from duple_lite.experiments.command import TABLE_2
from duple_lite.experiments.records import Run
from duple_lite.experiments.results import Results
from duple_lite.models.ease import EASE
from tests.experiments.publishers import forget_data, publish
from tests.planted import frames

pytestmark = pytest.mark.usefixtures("folder")
ROOT = Path(__file__).parents[2]
EASE_ON_MEN = ["duple-full", "--data", "amazon-men", "--model", "ease"]
RUNS = len(grids.TRIALS["ease"]) + len(grids.SEEDS)


def contents(folder):
    """The records, less what depends on the clock and the number of threads."""
    found = {path.relative_to(folder): records.read(path) for path in folder.glob("*/*.json")}
    return {name: record | {"train_seconds": 0, "hardware": ""} for name, record in found.items()}


def test_the_full_targets_run_and_print_their_counts_beside_table_2(reproduce, out, capsys):
    assert reproduce("duple-full", "--recipe", "reference") == 0
    printed = capsys.readouterr().out
    for name in grids.FULL_RANKING_DATA:
        assert f"{name}: 64 users (Table 2: {TABLE_2[name][0]:,})" in printed
    assert len(Results(out).of("duple-full")) == 4 * 4 * 3
    assert reproduce("recf-full", "--model", "recf-plus") == 0
    assert len(Results(out).of("recf-full")) == 4 * 2 * 5


def test_table_2_is_the_published_one():
    published = pd.read_csv(ROOT / "data/published/duple_table2.csv", index_col=0)
    assert {name: tuple(row) for name, row in published.iterrows()} == TABLE_2


def test_a_record_holds_what_evaluate_gives_with_the_best_trial(reproduce, out):
    reproduce(*EASE_ON_MEN)
    results, run = Results(out), Run("table", "amazon-men", "ease", "reference", 2)
    trials = [results.record(trial) for trial in grids.trials_for(run)]
    assert not any("metrics" in trial for trial in trials)
    best = max(trials, key=lambda trial: trial["validation"]["ndcg@10"])
    report, record = (
        dl.evaluate("ease", "amazon-men", seed=2, **best["changes"]),
        results.record(run),
    )
    assert record["settings"] == best["settings"]
    assert record["metrics"]["full"] == pytest.approx(report.full, rel=1e-4)
    per_user = records.unpack(record["per_user"]["sampled"])
    assert per_user == pytest.approx(report.per_user["sampled", "ndcg@10"].to_numpy(), abs=1e-3)


def test_every_tuned_method_has_the_same_budget():
    assert len({len(trials) for trials in grids.TRIALS.values()}) == 1
    assert {*grids.BASELINES, *grids.VARIANTS} <= grids.TRIALS.keys()


def test_a_current_record_is_not_run_again(reproduce, out, performed):
    reproduce(*EASE_ON_MEN)
    first, before = list(performed), contents(out)
    assert len(first) == len(set(first)) == RUNS
    for run in (first[0], first[-1]):
        run.path(out).unlink()
    reproduce(*EASE_ON_MEN)
    assert performed[RUNS:] == [first[0], first[-1]]
    assert contents(out) == before


def states(reproduce, capsys):
    """How many table runs are current, outdated, of other data and missing, by --dry-run."""
    capsys.readouterr()
    reproduce(*EASE_ON_MEN, "--dry-run")
    return [int(count) for count in capsys.readouterr().out.splitlines()[1].split()[2:]]


@pytest.mark.parametrize("change", ["settings", "revision", "data"])
def test_a_stale_record_is_never_reused_and_never_lost(
    reproduce, folder, out, performed, monkeypatch, capsys, change
):
    reproduce(*EASE_ON_MEN)
    before, old = {p: p.read_bytes() for p in out.glob("*/*")}, Results(out).of("duple-full")
    with monkeypatch.context() as patch:
        if change == "settings":
            patch.setitem(grids.TRIALS, "ease", [{"ridge": ridge} for ridge in range(1, RUNS - 2)])
        elif change == "revision":
            patch.setattr(EASE, "revision", EASE.revision + 1)
        else:
            ratings, items = frames()
            publish(folder, ratings[1:], items)
        if change != "data":
            assert states(reproduce, capsys) == [0, 3, 0, 0]
        assert reproduce(*EASE_ON_MEN, "--check") == 1
        performed.clear()
        for _ in range(2):
            reproduce(*EASE_ON_MEN)
        assert len(performed) == RUNS
        new = Results(out).of("duple-full")
        assert len(new) == 3
        assert not any(record in old for record in new)
    assert all(path.read_bytes() == content for path, content in before.items())
    publish(folder, *frames())
    assert Results(out).of("duple-full") == old


def test_check_names_other_data_and_checks_the_rest(reproduce, folder, capsys):
    words = ["duple-full", "--model", "popularity"]
    reproduce(*words)
    path = folder / "amazon-2014/ratings_Cell_Phones_and_Accessories.csv"
    path.write_text(path.read_text().partition("\n")[2])
    forget_data()
    capsys.readouterr()
    assert reproduce(*words, "--check") == 0
    printed = capsys.readouterr().out
    assert "3 records of amazon-phones, which were made from other data" in printed
    assert printed.count("agrees") == 3


@pytest.mark.parametrize(("name", "message"), [("absent", "does not exist"), (".", "holds no")])
def test_a_wrong_folder_of_results_says_where_it_looked(tmp_path, monkeypatch, name, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(dl.InputError, match=f"{tmp_path.name}.* {message}"):
        Results(name)


def test_a_record_without_its_metrics_is_bad_input(reproduce, out, capsys):
    reproduce(*EASE_ON_MEN)
    path = next(out.glob("*/table-*"))
    path.write_text(json.dumps({k: v for k, v in records.read(path).items() if k != "metrics"}))
    for mode in ([], ["--check"], ["--dry-run"]):
        assert reproduce(*EASE_ON_MEN, *mode) == 2
        assert f"{path} is damaged: it has no metrics." in capsys.readouterr().err


def test_a_killed_run_resumes_with_nothing_lost_or_repeated(reproduce, out, performed):
    words = ["duple-full", "--data", "amazon-men", "--model", "bpr", "--recipe", "uniform"]
    command = [sys.executable, "-m", "duple_lite", "reproduce", *words, "--out", str(out)]
    with subprocess.Popen([*command, "--device", "cpu"], stderr=subprocess.DEVNULL) as process:
        while not list(out.glob("*/*.json")) and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    kept = {path: path.read_bytes() for path in out.glob("*/*.json")}
    assert 0 < len(kept) < RUNS
    assert reproduce(*words) == 0
    assert len(performed) == RUNS - len(kept)
    assert all(path.read_bytes() == content for path, content in kept.items())


def test_processes_give_the_records_of_a_serial_run(reproduce, out, tmp_path):
    reproduce(*EASE_ON_MEN)
    command = [sys.executable, "-m", "duple_lite", "reproduce", *EASE_ON_MEN, "--device", "cpu"]
    subprocess.run([*command, "--jobs", "2", "--out", tmp_path / "parallel"], check=True)
    assert contents(tmp_path / "parallel") == contents(out)


def test_a_cluster_gives_the_same_records_though_a_worker_is_killed(reproduce, out, tmp_path):
    distributed = pytest.importorskip("distributed")
    reproduce(*EASE_ON_MEN)
    serial, results = contents(out), Results(tmp_path / "cluster", may_be_empty=True)
    tasks = [
        (run, results.settings(run))
        for run in grids.trials_for(grids.declared(*EASE_ON_MEN[::2])[0])
    ]
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        workers = {"device": "cpu", "scheduler": cluster.scheduler_address}
        for number, (run, record) in enumerate(running.outcomes(tasks, **workers)):
            if number == 0:
                psutil.Process(cluster.workers[0].pid).kill()
            records.write(results.folder, run, record)
        arguments = ["--out", str(results.folder), "--scheduler", cluster.scheduler_address]
        assert main(["reproduce", *EASE_ON_MEN, "--device", "cpu", *arguments]) == 0
    assert contents(results.folder) == serial


def test_check_fails_where_a_record_is_off(reproduce, out, capsys):
    reproduce(*EASE_ON_MEN)
    assert reproduce(*EASE_ON_MEN, "--check") == 0
    for path in out.glob("*/table-*.json"):
        record = records.read(path)
        record["metrics"]["full"]["hr@10"] += 0.003
        path.write_text(json.dumps(record))
    assert reproduce(*EASE_ON_MEN, "--check") == 1
    assert "metrics.full.hr@10 is recorded as" in capsys.readouterr().err


def test_check_fails_without_records_and_writes_none(reproduce, out, capsys):
    assert reproduce(*EASE_ON_MEN, "--check") == 1
    assert f"{RUNS} runs have no current record" in capsys.readouterr().err
    assert not out.exists()


def test_a_dry_run_needs_no_data(reproduce, out, capsys):
    assert reproduce("duple", "--data", "ml-small", "--model", "ease", "--dry-run") == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert rows[0][2:] == ["current", "outdated", "other", "data", "missing"]
    assert [row[1:] for row in rows[1:3]] == [["table", *"0003"], ["trial", *f"000{RUNS - 3}"]]
    assert not out.exists()


def test_a_failed_run_does_not_stop_the_others(reproduce, out, monkeypatch, capsys):
    monkeypatch.setattr("duple_lite.models.ease.MAX_SIDE", 5)
    assert reproduce("duple-full", "--data", "amazon-men", "--recipe", "reference") == 1
    assert "waits for a trial that failed" in capsys.readouterr().err
    assert {record["model"] for record in contents(out).values()} == {"popularity", "content"}


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (torch.OutOfMemoryError("CUDA out of memory."), "The GPU ran out of memory"),
        (MemoryError(), "This machine ran out of memory"),
        (ZeroDivisionError("a slip"), "ZeroDivisionError: a slip"),
    ],
)
def test_any_error_fails_only_its_own_run(reproduce, out, monkeypatch, capsys, error, message):
    def perform(run, *rest):
        if run.seed == 1:
            raise error
        return performing.perform(run, *rest)

    monkeypatch.setattr(running, "perform", perform)
    assert reproduce(*EASE_ON_MEN) == 1
    assert message in capsys.readouterr().err
    assert [record["seed"] for record in Results(out).of("duple-full")] == [0, 2]


def test_a_process_that_dies_fails_only_its_own_run(monkeypatch):
    def attempt(run, *_):
        return os._exit(9) if run.seed == 1 else (run, {"seed": run.seed})

    monkeypatch.setattr(running, "_attempt", attempt)
    tasks = [(Run("table", "data", "model", "recipe", seed), None) for seed in range(4)]
    found = {run.seed: outcome for run, outcome in running.outcomes(tasks, jobs=2)}
    assert "killed" in found.pop(1)
    assert found == {seed: {"seed": seed} for seed in (0, 2, 3)}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["tables"], "no target named 'tables'"),
        (["recf", "--model", "duple"], "no model 'duple', only: svd"),
        (["duple", "--recipe", "literal"], "no recipe 'literal'"),
        (["duple", "--data", "ml-2m"], "No data set is named 'ml-2m'"),
        (["duple", "--data", "ml-2m", "--dry-run"], "No data set is named 'ml-2m'"),
        (["all", "--data", "ml-10m"], "Name a target"),
        (["quick", "--jobs", "0"], "jobs must be"),
    ],
)
def test_a_mistake_is_named(reproduce, capsys, words, message):
    assert reproduce(*words) == 2
    assert message in capsys.readouterr().err


def test_outside_the_checkout_a_folder_must_be_named(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["reproduce", "quick"]) == 2
    assert "--out" in capsys.readouterr().err


def test_the_shipped_quick_records_pass_the_check():
    arguments = ["quick", "--check", "--device", "cpu", "--out", str(ROOT / "data/results")]
    assert main(["reproduce", *arguments]) == 0
