"""From cells to slides. Whether the chapters' own decks fit is in test_slides_browser.py."""

import re
import shutil
from base64 import b64decode
from io import BytesIO

import matplotlib.pyplot as plt
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tests.book.small_books import copy_settings_and_styles
from tools import ROOT, build_book, build_course, build_slides
from tools.decks import lectures, weeks, write_decks
from tools.errors import BuildError
from tools.slides import make_slides
from tools.type_size import smallest_type

PROSE = (
    "On the figure.\n\n## Next\n\nA [link](a.ipynb).\n\n"
    "$$\na < b\n$$\n\n$$\nc_1 * d_2 * e, \\tag{4}\n$$"
)
DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="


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
    assert "<p>A link.</p>" in one.notes + two.notes


def test_a_figure_is_shown_without_its_code_and_keeps_the_prose_about_it():
    metadata = shown("slide", "{{ output }}\n\nA caption.") | {
        "mystnb": {"image": {"alt": 'A "V"'}}
    }
    picture = new_output("display_data", {"image/png": DOT, "text/plain": "<Figure>"})
    figure, last = slides(
        new_code_cell("draw()", outputs=[picture], metadata=metadata),
        new_markdown_cell(PROSE, metadata=shown("notes")),
        new_markdown_cell("Skipped", metadata=shown("skip")),
        new_markdown_cell("Unmarked"),
        new_markdown_cell("As it is", metadata=shown("slide")),
    )
    image = f'<img alt="A &quot;V&quot;" src="data:image/png;base64,{DOT}">'
    assert figure.body == f'<div class="picture" data-type="0.0">{image}</div><p>A caption.</p>\n'
    assert figure.notes.startswith("<p>On the figure.</p>\n<h2>Next</h2>")
    assert last.body == "<p>As it is</p>\n"
    assert last.notes == ""


def test_each_paragraph_is_a_note_of_the_one_slide_that_it_is_about():
    prose = "More on cats.\n\n### Pets\n\nDogs bark.\n\nDogs run.\n\nFish swim.\n\nSo they do."
    cats, dogs, fish, birds = slides(
        new_markdown_cell("## Cats\n\nCats purr.", metadata=shown("slide", "## Cats")),
        new_markdown_cell(prose, metadata=shown("slide", "## Dogs\n---\n## Fish swim")),
        new_markdown_cell("Fish again.\n\n## Birds\n\nBirds fly.", metadata=shown("notes")),
        new_markdown_cell("Birds sing.", metadata=shown("notes")),
        new_markdown_cell("Birds nest.", metadata=shown("slide", "## Nests")),
    )
    assert [re.findall("<p>(.*?)</p>", each.notes) for each in (cats, dogs, fish, birds)] == [
        ["Cats purr.", "More on cats."],
        ["Dogs bark.", "Dogs run."],
        ["Fish swim.", "So they do.", "Fish again."],
        ["Birds fly.", "Birds sing.", "Birds nest."],
    ]


def test_a_closing_section_goes_to_the_slide_that_is_named_after_it():
    prose = "## Sums\n\nThey add.\n\n### Why products fail\n\nThey overflow."
    sums, products = slides(
        new_markdown_cell(prose, metadata=shown("slide", "## Sums")),
        new_code_cell("draw()", metadata=shown("slide", "## Products fail")),
    )
    assert ("overflow" in sums.notes, "overflow" in products.notes) == (False, True)


def test_a_picture_inside_html_is_sized_like_any_other_and_described_in_the_notes():
    image = f'<img alt="A dot" src="data:image/png;base64,{DOT}">'
    html = new_output("display_data", {"text/html": image})
    [slide] = slides(new_code_cell("draw()", outputs=[html], metadata=shown("slide")))
    assert slide.body.startswith('<div class="picture"')
    assert slide.notes == "<p>A dot</p>"


def test_a_figure_states_its_smallest_type_even_after_it_is_closed():
    with plt.rc_context({"figure.hooks": ["tools.type_size:record"]}):
        figure, axes = plt.subplots()
    axes.text(0, 0, "Small", size=6)
    axes.text(0, 0, "Unseen", size=3, visible=False)
    plt.close(figure)
    figure.savefig(png := BytesIO(), format="png", dpi=144)
    assert smallest_type(png.getvalue()) == pytest.approx(12, rel=0.01)


def test_the_last_slide_lists_the_exercises_and_no_solution():
    task = new_code_cell("push = ...  # 1 < 2", metadata=shown("slide") | {"tags": ["exercise"]})
    blank, lab = slides(
        new_markdown_cell("### Exercise 1: a push of $x$\n\nHow hard?"),
        task,
        new_markdown_cell("<details>It is 0.047.</details>", metadata={"tags": ["solution"]}),
    )
    assert blank.body == "<pre>push = ...  # 1 &lt; 2</pre>"
    assert "<li>A push of <span" in lab.body
    assert "0.047" not in str([blank, lab])


def test_the_guide_links_to_every_deck_under_the_week_that_reads_its_chapter():
    rows = re.findall(r"(?m)^\| \d \|.*", (ROOT / "book" / "teaching.md").read_text("utf-8"))
    read = [re.findall(r"notebooks/(\w+)\.ipynb", row) for row in rows]
    decks = [path.stem for path in lectures(ROOT / "notebooks")]
    assert [name for week in weeks().values() for name in week] == decks
    assert list(weeks().values()) == [[name for name in week if name in decks] for week in read]


def test_the_site_holds_the_decks_and_they_link_to_it(tmp_path, monkeypatch):
    copy_settings_and_styles(tmp_path)
    (tmp_path / "_toc.yml").write_text("root: book/teaching\nentries:\n- file: notebooks/01_data")
    (tmp_path / "book" / "teaching.md").write_text("# Guide\n\n[A deck](slides:01_data)")
    (tmp_path / "notebooks").mkdir()
    chapter = new_notebook(cells=[new_markdown_cell("# Data", metadata=shown("slide"))])
    nbformat.write(chapter, tmp_path / "notebooks" / "01_data.ipynb")
    monkeypatch.setattr(build_book, "ROOT", tmp_path)
    assert build_book.main(["--build-dir", str(tmp_path / "build")]) == 0

    site = tmp_path / "build" / "html"
    assert {path.name for path in site.glob("slides/*")} == {"01_data.html", "index.html", "assets"}
    for page, link in [
        ("book/teaching", "../slides/01_data"),
        ("slides/01_data", "../notebooks/01_data"),
        ("slides/index", "../book/teaching"),
    ]:
        assert f'href="{link}.html"' in (site / f"{page}.html").read_text("utf-8")
        assert ((site / page).parent / f"{link}.html").is_file()
    index = (site / "slides" / "index.html").read_text("utf-8")
    assert re.findall("<h2>(.*?):", index) == ["Week 1"]


@pytest.mark.parametrize(
    ("text", "message"), [("{{ equation 3 }}", "display 3"), ("{{ output }}", "has none")]
)
def test_a_slide_that_wants_what_its_cell_lacks_stops_the_build(tmp_path, text, message):
    cells = [new_markdown_cell(PROSE, metadata=shown("slide", text))]
    nbformat.write(new_notebook(cells=cells), tmp_path / "01_a.ipynb")
    with pytest.raises(BuildError, match=f"(?s)01_a.ipynb.*On the figure.*{message}"):
        write_decks(tmp_path, tmp_path / "out")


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
    assert "../" not in pages["01_lecture.html"] + pages["index.html"]  # there is no book beside it
    assert "5555" in pages["01_lecture.html"]
    assert '<a href="01_lecture.html">Sums</a> (3 slides)' in pages["index.html"]
    png = b64decode(pages["01_lecture.html"].partition("base64,")[2].partition('"')[0])
    assert smallest_type(png) == pytest.approx(2 * 7, rel=0.01)  # the book draws at double size
