"""A card against the CPU. Where there is no card, these tests run on the simulated one."""

from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse

import duple_lite as dl
from duple_lite import devices
from duple_lite.cli import main
from duple_lite.evaluation.ranking import PROTOCOLS, measure
from duple_lite.experiments import performing
from duple_lite.experiments.records import Run
from duple_lite.models import MODELS, model_class
from duple_lite.recommender import Recommender
from duple_lite.settings import NEGATIVES
from duple_lite.tensors.selection import first_best
from duple_lite.tensors.sparse import SparseMatrix
from duple_lite.training.sampling import TripletSampler
from duple_lite.training.trainer import Trainer
from tests.devices import uses
from tests.models.own import OWN, Plain, Table, Tempered
from tests.planted import RANKERS, TRAINED, frames, quick, same_weights, settings_for, untrained

pytestmark = pytest.mark.gpu


@pytest.mark.parametrize("negatives", NEGATIVES)
def test_a_card_draws_the_same_triplets(data, card, negatives):
    cpu, ours = (TripletSampler(data.likes.matrix, 100, negatives, 3, d) for d in ("cpu", card))
    for _ in range(3):
        batches = ours.epoch()
        assert batches.device == torch.device(card)
        assert torch.equal(batches.cpu(), cpu.epoch())


# The other two of a reader's models draw from PyTorch's generator, which differs on a card.
@pytest.mark.parametrize("name", [*MODELS, Tempered])
def test_a_card_learns_what_the_cpu_does_and_the_same_twice(data, evaluated, card, name):
    first, second = (dl.evaluate(name, data, **quick(name, device=card)) for _ in range(2))
    uses.assert_on(card, first.model.network)
    uses.assert_learnt_alike(first, evaluated(name))
    uses.assert_same_run(first, second)


@pytest.mark.parametrize("name", TRAINED)
def test_replayed_steps_learn_what_steps_launched_from_python_do(data, card, name):
    def learnt(replayable):
        network = untrained(name, data.likes, penalty=0.1, batch_size=64).to(card)
        network.replayable = replayable
        trainer = Trainer(network, data.likes)
        batches = trainer.sampler.epoch()
        losses = [trainer.steps(batches[:5])]
        trainer.optimiser.learning_rate /= 10
        losses += [trainer.steps(batches[5:10]), trainer.steps(batches[:4, :, :32])]
        return torch.cat(losses), network.state_dict()

    assert model_class(name).replayable
    torch.testing.assert_close(learnt(True), learnt(False))


def test_a_readers_loss_runs_in_python_at_every_step(data, card):
    class Counting(model_class("bpr")):
        calls = 0

        def loss(self, users, items):
            self.calls += 1
            return super().loss(users, items)

    trainer = Trainer(Counting(data.likes, Counting.defaults).to(card), data.likes)
    trainer.steps(trainer.sampler.epoch()[:1].expand(6, -1, -1))
    assert not Counting.replayable
    assert trainer.model.calls == 6


@pytest.mark.parametrize(
    ("name", "changes"), [("duple", {"penalty": 0.1}), ("amr", {"warm_up": 0})], ids=str
)
def test_settings_that_take_other_paths(data, card, name, changes):
    uses.check_learning(name, data, card, **changes)


@pytest.mark.parametrize("name", ["duple", "duple-plus", "narre", "ease"])
def test_data_with_more_users_than_items_and_no_attributes(card, name):
    turned = frames()[0].rename(columns={"user": "item", "item": "user"})
    for column in ("user", "item"):
        turned[column] = column[0] + turned[column].str[1:]
    uses.check_learning(name, dl.load(turned, quiet=True), card)


@pytest.mark.parametrize("name", [Table, Plain])
def test_a_seed_fixes_a_cards_random_numbers_and_leaves_them_as_they_were(data, card, name):
    reports = []
    for seed in (1, 2):
        torch.cuda.manual_seed_all(seed)
        state = torch.cuda.get_rng_state(card)
        reports.append(dl.evaluate(name, data, **quick(name, device=card)))
        assert torch.equal(torch.cuda.get_rng_state(card), state)
    uses.assert_on(card, reports[0].model.network)
    uses.assert_same_run(*reports)


@pytest.mark.parametrize("name", RANKERS + OWN)
def test_a_card_measures_the_same_weights_alike(evaluated, card, name):
    report = evaluated(name)
    network = deepcopy(report.model.network).to(card)
    for protocol in PROTOCOLS:
        means = measure(network, report.split.test, protocol).mean().to_dict()
        assert means == pytest.approx(getattr(report, protocol), abs=2e-3)


@pytest.mark.parametrize("name", MODELS)
def test_a_model_fitted_or_loaded_on_a_card_answers_as_on_the_cpu(data, card, name, tmp_path):
    uses.check_serving(name, data, card, tmp_path)


def test_fit_makes_its_trial_run_on_the_card_too(data, card):
    seen = set()

    class Watched(Tempered):
        def loss(self, users, items):
            seen.add(users.device)
            return super().loss(users, items)

    dl.fit(Watched, data, **quick(Watched, device=card))
    assert seen == {torch.device(card)}


@pytest.mark.parametrize("name", ["duple", "duple-plus", "recf"])
def test_weights_kept_on_a_card_load_into_a_model_there(fitted, card, name):
    cpu = fitted(name)
    network = untrained(name, cpu.likes).to(card)
    network.load_state_dict(deepcopy(cpu.network).to(card).state_dict())
    uses.assert_on(card, network)
    assert same_weights(network, cpu.network)


def test_each_question_is_answered_by_some_model(fitted):
    answered = [uses.answers(fitted(name)) for name in ("duple", "duple-plus", "recf")]
    assert {name for found in answered for name in found if len(found[name])} == {*uses.QUESTIONS}


@pytest.mark.parametrize("name", OWN)
def test_a_readers_model_answers_as_on_the_cpu(data, card, name):
    ours = dl.fit(name, data, **quick(name, device=card))
    uses.assert_on(card, ours.network)
    cpu = type(ours)(ours.name, deepcopy(ours.network).cpu(), ours.likes)
    uses.assert_same_answers(ours, cpu)


def test_a_readers_scores_may_be_an_array(data, evaluated, card):
    class Counts(Table):
        def scores(self, users):
            return np.tile(popular.model.likes.matrix.sum(axis=0), (len(users), 1))

    popular = evaluated("popularity")
    uses.assert_learnt_alike(dl.evaluate(Counts, data, **quick(Counts, device=card)), popular)


def test_a_user_without_likes_gets_the_most_liked_items(card):
    ratings = frames()[0]
    ratings.loc[ratings["user"] == "u001", "rating"] = 1
    data = dl.load(ratings, quiet=True)
    models = [dl.fit(name, data, **quick(name, device=card)) for name in ("bpr", "popularity")]
    pd.testing.assert_frame_equal(*(model.recommend("u001") for model in models))


@pytest.mark.parametrize("name", ["duple", "duple-covariance", "duple-diag", "content"])
def test_a_catalogue_too_large_to_score_at_once(fitted, card, name, monkeypatch):
    cpu = fitted(name)
    ours = type(cpu)(name, deepcopy(cpu.network).to(card), cpu.likes)
    monkeypatch.setattr(devices, "pairs_at_once", lambda on: 2**10 if on.type == "cuda" else 2**19)
    uses.assert_same_answers(ours, cpu)


def test_the_best_few_of_a_wide_catalogue_with_ties(card):
    scores = torch.randint(200, (4, 1000), generator=torch.Generator().manual_seed(0)).float()
    items = first_best(scores.to(card), 2)[1].cpu()
    expected = scores.argsort(descending=True, stable=True)[:, :2]
    assert torch.equal(items.sort().values, expected.sort().values)


def test_a_sparse_matrix_follows_its_model_from_device_to_device(card):
    dense = torch.tensor([[0.0, 2, 0], [3, 0, 4]])
    matrix = SparseMatrix(sparse.csr_array(dense.numpy()))
    for device in ("cpu", card, "cuda", "cpu"):
        matrix.to(device)
        torch.testing.assert_close(matrix.T.dense(), dense.T.to(device))
        torch.testing.assert_close(matrix.squared.dense(), dense.square().to(device))


@pytest.mark.parametrize(
    "run",
    [
        Run("table", "planted", "duple", "uniform"),
        Run("diagnostic", "planted", "duple", "uniform"),
        Run("figure", "planted", "recf", "repaired", density=0.04),
    ],
    ids=lambda run: run.study,
)
def test_a_card_records_what_the_cpu_does_under_its_own_name(data, card, run, placed, monkeypatch):
    monkeypatch.setattr(performing, "dataset", lambda _: data)
    monkeypatch.setattr(performing, "fingerprint", lambda *_: "")  # it would be cached
    settings = model_class(run.model).defaults.change(**settings_for(run.model))
    ours, cpu = (performing.perform(run, settings, device) for device in (card, "cpu"))
    assert placed == [torch.device(card), devices.CPU]
    assert ours["hardware"] == torch.cuda.get_device_name(card) != cpu["hardware"]
    assert ours.keys() == cpu.keys()
    assert ours["curve"].keys() == cpu["curve"].keys()
    for name, values in ours["curve"].items():
        assert values == pytest.approx(cpu["curve"][name], abs=0.05)


@pytest.fixture
def placed(monkeypatch):
    """The device of each model that is handed to the user."""
    found, original = [], Recommender.__init__

    def noting(self, name, network, likes):
        found.append(network.device)
        original(self, name, network, likes)

    monkeypatch.setattr(Recommender, "__init__", noting)
    return found


def test_the_default_is_the_first_card(data):
    uses.assert_on("cuda:0", dl.fit("popularity", data).network)


def test_a_comparison_runs_on_the_card_that_is_named(data, card, placed):
    dl.compare(["popularity", "content"], data, device=card, progress=False)
    assert set(placed) == {torch.device(card)}


def test_the_commands_run_on_the_card_that_is_named(card, placed, tmp_path):
    ratings, folder = str(tmp_path / "ratings.csv"), str(tmp_path / "model")
    frames()[0].to_csv(ratings, index=False)
    for words in [
        ["evaluate", ratings, "--model", "ease"],
        ["fit", ratings, "--model", "ease", "--out", folder],
        ["recommend", folder, "--user", "u001"],
    ]:
        assert main([*words, "--device", card]) == 0
    assert placed == [torch.device(card)] * 3
