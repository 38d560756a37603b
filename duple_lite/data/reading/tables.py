"""From a file or a data frame to cells, within the limits on size."""

from __future__ import annotations

import bz2
import gzip
import json
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from duple_lite.data.reading.decoding import as_utf8
from duple_lite.data.reading.delimited import Delimited
from duple_lite.errors import InputError, TooLargeError

MAX_BYTES, MAX_ROWS = 2 * 10**9, 50_000_000
HEAD = 50
"""How many rows are searched for the header."""
SHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
type Source = str | Path | pd.DataFrame


@dataclass(frozen=True)
class Table:
    """Cells whose meaning is not yet known."""

    name: str
    form: str
    """How it was read, for the summary."""
    head: list[list[str]]
    """The first rows, as text."""
    body: Callable[[int, int], pd.DataFrame]
    """The rows from a given one of ``head`` on, in so many columns, indexed by their place."""
    unit: str = "row"
    labelled: bool = False
    """True if the first row is known to hold the columns' names."""
    doubt: str = ""
    """A sentence about a guess that the user should check."""

    def rows(self, start: int, names: Sequence[object]) -> pd.DataFrame:
        """The ``body`` from row ``start`` on, with a column for each of ``names``."""
        rows = self.body(start, len(names))
        _limit(self.name, len(rows), MAX_ROWS, "rows")
        return rows.set_axis(list(names), axis=1)

    def fault(self, place: object, what: str) -> InputError:
        """An error that names the file and the line."""
        return InputError(f"{self.name}, {self.unit} {place}: {what}")


def open_table(source: Source, what: str, encoding: str | None, separator: str | None) -> Table:
    """Open ``source``, which holds ``what``. The suffix tells sheets and Parquet from text."""
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, f"the {what} table", "data frame")
    if not isinstance(source, str | Path):
        raise InputError(f"The {what} must be a path or a data frame, not {type(source).__name__}.")
    path = Path(source).expanduser()
    with _reading(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name the {what} file in it.")
        _limit(str(path), path.stat().st_size, MAX_BYTES, "bytes")
        if path.suffix.lower() in PARQUET:
            from pyarrow import parquet

            _limit(str(path), parquet.read_metadata(path).num_rows, MAX_ROWS, "rows")
            return _from_frame(pd.read_parquet(path), str(path), "Parquet")
        if path.suffix.lower() in SHEETS:
            return _from_sheet(path, what)
        return _from_text(path, encoding, separator)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each reader and decompressor has errors of its own
        reason = getattr(error, "strerror", None) or str(error).strip().partition("\n")[0]
        raise InputError(f"Cannot read {path}: {reason.rstrip('.')}.") from error


def _limit(name: str, count: int, most: int, what: str) -> None:
    if count > most:
        raise TooLargeError(f"{name} has more than {most:,} {what}, the limit. Take a sample.")


def _texts(frame: pd.DataFrame) -> list[list[str]]:
    cells = frame.head(HEAD).astype(object)
    return [list(map(str, row)) for row in cells.where(cells.notna(), "").to_numpy()]


def _from_frame(frame: pd.DataFrame, name: str, form: str) -> Table:
    if named := [level for level in frame.index.names if level is not None and level not in frame]:
        frame = frame.reset_index(named)
    if list(frame) == list(range(frame.shape[1])):
        return Table(name, form, _texts(frame), lambda start, _: frame.iloc[start:])
    head = [list(map(str, frame)), *_texts(frame)]
    return Table(name, form, head, lambda start, _: frame.iloc[start - 1 :], labelled=True)


def _from_sheet(path: Path, what: str) -> Table:
    """The sheet called "ratings" or "items", so that one workbook can hold both, or the first."""
    from python_calamine import CalamineWorkbook

    with CalamineWorkbook.from_path(path) as book:
        names = book.sheet_names
        called = [name for name in names if name.strip().casefold() == what]
        sheet = book.get_sheet_by_name([*called, *names][0], load_merged_cells=False)
        cells = pd.DataFrame(sheet.to_python(skip_empty_area=False), dtype=object)
    cells.index += 1
    form = f"sheet {sheet.name!r}"
    if len(names) > 1 and not called:
        form += f", the first, as none is called {what!r}"
    return Table(str(path), form, _texts(cells), lambda start, _: cells.iloc[start:])


def _from_text(path: Path, encoding: str | None, separator: str | None) -> Table:
    unpackers: dict[str, Any] = {
        ".gz": gzip.open,
        ".bz2": bz2.open,
        ".xz": lzma.open,
        ".zip": _unzip,
    }
    if ".tar" in path.suffixes:
        raise InputError(f"{path} is an archive. Unpack it, and name a file in it.")
    with unpackers.get(path.suffix.lower(), open)(path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    _limit(str(path), len(content), MAX_BYTES, "bytes")
    content, encoding, doubt = as_utf8(path, content, encoding)
    if re.match(rb"\s*(\[\s*)?\{\s*[\"']", content):
        table = _from_frame(_records(path, content), str(path), f"{encoding}, JSON")
        return replace(
            table, unit="record" if re.match(rb"\s*\[", content) else "line", doubt=doubt
        )
    text = Delimited.of(path, content, separator)
    form, head = f"{encoding}, {text.separator_name}", list(islice(text.records(), HEAD))
    return Table(str(path), form, head, text.body, "line", doubt=doubt)


def _unzip(path: Path, _mode: str) -> Any:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not re.search("^__MACOSX/|/$", name)]
        if len(names) != 1:
            raise InputError(f"{path} holds {len(names)} files. Unpack it, and name one of them.")
        return archive.open(names[0])


def _records(path: Path, content: bytes) -> pd.DataFrame:
    """JSON: an object on each line, or one array of objects."""
    is_array, records = re.match(rb"\s*\[", content), {}
    for line, text in enumerate([content] if is_array else content.splitlines(), 1):
        try:
            if text.strip():
                records[line] = json.loads(text, strict=False)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{path}, line {line + error.lineno - 1}: this is not JSON with an object on each "
                f"line, or one array of objects ({error.msg})."
            ) from error
    if is_array:
        records = dict(enumerate(records[1], 1))
    return pd.DataFrame(list(records.values()), index=list(records), dtype=object)
