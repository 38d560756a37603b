"""One small sample, saved in every ordinary way, must read the same or be refused by name."""

import gzip
import lzma
import zipfile

import pandas as pd
import pytest

import duple_lite as dl
from duple_lite.data.reading import columns, tables

pytestmark = pytest.mark.filterwarnings("error")

HEADER = ["userId", "movieId", "rating", "timestamp"]
ROWS = [
    ["007", "1", "4.5", "978300760"],
    ["007", "2", "2", "1078300760"],
    ["7", "1", "5", "978300761"],
    ["NA", "3", "4", "978300762"],
    ["007", "2", "5", "978300000"],
    ["1e5", "2", "1.5", "978300763"],
]
RATED = {("007", "1"): 4.5, ("007", "2"): 2, ("7", "1"): 5, ("NA", "3"): 4, ("1e5", "2"): 1.5}
FRAME = pd.DataFrame(ROWS, columns=HEADER).astype({"movieId": int, "rating": float})
TITLES = ["Misérables, Les (1995)", 'Star Wars: "IV"', "Amélie"]
GENRES = ["Drama|Sci-Fi", "Sci-Fi", "Drama|Comedy"]
FILMS = pd.DataFrame({"movieId": [1, 2, 3], "title": TITLES, "genres": GENRES})


def text(rows=(HEADER, *ROWS), separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def dated(pattern):
    when = pd.to_datetime(FRAME["timestamp"].astype(int), unit="s")
    return FRAME.assign(timestamp=when.dt.strftime(pattern)).to_csv(index=False)


TEXTS = {
    "plain": text(),
    "no header": text(ROWS),
    "tabs with stray spaces": text(separator=" \t "),
    "double colons": text(ROWS, "::"),
    "bars": text(separator="|"),
    "decimal commas": text(separator=";").replace(".", ","),
    "decimal commas, no header": text(ROWS, ";").replace(".", ","),
    "quoted after spaces": text([[f'"{cell}"' for cell in row] for row in (HEADER, *ROWS)], ", "),
    "Windows": text(end="\r\n").encode("utf-8-sig"),
    "old Mac": text(end="\r").rstrip(),
    "UTF-16": text(separator="\t").encode("utf-16"),
    "UTF-32, big end first": ("\ufeff" + text()).encode("utf-32-be"),
    "a title": "Film club, spring\nExported by,Ann\n\n" + text(),
    "a title, no header": "Film club\n\n" + text(ROWS),
    "empty rows": text([HEADER, [], *ROWS[:2], ["  "], *ROWS[2:], [""] * 4, [""] * 2]),
    "totals": text([HEADER, *ROWS, ["Total", "11", "22", ""]]),
    "a trailing separator": text(end=",\n"),
    "other names": text([row[::-1] for row in (["USER ID", "Book", "Stars (1-5)", "Date"], *ROWS)]),
    "an index": FRAME.to_csv(),
    "ids with a point": FRAME.astype({"movieId": float}).to_csv(index=False),
    "reviews": FRAME.assign(review='Good,\n"very"').to_csv(index=False),
    "ISO dates": dated("%Y-%m-%d %H:%M:%S"),
    "day first": dated("%d/%m/%Y"),
    "month first": dated("%m/%d/%Y"),
    "month names": dated("%d %b %Y"),
}


@pytest.mark.parametrize("content", TEXTS.values(), ids=TEXTS)
def test_every_text_reads_the_same(load, triples, content):
    data = load(content)
    assert (triples(data), data.merged, data.like_from) == (RATED, 1, 4)


def zipped(table, path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("table.csv", table.to_csv(index=False))
        archive.writestr("__MACOSX/._table.csv", "")


WRITERS = {
    "a.xlsx": lambda table, path: table.to_excel(path, index=False, startrow=2, startcol=1),
    "a.PARQUET": lambda table, path: table.set_index("movieId").to_parquet(path),
    "a.csv.gz": lambda table, path: path.write_bytes(gzip.compress(table.to_csv().encode())),
    "a.zip": zipped,
    "a.jsonl.xz": lambda table, path: path.write_bytes(
        lzma.compress(table.to_json(orient="records", lines=True).encode())
    ),
    "a.tsv": lambda table, path: table.to_csv(path, sep="\t", header=False, index=False),
    "a.dat": lambda table, path: path.write_text(
        text(table.astype(str).to_numpy(), "::"), "latin-1"
    ),
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_recommends_as_the_frames_do(tmp_path, triples, name):
    paths = tmp_path / f"r{name}", tmp_path / f"i{name}"
    for table, path in zip((FRAME, FILMS), paths, strict=True):
        WRITERS[name](table, path)
    data, frames = dl.load(str(paths[0]), items=paths[1]), dl.load(FRAME, FILMS)
    assert (triples(data), list(data.items["title"])) == (RATED, TITLES)
    assert list(data.likes.attributes.names) == ["drama", "scifi"]
    first, second = (dl.fit("ease", each).recommend(each.users) for each in (data, frames))
    pd.testing.assert_frame_equal(first, second)


def test_one_workbook_may_hold_both_tables(tmp_path, triples):
    with pd.ExcelWriter(path := tmp_path / "club.xlsx") as book:
        FILMS.to_excel(book, sheet_name="Items", index=False)
        FRAME.to_excel(book, sheet_name="Ratings", index=False)
    data = dl.load(path, path)
    assert (triples(data), list(data.items["title"])) == (RATED, TITLES)


def test_frames_without_names_or_with_other_types(load, triples):
    when = pd.to_datetime(FRAME["timestamp"].astype(int), unit="s")
    typed = FRAME.astype({"userId": "category", "movieId": "Float64"}).assign(timestamp=when)
    assert triples(load(typed)) == triples(load(pd.DataFrame(ROWS))) == RATED
    lists = FILMS.assign(genres=FILMS["genres"].str.split("|"))
    assert list(load(FRAME, lists).likes.attributes.names) == ["drama", "scifi"]


@pytest.mark.parametrize("odd", ["0", "01", "0x1", "-1", "99999999999", "x"])
def test_one_odd_id_among_plain_numbers_stays_itself(load, odd):
    users = [*map(str, range(1, 200)), odd]
    assert set(load(text([user, "1", "5"] for user in users)).users) == set(users)


@pytest.mark.parametrize("padding", [0, 300])
@pytest.mark.parametrize(
    ("encoding", "titles"),
    [
        ("latin-1", ["Misérables", "Toy Story"]),
        ("cp1252", ["Das Mädchen", "It’s “Größe”"]),
        ("cp1250", ["Człowiek z żelaza", "Popiół i diament"]),
        ("cp1250", ["Ostře sledované vlaky", "Pelíšky"]),
        ("iso8859-2", ["Człowiek z żelaza", "Ziemia obiecana część pierwsza"]),
        ("cp1253", ["Κυνόδοντας", "Πολίτικη Κουζίνα"]),
        ("cp1254", ["Kış Uykusu", "Babam ve Oğlum"]),
        ("cp1255", ["ואלס עם באשיר", "ביקור התזמורת"]),
        ("cp1256", ["باب الحديد", "الرسالة"]),
        ("cp1257", ["Dievų miškas", "Gražuolė"]),
        ("cp874", ["ฉลาดเกมส์โกง", "พี่มากพระโขนง"]),
        ("cp1251", ["Брат", "Ирония судьбы"]),
        ("gbk", ["红楼梦", "霸王别姬"]),
        ("big5", ["紅樓夢", "霸王別姬"]),
        ("shift_jis", ["七人の侍", "千と千尋の神隠し"]),
        ("euc-kr", ["기생충", "올드보이"]),
        ("utf-16", ["红楼梦", "Amélie"]),
        ("utf-32", ["红楼梦", "Amélie"]),
        ("utf-8", ["é", "e"]),
    ],
)
def test_encodings(load, encoding, titles, padding):
    rows = [[str(n), title] for n, title in enumerate(["Plain Film"] * padding + titles, 1)]
    data = load(text(), text([["id", "title"], *rows]).encode(encoding))
    assert list(data.items["title"][-2:] if padding else data.items["title"][:2]) == titles
    assert ("is a guess" in data.summary) != encoding.startswith("utf")


def test_a_byte_order_mark_is_no_part_of_an_id_when_utf8_is_named(load, triples):
    quoted = text([f'"{cell}"' for cell in row] for row in ROWS)
    assert triples(load(quoted.encode("utf-8-sig"), encoding="utf-8")) == RATED


def test_the_options_overrule_the_guesses(load, triples):
    ratings = text([["Note", "Wer", "Was", "Wann"], *([r[2], *r[:2], r[3]] for r in ROWS)], " ")
    items = "Nr Bild Wort Art\n1 Ζορμπάς x red\n2 Ζ y red\n".encode("iso8859-7")
    roles = {"user_column": "wer", "item_column": 3, "rating_column": "1", "time_column": "Wann"}
    described = {"id_column": "Nr", "title_column": "Bild", "text_columns": ["Art"]}
    data = load(
        ratings, items, separator=" ", encoding="iso8859-7", like_from=2, **roles, **described
    )
    assert (triples(data), data.like_from) == (RATED, 2)
    assert data.items.loc["1"].tolist() == ["Ζορμπάς", "red", ""]
    assert triples(load(text(), time_column="none"))["007", "2"] == 5


def test_the_summary_accounts_for_every_row(tmp_path, capsys):
    ratings, items = tmp_path / "r.csv", tmp_path / "i.csv"
    ratings.write_text(text([HEADER, *ROWS, ["8", "1", "n/a", ""], ["", "1", "3", ""]]))
    items.write_text("id,name,price\n1,Old,3\n1,New,3\n02,Two,4\n,Lost,5\n")
    data = dl.load(ratings, items)
    assert capsys.readouterr() == ("", data.summary + "\n")
    assert data.summary.splitlines() == [
        f"{ratings} (utf-8, commas): user = userId, item = movieId, rating = rating, "
        "time = timestamp; ratings from 1.5 to 5, of which 4 or more is a like; 5 ratings by 4 "
        "users of 3 items; 1 merged, keeping a pair's latest rating; rows left out: 1 with no "
        "user (first at line 9), 1 with no rating (first at line 8).",
        f"{items} (utf-8, commas): id = id, title = name; not used: price; text = name; 2 items; "
        "1 rows left out with no id; 1 merged, pooling an item's text; 1 ids matched without the "
        "leading zeros that a spreadsheet drops; 1 rated items have no row, such as ['3']; no "
        "attributes (see --text-columns).",
    ]


BAD = {
    "a word": (text([HEADER, ROWS[0], [], ["1", "2", "good", ""]]), r"r.csv, line 4: 'good'"),
    "after two lines": ('user,item,rating,x\n1,1,5,"a\nb"\n1,2,inf,c\n', r"line 4: 'inf'"),
    "thousands": ("user;item;rating\n1;1;1,234\n", r"line 2: '1,234' is not a rating"),
    "cut short": (text() + "8,1", r"r.csv, line 8: '8,1' should have 4 fields, not 2"),
    "short, after two lines": ('user,item,x\n1,1,"a\nb"\n1,2\n1,3\n', "line 4: '1,2' should"),
    "a vast row": ("user,item,x\n" + "1,1,a\n" * 60 + "1,2," + "a" * 2**22, "over 1 MB"),
    "bare decimal commas": (text().replace(".", ","), "line 2: .* 4 fields, not 5"),
    "only totals": ("user,item,rating\nTotal,,3\n", "has no rows"),
    "dates for items": ("a,2024-01-01,5\na,2024-01-02,3\n", "no items in column 2"),
    "a rounded id": ("user,isbn\n1,9.78E+12\n", "line 2: .* has rounded"),
    "unknown names": ("Wer,Was,Note\n1,2,5\n", "holds the users.*Wer, Was, Note.*--user-column"),
    "one name twice": ("user,item,user\n1,2,1\n", "two columns 'user'"),
    "no likes": ("user,item,rating\n1,1,0\n1,2,0\n", "No rating .* reaches 1"),
    "empty": ("", "is empty"),
    "only a header": (text([HEADER]), "has no rows below its header"),
    "one column": ("1\n2\n", "--separator"),
    "JSON": ('{"user": 1, "item": 2}\n{"user": 1, "item"\n', "line 2: this is not JSON"),
    "Python's records": ("{'user': 1, 'item': 2}\n", "line 1: this is not JSON"),
    "a list for an id": ('{"user": 1, "item": [2, 3]}\n', "line 1: expected one value"),
    "markup": ("<table></table>\n", "looks like markup"),
    "not text": (b"PK\x03\x04\x14\0\0\0\x08\0", "does not look like text"),
}


@pytest.mark.parametrize(("content", "message"), BAD.values(), ids=BAD)
def test_what_cannot_be_read_is_named(load, content, message):
    with pytest.raises(dl.InputError, match=message):
        load(content)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"items": "id,title\n1,é\n".encode("cp1252"), "encoding": "utf-8"}, "i.csv, line 2"),
        ({"encoding": "martian"}, "unknown encoding"),
        ({"user_column": "who"}, "no column 'who'. Its columns are: userId"),
        ({"user_column": 1, "item_column": "userId"}, "two meanings"),
        ({"separator": "--"}, "one character"),
        ({"like_from": "high"}, "like_from must be"),
        ({"repeats": "sum"}, "repeats must be 'add' or 'latest'"),
        ({"item_column": "none"}, "cannot be none"),
        ({"sep": ";"}, "no option 'sep'"),
        ({"items": [1, 2]}, "a path or a data frame, not list"),
    ],
)
def test_a_bad_option_is_named(load, options, message):
    with pytest.raises(dl.InputError, match=message):
        load(text(), **options)


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.zip", "a.csv.gz", "absent.csv", "."])
def test_a_damaged_or_absent_file_is_named(tmp_path, name):
    if name.startswith("a."):
        (tmp_path / name).write_text(text())
    with pytest.raises(dl.InputError, match=tmp_path.name):
        dl.load(str(tmp_path / name))


@pytest.mark.parametrize(
    ("module", "limit", "what"),
    [(tables, "MAX_BYTES", "bytes"), (tables, "MAX_ROWS", "rows"), (columns, "MAX_IDS", "ids")],
)
def test_input_past_a_limit_is_refused(load, monkeypatch, module, limit, what):
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(dl.InputError, match=f"more than 3 {what}, the limit"):
        load(text())
