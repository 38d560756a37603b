"""A claim about the published run is asserted in that run, and in no other."""

import ast

import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_notebook

import duple_lite as dl
from duple_lite.interactive.published import published_run
from tests.book.small_books import copy_settings_and_styles
from tools import ROOT, vary_chapters
from tools.build_book import prepare_sources
from tools.errors import BuildError
from tools.execution import GUARD, cells_to_run, read_notebook, tags

GUARDED = [p for p in sorted(ROOT.glob("notebooks/*.ipynb")) if GUARD in p.read_text("utf-8")]


@pytest.mark.parametrize("path", GUARDED, ids=lambda path: path.stem)
def test_a_chapters_guard_is_on_at_the_defaults_and_sees_every_parameter(path):
    cells = cells_to_run(read_notebook(path))
    defaults = {}
    exec(next(cell.source for cell in cells if "parameters" in tags(cell)), {}, defaults)
    [guard] = [
        ast.unparse(node.value)
        for cell in cells
        if f"{GUARD} =" in cell.source
        for node in ast.parse(cell.source).body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == GUARD
    ]

    def on(**changes):
        return eval(guard, {**defaults, "device": "cpu", **changes, "published_run": published_run})

    assert on()
    assert [name for name in defaults.keys() - {"device"} if on(**{name: "changed"})] == []


@pytest.mark.gpu
def test_a_run_on_a_card_is_not_the_published_one(card, capsys):
    assert not published_run({"device": "auto"})
    assert "in: device." in capsys.readouterr().out
    assert published_run({"device": "cpu"})


def test_the_reader_is_told_what_differs(capsys):
    assert published_run({"seed": 0, "epochs": 3}, epochs=3)
    assert capsys.readouterr().out == ""
    assert not published_run({"dataset": pd.DataFrame({"a": [1]}), "epochs": 4}, epochs=3)
    assert "in: dataset, epochs." in capsys.readouterr().out
    with pytest.raises(dl.InputError, match="no parameter 'epoch'"):
        published_run({"epochs": 3}, epoch=3)


def small_book(root, source):
    (root / "notebooks").mkdir()
    (root / "_toc.yml").write_text("format: jb-book\nroot: notebooks/one\n")
    copy_settings_and_styles(root)
    cells = [new_code_cell("seed = 0", metadata={"tags": ["parameters"]}), new_code_cell(source)]
    nbformat.write(new_notebook(cells=cells), root / "notebooks" / "one.ipynb")


def test_a_guard_that_is_off_fails_the_published_run_alone(tmp_path):
    small_book(tmp_path, f"{GUARD} = False")
    with pytest.raises(BuildError, match="no claim was checked"):
        prepare_sources(tmp_path, tmp_path / "_build", [], {})
    prepare_sources(tmp_path, tmp_path / "_build", [], {"seed": 7})


def test_every_seed_is_tried_and_the_one_that_fails_is_named(tmp_path, monkeypatch, capsys):
    small_book(tmp_path, "assert seed != 7")
    monkeypatch.setattr(vary_chapters, "ROOT", tmp_path)
    assert vary_chapters.main(["--no-files", "--build-dir", str(tmp_path / "_build")]) == 1
    printed = capsys.readouterr()
    assert "With seed-42" in printed.out
    assert "With seed-7:\nnotebooks/one.ipynb failed" in printed.err
    assert "seed-42" not in printed.err


def test_the_film_clubs_files_are_small_and_keep_their_titles(tmp_path):
    given = vary_chapters.write_files(tmp_path)
    data = dl.load(given["dataset"], given["items_file"], **given["reading"])
    assert 100 < len(data.users) <= vary_chapters.VIEWERS
    assert len(data.items) == vary_chapters.FILMS
    assert data.items.loc["film-356", "title"] == "Forrest Gump (1994)"
