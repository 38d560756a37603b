"""Measure duple-plus beside implicit, LightFM and two forms of EASE, resuming from its records."""

import argparse
import json
import time
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from importlib.metadata import distributions
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np
import torch
from scipy import sparse

import duple_lite as dl
from benchmarks import record
from benchmarks.peers_models import ABLATION, NEW_ITEMS, RANKING, Contender, Stages, Task, columns
from benchmarks.timing import threads
from duple_lite.data.dataset import Likes
from duple_lite.data.split import Split, leave_one_out
from duple_lite.devices import CPU, choose_device, hardware
from duple_lite.evaluation.ranking import full_ranking
from duple_lite.experiments.peers import RENAMED
from duple_lite.experiments.records import Record, pack, rounded, versions
from duple_lite.files import write_atomically

DATA = ["ml-small", "amazon-men-5core", "amazon-women-5core", "amazon-phones-5core", "ml-1m"]
STUDIES = {"ranking": RANKING, "new-items": NEW_ITEMS, "ablation": ABLATION}
SPLITS = 5
SEEDS = {"ranking": range(10, 15), "new-items": range(15, 20), "ablation": range(10, 15)}
"""None of a study's splits was looked at while what it tests was designed. The first one tunes."""
LARGE = 200_000
"""With more likes than this, a contender's epochs are capped."""
PATIENCE = 3
ALWAYS_ALLOWED = 27
"""A later split trains for at most this many epochs, or as many as the first chose."""
NEW_SHARE = 0.2
LIBRARIES = ("gensim", "implicit", "lightfm-next", "rectools")
IMPORTS = {
    "duple-plus": ["gensim.models.phrases", "sklearn.feature_extraction.text"],
    "implicit": ["implicit.cpu.als", "implicit.cpu.bpr"],
    "LightFM": ["lightfm"],
    "SASRec": ["rectools", "benchmarks.sasrec"],
}


def import_libraries(model: str) -> None:
    """Import now what a contender needs, so that its time does not include that."""
    for module in next((x for start, x in IMPORTS.items() if model.startswith(start)), []):
        if not find_spec(module.partition(".")[0]):
            raise dl.InputError(f"{model} is missing. CONTRIBUTING.md says how to install it.")
        import_module(module)


def provenance(device: torch.device) -> Record:
    """The hardware and the libraries of a run."""
    found = {dist.name.lower(): dist for dist in distributions()}
    peers = {name: found[name].version for name in LIBRARIES if name in found}
    return {"hardware": hardware(device), "versions": versions() | peers}


def hold_out_likes(likes: Likes, seed: int) -> tuple[Task, Split]:
    """The book's usual split."""
    split = leave_one_out(likes, seed)
    return Task.whole(split.train, seed), split


def hold_out_items(likes: Likes, seed: int) -> tuple[Task, Split]:
    """Hide some items with all their likes. They are ranked among themselves.

    One of a user's hidden likes is the test, and another chooses settings and epochs.
    """
    likes = replace(likes, times=None)
    is_new = np.random.default_rng(seed).random(len(likes.items)) < NEW_SHARE
    old, new = np.flatnonzero(~is_new), np.flatnonzero(is_new)
    kept, hidden = _only(likes.matrix, ~is_new), columns(likes, new)
    has_history = kept.sum(axis=1)[:, None] > 0
    split = leave_one_out(replace(hidden, matrix=_only(hidden.matrix, has_history)), seed)
    return Task(replace(likes, matrix=kept, rated=kept), old, new, seed), split


def follow(stages: Stages, split: Split, most_epochs: float, *, tuning: bool) -> Record:
    """Train until validation stops improving, and report the stage that it liked best.

    Seconds are the process's own, and leave out the measuring. The test never guides anything.
    """
    curve: list[Record] = []
    tests, seconds, start = [], 0.0, time.process_time()
    for epochs, model in stages:
        seconds += time.process_time() - start
        tests.append(full_ranking(model, split.test).metrics["ndcg@10"])
        stage = {"epochs": epochs, "seconds": seconds, "test": float(tests[-1].mean())}
        if epochs or tuning:  # otherwise there is nothing to choose
            stage["validation"] = stage["test"]
            if split.validation is not split.test:
                figures = full_ranking(model, split.validation).metrics["ndcg@10"]
                stage["validation"] = float(figures.mean())
        curve.append(stage)
        best = int(np.argmax([stage.get("validation", 0) for stage in curve]))
        if len(curve) - best > PATIENCE or epochs >= most_epochs:
            break
        start = time.process_time()
    return rounded({**curve[best], "curve": curve}) | {"per_user": pack(tests[best])}


def contest(contender: Contender, task: Task, split: Split, first: Record | None = None) -> Record:
    """The run of the settings that do best on validation, or of those that did on the ``first``."""
    grid = [first["settings"]] if first else contender.grid
    most = max(first["epochs"], ALWAYS_ALLOWED) if first else np.inf
    if task.likes.matrix.nnz > LARGE:
        most = min(most, contender.epochs_on_large_data)
    runs: list[Record] = [
        {"settings": s} | follow(contender.stages(task, **s), split, most, tuning=len(grid) > 1)
        for s in grid
    ]
    if len(runs) == 1:
        return runs[0]
    tried = [{key: run[key] for key in ("settings", "validation")} for run in runs]
    return max(runs, key=lambda run: run["validation"]) | {"tried": tried}


def run(
    study: str, name: str, likes: Likes, seed: int, folder: Path, device: torch.device = CPU
) -> None:
    """Add what is missing to the record of one study, data set and split."""
    path, first = (folder / name / f"{study}-{n}.json" for n in (seed, SEEDS[study][0]))
    task, split = (hold_out_items if study == "new-items" else hold_out_likes)(likes, seed)
    models = _models(path)
    about = {
        "study": study,
        "data": name,
        "seed": seed,
        "fingerprint": likes.fingerprint(),
        "seen": pack(task.likes.matrix.sum(axis=0)[task.asked][split.test.items] > 0),
    }
    for model, contender in STUDIES[study].items():
        if model not in models:
            import_libraries(model)
            tuned = None if path == first else _models(first)[model]
            models[model] = contest(contender, replace(task, device=device), split, tuned)
            models[model] |= provenance(device)
            write_atomically(path, f"{json.dumps(about | {'models': models})}\n".encode())
        figures = "NDCG@10 {test:.4f} in {seconds:.1f} s".format(**models[model])
        print(f"{study:10}{name:20}{seed:<4}{model:27}{figures}", flush=True)


def main(arguments: Sequence[str] | None = None) -> None:
    """Parse the options, and run each study on one thread."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    add = parser.add_argument
    add("--study", nargs="+", choices=list(STUDIES), default=list(STUDIES))
    add("--data", nargs="+", default=DATA, metavar="NAME", help="named data sets (default: five)")
    add("--splits", type=int, choices=range(1, SPLITS + 1), default=SPLITS)
    add("--out", type=Path, default=record.FOLDER / "peers", metavar="DIR", help="of the records")
    add("--device", default="cpu", help="for this library's models; times need the CPU (default)")
    options = parser.parse_args(arguments)
    try:
        device = choose_device(options.device)
        likes = {name: dl.load(name).likes for name in options.data}
        with threads(1):
            for study, split, name in product(options.study, range(options.splits), likes):
                run(study, name, likes[name], SEEDS[study][split], options.out, device)
    except dl.InputError as error:
        parser.error(str(error))


def _models(path: Path) -> dict[str, Record]:
    """The runs in a record. An older record names its hardware once, for them all."""
    content = json.loads(path.read_bytes()) if path.exists() else {"models": {}}
    shared = {key: content[key] for key in ("hardware", "versions") if key in content}
    return {RENAMED.get(name, name): shared | run for name, run in content["models"].items()}


def _only(matrix: sparse.csr_array, keep: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array(matrix.multiply(keep)) > 0


if __name__ == "__main__":
    main()
