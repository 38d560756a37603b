"""Training and scoring never wait for the host. The ``meta`` device shows it, as it has no values.

Unlike the simulated card, this check also sees inside the backward pass.
"""

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from duple_lite.data.rating_split import split_ratings
from duple_lite.evaluation.rating import differences
from duple_lite.models import MODELS
from duple_lite.models.base import ALL
from duple_lite.models.bpr import BPR
from duple_lite.models.recf import Recf
from duple_lite.settings import NEGATIVES
from duple_lite.training.sampling import TripletSampler
from duple_lite.training.trainer import Trainer
from tests.planted import RATERS, TRAINED, untrained


class OneDevice(TorchDispatchMode):
    """Rejects an operation on tensors of two devices. Like CUDA, it allows a CPU scalar."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        tensors = [x for x in tree_leaves((args, kwargs)) if isinstance(x, torch.Tensor)]
        if len({x.device for x in tensors if x.dim() or not x.is_cpu}) > 1:
            raise RuntimeError(f"{operation} mixes devices")
        return operation(*args, **(kwargs or {}))


def step_on_meta(network, likes):
    """Tensors on ``meta`` have no values, so a step that reads one on the host fails too."""
    trainer = Trainer(network.to("meta"), likes)
    with OneDevice():
        return trainer.step(trainer.sampler.epoch()[0])


@pytest.mark.parametrize("negatives", NEGATIVES)
def test_sampling_stays_on_the_device(data, negatives):
    sampler = TripletSampler(data.likes.matrix, 32, negatives, device="meta")
    with OneDevice():
        assert sampler.epoch().is_meta


@pytest.mark.parametrize("name", TRAINED)
def test_a_training_step_stays_on_the_device(data, name):
    assert step_on_meta(untrained(name, data.likes, penalty=0.1), data.likes).is_meta


@pytest.mark.parametrize("name", RATERS)
def test_learning_and_predicting_ratings_stay_on_the_device(data, name):
    split = split_ratings(data)
    network = untrained(name, split.train.likes).to("meta")
    network.start(split.train)
    with OneDevice():
        if isinstance(network, Recf):
            solver = network.solver(split.train)
            solver.sweep()
            assert solver.objective().is_meta
        assert differences(network, split.test).is_meta


# duple-plus looks its users up on the host. Its own tests follow it from there.
@pytest.mark.parametrize("name", [name for name in MODELS if name != "duple-plus"])
@torch.no_grad()
def test_scoring_stays_on_the_device(data, name):
    network = untrained(name, data.likes).to("meta")
    users = torch.zeros(5, dtype=torch.long, device="meta")
    with OneDevice():
        for items, width in [(users.new_zeros(5, 7), 7), (ALL, network.n_items)]:
            scores = network.scorer()(users, items)
            assert scores.is_meta
            assert scores.shape == (5, width)
            options, score = network.options()
            assert score(users, items).shape == (len(options), 5, width)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda users: users + torch.zeros(len(users), dtype=torch.long), "mixes devices"),
        (lambda users: users[torch.arange(len(users))], "mixes devices"),
        (lambda users: users.clamp(max=int(users.max())), "meta tensors"),
    ],
    ids=["made on the CPU", "indexed from the CPU", "read on the host"],
)
def test_the_check_catches_a_faulty_model(data, fault, message):
    class Faulty(BPR):
        def loss(self, users, items):
            return super().loss(fault(users), items)

    network = Faulty(data.likes, BPR.defaults)
    assert network.loss(torch.tensor([0]), torch.tensor([[0, 1]])).isfinite()
    with pytest.raises(RuntimeError, match=message):
        step_on_meta(network, data.likes)
