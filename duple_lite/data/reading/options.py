"""What a user may say about their tables, and the questions that ask them to say it.

The command line imports this to print its help, so it must import nothing heavy.
"""
# ruff: noqa: RUF009 (_option makes a field)

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from duple_lite.errors import InputError

type Name = str | int
"""A column's name, or its place counted from 1."""
type Values = Sequence[str | float] | str | float
"""A list, one value, or several with commas between them."""
type Answer = tuple[str, str, object]
"""When it applies, an option, and the value to give that option."""
NONE = "none"
HEADER = "header"
"""Given as the column of items, it says that the header names them: each has its own column."""


def _option(metavar: str, meaning: str, **parsing: Any) -> Any:
    return field(default=None, metadata={"metavar": metavar, "help": meaning, **parsing})


@dataclass(frozen=True)
class Reading:
    """The options for reading. Whatever is ``None`` is worked out."""

    user_column: Name | None = _option("COLUMN", "a name, or a place from 1; none: one person")
    item_column: Name | None = _option("COLUMN", "the items; header: each has its own column")
    rating_column: Name | None = _option("COLUMN", "none makes every row a like")
    time_column: Name | None = _option("COLUMN", "decides among a pair's ratings; none: the last")
    event_column: Name | None = _option("COLUMN", "says what happened; none keeps every row")
    events: Values | None = _option("A,B", "the events to keep, such as purchase")
    unrated: Values | None = _option("A,B", "what stands for 'not rated', such as 0; or none")
    like_from: float | None = _option("X", "the lowest rating that is a like", type=float)
    repeats: str | None = _option("HOW", "for a pair with several rows: add or latest")
    header: str | None = _option("ANSWER", "whether the ratings have a header: yes or no")
    id_column: Name | None = _option("COLUMN", "the items file's column of ids")
    title_column: Name | None = _option("COLUMN", "the items file's column of titles")
    text_columns: Sequence[Name] | Name | None = _option(
        "A,B", "the items file's columns that give attributes", type=lambda text: text.split(",")
    )
    encoding: str | None = _option("NAME", "of the text files, such as cp1252 or gbk")
    separator: str | None = _option("SEP", "of the text files: one character, tab or ::")

    def __post_init__(self) -> None:
        for name, choices in {"repeats": ("add", "latest"), "header": ("yes", "no")}.items():
            if (value := getattr(self, name)) not in (None, *choices):
                raise InputError(
                    f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}."
                )

        if self.item_column == NONE or self.user_column == self.item_column == HEADER:
            raise InputError("item_column cannot be none, nor header when user_column is.")

    @classmethod
    def of(cls, options: dict[str, Any]) -> Reading:
        """These options, or an error that lists the ones there are."""
        known = [option.name for option in fields(cls)]
        if unknown := sorted(options.keys() - known):
            raise InputError(f"There is no option {unknown[0]!r}. There are: {', '.join(known)}.")
        return cls(**options)


READING: dict[str, dict[str, Any]] = {
    "items": {"metavar": "FILE", "help": "the items' titles and text"},
    **{option.name: dict(option.metadata) for option in fields(Reading)},
}
"""Each option of the command line, with its keywords for ``argparse``."""


def question(doubt: str, *answers: Answer) -> InputError:
    """An error that states a doubt, and then each answer as the command line and Python take it."""
    lines = [doubt]
    for case, option, value in answers:
        typed = f'"{value}"' if "'" in str(value) else shlex.quote(str(value))
        gap = "=" if typed.startswith("-") else " "  # or argparse would take -1,0 for an option
        flag = f"--{option.replace('_', '-')}{gap}{typed}"
        lines.append(f"  {case}: {flag}, or dl.load(..., {option}={value!r})")
    return InputError("\n".join(lines))
