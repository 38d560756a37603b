from copy import deepcopy
from dataclasses import replace

import pytest
import torch
from scipy import sparse
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from duple_lite import TrainingError
from duple_lite.tensors import dense
from duple_lite.training.trainer import Trainer
from tests.planted import TRAINED, untrained

LOOK_UPS = {
    "embedding",
    "index",
    "take",
    "index_select",
    "index_add_",
    "index_copy_",
    "index_fill_",
}


class Work(TorchDispatchMode):
    """Lists the operations and their tensors' sizes. A look-up costs its rows, not its table."""

    def __init__(self):
        super().__init__()
        self.done = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **(kwargs or {}))
        name = operation.overloadpacket.__name__
        tensors = [x for x in tree_leaves((args, result)) if isinstance(x, torch.Tensor)]
        if name in LOOK_UPS:
            tensors = [x for x in tensors if x is not args[0]]
        if not operation.is_view:
            self.done.append((name, [(x._values() if x.is_sparse else x).numel() for x in tensors]))
        return result


def enlarged(likes, times):
    """``times`` as many users and items, with the same attributes."""
    matrix = sparse.block_diag([likes.matrix] * times, format="csr")
    attributes = sparse.vstack([likes.attributes.matrix] * times, format="csr")
    return replace(likes, matrix=matrix, attributes=replace(likes.attributes, matrix=attributes))


def work_of_a_step(name, likes, *, sparse_items=True):
    network = untrained(name, likes, penalty=0.1)
    if not sparse_items:
        network.items.sparse = False
    trainer = Trainer(network, likes)
    batch = torch.tensor([[0, 1, 1, 1], [2, 2, 3, 4], [5, 2, 5, 6]])
    trainer.step(batch)  # what is worked out once is no part of a step
    with Work() as work:
        trainer.step(batch)
    return work.done


@pytest.mark.parametrize("name", TRAINED)
def test_a_steps_work_does_not_grow_with_the_catalogue(data, name):
    assert work_of_a_step(name, data.likes) == work_of_a_step(name, enlarged(data.likes, 20))


def test_the_count_of_work_sees_a_dense_gradient(data):
    small, large = (
        work_of_a_step("bpr", enlarged(data.likes, n), sparse_items=False) for n in (1, 20)
    )
    assert small != large


@pytest.mark.parametrize("name", TRAINED)
def test_working_once_on_each_distinct_row_changes_no_step(data, name, monkeypatch):
    def trained():
        network = untrained(name, data.likes, penalty=0.3, negatives="in-batch").double()
        trainer = Trainer(network, data.likes)
        with Work() as work:
            losses = [trainer.step(batch % 9) for batch in trainer.sampler.epoch()[:3]]
        return (losses, network.state_dict()), work.done

    short, short_work = trained()
    monkeypatch.setattr(torch.Tensor, "is_cpu", False)  # the fixed shapes that a GPU is given
    fixed, fixed_work = trained()
    assert short_work != fixed_work
    torch.testing.assert_close(short, fixed)


@pytest.mark.parametrize("name", TRAINED)
def test_the_kernels_for_large_batches_change_no_step(data, name, monkeypatch):
    def trained():
        network = untrained(name, data.likes, penalty=0.3, learning_rate=1e-3, batch_size=256)
        trainer = Trainer(network, data.likes)
        with Work() as work:
            losses = trainer.steps(trainer.sampler.epoch()[:3])
        return losses, any("convolution" in name for name, _ in work.done)

    plain = trained()
    monkeypatch.setattr(dense, "LARGE", 8)
    monkeypatch.setattr(dense, "ROUND", 16)
    monkeypatch.setattr("duple_lite.training.sampling._LARGE_BATCH", 8)
    large = trained()
    assert (plain[1], large[1]) == (False, name not in ("bpr", "amr-plain", "narre", "narre-plain"))
    torch.testing.assert_close(large[0], plain[0])


def test_each_triplet_pays_half_the_penalty_times_its_squared_lengths(data):
    network = untrained("bpr", data.likes, penalty=0.3).double()
    reference, trainer = deepcopy(network), Trainer(network, data.likes)
    optimiser = torch.optim.SparseAdam(reference.parameters(), 0.01, eps=3e-10)
    for batch in trainer.sampler.epoch()[:3]:
        trainer.step(batch)
        users, items = batch[0], batch[1:].T
        lengths = reference.users(users).square().sum(1) + reference.items(items).square().sum(
            (1, 2)
        )
        optimiser.zero_grad()
        (reference.loss(users, items) + 0.3 / 2 * lengths.mean()).backward()
        optimiser.step()
    torch.testing.assert_close(network.state_dict(), reference.state_dict(), rtol=0, atol=5e-4)


def test_an_epoch_reports_the_mean_of_its_steps_even_under_no_grad(data):
    trainer, twin = (Trainer(untrained("bpr", data.likes), data.likes) for _ in range(2))
    with torch.no_grad():
        rows = list(trainer.epochs())
    assert [row["epoch"] for row in rows] == [1, 2]
    for row in rows:
        losses = torch.stack([twin.step(batch) for batch in twin.sampler.epoch()])
        assert row["loss"] == pytest.approx(losses.mean().item())


def test_a_loss_that_turns_nan_stops_the_run_and_names_the_step(data):
    network = untrained("bpr", data.likes, epochs=5)
    trainer, loss = Trainer(network, data.likes), network.loss
    steps = -(-data.likes.matrix.nnz // network.settings.batch_size)
    factors = iter([1] * (steps + 2) + [torch.nan] * steps)
    network.loss = lambda users, items: loss(users, items) * next(factors)
    with pytest.raises(TrainingError, match="step 3 of epoch 2"):
        list(trainer.epochs())
