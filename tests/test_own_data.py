"""A user's files and a reader's model, through the public calls and the command."""

import errno
import json
import os
import subprocess
import sys
from io import BytesIO
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats

import duple_lite as dl
from duple_lite import cli, devices, plots
from duple_lite.models import MODELS
from duple_lite.models.base import pairwise_loss
from duple_lite.models.bpr import BPR
from duple_lite.models.layers import table
from tests.planted import RANKERS, RATERS, frames, quick

FIXTURES = Path(__file__).parent / "fixtures"
GRUMP = pd.DataFrame({"user": "grump", "item": ["i000", "i003"], "rating": [1, 2]})


class Counts(dl.Model):
    def solve(self, likes):
        self.counts = torch.as_tensor(likes.matrix.sum(axis=0), device=self.device).float()

    def scores(self, users):
        return self.counts.repeat(len(users), 1)


class Points(dl.TripletModel):
    defaults = BPR.defaults

    def __init__(self, likes, settings):
        super().__init__(likes, settings)
        self.users, self.items = (
            table(self.n_users, settings.dim),
            table(self.n_items, settings.dim),
        )

    def loss(self, users, items):
        return pairwise_loss((self.users(users)[:, None] * self.items(items)).sum(-1))

    def scores(self, users):
        return self.users(users) @ self.items.weight.T


@pytest.fixture
def files(tmp_path, monkeypatch):
    pytest.importorskip("clevercsv")
    monkeypatch.chdir(tmp_path)
    ratings, items = frames()
    ratings.to_csv("ratings", index=False, sep=";", header=["wer", "item", "rating"])
    items.to_csv("items.csv", index=False)


def test_from_two_files_to_explained_recommendations(files, fitted, capsys):
    data = "ratings --items items.csv --user-column wer"
    assert cli.main(f"stats {data} --like-from 5 --json".split()) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["interactions"] == (frames()[0]["rating"] == 5).sum()
    assert len(err.splitlines()) == 2
    assert "5 or more is a like" in err
    settings = "--set dim=8 --set rank=3 --epochs 2 --set batch_size=128 --set learning_rate=0.01"
    assert cli.main(f"fit {data} --model duple --out model --device cpu {settings}".split()) == 0
    saved = dl.load_model("model", device="cpu")
    pd.testing.assert_frame_equal(saved.recommend("u001"), fitted("duple").recommend("u001"))
    assert cli.main(["stats", "ratings"]) == 2
    assert "--user-column" in capsys.readouterr().err


def test_evaluate_takes_a_path(files, evaluated):
    frames()[0].to_csv("plain.csv")
    report = dl.evaluate("content", Path("plain.csv"), items="items.csv", device="cpu")
    assert report.sampled == evaluated("content").sampled


@pytest.mark.parametrize("name", MODELS)
def test_a_user_with_no_like_is_kept_and_gets_nothing_that_they_rated(name):
    ratings = pd.concat([frames()[0], GRUMP])
    ratings = ratings.assign(time=range(len(ratings))) if name == "trending" else ratings
    best = dl.fit(name, ratings, **quick(name)).recommend("grump", 1000)
    assert set(best["item"]) == set(ratings["item"]) - set(GRUMP["item"])
    if name in RANKERS:
        likes = ratings[ratings["rating"] >= 4]["item"].value_counts()
        assert list(best["score"][:5]) == list(likes.drop(GRUMP["item"])[:5])


def test_a_user_with_no_like_is_told_that_the_list_is_the_popular_one():
    ratings, items = frames()
    model = dl.fit("duple", dl.load(pd.concat([ratings, GRUMP]), items), **quick("duple"))
    best = model.recommend(["grump", "u000"])
    told = best["because"] == "no likes yet, so this is what is popular"
    assert list(told) == list(best["user"] == "grump")


@pytest.mark.parametrize("call", [dl.evaluate, dl.fit])
def test_likes_alone_give_no_rating_to_predict(call):
    for name in RATERS:
        with pytest.raises(dl.InputError, match="no rating to predict"):
            call(name, frames()[0].drop(columns="rating"))


@pytest.mark.parametrize(("own", "ours"), [(Counts, "popularity"), (Points, "bpr"), (BPR, "bpr")])
def test_a_readers_model_is_measured_like_ours(data, evaluated, own, ours):
    report = dl.evaluate(own, data, **quick(ours))
    pd.testing.assert_frame_equal(report.per_user, evaluated(ours).per_user)
    assert report.model.name == ("bpr" if own is BPR else own.__name__)


def test_an_unregistered_model_recommends_but_is_not_saved(data, fitted, tmp_path):
    model = dl.fit(Counts, data, device="cpu")
    pd.testing.assert_frame_equal(model.recommend("u000"), fitted("popularity").recommend("u000"))
    with pytest.raises(dl.InputError, match="Counts cannot be saved"):
        model.save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_a_comparison_holds_t_intervals_over_the_seeds(data):
    models = {"counts": Counts, "ease": ("ease", {"ridge": 5}), "bpr": "bpr"}
    found = dl.compare(models, data, seeds=[1, 2, 5], device="cpu", progress=False, epochs=1)
    assert list(found.index) == list(models)
    for name, settings in [("ease", {"ridge": 5}), ("bpr", {"epochs": 1})]:
        runs = [dl.evaluate(name, data, seed=s, device="cpu", **settings) for s in (1, 2, 5)]
        values = [run.full["ndcg@10"] for run in runs]
        low, high = stats.ttest_1samp(values, 0).confidence_interval()
        expected = [np.mean(values), (high - low) / 2]
        np.testing.assert_allclose(found.loc[name, "full ndcg@10"], expected)
    assert len(found.attrs["runs"]) == 9


def test_rating_models_are_compared_by_their_errors(data, evaluated):
    found = dl.compare(["bias"], data, seeds=1, device="cpu", progress=False)
    assert found.loc["bias", ("rmse", "mean")] == evaluated("bias").rmse
    assert np.isnan(found.loc["bias", ("rmse", "±")])


@pytest.mark.parametrize(
    ("models", "options", "message"),
    [
        (["bpr", "bias"], {}, "one kind"),
        (["bpr", BPR], {}, "bpr is there twice"),
        (["bpr"], {"ridge": 3}, "None of these models has a setting 'ridge'"),
        (["bpr"], {"seeds": [1, 1]}, "each seed once"),
        ([dict], {}, "subclass of duple_lite.Model"),
        ([dl.Model], {}, "needs a method scores"),
        ([type("Idle", (dl.TripletModel,), {"scores": Points.scores})], {}, "needs a method loss"),
    ],
)
def test_a_bad_comparison_is_refused_before_the_data_is_read(models, options, message):
    with pytest.raises(dl.InputError, match=message):
        dl.compare(models, "absent.csv", **options)


@pytest.mark.parametrize("name", ["ease", "content", "duple"])
def test_a_model_that_would_not_fit_is_refused(data, fitted, monkeypatch, tmp_path, name):
    fitted(name).save(tmp_path)
    monkeypatch.setattr(devices, "memory", lambda: 1000)
    for call in (lambda: dl.fit(name, data), lambda: dl.load_model(tmp_path)):
        with pytest.raises(dl.InputError, match=r"(?i)^(ease|content|duple), .* would need about"):
            call()


def test_an_absurd_size_is_refused_on_any_machine(data):
    with pytest.raises(dl.InputError, match="Choose a lower dim"):
        dl.fit("duple", data, dim=10**8)


def test_a_rating_model_saved_in_format_1_still_predicts_the_same():
    """The fixture stands for the models that users have saved: never write it again."""
    expected = pd.read_csv(FIXTURES / "format-1-ratings.csv", dtype={"user": str, "item": str})
    model = dl.load_model(FIXTURES / "format-1-ratings")
    found = model.predict(expected["user"], expected["item"])
    np.testing.assert_allclose(found, expected["rating"], atol=1e-6)


def test_awkward_titles_stay_text_in_tables_and_figures():
    title = r"<b>$\oops{$ & 5</b>"
    data = dl.load(GRUMP.assign(rating=5), pd.DataFrame({"item": ["i000", "x"], "title": title}))
    with plt.rc_context(), pd.option_context("display.html.use_mathjax", True):
        plots.use_style()
        html = dl.fit("popularity", data).recommend("grump")._repr_html_()
    assert r"&lt;b&gt;$\oops{$ &amp; 5&lt;/b&gt;" in html
    assert "tex2jax_ignore" in html  # the class that every supported pandas writes
    figure = plt.Figure()
    label = figure.text(0, 0, title)
    with pytest.raises(ValueError, match="oops"):
        figure.savefig(BytesIO())
    label.set_text(plots.literal(title))
    figure.savefig(BytesIO())


def test_ctrl_c_ends_quietly(monkeypatch, capsys):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(dl, "load", interrupted)
    assert cli.main(["stats", "ratings.csv"]) == 130
    assert capsys.readouterr() == ("", "")


def datasets_into(output):
    command, folder = [sys.executable, "-m", "duple_lite", "datasets"], FIXTURES.parents[1]
    done = subprocess.run(command, stdout=output, stderr=subprocess.PIPE, text=True, cwd=folder)
    return done.returncode, done.stderr


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        assert datasets_into(pipe) == (141, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_to_a_full_disk_is_one_message():
    with Path("/dev/full").open("w") as full:
        assert datasets_into(full) == (1, f"duple-lite: [Errno 28] {os.strerror(errno.ENOSPC)}\n")
