"""The protocol of the full search: how long each method is tuned and trained, and on what seeds.

It was fixed before any of its runs was made. ``book/protocol.md`` gives it in words.
"""

from dataclasses import fields
from typing import Any

from duple_lite.data.named import DATASETS
from duple_lite.models.base import Model
from duple_lite.settings import Range, SearchSpace, Training

NO_CAP = 100_000
"""So many epochs or sweeps that only patience, or convergence, ends a run."""
UNTUNED = ("printed", "literal")
"""The recipes that take their settings from a paper."""
LARGE = ("ml-1m", "ml-10m", "amazon-women")
"""The data sets with over 300,000 likes, where small batches would take too long."""
LARGE_BATCHES = Range(4096, 65_536)
LABEL_SHARES = (0.01, 0.1)
"""The shares of RECF's labels that are tried, beside all of them."""


def seeds(data: str) -> range:
    """The seeds of a table: five on the paper's own data, and three on a stand-in."""
    return range(3 if DATASETS[data].stand_in else 5)


def trials(data: str) -> int:
    """How many settings each method tries, before any are added because an edge has won."""
    return 20 if data == "ml-small" else 12


def patience(data: str) -> int:
    """The epochs without progress that end a tabled run. The smaller the data, the more."""
    return 24 if data in LARGE else 100 if data == "amazon-men-5core" else 50


def limits(kind: type[Model], data: str, *, searching: bool) -> dict[str, Any]:
    """The settings that decide when a run ends. A trial has half the patience of a tabled run."""
    if isinstance(kind.defaults, Training):
        found = {"epochs": NO_CAP, "patience": patience(data) // (2 if searching else 1)}
        return found | ({"batch_size": 8192} if searching and data in LARGE else {})
    known = {setting.name for setting in fields(kind.defaults)}
    return {"epochs": 2 * NO_CAP, "phase_sweeps": NO_CAP} if "phase_sweeps" in known else {}


def space(kind: type[Model], data: str) -> SearchSpace:
    """What is searched: the model's own space, with larger batches on large data."""
    large = data in LARGE and "batch_size" in kind.space
    return kind.space | ({"batch_size": LARGE_BATCHES} if large else {})
