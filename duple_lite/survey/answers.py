"""After the class: reading the answer sheet, and counting the answers."""

import re
import unicodedata
from pathlib import Path

import pandas as pd

from duple_lite.data.reading.cells import MISSING, as_line
from duple_lite.data.reading.tables import Table, open_table
from duple_lite.errors import InputError
from duple_lite.survey.questions import ABOUT, CHOICES

_SPELLINGS = {text.casefold(): word for code, word in CHOICES.items() for text in (code, word)}
_NO_ANSWER = MISSING - {"?"}  # a question mark may mean "not sure", so it is not guessed at
_QUESTION = re.compile(r"q(?:uestion)?[ _]?(\d+)")


def read_answers(
    source: str | Path | pd.DataFrame, *, encoding: str | None = None, separator: str | None = None
) -> pd.DataFrame:
    """A filled-in sheet: a row a person, with ``gender``, ``age``, ``q1``, ``q2`` and so on.

    An answer is one of ``CHOICES``, by its code or in full. What was left empty is missing.
    """
    table = open_table(source, "answers", encoding, separator)
    start, names = _header(table)
    cells = table.rows(start + 1, names)
    questions = sorted(filter(_QUESTION.fullmatch, names), key=lambda name: int(name[1:]))
    rows = []
    seen: dict[str, object] = {}
    for place, row in zip(cells.index, cells.to_numpy(object), strict=True):
        text = dict(zip(names, (as_line(cell) for cell in row), strict=True))
        answers = {name: _answer(table, place, name, text[name]) for name in questions}
        if not any(answers.values()):
            continue
        if who := text.get("respondent"):
            if who in seen:
                where = f"{table.unit} {seen[who]}"
                raise table.fault(place, f"respondent {who!r} is also on {where}. Keep one row.")
            seen[who] = place
        about = {name: _plain(text.get(name, "")) for name in ABOUT}
        rows.append({name: v for name, v in about.items() if v not in MISSING} | answers)
    if not rows:
        raise InputError(f"{table.name} has no answers yet. Add a row for each person.")
    return pd.DataFrame(rows, columns=[*ABOUT, *questions], dtype="str")


def tally(answers: pd.DataFrame) -> pd.DataFrame:
    """How often each choice was made, over ``all`` questions and for each. Skips do not count."""
    judged = answers.drop(columns=list(ABOUT))
    counts = pd.DataFrame({word: (judged == word).sum() for word in CHOICES.values()})
    return pd.concat([counts.sum().to_frame("all").T, counts])


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".")


def _header(table: Table) -> tuple[int, list[str]]:
    """The place of the first row that names question 1, and its names in a standard spelling."""
    for start, row in enumerate(table.head):
        names = [_plain(as_line(cell)) for cell in row]
        names = [f"q{int(m[1])}" if (m := _QUESTION.fullmatch(name)) else name for name in names]
        if "q1" not in names:
            continue
        numbers = sorted(int(name[1:]) for name in names if _QUESTION.fullmatch(name))
        if numbers != list(range(1, len(numbers) + 1)):
            raise InputError(
                f"{table.name} has columns for questions {numbers}. Give each question one "
                "column, from q1 on, with no gap."
            )
        return start, names
    raise InputError(f"{table.name} has no column q1. Keep the blank answer sheet's first row.")


def _answer(table: Table, place: object, question: str, text: str) -> str | None:
    key = _plain(text).replace("_", " ")
    if key not in _SPELLINGS and key not in _NO_ANSWER:
        allowed = ", ".join(f"{code} ({word.lower()})" for code, word in CHOICES.items())
        raise table.fault(
            place, f"{text[:60]!r} is no answer to {question}. Write {allowed}, or leave it empty."
        )
    return _SPELLINGS.get(key)
