"""The traps that a reader's own model must not fall into. The common checks are the registry's."""

from copy import deepcopy

import numpy as np
import pytest
import torch

import duple_lite as dl
from duple_lite import devices
from duple_lite.models.base import ALL
from duple_lite.models.bpr import BPR
from duple_lite.training.trainer import Trainer
from tests.models.own import Plain, Table, Tempered
from tests.planted import ITEMS, USERS, quick, untrained


def test_the_penalty_reaches_ordinary_embeddings_however_often_they_are_called(data):
    network = untrained(Plain, data.likes, penalty=0.3).double()
    network.dropout.p = 0
    reference, trainer = deepcopy(network), Trainer(network, data.likes)
    optimiser = torch.optim.Adam(reference.parameters(), 0.01)
    for batch in trainer.sampler.epoch()[:3]:
        trainer.step(batch)
        users, items = batch[0], batch[1:].T
        size = reference.users(users).square().sum() + reference.items(items).square().sum()
        optimiser.zero_grad()
        (reference.loss(users, items) + 0.3 / 2 * size / len(users)).backward()
        optimiser.step()
    torch.testing.assert_close(network.state_dict(), reference.state_dict())


def test_a_penalty_that_could_do_nothing_is_refused(data):
    class Direct(Plain):
        def loss(self, users, items):
            return (self.users.weight[users, None] * self.items.weight[items]).mean()

    with pytest.raises(dl.InputError, match=r"Direct\.loss called none.*penalty=0"):
        dl.fit(Direct, data, **quick(Direct))
    assert len(dl.fit(Direct, data, **quick(Direct, penalty=0)).recommend("u000")) == 10


def test_dropout_is_on_in_training_and_differs_between_steps(data):
    network, masks = untrained(Plain, data.likes), []
    network.dropout.register_forward_hook(lambda _, __, output: masks.append(output == 0))
    list(Trainer(network, data.likes).epochs())
    assert len({mask.numpy().tobytes() for mask in masks}) == len(masks) > 2
    assert not network.training


def test_each_user_is_scored_once_on_a_large_catalogue(data, monkeypatch):
    monkeypatch.setattr(devices, "pairs_at_once", lambda _: 64 * ITEMS // 10)
    model, scored = dl.fit(Plain, data, **quick(Plain)), []
    scores = model.network.scores
    model.network.scores = lambda users: scored.append(len(users)) or scores(users)
    model.recommend(data.users)
    assert sum(scored) == USERS


def test_new_scores_replace_those_of_a_parents_scorer(data):
    ours, theirs = (untrained(kind, data.likes) for kind in (Tempered, BPR))
    users = torch.tensor([1, 5])
    for found in (ours.scorer()(users, ALL), ours.options()[1](users, ALL)[0]):
        torch.testing.assert_close(found, theirs.scores(users).tanh())


def test_scores_may_be_an_array_of_whole_numbers_but_not_of_another_shape(data, fitted):
    class Counts(Table):
        def scores(self, users):
            return np.tile(data.likes.matrix.sum(axis=0), (len(users), 1))

    found = dl.fit(Counts, data, **quick(Counts)).recommend("u000")
    assert list(found["item"]) == list(fitted("popularity").recommend("u000")["item"])
    Counts.scores = lambda self, users: self.table[users].T
    with pytest.raises(dl.InputError, match=rf"\(1, {ITEMS}\), not \({ITEMS}, 1\)"):
        dl.fit(Counts, data, **quick(Counts)).recommend("u000")
