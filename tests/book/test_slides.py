"""From cells to slides. Whether the chapters' own decks fit is in test_slides_browser.py."""

import shutil
from base64 import b64decode

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tools import build_course, build_slides
from tools.errors import BuildError
from tools.slides import make_slides
from tools.type_size import smallest_type

PROSE = (
    "On the figure.\n\n## Next\n\nA [link](a.ipynb).\n\n"
    "$$\na < b\n$$\n\n$$\nc_1 * d_2 * e, \\tag{4}\n$$"
)


def shown(kind, text=None):
    return {"slideshow": {"slide_type": kind} | ({"text": text} if text else {})}


def slides(*cells):
    return make_slides(new_notebook(cells=list(cells)))


def test_short_text_takes_the_cells_equations_and_leaves_its_prose_to_the_speaker():
    text = "## One\n\n{{ equation 2 }}\n---\n## Two\n\n{{ equation 1 }}"
    one, two = slides(new_markdown_cell(PROSE, metadata=shown("slide", text)))
    assert r"c_1 * d_2 * e \tag{4}" in one.body
    assert "a &lt; b" in two.body
    assert "a &lt; b" not in one.body
    assert "link" not in one.body + two.body
    assert "<p>A link.</p>" in "".join(one.notes)


def test_a_figure_is_shown_without_its_code_and_keeps_the_prose_about_it():
    metadata = shown("slide", "{{ output }}\n\nA caption.") | {
        "mystnb": {"image": {"alt": 'A "V"'}}
    }
    picture = new_output("display_data", {"image/png": "AAAA", "text/plain": "<Figure>"})
    figure, last = slides(
        new_code_cell("draw()", outputs=[picture], metadata=metadata),
        new_markdown_cell(PROSE, metadata=shown("notes")),
        new_markdown_cell("Skipped", metadata=shown("skip")),
        new_markdown_cell("Unmarked"),
        new_markdown_cell("As it is", metadata=shown("slide")),
    )
    assert figure.body == (
        '<img alt="A &quot;V&quot;" src="data:image/png;base64,AAAA"><p>A caption.</p>\n'
    )
    assert "".join(figure.notes) == "<p>On the figure.</p>\n"
    assert last.body == "<p>As it is</p>\n"
    assert "".join(last.notes).startswith("<h2>Next</h2>")


@pytest.mark.parametrize(
    ("text", "message"), [("{{ equation 3 }}", "display 3"), ("{{ output }}", "has none")]
)
def test_a_slide_that_wants_what_its_cell_lacks_stops_the_build(tmp_path, text, message):
    cells = [new_markdown_cell(PROSE, metadata=shown("slide", text))]
    nbformat.write(new_notebook(cells=cells), tmp_path / "01_a.ipynb")
    with pytest.raises(BuildError, match=f"(?s)01_a.ipynb.*On the figure.*{message}"):
        build_slides.write_decks(tmp_path, tmp_path / "out")


def test_the_course_runs_only_the_lectures_and_writes_their_decks(tmp_path, monkeypatch):
    root, out = tmp_path / "root", tmp_path / "course"
    (root / "notebooks").mkdir(parents=True)
    shutil.copy(build_slides.ROOT / "_config.yml", root)
    (root / "_toc.yml").write_text("root: notebooks/01_lecture")
    title = new_markdown_cell("# Sums", metadata=shown("slide"))
    drawing = "import matplotlib.pyplot as plt; plt.figure(dpi=72); plt.yticks(size=7); plt.show()"
    cells = [new_code_cell(code, metadata=shown("slide")) for code in ("1234 + 4321", drawing)]
    chapters = {
        "01_lecture": [title, *cells],
        "02_reading": [new_code_cell("1 / 0")],
    }
    for name, cells in chapters.items():
        nbformat.write(new_notebook(cells=cells), root / "notebooks" / f"{name}.ipynb")
    monkeypatch.setattr(build_slides, "ROOT", root)
    monkeypatch.setattr(build_course, "build", lambda out, seed: None)  # tested in tests/course

    assert build_course.main(["--out", str(out), "--build-dir", str(tmp_path / "build")]) == 0
    pages = {path.name: path.read_text("utf-8") for path in out.glob("slides/*.html")}
    assert set(pages) == {"01_lecture.html", "index.html"}
    assert "5555" in pages["01_lecture.html"]
    assert '<a href="01_lecture.html">Sums</a> (3 slides)' in pages["index.html"]
    png = b64decode(pages["01_lecture.html"].partition("base64,")[2].partition('"')[0])
    assert smallest_type(png) == pytest.approx(2 * 7, rel=0.01)  # the book draws at double size
