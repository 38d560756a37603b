"""CUDA against the CPU, and a check for misplaced tensors that needs no GPU."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import duple_lite as dl
from duple_lite.data.rating_split import split_ratings
from duple_lite.devices import choose_device
from duple_lite.evaluation.ranking import PROTOCOLS, measure
from duple_lite.evaluation.rating import differences
from duple_lite.models import MODELS
from duple_lite.models.base import ALL
from duple_lite.models.bpr import BPR
from duple_lite.models.recf import Recf
from duple_lite.settings import NEGATIVES
from duple_lite.training.sampling import TripletSampler
from duple_lite.training.trainer import Trainer
from tests.planted import RANKERS, RATERS, TRAINED, quick, same_weights, untrained


class OneDevice(TorchDispatchMode):
    """Rejects an operation on tensors of two devices. Like CUDA, it allows a CPU scalar."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        tensors = [x for x in tree_leaves((args, kwargs)) if isinstance(x, torch.Tensor)]
        if len({x.device for x in tensors if x.dim() or not x.is_cpu}) > 1:
            raise RuntimeError(f"{operation} mixes devices")
        return operation(*args, **(kwargs or {}))


def step_on_meta(network, likes):
    """Tensors on ``meta`` have no values, so a step that reads one on the host fails too."""
    trainer = Trainer(network.to("meta"), likes)
    with OneDevice():
        return trainer.step(trainer.sampler.epoch()[0])


@pytest.mark.parametrize("negatives", NEGATIVES)
def test_sampling_stays_on_the_device(data, negatives):
    sampler = TripletSampler(data.likes.matrix, 32, negatives, device="meta")
    with OneDevice():
        assert sampler.epoch().is_meta


@pytest.mark.parametrize("name", TRAINED)
def test_a_training_step_stays_on_the_device(data, name):
    assert step_on_meta(untrained(name, data.likes, penalty=0.1), data.likes).is_meta


@pytest.mark.parametrize("name", RATERS)
def test_learning_and_predicting_ratings_stay_on_the_device(data, name):
    split = split_ratings(data)
    network = untrained(name, split.train.likes).to("meta")
    network.start(split.train)
    with OneDevice():
        if isinstance(network, Recf):
            solver = network.solver(split.train)
            solver.sweep()
            assert solver.objective().is_meta
        assert differences(network, split.test).is_meta


# duple-plus looks its users up on the host. Its own tests follow it from there.
@pytest.mark.parametrize("name", [name for name in MODELS if name != "duple-plus"])
@torch.no_grad()
def test_scoring_stays_on_the_device(data, name):
    network = untrained(name, data.likes).to("meta")
    users = torch.zeros(5, dtype=torch.long, device="meta")
    with OneDevice():
        for items, width in [(users.new_zeros(5, 7), 7), (ALL, network.n_items)]:
            scores = network.scorer()(users, items)
            assert scores.is_meta
            assert scores.shape == (5, width)
            options, score = network.options()
            assert score(users, items).shape == (len(options), 5, width)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda users: users + torch.zeros(len(users), dtype=torch.long), "mixes devices"),
        (lambda users: users[torch.arange(len(users))], "mixes devices"),
        (lambda users: users.clamp(max=int(users.max())), "meta tensors"),
    ],
    ids=["made on the CPU", "indexed from the CPU", "read on the host"],
)
def test_the_check_catches_a_faulty_model(data, fault, message):
    class Faulty(BPR):
        def loss(self, users, items):
            return super().loss(fault(users), items)

    network = Faulty(data.likes, BPR.defaults)
    assert network.loss(torch.tensor([0]), torch.tensor([[0, 1]])).isfinite()
    with pytest.raises(RuntimeError, match=message):
        step_on_meta(network, data.likes)


@pytest.mark.parametrize(
    ("name", "present", "chosen"),
    [("auto", True, "cuda"), ("auto", False, "cpu"), ("cpu", True, "cpu"), ("cuda", True, "cuda")],
)
def test_choosing_a_device(monkeypatch, name, present, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: present)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", lambda size, device: torch.zeros(size))
    assert choose_device(name).type == chosen


def test_a_card_without_kernels_gives_way_to_the_cpu_and_says_why_once(monkeypatch, capsys):
    def ones(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nCompile with more flags")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", ones)
    assert [choose_device().type for _ in range(2)] == ["cpu", "cpu"]
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("Using the CPU.")
    assert line.endswith("no kernel image is available.")
    with pytest.raises(dl.InputError, match="no kernel image"):
        choose_device("cuda")


@pytest.mark.parametrize(("name", "message"), [("cuda", "no CUDA"), ("gpu", "auto, cpu, cuda or")])
def test_a_device_that_is_not_there_is_refused(monkeypatch, name, message):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(dl.InputError, match=message):
        choose_device(name)


def catalogue_scores(model):
    """Every unrated item's score for every user, by (user, item)."""
    table = model.recommend(model.likes.users, len(model.likes.items))
    return table.set_index(["user", "item"])["score"].sort_index()


def assert_close_scores(first, second, tolerance):
    first, second = catalogue_scores(first), catalogue_scores(second)
    assert first.index.equals(second.index)
    np.testing.assert_allclose(first, second, rtol=0, atol=tolerance * second.abs().max())


def assert_same_run(first, second):
    assert same_weights(first.model.network, second.model.network)
    histories = [report.history.drop(columns="seconds") for report in (first, second)]
    pd.testing.assert_frame_equal(*histories, check_exact=True)
    pd.testing.assert_frame_equal(first.per_user, second.per_user, check_exact=True)


@pytest.mark.gpu
@pytest.mark.parametrize("negatives", NEGATIVES)
def test_cuda_draws_the_same_triplets(data, negatives):
    cpu, cuda = (TripletSampler(data.likes.matrix, 100, negatives, 3, d) for d in ("cpu", "cuda"))
    for _ in range(3):
        batches = cuda.epoch()
        assert batches.is_cuda
        assert torch.equal(batches.cpu(), cpu.epoch())


@pytest.mark.gpu
@pytest.mark.parametrize("name", MODELS)
def test_cuda_learns_what_the_cpu_does(data, name):
    cpu, cuda = (dl.evaluate(name, data, **quick(name, device=d)) for d in ("cpu", "cuda"))
    assert all(value.is_cuda for value in cuda.model.network.state_dict().values())
    assert list(cuda.history["loss"]) == pytest.approx(list(cpu.history["loss"]), rel=2e-3)
    if name in RATERS:
        assert cuda.test == pytest.approx(cpu.test, abs=1e-8)
    else:
        for protocol in PROTOCOLS:
            assert getattr(cuda, protocol) == pytest.approx(getattr(cpu, protocol), abs=0.035)
    assert_close_scores(cuda.model, cpu.model, 1e-7 if name in RATERS else 0.02)


@pytest.mark.gpu
@pytest.mark.parametrize("name", RANKERS)
def test_cuda_measures_the_same_weights_alike(evaluated, name, tmp_path):
    report = evaluated(name)
    report.model.save(tmp_path)
    network = dl.load_model(tmp_path, device="cuda").network
    for protocol in PROTOCOLS:
        means = measure(network, report.split.test, protocol).mean().to_dict()
        assert means == pytest.approx(getattr(report, protocol), abs=2e-3)


@pytest.mark.gpu
@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(("saved_on", "loaded_on"), [("cpu", "cuda"), ("cuda", "cpu")])
def test_a_model_saved_on_one_device_recommends_on_the_other(
    data, name, saved_on, loaded_on, tmp_path
):
    saved = dl.fit(name, data, **quick(name, device=saved_on))
    saved.save(tmp_path)
    loaded = dl.load_model(tmp_path, device=loaded_on)
    assert loaded.network.device.type == loaded_on
    assert_close_scores(loaded, saved, 1e-4)
    tables = [model.recommend("u001", 5) for model in (loaded, saved)]
    pd.testing.assert_frame_equal(*tables, rtol=1e-3, atol=1e-4)
    if hasattr(saved.network, "specific_matrix"):
        tables = [model.relations("u001", ["horror", "cosy"]) for model in (loaded, saved)]
        pd.testing.assert_frame_equal(*tables, atol=1e-4)


@pytest.mark.gpu
@pytest.mark.parametrize("name", MODELS)
def test_a_seed_gives_the_same_result_twice_on_cuda(data, name):
    assert_same_run(*(dl.evaluate(name, data, **quick(name, device="cuda")) for _ in range(2)))


def test_runs_in_threads_equal_runs_in_turn(data):
    def run(name, seed):
        report = dl.evaluate(name, data, **quick(name, seed=seed))
        report.summary()
        return report

    names = list(MODELS)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(run, names, range(len(names))))
    for seed, name in enumerate(names):
        assert_same_run(together[seed], run(name, seed))
