import hashlib
import io
import os
import socket
import stat
import sys
import threading
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from zipfile import ZipFile

import pytest

from duple_lite.data import named
from duple_lite.data.named import download
from duple_lite.data.named.download import File, data_folder, fetch
from duple_lite.errors import InputError


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        if self.path not in self.server.files:
            self.send_error(404)
            return
        fault = self.server.faults.pop(0) if self.server.faults else None
        if isinstance(fault, int):
            self.send_error(fault)
        elif fault not in ("silent", "hangs up"):
            body = self.server.files[self.path]
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:2] if fault else body)
        if fault in ("silent", "stalls"):
            self.rfile.read()  # until the client gives up

    def log_message(self, *args):
        pass


@pytest.fixture
def server(folder, monkeypatch):
    """It meets each request with the next of its ``faults``, and then behaves."""
    monkeypatch.setattr(download, "WAITS", (0,) * len(download.WAITS))
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.files, server.asked, server.faults = {}, [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def contents(folder):
    return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]


def point_at(monkeypatch, name, address, sha256=None):
    source = named.DATASETS[name]
    files = tuple(File(f.name, f"{address}/{f.download.name}", sha256) for f in source.files)
    monkeypatch.setitem(named.DATASETS, name, replace(source, files=files))


def test_an_archive_is_downloaded_once_and_loads(server, folder, monkeypatch, capsys, triples):
    body = io.BytesIO()
    with ZipFile(body, "w") as archive:
        archive.writestr("ml-1m/ratings.dat", "1::2::5::9\n")
        archive.writestr("ml-1m/movies.dat", "2::Kites (1999)::Drama\n")
    server.files["/ml-1m.zip"] = body.getvalue()
    point_at(monkeypatch, "ml-1m", server.url, hashlib.sha256(body.getvalue()).hexdigest())
    assert not named.is_available("ml-1m")
    for _ in range(2):
        assert triples(named.load("ml-1m")) == {("1", "2"): 5}
    assert named.is_available("ml-1m")
    assert server.asked == ["/ml-1m.zip"]
    assert contents(folder) == ["ml-1m.zip"]
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "100%" in printed.err


def test_only_the_missing_file_is_downloaded(server, put):
    here = put("set/a.csv", "mine\n")
    server.files["/b.csv"] = b"theirs\n"
    fetch([File(f"set/{name}", f"{server.url}/{name}") for name in ["a.csv", "b.csv"]])
    assert server.asked == ["/b.csv"]
    assert here.with_name("b.csv").read_bytes() == b"theirs\n"


@pytest.mark.parametrize(
    ("sha256", "fault", "reason", "tries"),
    [
        ("0" * 64, None, "SHA256", 1),
        (None, 404, "404", 1),
        (None, 403, "403", 1),
        (None, 503, "503", 4),
        (None, "cut short", "broken", 4),
    ],
    ids=["wrong checksum", "not found", "forbidden", "always busy", "always cut short"],
)
def test_a_failed_download_leaves_nothing(server, folder, sha256, fault, reason, tries):
    server.files["/a.csv"], server.faults = b"1,2\n", [fault] * 9
    with pytest.raises(InputError, match=reason):
        fetch([File("set/a.csv", f"{server.url}/a.csv", sha256)])
    assert len(server.asked) == tries
    assert contents(folder) == []


@pytest.mark.parametrize("fault", [429, 502, 503, "silent", "stalls", "hangs up", "cut short"])
def test_a_temporary_fault_is_tried_again(server, folder, monkeypatch, capsys, fault):
    monkeypatch.setattr(download, "TIMEOUT", (3, 0.3))
    server.files["/a.csv"], server.faults = b"1,2\n", [fault]
    fetch([File("set/a.csv", f"{server.url}/a.csv")])
    assert contents(folder) == ["set/a.csv"]
    assert (folder / "set" / "a.csv").read_bytes() == b"1,2\n"
    assert "Trying again" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no umask")
@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o002, 0o664), (0o077, 0o600)])
def test_a_download_has_the_users_usual_permissions(server, folder, umask, mode):
    server.files["/a.csv"] = b"1,2\n"
    before = os.umask(umask)
    try:
        fetch([File("set/a.csv", f"{server.url}/a.csv")])
    finally:
        os.umask(before)
    assert stat.S_IMODE((folder / "set" / "a.csv").stat().st_mode) == mode


@pytest.mark.parametrize("name", ["ml-small", "ml-1m", "ml-10m", "douban-book"])
def test_a_pinned_file_refuses_other_contents(server, folder, name):
    for file in named.DATASETS[name].files:
        server.files[f"/{file.download.name}"] = b"another edition\n"
        with pytest.raises(InputError, match="SHA256"):
            fetch([replace(file, url=f"{server.url}/{file.download.name}")])
    assert contents(folder) == []


@pytest.mark.parametrize("name", [name for name, s in named.DATASETS.items() if s.files])
def test_offline_names_each_file_its_address_and_its_place(name, folder, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        point_at(monkeypatch, name, f"http://127.0.0.1:{deaf.getsockname()[1]}")
        start = time.monotonic()
        with pytest.raises(InputError) as caught:
            named.load(name)
    assert time.monotonic() - start < 5
    for file in named.DATASETS[name].files:
        assert f"Fetch {file.url}\n  and save it as {file.download}\n" in str(caught.value)
        assert file.download.is_relative_to(folder)


def test_a_machine_without_pooch_is_told_what_to_fetch(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "pooch", None)
    with pytest.raises(InputError, match=f"Fetch {server.url}/a.csv"):
        fetch([File("set/a.csv", f"{server.url}/a.csv")])


def test_the_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("DUPLE_LITE_DATA", "")
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    assert data_folder() == tmp_path / ".cache" / "duple-lite"
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert data_folder() == tmp_path / "cache" / "duple-lite"
    monkeypatch.setenv("DUPLE_LITE_DATA", "~/sets")
    assert data_folder() == tmp_path / "sets"
