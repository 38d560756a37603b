"""Measure how well each model recommends what comes next, resuming from the records.

In the study ``last`` it is each user's last like. In ``time`` it is the next tenth of the whole
log, at three moments. Settings and epochs are chosen on earlier likes, and then each model learns
afresh from everything before the test.
"""

import argparse
import json
import re
import time
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np

import duple_lite as dl
from benchmarks import record
from benchmarks.future_models import STUDIES, tuned
from benchmarks.peers import DATA, import_libraries, provenance
from benchmarks.peers_models import Contender, Task
from benchmarks.timing import threads
from duple_lite.data.dataset import Dataset, Likes
from duple_lite.data.split import HeldOut, leave_one_out, split_by_time, without_validation
from duple_lite.evaluation.ranking import full_ranking
from duple_lite.experiments.records import Record, pack, rounded
from duple_lite.files import write_atomically

SEED = 10
TUNING = (0.6, 0.7)
"""The part of the log on which settings are chosen."""
CUTS = ((0.7, 0.8), (0.8, 0.9), (0.9, 0.9))
"""Where training ends and where the test does. The last test runs to the end of the log."""

type Round = tuple[Likes, HeldOut]


def rounds(study: str, data: Dataset) -> Iterator[Round]:
    """What is learned from and what is then asked for: once to tune, and then for each test."""
    if study == "last":
        split = leave_one_out(data.likes, SEED, latest=True)
        yield split.train, split.validation
        yield without_validation(split, data).train, split.test
        return
    for first, second in (TUNING, *CUTS):
        split = split_by_time(data, SEED, (first, second))
        yield split.train, split.validation if first < second else split.test


def tested(contender: Contender, chosen: Record, data: Dataset, test: Round) -> Record:
    """One run with the ``chosen`` settings. A user who is not in this test has NaN."""
    (likes, held), start = test, time.process_time()
    stages = contender.stages(Task.whole(likes, SEED), **chosen["settings"])
    model = next(model for epochs, model in stages if epochs == chosen["epochs"])
    seconds, per_user = time.process_time() - start, np.full(len(data.users), np.nan)
    figures = full_ranking(model, held).metrics["ndcg@10"]
    per_user[data.users.get_indexer(likes.users[held.people])] = figures
    found = rounded({"seconds": seconds, "test": float(figures.mean())})
    return found | provenance(model.device) | {"per_user": pack(per_user)}


def run(study: str, data: Dataset, name: str, folder: Path, *, testing: bool = True) -> None:
    """Add what is missing to the record of one study, data set and model."""
    path = folder / data.name / study / f"{re.sub(r'\W+', '-', name.lower())}.json"
    about = {"study": study, "data": data.name, "model": name, "tests": []}
    done: Record = json.loads(path.read_bytes()) if path.exists() else about
    contender, (tuning, *tests) = STUDIES[study][name], rounds(study, data)
    import_libraries(name)
    if "chosen" not in done:
        done["chosen"] = tuned(name, contender, Task.whole(tuning[0], SEED), tuning[1])
        write_atomically(path, f"{json.dumps(done)}\n".encode())
    for test in tests[len(done["tests"]) :] if testing else []:
        done["tests"].append(tested(contender, done["chosen"], data, test))
        write_atomically(path, f"{json.dumps(done)}\n".encode())
    print(f"{study:6}{data.name:21}{name}", flush=True)


def main(arguments: Sequence[str] | None = None) -> None:
    """Parse the options, and run each study on one thread."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.future", description=__doc__)
    add, every = parser.add_argument, list(STUDIES["time"] | STUDIES["last"])
    add("--study", nargs="+", choices=list(STUDIES), default=list(STUDIES))
    add("--data", nargs="+", default=DATA, metavar="NAME", help="named data sets (default: five)")
    usual: Record = {"choices": every, "default": [name for name in every if name != "SASRec"]}
    add("--model", nargs="+", metavar="NAME", help="(default: all but SASRec)", **usual)
    add("--tune-only", action="store_true", help="choose the settings, and test another time")
    add("--out", type=Path, default=record.FOLDER / "future", metavar="DIR", help="of the records")
    options = parser.parse_args(arguments)
    try:
        with threads(1):
            for study, name, model in product(options.study, options.data, options.model):
                if model in STUDIES[study]:
                    run(study, dl.load(name), model, options.out, testing=not options.tune_only)
    except dl.InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
