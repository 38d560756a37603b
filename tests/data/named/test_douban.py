import pytest

from duple_lite.data.named import load
from duple_lite.errors import InputError

RATINGS = "douban-book/book_shrink.csv"
TAGS = "douban-book/selected_book_top_1200_data_tag.csv"


@pytest.mark.parametrize(
    "ratings",
    [
        "User,Book,Rate\n1,10,2\n1,10,5\n1,11,0\n2,11,3\n3,10,0\n",
        "User,Book,Rate,Time,Tag\n"
        '1,10,5,2010-01-01T00:00:00+08:00,"小说,经典"\n'
        "1,10,2,2009-01-01T00:00:00+08:00,\n"
        "1,11,0,2009-01-01T00:00:00+08:00,\n"
        "2,11,3,,诗\n",
    ],
    ids=["three columns", "the publisher's five"],
)
def test_zero_is_unrated_and_the_latest_rating_counts(ratings, put, triples):
    put(RATINGS, ratings)
    put(TAGS, "Book,Tags\n10,\"{'小说', 'b', 'a, c'}\"\n11,set()\n")
    data = load("douban-book")
    assert triples(data) == {("1", "10"): 5, ("2", "11"): 3}
    assert data.merged == 1
    assert data.items["tags"].to_dict() == {"10": "a, c | b | 小说", "11": ""}


@pytest.mark.parametrize(
    ("name", "content"), [(TAGS, "Book,Tags\n10,\"{'a', \"\n"), (RATINGS, "User,Book\n1,10\n")]
)
def test_a_damaged_file_is_named(name, content, put):
    put(RATINGS, "User,Book,Rate\n1,10,2\n")
    put(TAGS, "Book,Tags\n10,{'a'}\n")
    put(name, content)
    with pytest.raises(InputError, match=name):
        load("douban-book")
