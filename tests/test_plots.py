import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist

from duple_lite import plots
from tests.planted import RANKERS, RATERS


@pytest.fixture
def axes():
    with mpl.rc_context():
        plots.use_style()
        yield Figure().subplots()


@pytest.mark.parametrize("names", [RANKERS, RATERS], ids=["ranking", "rating"])
@pytest.mark.parametrize("table", [plots.NAMES, plots.MARKERS], ids=["name", "marker"])
def test_every_model_of_a_kind_has_a_name_and_a_marker_of_its_own(names, table):
    assert len({table[name] for name in names}) == len(names)


# Machado, Oliveira and Fernandes's (2009) simulations, which act on linear RGB.
SIGHT = {
    "usual": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
XYZ = np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]])


def cielab(colour, sight):
    rgb = np.array(mpl.colors.to_rgb(colour))
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    x, y, z = np.cbrt(XYZ @ (SIGHT[sight] @ linear).clip(0, 1))
    return [116 * y - 16, 500 * (x - y), 200 * (y - z)]


@pytest.mark.parametrize("sight", SIGHT)
@pytest.mark.parametrize(
    ("names", "least"), [(RANKERS, 8), (RATERS, 20), (["ease", "ease-plain"], 20)]
)
def test_colours_stay_apart_for_colour_blind_readers(names, least, sight):
    assert pdist([cielab(plots.COLOURS[name], sight) for name in names]).min() > least


def test_a_model_that_the_book_does_not_know_keeps_its_name_and_can_be_drawn(axes):
    lines = [axes.plot([0, 1], **plots.look(model))[0] for model in ("ex-dvmf", "Mine")]
    assert [line.get_label() for line in lines] == ["ex-DVMF", "Mine"]
    assert lines[1].get_color() not in plots.COLOURS.values()


def test_the_style_reaches_new_figures(axes):
    assert [axes.plot([0, 1])[0].get_color() for _ in range(2)] == [plots.BLUE, plots.ORANGE]


@pytest.mark.parametrize("covariance", [[[3, 1.2], [1.2, 1]], [[1, -0.9], [-0.9, 4]], np.eye(2)])
def test_an_ellipse_lies_at_its_mahalanobis_distance_and_in_view(axes, covariance):
    mean, angles = np.array([5, -2]), np.linspace(0, 2 * np.pi, 30)
    plots.ellipse(axes, mean, covariance, radius=2, color=plots.RED)
    (patch,) = axes.patches
    points = patch.get_patch_transform().transform(np.c_[np.cos(angles), np.sin(angles)])
    squared = ((points - mean) @ np.linalg.inv(covariance) * (points - mean)).sum(1)
    np.testing.assert_allclose(squared, 2**2)
    assert all(axes.viewLim.contains(*point) for point in points)
    assert mpl.colors.same_color(patch.get_edgecolor(), plots.RED)


def test_a_singular_covariance_is_drawn_as_a_line(axes):
    plots.ellipse(axes, [0, 0], np.outer([3, 4], [3, 4]))
    assert sorted([axes.patches[0].width, axes.patches[0].height]) == pytest.approx(
        [0, 10], abs=1e-6
    )


@pytest.mark.parametrize(
    ("name", "matrix"), [("duple", "precision"), ("duple-covariance", "covariance")]
)
def test_a_relation_map_says_which_matrix_it_shows(axes, fitted, name, matrix):
    chosen = ["wry", "horror", "cosy"]
    relations = fitted(name).relations("u000", chosen)
    plots.relation_map(axes, relations)
    (image,) = axes.images
    np.testing.assert_array_equal(image.get_array(), relations)
    assert image.get_clim() == (-1, 1)
    assert matrix in image.colorbar.ax.get_ylabel()
    for labels in (axes.get_xticklabels(), axes.get_yticklabels()):
        assert [label.get_text() for label in labels] == chosen
