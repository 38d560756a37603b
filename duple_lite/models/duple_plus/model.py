"""DUPLE with each user's Gaussians computed from the items that they like.

An item is a vector f_i of who likes it, and a vector t_i of its attributes. In each space, its
score is the log ratio of its density under the user's Gaussian and under the catalogue's. Where
the likes have times, the user's means drift, and the score knows what follows what and what is
popular lately.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import Tensor

from duple_lite import devices
from duple_lite.data import recency
from duple_lite.data.attributes import Attributes
from duple_lite.data.dataset import Likes, pair_matrix
from duple_lite.errors import InputError
from duple_lite.models.base import Model
from duple_lite.models.duple_plus import learning, reasons, shares
from duple_lite.models.duple_plus.blend import blended, item_weights
from duple_lite.models.duple_plus.settings import TERMS, TIME_TERMS, PlusSettings
from duple_lite.models.duple_plus.space import as_columns, liked_only
from duple_lite.models.duple_plus.tastes import Targets, Tastes
from duple_lite.models.duple_plus.timeline import Timeline, recent
from duple_lite.settings import Range, SearchSpace


class DuplePlus(Tastes):
    """Scores a history of liked items, so it needs no training for a new user or a new item.

    ``histories`` is a sparse matrix (histories, items) with an entry at each liked item. Where the
    likes have times, the entry says how recent the like is.
    """

    defaults = PlusSettings()
    revision = 2
    space: ClassVar[SearchSpace] = {
        "general_ridge": Range(0.1, 5.0),
        "specific_ridge": Range(0.5, 50.0),
    }
    settings: PlusSettings
    horizon = "any"
    """Which of the blends the scores use. With ``any`` they have no terms of time."""
    timeline: Timeline | None = None
    blend: Tensor
    """A row (log w, b) for each term, whose weight for an item is w·n^b.

    With times there are also ``later_blend`` and ``next_blend``, whose rows are (log w, b, c) and
    whose weights are w·n^b·r^c.
    """
    traits: Tensor
    """Rows of each item's log n and, with times, its log r.

    n is its number of likes over that of a typical liked item, and r is its ``Timeline.rise``.
    """
    trend: Tensor

    def __init__(self, likes: Likes, settings: PlusSettings) -> None:
        super().__init__(likes, settings)
        if not any(getattr(settings, term) for term in TERMS):
            raise InputError(f"duple-plus needs at least one of its terms: {', '.join(TERMS)}.")
        rows = self.n_users + self.n_items
        what = f"duple-plus, for {rows:,} users and items,"
        size = 8 * rows * min(settings.general_rank, *likes.matrix.shape)  # two copies, to solve
        devices.require_memory(size, what, "Choose a lower general_rank.")
        self.seed = int(torch.randint(2**31, ()))
        self.register_buffer("blend", torch.tensor([(math.log(w), 0.0) for w in TERMS.values()]))
        self.set_likes(likes.matrix)
        self.set_attributes(Attributes.none(self.n_items), np.zeros(self.n_items, int))

    def solve(self, likes: Likes) -> None:
        for _ in self.solving(likes):
            pass

    def solving(self, likes: Likes) -> Iterator[str]:
        return learning.solving(self, likes)

    def set_likes(self, matrix: sparse.csr_array, times: np.ndarray | None = None) -> None:
        """Take these likes, and their ``recency.moments``, as all that is known."""
        super().set_likes(matrix)
        self.histories, self.timeline, counts = matrix, None, matrix.sum(axis=0)
        self._typical = counts @ np.log(counts.clip(min=1)) / max(matrix.nnz, 1)
        traits = [self._popularity(counts)]
        if times is not None:
            self.timeline = Timeline(matrix, times, float(self.get_buffer("half_life")))
            self.histories = self.timeline.histories
            traits.append(np.log(self.timeline.rise) * self.settings.trend)
            self.register_buffer("trend", self.blend.new_tensor(self.timeline.trend), False)
        self.register_buffer("traits", self.blend.new_tensor(np.array(traits)), persistent=False)

    def keep_times(self, times: np.ndarray, half_life: float, horizon: str) -> None:
        """Add what a model with times saves: those, the trend's half-life, and two more blends."""
        self.horizon = "later" if horizon == "auto" else horizon
        start = [(math.log(w), 0.0, 0.0) for w in (TERMS | TIME_TERMS).values()]
        self.register_buffer("times", torch.tensor(times, device=self.device))
        self.register_buffer("half_life", self.blend.new_tensor(half_life))
        self.register_buffer("asks_next", torch.tensor(horizon == "next", device=self.device))
        for name in ("later_blend", "next_blend"):
            self.register_buffer(name, self.blend.new_tensor(start))

    def at(self, horizon: str) -> DuplePlus:
        """The same model, asked about another horizon. Without times there is only one."""
        other = copy.copy(self)
        other.horizon = horizon if self.timeline else "any"
        return other

    def scores(self, users: Tensor) -> Tensor:
        rows = users.cpu().numpy()
        scores, scales = self._scores_and_scales(self.histories[rows])
        self._known_scales[:, rows] = scales.cpu().numpy()
        return scores

    def score_histories(self, histories: sparse.csr_array) -> Tensor:
        """Every item's score (histories, items). A liked item's includes its tie to itself."""
        return self._scores_and_scales(histories)[0]

    def terms(self, histories: sparse.csr_array) -> tuple[Tensor, Tensor]:
        """The raw terms (terms, items, histories), and the scales (terms, 1, histories) of each."""
        liked = liked_only(histories)
        terms = self.blend.new_zeros(len(self.blend_of(self.horizon)), *histories.shape).mT
        self.add_terms(terms[: len(TERMS)], liked)
        if self.horizon != "any":
            assert self.timeline is not None
            lately = recent(histories)
            self.add_terms(terms[-4:-2], lately)  # the two means, which have drifted
            terms[-2] = terms.new_tensor(self.timeline.next_after(lately)).T
            terms[-1] = self.trend[:, None]
        return terms, self._scales(terms, liked)

    def blend_of(self, horizon: str) -> Tensor:
        """The blend for one horizon."""
        return self.get_buffer("blend" if horizon == "any" else f"{horizon}_blend")

    def weights(self, targets: Targets | None = None) -> Tensor:
        """Each term's weight (terms, items) for the catalogue's items, or for the ``targets``."""
        if targets is None:
            traits = self.traits
        elif targets.are_new:
            traits = self.blend.new_tensor(self._popularity(np.zeros((1, len(targets)))))
        else:
            traits = self.traits[:, torch.as_tensor(targets.items, device=self.device)]
        return item_weights(self.blend_of(self.horizon), traits)

    def score_texts(self, histories: sparse.csr_array, texts: Sequence[str]) -> Tensor:
        """Scores (histories, texts) of new items, which have no likes and so no times."""
        targets, scores = self.targets(texts), []
        for some in self.batches(histories):
            pulls, scales = self.general_by_attribute(some)
            terms = self.terms_of_new(liked_only(some), targets, pulls)
            scores.append(blended(terms, scales, self.at("any").weights(targets)))
        return torch.cat(scores)

    def general_by_attribute(self, histories: sparse.csr_array) -> tuple[Tensor, Tensor]:
        """What each attribute adds to a new item's general term (attributes, histories).

        It is a ridge regression of the catalogue's general terms on the attributes. The scales
        come with it: those of ``terms``, but with the regression's fit as the general term.
        """
        terms, plain = self.at("any").terms(histories)[0], self.plain
        pulls = plain.whiten(plain.total(terms[0])) * self.settings.predicted_fans
        terms[0] = plain.match(pulls)
        return pulls, self._scales(terms, liked_only(histories))

    def history(self, liked: Sequence[int] | np.ndarray) -> sparse.csr_array:
        """The ``histories`` of one person, from the row numbers of their likes, earliest first."""
        nothing = sparse.csr_array((1, self.n_items), dtype=np.float32)
        return recency.followed_by(nothing, np.asarray(liked, int), in_order=True)

    def reasons_for(
        self, likes: Likes, users: np.ndarray, items: np.ndarray, size: int
    ) -> list[str]:
        scales = self._known_scales[:, users]
        known = None if np.isnan(scales).any() else scales
        return reasons.sentences(self, likes, self.histories, users, self.targets(), items, known)

    def profile_of(self, likes: Likes, user: int, size: int) -> pd.Series:
        return reasons.profile(self, user, size)

    def explanation_of(self, likes: Likes, user: int, item: int, size: int) -> list[str]:
        (why,) = shares.explain(self, self.histories[[user]], self.targets()[[item]])
        return list(why.reasons)[:size]

    def histories_of(self, likes: Likes, users: np.ndarray) -> sparse.csr_array:
        return self.histories[users]

    def for_newcomers(
        self, likes: Likes, histories: sparse.csr_array, texts: list[str] | None, horizon: str
    ) -> Model:
        return reasons.Newcomers(likes, self.at("any" if texts else horizon), histories, texts)

    def most_liked(self, likes: Likes) -> tuple[np.ndarray, str]:
        if self.timeline and self.settings.trend:
            return self.timeline.trend, reasons.TRENDING
        return super().most_liked(likes)

    def _scores_and_scales(self, histories: sparse.csr_array) -> tuple[Tensor, Tensor]:
        weights, scores, scales = self.weights(), [], []
        for terms, scale in map(self.terms, self.batches(histories)):
            scores.append(blended(terms, scale, weights))
            scales.append(scale[:, 0])
        return torch.cat(scores), torch.cat(scales, 1)

    @property
    def _known_scales(self) -> np.ndarray:
        """The scales (terms, users) of the users who have been scored, for their reasons to use."""
        if self.horizon not in self._kept:
            self._kept[self.horizon] = np.full(
                (len(self.blend_of(self.horizon)), self.n_users), np.nan, "f4"
            )
        return self._kept[self.horizon]

    def _scales(self, terms: Tensor, liked: sparse.csr_array) -> Tensor:
        """Each term's root mean square outside the history; infinite if it is switched off."""
        # The liked items keep a small say, or a term of mere rounding errors would be magnified.
        say = (1 - 0.99 * as_columns(liked, terms)).T.contiguous()
        lengths = torch.stack([torch.linalg.vector_norm(term.T * say, dim=1) for term in terms])
        used = lengths.new_tensor(self.settings.switches[: len(terms)])
        return ((lengths.square() / self.n_items + 1e-20).sqrt() / used[:, None])[:, None]

    def _popularity(self, counts: np.ndarray) -> np.ndarray:
        # No likes count as one. In a split, an item with none is in the catalogue only because it
        # is somebody's hidden like, and the weights must not learn to single it out.
        return (np.log(counts.clip(min=1)) - self._typical) * self.settings.by_popularity

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *rest: Any) -> None:
        """Rebuild what is worked out from the saved tensors, before those are copied in."""
        state.setdefault(prefix + "dropped", torch.zeros(self.n_items))  # before version 4
        saved = {key.removeprefix(prefix): x.cpu().numpy() for key, x in state.items()}
        names = pd.Index(saved["spelling"].tobytes().decode().splitlines(), dtype=str)
        rows = np.arange(self.n_items).repeat(np.diff(saved["starts"]))
        matrix = pair_matrix(rows, saved["columns"], (self.n_items, len(names)))
        self.set_attributes(Attributes(names, matrix), saved["dropped"])
        if "times" in saved:
            horizon = "next" if saved["asks_next"] else "later"
            self.keep_times(saved["times"], float(saved["half_life"]), horizon)
            self.set_likes(liked_only(self.histories) > 0, saved["times"])
        super()._load_from_state_dict(state, prefix, *rest)
