"""Splits by time and a user's own, through the public calls."""

import numpy as np
import pandas as pd
import pytest

import duple_lite as dl
from duple_lite.data.dataset import Dataset
from duple_lite.models import MODELS
from tests.planted import quick, same_weights, timed

RATINGS, ITEMS = timed()
LIKES = RATINGS[RATINGS["rating"] >= 4]
START, DAY = RATINGS["time"].min(), 86_400
CUTS = (START + 35 * DAY, START + 42 * DAY)


def load(ratings, items=ITEMS, **options):
    return dl.load(ratings, items, quiet=True, **options)


def pairs(table):
    return set(zip(table["user"], table["item"], strict=True))


def with_a_planted_future(start):
    """From ``start`` on, a new craze, new people and a new item, and old ratings changed."""
    users = RATINGS["user"].unique()
    later = pd.concat(
        [
            pd.DataFrame({"user": users, "item": "i000", "rating": 5}),
            pd.DataFrame({"user": users, "item": "a new one", "rating": 5}),
            pd.DataFrame({"user": "a stranger", "item": ITEMS["item"][:30], "rating": 5}),
            RATINGS[::7].assign(rating=1),
        ]
    ).assign(time=START + 60 * DAY)
    old = RATINGS.assign(rating=RATINGS["rating"].mask(RATINGS["time"] >= start, 5))
    described = pd.DataFrame({"item": ["a new one"], "title": "Zombie", "text": "zombie western"})
    return pd.concat([old, later]), pd.concat([ITEMS, described])


@pytest.mark.parametrize("name", MODELS)
def test_nothing_after_the_second_cut_changes_a_model(name):
    keywords = {"split": "time", "cuts": CUTS, **quick(name, descriptions="tfidf")}
    first = dl.evaluate(name, load(RATINGS), **keywords)
    second = dl.evaluate(name, load(*with_a_planted_future(CUTS[1])), **keywords)
    assert first.figures() != second.figures()
    assert same_weights(first.model.network, second.model.network)
    assert first.model.network.settings == second.model.network.settings
    tables = [report.model.recommend(first.model.likes.users, 999) for report in (first, second)]
    pd.testing.assert_frame_equal(*tables, check_exact=True)


@pytest.mark.parametrize("name", ["popularity", "content", "duple", "bias"])
def test_what_follows_the_first_cut_only_chooses_the_epoch_and_the_blend(name):
    keywords = {"split": "time", "cuts": CUTS, **quick(name, epochs=1, blend=0.5)}
    both = (load(RATINGS), load(*with_a_planted_future(CUTS[0])))
    assert same_weights(*(dl.evaluate(name, data, **keywords).model.network for data in both))


def test_nothing_after_the_second_cut_changes_a_search():
    both = (load(RATINGS), load(*with_a_planted_future(CUTS[1])))
    keywords = {"split": "time", "cuts": CUTS, "trials": 5, "progress": False}
    pd.testing.assert_frame_equal(*(dl.tune("ease", data, **keywords).table for data in both))


def test_the_papers_filter_and_users_tags_know_nothing_of_the_future():
    data = Dataset.from_frames(RATINGS, ITEMS.assign(tags="later"), min_likes=10)
    data = Dataset(**vars(data) | {"users_wrote_tags": True})
    train, counts = dl.split(data, split="time", cuts=CUTS).train, LIKES.query("time < @CUTS[0]")
    assert set(train.users) == set(counts["user"].value_counts().loc[lambda n: n >= 10].index)
    assert len(train.users) < len(data.likes.users)
    assert set(train.items["tags"]) == {""}


def test_counts_add_up_only_as_far_as_the_cut():
    plays = pd.DataFrame(
        {"user": list("aaabbb"), "song": list("xxyxyz"), "plays": [2, 9, 5, 5, 5, 5]}
    )
    data = dl.load(plays.assign(time=[2, 8, 3, 4, 9, 5]), like_from=5, quiet=True)
    parts = dl.split(data, split="time", cuts=(6, 6)).frames()
    assert pairs(parts["train"]) == {("a", "y"), ("b", "x"), ("b", "z")}
    assert pairs(parts["test"]) == {("b", "y")}


def test_a_split_by_time_holds_the_likes_between_its_cuts_and_counts_the_rest():
    ratings = pd.concat(
        [RATINGS, pd.DataFrame([["late", "i001", 5, CUTS[1]]], columns=list(RATINGS))]
    )
    dates = [pd.Timestamp(cut, unit="s").isoformat() for cut in CUTS]
    report = dl.evaluate("popularity", load(ratings), split="time", cuts=dates)
    parts, known = report.split.frames(), set(ratings.query("time < @CUTS[0]")["item"])
    period = np.searchsorted(CUTS, LIKES["time"], side="right")
    for number, table in enumerate(parts.values()):
        expected = LIKES[(period == number) & LIKES["item"].isin(known)].drop(columns="rating")
        assert set(table.itertuples(index=False)) == set(expected.itertuples(index=False))
    new = LIKES[(period == 2) & ~LIKES["item"].isin(known)]
    counts = {"users": 1, "items": new["item"].nunique(), "pairs": len(new) + 1}
    assert report.unseen == counts | {"treatment": "left out"}
    assert "are left out" in repr(report)


@pytest.mark.parametrize("how", ["last", "time"])
def test_the_seed_breaks_ties_in_time_and_neither_row_order_nor_id_does(how):
    data = load(RATINGS)
    tests = [pairs(dl.split(data, split=how, seed=seed).frames()["test"]) for seed in range(30)]
    assert pairs(dl.split(load(RATINGS[::-1]), split=how).frames()["test"]) == tests[0]
    if how == "last":
        tied = LIKES[LIKES["time"] == LIKES.groupby("user")["time"].transform("max")]
    else:
        tied = LIKES[LIKES["time"] == RATINGS["time"].quantile(0.9, interpolation="higher")]
    assert len(pairs(tied) - tests[0]) > 2
    assert len(pairs(tied) - set.union(*tests)) <= 1  # one item may be too new to be tested


@pytest.mark.parametrize(("name", "rows"), [("popularity", LIKES), ("bias", RATINGS)])
def test_last_hides_each_users_two_latest(name, rows):
    parts = dl.evaluate(name, load(RATINGS), split="last").split.frames()
    train, validation, test = (
        table[["user", "item"]].merge(rows).groupby("user")["time"] for table in parts.values()
    )
    assert sum(map(len, parts.values())) == len(rows)
    assert set(test.size()) == set(validation.size()) == {1}
    assert (train.max() <= validation.min()).all()
    assert (validation.max() <= test.min()).all()


@pytest.fixture
def files(tmp_path):
    order = np.random.default_rng(0).integers(10, size=len(RATINGS))
    parts = {"train": order < 7, "validation": order == 7, "test": order > 7}
    for name, rows in parts.items():
        RATINGS[rows].to_csv(tmp_path / f"{name}.csv", index=False)
    return {name: tmp_path / f"{name}.csv" for name in parts}


@pytest.mark.parametrize(("name", "lowest"), [("popularity", 4), ("bias", 0)])
def test_a_users_own_split_is_kept(files, name, lowest):
    train, *_ = files.values()
    held = {"validation": files["validation"], "test": pd.read_csv(files["test"])}
    for data in (train, dl.load(train)):
        for part, table in dl.evaluate(name, data, **held).split.frames().items():
            assert pairs(table) == pairs(pd.read_csv(files[part]).query("rating >= @lowest"))


def test_recall_on_a_users_own_split_is_that_of_a_loop_and_counts_the_unseen(files):
    train, validation, test = (pd.read_csv(path).query("rating >= 4") for path in files.values())
    test = pd.concat([test, test[:1].assign(user="new"), test[:1].assign(item="unheard of")])
    report = dl.evaluate("ease", train, validation=validation, test=test, k=[5, 20], ridge=7.3)
    lists, recalls = report.lists(), []
    assert not pairs(lists) & (pairs(train) | pairs(validation))
    for user, own in test.query("user != 'new'").groupby("user"):
        recalls.append(own["item"].isin(lists["item"][lists["user"] == user]).mean())
    assert list(report.per_user["full", "recall@20"].drop("new")) == pytest.approx(recalls)
    assert report.coverage[5] == lists.query("rank <= 5")["item"].nunique() / len(
        report.split.train.items
    )
    assert report.unseen["users"] == 1
    assert report.unseen["items"] == len(set(test["item"]) - set(train["item"]))
    assert report.unseen["treatment"] == "scored"


def test_without_a_validation_file_one_is_drawn_from_training(files):
    parts = dl.split(files["train"], test=files["test"]).frames()
    assert parts["validation"]["user"].is_unique
    likes = pairs(pd.read_csv(files["train"]).query("rating >= 4"))
    assert pairs(parts["train"]) | pairs(parts["validation"]) == likes


def test_fit_chooses_on_the_given_validation_and_then_learns_from_both(files):
    keywords = {"validation": files["validation"], **quick("bpr", epochs=30, patience=2)}
    model = dl.fit("bpr", files["train"], **keywords)
    history = dl.evaluate(
        "bpr",
        dl.load(files["train"]),
        **keywords,
        test=pd.read_csv(files["train"])[:0].pipe(_one_more),
    ).history
    assert model.network.settings.epochs == history["ndcg@10"].argmax() + 1 < 30
    both = pd.concat(pd.read_csv(files[part]) for part in ("train", "validation"))
    assert model.likes.matrix.nnz == (both["rating"] >= 4).sum()


def _one_more(empty):
    """A test set that adds no user and no item."""
    unrated = min(set(ITEMS["item"]) - set(RATINGS.query("user == 'u000'")["item"]))
    return pd.DataFrame([["u000", unrated, 5, START]], columns=list(empty))


@pytest.mark.parametrize("how", ["random", "last", "time"])
@pytest.mark.parametrize("name", ["bpr", "bias"])
def test_refit_learns_from_validation_too_and_never_from_the_test(how, name):
    keywords = {"split": how, **quick(name, epochs=3)}
    plain, again = (dl.evaluate(name, load(RATINGS), refit=r, **keywords) for r in (False, True))
    before, after = plain.split.frames(), again.split.frames()
    assert pairs(after["train"]) >= pairs(before["train"]) | pairs(before["validation"])
    assert pairs(after["test"]) >= pairs(before["test"])
    assert not pairs(after["train"]) & pairs(after["test"])
    assert again.model.network.settings == plain.model.network.settings


def test_choose_by_picks_the_epoch():
    keywords = quick("bpr", epochs=12, patience=12)
    report = dl.evaluate("bpr", load(RATINGS), choose_by="full recall@3", **keywords)
    assert report.model.network.settings.epochs == report.history["recall@3"].argmax() + 1


@pytest.mark.parametrize(
    ("ratings", "keywords", "message"),
    [
        (RATINGS, {"split": "weekly"}, "split must be one of"),
        (RATINGS.drop(columns="time"), {"split": "last"}, "has no times"),
        (RATINGS.assign(time=RATINGS["time"].shift()), {"split": "time"}, "1 rows .* have no time"),
        (RATINGS.assign(time=START), {"split": "time"}, "the same time"),
        (RATINGS, {"split": "time", "cuts": (0.9, 0.8)}, "must be in order"),
        (RATINGS, {"split": "time", "cuts": ("2001-01-01", "2002-01-01")}, "run from 2023-11-14"),
        (RATINGS, {"split": "time", "cuts": ("soon", "later")}, "or a date"),
        (RATINGS, {"cuts": (0.5, 0.6)}, "cuts go with"),
        (RATINGS, {"k": [10, 0]}, "k must be"),
        (RATINGS, {"choose_by": "recall"}, "choose_by must be"),
        (RATINGS[:900], {"test": RATINGS[899:]}, "in both"),
        (RATINGS[:900], {"test": RATINGS[900:], "split": "last"}, "either the split"),
        (RATINGS[:900], {"validation": RATINGS[900:]}, "nothing to test on.*--test"),
        ("ml-small-2016", {"test": RATINGS}, "already whole"),
    ],
)
def test_a_split_that_cannot_be_made_says_why(ratings, keywords, message):
    with pytest.raises(dl.InputError, match=message):
        dl.evaluate("popularity", ratings, **keywords)


@pytest.mark.parametrize(("first", "second"), [("007", "7"), ("1197", "1,197"), ("1197", "1 197")])
def test_an_id_that_a_spreadsheet_respelt_in_one_part_is_refused(first, second):
    train = pd.DataFrame({"user": ["ann", "ann", "bo"], "item": [first, "70", "70"]})
    with pytest.raises(dl.InputError, match=f"has '{first}' and .* has '{second}'"):
        dl.load(train, test=pd.DataFrame({"user": ["bo"], "item": [second]}))
    both = pd.concat([train, pd.DataFrame({"user": ["ann"], "item": [second]})])
    assert len(dl.load(both, test=pd.DataFrame({"user": ["bo"], "item": [second]})).items) == 3
