"""A subclass that changes one equation, in ordinary PyTorch, changes training, scoring and λ."""

import pytest
import torch
from torch.nn.functional import cosine_similarity, logsigmoid, normalize
from torch.testing import assert_close

import duple_lite as dl
from duple_lite.models.base import ALL, build
from duple_lite.models.duple import Duple, DupleCovariance
from duple_lite.models.duple.precision import BLENDS
from tests.planted import quick, settings_for

BATCH = torch.tensor([(0, 4, 9), (7, 3, 159), (0, 159, 4), (7, 4, 3), (0, 9, 3)])


def literal(items, mean, factor):
    return -((items - mean[:, None]) @ factor).square().sum(-1)


def absolute(items, mean, factor):
    return -((items - mean[:, None]) @ factor).abs().sum(-1)


def squashed(mean, factor, W):
    return (mean @ W.T).sigmoid(), (W @ factor).tanh()


PRINTED = {
    "mean": lambda self, f_u: normalize(self.to_mean(f_u), dim=-1),
    "factor": lambda self, f_u: self.to_factor(f_u).view(len(f_u), self.settings.dim, -1).relu(),
    "general_preference": lambda self, *given: literal(*given),
    "predicted_attributes": lambda self, f, W: f @ W.T,
    "specific_distribution": lambda self, mean, factor, W: (mean @ W.T, W @ factor),
    "specific_preference": lambda self, *given: literal(*given),
}
CHANGED = {
    "mean": lambda self, f_u: f_u * 2,
    "factor": lambda self, f_u: PRINTED["factor"](self, f_u) - 0.1,
    "general_preference": lambda self, *given: absolute(*given),
    "predicted_attributes": lambda self, f, W: (f @ W.T).sigmoid(),
    "specific_distribution": lambda self, *given: squashed(*given),
    "specific_preference": lambda self, *given: absolute(*given),
}


def network_of(parent, methods, likes):
    kind = type("Mine", (parent,), methods)
    return build(kind, likes, kind.defaults.change(**settings_for("duple"))).double().train()


def by_hand(network, methods, likes, users):
    """Both terms for every item, and the predicted attributes, from plain tensors alone."""
    t = normalize(torch.tensor(likes.attributes.matrix.toarray()).double(), dim=1).float().double()
    W, f, f_u = network.to_attributes, network.items(ALL), network.users(ALL)[users]
    general = methods["mean"](network, f_u), methods["factor"](network, f_u)
    mean, factor = methods["specific_distribution"](network, *general, W)
    terms = [
        methods["general_preference"](network, f, *general),
        methods["specific_preference"](network, t, normalize(mean, dim=-1), factor),
    ]
    return terms, methods["predicted_attributes"](network, f, W), t


@pytest.mark.parametrize("equation", CHANGED)
def test_one_changed_equation_reaches_the_loss_the_scores_and_every_blend(data, equation):
    network = network_of(Duple, {equation: CHANGED[equation]}, data.likes)
    users, items = BATCH[:, 0], BATCH[:, 1:]
    terms, t_hat, t = by_hand(network, PRINTED | {equation: CHANGED[equation]}, data.likes, users)
    pairs = [term.gather(1, items) for term in terms]
    pairs.append(cosine_similarity(t_hat[items[:, :1]], t[items], dim=-1))
    expected = sum(-logsigmoid(pair[:, 0] - pair[:, 1]).mean() for pair in pairs)
    loss = network.loss(users, items)
    assert_close(loss, expected)
    assert not loss.isclose(network_of(Duple, {}, data.likes).loss(users, items), rtol=1e-6)
    weights = [network.to_attributes, network.users.perceptron[0].weight]
    assert_close(*(torch.autograd.grad(x, weights, retain_graph=True) for x in (loss, expected)))

    general, specific = (term / -term.mean(1, keepdim=True) for term in terms)
    blended = torch.stack([blend * general + (1 - blend) * specific for blend in BLENDS])
    network.eval()
    assert_close(network.options()[1](users, items), blended.gather(2, items.expand(11, -1, -1)))
    assert_close(network.scores(users), blended[5])


@pytest.mark.parametrize("equation", ["predicted_attributes", "specific_distribution"])
def test_the_covariance_form_takes_plain_tensors_for_its_deferred_ones(data, equation):
    plain, ours = (
        network_of(DupleCovariance, methods, data.likes)
        for methods in ({equation: PRINTED[equation]}, {})
    )
    assert_close(*(each.loss(BATCH[:, 0], BATCH[:, 1:]) for each in (plain, ours)))
    assert_close(*(each.eval().scores(BATCH[:, 0]) for each in (plain, ours)))


def test_a_changed_eq_8_changes_the_profile_and_a_changed_eq_1_the_scores(data):
    class Mine(Duple):
        def specific_distribution(self, mean, factor, W):
            return -(mean @ W.T), W @ factor

        def preference(self, general, specific, blend):
            return torch.minimum(blend * general, (1 - blend) * specific)

    model = dl.fit(Mine, data, **quick("duple", blend=0.5))
    network, user = model.network, torch.tensor([3])
    usual = network.distribution(user)[0] @ network.to_attributes.T
    assert model.profile("u003").index[0] == data.likes.attributes.names[int(usual.argmin())]
    assert_close(network.scores(user), torch.minimum(*network.terms()(user, ALL)) / 2)
