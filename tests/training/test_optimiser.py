from copy import deepcopy

import pytest
import torch
from torch import nn

from duple_lite.training.optimiser import LazyAdam

# Rows repeat within a batch, rest for some steps, and row 5 is never used.
BATCHES = torch.tensor([[0, 1, 1, 1], [2, 3, 2, 0], [4, 4, 4, 4], [1, 0, 3, 3], [0, 1, 2, 4]])


class Small(nn.Module):
    def __init__(self):
        super().__init__()
        self.table = nn.Embedding(6, 3, sparse=True, dtype=torch.float64)
        self.layer = nn.Linear(3, 2, dtype=torch.float64)
        self.unused = nn.Parameter(torch.ones(2))

    def forward(self, rows):
        first, second = self.table(rows).chunk(2)
        return (self.layer(first * second) - 1).square().sum()


@pytest.fixture
def model():
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        return Small()


@pytest.mark.parametrize("penalty", [0.0, 0.7])
def test_it_is_sparse_adam_on_tables_and_adam_on_the_rest(model, penalty):
    start, reference = deepcopy(model), deepcopy(model)
    lazy = LazyAdam(model.parameters(), 0.05)
    # SparseAdam adds its epsilon before the bias correction and Adam after it, hence the tolerance.
    optimisers = [
        torch.optim.SparseAdam(reference.table.parameters(), 0.05, eps=1e-10),
        torch.optim.Adam(reference.layer.parameters(), 0.05),
    ]
    for rows in BATCHES:
        used = model.table(rows)
        lazy.step(model(rows), [(used, penalty * used.detach())])
        reference.zero_grad()
        (reference(rows) + penalty / 2 * reference.table(rows).square().sum()).backward()
        for optimiser in optimisers:
            optimiser.step()
        torch.testing.assert_close(model.state_dict(), reference.state_dict(), rtol=0, atol=1e-6)
    moved = (model.table.weight != start.table.weight).any(1)
    assert moved.tolist() == [True] * 5 + [False]


def test_a_frozen_parameter_stays(model):
    model.layer.requires_grad_(False)
    start = deepcopy(model)
    LazyAdam(model.parameters(), 0.05).step(model(BATCHES[0]))
    assert torch.equal(model.layer.weight, start.layer.weight)
    assert not torch.equal(model.table.weight, start.table.weight)


def test_a_transposed_parameter_moves_against_its_own_gradient():
    weight, slope = nn.Parameter(torch.zeros(2, 3).T), torch.tensor([1.0, -1.0]).expand(3, 2)
    LazyAdam([weight], 0.1).step((weight * slope).sum())
    torch.testing.assert_close(weight.detach(), -0.1 * slope)
