"""DUPLE and RECF, small enough to read. Names load on first use, so importing this is instant."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from duple_lite.errors import InputError, TrainingError

if TYPE_CHECKING:
    from duple_lite.api import evaluate, fit, load, load_model, split
    from duple_lite.evaluation.comparison import compare
    from duple_lite.evaluation.search import Search, tune
    from duple_lite.experiments.own_row import table3
    from duple_lite.models.base import Model, TripletModel
    from duple_lite.settings import Range

__all__ = [
    "InputError",
    "Model",
    "Range",
    "Search",
    "TrainingError",
    "TripletModel",
    "compare",
    "evaluate",
    "fit",
    "load",
    "load_model",
    "split",
    "table3",
    "tune",
]
_HOMES = {
    "compare": "evaluation.comparison",
    "tune": "evaluation.search",
    "Search": "evaluation.search",
    "table3": "experiments.own_row",
    "Range": "settings",
    "Model": "models.base",
    "TripletModel": "models.base",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"duple_lite.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
