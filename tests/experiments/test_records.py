"""What a record holds, and how two records of a run are compared."""

import json
from pathlib import Path

import numpy as np
import pytest

import duple_lite as dl
from duple_lite.experiments import checking, grids, performing, records
from duple_lite.experiments.explanations import describe
from duple_lite.experiments.records import Run
from duple_lite.experiments.results import Results
from duple_lite.experiments.running import with_trials
from duple_lite.models.duple import Duple
from tests.planted import settings_for

ROOT = Path(__file__).parents[2]
FIXTURE = ROOT / "tests/fixtures/record-format-1.json"


def test_a_record_of_format_1_opens_whole():
    record = records.read(FIXTURE)
    assert record == json.loads(FIXTURE.read_text())
    per_user = records.unpack(record["per_user"]["sampled"])
    assert len(per_user) == record["counts"]["users"]
    assert per_user.mean() == pytest.approx(record["metrics"]["sampled"]["ndcg@10"], abs=1e-3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": "duple-lite rec', "Delete it"),
        ("[1]", "does not describe a duple-lite record"),
        ('{"format": "duple-lite record", "version": 2}', "Upgrade"),
    ],
)
def test_a_bad_record_is_refused(tmp_path, text, message):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(dl.InputError, match=message):
        records.read(tmp_path / "r.json")


@pytest.mark.parametrize(
    "place", ["metrics", "metrics.full.ndcg@10", "validation.auc", "per_user", "curve.loss", "kept"]
)
@pytest.mark.parametrize("value", ["removed", None])
def test_a_record_that_lacks_a_part_names_it(tmp_path, place, value):
    record = part = json.loads(FIXTURE.read_text())
    *outer, key = place.split(".")
    for name in outer:
        part = part[name]
    del part[key]
    part |= {key: None} if value is None else {}
    (tmp_path / "r.json").write_text(json.dumps(record))
    with pytest.raises(dl.InputError, match=f"r.json is damaged: .* {place}"):
        records.read(tmp_path / "r.json")


def test_every_shipped_record_is_declared_and_current():
    results = Results(ROOT / "data/results")
    runs = with_trials([run for target in grids.TARGETS for run in grids.declared(target)])
    current = {run.path(results.folder) for run in runs if results.record(run)}
    assert set(results.folder.glob("*/*.json")) == current
    assert [run for run in grids.declared("all") if results.record(run) is None] == []


def fake(epochs, losses, hit_rate):
    return {
        "settings": {"batch_size": 100},
        "counts": {"users": 400, "interactions": 10_000},
        "epochs": epochs,
        "curve": {"loss": losses},
        "metrics": {"sampled": {"hr@10": hit_rate}},
    }


@pytest.mark.parametrize(
    ("epochs", "losses", "hit_rate", "fault"),
    [
        (2, [1.001, 0.51], 0.501, None),
        (2, [1.003, 0.5], 0.5, "loss of epoch 1"),
        (2, [1, 0.55], 0.5, "loss of epoch 2"),
        (2, [1, 0.5], 0.503, "hr@10"),
        (20, [1, 0.5], 0.54, None),
        (20, [1, 0.5], 0.56, "hr@10"),
        (20, [1, 0.5], float("nan"), "hr@10"),
        (200, [1, 0.5], 0.1, None),
        (200, [1, 0.6], 0.5, "loss of epoch 2"),
    ],
)
def test_the_tolerances(epochs, losses, hit_rate, fault):
    found = list(checking.differences(fake(epochs, [1, 0.5], 0.5), fake(epochs, losses, hit_rate)))
    assert [fault in text for text in found] == ([True] if fault else [])


def test_the_diagnostic_follows_what_evaluate_would_give(data, monkeypatch):
    monkeypatch.setattr(performing, "dataset", lambda name: data)
    settings = Duple.defaults.change(**settings_for("duple", epochs=4))
    record = performing.perform(Run("diagnostic", "planted", "duple", "uniform"), settings, "cpu")
    curve, kept = record["curve"], record["kept"]["epochs"] - 1
    for protocol in ("sampled", "sampled_popular"):
        at_kept = {
            m: curve[f"{protocol}/validation/{m}"][kept] for m in record["metrics"][protocol]
        }
        assert at_kept == pytest.approx(record["metrics"][protocol])
    gain = np.subtract(curve["sampled/test/ndcg@10"], curve["sampled/validation/ndcg@10"])
    assert gain.min() >= 0
    assert gain.max() > 0


def test_the_recall_of_profiles_is_that_of_a_loop_over_users(evaluated, monkeypatch):
    monkeypatch.setattr("duple_lite.experiments.explanations.PROFILE_SIZE", 2)
    report = evaluated("duple")
    likes, test = report.split.train, report.split.test
    has = likes.attributes.matrix.toarray()
    counts = likes.matrix.toarray().astype(int) @ has
    expected = {"learned": [], "own": [], "global": []}
    for user, item in zip(test.users, test.items, strict=True):
        if not has[item].any():
            continue
        profiles = {
            "learned": likes.attributes.names.get_indexer(
                report.model.profile(likes.users[user], 2).index
            ),
            "own": np.lexsort([counts.sum(0), counts[user]])[-2:],
            "global": counts.sum(0).argsort()[-2:],
        }
        for name, profile in profiles.items():
            expected[name].append(has[item, profile].sum() / has[item].sum())
    means = {name: np.mean(values) for name, values in expected.items()}
    assert describe(report)["recall"] == pytest.approx(means)


def test_hits_are_counted_apart_by_whether_they_have_a_reason(evaluated):
    report = evaluated("duple")
    likes, test = report.split.train, report.split.test
    expected = {"explained": [0, 0], "unexplained": [0, 0]}
    for user, item in zip(likes.users[test.users], likes.items.index[test.items], strict=True):
        for row in report.model.recommend(user).itertuples():
            counts = expected["explained" if row.because else "unexplained"]
            counts[0] += row.item == item
            counts[1] += 1
    assert expected["explained"][0] > 0
    assert describe(report)["hits"] == expected
