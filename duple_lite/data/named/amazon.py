"""The Amazon product data of 2014: ratings or 5-core reviews, and the products' metadata."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

import pandas as pd
from tqdm import tqdm

from duple_lite.data.named.download import File
from duple_lite.data.named.parsing import DAMAGE, Frames, opened, plain, read_table
from duple_lite.data.words import joined
from duple_lite.errors import InputError
from duple_lite.files import write_atomically

CACHE_VERSION = 2  # raise it whenever the same files would be prepared differently
RATINGS = {"user": str, "item": str, "rating": float, "time": int}
FIRST_KEY = re.compile(r"\{'asin': '(\w+)'")


def read(ratings: File, metadata: File, *, department: str | None = None) -> Frames:
    """The ratings of the products in the category ``department``, or of all products.

    The metadata takes minutes to parse, so the result is kept until either file changes.
    """
    stem = ratings.path.name.partition(".")[0]
    cache = ratings.path.parent / "prepared" / f"{stem}-{department or 'all'}.zip"
    states = [file.path.stat() for file in (ratings, metadata)]
    stamp = repr([CACHE_VERSION, *((s.st_size, s.st_mtime_ns) for s in states)]).encode()
    with suppress(*DAMAGE), ZipFile(cache) as archive:
        if archive.comment == stamp:
            parse = partial(pd.read_csv, na_filter=False)
            with archive.open("ratings.csv") as rated, archive.open("items.csv") as described:
                return parse(rated, dtype=RATINGS), parse(described, dtype=str)
    table = _read_ratings(ratings)
    items = _read_products(metadata, set(table["item"]), department)
    if department:
        table = table[table["item"].isin(items["item"])]
    with suppress(InputError):  # a read-only folder costs only time
        _keep(cache, stamp, {"ratings.csv": table, "items.csv": items})
    return table, items


def _read_ratings(file: File) -> pd.DataFrame:
    """The ratings, or a rating of 1 for each 5-core review."""
    if file.name.endswith(".csv"):
        return read_table(file, dict(enumerate(RATINGS.items())), header=None)
    with opened(file) as stream:
        reviews = map(json.loads, _lines(stream, file))
        rows = [(r["reviewerID"], r["asin"], 1.0, r["unixReviewTime"]) for r in reviews]
    return pd.DataFrame(rows, columns=list(RATINGS))


def _read_products(file: File, rated: set[str], department: str | None) -> pd.DataFrame:
    rows = []
    with opened(file) as stream:
        for line in _lines(stream, file):
            # Parsing a line costs far more than these two looks at it.
            first = FIRST_KEY.match(line)
            if (first and first[1] not in rated) or (department and department not in line):
                continue
            product = ast.literal_eval(line)  # Python literals, not JSON
            item, paths = product["asin"], product.get("categories", [])
            if not department or any(department in path for path in paths):
                rows.append((item, *_describe(product, paths)))
    return pd.DataFrame(rows, columns=["item", "title", "text"])


def _describe(product: dict[str, Any], paths: list[list[str]]) -> tuple[str, str]:
    """A product's title to show, and the text to take its attributes from."""
    title, brand = product.get("title") or "", product.get("brand") or ""
    categories = dict.fromkeys(name for path in paths for name in path)
    most_specific = max(paths, key=len, default=[])[-1:]
    shown = plain(title) or plain(" ".join([brand, *most_specific]))
    return shown, plain(joined([title, brand, *categories]))


def _lines(stream: IO[bytes], file: File) -> Iterator[str]:
    return map(bytes.decode, tqdm(stream, file.path.name, unit=" lines", delay=3, leave=False))


def _keep(cache: Path, stamp: bytes, tables: dict[str, pd.DataFrame]) -> None:
    content = BytesIO()
    with ZipFile(content, "w") as archive:
        archive.comment = stamp
        for name, table in tables.items():
            archive.writestr(name, table.to_csv(index=False))
    write_atomically(cache, content.getvalue())
