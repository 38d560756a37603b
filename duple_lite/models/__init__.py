"""The registry of models. It imports a model's code only when the model is asked for."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from duple_lite.errors import InputError

if TYPE_CHECKING:
    from duple_lite.models.base import Model

MODELS = {
    "duple": "duple.Duple",
    "duple-covariance": "duple.DupleCovariance",
    "duple-diag": "duple.DupleDiag",
    "duple-iden": "duple.DupleIden",
    "duple-plain": "duple.PlainDuple",
    "duple-plus": "duple_plus.DuplePlus",
    "bpr": "bpr.BPR",
    "amr": "amr.AMR",
    "amr-plain": "amr.PlainAMR",
    "dvmf": "dvmf.DVMF",
    "ex-dvmf": "dvmf.ExDVMF",
    "amcf": "amcf.AMCF",
    "narre": "narre.NARRE",
    "narre-plain": "narre.PlainNARRE",
    "popularity": "popularity.Popularity",
    "trending": "trending.Trending",
    "content": "content.Content",
    "ease": "ease.EASE",
    "ease-plain": "ease.PlainEASE",
    "recf": "recf.Recf",
    "svd": "recf.Svd",
    "csvd": "recf.Csvd",
    "csvd-binary": "recf.CsvdBinary",
    "csvd-tfidf": "recf.CsvdTfidf",
    "recf-plus": "recf_plus.RecfPlus",
    "bias": "bias.Bias",
}


def model_class(name: str) -> type[Model]:
    """The class registered under ``name``."""
    if name not in MODELS:
        raise InputError(f"There is no model named {name!r}. Choose from: {', '.join(MODELS)}.")
    module, _, attribute = MODELS[name].rpartition(".")
    return getattr(import_module(f"{__name__}.{module}"), attribute)


def resolve(model: str | type[Model]) -> tuple[str, type[Model]]:
    """The name and the class of a registered model, or of a reader's own subclass of ``Model``."""
    from duple_lite.models.base import Model, TripletModel

    if isinstance(model, str):
        return model, model_class(model)
    if not (isinstance(model, type) and issubclass(model, Model)):
        raise InputError(
            "A model is a name, or a subclass of duple_lite.Model: the class itself, "
            f"not {type(model).__name__ if isinstance(model, Model) else model!r}."
        )
    if model.scores is Model.scores:
        raise InputError(f"{model.__name__} needs a method scores(users), giving (users, items).")
    if getattr(model, "loss", None) is TripletModel.loss:
        raise InputError(f"{model.__name__} needs a method loss(users, items) to be trained.")
    return registered_name(model) or model.__name__, model


def registered_name(kind: type[Model]) -> str | None:
    """The name under which exactly this class is registered."""
    named = (name for name, place in MODELS.items() if place.endswith(f".{kind.__name__}"))
    return next((name for name in named if model_class(name) is kind), None)
