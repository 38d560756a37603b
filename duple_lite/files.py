"""Where files are kept, writing one whole or not at all, and reading our own formats."""

import errno
import json
import os
import uuid
from pathlib import Path
from typing import TYPE_CHECKING, Any

from duple_lite.errors import DiskError, InputError

if TYPE_CHECKING:
    import pandas as pd


def data_folder() -> Path:
    """The folder that ``DUPLE_LITE_DATA`` names, or ``duple-lite`` in the user's cache folder."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    return Path(os.environ.get("DUPLE_LITE_DATA") or cache / "duple-lite").expanduser()


def shipped(name: str) -> Path:
    """A folder of the repository's ``data``. An installed library holds its own copy."""
    installed = Path(__file__).with_name("shipped")
    return (installed if installed.is_dir() else installed.parents[1] / "data") / name


def write_atomically(path: Path, content: bytes) -> None:
    """Write beside ``path``, flush to the disk, and then rename."""
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(path, error) from error


def unwritable(path: Path, error: OSError) -> InputError:
    """The error for a failed write, which tells a full disk from a badly chosen path."""
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)
    return (DiskError if full else InputError)(f"Cannot write {path}: {error.strerror}.")


def read_versioned(path: Path, kind: str, version: int, remedy: str = "") -> dict[str, Any]:
    """A JSON file of the format ``kind``, up to ``version``. ``remedy`` is for a damaged one."""
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is damaged: {error}. {remedy}".strip()) from error
    if not isinstance(content, dict) or content.get("format") != kind:
        raise InputError(f"{path} does not describe a {kind}.")
    if type(content.get("version")) is not int or content["version"] < 1:
        raise InputError(f"{path} is damaged: it has no format version. {remedy}".strip())
    if content["version"] > version:
        raise InputError(
            f"{path} is in format version {content.get('version')}, and this duple-lite reads "
            f"up to version {version}. Upgrade duple-lite."
        )
    return content


def as_csv(table: "pd.DataFrame", header: bool = True) -> str:
    """The table as CSV. Text that a spreadsheet would run as a formula gets an apostrophe first."""
    text = table.select_dtypes(exclude="number")
    safe = text.replace(r"^(?!-\d+$)([=+\-@\t\r])", r"'\1", regex=True)
    return table.assign(**safe).to_csv(index=False, header=header, lineterminator="\n")
