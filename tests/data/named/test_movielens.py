from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from duple_lite.data.named import load
from duple_lite.errors import InputError

SMALL = {
    "ml-latest-small/ratings.csv": (
        "userId,movieId,rating,timestamp\r\n1,10,4.5,20\r\n1,10,1.0,10\r\n1,2,3.0,5\r\n2,3,4.0,5\r\n"
    ),
    "ml-latest-small/movies.csv": (
        "movieId,title,genres\r\n"
        '2,"Été, L\' (1990)",Sci-Fi|Film-Noir\r\n'
        "3,NA,(no genres listed)\r\n"
        "4,Unrated (2000),Drama\r\n"
        "10,Salt &amp; Pen&notes (2001) ,Drama\r\n"
    ),
    "ml-latest-small/tags.csv": (
        'userId,movieId,tag,timestamp\r\n1,2,slow,1\r\n2,2,"dark, wet",2\r\n3,2,slow,3\r\n'
        "1,3,null,4\r\n"
    ),
}
MILLION = {
    "ml-1m/ratings.dat": b"1::2::5::978300760\n7::2::3::978300761\n",
    "ml-1m/movies.dat": "2::Misérables, Les (1995)::Drama|Musical\n".encode("latin-1"),
}


def zip_up(path, files):
    path.parent.mkdir(exist_ok=True)
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("zipped", [False, True])
def test_the_csv_layout(zipped, folder, put, triples):
    if zipped:
        zip_up(folder / "ml-latest-small.zip", SMALL)
    else:
        for name, content in SMALL.items():
            put(name, content)
    data = load("ml-small")
    assert (data.name, data.like_from, data.min_likes) == ("ml-small", 4, 10)
    assert triples(data) == {("1", "10"): 4.5, ("1", "2"): 3, ("2", "3"): 4}
    assert data.items.to_numpy().tolist() == [
        ["Été, L' (1990)", "Été, L' (1990), SciFi, FilmNoir", "dark, wet | slow | slow"],
        ["NA", "NA", "null"],
        ["Salt & Pen&notes (2001)", "Salt & Pen&notes (2001), Drama", ""],
    ]


def test_ml_1m_is_latin_1(folder, triples):
    zip_up(folder / "ml-1m.zip", MILLION)
    data = load("ml-1m")
    assert triples(data) == {("1", "2"): 5, ("7", "2"): 3}
    assert data.items.loc["2", "title"] == "Misérables, Les (1995)"


def test_ml_10m_is_utf_8_and_its_text_holds_quotes_and_colons(folder, triples):
    files = {
        "ml-10M100K/ratings.dat": "1::2::4.5::9\n1::3::5::9\n",
        "ml-10M100K/movies.dat": '2::"Léa: Part 2 (1995)::War\n3::東京 (1953)::Drama\n',
        "ml-10M100K/tags.dat": '1::2::"so-so::7\n4::2::a::b::8\n1::3::see:::9\n',
    }
    zip_up(folder / "ml-10m.zip", files)
    data = load("ml-10m")
    assert triples(data) == {("1", "2"): 4.5, ("1", "3"): 5}
    assert list(data.items["title"]) == ['"Léa: Part 2 (1995)', "東京 (1953)"]
    assert list(data.items["tags"]) == ['"so-so | a::b', "see:"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("ratings.dat", b""),
        ("ratings.dat", b"1::2::5::978300760\n7::2::3::9783"),
        ("ratings.dat", b"1::2::5::978300760\n7::2\n"),
        ("ratings.dat", b"1::2::five::978300760\n"),
        ("ratings.dat", b"<html>Sign in</html>\n"),
        ("movies.dat", b"2::Kites (1999)::Dra"),
        ("movies.dat", b"2::Kites (1999)\n"),
    ],
)
def test_a_damaged_file_is_named(name, content, put):
    for good in MILLION.items():
        put(*good)
    path = put(f"ml-1m/{name}", content)
    with pytest.raises(InputError, match=f"Cannot read {path}"):
        load("ml-1m")


def test_a_damaged_archive_is_named(folder):
    path = zip_up(folder / "ml-1m.zip", MILLION)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(InputError, match=f"Cannot read {path}"):
        load("ml-1m")
    zip_up(path, SMALL)
    with pytest.raises(InputError, match=f"Cannot read {path}.*movies.dat"):
        load("ml-1m")


def test_a_missing_column_is_named(put):
    for name, content in SMALL.items():
        put(name, content.replace("rating", "stars"))
    with pytest.raises(InputError, match=r"ratings\.csv: missing 'rating'"):
        load("ml-small")
