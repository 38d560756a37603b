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
_MAX_ROW = 2**20


@dataclass(frozen=True)
class Delimited:
    """Delimited text in UTF-8, in which every line ends in a line feed."""

    path: Path
    content: bytes
    separator: str

    @classmethod
    def of(cls, path: Path, content: bytes, separator: str | None) -> Delimited:
        """Make the ends of lines, the separator and the quotes what the parsers take."""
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
        if separator != _DOUBLE_COLON and b'"' in content:
            content = _standard_quotes(content, separator.encode())
        return cls(path, content, separator)

    @property
    def separator_name(self) -> str:
        return _SEPARATORS.get(self.separator, repr(self.separator))

    @cached_property
    def quoted(self) -> bool:
        return self.separator != _DOUBLE_COLON and b'"' in self.content

    def records(self) -> Any:
        """The rows, as lists of text. This is too slow for more than the first few."""
        csv.field_size_limit(max(csv.field_size_limit(), 2 * _MAX_ROW))
        stream = io.TextIOWrapper(io.BytesIO(self.content), "utf-8", newline="")
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(stream, delimiter=self.separator, quoting=quoting)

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
                arrow.ReadOptions(use_threads=False, column_names=names, block_size=_MAX_ROW),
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
            return TooLargeError(f"{self.path} has a row of over 1 MB, the limit.")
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
        """Each row's first line, where quoted text may span several."""
        records = self.records()
        return pd.Index([1, *(records.line_num + 1 for _ in records)][:-1])


def _standard_quotes(content: bytes, separator: bytes) -> bytes:
    """The same cells, quoted as the parsers expect: a quote inside quotes is written twice.

    Some files write it as ``\\"``, and some quote nothing, so that a title may start with a quote.
    A quote therefore opens a cell only if another closes it. Otherwise it is part of the text.
    """
    import pyarrow as pa
    from pyarrow import compute

    ends = re.escape(separator) + rb"\n"
    standard = rb'^(?:(?:"(?:[^"\n]|"")*" *|[^"%b][^%b]*)?[%b])*$' % (ends, ends, ends)
    if compute.match_substring_regex(pa.scalar(content, pa.large_binary()), standard).as_py():
        return content

    def cells(stop: bytes) -> re.Pattern[bytes]:
        escaped = rb'((?:[^"\\%b]++|\\[^\n])*+)" *(?=[%b])' % (stop, ends)
        doubled = rb'((?:[^"%b]++|"")*+)" *(?=[%b])' % (stop, ends)
        return re.compile(rb'"(?<![^%b]")(?:%b|%b|[^%b]*)' % (ends, escaped, doubled, ends))

    def requoted(cell: re.Match[bytes]) -> bytes:
        if cell[2] is not None:
            return cell[0]
        text = cell[0] if cell[1] is None else cell[1].replace(b'\\"', b'"')
        return b'"%b"' % text.replace(b'"', b'""')

    spans = (cell for cell in cells(b"").finditer(content) if b"\n" in cell[0])
    stay_on_line = all(_covers_rows(span, separator) for span in spans)
    return cells(rb"\n" * stay_on_line).sub(requoted, content)


def _covers_rows(span: re.Match[bytes], separator: bytes) -> bool:
    """Whether the lines between two quotes are whole rows, so that the two met only by chance.

    Each must have as many separators as the line before them. Prose gives itself away by the
    space after its commas.
    """
    text, quoted = span.string, re.compile(rb'"[^"\n]*"')
    start, end = text.rfind(b"\n", 0, span.start()), text.find(b"\n", span.end())
    if start < 0:  # there is no line before, so the one after stands in
        end = text.find(b"\n", end + 1)
    before, after = (
        text[text.rfind(b"\n", 0, max(start, 0)) + 1 : span.start()],
        text[span.end() : end],
    )
    lines = filter(None, (quoted.sub(b"", before) + span[0] + quoted.sub(b"", after)).split(b"\n"))
    return len({(line.count(separator), separator + b" " in line) for line in lines}) == 1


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
    if re.match(r"\s*(\[[\n\[]|<[!?]|<html|<table|```)", sample, re.IGNORECASE):
        raise InputError(f"{path} looks like markup or lists. Save it as CSV, .xlsx or .parquet.")
    dialect = clevercsv.Sniffer().sniff(sample.replace("::", _DOUBLE_COLON), list(_SEPARATORS))
    if dialect is None or not dialect.delimiter:
        raise InputError(f"Cannot tell what separates the columns of {path}. Use --separator.")
    return dialect.delimiter
