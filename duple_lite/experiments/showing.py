"""Names, phrases, tables and downloads for the chapters that show recorded runs."""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from io import BytesIO
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from duple_lite.data.named import DATASETS
from duple_lite.errors import InputError
from duple_lite.files import write_atomically

NAMES = {"auc": "AUC", "mrr": "MRR", "hr@10": "HR@10", "ndcg@10": "NDCG@10"}
DATA_NAMES = {
    "ml-small": "MovieLens-small",
    "ml-1m": "MovieLens-1M",
    "ml-10m": "MovieLens-10M",
    "amazon-men": "Men's Clothing",
    "amazon-women": "Women's Clothing",
    "amazon-phones": "Cell Phones",
    "douban-book": "Douban",
}
"""The papers' names for their data sets."""
_COUNTS = ("none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
# Translucent, so that they suit a dark page as well as a light one.
_TINTS = {"▲": "rgba(0, 114, 178, 0.22)", "▼": "rgba(213, 94, 0, 0.22)"}
_WHOLE = 'style="white-space: nowrap"'
_HYPHENATED = re.compile(r"\(?\b\w{1,5}-\w+\)?")  # short enough to keep on one line, as ex-DVMF is


def original(data: str) -> str:
    """The paper's data set that ``data`` is, or stands in for."""
    return data.removesuffix("-5core")


def title(data: str, separator: str = " ") -> str:
    """A data set's name in the papers, which says if ours is a stand-in."""
    name = DATA_NAMES.get(original(data), data)
    return f"{name}{separator}(stand-in)" if DATASETS[data].stand_in else name


def listed(words: Iterable[object], form: str = "`{}`") -> str:
    """Words as English lists them, each in ``form``."""
    *first, last = [form.format(word) for word in words] or ["none"]
    return f"{', '.join(first)} and {last}" if first else last


def places(data: Iterable[str]) -> str:
    """Data sets as a sentence lists them."""
    return listed(map(title, data), "{}")


def count(number: int) -> str:
    """A whole number as a sentence has it: in words, up to ten."""
    return _COUNTS[number] if number < len(_COUNTS) else f"{number:,}"


def counted(number: int, noun: str) -> str:
    """A count with its noun, as "one run" or "12 runs"."""
    return f"{count(number)} {noun}{'s' * (number != 1)}"


def share(part: int, whole: int, noun: str) -> str:
    """A count out of a total, as "two of the five runs", "all five runs" or "no run"."""
    if part == whole:
        return f"{'the' if whole == 1 else 'all'} {counted(whole, noun)}"
    return f"{count(part)} of the {counted(whole, noun)}" if part else f"no {noun}"


def span(values: ArrayLike, form: str = ".1f") -> str:
    """The least and the greatest of some numbers, as "2.0 to 3.5", or one if they look the same."""
    numbers = pd.Series(np.ravel(values), dtype=float)
    form = f"+z{form[1:]}" if form.startswith("+") else f"z{form}"
    ends = (format(end, form).replace("-", "−") for end in (numbers.min(), numbers.max()))
    return " to ".join(dict.fromkeys(ends))


def spans(numbers: Sequence[int]) -> str:
    """Rising whole numbers, with each unbroken stretch as its two ends: 1–3, 7."""
    starts = [n for n in numbers if n - 1 not in numbers]
    ends = [n for n in numbers if n + 1 not in numbers]
    return ", ".join(f"{a}–{b}" if a < b else f"{a}" for a, b in zip(starts, ends, strict=True))


def signed(mean: float, half: float, digits: int = 1) -> str:
    """A difference and half its interval. One clearly above zero has ▲, and clearly below ▼."""
    text = f"{mean:+z.{digits}f}".replace("-", "−")
    if np.isnan(half):
        return text
    mark = "" if abs(mean) <= half else "▲ " if mean > 0 else "▼ "
    return f"{mark}{text} ± {half:.{digits}f}"


def say(*sentences: str) -> None:
    """Show these sentences as a paragraph of a notebook's prose."""
    from IPython.display import Markdown, display

    display(Markdown(" ".join(filter(None, sentences))))


@dataclass(frozen=True, repr=False)
class Html:
    """Markup that a notebook shows. Two pieces can be added together."""

    markup: str

    def _repr_html_(self) -> str:
        return self.markup

    def __add__(self, other: "Html") -> "Html":
        return Html(self.markup + other.markup)


def table(cells: pd.DataFrame, missing: str = "not run") -> Html:
    """A table of text, laid out to fit the column.

    Of two levels of row names, the first becomes a heading across the table. A cell that begins
    with ▲ or ▼ is tinted, and what follows a ± is set small, on a line of its own if need be.
    """
    if cells.empty:
        return Html("<p>Not run.</p>")
    head = []
    for level in range(cells.columns.nlevels):
        names = [
            (name, len(list(same))) for name, same in groupby(cells.columns.get_level_values(level))
        ]
        over = "center" if level < cells.columns.nlevels - 1 else "right"
        corner = _heading(cells.columns.names[level] or "", "col")
        head.append(corner + "".join(_heading(name, "col", width, over) for name, width in names))
    body, grouped = [], cells.index.nlevels > 1
    for group, part in cells.groupby(level=0, sort=False) if grouped else [("", cells)]:
        rows = [_group(group, cells.shape[1])] if grouped else []
        for name, row in zip(part.index.get_level_values(-1), part.to_numpy(), strict=True):
            texts = (missing if pd.isna(value) else str(value) for value in row)
            rows.append(_heading(name, "row") + "".join(map(_cell, texts)))
        body += rows
    thead, tbody = ("".join(f"<tr>{row}</tr>" for row in rows) for rows in (head, body))
    return Html(f'<table class="dataframe"><thead>{thead}</thead><tbody>{tbody}</tbody></table>')


def _heading(text: object, scope: str, width: int = 1, side: str = "left") -> str:
    style = f"text-align: {side}; vertical-align: {'bottom' if scope == 'col' else 'middle'}"
    style += "; font-weight: normal" if scope == "row" else ""
    across = f' colspan="{width}"' if width > 1 else ""
    words = _HYPHENATED.sub(rf"<span {_WHOLE}>\g<0></span>", escape(str(text)))
    return f'<th scope="{scope}"{across} style="{style}">{words}</th>'


def _group(text: object, columns: int) -> str:
    """A heading that runs on from the column of names, so that it is pinned when they are."""
    style = "text-align: left; white-space: nowrap; max-width: 0; border-right: 0"
    rest = f'<td colspan="{columns}" style="border-left: 0"></td>'
    return f'<th scope="rowgroup" style="{style}">{escape(str(text))}</th>{rest}'


def _cell(text: str) -> str:
    tint = f' style="background: {_TINTS[text[0]]}"' if text[:1] in _TINTS else ""
    figure, sign, spread = escape(text).partition(" ± ")
    if not sign:
        return f"<td{tint}>{figure}</td>"
    small = 'style="white-space: nowrap; font-size: 0.82em"'
    return f"<td{tint}><span {_WHOLE}>{figure}</span> <span {small}>±{spread}</span></td>"


def folded(summary: str, content: Html) -> Html:
    """Content behind a fold."""
    scrolling = 'class="pst-scrollable-table-container" style="overflow-x: auto"'
    box = f"<div {scrolling}>{content.markup}</div>"
    return Html(f"<details><summary>{escape(summary)}</summary>{box}</details>")


def picture(figure: Figure, alt: str) -> Html:
    """A figure as markup, so that it can go behind a fold."""
    file = BytesIO()
    figure.savefig(file, format="png")
    source = _address("image/png", file.getvalue())
    return Html(f'<img alt="{escape(alt)}" style="max-width: 100%" src="{source}">')


def downloads(files: Mapping[str, Mapping[str, str]]) -> Html:
    """A list of links that hold their files, so that they work wherever the page is opened.

    ``files`` gives, for each description, the names of its files and their text.
    """
    items = []
    for description, texts in files.items():
        links = [
            f'<a download="{escape(name)}" href="{_address("text/plain", text.encode())}">'
            f"{escape(name)}</a>"
            for name, text in texts.items()
        ]
        items.append(f"<li>{escape(description)}: {', '.join(links)}</li>")
    return Html(f"<ul>{''.join(items)}</ul>")


def save(texts: Mapping[str, str], folder: str | Path) -> list[Path]:
    """Write each text into a folder, under its name."""
    target = Path(folder).expanduser()
    if target.is_file():
        raise InputError(f"{target} is a file. Name a folder for the tables.")
    for name, text in texts.items():
        write_atomically(target / name, text.encode())
    return [target / name for name in texts]


def _address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"
