"""What every model provides."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import softplus

from duple_lite import devices
from duple_lite.data.dataset import Likes
from duple_lite.errors import InputError
from duple_lite.settings import Range, SearchSpace, Settings, Training

ALL = slice(None)

Scorer = Callable[[Tensor, Tensor | slice], Tensor]
"""Gives scores (users, candidates) for users (users,) and items: (users, candidates) or a slice."""


class Model(nn.Module):
    """Scores items for users. The constructor only allocates; ``solve`` or the trainer learns.

    A model defines ``scores``. It may define ``scorer`` instead, if it can score a few items for
    less than the cost of them all. Whichever of the two a subclass defines decides both.
    """

    defaults: ClassVar[Settings] = Settings()
    space: ClassVar[SearchSpace] = {}
    """The settings that ``tune`` searches, each with its ``Range`` or its list of choices."""
    task: ClassVar[str] = "ranking"
    """Whether it is measured at ``ranking`` items or at ``rating`` them."""
    revision: ClassVar[int] = 1
    """Raised whenever a change alters the model's results, which retires its recorded runs."""
    scores_slices: ClassVar[bool] = False
    """Whether the class has a ``scorer`` of its own. This is set for you."""
    _anchor: Tensor

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        own, changes = vars(cls), dict[str, Any]()
        if "scorer" in own:
            changes = {"scores_slices": True, "scores": lambda self, u: cls.scorer(self)(u, ALL)}
        elif "scores" in own:
            changes = {"scores_slices": False, "scorer": Model.scorer}
        if changes:
            changes["options"] = Model.options  # a parent's options would score in its old way
        if "solve" in own:
            changes["solving"] = Model.solving  # a parent's steps would skip this class's solve
        for name in changes.keys() - own.keys():
            setattr(cls, name, changes[name])

    def __init__(self, likes: Likes, settings: Any) -> None:
        super().__init__()
        self.settings = settings
        self.n_users, self.n_items = likes.matrix.shape
        self.register_buffer("_anchor", torch.empty(0), persistent=False)

    @property
    def device(self) -> torch.device:
        """Where the model's tensors are."""
        return self._anchor.device

    def solve(self, likes: Likes) -> None:
        """Learn whatever has a closed form."""

    def solving(self, likes: Likes) -> Iterator[str]:
        """``solve``, for a model that takes long enough to name each step as it begins."""
        yield "solving"
        self.solve(likes)

    def scores(self, users: Tensor) -> Tensor:
        """Every item's score (users, items), for users (users,)."""
        raise NotImplementedError

    def scorer(self) -> Scorer:
        """A scoring function, with the work that all users share already done."""

        def score(users: Tensor, items: Tensor | slice) -> Tensor:
            scores = torch.as_tensor(self.scores(users), device=users.device)
            if scores.shape != (wanted := (len(users), self.n_items)):
                raise InputError(
                    f"{type(self).__name__}.scores must give a row for each user and a column for "
                    f"each item, {wanted}, not {tuple(scores.shape)}."
                )
            scores = scores if scores.is_floating_point() else scores.double()
            return scores[:, items] if isinstance(items, slice) else scores.gather(1, items)

        return score

    def options(self) -> tuple[list[Settings], Scorer]:
        """The settings that validation may choose among without retraining, and their scores.

        The scores have a leading axis, with an entry for each option.
        """
        score = self.scorer()
        return [self.settings], lambda users, items: score(users, items)[None]

    # A model that can say why it recommends an item defines some of the rest.

    def reasons_for(
        self, likes: Likes, users: np.ndarray, items: np.ndarray, size: int
    ) -> list[str]:
        """The reason for each pair of a user and an item. A profile has ``size`` attributes."""
        return [""] * len(users)

    def profile_of(self, likes: Likes, user: int, size: int) -> pd.Series:
        """The user's ``size`` favourite attributes, and how much each is preferred."""
        raise NotImplementedError("has no attribute profiles. Use duple-plus or duple")

    def explanation_of(self, likes: Likes, user: int, item: int, size: int) -> list[str]:
        """The item's attributes that are in the user's profile, the most preferred first."""
        has = likes.attributes.of(item)
        return [name for name in self.profile_of(likes, user, size).index if name in has]

    def relations_of(self, likes: Likes, user: int, attributes: np.ndarray) -> pd.DataFrame:
        """How the user's preferences for some attributes relate to one another."""
        raise NotImplementedError("learns no relations between attributes. Use duple")

    def histories_of(self, likes: Likes, users: np.ndarray) -> sparse.csr_array:
        """A row of each user's likes. A model that knows their times weights them by recency."""
        return likes.matrix[users]

    def most_liked(self, likes: Likes) -> tuple[np.ndarray, str]:
        """Each item's score for a user who has no like, and the words for a high one."""
        return likes.matrix.sum(axis=0), "popular"

    def for_newcomers(
        self, likes: Likes, histories: sparse.csr_array, texts: list[str] | None, horizon: str
    ) -> Model:
        """A model whose users have these ``histories``, and whose items are ``texts`` if given.

        The ``horizon`` is "next" for likes that were just given, and otherwise "any".
        """
        task = (
            "score new items from their text" if texts else "recommend from a list of liked items"
        )
        raise NotImplementedError(f"cannot {task}. Fit duple-plus, which can")


class TripletModel(Model):
    """A model that learns from triplets of a user, a liked item and a negative."""

    defaults: ClassVar[Training] = Training()
    groups_triplets: ClassVar[bool] = False
    """Whether ``loss`` is quicker when each user's triplets lie side by side in the batch."""
    replayable: bool = False
    """Whether a GPU may record one step and replay it, without running ``loss`` in Python again.

    That is several times quicker. It is right only if ``loss`` keeps no count in Python, draws no
    numbers from NumPy and never branches on a tensor's values. It holds for the library's models,
    and no subclass inherits it: say ``replayable = True`` in your own class if it holds there.
    """
    space: ClassVar[SearchSpace] = {
        "learning_rate": Range(5e-4, 5e-2),
        "penalty": Range(5e-4, 0.5),
        "batch_size": Range(256, 8192),
    }

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        cls.replayable = vars(cls).get("replayable", cls.__module__.startswith("duple_lite."))

    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        """The mean loss of users (batch,) and items (batch, 2), the liked one first."""
        raise NotImplementedError


def pairwise_loss(scores: Tensor) -> Tensor:
    """The mean of −log σ(first − second), over scores (batch, 2)."""
    first, second = scores.unbind(-1)
    return softplus(second - first).sum() / len(scores)


def build(kind: type[Model], likes: Likes, settings: Settings, seed: int = 0) -> Model:
    """An untrained model on the CPU. PyTorch's global random state is left as it was."""
    rows, dim = sum(likes.matrix.shape), getattr(settings, "dim", 0)
    # The embeddings and a square layer, their two moments in Adam, and the best epoch's copy.
    size = 16 * dim * (rows + dim * getattr(settings, "rank", 0))
    what = f"{kind.__name__}, with {dim:,} dimensions for {rows:,} users and items,"
    devices.require_memory(size, what, "Choose a lower dim.")
    with devices.seeded(seed):
        return kind(likes, settings).eval()
