import csv
import errno
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import torch

import duple_lite as dl
from duple_lite import cli
from duple_lite.data import named
from duple_lite.models.bpr import BPR
from tests.planted import GENRES, ITEMS, MOODS, USERS, frames, liking, settings_for


@pytest.fixture
def run(data, monkeypatch, capsys, tmp_path):
    """Runs a command line in an empty folder, where ``planted`` is a named data set."""
    load = named.load
    monkeypatch.setattr(named, "load", lambda name: data if name == "planted" else load(name))
    monkeypatch.setenv("DUPLE_LITE_DATA", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)

    def run(line):
        capsys.readouterr()
        try:
            status = cli.main(line.split())
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def quick_options(name):
    changes = [f"--set {key}={json.dumps(value)}" for key, value in settings_for(name).items()]
    return " ".join([f"--model {name} --device cpu", *changes])


def test_stats(run):
    counts = {
        "users": USERS,
        "items": ITEMS,
        "interactions": (frames()[0]["rating"] >= 4).sum(),
        "attributes": len(GENRES + MOODS),
    }
    assert json.loads(run("stats planted --json")[1]) == counts
    lines = map(str.split, run("stats planted")[1].splitlines())
    assert dict(lines) == {name: f"{count:,}" for name, count in counts.items()}


@pytest.mark.parametrize(("name", "epochs"), [("duple", 2), ("popularity", 0)])
def test_evaluate_prints_the_librarys_figures_as_json(run, evaluated, name, epochs):
    status, out, _ = run(f"evaluate planted --json {quick_options(name)}")
    printed = json.loads(out)
    assert status == 0
    assert list(printed["sampled"]) == ["auc", "mrr", "hr@10", "ndcg@10"]
    assert list(printed["full"]) == ["hr@10", "ndcg@10", "recall@10", "precision@10", "map@10"]
    assert (printed["sampled"], printed["full"]) == (evaluated(name).sampled, evaluated(name).full)
    assert printed["epochs"] == epochs
    assert isinstance(printed["train_seconds"], float)


def test_evaluate_prints_a_rating_models_errors_at_a_density(run, data):
    _, out, _ = run("evaluate planted --json --model recf --epochs 3 --set density=0.02")
    printed, report = json.loads(out), dl.evaluate("recf", data, epochs=3, density=0.02)
    assert list(printed) == ["mae", "rmse", "train_seconds", "unseen"]
    assert (printed["mae"], printed["rmse"]) == (report.mae, report.rmse)
    assert len(report.split.train.ratings) == round(0.02 * USERS * ITEMS)


def test_evaluate_passes_its_options_on(run, data):
    _, out, _ = run("evaluate planted --model bpr --seed 3 --epochs 1 --negatives in-batch")
    report = dl.evaluate("bpr", data, seed=3, epochs=1, negatives="in-batch")
    assert out.splitlines()[1:] == repr(report).splitlines()[1:]


def test_fit_and_then_recommend(run, fitted):
    assert run(f"fit planted --out model {quick_options('duple')}")[0] == 0
    status, out, err = run("recommend model --all -k 3 --csv --device cpu")
    assert (status, err) == (0, "")
    assert out.splitlines()[0] == "user,rank,item,score,title,because"
    model = fitted("duple")
    expected = model.recommend(model.likes.users, 3)
    table = pd.read_csv(io.StringIO(out), keep_default_na=False)
    pd.testing.assert_frame_equal(table, expected, check_dtype=False)
    lines = run("recommend model --user u003")[1].splitlines()
    assert [line.split()[2] for line in lines[1:]] == list(model.recommend("u003")["item"])


def test_the_default_fit_serves_a_new_user_and_new_items(run, fitted):
    fit = "fit planted --out model --device cpu --set phrases=false --set horizon=any"
    assert "Saved duple-plus" in run(fit)[1]
    model = fitted("duple-plus")
    for options, keywords in [
        ("--liked i002 i006", {"liked": ["i002", "i006"]}),
        ("--user u001 --new-items western musical", {"user": "u001", "new_items": GENRES[:2]}),
    ]:
        line, expected = f"recommend model {options} --device cpu", model.recommend(**keywords)
        table = pd.read_csv(io.StringIO(run(f"{line} --csv")[1]), dtype={"item": str}).fillna("")
        pd.testing.assert_frame_equal(table, expected, check_dtype=False)
        assert run(line)[1].splitlines()[1].endswith(f"  {expected['because'][0]}")


def test_csv_keeps_awkward_text_as_text(run):
    titles = ['Misérables, "Les"', "two\nlines", "=1+1", "-273 degrees", "@home"]
    items = pd.DataFrame({"item": ["-1", "b", "c", "d", "e"], "title": titles})
    dl.fit("popularity", liking({"007": "z", "7": items["item"]}, items)).save("model")
    rows = list(csv.DictReader(io.StringIO(run("recommend model --user 007 --csv")[1])))
    assert [(row["user"], row["item"]) for row in rows] == [("007", i) for i in items["item"]]
    assert [row["title"] for row in rows] == titles[:2] + [f"'{title}" for title in titles[2:]]


def test_a_user_with_nothing_left_is_told_so(run):
    dl.fit("popularity", liking({1: "ab"})).save("model")
    status, out, err = run("recommend model --user 1")
    assert (status, out) == (0, "")
    assert "no unrated item" in err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("stats ml-huge", "'ml-huge'"),
        ("evaluate planted --model dupel", "no model named 'dupel'"),
        ("evaluate planted --epochs 0", "epochs must be"),
        ("evaluate planted --seed -1", "seed must be"),
        ("evaluate planted --set size=3", "no setting 'size'"),
        ("evaluate planted --set learning-rate=fast", "learning_rate must be"),
        ("evaluate planted --set model=bpr", "model is not one of"),
        ("evaluate planted --set self=1", "no setting 'self'"),
        ("evaluate planted --set watch=1", "watch is not one of"),
        ("evaluate planted --model bias --epochs 3", "no setting 'epochs'"),
        ("evaluate planted --model recf --negatives uniform", "no setting 'negatives'"),
        ("evaluate planted --model recf --set density=0.9", "largest possible density"),
        ("evaluate planted --model recf --set density=low", "density must be a number"),
        ("fit planted --out .", "holds other files"),
        ("recommend nowhere --all", "not a saved model"),
        ("recommend model --user nobody", "no user 'nobody'"),
        ("recommend model --liked i001", "popularity cannot recommend from a list of liked items"),
        ("recommend model --all --new-items wry", "popularity cannot score new items"),
        ("recommend model --all -k 0", "k must be"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(run, fitted, line, message):
    fitted("popularity").save("model")
    status, out, err = run(line)
    assert (status, out) == (2, "")
    assert err.startswith("duple-lite: ")
    assert err.count("\n") == 1
    assert message in err


@pytest.mark.parametrize(
    "line", ["", "fit planted", "recommend model --all --user u", "fit planted --set dim"]
)
def test_a_malformed_command_exits_with_2_and_its_usage(run, line):
    status, out, err = run(line)
    assert (status, out) == (2, "")
    assert "usage: duple-lite" in err


def test_a_run_that_diverges_exits_with_1_and_saves_nothing(run):
    status, out, err = run("fit planted --model bpr --set learning_rate=1e30 --out model")
    assert (status, out) == (1, "")
    assert "duple-lite: The loss stopped being a number at step" in err
    assert not Path("model").exists()


@pytest.mark.parametrize(("argument", "shown"), [("--help", "recommend"), ("datasets", "ml-1m")])
def test_help_and_datasets_import_nothing_heavy(argument, shown):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "duple_lite", argument],
        cwd=Path(dl.__file__).parents[1],
        capture_output=True,
        text=True,
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert shown in done.stdout
    assert "duple_lite.cli" in imported
    assert not imported & {"torch", "numpy", "pandas", "sklearn", "matplotlib", "pooch"}


def test_a_refused_setting_names_the_default_model(tmp_path, capsys):
    assert cli.main(["fit", "ml-small-2016", "--epochs", "2", "--out", str(tmp_path)]) == 2
    assert "duple-plus: This model has no setting 'epochs'" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB"), "The GPU ran out"),
        (RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED"), "The GPU ran out"),
        (RuntimeError("DefaultCPUAllocator: can't allocate memory"), "This machine ran out"),
    ],
)
@pytest.mark.parametrize("line", ["evaluate planted --model bpr", "recommend model --all"])
def test_running_out_of_memory_exits_with_1(run, fitted, monkeypatch, line, error, message):
    def fail(*_):
        raise error

    fitted("bpr").save("model")
    monkeypatch.setattr(BPR, "__init__", fail)
    status, out, err = run(line)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert message in err


@pytest.mark.parametrize("flags", [["-u"], []], ids=["unbuffered", "buffered"])
def test_output_that_is_cut_short_exits_with_1(fitted, tmp_path, flags):
    resource = pytest.importorskip("resource")
    fitted("popularity").save(tmp_path / "model")
    command = [sys.executable, *flags, "-m", "duple_lite", "recommend", tmp_path / "model"]
    with (tmp_path / "out.csv").open("w") as out:
        done = subprocess.run(
            [*command, "--all", "--csv"],
            stdout=out,
            stderr=subprocess.PIPE,
            cwd=Path(dl.__file__).parents[1],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        )
    assert (done.returncode, done.stderr) == (1, b"duple-lite: [Errno 27] File too large\n")


def test_a_model_that_fills_the_disk_exits_with_1(run, monkeypatch):
    def fsync(_):
        raise OSError(errno.ENOSPC, "No space left")

    monkeypatch.setattr(os, "fsync", fsync)
    status, _, err = run("fit planted --model popularity --out model")
    assert status == 1
    assert "No space left" in err


def test_the_serving_commands_print_what_the_library_returns(run, fitted, monkeypatch):
    (model := fitted("duple-plus")).save("model")
    monkeypatch.setattr("duple_lite.listing.ROWS_AT_ONCE", 50)
    pairs = {"user": "u001", "item": ["i002", "i003"]}
    expected = {
        "recommend model --all -k 3 --csv": model.recommend(model.likes.users, 3),
        "recommend model --user u001 --liked i002 --csv": model.recommend("u001", liked="i002"),
        "recommend model --user u001 --candidates i002 i003 --no-reasons --csv": model.recommend(
            "u001", candidates=pairs["item"], reasons=False
        ),
        "similar model i002 i003 -k 2 --csv": model.similar(pairs["item"], 2),
        "score model --user u001 --item i002 i003": pd.DataFrame(
            pairs | {"score": model.score(**pairs)}
        ),
    }
    for line, table in expected.items():
        status, out, _ = run(f"{line} --device cpu")
        assert status == 0
        pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(out)), table, check_dtype=False)
    assert "because" not in run("similar model i002 --no-reasons")[1]
    for line, message in {"": "Say who", "--all --liked i002": "not with --all"}.items():
        status, _, error = run(f"recommend model {line}")
        assert status == 2
        assert message in error
