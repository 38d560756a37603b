"""A reader's own model as one more row of DUPLE's Table 3."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from duple_lite import api
from duple_lite.errors import InputError
from duple_lite.evaluation.comparison import compare
from duple_lite.evaluation.metrics import METRICS
from duple_lite.evaluation.search import tune
from duple_lite.evaluation.tables import means_and_intervals
from duple_lite.experiments import full_search, grids
from duple_lite.experiments.performing import dataset, fingerprint
from duple_lite.experiments.records import Record
from duple_lite.experiments.results import Results
from duple_lite.files import shipped
from duple_lite.models import resolve
from duple_lite.models.base import Model
from duple_lite.settings import NEGATIVES


def table3(
    model: api.Kind,
    data: str = "ml-small",
    *,
    negatives: str = "uniform",
    results: str | Path | None = None,
    jobs: int = 1,
    out: str | Path | None = None,
    device: str = "auto",
    progress: bool = True,
    **settings: Any,
) -> pd.DataFrame:
    """The recorded rows of DUPLE's Table 3 for a named data set, and then a row for ``model``.

    The model gets what the recorded rows got: the same splits and candidates, the same
    ``negatives`` and limits on training, and as many trials of tuning. Figures are in per cent, as
    in the paper. ``results`` is a folder of records to use in place of the library's own, and the
    other arguments mean what they do in ``tune``.
    """
    name, kind = resolve(model)
    if kind.task != "ranking":
        raise InputError(f"Table 3 is for models that rank items, and {name} predicts ratings.")
    api.settings_of(name, kind, settings)
    records = _recorded(Results(results or shipped("results")), data, negatives)
    how: dict[str, Any] = {"jobs": jobs, "device": device, "progress": progress}
    chosen = _tuned(kind, data, negatives, settings, out=out, **how)
    seeds = sorted({record["seed"] for record in records})
    own = compare([(kind, chosen)], dataset(data), seeds=seeds, **how).attrs["runs"]

    label = f"{name} (yours)" if any(record["model"] == name for record in records) else name
    rows = [{"model": record["model"], **record["metrics"]["sampled"]} for record in records]
    rows += [{"model": label, **{m: run[f"sampled {m}"] for m in METRICS}} for run in own]
    table = 100 * means_and_intervals(pd.DataFrame(rows)[["model", *METRICS]])
    table.attrs["settings"] = chosen
    return table


def _recorded(results: Results, data: str, negatives: str) -> list[Record]:
    if negatives not in NEGATIVES:
        raise InputError(f"negatives must be one of {list(NEGATIVES)}, not {negatives!r}.")
    if not isinstance(data, str):
        raise InputError("Table 3 is about the named data sets. For your own data, use compare.")
    target = "duple-full" if data in grids.FULL_RANKING_DATA else "duple"
    remedy = f"`duple-lite reproduce {target} --data {data} --out DIR`, and give results=DIR."
    found = results.of(target, data=data, recipe=negatives)
    if not (records := [r for r in found if r["model"] in (*grids.BASELINES, "duple")]):
        raise InputError(f"{results.folder} has no rows of Table 3 for {data}. Run {remedy}")
    if records[0]["fingerprint"] != fingerprint(data, False):
        raise InputError(
            f"The recorded rows were made from another copy of {data}, so your row would not be "
            f"comparable. To record them from your copy, run {remedy}"
        )
    return records


def _tuned(
    kind: type[Model], data: str, negatives: str, given: dict[str, Any], **how: Any
) -> dict[str, Any]:
    """The settings for the model's runs, by the protocol that the data set's records follow."""
    known = {setting.name for setting in fields(kind.defaults)}
    if searched := grids.is_searched(data):
        final, trial = (full_search.limits(kind, data, searching=each) for each in (False, True))
        space, trials = full_search.space(kind, data), full_search.trials(data)
    else:
        final = trial = grids.LIMITS.get(data, {})
        space, trials = kind.space, len(grids.TRIALS["duple"])

    def fixed(limits: dict[str, Any]) -> dict[str, Any]:
        every = {"negatives": negatives, **limits}
        return {key: every[key] for key in every if key in known and key not in space} | given

    if not (space := {key: space[key] for key in space if key not in given}):
        return fixed(final)
    search = tune(
        kind, dataset(data), trials=trials, space=space, widen=searched, **how, **fixed(trial)
    )
    return search.best | fixed(final)
