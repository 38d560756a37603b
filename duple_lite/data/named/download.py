"""Where the publishers' files are kept, and how the missing ones get there."""

import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from duple_lite.errors import InputError
from duple_lite.files import data_folder

TIMEOUT = (3, 60)  # seconds to connect, and between two pieces of a file
WAITS = (2, 5, 15)  # seconds before each further try
BUSY = (408, 429, 500, 502, 503, 504)  # the HTTP statuses that waiting can cure


@dataclass(frozen=True)
class File:
    """A publisher's file. An archive is read in place, so it is never left half unpacked."""

    name: str
    """Its path in the data folder and, if it comes in a zip archive, in that archive."""
    url: str
    sha256: str | None = None
    """The checksum of what ``url`` serves, where one is known."""

    @property
    def download(self) -> Path:
        """Where what ``url`` serves belongs: the file itself, or its archive."""
        zipped = self.url.endswith(".zip")
        return data_folder() / (self.url.rpartition("/")[2] if zipped else self.name)

    @property
    def path(self) -> Path:
        """What to open. An unpacked copy comes before the archive."""
        unpacked = data_folder() / self.name
        return unpacked if unpacked.is_file() else self.download


def fetch(files: Sequence[File]) -> None:
    """Download those of the files that are not in the data folder."""
    for file in files:
        if file.path.is_file():
            continue
        try:
            _download(file)
        except (OSError, ValueError, ImportError) as error:
            missing = {f.url: f for f in files if not f.path.is_file()}.values()
            raise InputError(
                f"{file.name} is not in {data_folder()}, and downloading it failed: {error}\n"
                + "".join(f"Fetch {f.url}\n  and save it as {f.download}\n" for f in missing)
                + "Or set DUPLE_LITE_DATA to a folder that already holds the data."
            ) from error


def _download(file: File) -> None:
    print(f"Downloading {file.url}", file=sys.stderr)
    for wait in WAITS:
        try:
            return _try_download(file)
        except OSError as error:
            if not _is_temporary(error):
                raise
            print(f"\nThat failed: {error}\nTrying again in {wait} seconds.", file=sys.stderr)
            time.sleep(wait)
    return _try_download(file)


def _try_download(file: File) -> None:
    """pooch downloads to a temporary file, checks it, and only then gives it its name."""
    import pooch

    pooch.get_logger().setLevel("WARNING")  # its advice on checksums is meant for programmers
    http = pooch.HTTPDownloader(progressbar=True, chunk_size=1 << 16, timeout=TIMEOUT)

    def downloader(url: str, temporary: str, _: object) -> None:
        # Only its owner may read pooch's file. One that we create has the user's usual permissions.
        Path(temporary).unlink()
        with Path(temporary).open("xb") as output:
            http(url, output, None)

    target = file.download
    pooch.retrieve(file.url, file.sha256, target.name, target.parent, downloader=downloader)


def _is_temporary(error: OSError) -> bool:
    """Whether the server was busy, slow or cut off. Having no network at all fails at once."""
    import requests
    from urllib3.exceptions import ProtocolError, ReadTimeoutError

    if isinstance(error, requests.HTTPError):
        return error.response is not None and error.response.status_code in BUSY
    interrupted = any(isinstance(cause, ProtocolError | ReadTimeoutError) for cause in error.args)
    return interrupted or isinstance(error, requests.Timeout)
