"""RECF's speed: a whole fit, a sweep beside its dense masked form, and growth with the data."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
import pandas as pd
import torch
from torch import Tensor

import duple_lite as dl
from benchmarks.shapes import described, small
from benchmarks.timing import Figures, in_fresh_process, peak_bytes, seconds
from duple_lite.data.dataset import Dataset
from duple_lite.data.feedback import Feedback, Pairs
from duple_lite.data.rating_split import split_ratings
from duple_lite.models.recf import Recf
from duple_lite.models.recf.descriptions import Descriptions
from duple_lite.models.recf.solver import Solver
from duple_lite.tensors.sparse import SparseMatrix
from duple_lite.training.learning import learn_to_rate

USERS, ITEMS = 6000, 4000  # about the shape of ml-1m
RATINGS = 100_000


@dataclass(frozen=True)
class DenseMatrix:
    """What the solver asks of a sparse matrix, from users x items arrays and a mask."""

    values: Tensor
    M: Tensor

    @property
    def mask(self) -> DenseMatrix:
        return self.holding(self.M)

    @property
    def T(self) -> DenseMatrix:  # noqa: N802
        return DenseMatrix(self.values.T, self.M.T)

    def holding(self, values: Tensor) -> DenseMatrix:
        return replace(self, values=values)

    def sample(self, left: Tensor, right: Tensor) -> Tensor:
        return (left @ right.T).mul_(self.M)

    def __matmul__(self, dense: Tensor) -> Tensor:
        return self.values @ dense


def measure(device: torch.device) -> Figures:
    """All of the figures below."""
    data = described(small())
    return {
        "data": f"{data.name}, with random description vectors",
        **whole_fit(data, device),
        **against_dense(data, device),
        "ten times the synthetic ratings": scaling(device),
        "ten times the synthetic ratings, users and items": scaling(device, growth=10),
    }


def whole_fit(data: Dataset, device: torch.device) -> dict[str, float]:
    """``evaluate`` and ``fit`` from end to end, with the word vectors already learnt."""
    options: dict[str, Any] = {"device": str(device), "progress": False}
    return {
        "seconds to evaluate": seconds(lambda: dl.evaluate("recf", data, **options), repeats=1),
        "seconds to fit": seconds(lambda: dl.fit("recf", data, **options), repeats=1),
    }


def against_dense(data: Dataset, device: torch.device) -> dict[str, float]:
    """The same sweeps from the same start, which must end in the same place."""
    train = split_ratings(data).train
    fast, dense = (solver_of(train, device) for _ in range(2))
    for k in dense.relations:
        k.T = cast(SparseMatrix, DenseMatrix(k.T.dense(), k.T.mask.dense()))
    fast_time, dense_time = sweep_seconds(fast), sweep_seconds(dense)
    torch.testing.assert_close(fast.objective(), dense.objective())
    torch.testing.assert_close(*(s.U @ s.relations[0].B @ s.V.T for s in (fast, dense)))
    return {
        "seconds a sweep": fast_time,
        "seconds a sweep, dense form": dense_time,
        "times the dense form": dense_time / fast_time,
    }


def scaling(device: torch.device, growth: int = 1) -> dict[str, float]:
    """Ten sweeps and their start, on synthetic ratings and labels and on ten times as many.

    The larger set has ``growth`` times the users and the items. At 10, a dense form would need a
    hundred times the memory. Each size has a process of its own, so that its peak is its own.
    """
    sizes = [(RATINGS, USERS, ITEMS), (10 * RATINGS, growth * USERS, growth * ITEMS)]
    few, many = (in_fresh_process(_cost, size, device) for size in sizes)
    return {
        f"seconds at {RATINGS:,} ratings": few[0],
        f"seconds at {10 * RATINGS:,} ratings": many[0],
        "times the time": many[0] / few[0],
        f"megabytes at {RATINGS:,} ratings": few[1] / 1e6,
        f"megabytes at {10 * RATINGS:,} ratings": many[1] / 1e6,
        "times the memory": many[1] / few[1],
    }


def solver_of(train: Feedback, device: torch.device) -> Solver:
    """RECF's solver with the default settings, before its first sweep."""
    return _network(train, device).solver(train)


def sweep_seconds(solver: Solver) -> float:
    """The time of a sweep and its objective."""

    def sweep() -> None:
        solver.sweep()
        solver.objective()

    return seconds(sweep, repeats=5)


def _network(train: Feedback, device: torch.device, **changes: float) -> Recf:
    return Recf(train.likes, Recf.defaults.change(**changes)).to(device)


def _cost(size: tuple[int, int, int], device: torch.device) -> tuple[float, int]:
    """Seconds, and how far making the data and learning from it raise the peak of memory."""

    def run(train: Feedback) -> None:
        learn_to_rate(_network(train, device, phase_sweeps=5, tolerance=0), train)

    run(_synthetic(1000, 100, 100))  # loads the libraries
    before, train = peak_bytes(device), _synthetic(*size)
    return seconds(lambda: run(train)), peak_bytes(device) - before


def _synthetic(count: int, n: int, m: int) -> Feedback:
    """``count`` ratings and as many labels, from ten planted factors and noise."""
    random = np.random.default_rng(0)
    U, V = random.standard_normal((n, 10)), random.standard_normal((m, 10))
    stride = n * m // (2 * count)  # one observed pair in every run of this many
    users, items = np.divmod(
        np.arange(2 * count) * stride + random.integers(0, stride, 2 * count), m
    )
    values = sum(U[users, a] * V[items, a] for a in range(10)) + random.standard_normal(2 * count)
    pairs, rated = Pairs(users, items, values), random.permutation(2 * count) < count
    labels = replace(pairs, values=(values > 0).astype(float))[~rated]
    vectors = Descriptions(("",) * m, ("",) * m, V @ random.standard_normal((10, 50)) / 20)
    ratings = pairs[rated]
    return Feedback(pd.RangeIndex(n), pd.DataFrame(index=range(m)), ratings, labels, 0, vectors)
