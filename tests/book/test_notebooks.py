"""What every chapter's source keeps to, so that it reads as well in JupyterLab as in the book."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from duple_lite.interactive.quizzes import read_question
from tools import ROOT
from tools.execution import tags
from tools.slides import slide_type

MYST = re.compile(r"^\s*(```+|~~~+|:::+)\s*\{[\w:-]+\}|\{[a-z:]+\}`[^`\s][^`]*`", re.MULTILINE)
INLINE_CODE = re.compile(r"(?<![`}])`[^`\n]+`")
LOAD = "dl.load(dataset, items_file, **reading)"
LOADS = re.compile(r"dl\.load\((dataset|ratings_file), items_file, (quiet=True, )?\*\*reading\)")
FOLDED = {"source_hidden": True}

CHAPTERS = sorted(ROOT.glob("notebooks/*.ipynb"))
# These report recorded runs, or are there to be played with. Every other chapter teaches.
NOT_LESSONS = {"12", "13", "14", "15", "19"}
LESSONS = [path for path in CHAPTERS if path.stem[:2] not in NOT_LESSONS]


def parameters(notebook):
    source = "\n".join(cell.source for cell in notebook.cells if "parameters" in tags(cell))
    return set(re.findall(r"^(\w+) =", source, re.MULTILINE))


def faults(notebook):
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    prose = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    source = "\n".join(cell.source for cell in code)
    found = {
        "outputs": any(cell.outputs or cell.execution_count for cell in code),
        "MyST": any(MYST.search(INLINE_CODE.sub("", text)) for text in prose),
        "a path into the repository": "../data" in source,
        "not one parameters cell": sum("parameters" in tags(cell) for cell in code) != 1,
        "a dataset without its options": "dataset" in parameters(notebook)
        and not ({"items_file", "reading"} <= parameters(notebook) and LOADS.search(source)),
        "unfolded solution": any(
            "solution" in tags(cell) and "hide-cell" not in tags(cell) for cell in code
        ),
        "unfolded check": any(
            "check" in tags(cell)
            and not ("remove-cell" in tags(cell) and cell.metadata.get("jupyter") == FOLDED)
            for cell in code
        ),
    }
    return [fault for fault, present in found.items() if present]


def lesson_faults(notebook):
    prose = "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    quiz = prose.partition("\n## Exercises")[0].partition("## Check yourself")[2]
    answers = [q.answer.letter for cell in notebook.cells if (q := read_question(cell.source))]
    solved = []  # for each exercise, whether a solution follows it
    for cell in notebook.cells:
        solved += [False] * cell.source.count("### Exercise ")
        if solved and "solution" in tags(cell):
            solved[-1] = True
    found = {
        "too few questions": len(answers) < max(3, quiz.count("**Question")),
        "one place for the answers": len(set(answers)) == 1,
        "too few exercises": len(solved) < 3,
        "no solution": not all(solved),
        "no slides": "slide" not in map(slide_type, notebook.cells),
    }
    return [fault for fault, present in found.items() if present]


def question(answer):
    option = "<details>\n<summary>{}. So.</summary>\n\n> **{}.** A reason.\n\n</details>\n\n"
    options = "".join(option.format(x, "Right" if x == answer else "No") for x in "ABC")
    return f"**Question 1.** Why?\n\n{options}" if answer in "ABC" else "Not a **Question"


def lesson(answers="ABA", exercises=3, solution="solution", kind="slide"):
    cells = [
        new_markdown_cell("## Check yourself", metadata={"slideshow": {"slide_type": kind}}),
        *(new_markdown_cell(question(answer)) for answer in answers),
        new_markdown_cell("## Exercises"),
    ]
    for _ in range(exercises):
        cells += [new_markdown_cell("### Exercise 1: a task"), tagged(solution)]
    return new_notebook(cells=cells)


def tagged(*names):
    return new_code_cell(metadata={"tags": list(names)})


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_chapter(path):
    assert faults(nbformat.read(path, as_version=4)) == []


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (new_markdown_cell("$\\mathbf{x}$, `{name}` and `b`\n```python\n{1}\n```"), []),
        (new_code_cell(execution_count=1), ["outputs"]),
        (new_markdown_cell("```{note}\nText\n```"), ["MyST"]),
        (new_markdown_cell(":::{tip}\nText\n:::"), ["MyST"]),
        (new_markdown_cell("See {cite:p}`rendle2009bpr`."), ["MyST"]),
        (new_code_cell('open("../data/results")'), ["a path into the repository"]),
        (tagged("parameters"), ["not one parameters cell"]),
        (tagged("solution"), ["unfolded solution"]),
        (tagged("check", "remove-cell"), ["unfolded check"]),
    ],
)
def test_the_rules_see_a_fault(cell, expected):
    assert faults(new_notebook(cells=[tagged("parameters"), cell])) == expected


@pytest.mark.parametrize(
    ("names", "load", "expected"),
    [
        (["dataset", "items_file", "reading"], LOAD, []),
        (
            ["dataset", "items_file", "reading"],
            "dl.load(dataset)",
            ["a dataset without its options"],
        ),
        (["dataset", "items_file"], LOAD, ["a dataset without its options"]),
    ],
)
def test_the_rules_see_a_dataset_without_its_options(names, load, expected):
    cell = tagged("parameters")
    cell.source = "\n".join(f"{name} = None" for name in names)
    assert faults(new_notebook(cells=[cell, new_code_cell(load)])) == expected


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_teaching_chapter_has_a_quiz_exercises_and_slides(path):
    assert lesson_faults(nbformat.read(path, as_version=4)) == []


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"answers": "AB"}, ["too few questions"]),
        ({"answers": "ABC?"}, ["too few questions"]),
        ({"answers": "BBB"}, ["one place for the answers"]),
        ({"exercises": 2}, ["too few exercises"]),
        ({"solution": "hide-input"}, ["no solution"]),
        ({"kind": "skip"}, ["no slides"]),
    ],
)
def test_the_rules_for_teaching_see_a_fault(changes, expected):
    assert lesson_faults(lesson(**changes)) == expected
