import pytest

from duple_lite.cli import main
from duple_lite.experiments import performing, running
from tests.experiments.publishers import forget_data, publish
from tests.planted import frames


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DUPLE_LITE_DATA", str(tmp_path / "data"))
    publish(tmp_path / "data", *frames())
    yield tmp_path / "data"
    forget_data()


@pytest.fixture
def out(tmp_path):
    return tmp_path / "records"


@pytest.fixture
def reproduce(folder, out):
    return lambda *words: main(["reproduce", *words, "--out", str(out), "--device", "cpu"])


@pytest.fixture
def performed(monkeypatch):
    """The runs that are carried out in this process."""
    runs = []

    def perform(run, *rest):
        runs.append(run)
        return performing.perform(run, *rest)

    monkeypatch.setattr(running, "perform", perform)
    return runs
