"""What the comparison with other libraries rests on. The peers themselves are optional."""

import json

import numpy as np
import pytest
import torch

import duple_lite as dl
from benchmarks import peers
from benchmarks.peers_models import ABLATION, NEW_ITEMS, RANKING, Scored
from duple_lite.experiments.records import unpack
from tools import ROOT


def test_validation_chooses_the_epoch_although_another_is_best_on_the_test(data):
    _, split = peers.hold_out_likes(data.likes, 0)

    def knowing(held):
        scores = torch.zeros(data.likes.matrix.shape)
        scores[held.users, held.items] = 1
        return Scored(data.likes, lambda users: scores[users], scores.shape[1])

    stages = enumerate(map(knowing, [split.test, split.validation, *[split.test] * 9]), 1)
    run = peers.follow(stages, split, np.inf, tuning=False)
    assert (run["epochs"], run["validation"], len(run["curve"])) == (2, 1, 2 + peers.PATIENCE)
    assert run["curve"][0]["test"] == 1
    assert unpack(run["per_user"]).mean() < 0.1


def test_new_items_lose_all_their_likes_and_are_the_only_candidates(data):
    task, split = peers.hold_out_items(data.likes, 0)
    assert not task.likes.matrix[:, task.asked].nnz
    assert task.train.matrix.nnz + split.test.known.nnz == data.likes.matrix.nnz
    assert data.likes.matrix[split.test.users, task.asked[split.test.items]].all()
    run = peers.contest(NEW_ITEMS["content"], task, split)
    assert run["test"] > 0.5


def test_the_ablation_adds_one_step_at_a_time_and_ends_at_the_defaults():
    left_out = [set(step.grid[0]) for step in ABLATION.values()][:-1]
    assert all(left_out[n] > left_out[n + 1] for n in range(len(left_out) - 1))
    assert not left_out[-1]


@pytest.mark.parametrize("name", ["implicit ALS", "implicit BPR", "LightFM"])
def test_a_peer_finds_the_planted_tastes(data, name):
    pytest.importorskip(name.split()[0].lower())
    first = {"settings": RANKING[name].grid[-1], "epochs": 100}
    run = peers.contest(RANKING[name], *peers.hold_out_likes(data.likes, 0), first)
    assert run["test"] > 0.1  # chance: 0.03


@pytest.mark.parametrize(
    ("name", "model"), [("plain EASE", "ease-plain"), ("EASE with attributes", "ease")]
)
def test_a_record_holds_the_evaluators_figures_and_is_not_run_again(
    data, tmp_path, monkeypatch, name, model
):
    monkeypatch.setitem(peers.STUDIES, "ranking", {name: RANKING[name]})
    for seed in peers.SEEDS["ranking"][:2]:
        peers.run("ranking", "planted", data.likes, seed, tmp_path)
    first, second = (
        json.loads(p.read_text())["models"][name] for p in sorted(tmp_path.glob("*/*"))
    )
    assert second["settings"] == max(first["tried"], key=lambda run: run["validation"])["settings"]
    report = dl.evaluate(model, data, seed=seed, device="cpu", **second["settings"])
    expected = report.per_user["full", "ndcg@10"]
    np.testing.assert_allclose(unpack(second["per_user"]), expected, atol=1e-3)
    monkeypatch.setattr(peers, "contest", None)
    peers.run("ranking", "planted", data.likes, seed, tmp_path)


def test_the_shipped_records_give_each_form_of_ease_its_own_name():
    paths = sorted(ROOT.glob("data/benchmarks/peers/*/ranking-*.json"))
    assert paths
    for models in map(peers._models, paths):
        assert set(models) == set(RANKING)
        assert not models["plain EASE"]["settings"].get("attribute_weight")
        assert models["EASE with attributes"]["settings"]["attribute_weight"] > 0
