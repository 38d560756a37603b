"""From a text file's bytes to UTF-8. chardet names the encoding, unless the user has."""

import re
from pathlib import Path

import numpy as np

from duple_lite.errors import InputError

# Left to choose among every encoding, the detector takes a Western file for a rare relative.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-32", "koi8-r", "iso8859-2"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("gb18030", "big5", "cp932", "cp949"),
)
_ADVICE = "Name its encoding with --encoding, or save it as UTF-8 text, .xlsx or .parquet."


def as_utf8(path: Path, content: bytes, given: str | None) -> tuple[bytes, str, str]:
    """The content in UTF-8, what it was in, and for a guess, a sentence to judge it by."""
    if given is None and content.isascii() and b"\0" not in content[:8]:
        return content, "utf-8", ""
    encoding = (given or _detect(content) or "utf-8").lower()
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not {encoding}. {_ADVICE}") from error
    if "\0" in text[:8]:
        raise InputError(f"{path} does not look like text. {_ADVICE}")
    doubt = ""
    if not (given or encoding.startswith("utf")) and (word := re.search(r"\w*[^\0-~]\w*", text)):
        doubt = f" The encoding is a guess: if {word[0][:20]!r} looks wrong, use --encoding."
    return text.removeprefix("\ufeff").encode(), encoding, doubt


def _detect(content: bytes) -> str | None:
    """Show chardet the opening and the lines that are not ASCII, which the rest would drown."""
    import chardet

    first = int((np.frombuffer(content, np.int8) < 0).argmax())
    start = content.rfind(b"\n", 0, first) + 1
    lines = content[start : start + 2**20].splitlines(keepends=True)
    telling = [line for line in lines if b"\0" in line or not line.isascii()]  # UTF-16 stays whole
    sample = content[: min(start, 64)] + b"".join(telling)
    return chardet.detect(sample, include_encodings=ENCODINGS, prefer_superset=True)["encoding"]
