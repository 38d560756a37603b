"""Measuring time and memory in ways that suit a busy machine and an asynchronous device."""

import resource
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from typing import Any

import torch
from threadpoolctl import threadpool_limits

RSS_UNIT = 1 if sys.platform == "darwin" else 1024
Figures = dict[str, Any]
"""What a section measured: numbers by name, in groups where there are several of a kind."""


def timed[T](work: Callable[[], T]) -> tuple[T, float]:
    """The result of one run, and its seconds."""
    start = time.perf_counter()
    result = work()
    if torch.cuda.is_initialized():
        for card in range(torch.cuda.device_count()):
            torch.cuda.synchronize(card)
    return result, time.perf_counter() - start


def side_by_side(*works: Callable[[], object], repeats: int = 3) -> list[float]:
    """Each one's shortest run after one to warm up: interference only ever adds time.

    They take turns, so that a busy minute does not fall on one side of a ratio.
    """
    rounds = [[timed(work)[1] for work in works] for _ in range(repeats + 1)]
    return [min(times) for times in zip(*rounds[1:], strict=True)]


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of a few runs after one to warm up."""
    return side_by_side(work, repeats=repeats)[0]


def peak_bytes(device: torch.device) -> int:
    """The most memory that this process has held on ``device``."""
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated(device)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT


@contextmanager
def threads(count: int) -> Iterator[None]:
    """Give PyTorch, NumPy and the peers the same number of threads."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        with threadpool_limits(count):
            yield
    finally:
        torch.set_num_threads(before)


def in_fresh_process[T](work: Callable[..., T], *arguments: object) -> T:
    """Call ``work`` in a process of its own, so that the peak of memory is its own."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(_with_threads, torch.get_num_threads(), work, *arguments).result()


def _with_threads[T](count: int, work: Callable[..., T], *arguments: object) -> T:
    with threads(count):
        return work(*arguments)
