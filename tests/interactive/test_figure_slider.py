from base64 import b64decode
from io import BytesIO

import matplotlib.pyplot as plt
import numpy as np
import pytest

from duple_lite import InputError
from duple_lite.interactive.figure_slider import figure_slider


def draw(shade):
    _, axes = plt.subplots(figsize=(1, 1))
    axes.set(facecolor=str(float(shade)), xticks=[], yticks=[])
    return f"<b>{shade:.1f}</b>"


def centre(png):
    pixels = plt.imread(BytesIO(b64decode(png)))
    return pixels[len(pixels) // 2, len(pixels) // 2, 0]


def test_each_value_has_its_picture_and_the_still_is_the_starts():
    before = plt.get_fignums()
    slider = figure_slider(draw, "shade", np.arange(4) * 0.1, start=0.3, alt='A "grey" square')
    assert [centre(f.png) for f in slider.frames] == pytest.approx([0, 0.1, 0.2, 0.3], abs=0.01)
    data, _ = slider._repr_mimebundle_()
    assert centre(data["image/png"]) == pytest.approx(0.3, abs=0.01)
    assert 'alt="A &quot;grey&quot; square"' in data["text/html"]
    assert "<b>" not in data["text/html"]
    assert plt.get_fignums() == before


@pytest.mark.parametrize(
    ("function", "values", "message"),
    [
        (draw, [0], "from 2 to"),
        (draw, range(1000), "from 2 to"),
        (draw, [0.5, 1], "values: 0.5, 1"),
        (lambda value: None, [0, 1], "one figure"),
    ],
)
def test_a_slider_that_cannot_work_is_refused(function, values, message):
    with pytest.raises(InputError, match=message):
        figure_slider(function, "x", values, start=0, alt="A square")


@pytest.mark.browser
def test_the_arrow_keys_change_the_picture_offline(tmp_path):
    from tools.browser import chromium

    slider = figure_slider(draw, "shade", [0, 0.5, 1], start=0.5, alt="A square")
    (tmp_path / "page.html").write_text(f'<meta charset="utf-8">{slider.html}', "utf-8")
    with chromium() as browser, browser.new_context(offline=True) as context:
        page = context.new_page()
        page.goto((tmp_path / "page.html").as_uri())
        for key, shade in [("ArrowRight", 1), ("ArrowLeft", 0.5), ("ArrowLeft", 0)]:
            page.get_by_role("slider").press(key)
            png = page.locator("img").get_attribute("src").partition(",")[2]
            assert centre(png) == pytest.approx(shade, abs=0.01)
            assert page.locator("#caption").inner_text() == f"<b>{shade:.1f}</b>"
