"""What the values mean: likes, codes for "not rated", counts, times, and several tables."""

import numpy as np
import pandas as pd
import pytest

import duple_lite as dl
from duple_lite.data.reading.own import Reading, read_several
from duple_lite.data.repeats import latest
from tests.data.reading.shapes import ROWS, rated, table

pytestmark = pytest.mark.filterwarnings("error")


def scale(values, name="rating"):
    rows = (f"a,i{n},{value}\n" for n, value in enumerate(values.split()))
    return f"user,item,{name}\n{''.join(rows)}"


@pytest.mark.parametrize(
    ("content", "liked"),
    [
        (scale("1 3 3.5 4 5"), [0, 0, 0, 1, 1]),
        (scale("2 6 7 8 10"), [0, 0, 0, 1, 1]),
        (scale("0 1 1"), [0, 1, 1]),
        (scale("-1 1"), [0, 1]),
        (scale("👎 👍 Up"), [0, 1, 1]),
        (scale("FALSE True", "liked"), [0, 1]),
        (scale("1 1"), [1, 1]),
        ("user,item\na,x\na,y\n", [1, 1]),
        ("a,x,978300760\na,y,978300761\n", [1, 1]),
    ],
)
def test_usual_scales_need_no_option(load, content, liked):
    assert load(content).likes.matrix.toarray().tolist() == [liked]


@pytest.mark.parametrize(
    "content",
    [
        scale("1 12 340"),
        scale("2 3 5", "Play count"),
        scale("1 1 1 1 2 5"),
        scale("1 2 3"),
        scale("3 4 " * 9 + "10"),
        scale("-9.5 0 9"),
    ],
)
def test_an_unclear_scale_names_the_choice(load, content):
    with pytest.raises(dl.InputError, match=r"Say what a like is with --like-from"):
        load(content)
    data = load(content, like_from=-10)
    assert data.likes.matrix.nnz == len(data.ratings)


@pytest.mark.parametrize(
    ("points", "codes"),
    [(1, [0]), (2, [0]), (2, [-1]), (1, [99]), (1, [9]), (2, [-1, 0]), (1, [0, 99]), (2, [-99])],
)
def test_a_code_for_not_rated_is_asked_about_and_left_out(follow, load, triples, points, codes):
    def value(x):
        return points * x.r if x.other > 3 else codes[x.n % len(codes)]

    content = table("user,item,rating", lambda x: f"{x.u},{x.i},{value(x)}")
    data = follow(content, None, ["To leave them out"])
    assert (triples(data), data.like_from) == (rated(value, only=lambda x: x.other > 3), 4 * points)
    with pytest.raises(dl.InputError, match='may mean "not rated"'):
        load(content, like_from=4)
    assert triples(load(content, unrated="none", like_from=4)) == rated(value)


def test_a_zero_may_be_a_real_rating(follow, load):
    assert list(follow(scale("0 2 4 5"), None, ["If they are real"]).ratings["rating"]) == [
        0,
        2,
        4,
        5,
    ]
    for values in ("-2 -1 0 1 2", " ".join(map(str, range(101))) + " 70"):
        assert len(load(scale(values), like_from=1).ratings) == len(values.split())


def test_a_later_code_does_not_replace_a_rating(load, triples):
    assert triples(load("user,item,rating\na,x,5\na,x,0\n", unrated=[0])) == {("a", "x"): 5}


def test_the_only_like_may_give_way_to_a_later_rating(load, triples):
    assert triples(load("user,item,rating\na,x,5\na,x,2\n")) == {("a", "x"): 2}


def test_ratings_on_two_scales_are_refused(load):
    with pytest.raises(dl.InputError, match="out of 5 and out of 10"):
        load(scale("4/5 4/10"))


def test_low_marks_out_of_ten_are_no_likes(load):
    with pytest.raises(dl.InputError, match="reaches 8"):
        load(scale("2/10 4/10 5/10"))


SALES = "a,x,6\na,y,2\na,x,-6\nb,x,40\nb,x,1\n"
SUMS = {("a", "x"): 0, ("a", "y"): 2, ("b", "x"): 41}


@pytest.mark.parametrize("name", ["Quantity", "play_count", "Hours played", "times_watched"])
def test_counts_add_up(follow, triples, name):
    data = follow(f"user,item,{name}\n{SALES}", None, ["If every count"])
    assert (triples(data), data.likes.matrix.nnz, data.merged) == (SUMS, 2, 2)


def test_numbers_without_a_name_may_be_counts_or_ratings(follow, load, triples):
    content = "a,x,7\na,y,2\na,x,30\n"
    added = follow(content, None, ["If every count", "If the values are counts"])
    assert triples(added) == {("a", "x"): 37, ("a", "y"): 2}
    assert triples(load(content, like_from=1, repeats="latest"))["a", "x"] == 30


def test_the_rows_of_a_log_can_be_counted(load):
    log = "user,song\na,x\na,y\na,x\n"
    with pytest.raises(dl.InputError, match="--repeats add"):
        load(log, like_from=2)
    assert load(log, like_from=2, repeats="add").likes.matrix.toarray().tolist() == [[1, 0]]


TIMES = {
    "seconds": "{t}",
    "milliseconds": "{t}000",
    "nanoseconds": "{t}000000000",
    "seconds with a point": "{t}.0",
    "grouped": '"{t:,}"',
    "ISO": "{date:%Y-%m-%dT%H:%M:%SZ}",
    "UTC": "{date} UTC",
    "day first": "{date:%d/%m/%Y %H:%M:%S}",
    "month first": "{date:%m/%d/%y %I:%M:%S %p}",
    "month names": "{date:%a %b %d %H:%M:%S +0000 %Y}",
}
IN_ORDER = sorted(ROWS, key=lambda x: (x.u, x.i))


@pytest.mark.parametrize("name", ["timestamp", "reviewed_at"])
@pytest.mark.parametrize("time", TIMES.values(), ids=TIMES)
def test_times_are_kept_as_seconds_and_the_latest_rating_counts(load, triples, name, time):
    older = [type(x)(**vars(x) | {"t": 10**9, "date": pd.Timestamp(10**9, unit="s")}) for x in ROWS]
    content = table(f"user,item,rating,{name}", "{u},{i},{r}," + time)
    data = load(content + table(None, "{u},{i},{other}," + time, older))
    assert triples(data) == rated()
    assert data.ratings["time"].dtype == np.float64
    assert list(data.ratings["time"]) == [x.t for x in IN_ORDER]


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (["3", "", "2.5"], [3, np.nan, 2.5]),
        ([20240131, 20240201, 7], [20240131, 20240201, 7]),
        ([1.5, None, 2.0], [1.5, np.nan, 2]),
        (["1970-01-02", "n/a", "1970/01/01 3:00:00 AM GMT+2"], [86400, np.nan, 3600]),
        (pd.to_datetime(["1970-01-02", None, "1969-12-31"]), [86400, np.nan, -86400]),
        (pd.to_datetime(["1970-01-01 01:00+01:00"] * 3), [0, 0, 0]),
    ],
)
def test_other_times(load, times, expected):
    data = load(pd.DataFrame({"user": "a", "item": [1, 2, 3], "time": times}))
    np.testing.assert_array_equal(data.ratings["time"], expected)


def test_a_date_and_an_hour_are_one_time(load):
    data = load("user,item,rating,date,time\na,x,5,1970-01-02,13:00\na,x,1,1970-01-02,9:00\n")
    assert data.ratings[["rating", "time"]].to_numpy().tolist() == [[5, 37 * 3600]]


def test_without_a_time_there_is_no_column(load):
    content = table("user,item,rating,release_date", "{u},{i},{r},1999-01-{i:02}")
    assert list(load(content).ratings) == ["user", "item", "rating"]


@pytest.mark.parametrize(
    ("header", "times", "reason"),
    [
        (
            "date",
            ["01/02/2024", "02/01/2024"],
            "line 2: '01/02/2024' may have its day or its month",
        ),
        ("date", ["2024-01-02", "soon"], "line 3: 'soon' is not a time"),
        ("read,added", ["2024-01-02,2024-01-01", "2024-01-01,2024-01-02"], "any of read, added"),
    ],
)
def test_a_doubtful_time_stops_the_run_only_where_it_decides(follow, load, header, times, reason):
    def content(second, name="rating"):
        return f"user,item,{name},{header}\na,x,5,{times[0]}\na,{second},4,{times[1]}\n"

    for data in load(content("y")), load(content("x", "plays"), like_from=1):
        assert "time" not in data.ratings
        assert "the times are not kept" in data.summary
        assert reason in data.summary
    with pytest.raises(dl.InputError, match=reason):
        load(content("x"))
    assert follow(content("x"), None, ["To let the last row"]).ratings["rating"].item() == 4


@pytest.mark.parametrize("spread", [1, 2**26], ids=["packed keys", "keys too wide to pack"])
def test_the_latest_rows_are_those_that_pandas_keeps(spread):
    table = pd.DataFrame(np.random.default_rng(0).integers(20, size=(900, 3), dtype=np.int32))
    expected = table.sort_values([0, 1, 2], kind="stable").drop_duplicates([0, 1], keep="last")
    users, items, times = table.to_numpy().T
    assert list(latest(users * spread, items * spread, times.take)) == list(expected.index)


def test_several_tables_are_one_data_set_with_one_like(save, load):
    def part(rows):
        return table("user,item,Feedback,date", lambda x: f"{x.u},{x.i},{2 * x.r},{x.date}", rows)

    # Alone, the second table would be on five points, and the third would have no ratings.
    places = {x.n: 0 if x.other > 2 else {1: 1, 2: 1, 5: 2}.get(x.r, 0) for x in ROWS}
    paths = [save(f"{n}.csv", part([x for x in ROWS if places[x.n] == n])) for n in range(3)]
    data, origin = read_several([*paths[:2], pd.read_csv(paths[2])], None, Reading())
    pd.testing.assert_frame_equal(data.ratings, load(part(ROWS)).ratings)
    assert (data.like_from, list(origin)) == (8, [places[x.n] for x in IN_ORDER])
    assert data.summary.splitlines()[2].startswith("ratings table 3 (data frame)")


def test_several_tables_share_the_items(save):
    paths = [save("train.csv", "user,item\na,x\na,x\n"), save("test.csv", "b,y\na,z\n")]
    data, origin = read_several(paths, save("i.csv", "id,title\nz,Zed\n"), Reading())
    assert (list(data.items["title"]), list(origin), data.merged) == (
        ["x", "y", "Zed"],
        [0, 1, 1],
        1,
    )


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (
            "user,item,rating\nb,x,4\na,y,1\n",
            r"'a' has item 'y' in both .*train.csv and .*test.csv",
        ),
        ("user,item\nb,x\n", r"train.csv has a column of ratings, and .*test.csv has none"),
    ],
)
def test_tables_that_do_not_go_together_are_refused(save, second, message):
    paths = [save("train.csv", "user,item,rating\na,x,5\na,y,2\n"), save("test.csv", second)]
    with pytest.raises(dl.InputError, match=message):
        read_several(paths, None, Reading())
