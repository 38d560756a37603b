"""Ten recommendations for every user, beside those of the ``implicit`` library."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from typing import cast

import numpy as np
import torch
from scipy import sparse

from benchmarks.shapes import ML_10M, WOMEN, small
from benchmarks.timing import Figures, side_by_side
from duple_lite.data.dataset import Dataset
from duple_lite.evaluation.ranking import top_items
from duple_lite.models.base import build
from duple_lite.models.bpr import BPR
from duple_lite.models.duple import Duple

K = 10
DUPLE_PAIRS = 50_000_000  # DUPLE is timed on no more users than make this many pairs
# The large catalogues with fewer users, as each user costs the same.
SHAPES = [
    replace(ML_10M, users=6_600, likes=498_000, dislikes=500_000),
    replace(WOMEN, users=2_000, likes=WOMEN.items),
]


def measure(device: torch.device) -> Figures:
    """The same factors, excluded items and threads. ``implicit`` always runs on the CPU."""
    figures = {shape.name: _compare(shape.dataset(), device) for shape in SHAPES}
    peer = version("implicit") if find_spec("implicit") else "not run: it is not installed"
    return {"implicit": peer, "ml-small": _compare(small(), device), **figures}


def _compare(data: Dataset, device: torch.device) -> Figures:
    likes, users = data.likes, np.arange(len(data.likes.users))
    few = users[: DUPLE_PAIRS // len(likes.items)]
    bpr, duple = (build(kind, likes, kind.defaults).to(device) for kind in (BPR, Duple))
    works: dict[str, Callable[[], tuple[np.ndarray, np.ndarray]]] = {
        "bpr": partial(top_items, bpr, users, likes.rated, K),
        "duple": partial(top_items, duple, few, likes.rated[few], K),
    }
    if find_spec("implicit"):
        works["implicit"] = _implicit(cast(BPR, bpr), users, likes.rated)
        np.testing.assert_allclose(works["implicit"]()[1], works["bpr"]()[0], atol=1e-5)
    times = {
        name: 1e6 * time / len(few if name == "duple" else users)
        for name, time in zip(works, side_by_side(*works.values()), strict=True)
    }
    return {
        "data": data.name,
        "users": len(users),
        "items": len(likes.items),
        "microseconds a user": times,
        **{
            f"{ours}, times the time of {other}": times[ours] / times[other]
            for ours, other in [("bpr", "implicit"), ("duple", "implicit"), ("duple", "bpr")]
            if other in times
        },
    }


def _implicit(
    bpr: BPR, users: np.ndarray, rated: sparse.csr_array
) -> Callable[[], tuple[np.ndarray, np.ndarray]]:
    from implicit.cpu.bpr import BayesianPersonalizedRanking

    peer = BayesianPersonalizedRanking(bpr.settings.dim, num_threads=torch.get_num_threads())
    peer.user_factors, peer.item_factors = (
        table.weight.detach().cpu().numpy() for table in (bpr.users, bpr.items)
    )
    return partial(peer.recommend, users, sparse.csr_matrix(rated, dtype=np.float32), K)
