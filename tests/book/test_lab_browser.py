"""A chapter's quiz, exercise and slider in a real JupyterLab, which sanitises what it shows."""

import json
import os
import secrets
import subprocess
import sys
import time

import nbformat
import pytest
from nbformat.v4 import new_code_cell

from tools import ROOT

pytestmark = pytest.mark.browser

SET_UP = """\
import matplotlib.pyplot as plt
from duple_lite.interactive.exercises import choose, exercise
from duple_lite.interactive.figure_slider import figure_slider

def draw(x):
    plt.figure(figsize=(3, 1)).text(0.5, 0.5, x)
    return f"Twice that is {2 * x}."

figure_slider(draw, "x", [1, 2, 3], start=2, alt="A number")"""
PATIENCE = 120_000  # milliseconds, for a busy machine


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    """A page that shows cells of chapter 3, in a notebook that is neither run nor trusted."""
    folder, token = tmp_path_factory.mktemp("lab"), secrets.token_hex()
    chapter = nbformat.read(ROOT / "notebooks" / "03_bpr.ipynb", as_version=4)
    kept = ("**Question 2.**", "check_2")
    cells = [cell for cell in chapter.cells if any(text in cell.source for text in kept)]
    chapter.cells = [new_code_cell(SET_UP), *cells]
    nbformat.write(chapter, folder / "lesson.ipynb")

    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | dict.fromkeys(folders, str(folder)) | {"JUPYTER_TOKEN": token}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"]
    command += ["--ip=127.0.0.1", "--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with subprocess.Popen(command, cwd=folder, env=environment) as server:
        try:
            while not (about := "".join(p.read_text() for p in folder.glob("jpserver-*.json"))):
                assert server.poll() is None, "JupyterLab did not start."
                time.sleep(0.2)
            page = browser.new_page(viewport={"width": 1280, "height": 1400})
            page.set_default_timeout(PATIENCE)
            page.goto(f"{json.loads(about)['url']}lab/tree/lesson.ipynb?token={token}")
            yield page
            page.close()
        finally:
            server.terminate()


def run_all(page):
    page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.ready")
    page.evaluate("async () => { await jupyterapp.commands.execute('notebook:run-all-cells'); }")


def test_an_option_answers_the_mouse_and_the_keyboard(lab):
    right, wrong = (lab.locator(".jp-RenderedMarkdown details").nth(n) for n in (0, 1))
    right.locator("summary mjx-container").wait_for()
    assert "Right." not in right.inner_text()
    right.locator("summary").click()
    assert "Right." in right.inner_text()
    assert "No." not in wrong.inner_text()
    lab.keyboard.press("Tab")
    lab.keyboard.press("Enter")
    assert "No." in wrong.inner_text()


def test_run_all_gives_nothing_away_and_an_attempt_is_checked(lab):
    lab.locator("summary", has_text="Solution to Exercise 2").wait_for()
    run_all(lab)
    lab.get_by_text("Not tried yet.").wait_for()
    shown = lab.locator(".jp-Notebook").inner_text()
    assert "The check for Exercise 2" in shown
    assert "def check_2" not in shown
    assert "Without a penalty" not in shown

    editor = lab.locator(".jp-CodeCell .cm-content").last
    for answer, verdict in [("test", "that you report too high"), ("Validation", "✓ Right.")]:
        editor.fill(f"check_2('none', 'none', {answer!r})")
        editor.press("Control+Enter")
        lab.locator(".jp-OutputArea").get_by_text(verdict).wait_for()


def test_the_arrow_keys_move_a_slider(lab):
    lab.locator("summary", has_text="Solution to Exercise 2").wait_for()
    run_all(lab)
    picture = lab.get_by_alt_text("A number")
    lab.locator(".duple-figure #caption").get_by_text("Twice that is 4.").wait_for()
    before = picture.get_attribute("src")
    lab.locator(".duple-figure input").press("ArrowRight")
    assert lab.locator(".duple-figure #caption").inner_text() == "Twice that is 6."
    assert picture.get_attribute("src") != before
