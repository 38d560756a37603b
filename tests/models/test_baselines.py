"""What makes each baseline the method that it is, against dense textbook forms."""

import numpy as np
import pytest
import torch
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import Ridge
from torch.distributions import Normal, kl_divergence
from torch.nn.functional import logsigmoid, normalize
from torch.testing import assert_close

import duple_lite as dl
from duple_lite.models import ease
from duple_lite.models.base import ALL
from duple_lite.models.dvmf import divergence
from tests.planted import ITEMS, frames, untrained

USERS = torch.tensor([2, 7, 2, 30])
PAIRS = torch.tensor([[5, 9], [1, 5], [5, ITEMS - 1], [9, 12]])  # the last item has no attributes


def ranking_loss(scores):
    return -logsigmoid(scores[:, 0] - scores[:, 1]).mean()


def bags(likes):
    return torch.tensor(likes.attributes.matrix.toarray())


def assert_same_loss_and_gradients(network, expected):
    loss, weights = network.loss(USERS, PAIRS), list(network.parameters())
    assert_close(loss, expected)
    ours, theirs = (torch.autograd.grad(value, weights) for value in (loss, expected))
    assert_close([gradient.to_dense() for gradient in ours], list(theirs))


def dense_amr(network, likes):
    """The plain loss and the attacked one, with the adversary's gradient from autograd."""
    content = normalize(bags(likes).float(), dim=1).double().requires_grad_()

    def loss(content):
        items = network.items.weight + content @ network.projection
        return ranking_loss((network.users.weight[USERS, None] * items[PAIRS]).sum(-1))

    (slope,) = torch.autograd.grad(loss(content), content)
    return loss(content), loss(content + network.settings.radius * normalize(slope, dim=1))


def test_amr_trains_against_the_worst_change_to_the_content(data):
    network = untrained("amr", data.likes, warm_up=0, radius=0.5, adversary_weight=0.75).double()
    plain, attacked = dense_amr(network, data.likes)
    assert attacked > plain
    assert_same_loss_and_gradients(network, plain + 0.75 * attacked)


def test_the_adversary_of_amr_waits_for_the_warm_up(data):
    half = -(-data.likes.matrix.nnz // 2)
    network = untrained("amr", data.likes, warm_up=2, batch_size=half).double()
    plain, attacked = (value.item() for value in dense_amr(network, data.likes))
    losses = [network.loss(USERS, PAIRS).item() for _ in range(6)]
    assert losses == pytest.approx([plain] * 4 + [plain + attacked] * 2)


def test_the_divergence_is_kullback_and_leiblers():
    mean, log_variance = torch.randn(2, 5, 3, generator=torch.Generator().manual_seed(0))
    expected = kl_divergence(Normal(mean, (log_variance / 2).exp()), Normal(0, 1)).sum(-1)
    assert_close(divergence(mean, log_variance), expected)


@torch.no_grad()
def test_dvmf_trains_on_draws_and_ranks_by_means(data):
    network, twin = (untrained("dvmf", data.likes, divergence_weight=0.1) for _ in range(2))
    user, item = (
        network.user_network(network.users(USERS)),
        network.item_network(network.items(PAIRS)),
    )
    noise = twin.noise.normal(4, 3, 8)
    drawn_user = user[0] + (user[1] / 2).exp() * noise[:, 0]
    drawn_items = item[0] + (item[1] / 2).exp() * noise[:, 1:]
    expected = ranking_loss((drawn_user[:, None] * drawn_items).sum(-1))
    expected += 0.1 * (divergence(*user).sum() + divergence(*item).sum()) / 4
    assert_close(network.loss(USERS, PAIRS), expected)
    assert network.loss(USERS, PAIRS) != expected
    assert_close(network.scorer()(USERS, PAIRS), (user[0][:, None] * item[0]).sum(-1))


def test_the_input_of_dvmf_reaches_its_output_past_dead_layers(data):
    perceptron = untrained("dvmf", data.likes).user_network
    for layer in perceptron.hidden:
        layer.bias.data.fill_(-100)
    slope = torch.autograd.functional.jacobian(lambda x: perceptron(x)[0], torch.ones(8))
    assert_close(slope, perceptron.output.weight[:8, :8])


@torch.no_grad()
def test_ex_dvmf_adds_the_projected_attributes(data):
    network = untrained("ex-dvmf", data.likes)
    expected = network.items.weight + normalize(bags(data.likes).float()) @ network.projection
    assert_close(network.item_inputs(ALL), expected)
    assert_close(network.item_inputs(PAIRS), expected[PAIRS])


def softmax_within(logits, has):
    weights = logits.exp() * has
    return weights / weights.sum(-1, keepdim=True).clamp(min=1e-30)


def test_amcf_pulls_an_item_toward_a_mixture_of_its_own_attributes(data):
    network, has = untrained("amcf", data.likes).double(), bags(data.likes)[PAIRS]
    q = network.items.weight[PAIRS]
    mixture = softmax_within(network.attention(q.detach()), has) @ network.attributes
    distance = ((mixture - q).norm(dim=-1) * has.any(-1)).mean()
    scores = (network.users.weight[USERS, None] * q).sum(-1) + network.biases.weight[PAIRS, 0]
    assert_same_loss_and_gradients(network, ranking_loss(scores) + 0.05 * distance)


def test_narre_adds_an_attentive_mean_of_the_attributes(data):
    network, has = untrained("narre", data.likes).double(), bags(data.likes)[PAIRS]
    network.usefulness.data *= 50
    logits = (network.attention(network.attributes) @ network.usefulness)[:, 0]
    summary = softmax_within(logits, has) @ network.attributes @ network.mixer
    items = network.items.weight[PAIRS] + summary
    scores = (network.users.weight[USERS, None] * items).sum(-1) + network.biases.weight[PAIRS, 0]
    assert_same_loss_and_gradients(network, ranking_loss(scores))
    assert_close(network.scorer()(USERS, PAIRS), scores)


def test_content_sums_the_cosines_of_scikit_learns_tf_idf(data, fitted):
    vectors = TfidfTransformer().fit_transform(data.likes.attributes.matrix).toarray()
    expected = (data.likes.matrix @ vectors @ vectors.T)[USERS]
    scores = fitted("content").network.scorer()(USERS, ALL)
    np.testing.assert_allclose(scores, expected, rtol=1e-5)


@pytest.mark.parametrize("weight", [0, 2])
@pytest.mark.parametrize("by_items", [False, True])
def test_ease_regresses_each_item_on_the_others(by_items, weight):
    ratings, items = frames()
    kept = "i030" if by_items else "i999"
    data = dl.load(ratings[ratings["item"] < kept], items[items["item"] < kept])
    network = dl.fit("ease", data, device="cpu", ridge=5, attribute_weight=weight).network
    assert network.by_items == by_items
    liked = data.likes.matrix.toarray()
    X = np.vstack([liked, weight**0.5 * data.likes.attributes.matrix.T.toarray()])
    users = torch.arange(len(liked)).flip(0)
    scores = network.scorer()(users, ALL).flip(0).numpy()
    for item in (0, 7, 21):
        others = np.delete(X, item, axis=1)
        expected = Ridge(5, fit_intercept=False).fit(others, X[:, item]).predict(others)
        unliked = np.flatnonzero(~liked[:, item])
        np.testing.assert_allclose(scores[unliked, item], expected[unliked], atol=1e-5)


def test_ease_refuses_a_matrix_that_it_cannot_hold(data, monkeypatch):
    monkeypatch.setattr(ease, "MAX_SIDE", 50)
    with pytest.raises(dl.InputError, match="invert a 64 x 64 matrix"):
        dl.fit("ease", data, attribute_weight=0)
