"""Files in the shapes that people have: each is read rightly, at once or after a question."""

import json

import pandas as pd
import pytest

import duple_lite as dl
from tests.data.reading.shapes import ROWS, TITLES, json_lines, rated, table

pytestmark = pytest.mark.filterwarnings("error")

STARS, LIKES = rated(), rated(lambda x: 1)
BY_TITLE = rated(item="{title}")
EVENTS = ["view", "purchase", "remove_from_cart", "view", "cart"]
SALES = ["sold", "returned", "sold", "sold", "lost"]
BOUGHT = rated(lambda x: 1, only=lambda x: x.r == 2)
IN_ORDER = sorted(STARS, key=lambda pair: tuple(map(int, pair)))
ITEMS_ACROSS = "If the first row names the items"
FIRST = [x for x in ROWS if x.u == 1]
WORDS = {n: "abcdefghijklmno"[n - 1] * 3 for n in range(1, 16)}


def case(content, expected, *answers):
    return content, expected, answers


LONG = {
    "MovieLens 100K": case(table(None, "{u}\t{i}\t{r}\t{t}"), STARS),
    "RecBole": case(
        table("user_id:token\titem_id:token\trating:float\ttimestamp:float", "{u}\t{i}\t{r}\t{t}"),
        STARS,
    ),
    "Amazon 2018": case(
        json_lines(
            lambda x: (
                {"overall": x.r, "verified": x.n % 2 == 0, "reviewerID": x.u, "asin": x.i}
                | {
                    "reviewTime": f"{x.date:%m %d, %Y}",
                    "style": {"Size": "L"},
                    "unixReviewTime": x.t,
                }
                | (
                    {"vote": str(x.other), "image": ["https://example.org/a.jpg"]}
                    if x.n % 3
                    else {}
                )
            )
        ),
        STARS,
    ),
    "Yelp": case(
        json_lines(
            lambda x: (
                {"review_id": f"r{x.n}", "user_id": x.u, "business_id": x.i, "stars": x.r}
                | {"useful": x.other, "text": 'Fine,\n"really"', "date": str(x.date)}
            )
        ),
        STARS,
    ),
    "a JSON array": case(
        json.dumps([{"user": x.u, "item": x.i, "rating": x.r} for x in ROWS], indent=1), STARS
    ),
    "one column left for the rating": case(table("Person,Film,Feedback", "{u},{i},{r}"), STARS),
    "one column left for the item": case(table("user,hotel,rating", "{u},{i},{r}"), STARS),
    "one id left for the user": case(table("account_id,item,rating", "{u},{i},{r}"), STARS),
    "a header that stops short": case(table("user,item,,", "{u},{i},{r},{t}"), STARS),
    "row numbers and no header": case(
        table(None, "{n},u{u},i{i},{r}"), rated(user="u{u}", item="i{i}")
    ),
    "a form with a row for each rating": case(
        table("Timestamp,Name,Film,How good was it?,Comments", "{date},{u},{title},{r},"), BY_TITLE
    ),
    "sales and returns": case(
        table(
            "customer,product,qty,amount,till,status",
            lambda x: f"{x.u},{x.i},1,{x.n}.5,{'ab'[x.n % 2]},{SALES[x.r - 1]}",
        ),
        rated(lambda x: 1, only=lambda x: x.r not in (2, 5)),
        "To keep only sold",
    ),
    "a date before the item": case(table(None, "{u},{date},{i},{r}"), STARS),
    "seconds before the item": case(table(None, "{u},{t},{i}"), LIKES, "If it holds times"),
    "a reviewer's name": case(
        table("user_id,name,rating,gmap_id", lambda x: f"{x.u},{WORDS[x.u]},{x.r},{x.i}"), STARS
    ),
    "a review's title": case(
        table("user,hotel_id,title,rating", "{u},{i},Stay {n},{r}"), STARS, "If it is hotel_id"
    ),
    "a header of unknown words": case(
        table("who,what", "u{u},i{i}"), rated(lambda x: 1, "u{u}", "i{i}"), "If it is who"
    ),
    "words under unknown words": case(
        table("who,what", lambda x: f"{WORDS[x.u]},{x.title}"),
        {(WORDS[x.u], x.title): 1 for x in ROWS},
        "If it is:",
        "If it is who",
    ),
    "words with no header": case(
        table(None, lambda x: f"{WORDS[x.u]},{x.title}"), {(WORDS[x.u], x.title): 1 for x in ROWS}
    ),
    "a mean beside the user's rating": case(
        table("user,anime_id,rating,user_rating", "{u},{i},{mean},{r}"), STARS
    ),
    "a mean beside an unknown name": case(
        table("user,item,rating,Feedback", "{u},{i},{mean},{r}"), STARS, "If it is Feedback"
    ),
    "a mean alone": case(table("user,item,avg_rating", "{u},{i},{mean}"), LIKES),
    "two ratings": case(
        table("user,item,food_rating,rating", "{u},{i},{other},{r}"), STARS, "If it is rating"
    ),
    "two ratings, no header": case(
        table(None, "{u},x{i},{other},{r}"), rated(item="x{i}"), "If it is column 4"
    ),
    "one name twice": case(
        table("user,item,rating,rating", "{u},{i},{other},{r}"), STARS, "If it is column 4"
    ),
    "a rating beside a count": case(table("user,item,plays,rating", "{u},{i},{n},{r}"), STARS),
    "an age limit called rating": case(
        table("user,item,rating,score", lambda x: f"{x.u},{x.i},{'PG' if x.i % 2 else 'R'},{x.r}"),
        STARS,
    ),
    "a rank": case(table("user,item,rank", "{u},{i},{r}"), LIKES, "If every row"),
    "a flag": case(
        table("user,item,verified", lambda x: f"{x.u},{x.i},{x.r > 2}"), LIKES, "If every row"
    ),
    "harmless columns": case(
        table(
            ",user,item,price,source,version,genre,shelf,review",
            "{n},{u},{i},{other}.5,web,2,{genre},{genre} shelf,It was worth all of {r} hours",
        ),
        LIKES,
    ),
    "a user's country": case(
        table("user,item,country", lambda x: f"{x.u},{x.i},{'Peru' if x.u % 2 else 'Chad'}"), LIKES
    ),
    "Goodreads": case(
        table(
            "Member,Book Id,Title,ISBN,My Rating,Average Rating,Date Added,Shelf,Read Count",
            lambda x: (
                f'{x.u},{x.i},{x.title},"=""04{x.i}""",{x.r * (x.other > 2)},{x.mean},'
                f"{x.date:%Y/%m/%d},{'read' if x.other > 2 else 'to-read'},{int(x.other > 2)}"
            ),
        ),
        rated(only=lambda x: x.other > 2),
        "To leave them out",
    ),
    "one person's IMDb export": case(
        table(
            "Const,Your Rating,Date Rated,Title,URL,IMDb Rating,Year,Num Votes",
            "tt{i},{r},{date},{title},https://example.org/{i},{mean},199{other},{n}",
            FIRST,
        ),
        rated(user="me", item="{title}", only=lambda x: x.u == 1),
        "If all the rows",
    ),
    "Letterboxd, with a remake": case(
        table(
            "Member,Date,Name,Year,Letterboxd URI,Rating",
            lambda x: (
                f"{x.u},{x.date},{TITLES[max(x.i, 2)]},{1990 + x.i},https://x.org/{x.i},{x.r}"
            ),
        ),
        {(str(x.u), f"{TITLES[max(x.i, 2)]} {1990 + x.i}"): x.r for x in ROWS},
        "If it is Name+Year",
    ),
    "a shop's log": case(
        table(
            "event_time,event_type,product_id,price,user_id",
            lambda x: f"{x.date} UTC,{EVENTS[x.r - 1]},{x.i},{x.mean},{x.u}",
        ),
        BOUGHT,
        "To keep only purchase",
    ),
    "RetailRocket": case(
        table(
            "timestamp,visitorid,event,itemid,transactionid",
            lambda x: (
                f"{x.t}000,{x.u},{'transaction' if x.r == 2 else 'view'},{x.i},"
                + str(x.n) * (x.r == 2)
            ),
        ),
        BOUGHT,
        "To keep only transaction",
    ),
    "Taobao": case(
        table(None, lambda x: f"{x.u},{x.i},{4000 + x.i % 3},{'buy' if x.r == 2 else 'pv'},{x.t}"),
        BOUGHT,
        "To keep only buy",
    ),
    "events that do not matter": case(
        table("user,item,behavior_type", "{u},{i},{r}"), LIKES, "If it does not matter"
    ),
    "labels under an unknown name": case(
        table("user,item,how", lambda x: f"{x.u},{x.i},{'Not for me' if x.r == 2 else 'Loved it'}"),
        rated(lambda x: 1, only=lambda x: x.r != 2),
        "To keep only loved it",
    ),
    "ratings in words": case(
        table("user,item,rating", lambda x: f"{x.u},{x.i},{'poor' if x.r == 2 else 'good'}"),
        rated(lambda x: 1, only=lambda x: x.r != 2),
        "To keep only good",
    ),
    "two columns of labels": case(
        table(
            "user,item,device,how",
            lambda x: f"{x.u},{x.i},{'ab'[x.other % 2]},{'hid' if x.r == 2 else 'kept'}",
        ),
        rated(lambda x: 1, only=lambda x: x.r != 2),
        "If it is how",
        "To keep only kept",
    ),
    "Steam": case(
        table(None, '15160{u:04},"{title}",purchase,1.0,0\n15160{u:04},"{title}",play,{n}.5,0'),
        rated(lambda x: 1, "15160{u:04}", "{title}"),
        "To keep only purchase",
    ),
    "Last.fm 360K": case(
        table(None, lambda x: f"u{x.u}\tm{x.i}\t{x.title}\t{x.n + 1}"),
        rated(lambda x: x.n + 1, "u{u}", "m{i}"),
        "If every count",
    ),
}
for name, written in {
    "stars": lambda r: "★" * r,
    "full and empty stars": lambda r: "★" * r + "☆" * (5 - r),
    "emoji": lambda r: "⭐\ufe0f" * r,
    "fractions": "{}/5".format,
    "sentences": "{}.0 out of 5 stars".format,
    "labelled numbers": "{} - so so".format,
}.items():
    LONG[name] = case(table("user,item,Verdict", lambda x: f"{x.u},{x.i},{written(x.r)}"), STARS)  # noqa: B023

GRID = pd.DataFrame(map(vars, ROWS)).pivot(index="u", columns="i", values="r")
NAMED = GRID.rename(columns=TITLES)
FORM = NAMED.rename(columns="Rate these [{}]".format).astype("Int64").astype(object)
FORM = FORM.assign(Age=20 + GRID.index, Consent="Yes", Comments="None from me", Siblings=30)
FORM.insert(0, "Timestamp", "1/31/2024 15:45:12")
WIDE = {
    "a pivot table": case(GRID.rename_axis("userId").to_csv(), STARS),
    "titles across": case(NAMED.rename_axis("Name").to_csv(sep=";", decimal=","), BY_TITLE),
    "users across": case(NAMED.T.rename_axis("Film").to_csv(), BY_TITLE),
    "an empty corner": case(NAMED.rename_axis(None).to_csv(), BY_TITLE, ITEMS_ACROSS),
    "an empty corner, users across": case(
        NAMED.T.rename_axis(None).rename(columns=WORDS).to_csv(),
        {(WORDS[x.u], x.title): x.r for x in ROWS},
        "If the first row names the users",
    ),
    "an empty corner and ids": case(GRID.rename_axis(None).to_csv(), STARS, ITEMS_ACROSS),
    "zeros for gaps": case(GRID.fillna(0).rename_axis("user").to_csv(), STARS, "To leave them"),
    "ones and zeros": case(
        GRID.notna().astype(int).rename_axis("user").to_csv(), LIKES, "To leave them"
    ),
    "ticks": case(
        GRID.notna().replace({True: "x", False: ""}).rename_axis("user").to_csv(),
        LIKES,
        ITEMS_ACROSS,
    ),
    "words": case(
        GRID.map(lambda r: "poor" if r == 2 else "good", "ignore").rename_axis("user").to_csv(),
        rated(lambda x: 1, only=lambda x: x.r != 2),
        ITEMS_ACROSS,
        "To keep only good",
    ),
    "titles that sound like facts": case(
        "Member,Number rated,Star Wars,Ice Age,Total Recall,1917\na,3,1,5,,1\nb,2,,2,5,\n",
        {("a", "Star Wars"): 1, ("a", "Ice Age"): 5, ("a", "1917"): 1}
        | {("b", "Ice Age"): 2, ("b", "Total Recall"): 5},
    ),
    "a sparse sheet with an unknown corner": case(
        "Kunde,1,2,3\na,1,5,\nb,1,,5\n",
        {("a", "1"): 1, ("a", "2"): 5, ("b", "1"): 1, ("b", "3"): 5},
        ITEMS_ACROSS,
    ),
    "99 for gaps": case(GRID.fillna(99).rename_axis("user").to_csv(), STARS, "To leave them"),
    "totals": case(
        pd.concat([NAMED, NAMED.sum().to_frame("Total").T])
        .assign(Average=3.5)
        .rename_axis("Member")
        .to_csv(),
        BY_TITLE,
    ),
    "a form": case(FORM.rename_axis("Your name").to_csv(), BY_TITLE),
    "a form with words for gaps": case(
        FORM.fillna("Haven't seen it, sorry").rename_axis("Email Address").to_csv(),
        BY_TITLE,
        "If it means",
    ),
    "an anonymous form": case(
        FORM.to_csv(index=False), {(str(x.u + 1), x.title): x.r for x in ROWS}, ITEMS_ACROSS
    ),
}


@pytest.mark.parametrize(
    ("content", "expected", "answers"), (LONG | WIDE).values(), ids=LONG | WIDE
)
def test_a_shape_is_read_rightly_or_after_following_the_advice(
    follow, triples, content, expected, answers
):
    assert triples(follow(content, None, answers)) == expected


def test_a_pivoted_frame_is_read(load, triples):
    assert triples(load(GRID.rename_axis("user"))) == STARS
    assert triples(load(GRID.rename_axis(None), item_column="header")) == STARS


def test_a_sheet_of_bare_numbers_is_named_as_one(load):
    jokes = ((GRID - 3) * 4.31).round(2).fillna(99)
    with pytest.raises(dl.InputError, match="a row for each user and a column for each item"):
        load(jokes.set_axis([8] * len(jokes)).to_csv(header=False), like_from=5)
    data = load(jokes.to_csv(index=False), item_column="header", unrated=99, like_from=4)
    assert list(data.ratings["rating"] >= 4) == [STARS[pair] >= 4 for pair in IN_ORDER]


def test_the_summary_names_every_column(load):
    summary = load(LONG["Goodreads"][0], unrated=0).summary
    assert (
        "user = Member, item = Book Id, rating = My Rating, time = Date Added; "
        "not used: Title, ISBN, Average Rating, Shelf, Read Count;"
    ) in summary
    assert "not used: Age, Consent, Comments, Siblings;" in load(WIDE["a form"][0]).summary


@pytest.mark.parametrize("events", ["purchase,Cart", ["cart", "purchase"]])
def test_several_events_can_be_likes(load, triples, events):
    data = load(LONG["a shop's log"][0], events=events)
    assert triples(data) == rated(lambda x: 1, only=lambda x: x.r in (2, 5))
    assert f"{len(ROWS) - len(data.ratings)} with another event" in data.summary


def test_a_slip_in_the_events_is_named(load):
    with pytest.raises(dl.InputError, match=r"no event 'carts'\. event_type holds: cart, purchase"):
        load(LONG["a shop's log"][0], events="purchase,carts")


def test_one_rare_event_in_a_long_log_is_noticed(load):
    log = pd.DataFrame({"user": range(5000), "item": 1, "what": "seen"})
    log.loc[4321, "what"] = "hidden"
    with pytest.raises(dl.InputError, match=r"seen \(4,999\), hidden \(1\)"):
        load(log)
