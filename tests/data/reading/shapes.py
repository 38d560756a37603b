"""One invented club's ratings, to be written in the shapes that public data sets have."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd

GENRES = ["Drama", "Horror", "Western"]
TITLES = {
    n: f"{first} {second}"
    for n, (first, second) in enumerate(
        (
            (a, b)
            for a in ("Silent", "Iron", "Paper", "Velvet")
            for b in ("Harbour", "Comet", "Road")
        ),
        1,
    )
}


def _rows():
    random = np.random.default_rng(0)
    pairs = [(u, i) for u in range(1, 16) for i in random.permutation(list(TITLES))[:8].tolist()]
    for n, (user, item) in enumerate(pairs):
        time = 1_705_000_000 + 200_000 * n
        yield SimpleNamespace(
            n=n,
            u=user,
            i=item,
            r=int(random.integers(1, 6)),
            other=int(random.integers(1, 6)),
            t=time,
            date=pd.Timestamp(time, unit="s"),
            title=TITLES[item],
            genre=GENRES[item % 3],
            mean=2 + item / 5,
        )


ROWS = list(_rows())
FILMS = [SimpleNamespace(i=i, title=title, genre=GENRES[i % 3]) for i, title in TITLES.items()]


def table(header, row, rows=ROWS):
    """A header, unless it is None, and a line for each row, from a template or a function."""
    lines = [row.format(**vars(each)) if isinstance(row, str) else row(each) for each in rows]
    return "\n".join([header] * (header is not None) + lines) + "\n"


def json_lines(record, rows=ROWS):
    return table(None, lambda each: json.dumps(record(each)), rows)


def rated(rating=lambda x: x.r, user="{u}", item="{i}", only=lambda x: True):
    """What ``triples`` should give."""
    return {(user.format(**vars(x)), item.format(**vars(x))): rating(x) for x in ROWS if only(x)}
