from importlib.metadata import version

import pytest

from duple_lite import InputError

Slider = pytest.importorskip("duple_lite.interactive.sliders").Slider


def test_each_value_is_measured_once_and_joins_the_table():
    calls = []

    def measure(value):
        calls.append(value)
        return {"square": value**2, "title": "<b>"}

    slider = Slider("x", [1, 2, 3], measure, first=[3])
    for value in (1, 3, 1):
        slider.control.value = value
    assert calls == [3, 1]
    assert list(slider.table["square"].items()) == [(1, 1), (3, 9)]
    assert slider.view.value.count("&lt;b&gt;") == 2


@pytest.mark.skipif(
    version("ipywidgets").startswith("7."), reason="ipywidgets 7 shows only the live slider"
)
def test_a_page_without_a_kernel_gets_the_table():
    bundle = Slider("x", [1, 2], lambda x: {"third": x / 3}, first=[1, 2])._repr_mimebundle_()
    assert "<td>0.667</td>" in bundle["text/html"]
    assert "application/vnd.jupyter.widget-view+json" in bundle


def test_a_refused_value_says_why_and_keeps_the_table():
    def measure(value):
        if value < 0:
            raise InputError("Too small.")
        return {"value": value}

    slider = Slider("x", [-1, 1], measure, first=[1])
    slider.control.value = -1
    assert (slider.status.value, list(slider.table.index)) == ("Too small.", [1])
    with pytest.raises(InputError, match="slider's values"):
        Slider("x", [1], measure, first=[2])
