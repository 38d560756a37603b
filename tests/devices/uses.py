"""Everything that a user can ask of a model, and checks that a device answers as the CPU does.

The tolerances are meant for a real card, which rounds in its own way.
"""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
import torch

import duple_lite as dl
from duple_lite.evaluation.ranking import PROTOCOLS
from duple_lite.models.rating import RatingModel
from tests.planted import ITEMS, quick, same_weights

SOME = ["u001", "u002", "u040"]
TEXTS = {"new": "cosy horror", "newer": "wry western"}
QUESTIONS = {
    "catalogue": lambda model: model.recommend(SOME, ITEMS),
    "top five": lambda model: model.recommend(SOME, 5, exclude="i005")["score"],
    "new user": lambda model: model.recommend(liked=["i001", "i005"], k=ITEMS),
    "new items": lambda model: model.recommend(SOME, new_items=TEXTS),
    "both new": lambda model: model.recommend(liked="i002", new_items=TEXTS),
    "profile": lambda model: model.profile("u001", 12).sort_index(),
    "explain": lambda model: sorted(model.explain("u001", "i005", 12)),
    "relations": lambda model: model.relations("u001", ["horror", "cosy"]).stack(),
    "predict": lambda model: pd.Series(model.predict(["u001", "stranger"], ["i002", "i003"])),
}


def answers(model):
    """The model's answer to each question that is one for its kind."""
    found = {}
    for name, ask in QUESTIONS.items():
        with suppress(dl.InputError):
            found[name] = ask(model)
    return found


def assert_on(device, network):
    assert {x.device for x in [*network.parameters(), *network.buffers()]} == {torch.device(device)}


def assert_close(first, second, tolerance):
    """Within a share of the largest value."""
    assert first.index.equals(second.index)
    np.testing.assert_allclose(first, second, rtol=0, atol=tolerance * second.abs().max())


def by_pair(table):
    return table.set_index(["user", "item"]).sort_index()


def assert_same_answers(first, second):
    """For two models with the same weights."""
    first, second = answers(first), answers(second)
    assert first.keys() == second.keys() >= {"catalogue", "top five"}
    for name, ours in first.items():
        if isinstance(ours, pd.DataFrame):
            ours, theirs = by_pair(ours), by_pair(second[name])
            assert_close(ours["score"], theirs["score"], 1e-4)
            assert np.mean(ours["because"] == theirs["because"]) > 0.9  # rounding may break a tie
        elif isinstance(ours, pd.Series):
            assert_close(ours, second[name], 1e-4)
        else:
            assert ours == second[name]


def assert_learnt_alike(first, second):
    """For two reports of one seed, on two devices."""
    assert list(first.history["loss"]) == pytest.approx(list(second.history["loss"]), rel=2e-3)
    if rates := isinstance(first.model.network, RatingModel):
        pd.testing.assert_frame_equal(first.per_user, second.per_user, atol=1e-7)
    for protocol in ["test"] if rates else PROTOCOLS:
        expected = pytest.approx(getattr(second, protocol), abs=1e-8 if rates else 0.035)
        assert getattr(first, protocol) == expected
    tables = (by_pair(QUESTIONS["catalogue"](report.model)) for report in (first, second))
    assert_close(*(table["score"] for table in tables), 1e-7 if rates else 0.02)


def assert_same_run(first, second):
    """For two reports of one seed, on one device."""
    assert same_weights(first.model.network, second.model.network)
    histories = [report.history.drop(columns="seconds") for report in (first, second)]
    pd.testing.assert_frame_equal(*histories, check_exact=True)
    pd.testing.assert_frame_equal(first.per_user, second.per_user, check_exact=True)


def check_learning(name, data, device, **changes):
    """``evaluate`` learns on the device what it learns on the CPU."""
    ours, cpu = (
        dl.evaluate(name, data, **quick(name, device=d, **changes)) for d in (device, "cpu")
    )
    assert_on(device, ours.model.network)
    assert_learnt_alike(ours, cpu)


def check_serving(name, data, device, folder):
    """A model is fitted on the device, saved, and loaded there and on the CPU. All three agree."""
    fitted = dl.fit(name, data, **quick(name, device=device, epochs=1))
    fitted.save(folder)
    loaded, cpu = (dl.load_model(folder, device=where) for where in (device, "cpu"))
    for where, model in [(device, fitted), (device, loaded), ("cpu", cpu)]:
        assert_on(where, model.network)
    assert_same_answers(fitted, cpu)
    assert_same_answers(loaded, cpu)
