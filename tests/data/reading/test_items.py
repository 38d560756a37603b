"""The table of items: how it joins the ratings, how its quotes are read, and what its text is."""

import json

import pandas as pd
import pytest

import duple_lite as dl
from duple_lite.data import attributes
from tests.data.reading.shapes import FILMS, ROWS, json_lines, table

pytestmark = pytest.mark.filterwarnings("error")

RATINGS = table("user,item,rating", "{u},{i},{r}")
TITLE_WORDS = ["comet", "harbour", "iron", "paper", "road", "silent", "velvet"]
WORDS = sorted([*TITLE_WORDS, "drama", "horror", "western"])


def films(header, row):
    return table(header, row, FILMS)


def case(items, ratings=RATINGS, item="{i}", answers=()):
    return ratings, items, item, answers


SHAPES = {
    "MovieLens 100K": case(
        films(None, "{i}|{title}|01-Jan-1995||http://example.org/title?{i}|0|1|{genre}")
    ),
    "a date before the title": case(films(None, "{i}\t1995-01-{i:02}\t{title}\t{genre}")),
    "RecBole": case(
        films("item_id:token\tmovie_title:token_seq\tclass:token_seq", "{i}\t{title}\t{genre}")
    ),
    "IMDb": case(
        films(
            "tconst\ttitleType\tprimaryTitle\tgenres\tplot", "tt{i}\tmovie\t{title}\t{genre}\t\\N"
        ),
        table("user,item,rating", "{u},tt{i},{r}"),
        "tt{i}",
    ),
    "TMDB": case(films("id,title,genres", '{i},{title},"[{{""id"": 18, ""name"": ""{genre}""}}]"')),
    "goodbooks": case(
        films(
            "id,book_id,title,genre", lambda x: f"{x.i},{3 + 70 * (x.i - 1)},{x.title},{x.genre}"
        ),
        table("book_id,user_id,rating", "{i},{u},{r}"),
    ),
    "two columns that match well": case(
        films("id,book_id,title,genre", lambda x: f"{x.i},{x.i + 4},{x.title},{x.genre}"),
        table("book_id,user_id,rating", "{i},{u},{r}"),
        answers=["For id"],
    ),
    "an index beside the ids": case(
        films(",Nr,Title,Genre", lambda x: f"{x.i - 1},{x.i},{x.title},{x.genre}")
    ),
    "ids under an unknown name": case(
        films("year,Nr,title,genre", "1999,{i},{title},{genre}"), answers=["To match on Nr"]
    ),
    "Amazon 2023": case(
        json_lines(
            lambda x: (
                {"title": x.title, "categories": [x.genre], "parent_asin": f"B{x.i}"}
                | {"price": x.i if x.i % 2 else "n/a", "images": [{"large": "https://x.org"}]}
            ),
            FILMS,
        ),
        json_lines(
            lambda x: (
                {"rating": x.r, "title": "Fine", "user_id": x.u, "parent_asin": f"B{x.i}"}
                | {"asin": f"B{x.i}" + "V" * (x.n % 9 == 0), "helpful_vote": x.other}
            )
        ),
        "B{i}",
    ),
    "Amazon 2018, with the items first": case(
        json_lines(lambda x: {"asin": f"B{x.i}", "title": x.title, "category": [x.genre]}, FILMS),
        table(None, "B{i},A{u},{r},{t}"),
        "B{i}",
        ["To match on column 1"],
    ),
    "Yelp": case(
        json_lines(
            lambda x: (
                {"business_id": x.i, "name": x.title, "categories": x.genre}
                | {"attributes": {"WiFi": "free"} if x.i % 2 else None}
            ),
            FILMS,
        )
    ),
    "ratings of titles": case(
        films("movieId,title,genres", "{i},{title},{genre}"),
        table("user,film,rating", "{u},{title},{r}"),
        "{title}",
    ),
    "zeros lost from the items": case(
        films("isbn,title,genre", "45{i},{title},{genre}"),
        table("user,isbn,rating", "{u},045{i},{r}"),
        "045{i}",
    ),
    "zeros lost from the ratings": case(films("id,title,genre", "{i:04},{title},{genre}")),
    "a row for each genre": case(
        films("id,title,genre", "{i},{title},{genre}") + films(None, "{i},{title},")
    ),
    "addresses in the text": case(
        films("id,title,summary", "{i},{title},{genre} https://example.org/{i}")
    ),
}


@pytest.mark.parametrize(("ratings", "items", "item", "answers"), SHAPES.values(), ids=SHAPES)
def test_each_item_gets_its_own_title_and_words(follow, ratings, items, item, answers):
    data = follow(ratings, items, answers)
    assert data.items["title"].to_dict() == {
        item.format(i=x.i, title=x.title): x.title for x in FILMS
    }
    assert list(data.likes.attributes.names) == WORDS
    assert len(data.ratings) == len(ROWS)
    assert "attributes such as comet, drama, harbour, horror, road" in data.summary


def test_a_named_column_is_not_overruled_by_row_numbers(load):
    items = table("rank,item,title", lambda x: f"{x.i},{x.i + 9},{x.title}", FILMS)
    assert load(RATINGS, items).items.loc["10", "title"] == FILMS[0].title


def test_the_one_column_of_words_is_the_title_or_the_text(load):
    assert load(RATINGS, films("Nr,Titel", "{i},{title}")).items["title"].iloc[0] == FILMS[0].title
    assert load(RATINGS, films("Nr,Art", "{i},{genre}")).items.iloc[0].tolist() == [
        "1",
        "Horror",
        "",
    ]


def test_rows_of_one_item_pool_their_text_and_tags(load):
    items = "item,title,genre,tag\n1,Alien,horror,space\n2,Heat,crime,\n1,Alien,scifi,dark\n"
    assert load(RATINGS, items).items.loc["1"].tolist() == [
        "Alien",
        "Alien, horror, scifi",
        "space|dark",
    ]


def test_entities_are_read_as_characters(load):
    data = load(RATINGS, "id,title\n1,Howard&#039;s Caf&eacute;\n2,Love&notes &amp; R&B\n")
    assert list(data.items["title"][:2]) == ["Howard's Café", "Love&notes & R&B"]


def doubled(title):
    return '"{}"'.format(title.replace('"', '""'))


STRAY = ['"Rolling Downhill', "Plain", 'The Single 12"']
QUOTING = {
    "none, and two meet by chance": ("\t", str, STRAY),
    "none, with commas between": (",", str, STRAY),
    "none, and one is left open": ("\t", str, STRAY[:2]),
    "none, and a title starts with a pair": ("|", str, ['"Weird" Al', 'A "B" C']),
    "only where there is a comma": (",", lambda t: doubled(t) if "," in t else t, ["A, B", *STRAY]),
    "doubled": (",", doubled, [*STRAY, 'The "Quiet", Orchard', "Two\nlines, or\nthree", "C:\\"]),
    "backslashes": (";", json.dumps, [*STRAY, 'Tales of "Salt"; and Others', '12"; or so']),
    "backslashes and lines": (",", lambda t: json.dumps(t).replace("\\n", "\n"), ['A "B"\nC']),
}


@pytest.mark.parametrize("before", [0, 60])
@pytest.mark.parametrize(("separator", "quote", "titles"), QUOTING.values(), ids=QUOTING)
def test_no_way_of_quoting_loses_a_row(load, separator, quote, titles, before):
    titles = ["Film"] * before + titles + ["Film"] * 12
    rows = [separator.join([str(n), quote(title), "Drama"]) for n, title in enumerate(titles, 1)]
    data = load(RATINGS, "\n".join([separator.join(["id", "title", "genre"]), *rows]))
    assert list(data.items["title"]) == [" ".join(title.split()) for title in titles]


def test_prose_with_as_many_commas_as_a_row_stays_one_cell(load):
    data = load(RATINGS, 'id,title,plot\n1,Alien,"In space\nno one, ever, hears"\n2,Heat,Cops\n')
    assert data.items.loc["1", "text"] == "Alien, In space no one, ever, hears"


@pytest.mark.parametrize("row", [1, 99])
@pytest.mark.parametrize(("separator", "quote"), [(",", doubled), ("\t", str)])
def test_a_long_description_is_read_on_any_row(load, row, separator, quote):
    plots = {n: "A long, long tale. " * (11_000 if n == row else 1) for n in range(1, 100)}
    lines = [f"{n}{separator}{quote(plot)}" for n, plot in plots.items()]
    data = load(RATINGS, "\n".join([f"id{separator}plot", *lines]))
    assert list(data.items["text"]) == [plot.strip() for plot in plots.values()]


def test_ids_that_match_nothing_are_shown(load):
    with pytest.raises(dl.InputError, match=r"such as '1', is among .*such as 'x1'"):
        load(RATINGS, films("id,title", "x{i},{title}"))


@pytest.mark.parametrize(
    ("texts", "shared"),
    [
        (["Война и мир", "ВОЙНА миров", "x"], ["война"]),
        (["一部关于爱情的电影", "爱情|科幻", "科幻"], ["爱情", "科幻"]),
        (["東京のアニメーション", "アニメーションと音楽", "東京"], ["アニメーション", "東京"]),
        (["प्रेम कहानी", "प्रेम", "the"], ["प्रेम"]),
        (["<b>The red</b>&nbsp;", "<b>the RED</b>&nbsp;", "blue"], ["red"]),
    ],
)
def test_words_that_two_items_share_are_attributes_in_any_script(load, texts, shared):
    items = pd.DataFrame({"item": [1, 2, 3], "description": texts})
    assert list(load(RATINGS, items).likes.attributes.names) == shared


def test_the_papers_filter_and_attributes_can_be_asked_for(load):
    ratings = pd.DataFrame({"user": ["keen"] * 10 + ["shy"] * 9, "item": range(19)})
    data = load(ratings, "id,title,genres\n1,Amélie,Drama\n2,Up,Drama|Sci-Fi\n3,Io,Sci-Fi\n")
    assert list(data.likes.stats().values()) == [2, 19, 19, 2]
    assert list(data.as_in_paper().likes.users) == ["keen"]
    assert "amélie" in data.as_in_paper().likes.attributes.names


def test_a_large_vocabulary_keeps_its_commonest_words(load, monkeypatch):
    monkeypatch.setattr(attributes, "MAX_ATTRIBUTES", 2)
    monkeypatch.setattr(attributes, "MAX_WORDS", 3)
    items = pd.DataFrame({"item": [1, 2, 3], "tags": ["zz,aa,yy,bb"] * 2 + ["zz,yy,cc,bb"]})
    assert list(load(RATINGS, items).likes.attributes.names) == ["yy", "zz"]
