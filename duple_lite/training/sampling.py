"""Training triplets (Eq. 11 of DUPLE), drawn on the device."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from duple_lite.errors import InputError
from duple_lite.tensors.randomness import RandomStream

_LARGE_BATCH = 2048


class TripletSampler:
    """Pairs every like with a negative, afresh in each epoch."""

    def __init__(
        self,
        likes: sparse.csr_array,
        batch_size: int,
        negatives: str = "uniform",
        seed: int = 0,
        device: torch.device | str = "cpu",
    ) -> None:
        def resident(array: np.ndarray) -> Tensor:
            return torch.as_tensor(array.astype(np.int64), device=device)

        self.n_items = likes.shape[1]
        counts = np.diff(likes.indptr)
        users = np.repeat(np.arange(len(counts)), counts)
        usable = counts[users] < self.n_items
        if not usable.any():
            raise InputError("No user has both a liked item to train on and an item not liked.")
        self.pairs = resident(np.stack([users, likes.indices])[:, usable])
        self.unliked, self.first = resident(self.n_items - counts), resident(likes.indptr)
        # For each like, how many unliked items precede it; users' ranges are laid end to end.
        preceding = likes.indices - (np.arange(likes.nnz) - likes.indptr[users])
        self.gaps = resident(users * self.n_items + preceding)
        self.batch_size = min(batch_size, self.pairs.shape[1])
        self.negatives = negatives
        self.random = RandomStream(seed).to(device)

    def epoch(self) -> Tensor:
        """Batches (steps, 3, batch) of user, liked item and negative.

        The last batch is filled up from the first, so that every step has the same shape.
        """
        order = self.random.integers(self.pairs.shape[1]).argsort(stable=True)
        order = torch.cat([order, order[: -len(order) % self.batch_size]])
        users, liked = self.pairs[:, order].view(2, -1, self.batch_size)
        draws = self.random.integers(*users.shape)
        if self.negatives == "in-batch":
            other = liked.gather(1, draws % self.batch_size)
        else:
            # The user's r-th unliked item is r plus the number of likes before it: no rejection.
            r = draws % self.unliked[users]
            passed = torch.searchsorted(self.gaps, users * self.n_items + r, right=True)
            other = r + passed - self.first[users]
        return torch.stack([users, liked, other], dim=1)


def by_user(batches: Tensor) -> Tensor:
    """The same batches (steps, 3, batch), with each user's triplets side by side in large ones.

    What a user's triplets share then stays in the processor's cache while they are worked on.
    """
    if batches.shape[2] < _LARGE_BATCH:
        return batches
    return batches.gather(2, batches[:, :1].int().argsort(stable=True).expand_as(batches))
