"""A GPU beside two threads of the same machine's CPU.

``python -m benchmarks.gpu`` runs the ``gpu`` tests, then measures, and records both. It needs a
real card: nothing from the simulated one is ever recorded.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import torch

from benchmarks import record
from benchmarks.recf_sweep import solver_of, sweep_seconds
from benchmarks.shapes import ML_10M, described, small
from benchmarks.steps import stepping, trainer_of
from benchmarks.timing import Figures, seconds, threads
from duple_lite.data.dataset import Dataset
from duple_lite.data.rating_split import split_ratings
from duple_lite.devices import choose_device, hardware
from duple_lite.models.duple import Duple
from tools import simulated_gpu

CPU, CPU_THREADS = torch.device("cpu"), 2
STEPS = 90


def is_a_card(device: torch.device) -> bool:
    """Whether the device is a GPU, and not a simulated one."""
    return device.type == "cuda" and not hardware(device).startswith(simulated_gpu.NAME)


def measure(device: torch.device) -> Figures:
    """DUPLE's training at one batch size, and RECF's sweep."""
    if not is_a_card(device):
        return {"not run": "it needs a CUDA device"}
    with threads(CPU_THREADS):
        large = ML_10M.dataset()
        return {
            "processor": hardware(CPU),
            "duple, ml-small": duple(small(), device),
            "duple, ml-10m": duple(large, device),
            "recf, ml-10m": recf(large, device),
        }


def duple(data: Dataset, device: torch.device) -> Figures:
    """The same batches in each place."""
    on_card, on_cpu = (trainer_of(Duple, data.likes, where) for where in (device, CPU))
    batches = on_card.sampler.epoch()[:STEPS]
    triplets = batches[:, 0].numel()
    cuda = triplets / seconds(stepping(on_card, batches))
    cpu = triplets / seconds(stepping(on_cpu, batches.cpu()))
    return {
        "data": data.name,
        "batch size": batches.shape[2],
        "triplets a second": {"CUDA": cuda, "CPU": cpu},
        "times the CPU": cuda / cpu,
    }


def recf(data: Dataset, device: torch.device) -> Figures:
    """The same sweeps in each place, on the ratings and labels that a split leaves."""
    train = split_ratings(described(data)).train
    cuda, cpu = (sweep_seconds(solver_of(train, where)) for where in (device, CPU))
    return {
        "data": data.name,
        "ratings": len(train.ratings),
        "labels": len(train.labels),
        "seconds a sweep": {"CUDA": cuda, "CPU": cpu},
        "times the CPU": cpu / cuda,
    }


def run_tests(*selection: str) -> Figures:
    """Whether the selected tests passed on a real card, and how many had each outcome."""
    with TemporaryDirectory() as folder:
        report = Path(folder, "report.xml")
        command = [sys.executable, "-m", "pytest", "-q", "--real-gpu", f"--junitxml={report}"]
        command += selection
        status = subprocess.run(command, cwd=record.ROOT, stdout=sys.stderr).returncode
        if not report.exists():
            return {"all passed": False, "not run": "pytest did not start"}
        suite = ElementTree.parse(report).getroot()[0]
    counts = {key: int(suite.attrib[key]) for key in ("tests", "failures", "errors", "skipped")}
    return {"all passed": status == 0 and not counts["skipped"], **counts}


def main() -> int:
    """Test, measure and record. The exit status is 1 if a test did not pass."""
    if not is_a_card(device := choose_device("auto")):
        print("benchmarks.gpu: PyTorch finds no card that it can use here.", file=sys.stderr)
        return 2
    # Other test files import what only the book needs, so they are not even collected.
    files = [
        p for p in record.ROOT.glob("tests/**/test_*.py") if "mark.gpu" in p.read_text("utf-8")
    ]
    tests = run_tests("-m", "gpu", *map(str, sorted(files)))
    record.report("gpu-tests", tests, device, keep=True)
    record.report("gpu", measure(device), device, keep=True)
    return 0 if tests["all passed"] else 1


if __name__ == "__main__":
    sys.exit(main())
