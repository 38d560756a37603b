"""Marking a notebook in this process, which spares each test a kernel's start."""

import nbformat

from tools.build_course import ASSIGNMENTS

NAMES = ["1_ranking", "2_duple", "3_recf", "4_audit"]
CODE_MARKS = 16


def source(name):
    return nbformat.read(ASSIGNMENTS / f"{name}.ipynb", as_version=4)


def built(course, folder, name):
    return nbformat.read(course / folder / name / f"{name}.ipynb", as_version=4)


def code(notebook):
    """The code cells, by their nbgrader ids."""
    return {c.metadata.nbgrader.grade_id: c for c in notebook.cells if c.cell_type == "code"}


def run(cells, variables=None):
    """The marks, each failed cell's error, and the variables that are left."""
    marks, errors, variables = 0, {}, {} if variables is None else variables
    for cell in cells:
        about = cell.metadata.nbgrader
        try:
            exec(cell.source, variables)
        except Exception as error:
            errors[about.grade_id] = error
        else:
            marks += about.get("points", 0)
    return marks, errors, variables
