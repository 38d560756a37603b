import pytest

from duple_lite.data.named import download


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty data folder. Only a loopback address may be downloaded into it."""
    real = download._download

    def loopback_only(file):
        assert file.url.startswith("http://127.0.0.1:"), f"a test asked for {file.url}"
        real(file)

    monkeypatch.setattr(download, "_download", loopback_only)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("DUPLE_LITE_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def put(folder):
    """Write a file into the data folder."""

    def write(name, content):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def triples():
    """A data set's ratings as {(user id, item id): rating}."""
    return lambda data: {
        (data.users[row.user], data.items.index[row.item]): row.rating
        for row in data.ratings.itertuples()
    }
