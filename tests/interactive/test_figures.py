"""The figures, alone in a page. Those that need Chromium run under `make browser-test`."""

from contextlib import contextmanager
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import stats

from duple_lite import InputError
from duple_lite.evaluation.ranking import PROTOCOLS
from duple_lite.interactive import figures
from duple_lite.models.duple.equations import covariance_preference
from duple_lite.plots import NAMES

MARKUP = "</script><!-- <b>Tom & Jerry</b> $1 $2"
POINTS = pd.DataFrame(
    np.random.default_rng(0).normal(size=(60, 2)), [f"Film {n}" for n in range(60)], ["a", "b"]
)
SLIDERS = ("x", "y", "first", "second", "angle")


def record(data, model, recipe, value):
    """A made-up run, in which each metric differs from the others by a known amount."""
    metrics = {
        protocol: {name: value - 0.1 * row - 0.01 * column for column, name in enumerate(names)}
        for row, (protocol, names) in enumerate(PROTOCOLS.items())
    }
    return {"study": "table", "data": data, "model": model, "recipe": recipe, "metrics": metrics}


@pytest.fixture(scope="module")
def browser():
    from tools.browser import chromium  # a machine that only trains has no Playwright

    with chromium() as browser:
        yield browser


@contextmanager
def showing(browser, *shown, **options):
    """The figures at a phone's width. They must fit, raise nothing and fetch nothing."""
    faults = []
    phone = {"width": 390, "height": 800}
    with browser.new_context(viewport=phone, offline=True, **options) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: faults.append(request))
        page.set_content("<!DOCTYPE html>" + "".join(figure.html for figure in shown))
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert faults == []


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def state(page):
    return [float(page.input_value(f"#{name}")) for name in SLIDERS]


@pytest.mark.parametrize(
    "points",
    [POINTS[["a"]], POINTS.assign(b="text"), POINTS[:0], POINTS[:1], POINTS.assign(b=np.nan)],
)
def test_points_that_cannot_be_drawn_are_refused(points):
    with pytest.raises(InputError, match="points needs"):
        figures.preference(points)


def test_an_item_is_placed_by_what_else_its_fans_like(data):
    likes = data.likes
    pair = list(likes.attributes.names[[3, 1]])
    points, liked = figures.audiences(likes, pair), likes.matrix.toarray().astype(bool)
    has = [[name in likes.attributes.of(row) for name in pair] for row in range(liked.shape[1])]
    tastes = np.array([np.array(has)[row].mean(axis=0) for row in liked])
    rows = pd.Index(likes.items["title"]).get_indexer(points.index)
    expected = stats.zscore([tastes[liked[:, row]].mean(axis=0) for row in rows], ddof=1)
    np.testing.assert_allclose(points, expected, atol=1e-3)
    fans = liked.sum(axis=0)
    assert fans[rows].min() >= np.delete(fans, rows).max(initial=0)
    assert figures.audiences(likes, ["no such", "words"]).shape == points.shape


def test_other_models_users_and_records_are_refused(evaluated):
    with pytest.raises(InputError, match="a form of duple"):
        figures.explanations(evaluated("popularity").model, "u000")
    with pytest.raises(InputError, match="nobody"):
        figures.explanations(evaluated("duple").model, "nobody")
    with pytest.raises(InputError, match=r"Results\.of"):
        figures.results([{"study": "figure"}])


@pytest.mark.browser
def test_the_ranking_is_the_librarys(browser):
    with showing(browser, figures.preference(POINTS)) as page:
        for values in [(0, 0, 1, 1, 0), (0.5, -0.3, 2, 0.3, 30), (-1, 0.8, 0.4, 1.5, -70)]:
            for name, value in zip(SLIDERS, values, strict=True):
                page.fill(f"#{name}", str(value))
            mean, spreads, angle = torch.tensor(values, dtype=torch.float64).split(2)
            turn = torch.matrix_exp(angle.deg2rad() * torch.tensor([[0, -1], [1, 0]]))
            factor, floor = turn * (spreads**2 - 0.01).sqrt(), 0.01
            items = torch.cat([mean[None], torch.tensor(POINTS.to_numpy())])
            peak, *scores = covariance_preference(items, mean[None], factor[None], floor)[0].numpy()
            best = pd.Series(np.exp(scores - peak), POINTS.index).nlargest(10)
            by_distance = ((POINTS - mean.numpy()) ** 2).sum(axis=1).rank().astype(int)[best.index]
            assert texts(page, "#ranking td:nth-child(2)") == list(best.index)
            assert texts(page, "#ranking td:nth-child(3)") == [f"{share:.0%}" for share in best]
            assert texts(page, "#ranking td:nth-child(4)") == list(by_distance.astype(str))


@pytest.mark.browser
def test_the_handles_follow_the_pointer_and_the_button_starts_again(browser):
    with showing(browser, figures.preference(POINTS)) as page:
        start, handles = state(page), page.locator(".handle")
        for n, (right, down) in enumerate([(-20, -30), (25, 40), (-30, 20)]):
            box = handles.nth(n).bounding_box()
            handles.nth(n).hover()
            page.mouse.down()
            x, y = box["x"] + right, box["y"] + down
            page.mouse.move(x + box["width"] / 2, y + box["height"] / 2)
            page.mouse.up()
            moved = handles.nth(n).bounding_box()
            assert (moved["x"], moved["y"]) == pytest.approx((x, y), abs=2)
        assert all(now != before for now, before in zip(state(page), start, strict=True))
        page.press("#again", "Enter")
        assert state(page) == start


@pytest.mark.browser
def test_a_finger_drags_or_taps_the_mean_with_the_ranking_in_view(browser):
    with showing(browser, figures.preference(POINTS), has_touch=True) as page:
        mean, ranking = page.locator(".handle").last, texts(page, "#ranking td")
        box, touch = mean.bounding_box(), page.context.new_cdp_session(page)
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for kind, at in [("Start", [(x + 5, y + 5)]), ("Move", [(x + 60, y - 40)]), ("End", [])]:
            fingers = [{"x": across, "y": down} for across, down in at]
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
        assert mean.bounding_box()["x"] == pytest.approx(box["x"] + 60, abs=2)
        assert texts(page, "#ranking td") != ranking
        page.touchscreen.tap(x - 70, y)
        assert mean.bounding_box()["x"] == pytest.approx(box["x"] - 70, abs=2)

        # A small phone shows about 600 px of a page.
        plane, rows, controls = (
            page.locator(part).bounding_box() for part in ("#plane", "#ranking", ".controls")
        )
        assert rows["y"] + rows["height"] - plane["y"] < 600
        assert 0 < controls["y"] + controls["height"] - rows["y"] < 600


@pytest.mark.browser
def test_the_brief_figure_takes_each_shape_by_keyboard(browser):
    with showing(browser, figures.preference(POINTS, brief=True)) as page:
        rankings = set()
        for name in ("Both or neither", "One or the other", "Round"):
            page.get_by_role("button", name=name).press("Enter")
            rankings.add(tuple(texts(page, "#ranking td:nth-child(2)")))
        assert len(rankings) == 3
        assert page.inner_text("#summary") == "A point would pick 5 of these 5."


@pytest.mark.browser
def test_no_word_breaks_in_the_results(browser):
    records = [
        record("ml-small", *run, 0.5)
        for run in [("popularity", "reference"), ("ease", "reference")]
    ]
    broken = """(cells) => cells.flatMap((cell) => [...cell.textContent.matchAll(/\\w+/g)]
      .filter((word) => {
        const range = new Range();
        range.setStart(cell.firstChild, word.index);
        range.setEnd(cell.firstChild, word.index + word[0].length);
        const edge = cell.closest("th").getBoundingClientRect().right;
        return range.getClientRects().length > 1 || range.getBoundingClientRect().right > edge;
      }).map((word) => word[0]))"""
    with showing(browser, figures.results(records)) as page:
        assert "reference" in texts(page, "#rows th > *")
        assert page.locator("#rows th > *").evaluate_all(broken) == []


@pytest.mark.browser
@pytest.mark.parametrize(
    ("name", "positive"), [("duple", "one stands in"), ("duple-covariance", "the two go together")]
)
def test_a_user_is_shown_as_the_library_explains_them(browser, evaluated, name, positive):
    model = evaluated(name).model
    likes, users = model.likes, ["u003", "u010"]
    with showing(browser, figures.explanations(model, users)) as page:
        assert f"above 0: {positive}" in page.inner_text("#signs")
        for user, size in product(users, (2, 10)):
            page.select_option("#user", index=users.index(user))
            page.fill("#size", str(size))
            expected = model.recommend(user, profile_size=size)
            reasons = [f"for its {text}" if text else "no reason" for text in expected["because"]]
            assert texts(page, "#recommended span:first-child") == list(expected["title"])
            assert texts(page, "#recommended .because") == reasons
            assert texts(page, "#profile th") == list(model.profile(user, size).index)
            liked = likes.items["title"].iloc[likes.matrix[[likes.users.get_loc(user)]].indices]
            assert len(set(texts(page, "#history li")) & set(liked)) == 10
            relations = model.relations(user, texts(page, "#relations tbody th")).to_numpy()
            squares = np.array(texts(page, "#relations tbody td"), float)
            np.testing.assert_allclose(squares, relations.ravel(), atol=0.056)


@pytest.mark.browser
def test_titles_stay_text_and_a_figure_may_come_twice(browser, evaluated):
    model = evaluated("duple").model
    likes = replace(model.likes, items=model.likes.items.assign(title=MARKUP))
    plane = figures.preference(POINTS.set_axis([MARKUP] * 60).set_axis([MARKUP, "b"], axis=1))
    users = figures.explanations(replace(model, likes=likes), "u000")
    with showing(browser, plane, plane, users) as page:
        assert texts(page, "#ranking td:nth-child(2), #history li") == [MARKUP] * 30
        assert page.locator("b").count() == 0


@pytest.mark.browser
def test_the_results_follow_each_filter(browser):
    values = [0.50, 0.52, 0.57]
    records = [
        *(record("ml-small", "duple", "uniform", value) for value in values),
        record("ml-small", "bpr", "in-batch", 0.7),
        record("ml-small", "ease", "reference", 0.6),
        record("amazon-men-5core", "amr", "in-batch", 0.4),
    ]
    half = 100 * stats.t.ppf(0.975, 2) * stats.sem(values)
    with showing(browser, figures.results(records)) as page:

        def shown():
            return texts(page, "#rows span")

        assert shown() == [NAMES["ease"], "60.0", "DUPLE", f"53.0 ± {half:.1f}"]
        assert "BPR" in page.inner_text("#missing")
        assert page.inner_text("#stand-in") == ""
        page.select_option("#recipe", "in-batch")
        assert shown() == ["BPR", "70.0", NAMES["ease"], "60.0"]
        page.select_option("#metric", "ndcg@10")
        assert shown() == ["BPR", "67.0", NAMES["ease"], "57.0"]
        page.select_option("#protocol", "full")
        assert shown() == ["BPR", "49.0", NAMES["ease"], "39.0"]
        page.select_option("#data", "amazon-men-5core")
        assert shown() == ["AMR", "19.0"]
        assert page.inner_text("#heading") == "Test NDCG@10 (%) on amazon-men-5core (stand-in)"


@pytest.mark.browser
def test_with_no_records_everything_is_not_run(browser):
    with showing(browser, figures.results([])) as page:
        assert texts(page, "#rows tr") == []
        assert all(text.endswith("not run") for text in texts(page, "#data option"))
        assert page.inner_text("#missing").startswith(f"Not run: {NAMES['popularity']}")
