"""Douban Book: ratings from 1 to 5, and each book's set of tags. Books have no titles."""

import ast

import pandas as pd

from duple_lite.data.named.download import File
from duple_lite.data.named.parsing import Frames, opened


def read(ratings: File, tags: File) -> Frames:
    """The ratings above 0, which marks a book as unrated, and the books' sorted tags."""
    with opened(ratings) as stream:
        table = pd.read_csv(stream, dtype={"User": int, "Book": int, "Rate": int}, na_filter=False)
        table = table[table["Rate"] > 0].rename(columns={"Time": "time"})
        table = table.assign(user=table["User"], item=table["Book"], rating=table["Rate"])
    with opened(tags) as stream:
        books = pd.read_csv(stream, dtype={"Book": int})
        joined = [" | ".join(sorted(ast.literal_eval(literal))) for literal in books["Tags"]]
        items = pd.DataFrame({"item": books["Book"], "tags": joined})
    return table.filter(["user", "item", "rating", "time"]), items
