"""Everything that depends on the device. No other module asks whether it is on a CPU or a GPU."""

import gc
import math
import multiprocessing
import os
import platform
import re
import sys
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import numpy as np
import torch
from filelock import BaseFileLock, FileLock, Timeout
from torch import Tensor

from duple_lite.cores import share_cores
from duple_lite.errors import InputError, TooLargeError

CPU = torch.device("cpu")
_WARM_UP = 2  # calls in which CUDA's libraries set themselves up, which a graph cannot hold
_said: set[str] = set()
_seeding = threading.RLock()


def choose_device(name: str | torch.device = "auto") -> torch.device:
    """``cpu``, ``cuda``, ``cuda:N``, or ``auto`` for CUDA where PyTorch can use a card.

    All work starts here, so this is also where the library begins to share a busy processor.
    """
    share_cores()
    name = str(name)
    if not re.fullmatch(r"auto|cpu|cuda(:(0|[1-9]\d?))?", name):
        raise InputError(f"The device must be auto, cpu, cuda or cuda:N, not {name!r}.")
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return CPU
    if not torch.cuda.is_available():
        raise InputError(f"PyTorch {torch.__version__} finds no CUDA device here. Use cpu.")
    card, count = torch.device("cuda" if name == "auto" else name), torch.cuda.device_count()
    if (card.index or 0) >= count:
        raise InputError(f"There is no {name}. The cards here are numbered 0 to {count - 1}.")
    if not (fault := _fault(card)):
        return card
    if name != "auto":
        raise InputError(f"{fault} Use cpu, or a build of PyTorch that supports this card.")
    if fault not in _said:
        _said.add(fault)
        print(f"Using the CPU. {fault}", file=sys.stderr)
    return CPU


def means_cpu(name: str | torch.device) -> bool:
    """Whether work on the device of this name would run on the CPU."""
    return choose_device(name) == CPU


def worker_device(name: str) -> torch.device:
    """The device of this worker process. Unless one card is named, workers take cards in turn."""
    if name in ("auto", "cuda") and multiprocessing.parent_process() and torch.cuda.is_available():
        count = torch.cuda.device_count()
        for step in range(count):  # its own card first, as trying a card takes memory on it
            if not _fault(card := torch.device("cuda", (_seat()[0] + step) % count)):
                return card
    return choose_device(name)


@cache
def _seat() -> tuple[int, BaseFileLock]:
    """The lowest number that no fellow worker holds, and the lock that holds it.

    A worker that replaces another therefore takes over its card.
    """
    number = 0
    while True:
        path = Path(tempfile.gettempdir(), f"duple-lite-{os.getppid()}-{number}.lock")
        with suppress(Timeout):
            (lock := FileLock(path, thread_local=False)).acquire(timeout=0)
            return number, lock
        number += 1


def _fault(card: torch.device) -> str:
    """Why the card cannot do one small sum, if it cannot. PyTorch lists old cards as available."""
    try:
        with warnings.catch_warnings(action="ignore"):
            torch.ones(2, device=card).sum().item()
    except Exception as error:  # the driver, CUDA and PyTorch each have errors of their own
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        return f"PyTorch {torch.__version__} cannot run on this GPU: {reason}."
    return ""


def hardware(device: torch.device) -> str:
    """The card's name, or the processor's with the number of threads in use."""
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    name, threads = platform.machine(), torch.get_num_threads()
    with suppress(OSError, IndexError):
        name = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    return f"{name}, {threads} thread{'s' * (threads > 1)}"


def memory() -> float:
    """The bytes of memory in this machine or its container; infinite if the system will not say."""
    limits = [math.inf]
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    with suppress(ValueError, OSError):
        limits.append(int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return min(limits)


def require_memory(size: float, what: str, advice: str) -> None:
    """Refuse work of ``size`` bytes before it starts, if this machine cannot hold it."""
    if size > (most := memory()):
        raise TooLargeError(
            f"{what} would need about {size / 1e9:,.1f} GB, and this machine has "
            f"{most / 1e9:,.1f} GB. {advice}"
        )


@contextmanager
def seeded(seed: int, device: torch.device = CPU) -> Iterator[None]:
    """Seed PyTorch's global random numbers for a while, and then leave them as they were."""
    cards = [device] if device.type == "cuda" else []
    with _seeding, torch.random.fork_rng(cards, device_type="cuda"):
        torch.default_generator.manual_seed(seed)
        for card in cards:
            with torch.cuda.device(card):
                torch.cuda.manual_seed(seed)
        yield


class Replay:
    """Calls one step on batch after batch of the same shape.

    A GPU spends most of a small step waiting for Python to launch each kernel. So there the step
    is recorded once, as a CUDA graph, and then launched whole. Its Python code no longer runs.
    """

    def __init__(self) -> None:
        self.calls = 0
        self.launch: Callable[[], Tensor] | None = None

    def __call__(self, step: Callable[[Tensor], Tensor], batch: Tensor) -> Tensor:
        self.calls += 1
        if not batch.is_cuda or self.calls <= _WARM_UP:
            return step(batch)
        if self.launch is None:
            self.batch = batch.clone()
            self.launch = recorded(lambda: step(self.batch), batch.device)
        self.batch.copy_(batch)
        return self.launch().clone()


def recorded(work: Callable[[], Tensor], card: torch.device) -> Callable[[], Tensor]:
    """A function that launches the kernels of ``work``. Recording them does not run them."""
    gc.collect()  # an earlier graph must not be freed while this one is being recorded
    graph, stream = torch.cuda.CUDAGraph(), _recording_stream(card)
    with torch.cuda.device(card), torch.cuda.graph(graph, None, stream, "thread_local"):
        result = work()

    def launch() -> Tensor:
        graph.replay()
        return result

    return launch


@cache
def _recording_stream(card: torch.device) -> torch.cuda.Stream:
    return torch.cuda.Stream(card)


# The rest are the places where a CPU and a GPU do the same sums in different ways.


def pairs_at_once(device: torch.device) -> int:
    """How many pairs of a user and an item to score together. On a CPU they fit in its cache."""
    return 2**19 if device.type == "cpu" else 2**24


def shapes_may_vary(tensor: Tensor) -> bool:
    """Whether a shape may depend on these values. A GPU would have to stop and tell the host."""
    return tensor.is_cpu


def distinct(rows: Tensor) -> tuple[Tensor, Tensor] | None:
    """The distinct ``rows`` and where each of ``rows`` is among them. A GPU does not look."""
    if not shapes_may_vary(rows):
        return None
    found, places = np.unique(rows.numpy(), return_inverse=True)
    return torch.from_numpy(found), torch.from_numpy(places).view(rows.shape)


def prefers_csr(dense: Tensor) -> bool:
    """Whether PyTorch's sparse product is the quicker one here. On a GPU it does not repeat."""
    return dense.is_cpu and dense.dtype == torch.float64 and not dense.requires_grad


def prefers_convolution(x: Tensor) -> bool:
    """Whether a large matrix product in training is quicker as a convolution here."""
    wanted = x.is_cpu and x.dtype == torch.float32 and torch.is_grad_enabled()
    return wanted and torch.backends.mkldnn.is_available()


def add_rows(table: Tensor, rows: Tensor, values: Tensor) -> Tensor:
    """``table[rows] += values`` with repeated rows, in the way that adds in a fixed order."""
    if table.is_cpu:
        return table.index_add_(0, rows, values)
    return table.index_put_((rows,), values, accumulate=True)
