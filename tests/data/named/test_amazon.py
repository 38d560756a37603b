import gzip
import json
from pathlib import Path

import pytest
from pandas.testing import assert_frame_equal

from duple_lite.data.named import amazon, load
from duple_lite.errors import InputError

META = "amazon-2014/meta_Clothing_Shoes_and_Jewelry.json.gz"
RATINGS = "amazon-2014/ratings_Clothing_Shoes_and_Jewelry.csv"
REVIEWS = "amazon-2014/reviews_Clothing_Shoes_and_Jewelry_5.json.gz"
PRODUCTS = [
    {
        "asin": "007",
        "title": "Ann's &quot;Silk&quot;\nScarf",
        "brand": "B&amp;Q",
        "related": {"also_bought": ["008"]},
        "categories": [["Wear", "Sale"], ["Wear", "Women", "Scarves"]],
    },
    {"brand": "Acme", "asin": "008", "categories": [["Wear", "Men", "Hats"], ["Wear", "Women"]]},
    {"asin": "009", "title": "NA", "categories": [["Wear", "Men"]]},
    {"asin": "010", "title": "For Women and Men", "categories": [["Wear", "Women's Gifts"]]},
    {"asin": "011"},
]
RATED = [("A", "007", 5), ("A", "008", 2), ("B", "009", 4), ("B", "010", 4), ("B", "012", 1)]


def zipped(lines):
    return gzip.compress("".join(f"{line}\n" for line in lines).encode())


@pytest.fixture(autouse=True)
def clothing(put):
    put(META, zipped(PRODUCTS))
    put(RATINGS, "".join(f"{user},{item},{stars}.0,1\n" for user, item, stars in RATED))
    reviews = [{"reviewerID": u, "asin": i, "overall": r, "unixReviewTime": 1} for u, i, r in RATED]
    put(REVIEWS, zipped(map(json.dumps, reviews)))


def test_women_and_men_are_categories_anywhere_in_the_paths(triples):
    assert triples(load("amazon-women")) == {("A", "007"): 5, ("A", "008"): 2}
    assert triples(load("amazon-men")) == {("A", "008"): 2, ("B", "009"): 4}


def test_titles_and_text():
    assert load("amazon-women").items[["title", "text"]].to_numpy().tolist() == [
        ['Ann\'s "Silk" Scarf', 'Ann\'s "Silk" Scarf, B&Q, Wear, Sale, Women, Scarves'],
        ["Acme Hats", "Acme, Wear, Men, Hats, Women"],
    ]


def test_flattened_paths_give_the_same_items_and_text(put):
    nested = load("amazon-women").items["text"]
    flat = [
        {**p, "categories": [[name for path in p.get("categories", []) for name in path]]}
        for p in PRODUCTS
    ]
    put(META, zipped(flat))
    assert load("amazon-women").items["text"].to_dict() == nested.to_dict()


def test_phones_keep_products_without_metadata(put):
    put("amazon-2014/meta_Cell_Phones_and_Accessories.json.gz", zipped(PRODUCTS))
    put("amazon-2014/ratings_Cell_Phones_and_Accessories.csv", "A,011,5.0,1\nA,012,4.0,1\n")
    assert load("amazon-phones").items["title"].to_dict() == {"011": "011", "012": "012"}


def test_every_5core_review_is_a_like(triples):
    data = load("amazon-women-5core")
    assert triples(data) == {("A", "007"): 1, ("A", "008"): 1}
    assert (data.like_from, load("amazon-women").like_from) == (1, 4)


@pytest.mark.parametrize("name", ["amazon-women", "amazon-men", "amazon-men-5core"])
def test_the_second_load_comes_from_the_cache_unchanged(name, monkeypatch):
    first = load(name)
    monkeypatch.delattr(amazon, "_read_products")
    second = load(name)
    assert_frame_equal(first.ratings, second.ratings)
    assert_frame_equal(first.items, second.items)
    assert list(first.users) == list(second.users)


def test_a_changed_source_is_read_again(put, triples):
    load("amazon-men")
    put(RATINGS, "C,009,3.0,1\n")
    assert triples(load("amazon-men")) == {("C", "009"): 3}
    put(META, zipped([{"asin": "009", "title": "Cap", "categories": [["Men"]]}]))
    assert list(load("amazon-men").items["title"]) == ["Cap"]


def test_a_damaged_cache_is_rebuilt(folder, triples):
    expected = triples(load("amazon-men"))
    (cache,) = (folder / "amazon-2014/prepared").iterdir()
    cache.write_bytes(cache.read_bytes().replace(b"B,009,4", b"B,009,1"))
    assert b"B,009,1" in cache.read_bytes()
    assert triples(load("amazon-men")) == expected
    assert b"B,009,4" in cache.read_bytes()


@pytest.mark.parametrize("step", ["mkdir", "replace"])
def test_a_cache_that_cannot_be_written_is_done_without(step, folder, monkeypatch, triples):
    def refuse(*args, **options):
        raise PermissionError("read-only")

    monkeypatch.setattr(Path, step, refuse)
    assert triples(load("amazon-men")) == {("A", "008"): 2, ("B", "009"): 4}
    assert not list(folder.glob("amazon-2014/prepared/*"))


def test_metadata_is_never_run(put, tmp_path):
    witness = tmp_path / "ran"
    put(META, zipped([f"{{'asin': '009', 'categories': [['Men']], 'x': open('{witness}', 'w')}}"]))
    with pytest.raises(InputError, match=META):
        load("amazon-men")
    assert not witness.exists()


@pytest.mark.parametrize("name", [META, REVIEWS])
@pytest.mark.parametrize("keep", [0, 40, -3])
def test_a_truncated_file_is_named(name, keep, folder, put):
    put(name, (folder / name).read_bytes()[:keep])
    with pytest.raises(InputError, match=name):
        load("amazon-men-5core")
