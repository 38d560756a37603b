"""Delimited text: CleverCSV finds the separator, and Arrow parses the rows."""

from __future__ import annotations

import csv
import io
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from duple_lite.errors import InputError, TooLargeError

_DOUBLE_COLON = "\x1f"  # the parsers take a separator of one character
_SEPARATORS = {",": "commas", "\t": "tabs", ";": "semicolons", "|": "|", _DOUBLE_COLON: "::"}
_SAMPLE, _SAMPLE_LINES = 2**16, 50


@dataclass(frozen=True)
class Delimited:
    """Delimited text in UTF-8, in which every line ends in a line feed."""

    path: Path
    content: bytes
    separator: str

    @classmethod
    def of(cls, path: Path, content: bytes, separator: str | None) -> Delimited:
        """Make the ends of lines and the separator what the parsers take."""
        content = content.replace(b"\0", b"")
        if b"\r" in content:
            content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if not content.endswith(b"\n"):
            content += b"\n"
        separator = _sniff(path, content) if separator is None else _checked(separator)
        if separator == _DOUBLE_COLON:
            content = content.replace(b"::", separator.encode())
        elif f'{separator} "'.encode() in content[:_SAMPLE]:  # the space would hide the quote
            gap = rb'("[^"]*")|(?<=%b) +(?=")' % re.escape(separator.encode())
            content = re.sub(gap, rb"\1", content)
        return cls(path, content, separator)

    @property
    def separator_name(self) -> str:
        return _SEPARATORS.get(self.separator, repr(self.separator))

    @cached_property
    def quoted(self) -> bool:
        return self.separator != _DOUBLE_COLON and b'"' in self.content

    def records(self, *, strict: bool = False) -> Any:
        """The rows, as lists of text. This is too slow for more than the first few."""
        stream = io.TextIOWrapper(io.BytesIO(self.content), "utf-8", newline="")
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(stream, delimiter=self.separator, quoting=quoting, strict=strict)

    def body(self, start: int, width: int) -> pd.DataFrame:
        """The rows from ``start`` on, each of ``width`` cells, indexed by their first lines."""
        import pyarrow as pa
        from pyarrow import csv as arrow

        skipped: list[int] = []
        ragged: list[Any] = []

        def note(row: Any) -> str:
            """Meet a row of another width. Only a title or a blank one may be passed over."""
            if row.number > start and row.text.replace(self.separator, "").strip():
                ragged.append(row)
                return "error"
            skipped.append(row.number - 1)
            return "skip"

        names, quoted = list(map(str, range(width))), self.quoted
        try:
            cells = arrow.read_csv(
                pa.BufferReader(self.content),
                # Only one thread can number the rows.
                arrow.ReadOptions(use_threads=False, column_names=names, block_size=2**20),
                arrow.ParseOptions(
                    delimiter=self.separator,
                    quote_char=quoted and '"',
                    newlines_in_values=quoted,
                    ignore_empty_lines=False,
                    invalid_row_handler=note,
                ),
                arrow.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()), check_utf8=False
                ),
            )
        except pa.ArrowInvalid as error:
            raise self._fault(ragged[0] if ragged else None) from error
        places = self._places(len(cells) + len(skipped))
        if skipped:
            places = places.delete(skipped)
        frame = cells.to_pandas(types_mapper=pd.ArrowDtype, use_threads=False).set_axis(places)
        return frame.iloc[start - sum(row < start for row in skipped) :]

    def _fault(self, row: Any) -> InputError:
        if row is None:
            return TooLargeError(f"{self.path} has a row of over 1 MB, or a quote left open.")
        line = self._first_lines()[row.number - 1] if self.quoted else row.number
        shown = row.text.replace(_DOUBLE_COLON, "::")[:60]
        return InputError(
            f"{self.path}, line {line}: {shown!r} should have {row.expected_columns} fields, not "
            f"{row.actual_columns}. Mend or remove the line. Text that holds the separator needs "
            "quotes."
        )

    def _places(self, rows: int) -> pd.Index:
        if self.quoted and rows != self.content.count(b"\n"):
            return self._first_lines()
        return pd.RangeIndex(1, rows + 1)

    def _first_lines(self) -> pd.Index:
        """Each row's first line. A row that spans several may have lost its closing quote."""
        records, places = self.records(strict=True), [1]
        try:
            places.extend(records.line_num + 1 for _ in records)
        except csv.Error as error:
            raise InputError(
                f"{self.path}, line {places[-1]}: a quote is not closed where its field ends."
            ) from error
        return pd.Index(places[:-1])


def _checked(given: str) -> str:
    separator = {"::": _DOUBLE_COLON, "\\t": "\t", "tab": "\t"}.get(given, given)
    if len(separator.encode()) != 1:
        raise InputError(f"The separator must be one character, tab or ::, not {given!r}.")
    return separator


def _sniff(path: Path, content: bytes) -> str:
    import clevercsv

    sample = "\n".join(content[:_SAMPLE].decode(errors="ignore").split("\n")[:_SAMPLE_LINES])
    if not sample.strip():
        raise InputError(f"{path} is empty.")
    if sample.lstrip().startswith(("{", '[{"', "[\n", "<")):
        raise InputError(f"{path} looks like JSON or markup. Save it as CSV, .xlsx or .parquet.")
    dialect = clevercsv.Sniffer().sniff(sample.replace("::", _DOUBLE_COLON), list(_SEPARATORS))
    if dialect is None or not dialect.delimiter:
        raise InputError(f"Cannot tell what separates the columns of {path}. Use --separator.")
    return dialect.delimiter
