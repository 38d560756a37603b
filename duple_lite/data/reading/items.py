"""The table of items: which of its columns the ratings refer to, and each item's title and text."""

import html
import re
from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd

from duple_lite.data.attributes import own_attributes
from duple_lite.data.dataset import sorted_ids
from duple_lite.data.reading import cells, names
from duple_lite.data.reading.columns import Column, Layout, first, named
from duple_lite.data.reading.options import Answer, Reading, question
from duple_lite.data.words import joined

ID_NAMES = ["item", "itemid", "id", *names.ITEMS]


def join(layout: Layout, rated: list[Column], reading: Reading) -> tuple[Column, Column]:
    """The one of the ``rated`` columns, and the column of the items, whose ids overlap most."""
    given = None if reading.id_column is None else layout.chosen(reading.id_column)
    shares = {}
    for column in rated:
        ids = _unpadded(column.ids)
        key = given or _id_column(layout, column, ids)
        # Two items may have one title, so ids are better where they will do.
        worth = 0.5 if column.key in names.TITLES and column.kind == "words" else 1
        shares[column, key] = worth * len(ids & _unpadded(key.ids)) / max(len(ids), 1)
        if shares[column, key] == 1:
            break
    return max(shares, key=shares.__getitem__)


def _unpadded(ids: Iterable[str]) -> set[str]:
    return {each.lstrip("0") or "0" for each in ids if each}


def _id_column(layout: Layout, rated: Column, ids: set[str]) -> Column:
    """The column with the likeliest name, unless another holds far more of the rated ``ids``."""
    likely = named(layout.columns, list(filter(None, [rated.key, *ID_NAMES])))
    if all(column.key in names.TITLES and column.key != rated.key for column in likely):
        likely[:0] = [c for c in layout.columns if c.name][:1]
    usual = first(c for c in likely if c.topic != "summary") or layout.columns[0]
    if (found := len(ids & _unpadded(usual.ids))) == len(ids):
        return usual
    # Small numbers match by chance, as years and ranks do, so they must also be named as ids.
    others = [c for c in layout.columns if c in likely or c.key.endswith("id") or c.kind == "words"]
    others = [column for column in others if not ids.isdisjoint(_unpadded(column.sample))]
    matches = {usual: found} | {column: len(ids & _unpadded(column.ids)) for column in others}
    best = max(matches, key=matches.__getitem__)
    if best is usual or (usual.key == rated.key and found >= 0.9 * matches[best]):
        return usual
    if found <= matches[best] / 3:
        return best
    raise question(
        f"Two columns of {layout.table.name} could hold the ids of the {len(ids):,} rated items.",
        *(
            (f"For {c.label}, which has {matches[c]:,}", "id_column", c.option)
            for c in (best, usual)
        ),
    )


def refuse_strangers(layout: Layout, key: Column, ratings: Layout, items: set[str]) -> None:
    """Stop if the two tables have no id in common, and name any column that would match."""
    rated, listed = _unpadded(items), _unpadded(key.ids)
    if not rated.isdisjoint(listed):
        return
    answers: list[Answer] = []
    for option, table, ids in (("id_column", layout, rated), ("item_column", ratings, listed)):
        shared = {column: len(ids & _unpadded(column.sample)) for column in table.columns}
        if shared[best := max(shared, key=shared.__getitem__)]:
            answers.append((f"To match on {best.label} of {table.table.name}", option, best.option))
    ours, theirs = sorted_ids(items)[0], next(filter(None, key.ids), "")
    raise question(
        f"No rated item, such as {ours!r}, is among the ids of {layout.table.name} (such as "
        f"{theirs!r}). Write the ids the same way in both, or name their column with --id-column.",
        *answers,
    )


def read_items(
    layout: Layout, key: Column, rated: set[str], reading: Reading
) -> tuple[pd.DataFrame, str]:
    """A row for each id in ``key``, with its title, text and tags; and a line of summary."""
    title, texts, tags = _text_columns(layout, key, reading)
    ids, padded = _as_rated(key.ids, rated)
    ids = ids[key.factors[0]]
    rows = pd.DataFrame({"title": title.read(_unescaped)[title.factors[0]] if title else ""}, ids)
    for n, column in enumerate(texts):
        is_list = column.key in names.LISTS or not (column.name or column is title)
        rows[n] = column.read(partial(_as_text, is_list, column is title))[column.factors[0]]
    rows["tags"] = [re.sub("[,;，、]", "|", line) for line in tags.lines()] if tags else ""
    nameless = int(rows[ids == ""].ne("").any(axis=1).sum())
    rows = rows[ids != ""]
    items = _pooled(rows)
    parts = items[list(range(len(texts)))].to_numpy()
    items = items[["title", "tags"]].assign(text=list(map(joined, parts)), item=items.index)

    listed = set(items.index)
    missing = sorted_ids(rated - listed)
    examples = _commonest_attributes(items)
    notes = {
        f"text = {' + '.join(column.label for column in texts)}": texts,
        f"{len(listed):,} items": True,
        f"{len(listed - rated):,} of them unrated": listed - rated,
        f"{nameless:,} rows left out with no id": nameless,
        f"{len(rows) - len(items):,} merged, pooling an item's text": len(rows) > len(items),
        f"{padded:,} ids matched without the leading zeros that a spreadsheet drops": padded,
        f"{len(missing):,} rated items have no row, such as {list(missing[:3])}": len(missing),
        f"attributes such as {', '.join(examples)}": examples,
        "no attributes (see --text-columns)": not examples,
    }
    account = layout.describe({"id": key, "title": title, "tags": tags}, texts)
    return items, "; ".join([account, *filter(notes.get, notes)]) + f".{layout.table.doubt}"


def _as_rated(ids: np.ndarray, rated: set[str]) -> tuple[np.ndarray, int]:
    """The ids, and how many were respelt to meet a rated one that differs only in leading zeros."""
    lost = pd.Series({each: each.lstrip("0") for each in rated.difference(ids)}, dtype=object)
    spare = pd.Series({each: each.lstrip("0") for each in set(ids) - rated if each}, dtype=object)
    lost, spare = lost.drop_duplicates(keep=False), spare.drop_duplicates(keep=False)
    respelt = spare.map(dict(zip(lost, lost.index, strict=True))).dropna().to_dict()
    return np.array([respelt.get(each, each) for each in ids], object), len(respelt)


def _text_columns(
    layout: Layout, key: Column, reading: Reading
) -> tuple[Column | None, list[Column], Column | None]:
    """The title, the columns that give attributes, and the tags. Dates and addresses give none."""
    worded = [c for c in layout.columns if c.kind not in ("dates", "addresses") and c is not key]
    tags = first(named(worded, names.TAGS))
    described = named(worded, ["text"]) or named(worded, [*names.LISTS, *names.PROSE])
    left = [c for c in worded if c.kind == "words" and c is not tags and c not in described]
    titles = named(worded, names.TITLES) + [c for c in left if c.key.endswith("title")]
    if not layout.has_header:
        titles, described = left, left[1:]
    elif not titles and key.key not in names.TITLES and len(left) == 1 and not described:
        titles = left if left[0].distinct_share > 0.8 else []
        described = [] if titles else left
    title = first(titles)
    if reading.title_column is not None:
        title = layout.chosen(reading.title_column)
        described = described if layout.has_header else left
    if (given := reading.text_columns) is not None:
        chosen = map(layout.chosen, [given] if isinstance(given, str | int) else given)
        return title, list(filter(None, chosen)), tags
    if described and described[0].key == "text":
        return title, described, tags
    heading = [title] if title else named([key], ["title", "name"])
    return title, heading + [column for column in described if column is not title], tags


def _unescaped(cell: object) -> str:
    """The cell as a line, with ``&amp;`` and the like as the characters that they stand for."""
    return re.sub(r"&#?\w+;", lambda found: html.unescape(found[0]), cells.as_line(cell))


def _as_text(is_list: bool, is_title: bool, cell: object) -> str:
    """A cell without markup or web addresses. In a list, Sci-Fi loses its hyphen to be one word."""
    line = _unescaped(cell)
    if not is_title and line.casefold() in cells.MISSING:
        return ""
    if re.match(r"""\[?\{["'][^"']*["']:""", line):  # records, as in {"id": 18, "name": "Drama"}
        line = "|".join(name for _, name in re.findall(r"""name["']: (["'])(.*?)\1""", line))
    line = re.sub(rf"</?[a-zA-Z][^<>]*>|&#?\w+;|{cells.ADDRESS}|\(no genres listed\)", " ", line)
    return line.replace("-", "").replace("|", ", ") if is_list else line


def _pooled(rows: pd.DataFrame) -> pd.DataFrame:
    """One row for each item, with its last title and all that its rows say, each thing once."""
    repeated = rows.index.duplicated(keep=False)
    if not repeated.any():
        return rows
    pool = dict.fromkeys(rows, lambda lines: joined(dict.fromkeys(lines)))
    pool["tags"] = lambda lines: "|".join(filter(None, dict.fromkeys(lines)))
    pool["title"] = lambda lines: ["", *filter(None, lines)][-1]
    return pd.concat([rows[~repeated], rows[repeated].groupby(level=0).agg(pool)])


def _commonest_attributes(items: pd.DataFrame) -> list[str]:
    """Five for the summary, from a sample that is quick to take apart into words."""
    found = own_attributes(items.iloc[:: len(items) // 1000 + 1])
    return list(found.names[np.argsort(-found.matrix.sum(axis=0), kind="stable")[:5]])
