"""Settings: frozen dataclasses that check their values."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from typing import Any, Self

from duple_lite.errors import InputError

SPLITS = ("random", "last", "time")
HORIZONS = ("later", "next", "any")
NEGATIVES = ("uniform", "in-batch")
PATIENT_SECONDS = 3
"""Work that has no epochs shows its progress only once it has taken this long."""


def number(default: float | None, low: float = 0, high: float = math.inf) -> Any:
    """A numeric setting within ``low`` and ``high``; whole if its default is an ``int``."""
    return field(default=default, metadata={"range": (low, high)})


def choice(*allowed: Any) -> Any:
    """A setting with a few allowed values, of which the first is the default."""
    return field(default=allowed[0], metadata={"allowed": allowed})


@dataclass(frozen=True)
class Range:
    """The values from ``low`` to ``high`` that a search may give a setting.

    They are spread evenly on a ``log`` scale, or else on a plain one. They are whole numbers if
    both ends are, and powers of two if both ends are.
    """

    low: float
    high: float
    log: bool = True

    def __post_init__(self) -> None:
        if not self.low < self.high or (self.log and self.low <= 0):
            raise InputError(f"{self} needs low < high, and on a log scale both above 0.")


SearchSpace = dict[str, Range | list[Any]]
"""What to search: for each setting a ``Range``, or a list of its choices."""


def checked_number(
    name: str, value: Any, low: float, high: float = math.inf, *, whole: bool
) -> Any:
    """``value`` as a plain ``int`` or ``float``, or an error that says what is allowed."""
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high and value != math.inf):
        kind = "a whole number" if whole else "a number"
        span = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
        raise InputError(f"{name} must be {kind} {span}, not {value!r}.")
    return int(value) if whole else float(value)


@dataclass(frozen=True)
class Settings:
    """The settings of a model that has none."""

    def __post_init__(self) -> None:
        for setting in fields(self):
            name, value = setting.name, getattr(self, setting.name)
            if value not in (allowed := setting.metadata.get("allowed", [value])):
                raise InputError(f"{name} must be one of {list(allowed)}, not {value!r}.")
            if "range" in setting.metadata and not (value is None and setting.default is None):
                whole = isinstance(setting.default, int)
                plain = checked_number(name, value, *setting.metadata["range"], whole=whole)
                object.__setattr__(self, name, plain)

    def change(self, /, **changes: Any) -> Self:
        """A copy with some settings changed."""
        known = [setting.name for setting in fields(self)]
        if unknown := sorted(changes.keys() - known):
            has = ", ".join(known) or "none"
            raise InputError(f"This model has no setting {unknown[0]!r}. It has: {has}.")
        return replace(self, **changes)


@dataclass(frozen=True)
class Training(Settings):
    """The settings of every model that learns from triplets."""

    dim: int = number(64, low=1)
    """The length D of an embedding."""
    epochs: int = number(200, low=1)
    """The most passes over the likes."""
    patience: int = number(15, low=1)
    """Stop after this many epochs without a better validation NDCG@10."""
    batch_size: int = number(512, low=1)
    """The triplets in one step."""
    learning_rate: float = number(5e-4)
    """Adam's step size."""
    penalty: float = number(0.0)
    """Each triplet pays half of this times the squared length of the embeddings it uses."""
    negatives: str = choice(*NEGATIVES)
    """``uniform`` over the items that the user has not liked, or the likes ``in-batch``."""
