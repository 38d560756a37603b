"""Step 3 of RECF's Algorithm 1: the sweeps that lower the objective f of Eq. 2.

U and V keep orthonormal columns. Each moves to the lowest point on a line, and then the bridges
and W are solved for exactly. The shapes are those of ``equations``.
"""

from dataclasses import dataclass, field

import torch
from torch import Tensor

from duple_lite.models.recf.equations import (
    description_loss,
    project,
    relation_loss,
    residual,
    solve_bridge,
    solve_map,
    step_length,
)
from duple_lite.tensors.products import squared_norm
from duple_lite.tensors.sparse import SparseMatrix


@dataclass
class Relation:
    """The ratings or the labels: the observed entries T, w, β, and the bridge B."""

    T: SparseMatrix
    weight: float
    beta: float
    B: Tensor = field(init=False)


@dataclass
class Text:
    """The descriptions: C, z (items, 1), λ_C, δ, and the map W. C is zero where z is."""

    C: Tensor | SparseMatrix
    z: Tensor
    weight: float
    delta: float
    W: Tensor = field(init=False)


@dataclass
class Solver:
    """The unknowns of the objective, starting with the best B and W for the given U and V.

    Steps and solves replace the tensors and never write into them, so one kept from before a step
    stays as it was.
    """

    U: Tensor
    V: Tensor
    relations: list[Relation]
    """The ratings, and then the labels if there are any."""
    text: Text | None = None
    """``None`` is λ_C = 0, as in the second phase."""

    def __post_init__(self) -> None:
        self.solve()

    def objective(self) -> Tensor:
        """Eq. 2, with its sign turned: f, the weighted sum of the three losses."""
        total = self.U.new_zeros(())
        for k in self.relations:
            total += k.weight * relation_loss(k.T, self.U, k.B, self.V, k.beta)
        if text := self.text:
            total += text.weight * description_loss(text.C, text.z, self.V, text.W, text.delta)
        return total

    def gradient_u(self) -> Tensor:
        """G_U = Σ w E V Bᵀ."""
        G = torch.zeros_like(self.U)
        for k in self.relations:
            G = G.addmm(residual(k.T, self.U, k.B, self.V) @ self.V, k.B.T, alpha=k.weight)
        return G

    def gradient_v(self) -> Tensor:
        """G_V = Σ w Eᵀ U B + λ_C (Z V W − C) Wᵀ."""
        G = torch.zeros_like(self.V)
        for k in self.relations:
            G += residual(k.T, self.U, k.B, self.V).T @ (self.U @ (k.weight * k.B))
        if text := self.text:
            G += text.weight * (text.z * self.V @ (text.W @ text.W.T) - text.C @ text.W.T)
        return G

    def curvature_u(self, D: Tensor) -> Tensor:
        """The second derivative of f along U − γD, with B absorbing the change of scale."""
        total = D.new_zeros(())
        for k in self.relations:
            change = k.T.sample(D @ k.B, self.V)
            total += k.weight * (squared_norm(change) + k.beta * squared_norm(D, k.B))
        return total

    def curvature_v(self, D: Tensor) -> Tensor:
        """The second derivative of f along V − γD, with B and W absorbing the change of scale."""
        total = D.new_zeros(())
        for k in self.relations:
            change = k.T.sample(self.U @ k.B, D)
            total += k.weight * (squared_norm(change) + k.beta * squared_norm(D, k.B.T))
        if text := self.text:
            total += text.weight * (
                squared_norm(text.z * D, text.W) + text.delta * squared_norm(D, text.W)
            )
        return total

    def step_u(self) -> None:
        """Move U to the lowest point on its line. If U − γD = QS, U is now Q and B is SB."""
        D = project(self.U, self.gradient_u())
        self.U, S = _orthonormal(self.U - step_length(D, self.curvature_u(D)) * D)
        for k in self.relations:
            k.B = S @ k.B

    def step_v(self) -> None:
        """Move V in the same way. The bridges and W take its S, so that no prediction changes."""
        D = project(self.V, self.gradient_v())
        self.V, S = _orthonormal(self.V - step_length(D, self.curvature_v(D)) * D)
        for k in self.relations:
            k.B = k.B @ S.T
        if text := self.text:
            text.W = S @ text.W

    def solve(self) -> None:
        """Set each B, and W, to the best for the present U and V."""
        for k in self.relations:
            k.B = solve_bridge(k.T, self.U, self.V, k.beta)
        if text := self.text:
            text.W = solve_map(text.C, text.z, self.V, text.delta)

    def sweep(self) -> None:
        """One pass over all the unknowns. None of its three parts can raise f."""
        self.step_u()
        self.step_v()
        self.solve()


def _orthonormal(A: Tensor) -> tuple[Tensor, Tensor]:
    """A = QS, with Q laid out row by row, as the sparse products read it."""
    Q, S = torch.linalg.qr(A)
    return Q.contiguous(), S
