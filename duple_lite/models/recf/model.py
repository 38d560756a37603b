"""RECF (He, Zhuo and Law, 2017), and the four baselines that are configurations of it."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from duple_lite.data.dataset import Likes
from duple_lite.data.feedback import Feedback, Pairs
from duple_lite.errors import TrainingError
from duple_lite.models.rating import RatingModel
from duple_lite.models.recf.descriptions import CONTROLS, KINDS, Described, description_matrix
from duple_lite.models.recf.equations import description_weight
from duple_lite.models.recf.solver import Relation, Solver, Text
from duple_lite.settings import Range, SearchSpace, Settings, choice, number
from duple_lite.tensors.sparse import SparseMatrix
from duple_lite.tensors.svd import truncated_svd

_MIN_RIDGE = 1e-9  # at 0, too few ratings or descriptions leave a solve singular

LITERAL: dict[str, Any] = {"ridge": 0.001, "centred": False, "keep": "last"}
"""The changes that turn the defaults into the paper's recipe, read literally."""


@dataclass(frozen=True)
class RecfSettings(Settings):
    """The settings of ``recf`` and its four baselines. The paper gives only the two weights."""

    rank: int = number(10, low=1, high=64)
    """The length d of a row of U or V. The solve for a bridge holds d⁴ numbers."""
    label_weight: float = number(0.2)
    """λ_L, the weight of the labels. At 0 they are not read at all."""
    description_weight: float = number(2.5)
    """λ_C, the weight of the descriptions in the first phase. In the second it is 0."""
    ridge: float = number(1.0, low=_MIN_RIDGE)
    """ρ. A bridge's penalty is β = ρ × density, because the data's term grows with the density."""
    description_ridge: float = number(1e-3, low=_MIN_RIDGE)
    """δ, the penalty on the map W."""
    phase_sweeps: int = number(30, low=1)
    """The most sweeps in each of the two phases."""
    tolerance: float = number(1e-4)
    """A phase ends when a sweep lowers the objective by less than this share."""
    epochs: int = number(1000, low=1)
    """The most sweeps in all."""
    centred: bool = choice(True, False)
    """Whether the ratings and the labels lose their means first."""
    keep: str = choice("best", "last")
    """The ``best`` sweep, which has the lowest validation RMSE, or the ``last``."""
    descriptions: str = choice(*KINDS)
    """C holds ``skip-gram`` vectors, ``binary`` or ``tfidf`` weights of words, or ``none``."""
    control: str = choice(*CONTROLS)
    """Descriptions ``shuffled`` among the items, or ``constant``, say nothing about an item."""


class Recf(RatingModel):
    """Rates a pair by U_u B_R V_vᵀ, where U and V also explain the labels and descriptions."""

    defaults = RecfSettings()
    space: ClassVar[SearchSpace] = {
        "rank": Range(2, 16),
        "ridge": Range(0.01, 30.0),
        "label_weight": Range(0.05, 20.0),
        "description_weight": Range(0.05, 500.0),
    }
    U: Tensor
    B: Tensor
    V: Tensor

    def __init__(self, likes: Likes, settings: RecfSettings) -> None:
        super().__init__(likes, settings)
        d = min(settings.rank, self.n_users, self.n_items)
        self.allocate(U=(self.n_users, d), B=(d, d), V=(self.n_items, d))

    @property
    def max_sweeps(self) -> int:
        return min(self.settings.epochs, 2 * self.settings.phase_sweeps)

    def factors(self) -> tuple[Tensor, Tensor]:
        return self.U @ self.B, self.V

    def start(self, feedback: Feedback, seed: int = 0) -> None:
        super().start(feedback, seed)
        self.assign(offset=self._mean(feedback.ratings))

    def solver(self, feedback: Feedback, seed: int = 0) -> Solver:
        """The solver before its first sweep: U and V from the SVD of L, or of R without labels."""
        settings, relations = self.settings, []
        observed = [(self._centred(feedback.ratings, feedback.shape), 1.0)]
        if settings.label_weight and len(feedback.labels):
            observed += [(self._centred(feedback.labels, feedback.shape), settings.label_weight)]
        for matrix, weight in observed:
            T = SparseMatrix(matrix, torch.float64).to(self.device)
            relations.append(Relation(T, weight, settings.ridge * T.density))
        U, _, V = map(self._tensor, truncated_svd(observed[-1][0], len(self.B)))
        return Solver(U, V, relations, self._text(self._described(feedback, seed)))

    def sweeps(self, feedback: Feedback, seed: int = 0) -> Iterator[dict[str, float]]:
        """Algorithm 1: sweep until f stops falling, and then again without the descriptions."""
        settings, epoch = self.settings, 0
        self._described(feedback, seed)  # word vectors are learnt once, so they are not timed
        start = time.perf_counter()
        solver = self.solver(feedback, seed)
        for phase in (1, 2):
            if not description_weight(phase, settings.description_weight):  # Eq. 9
                solver.text = None
            loss = float(solver.objective())
            for _ in range(min(settings.phase_sweeps, settings.epochs - epoch)):
                epoch, before, loss = epoch + 1, loss, self._sweep(solver)
                seconds = time.perf_counter() - start
                yield {"epoch": epoch, "loss": loss, "seconds": seconds, "phase": phase}
                start = time.perf_counter()
                if before - loss <= settings.tolerance * before:
                    break

    def _sweep(self, solver: Solver) -> float:
        solver.sweep()
        self.assign(U=solver.U, B=solver.relations[0].B, V=solver.V)
        loss = float(solver.objective())
        if not math.isfinite(loss):
            raise TrainingError(
                "The objective stopped being a number. Try smaller weights or vectors."
            )
        return loss

    def _mean(self, pairs: Pairs) -> float:
        return pairs.values.mean() if self.settings.centred else 0.0

    def _centred(self, pairs: Pairs, shape: tuple[int, int]) -> sparse.csr_array:
        return replace(pairs, values=pairs.values - self._mean(pairs)).matrix(shape)

    def _described(self, feedback: Feedback, seed: int) -> Described:
        kind = self.settings.descriptions if self.settings.description_weight else "none"
        return description_matrix(feedback.descriptions, kind, self.settings.control, seed)

    def _text(self, described: Described) -> Text | None:
        if not described.mask.any():
            return None
        matrix, z = described.matrix, self._tensor(described.mask[:, None])
        dense = isinstance(matrix, np.ndarray)
        C = self._tensor(matrix) if dense else SparseMatrix(matrix, torch.float64).to(self.device)
        return Text(C, z, self.settings.description_weight, self.settings.description_ridge)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.tensor(np.ascontiguousarray(array, np.float64), device=self.device)


class Svd(Recf):
    """The ratings alone."""

    defaults = RecfSettings(label_weight=0, descriptions="none")
    space: ClassVar[SearchSpace] = {name: Recf.space[name] for name in ("rank", "ridge")}


class Csvd(Recf):
    """Ratings and labels (Pan and Yang, 2013)."""

    defaults = RecfSettings(descriptions="none")
    space: ClassVar[SearchSpace] = Svd.space | {"label_weight": Recf.space["label_weight"]}


class CsvdBinary(Recf):
    """C says which words an item has."""

    defaults = RecfSettings(descriptions="binary")


class CsvdTfidf(Recf):
    """C holds the words' tf-idf weights."""

    defaults = RecfSettings(descriptions="tfidf")
