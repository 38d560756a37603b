"""A deferred tensor acts as the tensor that it stands for, in any operation."""

import numpy as np
import pytest
import torch
from scipy import sparse
from torch.testing import assert_close

from duple_lite.tensors import products
from duple_lite.tensors.deferred import Bags, LinearMap, Rows, computed
from duple_lite.tensors.sparse import SparseMatrix

USERS, ITEMS = torch.tensor([2, 0, 2, 2]), torch.tensor([[0, 5], [5, 1], [4, 4], [3, 0]])
HAS = np.random.default_rng(0).random((6, 7)) * (np.arange(42).reshape(6, 7) % 4 == 0)
HAS[4] = 0


def random(*shape):
    generator = torch.Generator().manual_seed(sum(shape))
    return torch.randn(shape, generator=generator, dtype=torch.float64).requires_grad_()


def deferred():
    """Each kind, beside the plain tensor that it stands for."""
    table, weight = random(3, 7), random(7, 5)
    W, matrix = LinearMap(weight), SparseMatrix(sparse.csr_array(HAS), torch.float64)
    return {
        "rows": (Rows(table, USERS), table[USERS]),
        "image": (W.times(random(4, 5)), random(4, 5) @ weight.T),
        "rows of an image": (Rows(W.times(random(3, 5)), USERS), (random(3, 5) @ weight.T)[USERS]),
        "bags": (Bags(W, matrix, USERS), torch.tensor(HAS)[USERS]),
    }


@pytest.mark.parametrize("kind", list(deferred()))
@pytest.mark.parametrize(
    "operation",
    [
        lambda x: 1 - 2 * x / 3 + (-x) ** 2,
        lambda x: torch.ones(7).double() * x @ x.T,
        lambda x: torch.cat([x, x[1:3]]).relu().sum(dim=0),
        lambda x: torch.nn.functional.linear(x, weight=x),
        lambda x: torch.where(x > 0, x[:, None], len(x) + x.shape[1]),
        products.unit,
        products.squared_length,
    ],
)
def test_any_operation_gives_what_the_plain_tensor_does(kind, operation):
    lazy, plain = deferred()[kind]
    assert_close(computed(operation(lazy)), operation(plain))


def test_the_gradients_of_a_factor_that_triplets_share():
    def offsets(items, mean, columns):
        return products.along(items, Rows(mean, USERS), Rows(columns.mT, USERS))

    inputs = random(4, 2, 5), random(3, 5), random(3, 2, 5)
    assert_close(offsets(*inputs), (inputs[0] - inputs[1][USERS, None]) @ inputs[2].mT[USERS])
    assert torch.autograd.gradcheck(offsets, inputs)


def test_the_inverse_and_the_log_determinant():
    def both(root):
        return products.inverse_and_log_determinant(root @ root.mT + torch.eye(3))

    root = random(2, 3, 3)
    matrices = root @ root.mT + torch.eye(3)
    assert_close(both(root), (matrices.inverse(), matrices.logdet()[:, None]))
    assert torch.autograd.gradcheck(both, [root])


@pytest.mark.parametrize("on_cpu", [True, False], ids=["the CPU's way", "a GPU's way"])
@pytest.mark.parametrize("rows", [ITEMS, slice(None), slice(2, 5)], ids=["some", "all", "a slice"])
@pytest.mark.parametrize("values", [HAS, 0 * HAS], ids=["sparse", "empty"])
def test_a_sparse_matrix_multiplies_as_a_dense_one(monkeypatch, on_cpu, rows, values):
    monkeypatch.setattr(torch.Tensor, "is_cpu", on_cpu)
    matrix, dense = SparseMatrix(sparse.csr_array(values), torch.float64), torch.tensor(values)
    right, vectors = random(7, 3), random(4, 7)
    assert_close(matrix.dense(rows), dense[rows])
    assert_close(matrix.T.dense(), dense.T)
    assert_close(matrix.times(right.detach(), rows), dense[rows] @ right.detach())
    assert_close(matrix.dot(vectors, rows), products.dot(vectors, dense[rows]))
    assert torch.autograd.gradcheck(lambda right: matrix.times(right, rows), [right])
