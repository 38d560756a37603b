from copy import deepcopy
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import duple_lite as dl
from duple_lite.data.split import hold_out_validation, leave_one_out
from duple_lite.evaluation.ranking import measure
from duple_lite.training.learning import learn_to_rank, ranking_validator
from duple_lite.training.stopping import EarlyStopping
from tests.planted import RANKERS, quick, same_weights, settings_for, untrained


def with_other_test_items(data):
    """The data with test items swapped for unrated ones, which the same seed hides in their place.

    The split hides a user's n-th like, so an item may move as long as it passes no other like.
    """
    test, ratings = leave_one_out(data.likes).test, data.ratings.copy()
    rated = data.likes.rated.toarray()
    for user, item in zip(test.users, test.items, strict=True):
        free = [j for j in (item - 1, item + 1) if 0 <= j < len(data.items) and not rated[user, j]]
        ratings.loc[(ratings["user"] == user) & (ratings["item"] == item), "item"] = [*free, item][
            0
        ]
    return replace(data, ratings=ratings)


@pytest.fixture(scope="module")
def swapped(data):
    return with_other_test_items(data)


@pytest.mark.parametrize("name", RANKERS)
def test_nothing_from_the_test_split_reaches_training_stopping_or_the_blend(data, swapped, name):
    keywords = quick(name, epochs=6, patience=1)
    first, second = (dl.evaluate(name, each, **keywords) for each in (data, swapped))
    assert np.mean(first.split.test.items != second.split.test.items) > 0.9
    assert first.sampled != second.sampled
    histories = [report.history.drop(columns="seconds") for report in (first, second)]
    pd.testing.assert_frame_equal(*histories, check_exact=True)
    assert same_weights(first.model.network, second.model.network)
    assert first.model.network.settings == second.model.network.settings


@pytest.mark.parametrize(
    ("values", "run", "kept"),
    [
        ([1, 3, 2, 2, 9, 9], 4, 2),
        ([1, 3, 3, 3, 9, 9], 4, 2),
        ([3, 2, 4, 2, 2, 9], 5, 3),
        ([1, 2, 3, 4, 5, 6], 6, 6),
    ],
    ids=["worse", "level", "recovers", "never stops"],
)
def test_early_stopping_keeps_the_best_epoch(data, values, run, kept):
    scripted, states = iter(values), []
    stopper = EarlyStopping(lambda model: (next(scripted), model.settings, {}), patience=2)

    def watch(model):
        states.append(deepcopy(model))
        return {"watched": len(states)}

    split = leave_one_out(data.likes)
    network = untrained("bpr", split.train, epochs=6, patience=2)
    history = learn_to_rank(network, split.train, stopper, watch=watch)
    assert list(history["epoch"]) == list(history["watched"]) == list(range(1, run + 1))
    assert network.settings.epochs == kept
    assert [same_weights(network, state) for state in states] == list(history["epoch"] == kept)


def test_the_blend_is_the_best_on_validation(evaluated):
    report = evaluated("duple")
    network, values = deepcopy(report.model.network), {}
    chosen = network.settings
    for blend in np.arange(11) / 10:
        network.settings = chosen.change(blend=blend)
        values[blend] = measure(network, report.split.validation)["ndcg@10"].mean()
    assert len(set(values.values())) > 5
    assert values[chosen.blend] == pytest.approx(max(values.values()))
    assert report.history["ndcg@10"].max() == pytest.approx(values[chosen.blend])


def test_a_given_blend_is_kept(data):
    assert dl.fit("duple", data, **quick("duple", blend=0.25)).network.settings.blend == 0.25


def test_fit_chooses_on_a_holdout_and_then_learns_from_everything(data):
    changes = {"epochs": 30, "patience": 1}
    model = dl.fit("duple", data, **quick("duple", seed=4, **changes))
    rest, validation = hold_out_validation(data.likes, 4)
    trial = untrained("duple", rest, 4, **changes)
    learn_to_rank(trial, rest, EarlyStopping(ranking_validator(validation), 1), seed=4)
    chosen = trial.settings
    assert chosen.epochs < 30
    assert model.network.settings == chosen
    final = untrained("duple", data.likes, 4, epochs=chosen.epochs)
    learn_to_rank(final, data.likes, seed=4)
    assert same_weights(model.network, final)
    assert (model.likes.matrix != data.likes.matrix).nnz == 0


def test_evaluate_passes_its_watcher_on(data):
    report = dl.evaluate("bpr", data, watch=lambda model: {"users": model.n_users}, **quick("bpr"))
    assert list(report.history["users"]) == [len(data.users)] * 2


@pytest.mark.parametrize("progress", [True, False])
def test_progress_goes_to_standard_error(data, capsys, progress):
    dl.evaluate("bpr", data, progress=progress, **settings_for("bpr"))
    out, err = capsys.readouterr()
    assert not out
    assert "2/2" in err if progress else not err
