"""Finding the items that a person means, from their ids or from titles as people type them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from duple_lite.data.dataset import as_text
from duple_lite.errors import InputError

ID_PREFIX = "id:"
"""Written before an id, it says that the text is not a title."""
_SHOWN = 5
_NEAR = 70
"""The least likeness, out of 100, at which a title is offered in place of an absent one."""
_ARTICLES = "the|an?|les?|la|l|el|los|las|il|der|die|das|une?"
_LEADING = re.compile(r"^(the|an?) ")  # English only: "Die Hard" has no article
_YEAR = re.compile(r"[(\[](\d{4})(?:[-–]\d*)?[)\]]\s*$")
_ASIDE = re.compile(r" \((?:a\.k\.a\. )?([^()]*)\)")


class Titles:
    """The titles of some items, indexed by id, and how many likes each item has."""

    def __init__(self, titles: pd.Series, likes: np.ndarray | None = None) -> None:
        self.ids, self.titles = titles.index, titles.tolist()
        self.likes = np.zeros(len(titles)) if likes is None else likes

    def rows(self, given: Iterable[object], *, skip_unknown_ids: bool = False) -> np.ndarray:
        """The row number of each item given, or an error that lists the nearest titles.

        A number is an id. A text such as "300" may be both an id and another item's title. It is
        then read as the other entries are, and refused if they do not settle the matter. A
        column named ``item``, as in a table of recommendations, holds ids.
        """
        readings = {entry: self._readings(entry) for entry in given}
        any_id = any(by_id and not by_title for by_id, by_title in readings.values())
        any_title = any(by_title and not by_id for by_id, by_title in readings.values())
        any_id |= getattr(given, "name", None) == "item"
        found, faults = [], []
        for entry, (by_id, by_title) in readings.items():
            rows = by_id + by_title
            if by_id and by_title and any_id != any_title:
                rows = by_id if any_id else by_title
            if len(rows) == 1:
                found += rows
            elif rows:
                faults.append(f"{entry!r} could be {self._listed(rows)}. Give one of those.")
            elif not (skip_unknown_ids and self._looks_like_an_id(entry)):
                faults.append(self._absent(entry))
        if faults:
            raise InputError("\n".join(faults))
        return pd.unique(np.array(found, int))

    def _readings(self, entry: object) -> tuple[list[int], list[int]]:
        """The item that has this id, and the other items that have this title."""
        text = as_text([entry])[0]
        is_id = not isinstance(entry, str)
        if text.startswith(ID_PREFIX) and text not in self.ids:
            text, is_id = text.removeprefix(ID_PREFIX), True
        by_id = [self.ids.get_loc(text)] if text in self.ids else []
        if is_id or (by_id and self.titles[by_id[0]] == text):
            return by_id, []
        return by_id, [row for row in self._titled(text) if row not in by_id]

    def _titled(self, text: str) -> list[int]:
        """The items that match in the strictest way in which any does."""
        name, year = _name_and_year(text)
        for way, key in enumerate([text, _key(name), _key(name), _without_article(name)]):
            rows = self._index.get((way, key), [])
            if rows := [r for r in rows if year in ("", _name_and_year(self.titles[r])[1])]:
                return list(dict.fromkeys(rows))
        return []

    @cached_property
    def _index(self) -> dict[tuple[int, str], list[int]]:
        """Rows by the exact title, by its name, by its other names, and by any without "the"."""
        index = defaultdict(list)
        for row, title in enumerate(self.titles):
            whole, year = _name_and_year(title)
            name, *others = _names(whole)
            names = [name, *others, whole, f"{name} {year}"]
            keys = [(0, title), (1, _key(name)), *((2, _key(each)) for each in names[1:])]
            for way, key in {*keys, *((3, _without_article(each)) for each in names)}:
                if key:
                    index[way, key].append(row)
        return index

    def _nearest(self, text: str) -> list[int]:
        """The items whose titles are most like the text. Likes decide between equals."""
        from rapidfuzz import fuzz

        wanted = _plain(_name_and_year(text)[0], article=False)

        def likeness(name: str) -> float:
            name = _plain(name, article=False)
            # Part of a long title is nearly as good as the whole: "Shawshank", or "Star Wars".
            part = fuzz.partial_ratio(f" {wanted} ", f" {name} ") if len(name) > len(wanted) else 0
            return max(fuzz.ratio(wanted, name), 0.9 * part)

        scores = np.array([max(map(likeness, _names(title))) for title in self.titles])
        best = np.lexsort((-self.likes, -scores))[:_SHOWN]
        return best[scores[best] >= _NEAR].tolist()

    def _looks_like_an_id(self, entry: object) -> bool:
        """Whether an entry that matches nothing is an id, and not a title with a slip in it."""
        if not isinstance(entry, str) or entry.startswith(ID_PREFIX):
            return True
        if self.titles == list(self.ids):
            return True
        return " " not in entry and (any(map(str.isdigit, entry)) or not self._nearest(entry))

    def _absent(self, entry: object) -> str:
        if near := self._nearest(str(entry)):
            return f"The model has no item {entry!r}. The nearest are {self._listed(near)}."
        example = self._listed([int(self.likes.argmax())])
        return f"The model has no item {entry!r}, nor any like it. Its items include {example}."

    def _listed(self, rows: list[int]) -> str:
        shown = [f"{self.titles[row]!r} ({ID_PREFIX}{self.ids[row]})" for row in rows[:_SHOWN]]
        return " or ".join(shown + [f"{len(rows) - _SHOWN} more"] * (len(rows) > _SHOWN))


def _name_and_year(title: str) -> tuple[str, str]:
    year = _YEAR.search(title)
    return (title[: year.start()], year[1]) if year else (title, "")


def _names(title: str) -> list[str]:
    """A title without what it has in brackets, and then each other name that those give."""
    title = _name_and_year(title)[0]
    return [_ASIDE.sub("", title), *_ASIDE.findall(title)]


def _plain(name: str, *, article: bool = True) -> str:
    """A name's words without case, accents or punctuation. "Matrix, The" is "the matrix"."""
    name = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name)).casefold().strip()
    name = re.sub(rf"^(.+?), ({_ARTICLES})'?(?=$|:)", r"\2 \1", name).replace("&", " and ")
    name = " ".join("".join(c if _counts(c) else " " for c in name).split())
    return name if article else _LEADING.sub("", name)


def _counts(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN" or character in "+#"


def _key(name: str) -> str:
    return _plain(name).replace(" ", "")


def _without_article(name: str) -> str:
    return _plain(name, article=False).replace(" ", "")
