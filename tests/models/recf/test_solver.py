"""RECF's mathematics against the dense objective, autograd and least squares."""

import numpy as np
import pytest
import torch
from scipy import sparse
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from duple_lite import devices
from duple_lite.models.recf.equations import project, step_length
from duple_lite.models.recf.solver import Relation, Solver, Text
from duple_lite.tensors.sparse import SparseMatrix
from duple_lite.tensors.svd import truncated_svd

N, M, D = 14, 19, 3


def exact(matrix):
    return SparseMatrix(matrix, torch.float64)


def observed(values, mask):
    return sparse.csr_array((values[mask], mask.nonzero()), mask.shape)


def orthonormal(random, rows):
    return torch.tensor(np.linalg.qr(random.standard_normal((rows, D)))[0])


class Problem:
    """Ratings, 0/1 labels and descriptions, with an empty row and column and undescribed items."""

    def __init__(self, sparse_text=False, n=N, m=M):
        random = np.random.default_rng(0)
        draw = random.random((n, m))
        draw[-1] = draw[:, 2] = 1
        masks = [draw < 0.3, (draw >= 0.3) & (draw < 0.7)]
        data = [random.integers(1, 6, (n, m)) * 1.0, random.integers(0, 2, (n, m)) * 1.0]
        z = random.random((m, 1)) < 0.7
        C = z * random.standard_normal((m, 5)) * (random.random((m, 5)) < 0.6)
        self.terms = [
            (torch.tensor(T), torch.tensor(mask), weight, beta)
            for T, mask, weight, beta in zip(data, masks, [1, 0.2], [0.05, 0.3], strict=True)
        ]
        self.C, self.z = torch.tensor(C), torch.tensor(z * 1.0)
        relations = [
            Relation(exact(observed(T.numpy(), mask.numpy())), weight, beta)
            for T, mask, weight, beta in self.terms
        ]
        text = Text(exact(sparse.csr_array(C)) if sparse_text else self.C, self.z, 2.5, 0.1)
        self.solver = Solver(orthonormal(random, n), orthonormal(random, m), relations, text)

    def unknowns(self):
        solver = self.solver
        return [solver.U, solver.V, *(k.B for k in solver.relations), solver.text.W]

    def objective(self, U, V, B_R, B_L, W):
        total = 2.5 / 2 * ((self.z * (self.C - V @ W)).square().sum() + 0.1 * W.square().sum())
        for (T, mask, weight, beta), B in zip(self.terms, [B_R, B_L], strict=True):
            total += weight / 2 * ((T - U @ B @ V.T)[mask].square().sum() + beta * B.square().sum())
        return total

    def gradients(self):
        unknowns = [x.clone().requires_grad_() for x in self.unknowns()]
        return torch.autograd.grad(self.objective(*unknowns), unknowns)


@pytest.fixture(params=["dense C", "sparse C", "CUDA's products"])
def problem(request, monkeypatch):
    monkeypatch.setattr(devices, "pairs_at_once", lambda _: 16 * 128)
    if request.param == "CUDA's products":
        monkeypatch.setattr(devices, "prefers_csr", lambda _: False)
    return Problem(sparse_text=request.param != "dense C")


def test_the_objective_and_its_gradients_agree_with_autograd(problem):
    solver = problem.solver
    solver.step_u()  # so that B and W are not at their best
    assert_close(solver.objective(), problem.objective(*problem.unknowns()))
    assert_close([solver.gradient_u(), solver.gradient_v()], list(problem.gradients()[:2]))


def test_the_inner_solves_are_exact(problem):
    problem.solver.step_u()
    problem.solver.step_v()
    assert all(G.abs().max() > 1e-3 for G in problem.gradients()[2:])
    problem.solver.solve()
    assert all(G.abs().max() < 1e-12 for G in problem.gradients()[2:])


@pytest.mark.parametrize("side", ["u", "v"])
def test_a_step_ends_at_the_lowest_point_of_its_line(problem, side):
    solver, (U, V, B_R, B_L, W) = problem.solver, problem.unknowns()
    A = U if side == "u" else V
    direction = project(A, getattr(solver, f"gradient_{side}")())
    gamma = step_length(direction, getattr(solver, f"curvature_{side}")(direction))

    def along(length):
        Q, S = torch.linalg.qr(A - length * direction)
        if side == "u":
            return problem.objective(Q, V, S @ B_R, S @ B_L, W)
        return problem.objective(U, Q, B_R @ S.T, B_L @ S.T, S @ W)

    assert along(gamma) < min(along(0.999 * gamma), along(1.001 * gamma))
    getattr(solver, f"step_{side}")()
    assert_close(solver.objective(), along(gamma))


def test_no_part_of_a_sweep_raises_the_objective_or_bends_the_factors(problem):
    solver = problem.solver
    for text in (solver.text, None):
        solver.text = text
        values = [float(solver.objective())]
        for part in [solver.step_u, solver.step_v, solver.solve] * 15:
            part()
            values.append(float(solver.objective()))
            for A in (solver.U, solver.V):
                assert_close(A.T @ A, torch.eye(D).double(), rtol=0, atol=1e-13)
        assert (np.diff(values) < 0).all()


def test_a_sweep_moves_both_factors_and_ends_with_the_exact_solves(problem):
    U, V, *_ = problem.unknowns()
    problem.solver.sweep()
    for before, after in [(U, problem.solver.U), (V, problem.solver.V)]:
        assert not torch.allclose(before @ before.T, after @ after.T)
    assert all(G.abs().max() < 1e-12 for G in problem.gradients()[2:])


def test_planted_factors_are_recovered_from_a_part_of_the_entries():
    random = np.random.default_rng(1)
    U, V = orthonormal(random, 40), orthonormal(random, 50)
    R, L = (U @ (30 * orthonormal(random, D)) @ V.T for _ in range(2))
    draw = random.random(R.shape)
    ratings, labels = observed(R.numpy(), draw < 0.3), observed(L.numpy(), draw > 0.6)
    start = [torch.tensor(A) for A in truncated_svd(labels, D)[::2]]
    relations = [Relation(exact(T), w, 0) for T, w in [(ratings, 1), (labels, 0.2)]]
    solver = Solver(*start, relations)
    assert (solver.U @ relations[0].B @ solver.V.T - R).abs().max() > 0.5
    for _ in range(400):
        solver.sweep()
    assert_close(solver.U @ relations[0].B @ solver.V.T, R, rtol=0, atol=1e-5)
    for found, planted in [(solver.U, U), (solver.V, V)]:
        assert_close(found @ found.T, planted @ planted.T, rtol=0, atol=1e-5)


def test_a_sweep_forms_no_users_by_items_array():
    sizes, solver = [], Problem(n=200, m=300).solver

    class Sizes(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
            result = operation(*args, **(kwargs or {}))
            tensors = [x for x in tree_leaves(result) if isinstance(x, torch.Tensor)]
            sizes.extend(x.numel() for x in tensors if x.layout == torch.strided)
            return result

    with Sizes():
        solver.sweep()
        solver.objective()
    assert max(sizes) == max(len(k.T.values) for k in solver.relations) < 200 * 300 / 2


@pytest.mark.parametrize("shape", [(30, 45), (45, 30), (5, 45), (2, 45)])
def test_the_truncated_svd_is_the_start_of_the_whole_one(shape):
    dense = np.random.default_rng(0).standard_normal(shape)
    U, values, V = truncated_svd(sparse.csr_array(dense), D)
    left, expected, right = np.linalg.svd(dense, full_matrices=False)
    np.testing.assert_allclose(values, expected[:D])
    np.testing.assert_allclose(U * values @ V.T, left[:, :D] * expected[:D] @ right[:D], atol=1e-10)


@pytest.mark.parametrize("entries", [0, 1])
def test_a_matrix_of_too_low_a_rank_gives_orthonormal_factors_and_the_same_ones(entries):
    dense = np.zeros((30, 45))
    dense[4, 7] = entries
    first, second = (truncated_svd(sparse.csr_array(dense), D) for _ in range(2))
    for side in (0, 2):
        np.testing.assert_allclose(first[side].T @ first[side], np.eye(D), atol=1e-12)
        np.testing.assert_allclose(first[side], second[side], atol=1e-12)
