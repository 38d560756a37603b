"""Faults planted in the library. Each passes on the CPU and fails on a simulated card."""

import inspect
from pkgutil import resolve_name
from types import CodeType

import pytest
import torch

import duple_lite as dl
from tests.devices import uses
from tests.models.own import Plain
from tests.planted import quick, same_weights
from tools.simulated_gpu import PlacementError

NUMPY, ON_CPU, ON_FIRST = "NumPy cannot read", "mixes cpu and cuda:1", "mixes cuda:0 and cuda:1"
# The function, its code, the faulty code, a model that runs it, and what the card says.
FAULTS = {
    "a dropped .cpu() in ranking": ("evaluation.ranking:top_items", ".cpu()", "", "ease", NUMPY),
    "a dropped .cpu() in predicting": (
        "recommender:Recommender.predict", ".cpu()", "", "bias", NUMPY,
    ),
    "a dropped .cpu() in reasons": (
        "models.duple_plus.shares:_of_histories", ".cpu()", "", "duple-plus", NUMPY,
    ),
    "a dropped device= in sampling": (
        "training.sampling:TripletSampler.__init__", ", device=device", "", "bpr", ON_CPU,
    ),
    "a dropped device= in RECF": (
        "models.recf.equations:_ridge", ", device=gram.device", "", "svd", ON_CPU,
    ),
    "a dropped .to()": (
        "models.duple_plus.tastes:Tastes.terms_of_new", ".to(self.device)", "", "duple-plus",
        ON_CPU,
    ),
    "ratings on the wrong card": (
        "models.recf.model:Recf._tensor", "self.device", "self.device.type", "svd", ON_FIRST,
    ),
    "candidates on the wrong card": (
        "evaluation.ranking:Candidates.__init__", "=device", "=device.type", "bpr", ON_FIRST,
    ),
}  # fmt: skip


@pytest.fixture
def plant(monkeypatch):
    """Edits a function's source, and gives the function the code that this compiles to."""

    def codes(code):
        yield code
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield from codes(constant)

    def edit(name, right, wrong):
        function = inspect.unwrap(resolve_name(f"duple_lite.{name}"))
        source, module = inspect.getsource(function), inspect.getmodule(function)
        assert right in source, f"{name} has changed, so plant this fault elsewhere"
        faulty = inspect.getsource(module).replace(source, source.replace(right, wrong))
        compiled = codes(compile(faulty, module.__file__, "exec"))
        (code,) = (code for code in compiled if code.co_qualname == function.__qualname__)
        monkeypatch.setattr(function, "__code__", code)

    return edit


@pytest.mark.parametrize("fault", FAULTS)
def test_a_misplaced_tensor_is_caught(data, plant, simulated, tmp_path, fault):
    function, right, wrong, model, message = FAULTS[fault]
    plant(function, right, wrong)
    uses.check_serving(model, data, "cpu", tmp_path)
    with pytest.raises(PlacementError, match=message):
        uses.check_serving(model, data, "cuda:1", tmp_path)


def test_wrong_values_in_a_branch_that_only_a_gpu_takes_are_caught(data, plant, simulated):
    plant("devices:add_rows", "accumulate=True", "accumulate=False")
    uses.check_learning("bpr", data, "cpu")
    with pytest.raises(AssertionError):
        uses.check_learning("bpr", data, "cuda:1")


def test_a_card_that_is_left_unseeded_is_caught(data, plant, simulated):
    def weights(device, seed):
        torch.manual_seed(seed)
        return dl.fit(Plain, data, **quick(Plain, device=device)).network

    plant("devices:seeded", "torch.cuda.manual_seed(seed)", "pass")
    with torch.random.fork_rng([]):
        assert same_weights(weights("cpu", 1), weights("cpu", 2))
        assert not same_weights(weights("cuda:1", 1), weights("cuda:1", 2))
