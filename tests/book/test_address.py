"""The repository's address, the buttons that it brings, and the set-up cell for Colab."""

import shutil
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import nbformat
import pytest
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools import ROOT
from tools.address import CELL, read_address, with_buttons, write_address
from tools.errors import BuildError

ADDRESS = "https://github.com/ada/book"


@pytest.fixture
def root(tmp_path):
    shutil.copy(ROOT / "_config.yml", tmp_path)
    (tmp_path / "notebooks").mkdir()
    cells = [new_markdown_cell("# λ"), new_code_cell("seed = 0")]
    nbformat.write(new_notebook(cells=cells), tmp_path / "notebooks" / "one.ipynb")
    return tmp_path


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def test_the_chapters_agree_with_the_settings(root):
    shutil.rmtree(root / "notebooks")
    shutil.copytree(ROOT / "notebooks", root / "notebooks")
    stale = [path.name for path in write_address(root, read_address(ROOT))]
    assert stale == [], "Run `make address`."


def test_one_cell_goes_before_the_code_and_follows_the_address(root):
    write_address(root, "https://github.com/someone/else")
    write_address(root, ADDRESS + ".git")
    title, set_up, code = nbformat.read(root / "notebooks" / "one.ipynb", 4).cells
    assert (title.source, code.source) == ("# λ", "seed = 0")
    assert f'address = "{ADDRESS}"' in set_up.source
    assert "remove-cell" in set_up.metadata.tags
    assert read_address(root) == ADDRESS
    assert write_address(root, ADDRESS + "/") == []


@pytest.mark.parametrize(
    "address", ["ada/book", "https://gitlab.com/ada/book", ADDRESS + "/tree/main", ADDRESS + '"']
)
def test_a_bad_address_changes_nothing(root, address):
    before = contents(root)
    with pytest.raises(BuildError, match="OWNER/NAME"):
        write_address(root, address)
    assert contents(root) == before


def test_a_damaged_chapter_changes_nothing(root):
    (root / "notebooks" / "two.ipynb").write_text("{")
    before = contents(root)
    with pytest.raises(BuildError, match=r"two\.ipynb"):
        write_address(root, ADDRESS)
    assert contents(root) == before


@pytest.mark.parametrize(
    ("own", "fallback", "services"),
    [
        ("", "", set()),
        ("", ADDRESS, {"binderhub_url"}),
        (ADDRESS, "https://github.com/a/fork", {"binderhub_url", "colab_url"}),
    ],
)
def test_only_buttons_that_lead_somewhere(root, own, fallback, services):
    write_address(root, own)
    config = with_buttons(yaml.safe_load((root / "_config.yml").read_bytes()), fallback)
    assert {key for key in config.get("launch_buttons", {}) if key.endswith("_url")} == services
    assert config["repository"]["url"] == (own or fallback)


def test_the_cell_does_nothing_outside_colab():
    names, folder = {}, Path.cwd()
    exec(CELL.format(address=""), names)
    assert set(names) == {"__builtins__", "sys"}
    assert Path.cwd() == folder


def test_the_cell_clones_installs_and_reaches_the_data_on_a_mock_of_colab(root, monkeypatch):
    (root / "data").mkdir()
    (root / "data" / "a.csv").write_text("rows")
    git = ["git", "-C", root, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Start"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    installed, call = [], subprocess.check_call
    monkeypatch.setattr(
        subprocess, "check_call", lambda c: installed.append(c[-1]) if "pip" in c else call(c)
    )
    old = ["chardet", "chardet.enums"]
    for name in ["google.colab", *old]:
        monkeypatch.setitem(sys.modules, name, ModuleType(name))
    monkeypatch.setattr(Path, "home", lambda: root / "home")
    monkeypatch.chdir(root)

    with pytest.raises(AssertionError, match="Put the address"):
        exec(CELL.format(address=""), {})
    for _ in range(2):  # a reader may run the cell again
        exec(CELL.format(address=root.as_uri()), {})
        assert Path("../data/a.csv").read_text() == "rows"
    assert installed == [f"{root / 'home' / 'duple-lite'}[notebooks]"] * 2
    assert not set(old) & set(sys.modules)
