"""``duple-plus`` in use: on MovieLens 1M, and on synthetic logs of awkward shapes."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import torch

import duple_lite as dl
from benchmarks.shapes import Shape
from benchmarks.timing import RSS_UNIT, Figures, in_fresh_process, peak_bytes
from duple_lite.data import named
from duple_lite.data.dataset import Dataset
from duple_lite.recommender import Recommender

DATA = "ml-1m"
SHAPES = (
    Shape("small", 600, 1_000, 30_000, 300),
    Shape("ten times that", 6_000, 10_000, 300_000, 300),
    Shape("many items", 300, 200_000, 400_000, 3_000),
    Shape("many users", 200_000, 300, 1_000_000, 100),
)
ASKED_ALONE = 30


def measure(device: torch.device) -> Figures:
    """The commands from start to exit, and then one user at a time from a loaded model."""
    if not named.is_available(DATA):
        return {"not run": f"{DATA} is not in the data folder"}
    with TemporaryDirectory() as folder:
        command, on = ("-m", "duple_lite"), ("--device", str(device))
        everyone = (*command, "recommend", folder, "--all", "--csv", *on)
        commands = {
            "import the library": _cost("-c", "import duple_lite.api"),
            "fit": _cost(*command, "fit", DATA, "--out", folder, *on),
            "recommend --all": _cost(*everyone),
            "recommend --all --no-reasons": _cost(*everyone, "--no-reasons"),
            "recommend --all -k 100": _cost(*everyone, "-k", "100"),
        }
        model = dl.load_model(folder, device=str(device))
    return {"data": DATA, "commands": commands, "milliseconds for one user": _alone(model)}


def shapes(device: torch.device) -> Figures:
    """Each shape in a process of its own."""
    return {shape.name: in_fresh_process(_shape, shape, device) for shape in SHAPES}


def _shape(shape: Shape, device: torch.device) -> Figures:
    ratings, items = shape.frames()
    times = np.random.default_rng(0).random(len(ratings))
    data = Dataset.from_frames(ratings.assign(time=times), items.rename(columns={"title": "text"}))
    users = data.likes.users
    model, fitting = _cpu(lambda: dl.fit("duple-plus", data, device=str(device), progress=False))
    serving = _cpu(lambda: sum(map(len, model.stream(users))))[1]
    return {
        **data.likes.stats(),
        "seconds to fit": fitting,
        "seconds to serve them": serving,
        "milliseconds for one user": _alone(model),
        "peak gigabytes": peak_bytes(device) / 1e9,
    }


def _alone(model: Recommender) -> Figures:
    """The median time of a call for one user."""
    users = np.random.default_rng(0).choice(model.likes.users, ASKED_ALONE).tolist()
    return {
        name: 1000 * median(_cpu(model.recommend, user, reasons=on)[1] for user in users)
        for name, on in {"with reasons": True, "without": False}.items()
    }


def _cpu[T](work: Callable[..., T], *arguments: object, **keywords: object) -> tuple[T, float]:
    start = time.process_time()
    return work(*arguments, **keywords), time.process_time() - start


def _cost(*arguments: str) -> Figures:
    """The CPU seconds and the peak memory of one run of Python."""
    # A child's peak starts from its parent's size, so a small process is put between them.
    measuring = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
        "print(*resource.getrusage(resource.RUSAGE_CHILDREN)[:3])"
    )
    command = [sys.executable, "-c", measuring, sys.executable, *arguments]
    environment = os.environ | {"OMP_NUM_THREADS": str(torch.get_num_threads())}
    user, system, peak = map(float, subprocess.check_output(command, env=environment).split())
    return {"CPU seconds": user + system, "peak gigabytes": peak * RSS_UNIT / 1e9}
