"""Roughly how long some runs will take, going by the records that ship with the library."""

from collections import defaultdict
from statistics import median

from duple_lite.experiments import full_search, grids
from duple_lite.experiments.records import Record, Run
from duple_lite.experiments.results import Results
from duple_lite.files import shipped
from duple_lite.models import model_class


def estimate(runs: list[Run], likes: dict[str, int], known: list[Record] | None = None) -> float:
    """The seconds of training that ``runs`` need on one core, if they go as the ``known`` did.

    Each run is matched with the most similar records. Where those are of other data, their time is
    scaled by the data sets' numbers of ``likes``.
    """
    similar = defaultdict(list)
    for record in Results(shipped("results")).of("all") if known is None else known:
        likes = {record["data"]: record["counts"].get("interactions", 0)} | likes
        for key in _keys(*(record.get(part) for part in _PARTS)):
            similar[key].append(record)
    total = 0.0
    for run in runs:
        keys = _keys(*(getattr(run, part) for part in _PARTS))
        found = next((similar[key] for key in keys if similar[key]), [])
        total += median([_seconds(run, record, likes) for record in found] or [0])
    return total


def in_words(seconds: float) -> str:
    """A time with two significant digits, in the unit that suits it."""
    units = [("days", 86_400, 3), ("hours", 3600, 2), ("minutes", 60, 2), ("seconds", 1, 0)]
    unit, length, _ = next(each for each in units if seconds >= each[1] * each[2])
    return f"{float(f'{seconds / length:.2g}'):,g} {unit}"


_PARTS = ("model", "data", "study", "recipe", "density")


def _keys(*parts: object) -> list[tuple[object, ...]]:
    """Descriptions of a run, from the most exact to its kind of task alone."""
    task = model_class(str(parts[0])).task
    return [*(parts[:length] for length in range(len(parts), 0, -1)), (task, parts[1]), (task,)]


def _seconds(run: Run, like: Record, likes: dict[str, int]) -> float:
    """What ``run`` would take, if its epochs cost what they did in the record ``like``."""
    sizes = likes.get(run.data), likes.get(like["data"])
    seconds = like["train_seconds"] * (sizes[0] / sizes[1] if sizes[0] and sizes[1] else 1)
    if run.searched and not like.get("searched") and "patience" in like["settings"]:
        seconds *= 1 + grids.limits(run).get("patience", 0) / like["epochs"]
    return seconds * (full_search.trials(run.data) if run.study == "search" else 1)
