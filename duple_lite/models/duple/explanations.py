"""Section 3.4: a user's profile, the reason for a recommendation, and how preferences relate."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import torch
from scipy import sparse

from duple_lite.data.attributes import Attributes

if TYPE_CHECKING:
    from duple_lite.models.duple.base import DupleBase

_USERS_AT_ONCE = 4096


@torch.no_grad()
def profiles(
    model: DupleBase, attributes: Attributes, users: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Eq. 10 for many users: the largest entries (users, size) of μˢ, and their attributes."""
    count, best = len(attributes.names), []
    for some in torch.as_tensor(users, device=model.device).split(_USERS_AT_ONCE):
        mean = model.specific_mean(some)[:, :count]
        best.append(model.preferred_attributes(mean, min(size, count)))
    values, columns = (torch.cat(part).cpu().numpy() for part in zip(*best, strict=True))
    return values, columns


def reasons(
    model: DupleBase, attributes: Attributes, users: np.ndarray, items: np.ndarray, size: int
) -> list[str]:
    """A_u ∩ A_i for each pair of a user and an item: its attributes that are in the profile."""
    if not (len(users) and len(attributes.names)):
        return [""] * len(users)
    distinct, places = np.unique(users, return_inverse=True)
    wanted = profiles(model, attributes, distinct, size)[1][places]
    present = sparse.csr_array(attributes.matrix[items[:, None], wanted]).toarray()
    names = attributes.names.to_numpy()
    return [", ".join(names[profile[has]]) for profile, has in zip(wanted, present, strict=True)]


@torch.no_grad()
def relations(
    model: DupleBase, attributes: Attributes, user: int, columns: np.ndarray
) -> pd.DataFrame:
    """Figure 4: the user's specific matrix for some attributes, scaled to a diagonal of ones."""
    users, chosen = (torch.as_tensor(rows, device=model.device) for rows in ([user], columns))
    block = model.specific_matrix(users, chosen)[0]
    scale = block.diagonal().clamp(min=1e-12).rsqrt()
    names = attributes.names[columns]
    table = pd.DataFrame((block * scale * scale[:, None]).cpu().numpy(), names, names)
    table.attrs["matrix"] = model.matrix_role
    return table
