"""The models that are paired with others, to show what the attributes add."""

import pytest
import torch

import duple_lite as dl
from tests.planted import frames, quick, untrained

USERS, ITEMS = torch.tensor([2, 7]), torch.tensor([[5, 9], [1, 5]])


@pytest.mark.parametrize("name", ["duple-plain", "amr-plain", "narre-plain", "ease-plain"])
def test_the_attributes_change_nothing_though_they_do_for_its_partner(name):
    ratings, items = frames()
    sets = dl.load(ratings, items), dl.load(ratings, items.assign(text=items["text"].array[::-1]))
    for model in (name, name.removesuffix("-plain")):
        first, second = (dl.evaluate(model, data, **quick(model)).per_user for data in sets)
        assert first.equals(second) == (model == name)


def test_plain_amr_moves_each_item_by_the_radius_up_its_own_gradient(data):
    network = untrained("amr-plain", data.likes, warm_up=0, radius=0.3).double()
    P, Q = network.users.weight.detach(), network.items.weight.detach().clone().requires_grad_()

    def loss(Q):
        scores = (P[USERS, None] * Q[ITEMS]).sum(-1)
        return -(scores[:, 0] - scores[:, 1]).sigmoid().log().mean()

    change = 0.3 * torch.nn.functional.normalize(torch.autograd.grad(loss(Q), Q)[0])
    torch.testing.assert_close(network.loss(USERS, ITEMS), loss(Q) + loss(Q + change))
