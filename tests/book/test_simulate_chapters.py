"""The chapters' run on the simulated card, on a small book with real kernels."""

import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from tests.book.small_books import copy_settings_and_styles
from tools import ROOT, simulate_chapters

DEVICE = new_code_cell("device = 'auto'", metadata={"tags": ["parameters"]})
CHAPTERS = {
    "trains": [
        DEVICE,
        new_code_cell("import torch\nx = torch.ones(2, device=device)"),
        new_code_cell("x + torch.ones(2)"),
    ],
    "reads": [new_code_cell("1 / 0")],
}


@pytest.fixture
def simulate(tmp_path, monkeypatch):
    for folder in ("notebooks", "tools"):
        (tmp_path / folder).mkdir()
    shutil.copy(ROOT / "tools" / "simulated_gpu.py", tmp_path / "tools")
    (tmp_path / "tools" / "__init__.py").touch()
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: notebooks/trains\n")
    copy_settings_and_styles(tmp_path)
    for name, cells in CHAPTERS.items():
        nbformat.write(new_notebook(cells=cells), tmp_path / "notebooks" / f"{name}.ipynb")
    monkeypatch.setattr(simulate_chapters, "ROOT", tmp_path)
    return lambda *pages: simulate_chapters.main([*pages, "--build-dir", str(tmp_path / "_build")])


def test_a_misplaced_tensor_fails_its_chapter_and_the_books_build_is_left_alone(
    simulate, tmp_path, capsys
):
    assert simulate() == 1
    printed = capsys.readouterr()
    assert printed.out.split() == ["trains", "FAILED"]
    assert "add mixes cpu and cuda:1" in printed.err
    assert [path.name for path in (tmp_path / "_build").iterdir()] == ["simulated-gpu"]


def test_pages_without_a_device_are_refused(simulate, capsys):
    assert simulate("reads") == 1
    assert "None of these pages" in capsys.readouterr().err
