"""Tuning a model: running the trials of a search, keeping them, and reporting on them."""

import hashlib
import json
import math
import sys
import time
from dataclasses import asdict, dataclass, replace
from inspect import isfunction, unwrap
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Parallel, delayed
from tqdm import tqdm

from duple_lite import api
from duple_lite.data.reading import own
from duple_lite.devices import choose_device, worker_device
from duple_lite.errors import InputError, TrainingError
from duple_lite.evaluation.protocol import Protocol
from duple_lite.evaluation.tasks import Task
from duple_lite.files import read_versioned, write_atomically
from duple_lite.models import resolve
from duple_lite.settings import SearchSpace, Settings, checked_number
from duple_lite.training.tuning import Plan, Trial

FORMAT, VERSION = "duple-lite trial", 1


@dataclass(frozen=True, eq=False, repr=False)
class Search:
    """What ``tune`` returns. Every figure in it is from the validation set."""

    name: str
    criterion: str
    """The figure by which trials were judged."""
    best: dict[str, Any]
    """The best trial's settings and the fixed ones, as keywords for ``evaluate`` or ``fit``."""
    table: pd.DataFrame
    """A row for each trial, the best first: its settings, its figure, its ``epochs`` and ``end``.

    A trial has ``finished``, was ``dropped`` as hopeless, was ``capped`` by the setting ``epochs``,
    or ``failed`` because its loss stopped being a number.
    """
    edges: dict[str, str]
    """The settings whose best value is at the ``low`` or ``high`` edge of the search."""
    seconds: float
    """The time that the trials took, validation included."""

    def warnings(self) -> list[str]:
        """Why a longer or a wider search might do better."""
        found = [
            f"{self.name}: the best {name}, {self.best[name]}, is at the {side} edge of the search."
            for name, side in self.edges.items()
        ]
        if self.table["end"].iloc[0] == "capped":
            found.append(f"{self.name}: the best trial ran out of epochs. Allow more.")
        return found

    def summary(self) -> dict[str, Any]:
        """The search, as ``duple-lite tune --json`` prints it."""
        trials = json.loads(self.table.reset_index().to_json(orient="records"))
        return {
            "best": self.best,
            "criterion": self.criterion,
            "edges": self.edges,
            "trials": trials,
        }

    def __repr__(self) -> str:
        best = ", ".join(f"{name}={value!r}" for name, value in self.best.items())
        table = self.table.to_string(float_format="{:.4g}".format)
        return "\n".join([table, f"Best for {self.name}, on validation: {best}", *self.warnings()])


def tune(
    model: api.Kind,
    data: api.Data,
    *,
    items: own.Source | None = None,
    validation: own.Source | None = None,
    test: own.Source | None = None,
    trials: int = 20,
    space: SearchSpace | None = None,
    widen: bool = False,
    seed: int = 0,
    jobs: int = 1,
    out: str | Path | None = None,
    device: str = "auto",
    progress: bool = True,
    **settings: Any,
) -> Search:
    """Search a model's settings, and judge each trial on the validation set alone.

    The model's own ``space`` is searched, with any changes that ``space`` makes to it. A setting
    that is given as a keyword stays fixed. With ``widen``, a range grows when the best value is at
    its edge, which may add trials. ``jobs`` trials run at once, with the same results as in turn.
    Each is kept in the folder ``out``, if one is named, so that a search can resume or be made
    longer.

    The other arguments mean what they do in ``evaluate``.
    """
    (name, kind), (protocol, fixed) = resolve(model), Protocol.among(settings)
    start, _ = api.settings_of(name, kind, fixed), choose_device(device)
    trials, jobs = (
        checked_number(*each, 1, whole=True) for each in [("trials", trials), ("jobs", jobs)]
    )
    if both := fixed.keys() & (space or {}).keys():
        raise InputError(f"{min(both)} is both fixed and in the space. Give it only one way.")
    space = {
        key: values for key, values in (kind.space | (space or {})).items() if key not in fixed
    }
    if not space:
        raise InputError(
            f"{name} has no setting left to search. Give a space, such as "
            'space={"ridge": dl.Range(1.0, 1000.0)}.'
        )
    plan = Plan(start, space, trials, api.checked_seed(seed), widen)
    task = Task.of(
        name, kind, api.load(data, items, validation=validation, test=test), protocol, seed
    )
    search = run_search(task, plan, fixed, jobs=jobs, out=out, device=device, progress=progress)
    for warning in search.warnings() if progress else []:
        print(warning, file=sys.stderr)
    return search


def run_search(
    task: Task,
    plan: Plan,
    fixed: dict[str, Any],
    *,
    jobs: int,
    out: str | Path | None,
    device: str,
    progress: bool,
) -> Search:
    """Run the trials of ``plan`` that ``out`` does not hold already."""
    shelf, about = _Shelf(task, plan.start, out), f"Tuning {task.name}"
    with tqdm(desc=about, total=plan.trials, unit="trial", disable=not progress) as bar:
        while (state := plan.follow(shelf.find)).waiting:
            bar.total = max(plan.trials, len(state.done) + len(state.waiting))
            bar.update(len(state.done) - bar.n)
            work = (delayed(run_trial)(task, plan.start, trial, device) for trial in state.waiting)
            for trial in Parallel(jobs, return_as="generator_unordered")(work):
                shelf.keep(trial)
                top = max(each.score for each in [*state.done, trial])
                bar.set_postfix({"best": f"{task.sign * top:.4f}"}, refresh=False)
                bar.update()
        bar.update(len(state.done) - bar.n)
    if state.best.score == -math.inf:
        raise TrainingError(f"Every trial of {task.name} failed. Search lower learning rates.")
    rows = [
        trial.changes
        | {task.criterion: task.sign * trial.score if trial.score > -math.inf else math.nan}
        | {"epochs": len(trial.scores), "end": _end(trial, plan.start)}
        for trial in state.done
    ]
    order = sorted(range(len(rows)), key=lambda number: -state.done[number].score)
    table = pd.DataFrame(rows).rename_axis("trial").iloc[order]
    best, seconds = fixed | state.best.changes, sum(trial.seconds for trial in state.done)
    return Search(task.name, task.criterion, best, table, plan.edges(state), seconds)


def run_trial(task: Task, start: Settings, trial: Trial, device: str) -> Trial:
    """The trial, with its scores."""
    settings, began = start.change(**trial.changes), time.perf_counter()
    try:
        scores, score, _ = task.validate(settings, worker_device(device), trial.is_hopeless)
    except TrainingError:
        return trial
    seconds = time.perf_counter() - began
    return replace(trial, scores=list(map(float, scores)), score=float(score), seconds=seconds)


def _end(trial: Trial, start: Settings) -> str:
    if trial.score == -math.inf:
        return "failed"
    settings = asdict(start) | trial.changes
    if "patience" not in settings:
        return "finished"
    if len(trial.scores) - 1 - list(trial.scores).index(max(trial.scores)) >= settings["patience"]:
        return "finished"
    return "capped" if len(trial.scores) == settings["epochs"] else "dropped"


class _Shelf:
    """The trials that have run. On disk, each is named after everything that it depends on."""

    def __init__(self, task: Task, start: Settings, out: str | Path | None) -> None:
        self.folder = None if out is None else Path(out).expanduser()
        self.start, self.kept = start, dict[str, dict[str, Any]]()
        self.context = [task.name, task.criterion, task.seed]
        if self.folder:
            self.context += [task.kind.revision, _own_code(task.kind), task.split().fingerprint()]

    def find(self, trial: Trial) -> Trial | None:
        name = self._name(trial)
        if name not in self.kept and self.folder and (path := self.folder / name).exists():
            self.kept[name] = read_versioned(path, FORMAT, VERSION, "Delete it to run it again.")
        if (found := self.kept.get(name)) is None:
            return None
        score = -math.inf if found.get("score") is None else found["score"]
        scores, seconds = found.get("scores", []), found.get("seconds", 0.0)
        return replace(trial, scores=scores, score=score, seconds=seconds)

    def keep(self, trial: Trial) -> None:
        score = trial.score if trial.score > -math.inf else None
        record = {"format": FORMAT, "version": VERSION, "model": self.context[0]}
        record |= {"changes": trial.changes, "scores": trial.scores, "score": score}
        record |= {"seconds": round(trial.seconds, 2)}
        self.kept[name := self._name(trial)] = record
        if self.folder:
            write_atomically(self.folder / name, json.dumps(record, default=repr).encode())

    def _name(self, trial: Trial) -> str:
        key = [self.context, asdict(self.start.change(**trial.changes)), list(trial.leader)]
        digest = hashlib.sha256(json.dumps(key, default=repr).encode()).hexdigest()
        return f"trial-{digest[:16]}.json"


def _own_code(kind: type) -> list[Any]:
    """What the methods of a reader's own class do, so that an edit to one is a new model."""

    def content(code: Any) -> list[Any]:
        inner = [content(c) if hasattr(c, "co_code") else repr(c) for c in code.co_consts]
        return [code.co_code.hex(), code.co_names, inner]

    own_classes = [each for each in kind.__mro__ if each.__module__.split(".")[0] not in _OURS]
    members = [member for each in own_classes for member in vars(each).values()]
    return [content(unwrap(m).__code__) for m in members if callable(m) and isfunction(unwrap(m))]


_OURS = ("duple_lite", "torch", "builtins")
