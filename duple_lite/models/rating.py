"""What every model that predicts ratings provides."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from duple_lite.data.dataset import Likes
from duple_lite.data.feedback import Feedback
from duple_lite.models.base import Model, Scorer
from duple_lite.tensors.deferred import rows_of
from duple_lite.tensors.products import dot


class RatingModel(Model):
    """Rates a pair by an offset plus the dot product of a user's row and an item's row."""

    task = "rating"
    offset: Tensor
    scale: Tensor
    """The lowest and the highest rating that the model learnt from."""

    def __init__(self, likes: Likes, settings: Any) -> None:
        super().__init__(likes, settings)
        self.allocate(offset=(), scale=(2,))

    def allocate(self, **shapes: tuple[int, ...]) -> None:
        """Register buffers of zeros, in double precision."""
        for name, shape in shapes.items():
            self.register_buffer(name, torch.zeros(shape, dtype=torch.float64))

    def assign(self, **values: Any) -> None:
        """Copy numbers, arrays or tensors into the buffers of those names."""
        for name, value in values.items():
            self.get_buffer(name).copy_(torch.as_tensor(value, dtype=torch.float64))

    @property
    def max_sweeps(self) -> int:
        """The most sweeps that learning can take; 0 for a model with a closed form."""
        return 0

    def start(self, feedback: Feedback, seed: int = 0) -> None:
        """Learn whatever has a closed form."""
        values = feedback.ratings.values
        self.assign(scale=[values.min(), values.max()])

    def sweeps(self, feedback: Feedback, seed: int = 0) -> Iterator[dict[str, float]]:
        """Learn the rest, yielding each sweep's number, objective, seconds and phase."""
        return iter(())

    def factors(self) -> tuple[Tensor, Tensor]:
        """The users' rows (users, width) and the items' rows (items, width)."""
        raise NotImplementedError

    def scorer(self) -> Scorer:
        P, Q = self.factors()
        return lambda users, items: self.offset + dot(P[users], rows_of(Q, items))

    def predict(self, users: Tensor, items: Tensor) -> Tensor:
        """The pairs' ratings, clipped to the scale. Row -1 is the average user or item."""
        P, Q = (torch.cat([rows, rows.mean(0, keepdim=True)]) for rows in self.factors())
        return (self.offset + (P[users] * Q[items]).sum(-1)).clamp(*self.scale)
