"""Threads stop spinning on a busy machine, and only there."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from duple_lite import cores
from tools import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the load is read from /proc")

# PyTorch comes first, as in a notebook. A thread that sleeps gives up its core of its own accord,
# which the system counts, and one that spins does not.
SCRIPT = """
import resource, threading, torch
torch.set_num_threads(2)
from duple_lite import cores, devices

x = torch.ones(2**17)
with cores.sleeping_openmp():
    before = resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw
    for _ in range(100):
        x.add_(1)
        sum(range(10_000))
    sleeps = resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw - before
devices.choose_device("cpu"), devices.choose_device("cpu")
watchers = [thread.name for thread in threading.enumerate()].count(cores.__name__)
print(sleeps, torch.get_num_threads(), watchers, len(cores._blas_libraries()))
"""


def test_pytorch_keeps_its_threads_and_they_sleep_though_it_was_imported_first():
    chosen = cores.WAITING_VARIABLES + cores.BLAS_VARIABLES
    environment = {name: value for name, value in os.environ.items() if name not in chosen}
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=ROOT, env=environment)
    sleeps, threads, watchers, libraries = map(int, printed.split())
    assert sleeps > 50
    assert (threads, watchers) == (2, 1)
    assert libraries > 0


def test_the_users_variables_win(monkeypatch):
    monkeypatch.setenv("OMP_WAIT_POLICY", "ACTIVE")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    before = set(threading.enumerate())
    with cores.sleeping_openmp():
        assert set(threading.enumerate()) <= before
    assert cores._blas_libraries() == []


class Blas:
    def __init__(self, count):
        self.num_threads = count

    def set_num_threads(self, count):
        self.num_threads = count


def test_blas_is_lowered_and_restored_unless_the_user_chose_its_threads(monkeypatch):
    monkeypatch.setattr(cores, "_cores", lambda: 8)
    libraries = [Blas(8), Blas(3), Blas(8)]
    with cores.one_thread_each(libraries):
        assert [each.num_threads for each in libraries] == [1, 3, 1]
        libraries[2].set_num_threads(2)
    assert [each.num_threads for each in libraries] == [8, 3, 2]


@pytest.mark.parametrize(
    ("ticks", "ours", "quota", "expected"),
    [
        ("100 0 0 0 0 0 0 0", 2.0, "max 100000", 2),  # our own work is no load
        ("60 0 20 10 10 0 0 0", 0.1, "max 100000", 0.5),
        ("0 0 0 100 0 0 0 0", 0.0, "150000 100000", 1.5),
        ("0 0 0 0 0 0 0 0", 1.0, "max 100000", 2),  # a sandbox that counts nothing
    ],
)
def test_free_cores_are_those_that_others_leave(
    ticks, ours, quota, expected, tmp_path, monkeypatch
):
    monkeypatch.setattr(cores, "STAT", tmp_path / "stat")
    monkeypatch.setattr(cores, "QUOTA", tmp_path / "cpu.max")
    monkeypatch.setattr(cores, "_allowed", lambda: {0, 2})
    cores.STAT.write_text(f"cpu 9 9 9 9\ncpu0 {ticks}\ncpu1 999 0 0 0\ncpu2 {ticks}\nctxt 5\n")
    cores.QUOTA.write_text(quota)
    after = cores._load()._replace(ours=ours)
    assert cores.free_cores(cores.Load(0, 0, 0), after) == pytest.approx(expected)


def test_the_watcher_gives_way_at_once_and_returns_after_a_calm(monkeypatch):
    free, asleep, seen = [2, 1, 2, 0, 2, 2, 2, 1], [], []

    @contextmanager
    def sleeping():
        asleep.append(True)
        yield
        asleep.pop()

    def wait(seconds):
        seen.append(len(asleep))
        return not free

    monkeypatch.setattr(cores, "CALM_LOOKS", 2)
    monkeypatch.setattr(cores, "sleeping_openmp", sleeping)
    monkeypatch.setattr(cores, "free_cores", lambda before, after: free.pop(0))
    monkeypatch.setattr(cores.torch, "get_num_threads", lambda: 2)
    cores.watch([], SimpleNamespace(wait=wait))
    assert seen == [0, 0, 1, 1, 1, 1, 0, 0, 1]
    assert not asleep
