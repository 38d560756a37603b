"""DUPLE with each user's Gaussians computed from the items that they like.

An item is a vector f_i of who likes it, and a vector t_i of its attributes. In each space, its
score is the log ratio of its density under the user's Gaussian and under the catalogue's.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import torch
from scipy import sparse
from torch import Tensor

from duple_lite import devices
from duple_lite.data.attributes import Attributes
from duple_lite.data.dataset import Likes, pair_matrix
from duple_lite.data.split import HeldOut, hold_out_validation
from duple_lite.errors import InputError
from duple_lite.models.base import Model
from duple_lite.models.duple_plus import reasons, shares
from duple_lite.models.duple_plus.blend import item_weights, learn_blend
from duple_lite.models.duple_plus.phrases import (
    attribute_weights,
    can_be_a_reason,
    extract_phrases,
    item_texts,
)
from duple_lite.models.duple_plus.settings import TERMS, PlusSettings
from duple_lite.models.duple_plus.shares import Targets
from duple_lite.models.duple_plus.space import Space
from duple_lite.settings import Range, SearchSpace
from duple_lite.tensors.sparse import SparseMatrix

_USUAL_BLEND = [(0.0, 0.0), (0.0, -0.6), (-0.7, 0.4), (-1.2, 0.4)]
"""The rows (log w, b) that learning is drawn toward. Unlearned, they fail on dense data."""
_PLAIN_RIDGE = 40.0
_RIVALS = 200
_MAX_ROUNDS = 3
_USERS_AT_ONCE = 64
_CELLS_AT_ONCE = 2**23


class DuplePlus(Model):
    """Scores a history of liked items, so it needs no training for a new user or a new item.

    ``histories`` is a sparse matrix (histories, items) that is True at the liked items. Inside,
    dense tensors have a column for each history.
    """

    defaults = PlusSettings()
    space: ClassVar[SearchSpace] = {
        "general_ridge": Range(0.1, 5.0),
        "specific_ridge": Range(0.5, 50.0),
    }
    blend: Tensor
    """A row (log w, b) for each term, whose weight for an item is w·n^b."""
    popularity: Tensor
    """Each item's log n, where n is its number of likes over that of a typical liked item."""
    user_scales: Tensor

    def __init__(self, likes: Likes, settings: PlusSettings) -> None:
        super().__init__(likes, settings)
        if not any(getattr(settings, term) for term in TERMS):
            raise InputError(f"duple-plus needs at least one of its terms: {', '.join(TERMS)}.")
        rows = self.n_users + self.n_items
        what = f"duple-plus, for {rows:,} users and items,"
        size = 8 * rows * min(settings.general_rank, self.n_users)  # two copies, in its solve
        devices.require_memory(size, what, "Choose a lower general_rank.")
        self.seed = int(torch.randint(2**31, ()))
        self.register_buffer("blend", torch.tensor([(math.log(w), 0.0) for w in TERMS.values()]))
        self._set_likes(likes.matrix)
        self._set_attributes(extract_phrases([""] * self.n_items, join=False))

    def solve(self, likes: Likes) -> None:
        settings, random = self.settings, np.random.default_rng(self.seed)
        self._set_attributes(extract_phrases(item_texts(likes), join=settings.phrases))
        self.specific.solve(settings.specific_ridge, random)
        if settings.holdout:
            self._learn_blend(likes, random)
        self._solve_general(likes.matrix, random)

    def scores(self, users: Tensor) -> Tensor:
        return self.score_histories(self.histories[users.cpu().numpy()])

    def score_histories(self, histories: sparse.csr_array) -> Tensor:
        """Every item's score (histories, items). Those of the liked items mean nothing."""
        scores = []
        for some in self.batches(histories):
            terms, scales = self.terms(some)
            scores.append(self._blended(terms / scales, self.popularity).T)
        return torch.cat(scores)

    def score_texts(self, histories: sparse.csr_array, texts: Sequence[str]) -> Tensor:
        """Scores (histories, texts) of new items, which have no likes yet."""
        T, scores = attribute_weights(self.attributes, texts), []
        new, has = (SparseMatrix(rows).to(self.device) for rows in (T, T > 0))
        popularity = self._popularity(np.zeros(len(texts)))
        for some in self.batches(histories):
            pulls, scales = self.general_by_attribute(some)
            terms = self.blend.new_zeros(len(TERMS), len(texts), some.shape[0])
            terms[0] = has @ pulls
            terms[1] = new @ self.specific_mean(some).T
            terms[2] = self._spread(some, new)
            scores.append(self._blended(terms / scales, popularity).T)
        return torch.cat(scores)

    def general_by_attribute(self, histories: sparse.csr_array) -> tuple[Tensor, Tensor]:
        """What each attribute adds to a new item's general term (attributes, histories).

        It is a ridge regression of the catalogue's general terms on the attributes. The scales
        come with it: those of ``terms``, but with the regression's fit as the general term.
        """
        terms, plain = self.terms(histories)[0], self._plain.to(self.device)
        pulls = plain.whiten(plain.total(terms[0])) * self.settings.predicted_fans
        terms[0] = plain.match(pulls)
        return pulls, self._scales(terms, self._dense(histories))

    @property
    def widest(self) -> int:
        """The most rows that a dense tensor has."""
        return max(self.n_users, *self.specific.vectors.shape)

    def batches(self, histories: sparse.csr_array) -> Iterator[sparse.csr_array]:
        """The histories, as many at a time as are worked on in modest memory."""
        size = max(16, _CELLS_AT_ONCE // 4 // self.widest)
        return (histories[start : start + size] for start in range(0, histories.shape[0], size))

    def specific_mean(self, histories: sparse.csr_array) -> Tensor:
        """Σ⁻¹μ (histories, attributes): what sets each history apart from the catalogue."""
        return self.specific.whiten(self._dense(histories @ self.specific.vectors)).T

    def terms(self, histories: sparse.csr_array) -> tuple[Tensor, Tensor]:
        """The raw terms (terms, items, histories), and the scales (terms, 1, histories) of each."""
        general, specific, liked = self.general, self.specific, self._dense(histories)
        terms = liked.new_zeros(len(TERMS), *liked.shape)
        mean = general.whiten(self._dense(histories @ general.vectors))
        terms[0] = general.match(mean) / general.unexplained[:, None]
        terms[1] = specific.match(self.specific_mean(histories).T.contiguous())
        if self.settings.covariance:
            terms[2] = self._spread(histories, specific.items)
        if self.settings.fans:
            agreement = general.total(terms[1]) * self.user_scales[:, None]
            terms[3] = general.match(agreement - agreement.mean(0))
        return terms, self._scales(terms, liked)

    def targets(self, texts: Sequence[str] | None = None) -> Targets:
        """The catalogue, or else new items that have these texts and no fans."""
        if texts is None:
            unexplained = self.general.unexplained.cpu().numpy()
            return Targets(self.general.vectors, self.specific.vectors, unexplained)
        no_fans = sparse.csr_array((len(texts), self.n_users))
        return Targets(
            no_fans, attribute_weights(self.attributes, texts), np.ones(len(texts)), are_new=True
        )

    def links(self, targets: Targets) -> tuple[Tensor, Tensor]:
        """What liking an item adds to each raw term (items, targets, terms), and their weights.

        A term is a sum over the liked items, and these are the parts of that sum. The covariance
        term's link is a cosine, which has yet to be squared. The weights are (terms, targets).
        """
        general, specific = self.general, self.specific
        fans, T = self._dense(targets.fans), self._dense(targets.attributes)
        tastes = specific.total(general.match((fans - fans.mean(0)) * self.user_scales[:, None]))
        if targets.are_new and self.settings.predicted_fans:
            plain = self._plain.to(self.device)
            likeness = plain.match(plain.whiten(T.sign()))
            fans = general.total(likeness / general.unexplained[:, None])
        links = [
            general.match(general.whiten(fans)) / fans.new_tensor(targets.unexplained),
            specific.match(specific.whiten(T)),
            specific.match(T),
            specific.match(specific.whiten(tastes)),
        ]
        popularity = self._popularity(targets.fans.sum(axis=1))
        return torch.stack(links, -1), item_weights(self.blend, popularity)

    def history(self, liked: Sequence[int] | np.ndarray) -> sparse.csr_array:
        """The ``histories`` of one person, from the row numbers of the items that they like."""
        columns = np.asarray(liked, int)
        return pair_matrix(np.zeros_like(columns), columns, (1, self.n_items))

    def reasons_for(
        self, likes: Likes, users: np.ndarray, items: np.ndarray, size: int
    ) -> list[str]:
        return reasons.sentences(self, likes, self.histories, users, self.targets(), items)

    def profile_of(self, likes: Likes, user: int, size: int) -> pd.Series:
        return reasons.profile(self, user, size)

    def explanation_of(self, likes: Likes, user: int, item: int, size: int) -> list[str]:
        (why,) = shares.explain(self, self.histories[[user]].indices, self.targets()[[item]])
        return list(why.reasons)[:size]

    def for_newcomers(
        self, likes: Likes, histories: sparse.csr_array, texts: list[str] | None
    ) -> Model:
        return reasons.Newcomers(likes, self, histories, texts).to(self.device)

    @cached_property
    def _plain(self) -> Space:
        """The attributes as noughts and ones. Only new items need it, so it waits for the first."""
        space = Space(self.attributes.matrix, self.settings.specific_rank)
        space.solve(_PLAIN_RIDGE, np.random.default_rng(0))
        return space

    def _scales(self, terms: Tensor, liked: Tensor) -> Tensor:
        """Each term's root mean square outside the history; infinite if it is switched off."""
        # The liked items keep a small say, or a term of mere rounding errors would be magnified.
        squares = (terms.square() * (1 - 0.9999 * liked)).mean(1, keepdim=True)
        used = squares.new_tensor([getattr(self.settings, term) for term in TERMS])
        return (squares + 1e-20).sqrt() / used[:, None, None]

    def _blended(self, scaled_terms: Tensor, popularity: Tensor) -> Tensor:
        return (scaled_terms * item_weights(self.blend, popularity)[..., None]).sum(0)

    def _spread(self, histories: sparse.csr_array, targets: SparseMatrix) -> Tensor:
        """tᵀ(∑ t_i t_iᵀ)t for each target t, as its squared cosines with the liked items."""
        T, liked = self.specific.vectors, np.unique(histories.indices)
        total = self.blend.new_zeros(targets.shape[0], histories.shape[0])
        size = max(16, _CELLS_AT_ONCE // max(*T.shape, len(total)))
        for start in range(0, len(liked), size):
            part = liked[start : start + size]
            cosines = targets @ self._dense(T[part])
            total.addmm_(cosines.square_(), self._dense(histories[:, part]))
        return total

    def _learn_blend(self, likes: Likes, random: np.random.Generator) -> None:
        """Hide one like of each of some users. With few users, do so several times."""
        cases, wanted = [], self.settings.holdout
        unliked = torch.as_tensor(likes.matrix.sum(axis=0) == 0, device=self.device)
        for _ in range(_MAX_ROUNDS):
            rest, held = hold_out_validation(likes, int(random.integers(2**31)))
            chosen = random.permutation(len(held.users))[:wanted]
            if not len(chosen):
                break
            self._solve_general(rest.matrix, random)
            for part in np.array_split(chosen, math.ceil(len(chosen) / _USERS_AT_ONCE)):
                some = replace(held, users=held.users[part], items=held.items[part])
                cases.append(self._cases(some, unliked))
            wanted -= len(chosen)
        if sum(len(popularity) for _, popularity in cases):
            terms, popularity = (torch.cat(column, -2) for column in zip(*cases, strict=True))
            self.blend = learn_blend(terms, popularity, terms.new_tensor(_USUAL_BLEND))

    def _cases(self, held: HeldOut, unliked: Tensor) -> tuple[Tensor, Tensor]:
        """The scaled terms and popularity of each hidden item and its best rivals.

        An ``unliked`` item could not have been hidden, so it is no rival. A hidden item that is
        behind all its rivals is too far from the top ten to learn from.
        """
        terms, scales = self.terms(self.histories[held.users])
        terms /= scales
        scores = self._blended(terms, self.popularity)
        hidden = torch.as_tensor(held.items, device=self.device)[None]
        own = scores.gather(0, hidden)[0]
        scores[(self._dense(held.known[held.users]) > 0) | unliked[:, None]] = -torch.inf
        rivals = scores.T.topk(min(_RIVALS, math.ceil(int((~unliked).sum()) / 2)))
        last = rivals.values[:, -1]
        columns = ((own > last) & last.isfinite()).nonzero()
        items = torch.cat([hidden.T, rivals.indices], 1)[columns[:, 0]]
        return terms[:, items, columns], self.popularity[items]

    def _solve_general(self, matrix: sparse.csr_array, random: np.random.Generator) -> None:
        self._set_likes(matrix)
        self.general.solve(self.settings.general_ridge * max(matrix.nnz, 1) ** 0.5, random)

    def _set_likes(self, matrix: sparse.csr_array) -> None:
        self.histories = matrix
        self.general = Space(sparse.csr_array(matrix.T), self.settings.general_rank)
        counts = matrix.sum(axis=0)
        self._typical = counts @ np.log(counts.clip(min=1)) / max(matrix.nnz, 1)
        user_scales = self.blend.new_tensor(matrix.sum(axis=1).clip(min=1) ** -0.5)
        self.register_buffer("popularity", self._popularity(counts), persistent=False)
        self.register_buffer("user_scales", user_scales, persistent=False)
        self.to(self.device)

    def _popularity(self, counts: np.ndarray) -> Tensor:
        # No likes count as one. In a split, an item with none is in the catalogue only because it
        # is somebody's hidden like, and the weights must not learn to single it out.
        logs = np.log(counts.clip(min=1)) - self._typical
        return self.blend.new_tensor(logs * self.settings.by_popularity)

    def _set_attributes(self, attributes: Attributes) -> None:
        """Keep the attributes as tensors too, since a saved model has no texts to read again."""
        self.attributes = attributes
        vars(self).pop("_plain", None)
        self.can_be_named = np.fromiter(map(can_be_a_reason, attributes.names.tolist()), bool)
        self.specific = Space(attribute_weights(attributes), self.settings.specific_rank)
        spelling = np.frombuffer("\n".join(attributes.names).encode(), np.uint8)
        self.register_buffer("spelling", torch.tensor(spelling))
        self.register_buffer("starts", torch.tensor(attributes.matrix.indptr, dtype=torch.int64))
        self.register_buffer("columns", torch.tensor(attributes.matrix.indices, dtype=torch.int32))
        self.to(self.device)

    def _load_from_state_dict(self, state: dict[str, Tensor], prefix: str, *rest: Any) -> None:
        """Take the attributes' shapes from the saved tensors, before those are copied in."""
        spelling, starts, columns = (
            state[prefix + name].cpu().numpy() for name in ("spelling", "starts", "columns")
        )
        names = pd.Index(spelling.tobytes().decode().splitlines(), dtype=str)
        rows = np.arange(self.n_items).repeat(np.diff(starts))
        matrix = pair_matrix(rows, columns, (self.n_items, len(names)))
        self._set_attributes(Attributes(names, matrix))
        super()._load_from_state_dict(state, prefix, *rest)

    def _dense(self, rows: sparse.csr_array) -> Tensor:
        """A sparse matrix's rows as the columns of a dense tensor, made on the device."""
        entries = rows.tocoo()
        dense = self.blend.new_zeros(rows.shape[::-1])
        row, column = torch.as_tensor(np.array(entries.coords, np.int64), device=self.device)
        return dense.index_put_((column, row), dense.new_tensor(entries.data))
