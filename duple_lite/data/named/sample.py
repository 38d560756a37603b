"""A small sample of a named data set, saved as a spreadsheet would save it, to practise on."""

from pathlib import Path

import numpy as np
import pandas as pd

from duple_lite.data import named
from duple_lite.errors import InputError
from duple_lite.files import write_atomically

USERS, ITEMS = 200, 600
PARTS = {"train": 0.8, "valid": 0.9, "test": 1.0}
"""Where each part ends, as a share of a user's ratings in order of time."""


def tables(name: str) -> dict[str, pd.DataFrame]:
    """The ``ratings`` of the first users for the items that they rated most, and those ``films``.

    Each user's ratings are also dealt into ``train``, ``valid`` and ``test``, in order of time.
    """
    source = named.load(name)
    rows = source.ratings[source.ratings["user"] < USERS]
    rows = rows[rows["item"].isin(np.argsort(-np.bincount(rows["item"]), kind="stable")[:ITEMS])]
    ratings = pd.DataFrame(
        {
            "Member": source.users[rows["user"]].str.zfill(3),
            "Film": source.items.index[rows["item"]],
            "Stars": rows["rating"].to_numpy(),
        }
    )
    times = rows["time"].to_numpy() if "time" in rows else 0
    shuffled = ratings.assign(time=times).sample(frac=1, random_state=0)  # which breaks ties
    shares = shuffled.groupby("Member")["time"].rank(method="first", pct=True).sort_index()
    if "time" in rows:
        ratings["Date"] = pd.to_datetime(times, unit="s")
    rated = source.items.iloc[np.unique(rows["item"])]
    rest = [text.removeprefix(title) for text, title in rated[["text", "title"]].to_numpy()]
    genres = ["|".join(text.replace(",", " ").split()) for text in rest]
    films = pd.DataFrame({"Film": rated.index, "Title": rated["title"].array, "Genres": genres})
    parts = pd.cut(shares, [0, *PARTS.values()], labels=list(PARTS))
    return {"ratings": ratings, "films": films} | {part: ratings[parts == part] for part in PARTS}


def write(folder: str | Path, name: str = "ml-small-2016") -> list[Path]:
    """Save the ``tables`` in ``folder``, with semicolons, decimal commas and Windows' encoding."""
    files = {}
    for part, table in tables(name).items():
        text = table.to_csv(sep=";", decimal=",", index=False, lineterminator="\r\n")
        content = f"A sample of {name}\r\n\r\n{text}".encode("cp1252", "replace")
        files[Path(folder, f"{part}.csv").expanduser()] = content
    for path, content in files.items():
        if path.exists() and not (path.is_file() and path.read_bytes() == content):
            raise InputError(f"{path} is there already, and is not the sample. Name a new folder.")
    for path, content in files.items():
        write_atomically(path, content)
    return list(files)
