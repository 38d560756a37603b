"""What the benchmarks rest on. Nothing here depends on how long anything takes."""

import json

import numpy as np
import pytest
import torch

from benchmarks import __main__ as command
from benchmarks import gpu, record
from benchmarks.duple_training import DenseDuple, Products
from benchmarks.shapes import Shape
from benchmarks.steps import trainer_of
from duple_lite.models.duple import Duple

CPU = torch.device("cpu")
SHAPE = Shape("a toy", 200, 500, 4000, 30, dislikes=1000)


@pytest.fixture(autouse=True)
def _own_records(monkeypatch, tmp_path):
    monkeypatch.setattr(record, "FOLDER", tmp_path)


def test_synthetic_data_has_its_counts_its_skew_and_its_name():
    data = SHAPE.dataset()
    assert list(data.likes.stats().values()) == [200, 500, 4000, 30]
    assert (len(data.ratings), data.merged) == (5000, 0)
    popularity = np.sort(data.likes.matrix.sum(axis=0))
    assert popularity[0] > 0
    assert popularity[-50:].sum() > 5 * popularity[:50].sum()
    assert "synthetic" in data.name


def test_the_dense_form_takes_the_same_steps(data):
    fast, dense = (trainer_of(kind, data.likes, CPU, dim=8) for kind in (Duple, DenseDuple))
    for batch in fast.sampler.epoch():
        torch.testing.assert_close(fast.step(batch), dense.step(batch))


def test_the_bare_products_include_the_backward_pass():
    a, b = torch.ones(2, 3, requires_grad=True), torch.ones(3, 4, requires_grad=True)
    with Products() as products:
        (a @ b).relu().sum().backward()
    assert sorted(call().shape for call in products.calls) == [(2, 3), (2, 4), (3, 4)]


def test_a_record_is_merged_by_section_and_keeps_only_what_was_run(tmp_path):
    record.report("first", {"ratio": 1.0}, CPU, keep=True)
    record.report("second", {"group": {"ratio": 2 / 3}}, CPU, keep=True)
    record.report("first", {"ratio": 3.0}, CPU, keep=True)
    record.report("first", {"ratio": 4.0}, CPU, keep=False)
    command.main(["gpu", "--device", "cpu", "--record"])
    sections = json.loads((tmp_path / "cpu.json").read_bytes())
    figures = {name: section["figures"] for name, section in sections.items()}
    assert figures == {"first": {"ratio": 3.0}, "second": {"group": {"ratio": 0.6667}}}
    assert sections["first"]["versions"]["torch"] == torch.__version__


def test_an_unknown_section_is_refused_before_any_is_run(capsys):
    with pytest.raises(SystemExit, match="2"):
        command.main(["training", "speed"])
    printed = capsys.readouterr()
    assert "no section 'speed'" in printed.err
    assert not printed.out


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_the_gpu_section_runs_from_end_to_end(device):
    data, where = SHAPE.dataset(), torch.device(device)
    assert gpu.duple(data, where)["batch size"] == 512
    assert gpu.recf(data, where)["labels"] == 2000


def test_nothing_from_a_simulated_card_is_recorded(simulated, tmp_path, capsys):
    assert gpu.main() == 2
    assert "no card" in capsys.readouterr().err
    command.main(["gpu", "--device", "cuda", "--record"])
    assert not any(tmp_path.iterdir())


def test_the_recorded_tests_fail_without_a_card_and_do_not_simulate_one(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    outcome = gpu.run_tests("tests/devices/test_simulated_gpu.py", "-k", "a_move_is_a_copy")
    assert outcome == {"all passed": False, "tests": 1, "failures": 1, "errors": 0, "skipped": 0}
