"""From predicted ratings to errors."""

import torch
from torch import Tensor

from duple_lite.data.feedback import Pairs
from duple_lite.models.rating import RatingModel


def differences(network: RatingModel, pairs: Pairs) -> Tensor:
    """Each pair's predicted rating, clipped to the scale, less its true one."""
    users, items, values = (
        torch.tensor(column, device=network.device)
        for column in (pairs.users, pairs.items, pairs.values)
    )
    return network.predict(users, items) - values


def errors(network: RatingModel, pairs: Pairs) -> dict[str, float]:
    """The ``mae`` and ``rmse`` over the pairs; NaN if there are none."""
    wrong = differences(network, pairs)
    mae, rmse = torch.stack([wrong.abs().mean(), wrong.square().mean().sqrt()]).tolist()
    return {"mae": mae, "rmse": rmse}
