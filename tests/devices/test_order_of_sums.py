"""On a card, ``scatter_add`` and ``index_add`` add in any order. No result may depend on it."""

import pytest
from torch.utils._python_dispatch import TorchDispatchMode

from duple_lite import devices
from duple_lite.training.trainer import Trainer
from tests.planted import TRAINED, same_weights, untrained

UNORDERED = ("scatter_add", "scatter_add_", "index_add", "index_add_")


class Backwards(TorchDispatchMode):
    """Takes those sums in the opposite order. They are the gradients of gather and index_select."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        if operation.overloadpacket.__name__ in UNORDERED:
            table, axis, index, values = args
            args = table, axis, index.flip(axis if index.dim() > 1 else 0), values.flip(axis)
        return operation(*args, **(kwargs or {}))


def repeats(name, likes):
    def trained():
        network = untrained(name, likes, penalty=0.1, warm_up=0).to("cuda")
        trainer = Trainer(network, likes)
        trainer.steps(trainer.sampler.epoch()[:3])
        return network

    with Backwards():
        first = trained()
    return same_weights(first, trained())


@pytest.mark.parametrize("name", TRAINED)
def test_training_gives_the_same_bits_in_either_order(data, simulated, name):
    assert repeats(name, data.likes)


def test_the_check_catches_the_cpus_way_of_adding_rows(data, simulated, monkeypatch):
    monkeypatch.setattr(devices, "add_rows", lambda table, *rest: table.index_add_(0, *rest))
    assert not repeats("bpr", data.likes)
