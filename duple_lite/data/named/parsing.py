"""What the readers of the publishers' files share: opening them, and naming a damaged one."""

import gzip
import html
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, cast
from zipfile import BadZipFile, ZipFile

import pandas as pd

from duple_lite.data.named.download import File
from duple_lite.errors import InputError

Frames = tuple[pd.DataFrame, pd.DataFrame]
"""The ratings and the items, as ``Dataset.from_frames`` takes them."""

DAMAGE = (OSError, EOFError, BadZipFile, zlib.error, ValueError, SyntaxError, KeyError, TypeError)


@contextmanager
def opened(file: File) -> Iterator[IO[bytes]]:
    """The file's bytes, decompressed. A failure to read or parse them names the file."""
    path = file.path
    try:
        if not path.stat().st_size:
            raise EOFError("it is empty")
        if path.suffix == ".zip":
            with ZipFile(path) as archive, archive.open(file.name) as member:
                yield member
        elif path.suffix == ".gz":
            with gzip.open(path) as unzipped:
                yield cast(IO[bytes], unzipped)
        else:
            with path.open("rb") as stream:
                # Plain text has no checksum, and a row cut inside its last field still parses.
                stream.seek(-1, os.SEEK_END)
                if stream.read() != b"\n":
                    raise EOFError("its last line is cut short")
                stream.seek(0)
                yield stream
    except DAMAGE as error:
        reason = f"missing {error}" if isinstance(error, KeyError) else str(error).strip()
        raise InputError(
            f"Cannot read {path}: {reason}. If the file is damaged, delete it, "
            f"and it will be downloaded again from {file.url}"
        ) from error


def read_table(file: File, columns: dict[Any, tuple[str, type]], **options: Any) -> pd.DataFrame:
    """Read some columns, each given as ``heading or position: (new name, type)``."""
    types = {key: kind for key, (_, kind) in columns.items()}
    with opened(file) as stream:
        # Without the filter, a film called "NA" stays text and an empty number is an error.
        table = pd.read_csv(stream, dtype=types, na_filter=False, **options)
        return pd.DataFrame({name: table[key] for key, (name, _) in columns.items()})


def plain(text: str) -> str:
    """The text on one line, with HTML entities decoded. "Pen&notebook" holds no entity."""
    return " ".join(re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text).split())
