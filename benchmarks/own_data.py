"""Reading a large ratings file beside ``pandas.read_csv``, and recommending to every user."""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import torch

import duple_lite as dl
from benchmarks.timing import Figures, in_fresh_process, peak_bytes
from duple_lite.data import named

ROWS = 10_000_000
REPEATS = 3
DATA = "ml-1m"


def _write(path: Path, order: str) -> None:
    """Made-up ratings of about ML-10M's shape. Shuffled, a few pairs occur twice."""
    import pyarrow as pa
    from pyarrow import csv

    random, keys = np.random.default_rng(0), ["userId", "movieId"]
    table = pd.DataFrame(
        {
            "userId": random.integers(1, ROWS // 143, ROWS),
            "movieId": random.integers(1, 10_678, ROWS),
            "rating": random.integers(1, 11, ROWS) / 2,
            "timestamp": random.integers(8 * 10**8, 12 * 10**8, ROWS),
        }
    )
    if order == "sorted":
        table = table.sort_values(keys)
        table["movieId"] += table.groupby("userId").cumcount()  # so that no pair is repeated
    options = csv.WriteOptions(quoting_header="none")
    csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path, options)


def _ours(path: Path) -> None:
    dl.load(path, quiet=True).likes.stats()


def _cpu_seconds(path: Path) -> list[float]:
    """The least of a few readings by each, in turns. Both readers use one thread."""
    rounds = []
    for _ in range(REPEATS):
        start = time.process_time()
        _ours(path)
        middle = time.process_time()
        pd.read_csv(path)
        rounds.append((middle - start, time.process_time() - middle))
    return np.min(rounds, axis=0).tolist()


def _peak(path: Path) -> int:
    _ours(path)
    return peak_bytes(torch.device("cpu"))


def reading(device: torch.device) -> Figures:
    """From a file to the matrix of likes, for sorted rows as MovieLens has, and shuffled ones."""
    figures: Figures = {"rows": ROWS}
    with TemporaryDirectory() as folder:
        path = Path(folder, "ratings.csv")
        for order in ("sorted", "shuffled"):
            in_fresh_process(_write, path, order)
            ours, theirs = in_fresh_process(_cpu_seconds, path)
            figures[order] = {
                "CPU seconds": ours,
                "CPU seconds of pandas.read_csv": theirs,
                "times pandas.read_csv": ours / theirs,
                "peak GB": in_fresh_process(_peak, path) / 1e9,
            }
    return figures


def recommending(device: torch.device) -> Figures:
    """The whole of ``duple-lite recommend --all --csv``: start-up, scores, reasons and output."""
    if not named.is_available(DATA):
        return {"not run": f"{DATA} is not in the data folder"}
    with TemporaryDirectory() as folder:
        dl.fit("duple", DATA, epochs=1, device=str(device), progress=False).save(folder)
        command = [sys.executable, "-m", "duple_lite", "recommend", folder, "--all", "--csv"]
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        done = subprocess.run([*command, "--device", str(device)], capture_output=True, check=True)
        seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return {
        "data": DATA,
        "recommendations": done.stdout.count(b"\n") - 1,
        "seconds": seconds,
        "CPU seconds": after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
    }
