"""The builder, on a small book with real kernels."""

import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tests.book.small_books import copy_settings_and_styles
from tools.address import write_address
from tools.build_book import build_html, prepare_sources
from tools.errors import BuildError
from tools.execution import DATA, LIBRARY, SET_UP, digest_inputs
from tools.pages import make_page, remarks

TOC = "format: jb-book\nroot: book/index\nchapters:\n- file: notebooks/one\n- file: notebooks/two\n"
# Prints something new on every run.
STAMP = "import uuid; print(uuid.uuid4())"


def code(source, *tags, **metadata):
    return new_code_cell(source, metadata={"tags": list(tags), **metadata})


class Book:
    def __init__(self, root):
        self.root, self.build = root, root / "_build"
        self.put("_toc.yml", TOC)
        self.put("book/index.md", "# Front")
        (root / "notebooks").mkdir()
        copy_settings_and_styles(root)
        write_address(root, "")

    def put(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def write(self, name, *cells):
        nbformat.write(new_notebook(cells=list(cells)), self.root / "notebooks" / f"{name}.ipynb")

    def prepare(self, *names, **parameters):
        prepare_sources(self.root, self.build, list(names), parameters)

    def cells(self, name):
        return nbformat.read(self.build / "src" / "notebooks" / f"{name}.ipynb", 4).cells

    def printed(self, name):
        return self.cells(name)[-1].outputs[0].text.strip()


@pytest.fixture
def book(tmp_path):
    return Book(tmp_path)


def test_prose_and_tags_reach_the_page_without_a_rerun_and_code_reruns(book):
    book.write("one", new_markdown_cell("# Old"), code(STAMP))
    book.prepare()
    first = book.printed("one")

    prose = [new_markdown_cell("# New"), new_markdown_cell(".")]
    book.write("one", *prose, code("1 / 0", SET_UP), code(STAMP, "hide-input"))
    book.prepare()
    assert book.printed("one") == first
    assert book.cells("one")[0].source == "# New"
    assert book.cells("one")[-1].metadata.tags == ["hide-input"]

    book.write("one", code(STAMP + "  # edited"))
    book.prepare()
    assert book.printed("one") != first


def test_a_notebook_runs_in_this_python_and_follows_its_own_tree(book):
    source = "import sys, duple_lite\n"
    source += "print(sys.prefix, duple_lite.VALUE, open('../data/results/a.csv').read())"
    book.write("one", code(source))
    book.put("data/results/a.csv", "rows")
    for value in (1, 22):
        book.put("duple_lite/__init__.py", f"VALUE = {value}")
        book.prepare()
        assert book.printed("one") == f"{sys.prefix} {value} rows"


def test_a_new_record_reruns_only_the_chapters_that_reach_the_data(book):
    book.write("one", code("results = '../data/results'"), code(STAMP))
    book.write("two", code(STAMP))
    book.prepare()
    one, two = book.printed("one"), book.printed("two")
    book.put("data/results/a.json", "{}")
    book.prepare()
    assert book.printed("one") != one
    assert book.printed("two") == two


def test_a_widget_leaves_its_html_on_the_page():
    data = {"application/vnd.jupyter.widget-view+json": {}, "text/html": "<p>Still</p>"}
    cell = new_code_cell(outputs=[new_output("display_data", data)])
    run = new_notebook(cells=[cell], metadata={"language_info": {"name": "python"}})
    page = make_page(new_notebook(cells=[new_code_cell()]), run)
    assert [output.data for output in page.cells[0].outputs] == [{"text/html": "<p>Still</p>"}]


def test_a_notebook_gets_the_threads_that_the_user_asked_for(book, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "37")
    book.write("one", code("import os; print(os.getenv('OMP_NUM_THREADS'))"))
    book.prepare()
    assert book.printed("one") == "37"


@pytest.mark.parametrize(
    ("name", "matters"),
    [
        ("duple_lite/models/a.py", True),
        ("data/results/runs/a.json", True),
        ("data/published/a.csv", True),
        ("data/benchmarks/a.json", True),
        ("duple_lite/interactive/templates/a.js", True),
        ("requirements.txt", True),
        ("duple_lite/__pycache__/a.pyc", False),
        ("data/README.md", False),
        ("book/index.md", False),
    ],
)
def test_which_files_call_for_a_rerun(book, name, matters):
    book.put(name, "old")
    before = digest_inputs(book.root, LIBRARY + DATA)
    book.put(name, "new")
    assert (digest_inputs(book.root, LIBRARY + DATA) != before) == matters


def test_a_parameter_reaches_and_reruns_only_the_notebooks_that_declare_it(book):
    report = "print(device, 'dataset' in dir())"
    book.write("one", code("device: str = 'auto'  # or cpu", "parameters"), code(report))
    book.write("two", code("seed = 0", "parameters"), code(STAMP))
    book.prepare()
    assert book.printed("one") == "auto False"
    first = book.printed("two")

    book.prepare(device="cuda", dataset="ml-1m")
    assert book.printed("one") == "cuda False"
    assert book.printed("two") == first
    parameters, _ = book.cells("one")
    assert parameters.source.endswith('# This page was built with:\ndevice = "cuda"')


def test_failures_name_the_notebook_the_cell_and_the_cause(book):
    book.write("one", code("ratio = 1 / 0"), code("pass"))
    book.write("two", code("import warnings\nwarnings.warn('careful')"))
    book.write("dies", code("import os; os._exit(1)"))
    with pytest.raises(BuildError) as failure:
        book.prepare()
    dies, one, two = str(failure.value).split("notebooks/")[1:]
    assert dies.startswith("dies.ipynb failed")
    assert "died" in dies
    assert one.startswith("one.ipynb failed")
    assert "ratio = 1 / 0" in one
    assert "ZeroDivisionError" in one
    assert "UserWarning: careful" in two
    with pytest.raises(BuildError, match="careful"):
        book.prepare("two")


def test_an_error_passes_only_while_its_cell_is_tagged(book):
    book.write("one", code("1 / 0", "raises-exception"), code("print('went on')"))
    book.prepare()
    assert book.printed("one") == "went on"
    book.write("one", code("1 / 0"), code("print('went on')"))
    with pytest.raises(BuildError, match="ZeroDivisionError"):
        book.prepare()


def test_progress_and_logs_stay_off_the_page():
    bar = "\repoch:  50%|#####     | 1/2 [00:01<00:01,  1.00s/it, loss=0.3]"
    outputs = [
        new_output("stream", name="stdout", text="kept\n"),
        new_output("stream", name="stderr", text=f"{bar}\nDownloading\n"),
        new_output("display_data", {"application/vnd.jupyter.widget-view+json": {}}),
        new_output("stream", name="stdout", text=f"{bar}\nalso kept\n"),
    ]
    run = new_notebook(
        cells=[new_code_cell(outputs=outputs)], metadata={"language_info": {"name": "python"}}
    )
    page = make_page(new_notebook(cells=[new_code_cell()]), run)
    assert [output.text for output in page.cells[0].outputs] == ["kept\nalso kept\n"]
    assert remarks(run) == ["Downloading"]


def test_a_page_of_prose_runs_its_code_cells(book):
    page = "# Front\n\n```{code-cell} ipython3\n:tags: [remove-input]\n\nprint(6 * 707)\n```\n"
    book.put("book/index.md", page)
    book.prepare()
    title, cell = nbformat.read(book.build / "src/book/index.ipynb", 4).cells
    assert (title.source, cell.metadata.tags) == ("# Front", ["remove-input"])
    assert cell.outputs[0].text == "4242\n"
    assert not (book.build / "src/book/index.md").exists()


def test_a_staged_file_goes_with_its_source(book):
    book.put("book/old.md", "# Old")
    book.prepare()
    assert (book.build / "src/book/old.md").exists()
    (book.root / "book/old.md").unlink()
    book.prepare()
    assert not (book.build / "src/book/old.md").exists()


def test_unknown_pages_and_foreign_folders_are_refused(book):
    with pytest.raises(BuildError, match=r"No page is named nine\. The pages: index"):
        book.prepare("nine")
    book.put("_build/src/thesis.tex", "precious")
    with pytest.raises(BuildError, match="not this tool's"):
        book.prepare()
    assert (book.build / "src/thesis.tex").exists()


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning", "ignore::DeprecationWarning")
def test_one_page_builds_alone_and_a_broken_link_stops_it(book):
    figure = code(
        "import matplotlib.pyplot as plt\nplt.plot([1, 2]);", mystnb={"image": {"alt": "A line"}}
    )
    table = code(r"from IPython.display import Markdown; Markdown('| a |\n|---|\n| 7 |')")
    cells = [figure, table, code("print(42)", "solution", "hide-cell")]
    prose = "# One\n[Not yet written](two.ipynb) HR@10.Or\n```{eval-rst}\nBy NDCG@10.\n```"
    book.write("one", new_markdown_cell(prose), *cells)
    book.prepare("one")
    build_html(book.build)
    html = (book.build / "html/notebooks/one.html").read_text("utf-8")
    assert 'alt="A line"' in html
    assert "Show solution" in html
    assert "<td><p>7</p></td>" in html
    assert "launch-buttons" not in html
    assert "By NDCG@10." in html.replace("&#64;", "@")
    assert "mailto" not in html
    assert 'href="two.html"><span class="std std-doc">Not yet written' in html

    write_address(book.root, "https://github.com/ada/book")
    book.prepare("one")
    build_html(book.build)
    html = (book.build / "html/notebooks/one.html").read_text("utf-8")
    assert "https://colab.research.google.com/github/ada/book/blob/main/notebooks/one.ipynb" in html
    assert "https://mybinder.org/v2/gh/ada/book/main?urlpath=lab/tree/notebooks/one.ipynb" in html
    assert "On Colab" not in html

    book.write("one", new_markdown_cell("# One\n[Nowhere](nine.ipynb)"), *cells)
    book.prepare("one")
    with pytest.raises(BuildError, match="warnings"):
        build_html(book.build)
