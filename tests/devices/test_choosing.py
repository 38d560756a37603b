"""Which device a name gives, and which card each worker takes. The cards are simulated."""

import multiprocessing
import os
import tempfile
import time

import pytest
import torch
from joblib.externals.loky import get_reusable_executor

import duple_lite as dl
from duple_lite import devices
from duple_lite.devices import choose_device, worker_device
from duple_lite.experiments import running
from duple_lite.experiments.records import Run
from tools.simulated_gpu import simulated_gpu


@pytest.fixture
def without_kernels(simulated, monkeypatch):
    """The numbers of the cards on which nothing runs."""
    broken, ones = set(), torch.ones

    def checked(*size, device):
        if (device.index or 0) in broken:
            raise RuntimeError("CUDA error: no kernel image is available\nCompile with more flags")
        return ones(*size, device=device)

    monkeypatch.setattr(torch, "ones", checked)
    monkeypatch.setattr(devices, "_said", set())
    return broken


@pytest.fixture
def workers(monkeypatch, tmp_path):
    """Starts some workers, and gives their devices. Each holds its lock in ``locks``."""
    seat = devices._seat.__wrapped__
    monkeypatch.setattr(multiprocessing, "parent_process", lambda: True)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def one(name):
        number, lock = seat()
        start.locks.append(lock)
        monkeypatch.setattr(devices, "_seat", lambda: (number, lock))
        return str(worker_device(name))

    def start(name, count=4):
        return [one(name) for _ in range(count)]

    start.locks = []
    return start


@pytest.mark.parametrize("name", ["cpu", "cuda", "cuda:0", "cuda:1", torch.device("cuda", 1)])
def test_a_name_gives_that_device(simulated, name):
    assert choose_device(name) == torch.device(name)


def test_auto_takes_a_card_where_there_is_one(simulated):
    assert choose_device("auto") == torch.device("cuda")


def test_without_a_card_auto_takes_the_cpu_and_cuda_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device("auto") == devices.CPU
    for name in ("cuda", "cuda:1"):
        with pytest.raises(dl.InputError, match="finds no CUDA device"):
            choose_device(name)


@pytest.mark.parametrize("name", ["gpu", "cuda:", "cuda:-1", "cuda:01", "cuda:256", "cpu:0", 0])
def test_a_name_that_is_no_device_is_refused(simulated, name):
    with pytest.raises(dl.InputError, match="auto, cpu, cuda or cuda:N"):
        choose_device(name)


def test_a_card_that_is_not_there_is_refused(simulated):
    with pytest.raises(dl.InputError, match=r"no cuda:2\. The cards here are numbered 0 to 1"):
        choose_device("cuda:2")


def test_a_card_without_kernels_gives_way_to_the_cpu_and_says_why_once(without_kernels, capsys):
    without_kernels.update([0, 1])
    assert [choose_device().type for _ in range(2)] == ["cpu", "cpu"]
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("Using the CPU.")
    assert line.endswith("no kernel image is available.")
    with pytest.raises(dl.InputError, match="no kernel image"):
        choose_device("cuda")


@pytest.mark.parametrize("name", ["auto", "cuda"])
def test_workers_take_the_cards_in_turn(simulated, workers, name):
    cards = workers(name)
    assert sorted(cards[:2]) == ["cuda:0", "cuda:1"]
    assert cards[2:] == cards[:2]


@pytest.mark.parametrize("name", ["cpu", "cuda:0", "cuda:1"])
def test_workers_keep_to_a_device_that_is_named(simulated, workers, name):
    assert workers(name) == [name] * 4


def test_workers_pass_over_a_card_without_kernels(without_kernels, workers):
    without_kernels.add(1)
    assert workers("auto") == ["cuda:0"] * 4


def test_a_worker_that_replaces_another_takes_over_its_card(simulated, workers):
    assert workers("auto", 2) == ["cuda:0", "cuda:1"]
    workers.locks[1].release()
    assert workers("auto", 1) == ["cuda:1"]


def test_two_jobs_run_on_two_cards(monkeypatch, tmp_path):
    """Real worker processes, each of which simulates the cards for itself."""

    def attempt_with_cards(*task):
        (tmp_path / str(os.getpid())).touch()
        deadline = time.monotonic() + 120  # each waits for the other, or one might take both runs
        while len(list(tmp_path.iterdir())) < 2 and time.monotonic() < deadline:
            time.sleep(0.05)
        with simulated_gpu(), pytest.MonkeyPatch.context() as patch:
            patch.setattr(running, "perform", lambda run, settings, device, _: {"device": device})
            return running._attempt(*task)

    monkeypatch.setattr(running, "_attempt", attempt_with_cards)
    get_reusable_executor().shutdown()  # other tests may have left their workers
    tasks = [(Run("table", "planted", "ease", "reference", seed), None) for seed in (0, 1)]
    found = [record["device"] for _, record in running.outcomes(tasks, jobs=2)]
    assert sorted(found) == ["cuda:0", "cuda:1"]
