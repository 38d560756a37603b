"""Share the processor's cores with other programs, such as a class's other notebooks.

Between two sums, the threads of PyTorch and OpenBLAS spin, so as to start the next one at once.
That is quickest on a free machine. On a busy one they spend their turns waiting for a thread that
has no core, and a run takes many times as long. So a thread watches the load, and stops the
spinning for as long as the machine is busy. It needs Linux's ``/proc``, and elsewhere does nothing.
"""

import atexit
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple

import torch

STAT, QUOTA = Path("/proc/stat"), Path("/sys/fs/cgroup/cpu.max")
SECONDS_BETWEEN_LOOKS = 0.5
CALM_LOOKS = 10
"""The machine counts as free again after this many looks in a row have found it so."""
WAITING_VARIABLES = ("OMP_WAIT_POLICY", "GOMP_SPINCOUNT")
BLAS_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS")
_MOST_BLAS_THREADS = 64  # in the wheels of NumPy and SciPy


class Load(NamedTuple):
    """Running totals, in seconds, over the cores that this process may use."""

    passed: float
    used: float
    ours: float


@cache
def share_cores() -> None:
    """Start to watch the load, once in each process."""
    if not STAT.exists():
        return
    blas = _blas_libraries()
    if blas or torch.get_num_threads() > 1:
        stop = threading.Event()
        watcher = threading.Thread(target=watch, args=(blas, stop), name=__name__, daemon=True)
        watcher.start()
        atexit.register(_finish, watcher, stop)
        os.register_at_fork(after_in_child=share_cores.cache_clear)


def watch(blas: list[Any], stop: threading.Event) -> None:
    """Until ``stop`` is set, keep threads from spinning whenever there are too few free cores."""
    with suppress(OSError, RuntimeError), ExitStack() as giving_way:  # such as a limit on threads
        before, calm = _load(), CALM_LOOKS
        while not stop.wait(SECONDS_BETWEEN_LOOKS):
            now = _load()
            if free_cores(before, now) < torch.get_num_threads() - 0.5:
                if calm >= CALM_LOOKS:
                    giving_way.enter_context(sleeping_openmp())
                    giving_way.enter_context(one_thread_each(blas))
                calm = 0
            elif (calm := calm + 1) == CALM_LOOKS:
                giving_way.close()
            before = now


def free_cores(before: Load, after: Load) -> float:
    """How many cores other programs left free between two readings, within a container's quota."""
    passed, used, ours = (b - a for a, b in zip(before, after, strict=True))
    free = _cores() * (1 - (used - ours) / passed) if passed > 0 else _cores()
    with suppress(OSError, ValueError):  # there may be no file, or the quota may be "max"
        quota, period = map(int, QUOTA.read_text().split())
        return min(free, quota / period)
    return free


@contextmanager
def sleeping_openmp() -> Iterator[None]:
    """Let PyTorch's threads sleep between sums. They stay as many, so no result changes.

    OpenMP reads ``OMP_WAIT_POLICY`` only when PyTorch is imported, which may be long past. But
    GNU's OpenMP also stops spinning while it has more threads than there are cores, as its manual
    says under ``GOMP_SPINCOUNT``. So we give it some teams of threads that have nothing to do.
    """
    done, formed = threading.Event(), SimpleQueue[int]()

    def hold_a_team() -> None:
        try:
            torch.ones(2**17, device="cpu").add_(1)  # large enough to be shared out
        finally:
            formed.put(torch.get_num_threads() - 1)
        done.wait()

    wanted = 0 if any(map(os.environ.get, WAITING_VARIABLES)) else _cores()
    try:
        while wanted > 0:
            threading.Thread(target=hold_a_team, daemon=True).start()
            wanted -= formed.get() or wanted  # a team of one never spins
        yield
    finally:
        done.set()


@contextmanager
def one_thread_each(blas: list[Any]) -> Iterator[None]:
    """Give each library one thread for a while, unless the user has chosen a number for it."""
    default = min(_cores(), _MOST_BLAS_THREADS)
    lowered = [(each, count) for each in blas if (count := each.num_threads) >= default]
    for library, _ in lowered:
        library.set_num_threads(1)
    try:
        yield
    finally:
        for library, count in lowered:
            if library.num_threads == 1:
                library.set_num_threads(count)


def _blas_libraries() -> list[Any]:
    """NumPy's and SciPy's OpenBLAS, unless a variable sets their threads.

    The watcher must not look for them itself, since that can deadlock with an import.
    """
    if any(map(os.environ.get, BLAS_VARIABLES)):
        return []
    from threadpoolctl import ThreadpoolController

    import_module("scipy.linalg")
    found = ThreadpoolController().select(internal_api="openblas")
    return list(found.select(threading_layer="pthreads").lib_controllers)


def _allowed() -> set[int]:
    return os.sched_getaffinity(0) if sys.platform == "linux" else set(range(os.cpu_count() or 1))


def _cores() -> int:
    return len(_allowed())


def _load() -> Load:
    names, passed, idle = {f"cpu{core}" for core in _allowed()}, 0, 0
    for name, *fields in map(str.split, STAT.read_text().splitlines()):
        if name in names:
            ticks = [int(field) for field in fields[:8]]  # the fourth and fifth are idle
            passed, idle = passed + sum(ticks), idle + sum(ticks[3:5])
    second = os.sysconf("SC_CLK_TCK")
    return Load(passed / second, (passed - idle) / second, time.process_time())


def _finish(watcher: threading.Thread, stop: threading.Event) -> None:
    """A thread that is inside PyTorch when Python exits would abort the process."""
    stop.set()
    watcher.join()
