"""What `make course` writes, and one assignment's way from release to feedback."""

import re
import shutil

import matplotlib.pyplot as plt
import nbformat
import pytest
from nbgrader.api import Gradebook
from nbgrader.utils import determine_grade

from tests.course.marking import CODE_MARKS, NAMES, built, code, source
from tools import ROOT
from tools.build_course import check_keys, main, nbgrader, prepare_folder
from tools.decks import lectures
from tools.errors import BuildError
from tools.staging import find_pages, stage

SECRET = re.compile(r"# BEGIN (SOLUTION|HIDDEN TESTS)\n(.*?)# END \1", re.DOTALL)


def text(path):
    if path.suffix == ".ipynb":
        return "\n".join(cell.source for cell in nbformat.read(path, as_version=4).cells)
    return path.read_text("utf-8")


def secrets(name):
    """The long lines that occur only in solutions, hidden tests and model answers."""
    hidden, shown = [], []
    for cell in source(name).cells:
        if cell.metadata.get("nbgrader", {}).get("grade_id") == "written":
            hidden.append(cell.source)
        else:
            hidden += [match[2] for match in SECRET.finditer(cell.source)]
            shown.append(SECRET.sub("", cell.source))
    lines = {line.strip() for line in "\n".join(hidden).splitlines()}
    return {line for line in lines if len(line) > 45 and line not in "\n".join(shown)}


@pytest.mark.parametrize("name", NAMES)
def test_the_keys_are_executed_and_have_full_marks(course, name):
    cells = code(built(course, "keys", name))
    assert cells["seed"].source == "seed = 7"
    assert all(cell.execution_count for cell in cells.values())
    grades = [determine_grade(c)[0] for c in cells.values() if c.metadata.nbgrader.grade]
    assert sum(grades) == CODE_MARKS


@pytest.mark.parametrize("name", NAMES)
def test_the_student_edition_gives_nothing_away(course, name):
    [path] = (course / "release" / name).iterdir()
    edition, key = text(path), text(course / "keys" / name / path.name)
    assert sum(line in key for line in secrets(name)) > 20
    assert [line for line in secrets(name) if line in edition] == []
    assert (edition.count("# YOUR CODE HERE"), edition.count("YOUR ANSWER HERE")) == (5, 1)
    assert not any(cell.outputs for cell in code(built(course, "release", name)).values())


def test_the_book_gives_nothing_away(tmp_path):
    stage(ROOT, tmp_path / "src")
    assert not [path for path in (tmp_path / "src").rglob("*") if path.stem in NAMES]
    slides = [  # the site holds the decks, whose words are in the chapters' metadata
        cell.metadata.get("slideshow", {}).get("text", "")
        for path in lectures(ROOT / "notebooks")
        for cell in nbformat.read(path, as_version=4).cells
    ]
    book = "\n".join([*map(text, find_pages(ROOT, [])), *slides])
    assert [line for name in NAMES for line in secrets(name) if line in book] == []


def test_an_assignment_is_released_submitted_and_marked(course, tmp_path):
    name, teacher = "3_recf", shutil.copytree(course, tmp_path / "teacher")
    student, exchange = tmp_path / "student", tmp_path / "exchange"
    student.mkdir()
    exchange.mkdir()
    with (teacher / "nbgrader_config.py").open("a") as config:
        config.write(f"c.Exchange.root = {str(exchange)!r}\n")
        config.write(f"c.Exchange.cache = {str(tmp_path / 'cache')!r}\n")
    shutil.copy(teacher / "nbgrader_config.py", student)

    nbgrader(teacher, "release_assignment", name)
    nbgrader(student, "fetch_assignment", name)
    path = student / name / f"{name}.ipynb"
    work, solutions = nbformat.read(path, as_version=4), code(source(name))
    for key, cell in code(work).items():
        if cell.metadata.nbgrader.solution:
            cell.source = solutions[key].source.replace("theta * np.eye(len(W))", "theta")
    misplace = code(work)["misplace"]  # a right answer keeps its marks, though it warns
    misplace.source = misplace.source.replace("return moved", "np.log(0); return moved.tolist()")
    code(work)["test-best-row"].source = "pass"  # deleting a test must not earn its marks
    nbformat.write(work, path)
    nbgrader(student, "submit", name)
    for command in ("collect", "autograde", "generate_feedback"):
        nbgrader(teacher, command, name)

    with Gradebook(f"sqlite:///{teacher / 'gradebook.db'}", "duple-lite") as gradebook:
        [submission] = gradebook.assignment_submissions(name)
        assert (submission.score, submission.max_score) == (CODE_MARKS - 4, 20)
    [feedback] = teacher.glob(f"feedback/*/{name}/*.html")
    assert "AssertionError" in feedback.read_text("utf-8")
    [marked] = teacher.glob(f"autograded/*/{name}/*.ipynb")
    [passed, error] = code(nbformat.read(marked, as_version=4))["test-best-row"].outputs
    assert "θ goes on the diagonal only" in error.evalue
    assert passed.text.startswith("Passed: the worked example")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["source/thesis.tex"], "not this tool's to replace"),
        (["seed.txt", "source/a.ipynb", "submitted/s1/a.ipynb"], "holds submissions"),
    ],
)
def test_other_peoples_work_is_not_replaced(tmp_path, capsys, files, message):
    for name in files:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("mine")
    assert main(["--out", str(tmp_path)]) == 1
    assert message in capsys.readouterr().err
    assert all((tmp_path / name).read_text() == "mine" for name in files)


def test_a_key_that_fails_stops_the_build(tmp_path):
    error = nbformat.v4.new_output("error", ename="E", evalue="", traceback=["Check the signs."])
    key = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("check()", outputs=[error])])
    (tmp_path / "keys" / "mine").mkdir(parents=True)
    nbformat.write(key, tmp_path / "keys" / "mine" / "mine.ipynb")
    with pytest.raises(BuildError, match=r"(?s)key of mine failed.*Check the signs"):
        check_keys(tmp_path)


def test_a_rebuild_keeps_the_instructors_settings(course, tmp_path):
    out = shutil.copytree(course, tmp_path / "copy")
    (out / "nbgrader_config.py").write_text("# mine")
    prepare_folder(out, 8)
    assert (out / "nbgrader_config.py").read_text() == "# mine"
    assert not (out / "release").exists()


def test_the_survey_notebook_writes_a_blank_sheet_and_plots_nothing(
    course, data, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    variables = {}
    with plt.rc_context():
        for cell in nbformat.read(course / "survey.ipynb", as_version=4).cells:
            if cell.cell_type == "code":
                exec(cell.source, variables)
                variables.update(dataset=data, epochs=1, device="cpu")
    assert "has no answers yet" in capsys.readouterr().out
    assert (tmp_path / "survey" / "questionnaire.html").read_text("utf-8").count("<section>") == 12
