"""Several models on the same splits, in one table with intervals."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

import pandas as pd
from tqdm import tqdm

from duple_lite import api
from duple_lite.data.reading import own
from duple_lite.errors import InputError
from duple_lite.evaluation.reports import RatingReport, Report
from duple_lite.evaluation.statistics import interval
from duple_lite.models import resolve
from duple_lite.models.rating import RatingModel
from duple_lite.settings import checked_number

Entry = api.Kind | tuple[api.Kind, dict[str, Any]]


def compare(
    models: Iterable[Entry] | Mapping[str, Entry],
    data: api.Data,
    *,
    items: own.Source | None = None,
    seeds: int | Iterable[int] = 5,
    device: str = "auto",
    progress: bool = True,
    **settings: Any,
) -> pd.DataFrame:
    """A row for each model: each metric's ``mean`` over the seeds, and its 95% interval's ``±``.

    A model is a name, a class, or a pair of either and its own settings; a mapping gives the rows
    labels. ``seeds`` is a count or a list. Other keywords, such as ``epochs=10``, reach the models
    that have that setting. ``attrs["runs"]`` holds each run's figures, for paired tests.
    """
    plans = _plans(models, settings)
    if not isinstance(seeds, Iterable):
        seeds = range(checked_number("seeds", seeds, 1, whole=True))
    if not (seeds := list(seeds)) or len(set(seeds)) < len(seeds):
        raise InputError("Give at least one seed, and each seed once.")
    data, runs = api.load(data, items), []
    work = [(seed, label) for seed in seeds for label in plans]  # a seed's models share its split
    for seed, label in tqdm(work, "Comparing", unit="run", disable=not progress):
        model, chosen = plans[label]
        report = api.evaluate(model, data, seed=seed, device=device, progress=False, **chosen)
        runs.append({"model": label, "seed": seed, **_figures(report)})
    by_model = pd.DataFrame(runs).drop(columns="seed").groupby("model", sort=False)
    parts = [("mean", lambda values: interval(values)[0]), ("±", lambda v: interval(v)[1])]
    table = by_model.agg(parts)
    table.attrs["runs"] = runs
    return table


def _plans(
    models: Iterable[Entry] | Mapping[str, Entry], shared: dict[str, Any]
) -> dict[str, tuple[api.Kind, dict[str, Any]]]:
    """Each label's model and settings, all checked before the first run."""
    if isinstance(models, str | type):
        models = [models]
    entries = models.items() if isinstance(models, Mapping) else [("", each) for each in models]
    plans, rates, unused = {}, set(), set(shared)
    for label, entry in entries:
        model, changes = entry if isinstance(entry, tuple) else (entry, {})
        name, kind = resolve(model)
        known = {setting.name for setting in fields(kind.defaults)}
        known |= {"density"} if issubclass(kind, RatingModel) else set()
        chosen = {key: value for key, value in shared.items() if key in known} | changes
        kind.defaults.change(**{key: value for key, value in chosen.items() if key != "density"})
        if (label := label or name) in plans:
            raise InputError(f"{label} is there twice. Give a mapping from labels to models.")
        plans[label] = model, chosen
        rates.add(issubclass(kind, RatingModel))
        unused -= known
    if len(rates) != 1:
        raise InputError("Compare models that rank, or models that predict ratings: one kind.")
    if unused:
        raise InputError(f"None of these models has a setting {min(unused)!r}.")
    return plans


def _figures(report: Report | RatingReport) -> dict[str, float]:
    if isinstance(report, RatingReport):
        return report.test
    return {
        f"{protocol} {metric}": getattr(report, protocol)[metric]
        for protocol in ("sampled", "full")
        for metric in ("hr@10", "ndcg@10")
    }
