"""Several models on the same splits, with the same tuning."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from tqdm import tqdm

from duple_lite import api
from duple_lite.data.reading import own
from duple_lite.devices import choose_device, worker_device
from duple_lite.errors import InputError
from duple_lite.evaluation.protocol import Protocol
from duple_lite.evaluation.search import run_search
from duple_lite.evaluation.tables import Comparison
from duple_lite.evaluation.tasks import Task
from duple_lite.models import resolve
from duple_lite.models.base import Model
from duple_lite.settings import Settings, checked_number
from duple_lite.training.tuning import Plan

Entry = api.Kind | tuple[api.Kind, dict[str, Any]]
_ON_THE_SPLIT = {"density", "labels"}  # a model's own settings may hold these


def compare(
    models: Iterable[Entry] | Mapping[str, Entry],
    data: api.Data,
    *,
    items: own.Source | None = None,
    validation: own.Source | None = None,
    test: own.Source | None = None,
    seeds: int | Iterable[int] = 5,
    trials: int = 0,
    widen: bool = False,
    jobs: int = 1,
    out: str | Path | None = None,
    device: str = "auto",
    progress: bool = True,
    **settings: Any,
) -> Comparison:
    """A row for each model: each metric's ``mean`` over the seeds, and its 95% interval's ``±``.

    A model is a name, a class, or a pair of either and its own settings; a mapping gives the rows
    labels. ``seeds`` is a count or a list, and all the models share each seed's split. With
    ``trials``, each model is first tuned as by ``tune``, on the first seed's validation set.

    Other keywords, such as ``split="time"``, mean what they do in ``evaluate``. A setting, such as
    ``epochs=10``, reaches the models that have it, and is not tuned.
    """
    protocol, shared = Protocol.among(settings)
    entries, _ = _entries(models, shared), choose_device(device)
    trials = checked_number("trials", trials, 0, whole=True)
    jobs = checked_number("jobs", jobs, 1, whole=True)
    if not isinstance(seeds, Iterable):
        seeds = range(checked_number("seeds", seeds, 1, whole=True))
    if not (seeds := list(map(api.checked_seed, seeds))) or len(set(seeds)) < len(seeds):
        raise InputError("Give at least one seed, and each seed once.")
    data = api.load(data, items, validation=validation, test=test)

    tasks, chosen, searches = {}, {}, {}
    for label, (name, kind, fixed) in entries.items():
        own_split = {key: fixed.pop(key) for key in _ON_THE_SPLIT & fixed.keys()}
        tasks[label] = Task.of(name, kind, data, replace(protocol, **own_split), seeds[0])
        tasks[label].check()
        chosen[label] = kind.defaults.change(**fixed)
    for label, (_, kind, fixed) in entries.items():
        if trials and (space := {k: v for k, v in kind.space.items() if k not in fixed}):
            plan = Plan(chosen[label], space, trials, seeds[0], widen)
            how = {"jobs": jobs, "out": out, "device": device, "progress": progress}
            searches[label] = run_search(replace(tasks[label], name=label), plan, fixed, **how)
            chosen[label] = kind.defaults.change(**searches[label].best)
            for warning in searches[label].warnings() if progress else []:
                print(warning, file=sys.stderr)

    work = [(label, seed) for seed in seeds for label in entries]  # a seed's models share its split
    runs = Parallel(jobs, return_as="generator")(
        delayed(_run)(replace(tasks[label], seed=seed), chosen[label], device)
        for label, seed in work
    )
    found = dict(
        zip(work, tqdm(runs, "Comparing", len(work), unit="run", disable=not progress), strict=True)
    )
    return Comparison.of(found, next(iter(tasks.values())), chosen, searches)


def _run(task: Task, settings: Settings, device: str) -> tuple[Any, pd.DataFrame, str]:
    report = task.evaluate(settings, worker_device(device))
    return report.figures(), report.contributions(), report.note()


def _entries(
    models: Iterable[Entry] | Mapping[str, Entry], shared: dict[str, Any]
) -> dict[str, tuple[str, type[Model], dict[str, Any]]]:
    """Each label's name, class and fixed settings, all checked before the first run."""
    if isinstance(models, str | type):
        models = [models]
    given = models.items() if isinstance(models, Mapping) else [("", each) for each in models]
    entries, unused = {}, set(shared)
    for label, entry in given:
        model, changes = entry if isinstance(entry, tuple) else (entry, {})
        name, kind = resolve(model)
        known = {setting.name for setting in fields(kind.defaults)}
        fixed = {key: value for key, value in shared.items() if key in known} | changes
        api.settings_of(name, kind, {k: v for k, v in fixed.items() if k not in _ON_THE_SPLIT})
        if (label := label or name) in entries:
            raise InputError(f"{label} is there twice. Give a mapping from labels to models.")
        entries[label] = name, kind, fixed
        unused -= known
    if len({kind.task for _, kind, _ in entries.values()}) != 1:
        raise InputError("Compare models that rank, or models that predict ratings: one kind.")
    if unused:
        raise InputError(f"None of these models has a setting {min(unused)!r}.")
    return entries
