"""How a model is tested: the split, the cut-offs, and what validation goes by."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from typing import Any

from duple_lite.data.dataset import Dataset
from duple_lite.data.timeline import CUTS
from duple_lite.errors import InputError
from duple_lite.settings import SPLITS, checked_number

GIVEN = "given"


@dataclass(frozen=True)
class Protocol:
    """The keywords of ``evaluate``, ``tune`` and ``compare`` that say how to test."""

    split: str = "random"
    """``random``, ``last`` or ``time``. Data that came in parts keeps those."""
    cuts: Sequence[Any] = CUTS
    """Where the split by time ends training and validation: two shares of the ratings, or dates."""
    k: int | Sequence[int] = 10
    """One or several cut-offs, for a model that ranks."""
    choose_by: str | None = None
    """The validation figure that picks the epoch, λ and the best trial, such as "full recall@20".

    By default it is "sampled ndcg@10" under the random split, and otherwise the full NDCG at the
    first cut-off. For a model that rates, it is "rmse".
    """
    refit: bool = False
    """Whether to learn again before the test, from the training and validation parts together."""
    density: float | None = None
    """For a rating model and the random split: the share of users x items kept as ratings."""
    labels: float | None = None
    """Likewise, the share of the like-or-dislike labels that is kept."""

    def __post_init__(self) -> None:
        if self.split not in SPLITS:
            raise InputError(f"split must be one of {list(SPLITS)}, not {self.split!r}.")
        if isinstance(self.cuts, str) or not isinstance(self.cuts, Sequence) or len(self.cuts) != 2:
            raise InputError(f"cuts must be two shares or two dates, not {self.cuts!r}.")
        object.__setattr__(self, "cuts", tuple(self.cuts))
        if self.cuts != CUTS and self.split != "time":
            raise InputError('cuts go with the split "time".')
        if not isinstance(self.refit, bool):
            raise InputError(f"refit must be true or false, not {self.refit!r}.")
        if not self.cutoffs:
            raise InputError("k needs at least one cut-off.")

    @classmethod
    def among(cls, keywords: dict[str, Any]) -> tuple[Protocol, dict[str, Any]]:
        """The protocol that some of these keywords give, and the other keywords."""
        names = {each.name for each in fields(cls)}
        own = {name: value for name, value in keywords.items() if name in names}
        return cls(**own), {name: keywords[name] for name in keywords if name not in names}

    @property
    def cutoffs(self) -> tuple[int, ...]:
        """Each of ``k`` once."""
        given = self.k if isinstance(self.k, Iterable) else [self.k]
        return tuple(dict.fromkeys(checked_number("k", each, 1, whole=True) for each in given))

    def split_of(self, data: Dataset) -> str:
        """The kind of split that this data gets."""
        if "part" not in data.ratings:
            return self.split
        if self.split != "random":
            raise InputError(f"Give either the split {self.split!r}, or validation and test files.")
        return GIVEN
