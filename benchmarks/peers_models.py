"""The contenders of ``benchmarks.peers``, and the settings that each may choose among."""

from collections import ChainMap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from duple_lite.data.attributes import Attributes
from duple_lite.data.dataset import Likes
from duple_lite.devices import CPU
from duple_lite.models import model_class
from duple_lite.models.base import Model, build
from duple_lite.models.duple_plus import DuplePlus
from duple_lite.models.duple_plus.phrases import attribute_weights

Changes = dict[str, Any]
Stages = Iterator[tuple[int, Model]]
"""A model as it stands after so many epochs. One with a closed form has a single stage, at 0."""


class Scored(Model):
    """A function from users to every item's score, in the form that measuring takes."""

    def __init__(self, likes: Likes, score: Callable[[Tensor], Tensor], items: int) -> None:
        super().__init__(likes, None)
        self.score, self.n_items = score, items

    def scores(self, users: Tensor) -> Tensor:
        return self.score(users)


@dataclass(frozen=True, eq=False)
class Task:
    """Learn from the items ``old`` of ``likes``, and score the items ``asked``."""

    likes: Likes
    old: np.ndarray
    asked: np.ndarray
    seed: int
    device: torch.device = CPU
    """Where this library's models run. The peers always use the CPU."""

    @classmethod
    def whole(cls, likes: Likes, seed: int) -> Self:
        """Learn from every item, and score them all."""
        every = np.arange(len(likes.items))
        return cls(likes, every, every, seed)

    @property
    def train(self) -> Likes:
        """The likes, in a catalogue of the old items alone."""
        return columns(self.likes, self.old)

    @property
    def asks_for_new_items(self) -> bool:
        """Otherwise both sets are the whole catalogue."""
        return len(self.old) < len(self.likes.items)


def columns(likes: Likes, items: np.ndarray) -> Likes:
    """The same users with some of the items."""
    return replace(
        likes,
        items=likes.items.iloc[items],
        matrix=likes.matrix[:, items],
        rated=likes.rated[:, items],
        attributes=Attributes(likes.attributes.names, likes.attributes.matrix[items]),
    )


def ours(task: Task, name: str, **changes: Any) -> Stages:
    """A model of this library that has a closed form."""
    kind = model_class(name)
    # Only duple-plus reads the text of an item that it has never met.
    likes = task.train if kind is DuplePlus else task.likes
    model = build(kind, likes, kind.defaults.change(**changes), task.seed).to(task.device)
    model.solve(likes)
    if not task.asks_for_new_items:
        yield 0, model
    elif isinstance(model, DuplePlus):
        texts = task.likes.items["text"].iloc[task.asked].tolist()
        scores = model.score_texts(model.histories, texts)
        yield 0, Scored(likes, lambda users: scores[users].cpu(), len(texts))
    else:
        yield 0, Scored(likes, lambda users: model.scores(users)[:, task.asked], len(task.asked))


def implicit(task: Task, method: str, **settings: Any) -> Stages:
    """implicit's ALS or BPR."""
    from implicit.cpu.als import AlternatingLeastSquares
    from implicit.cpu.bpr import BayesianPersonalizedRanking

    kind, stops = {
        "als": (AlternatingLeastSquares, (1, 2, 4, 7, 11, 16, 24)),
        "bpr": (BayesianPersonalizedRanking, (10, 20, 35, 60, 100, 160, 250, 400)),
    }[method]
    model = kind(num_threads=1, random_state=np.random.default_rng(task.seed), **settings)
    matrix = _narrow(task.likes.matrix)
    for epochs, more in zip(stops, np.diff([0, *stops]).tolist(), strict=True):
        model.iterations = more
        model.fit(matrix, show_progress=False)
        yield epochs, _factors(task.likes, model.user_factors, model.item_factors)


def lightfm(task: Task, own: float, attributes: float, **settings: Any) -> Stages:
    """LightFM with WARP. An item's features are its id and its TF-IDF, with these two weights."""
    from lightfm import LightFM

    ids = sparse.eye_array(len(task.likes.items), format="csr")[:, task.old if own else []]
    parts = [own * ids, attributes * attribute_weights(task.likes.attributes)]
    features = _narrow(sparse.hstack(parts, "csr"))
    matrix, old = _narrow(task.train.matrix).tocoo(), features[task.old]
    model = LightFM(loss="warp", random_state=task.seed, **settings)
    stops = (1, 2, 3, 5, 8, 12, 18, 27, 40, 60, 90)
    for epochs, more in zip(stops, np.diff([0, *stops]).tolist(), strict=True):
        model.fit_partial(matrix, item_features=old, epochs=more)
        biases, items = model.get_item_representations(features[task.asked])
        users = np.column_stack([model.user_embeddings, np.ones(matrix.shape[0])])
        yield epochs, _factors(task.likes, users, np.column_stack([items, biases]))


def _factors(likes: Likes, users: np.ndarray, items: np.ndarray) -> Model:
    U, V = (torch.tensor(array, dtype=torch.float32) for array in (users, items))
    return Scored(likes, lambda rows: U[rows] @ V.T, len(V))


def _narrow(rows: sparse.csr_array) -> sparse.csr_matrix:
    """The peers read only the older class, with values and indices of 32 bits."""
    return sparse.csr_matrix((rows.data, rows.indices, rows.indptr), rows.shape, np.float32)


@dataclass(frozen=True)
class Contender:
    """A way to learn, and the settings that validation chooses among."""

    stages: Callable[..., Stages]
    grid: list[Changes]
    epochs_on_large_data: int = 0


def _grid(names: str, *rows: tuple[float, ...]) -> list[Changes]:
    return [dict(zip(names.split(), row, strict=True)) for row in rows]


_ALS = _grid(
    "factors regularization alpha", (32, 10, 2), (64, 40, 4), (128, 60, 15), (256, 100, 30)
)
_BPR = _grid(
    "factors regularization learning_rate",
    (64, 0.003, 0.02),
    (64, 0.01, 0.01),
    (128, 0.003, 0.02),
    (128, 0.01, 0.05),
)
_LIGHTFM = _grid(
    "own attributes no_components learning_rate item_alpha user_alpha max_sampled",
    (0, 1, 64, 0.05, 0, 0, 50),
    (0.3, 1, 64, 0.05, 1e-4, 1e-4, 50),
    (1, 1, 64, 0.05, 1e-4, 1e-4, 50),
    (1, 0.3, 64, 0.03, 1e-5, 1e-5, 30),
)
_EASE_PLAIN = _grid("ridge", (20,), (75,), (200,), (500,))
_EASE_ATTRIBUTES = _grid("ridge attribute_weight", (100, 1), (150, 0.6), (200, 9), (500, 1))
_PLUS: list[Changes] = [{}, {"general_ridge": 0.35}, {"general_ridge": 1.4}, {"specific_ridge": 15}]
_plus = partial(ours, name="duple-plus")

RANKING = {
    "duple-plus": Contender(_plus, _PLUS),
    "duple-plus, fixed weights": Contender(_plus, [{"holdout": 0}]),
    "EASE with attributes": Contender(partial(ours, name="ease"), _EASE_ATTRIBUTES),
    "plain EASE": Contender(partial(ours, name="ease-plain"), _EASE_PLAIN),
    "implicit ALS": Contender(partial(implicit, method="als"), _ALS, 24),
    "implicit BPR": Contender(partial(implicit, method="bpr"), _BPR, 60),
    "LightFM": Contender(lightfm, _LIGHTFM, 18),
}
NEW_ITEMS = {
    "duple-plus": Contender(_plus, [{}]),
    "duple-plus, no predicted fans": Contender(_plus, [{"predicted_fans": False}]),
    "content": Contender(partial(ours, name="content"), [{}]),
    "LightFM": Contender(lightfm, _LIGHTFM[:2], 8),  # those that lean on the attributes
}
_ADDED: dict[str, Changes] = {
    "shared covariance": {"general_rank": 0, "specific_rank": 0},
    "own covariance": {"covariance": False},
    "fans": {"fans": False},
    "learned weights": {"holdout": 0},
    "weights by popularity": {"by_popularity": False},
}
"""The steps of the ablation, each with the settings that leave it out."""
ABLATION = {
    name: Contender(_plus, [dict(ChainMap(*list(_ADDED.values())[done:]))])
    for done, name in enumerate(["two means", *_ADDED])
}
ABLATION["all but own covariance"] = Contender(_plus, [_ADDED["own covariance"]])
