"""Carrying out one run, and what its record holds."""

import threading
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import torch

import duple_lite as dl
from duple_lite.data.dataset import Dataset
from duple_lite.data.split import HeldOut, Split
from duple_lite.devices import choose_device, hardware
from duple_lite.evaluation.protocol import Protocol
from duple_lite.evaluation.ranking import PROTOCOLS, by_option, measure
from duple_lite.evaluation.rating import errors
from duple_lite.evaluation.reports import RatingReport, Report
from duple_lite.evaluation.search import run_search
from duple_lite.evaluation.tasks import Task
from duple_lite.experiments import full_search, grids
from duple_lite.experiments.explanations import describe
from duple_lite.experiments.records import CRITERION, Record, Run, pack, rounded, versions
from duple_lite.experiments.statistics import per_group
from duple_lite.models import model_class
from duple_lite.models.base import Model
from duple_lite.settings import Settings, Training
from duple_lite.training.learning import ranking_validator
from duple_lite.training.stopping import EarlyStopping, Validator, Watcher
from duple_lite.training.tuning import Plan

_loading = threading.Lock()
_load = cache(dl.load)


def dataset(name: str) -> Dataset:
    """A named data set, read once in each process."""
    with _loading:
        return _load(name)


@cache
def fingerprint(data: str, rating: bool) -> str:
    """A digest of what a rating or a ranking model can learn from."""
    return dataset(data).fingerprint() if rating else dataset(data).likes.fingerprint()


def perform(run: Run, settings: Settings, device: str, folder: Path | None = None) -> Record:
    """Train and measure. A search keeps its trials under ``folder``, so that it can resume."""
    where, rating = choose_device(device), run.density is not None
    protocol = Protocol(density=run.density, labels=run.labels)
    task = Task.of(run.model, model_class(run.model), dataset(run.data), protocol, run.seed)
    if run.study == "search":
        results = _search(run, task, settings, where, folder)
    else:
        results = rounded((_rating if rating else _ranking)(run, task, settings, where))
    return {
        "settings": asdict(settings),
        "revision": model_class(run.model).revision,
        "fingerprint": fingerprint(run.data, rating),
        **results,
        "versions": versions(),
        "hardware": hardware(where),
    }


def _search(
    run: Run, task: Task, start: Settings, device: torch.device, folder: Path | None
) -> Record:
    space, trials = full_search.space(task.kind, run.data), full_search.trials(run.data)
    plan = Plan(start, space, trials, run.seed, widen=True)
    out = folder / run.data / "trials" if folder else None
    search = run_search(task, plan, {}, jobs=1, out=out, device=str(device), progress=False)
    return {
        "plan": grids.plan(run),
        **search.summary(),
        "epochs": int(search.table["epochs"].sum()),
        "train_seconds": rounded(search.seconds),
    }


def _kept(report: Report | RatingReport) -> dict[str, Any]:
    """What validation chose."""
    settings = asdict(report.model.network.settings)
    kept = {name: settings[name] for name in ("epochs", "blend") if name in settings}
    return kept | ({"epochs": report.epochs} if settings.get("keep") == "last" else {})


def _progress(report: Report | RatingReport) -> Record:
    return {
        "epochs": report.epochs,
        "train_seconds": report.train_seconds,
        "curve": report.history.drop(columns=["epoch", "seconds"]).to_dict("list"),
    }


def _rating(run: Run, task: Task, settings: Settings, device: torch.device) -> Record:
    watch = None
    if (run.study, run.model) == ("figure", "recf") and not run.changes:
        test = task.split().test  # Figures 4 and 5 follow the test errors

        def watch(network: Any) -> dict[str, float]:
            return {f"test/{name}": value for name, value in errors(network, test).items()}

    report = task.evaluate(settings, device, watch=watch)
    train, split = report.split.train, report.split
    sets = {"ratings": train.ratings, "labels": train.labels, "validation": split.validation}
    return {
        "counts": {name: len(pairs) for name, pairs in (sets | {"test": split.test}).items()},
        "kept": _kept(report),
        "validation": report.validation,
        "metrics": report.test,
        "per_group": per_group(report.contributions()),
        **_progress(report),
    }


def _ranking(run: Run, task: Task, settings: Settings, device: torch.device) -> Record:
    split = task.split()
    watch = _test_watcher(split) if run.study == "diagnostic" else None
    stoppers = task.stoppers(settings, split.validation)
    if by_popular := run.searched and isinstance(settings, Training):
        stoppers.append(EarlyStopping(_popular_validator(split.validation), settings.patience))
    model, history, seconds = task.train(settings, split.train, device, stoppers, watch=watch)
    report = Report(model, split, history, seconds)
    record = {"counts": task.data.likes.stats(), **_chosen(report), **_progress(report)}
    if run.study == "trial":  # tuning never meets the test split, nor needs more than the loss
        return record | {"curve": {key: record["curve"].get(key, []) for key in ["loss"]}}
    record |= _tested(report, per_user=run.study == "table")
    if run.study == "table":
        record |= _details(run, report)
    if by_popular:
        stoppers[1].restore(model.network)
        other = Report(model, split, history, seconds)
        record["by_popular"] = _chosen(other, "sampled_popular") | _tested(other, per_user=True)
    return record


def _popular_validator(validation: HeldOut) -> Validator:
    """Judges against negatives drawn by popularity, and adds only its score to the history."""
    validate = ranking_validator(validation, f"sampled_popular {CRITERION}")

    def by_popular(network: Model) -> tuple[float, Settings, dict[str, float]]:
        score, settings, _ = validate(network)
        return score, settings, {f"sampled_popular/{CRITERION}": score}

    return by_popular


def _chosen(report: Report, protocol: str = "sampled") -> Record:
    validation = measure(report.model.network, report.split.validation, protocol)
    return {"kept": _kept(report), "validation": validation.mean().to_dict()}


def _tested(report: Report, *, per_user: bool) -> Record:
    record: Record = {"metrics": {name: getattr(report, name) for name in PROTOCOLS}}
    if per_user:
        record["per_user"] = {name: pack(report.per_user[name, CRITERION]) for name in PROTOCOLS}
    return record


def _details(run: Run, report: Report) -> Record:
    per_user, seen = report.per_user, report.seen
    details: Record = {
        "share_unseen": float(1 - seen.mean()),
        **{
            name: {protocol: part[protocol].mean().to_dict() for protocol in PROTOCOLS}
            for name, part in [("seen", per_user[seen]), ("unseen", per_user[~seen])]
            if len(part)
        },
    }
    if run.model == "duple":
        details["validation_by_blend"] = _by_blend(report)
    if run.model in ("duple", "duple-covariance") and len(report.split.train.attributes.names) > 2:
        details["explanations"] = describe(report)
    return details


def _by_option(network: Model, held: HeldOut, protocol: str = "sampled") -> pd.DataFrame:
    """The mean metrics, a row for each λ."""
    options, table = by_option(network, held, protocol)
    return table.set_axis(pd.Index([asdict(option)["blend"] for option in options], name="blend"))


def _by_blend(report: Report) -> dict[str, list[float]]:
    network, held = report.model.network, report.split.validation
    network.settings, kept = network.settings.change(blend=None), network.settings
    table = _by_option(network, held)
    network.settings = kept
    return table.reset_index().to_dict("list")


def _test_watcher(split: Split) -> Watcher:
    """Test figures after each epoch, named "candidates/where λ was chosen/metric"."""
    held, test = split.validation, split.test

    sets = [(held, "sampled"), (test, "sampled"), (test, "sampled_popular")]

    def watch(network: Model) -> dict[str, float]:
        validation, *tests = (_by_option(network, *each) for each in sets)
        return {
            f"{protocol}/{place}/{metric}": float(value)
            for protocol, table in zip(["sampled", "sampled_popular"], tests, strict=True)
            for place, judge in [("validation", validation), ("test", table)]
            for metric, value in table.loc[judge[CRITERION].idxmax()].items()
        }

    return watch
