"""From the ids that a reader gives to row numbers. The number 7 and the text "7" are one id."""

from collections.abc import Iterable
from typing import TypeGuard

import numpy as np
import pandas as pd

from duple_lite.data.dataset import as_text
from duple_lite.errors import InputError

Id = str | int
Ids = Id | Iterable[Id]
_SHOWN = 3


def is_many(ids: object) -> TypeGuard[Iterable[Id]]:
    """A text is one id, although it can be iterated."""
    return isinstance(ids, Iterable) and not isinstance(ids, str)


def several(ids: Ids) -> Iterable[object]:
    """One id or several, as something to loop over."""
    return ids if is_many(ids) else [ids]


def texts(ids: Ids) -> pd.Index:
    """One id or several, as text."""
    return as_text(several(ids))


def rows(known: pd.Index, ids: Ids, what: str) -> np.ndarray:
    """The row numbers of one id or several."""
    given = texts(ids)
    found = known.get_indexer(given)
    if (found < 0).any():
        raise InputError(
            f"The model has no {what} {given[found.argmin()]!r}. Name one of its {len(known):,} "
            f"{what}s, such as {_listed(known[:_SHOWN])}, or fit it on data with this one."
        )
    return found


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, names))
