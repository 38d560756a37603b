"""The ``duple-lite`` command from start to exit, imports included."""

import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from benchmarks.shapes import ML_SMALL, small
from benchmarks.timing import Figures, side_by_side, timed
from duple_lite.data import named

COMMAND = ("-m", "duple_lite")


def start_up(device: torch.device) -> Figures:
    """The two commands that must answer at once, beside Python doing nothing and loading torch."""
    runs = {
        "python alone": ("-c", "pass"),
        "import torch": ("-c", "import torch"),
        "--help": (*COMMAND, "--help"),
        "datasets": (*COMMAND, "datasets"),
    }
    times = side_by_side(*(partial(_python, *arguments) for arguments in runs.values()))
    seconds = dict(zip(runs, times, strict=True))
    return {
        "seconds": seconds,
        "times the time of importing torch": {
            name: seconds[name] / seconds["import torch"] for name in ("--help", "datasets")
        },
        "imports torch": {name: _imports_torch(*arguments) for name, arguments in runs.items()},
    }


def commands(device: torch.device) -> Figures:
    """One run of each, with DUPLE trained for one epoch."""
    on, user = ("--device", str(device)), small().likes.users[0]
    training = ("ml-small", "--model", "duple", "--epochs", "1", *on)
    with TemporaryDirectory() as folder:
        model, environment = str(Path(folder, "model")), _with_ml_small(Path(folder))
        runs = {
            "stats": ("stats", "ml-small"),
            "evaluate, one epoch": ("evaluate", *training),
            "fit, one epoch": ("fit", *training, "--out", model),
            "recommend --user": ("recommend", model, "--user", user, *on),
            "recommend --all --csv": ("recommend", model, "--all", "--csv", *on),
        }
        seconds = {
            name: timed(partial(_python, *COMMAND, *arguments, **environment))[1]
            for name, arguments in runs.items()
        }
    return {"data": small().name, "seconds": seconds}


def _python(*arguments: str, **environment: str) -> str:
    """Run Python with this process's number of threads, and return its standard error."""
    environment = {**os.environ, "OMP_NUM_THREADS": str(torch.get_num_threads()), **environment}
    done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True)
    if done.returncode:
        raise RuntimeError(f"{' '.join(arguments)} failed:\n{done.stderr.decode()}")
    return done.stderr.decode()


def _imports_torch(*arguments: str) -> bool:
    return bool(re.search(r"\| +torch$", _python("-X", "importtime", *arguments), re.MULTILINE))


def _with_ml_small(folder: Path) -> dict[str, str]:
    """The environment in which ``ml-small`` loads: if need be, as synthetic files in ``folder``."""
    if named.is_available("ml-small"):
        return {}
    ratings, items = ML_SMALL.frames()
    ratings = ratings.set_axis(["userId", "movieId", "rating"], axis=1).assign(timestamp=0)
    items = items.rename(columns={"item": "movieId"}).assign(genres="(no genres listed)")
    tables = [ratings, items, items[:1].assign(tag="synthetic")]
    for file, table in zip(named.DATASETS["ml-small"].files, tables, strict=True):
        (folder / file.name).parent.mkdir(exist_ok=True)
        table.to_csv(folder / file.name, index=False)
    return {"DUPLE_LITE_DATA": str(folder)}
