"""Items named as people type them."""

import pandas as pd
import pytest

import duple_lite as dl
from duple_lite import cli
from tests.planted import liking

TITLES = {
    "1": "Matrix, The (1999)",
    "2": "Matrix Reloaded, The (2003)",
    "3": "300 (2007)",
    "4": "Sabrina (1995)",
    "5": "Sabrina (1954)",
    "6": "Amélie (Fabuleux destin d'Amélie Poulain, Le) (2001)",
    "7": "Heat (1995)",
    "8": "Heat, The (2013)",
    "9": "Star Wars: Episode IV - A New Hope (1977)",
    "10": "Fast & Furious (2009)",
    "11": "霸王别姬",
    "12": "Spider-Man (2002)",
    "300": "Quiz Show (1994)",
}


@pytest.fixture(scope="module")
def model():
    items = pd.DataFrame({"item": list(TITLES), "title": list(TITLES.values())})
    data = liking({"all": TITLES, "one": ["12"]}, items)
    return dl.fit("duple-plus", data, phrases=False, device="cpu", progress=False)


@pytest.mark.parametrize(
    ("typed", "ids"),
    [
        ("The Matrix", "1"),
        ("matrix", "1"),
        ("the matrix (1999)", "1"),
        ("Matrix, The (1999)", "1"),
        ("sabrina 1954", "5"),
        ("AMELIE", "6"),
        ("Le fabuleux destin d’Amélie Poulain", "6"),
        ("Heat", "7"),
        ("the heat", "8"),
        ("fast and furious", "10"),
        ("霸王别姬", "11"),
        (["spiderman", "Spider Man", 12], "12"),
        ("300 (2007)", "3"),
        (["300", "heat"], "3 7"),
        (["300", "7"], "300 7"),
        (300, "300"),
        ("id:300", "300"),
        (pd.Series(["300"], name="item"), "300"),
    ],
)
def test_liked_and_exclude_find_the_items_meant(model, typed, ids):
    left = set(TITLES) - set(ids.split())
    assert set(model.recommend(liked=typed, k=99)["item"]) == left
    assert set(model.recommend("one", 99, exclude=typed)["item"]) == left - {"12"}


@pytest.mark.parametrize("keyword", ["liked", "exclude"])
def test_each_doubtful_title_gets_its_own_nearest(model, keyword):
    typed = ["Sabrina", "Star Wars", "Matrx", "The Matrix (1998)"]
    with pytest.raises(dl.InputError) as raised:
        model.recommend(None if keyword == "liked" else "one", **{keyword: typed})
    first, second, *others = str(raised.value).splitlines()
    assert "'Sabrina (1995)' (id:4) or 'Sabrina (1954)' (id:5)" in first
    assert "The nearest are 'Star Wars: Episode IV" in second
    assert ["The nearest are 'Matrix, The (1999)'" in line for line in others] == [True, True]


def test_a_title_that_is_another_items_id_is_never_guessed(model):
    with pytest.raises(dl.InputError, match=r"'Quiz Show \(1994\)' .* or '300 \(2007\)'"):
        model.recommend(liked="300")


def test_exclude_passes_over_an_unknown_id_but_not_an_unknown_title(model):
    assert len(model.recommend("one", 99, exclude=[999, "998", "tt01", "id:x"])) == len(TITLES) - 1
    with pytest.raises(dl.InputError, match="no item 'Gone with the Wind', nor any like it"):
        model.recommend("one", exclude="Gone with the Wind")


def test_the_command_says_what_it_understood(model, tmp_path, capsys):
    model.save(tmp_path)
    words = ["--liked", "the matrix", "300", "--exclude", "heat", "-k", "99"]
    assert cli.main(["recommend", str(tmp_path), *words]) == 0
    out, err = capsys.readouterr()
    assert err == "Liked: Matrix, The (1999); 300 (2007)\n"
    listed = {line.split()[2] for line in out.splitlines()[1:]}
    assert listed == set(TITLES) - {"1", "3", "7"}
