"""RECF's equations, as functions on tensors. Nothing here forms a users x items array.

Our copy of the paper has lost its displayed equations, so these are rebuilt from its prose. T holds
the ratings or the labels, and the mask M marks its observed entries. Z marks the described items.

Shapes: U (users, d), V (items, d), a bridge B (d, d), C (items, columns) and W (d, columns).
"""

import torch
from torch import Tensor

from duple_lite.tensors.products import observed_gram, squared_norm
from duple_lite.tensors.sparse import SparseMatrix


def residual(T: SparseMatrix, U: Tensor, B: Tensor, V: Tensor) -> SparseMatrix:
    """Assumptions 1 and 2: the errors E = M ⊙ (U B Vᵀ − T), of shape (users, items)."""
    return T.holding(T.sample(U @ B, V) - T.values)


def relation_loss(T: SparseMatrix, U: Tensor, B: Tensor, V: Tensor, beta: float) -> Tensor:
    """Eq. 2's term for the ratings or the labels, as a number to minimise: (‖E‖² + β‖B‖²) / 2."""
    return (squared_norm(residual(T, U, B, V).values) + beta * squared_norm(B)) / 2


def description_loss(
    C: Tensor | SparseMatrix, z: Tensor, V: Tensor, W: Tensor, delta: float
) -> Tensor:
    """Eq. 2's term for the descriptions: (‖Z (V W − C)‖² + δ‖W‖²) / 2, with z (items, 1).

    The square is multiplied out, so that a sparse C stays sparse.
    """
    misfit = squared_norm(C) - 2 * (V * (C @ W.T)).sum() + squared_norm(z * V, W)
    return (misfit + delta * squared_norm(W)) / 2


def solve_bridge(T: SparseMatrix, U: Tensor, V: Tensor, beta: float) -> Tensor:
    """Eq. 5 and 6, for B_R and B_L: the B (d, d) that minimises ``relation_loss``.

    It is a ridge regression with d² unknowns, in which the pair (u, v) has the inputs U_u ⊗ V_v.
    """
    d = U.shape[1]
    return _ridge(observed_gram(T, U, V), (U.T @ (T @ V)).view(-1, 1), beta).view(d, d)


def solve_map(C: Tensor | SparseMatrix, z: Tensor, V: Tensor, delta: float) -> Tensor:
    """Eq. 5 and 6, for W: (VᵀZV + δI)⁻¹ VᵀC (d, columns), which minimises ``description_loss``."""
    return _ridge(V.T @ (z * V), (C.T @ V).T, delta)


def project(A: Tensor, G: Tensor) -> Tensor:
    """D = G − A AᵀG: the part of a gradient that leads out of the span of A, which is U or V."""
    return G - A @ (A.T @ G)


def step_length(D: Tensor, curvature: Tensor) -> Tensor:
    """The γ at the bottom of the parabola f − γ‖D‖² + γ² curvature / 2; 0 where it is flat."""
    return torch.where(curvature > 0, squared_norm(D) / curvature, 0)


def description_weight(phase: int, weight: float) -> float:
    """Eq. 9: λ_C is ``weight`` in phase 1, until the first convergence, and 0 in phase 2."""
    return weight if phase == 1 else 0.0


def _ridge(gram: Tensor, right: Tensor, penalty: float) -> Tensor:
    """(gram + penalty I)⁻¹ right, without waiting for the device to say whether it exists."""
    identity = torch.eye(len(gram), dtype=gram.dtype, device=gram.device)
    return torch.linalg.solve_ex(gram + penalty * identity, right).result
