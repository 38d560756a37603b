"""Every form of DUPLE against its dense form, in double precision."""

from functools import partial

import pytest
import torch

from duple_lite.models.base import ALL
from duple_lite.models.duple.equations import attribute_loss, precision_preference
from duple_lite.models.duple.precision import BLENDS
from duple_lite.tensors.deferred import LinearMap, computed
from duple_lite.tensors.products import in_tiles, unit
from tests.models.duple.dense import Dense
from tests.planted import DUPLES, ITEMS, untrained

# The last item has no attributes, and a user and an item repeat.
TRIPLETS = [(0, 4, 9), (7, 3, ITEMS - 1), (0, ITEMS - 1, 4), (21, 50, 50), (63, 17, 100)]
USERS = torch.tensor([0, 7, 7, 63])
CANDIDATES = torch.tensor([[0, 5, ITEMS - 1], [9, 9, 2], [30, 1, 77], [4, 120, 3]])
PRECISION_FORMS = [name for name in DUPLES if name != "duple-covariance"]

# The attribute vectors are rounded to single precision, which limits the agreement.
assert_close = partial(torch.testing.assert_close, rtol=1e-6, atol=1e-7)


@pytest.fixture
def both(data):
    def make(name, **changes):
        network = untrained(name, data.likes, **{"blend": 0.3, **changes}).double()
        with torch.no_grad():
            for parameter in network.parameters():
                parameter *= 4  # so that users differ, and no term is too small to matter
        return network, Dense(name, network, data.likes)

    return make


def gradients(value, network):
    names, parameters = zip(*network.named_parameters(), strict=True)
    found = torch.autograd.grad(value, parameters, allow_unused=True, materialize_grads=True)
    return {name: gradient.to_dense() for name, gradient in zip(names, found, strict=True)}


@pytest.mark.parametrize("name", DUPLES)
@pytest.mark.parametrize(("dim", "rank"), [(8, 3), (2, 1), (3, 5)])
@pytest.mark.parametrize("training", [True, False], ids=["each row once", "every row"])
def test_the_loss_and_its_gradients(both, name, dim, rank, training):
    network, dense = both(name, dim=dim, rank=rank)
    batch = torch.tensor(TRIPLETS * 2)
    fast = network.train(training).loss(batch[:, 0], batch[:, 1:])
    slow = torch.stack([dense.loss(*triplet) for triplet in TRIPLETS]).mean()
    assert_close(fast, slow)
    expected = gradients(slow, network)
    assert expected["to_attributes"].abs().max() > 1e-3
    assert_close(gradients(fast, network), expected)


@pytest.mark.parametrize("name", DUPLES)
@pytest.mark.parametrize("items", [ALL, CANDIDATES], ids=["shared", "per user"])
def test_the_scores_and_their_gradients(both, name, items):
    network, dense = both(name)
    fast = network.scorer()(USERS, items)
    slow = torch.stack([dense.scores(user, 0.3) for user in USERS])
    slow = slow if items is ALL else slow.gather(1, items)
    assert_close(fast, slow)
    weights = torch.linspace(-1, 2, slow.numel(), dtype=slow.dtype).view_as(slow) / slow.numel()
    assert_close(*(gradients((weights * scores).sum(), network) for scores in (fast, slow)))


@pytest.mark.parametrize("name", DUPLES)
@pytest.mark.parametrize("blend", [0.0, 1.0])
def test_an_extreme_blend_leaves_one_term(both, name, blend):
    network, dense = both(name, blend=blend)
    assert_close(network.scorer()(USERS, ALL)[1], dense.scores(7, blend))
    loss = network.loss(USERS, CANDIDATES[:, :2])
    assert all(gradient.isfinite().all() for gradient in gradients(loss, network).values())


@pytest.mark.parametrize("name", PRECISION_FORMS)
def test_the_closed_form_averages_are_the_means_over_the_catalogue(both, name):
    network, _ = both(name)
    for term in network.terms()(USERS, ALL):
        assert_close(term.mean(1), -torch.ones(len(USERS), dtype=torch.float64))


@pytest.mark.parametrize("name", PRECISION_FORMS)
def test_validation_is_offered_every_blend_unless_one_is_given(both, name):
    network, dense = both(name, blend=None)
    options, score = network.options()
    assert [option.blend for option in options] == BLENDS
    assert_close(score(USERS, ALL)[:, 1], torch.stack([dense.scores(7, b) for b in BLENDS]))
    assert [option.blend for option in both(name)[0].options()[0]] == [0.3]


@pytest.mark.parametrize("name", DUPLES)
def test_a_block_of_the_specific_matrix(both, name):
    network, dense = both(name)
    chosen = torch.tensor([5, 0, 11])
    blocks = [dense.gaussians(user)[1][1][chosen][:, chosen] for user in USERS]
    assert_close(network.specific_matrix(USERS, chosen), torch.stack(blocks))


def test_a_vector_that_w_maps_to_zero_gives_no_nan():
    """With fewer attributes than dimensions there are such vectors, and xᵀGx may round below 0."""
    random = torch.Generator().manual_seed(0)
    W = torch.randn(2, 8, generator=random)
    vectors = (torch.randn(50, 6, generator=random) @ torch.linalg.svd(W).Vh[2:]).requires_grad_()
    assert ((vectors @ (W.T @ W) * vectors).sum(1) < -1e-10).any()
    images, attributes = (
        (LinearMap(W).times(vectors) for _ in range(2)),
        torch.eye(2).expand(50, 2, 2),
    )
    for value in (computed(unit(next(images))).sum(), attribute_loss(next(images), attributes)):
        assert value.isfinite()
        assert torch.autograd.grad(value, vectors)[0].isfinite().all()


def test_many_shared_items_score_as_each_users_own_copies_do():
    random = torch.Generator().manual_seed(0)
    items, mean, factor = (
        torch.randn(shape, generator=random) for shape in [(3000, 4), (50, 4), (50, 4, 3)]
    )
    own = precision_preference(items.expand(50, -1, -1), mean, factor)
    shared = in_tiles(precision_preference, items, ALL, mean, factor)
    torch.testing.assert_close(shared, own, rtol=1e-4, atol=1e-4)
