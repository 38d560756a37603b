"""Carrying out one run, and what its record holds."""

import threading
from dataclasses import asdict
from functools import cache
from typing import Any

import pandas as pd

import duple_lite as dl
from duple_lite.data.dataset import Dataset
from duple_lite.data.rating_split import split_ratings
from duple_lite.data.split import HeldOut, Split, leave_one_out
from duple_lite.devices import choose_device, hardware
from duple_lite.evaluation.ranking import PROTOCOLS, by_option, measure
from duple_lite.evaluation.rating import errors
from duple_lite.evaluation.reports import RatingReport, Report
from duple_lite.experiments.explanations import describe
from duple_lite.experiments.records import CRITERION, Record, Run, pack, rounded, versions
from duple_lite.models import model_class
from duple_lite.models.base import Model
from duple_lite.settings import Settings
from duple_lite.training.stopping import Watcher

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


def perform(run: Run, settings: Settings, device: str) -> Record:
    """Train and measure."""
    where, data, rating = choose_device(device), dataset(run.data), run.density is not None
    options = {"seed": run.seed, "device": device, "progress": False, **asdict(settings)}
    results = (_rating if rating else _ranking)(run, data, options)
    return {
        "settings": asdict(settings),
        "revision": model_class(run.model).revision,
        "fingerprint": fingerprint(run.data, rating),
        **rounded(results),
        "versions": versions(),
        "hardware": hardware(where),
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


def _rating(run: Run, data: Dataset, options: dict[str, Any]) -> Record:
    watch = None
    if run.model == "recf" and not run.changes:  # Figures 4 and 5 follow the test errors
        test = split_ratings(data, run.seed, run.density).test

        def watch(network: Any) -> dict[str, float]:
            return {f"test/{name}": value for name, value in errors(network, test).items()}

    report = dl.evaluate(run.model, data, density=run.density, watch=watch, **options)
    assert isinstance(report, RatingReport)
    train, split = report.split.train, report.split
    sets = {"ratings": train.ratings, "labels": train.labels, "validation": split.validation}
    return {
        "counts": {name: len(pairs) for name, pairs in (sets | {"test": split.test}).items()},
        "kept": _kept(report),
        "validation": report.validation,
        "metrics": report.test,
        **_progress(report),
    }


def _ranking(run: Run, data: Dataset, options: dict[str, Any]) -> Record:
    watch = None
    if run.study == "diagnostic":
        watch = _test_watcher(leave_one_out(data.likes, run.seed))
    report = dl.evaluate(run.model, data, watch=watch, **options)
    assert isinstance(report, Report)
    network = report.model.network
    record = {
        "counts": data.likes.stats(),
        "kept": _kept(report),
        "validation": measure(network, report.split.validation).mean().to_dict(),
        **_progress(report),
    }
    if run.study == "trial":  # tuning never meets the test split, nor needs more than the loss
        return record | {"curve": {key: record["curve"].get(key, []) for key in ["loss"]}}
    record |= {"metrics": {name: getattr(report, name) for name in PROTOCOLS}}
    if run.study == "table":
        record |= _details(run, report)
    return record


def _details(run: Run, report: Report) -> Record:
    per_user, seen = report.per_user, report.seen
    details: Record = {
        "per_user": {name: pack(per_user[name, CRITERION]) for name in PROTOCOLS},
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
