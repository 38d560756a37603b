import numpy as np
import pytest

from duple_lite.models import MODELS, model_class
from tests.models import golden


def agrees(name, data):
    found, expected = golden.run(name, data), golden.kept()[name]["figures"]
    return len(found) == len(expected) and np.allclose(found, expected, rtol=5e-4, atol=5e-5)


@pytest.mark.parametrize("name", MODELS)
def test_a_models_results_change_only_with_its_revision(data, name):
    revision = golden.kept().get(name, {}).get("revision")
    assert revision == model_class(name).revision, "Run python -m tests.models.golden"
    assert agrees(name, data), (
        f"The results of {name} have changed. If that is meant, raise its revision, which retires "
        "its records, and run python -m tests.models.golden"
    )


@pytest.mark.parametrize(
    ("name", "constant", "value"),
    [
        ("dvmf", "dvmf._INITIAL_LOG_VARIANCE", -3.9),
        ("duple", "layers.INITIAL_SD", 0.11),
        ("duple-plus", "duple_plus.blend._SHARPNESS", 3.0),
    ],
)
def test_a_changed_constant_is_noticed(data, monkeypatch, name, constant, value):
    monkeypatch.setattr(f"duple_lite.models.{constant}", value)
    assert not agrees(name, data)
