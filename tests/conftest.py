from functools import cache

import pytest
import torch
from threadpoolctl import threadpool_limits

import duple_lite as dl
from duple_lite.devices import choose_device
from tests.planted import planted, quick
from tools.simulated_gpu import simulated_gpu


def pytest_addoption(parser):
    about = "let the gpu tests fail without a card, in place of simulating one"
    parser.addoption("--real-gpu", action="store_true", help=about)
    parser.addoption("--firefox", action="store_true", help="open the built book in Firefox")


def simulates(config):
    return not config.getoption("--real-gpu") and choose_device("auto").type == "cpu"


def pytest_report_header(config):
    return f"gpu tests: on a {'simulated' if simulates(config) else 'real'} card"


@pytest.fixture(autouse=True)
def _gpu_tests_have_a_card(request):
    if request.node.get_closest_marker("gpu") and simulates(request.config):
        request.getfixturevalue("simulated")


@pytest.fixture
def simulated():
    """Two simulated cards, even where there is a real one."""
    with simulated_gpu():
        yield


@pytest.fixture
def card(_gpu_tests_have_a_card):
    """The last card. Where there are two, a tensor sent to plain ``cuda`` lands on the other."""
    return f"cuda:{max(torch.cuda.device_count() - 1, 0)}"


@pytest.fixture(scope="session", autouse=True)
def _one_thread():
    """The tests' tensors are too small to gain from more."""
    torch.set_num_threads(1)
    threadpool_limits(1, "blas")


@pytest.fixture(scope="session", autouse=True)
def _own_data_folder(tmp_path_factory):
    """Word vectors are cached in the data folder, which must not be the user's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DUPLE_LITE_DATA", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session")
def data():
    return planted()


@pytest.fixture(scope="session")
def evaluated(data):
    """A model's report after a quick run on the CPU. Tests share it, so must not change it."""
    return cache(lambda name: dl.evaluate(name, data, **quick(name)))


@pytest.fixture(scope="session")
def fitted(data):
    """A model after a quick fit on the CPU. Tests share it, so must not change it."""
    return cache(lambda name: dl.fit(name, data, **quick(name)))
