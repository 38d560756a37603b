"""Run the solutions of a chapter's exercises, and prove that each passes its check.

In the chapter, a solution is a folded Markdown cell, so that running the chapter neither shows it
nor overwrites the reader's work. Here its blocks of code become cells, which the build runs.
"""

import copy
import re

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from duple_lite.interactive.exercises import NOT_TRIED, RIGHT, WRONG
from tools.errors import BuildError
from tools.execution import quote, tags

CODE = re.compile(r"^```python\n(.*?)\n```$", re.MULTILINE | re.DOTALL)
WORKED = "worked"  # the tag of the code that came out of a solution


def with_solutions_as_cells(chapter: NotebookNode) -> NotebookNode:
    """A copy in which each solution's code is in cells of its own, still inside the fold."""
    chapter = copy.deepcopy(chapter)
    cells = []
    for cell in chapter.cells:
        if cell.cell_type != "markdown" or "solution" not in tags(cell):
            cells.append(cell)
            continue
        picture = {"mystnb": cell.metadata.mystnb} if "mystnb" in cell.metadata else {}
        for n, text in enumerate(CODE.split(cell.source)):
            is_code = n % 2
            cells.append(
                new_code_cell(text, metadata={"tags": [WORKED], **picture})
                if is_code
                else new_markdown_cell(text.strip())
            )
    chapter.cells = cells
    return chapter


def prove_solutions(page: NotebookNode) -> None:
    """Refuse an exercise whose blank cell passes for an attempt, or whose solution fails."""
    exercises: list[tuple[NotebookNode, list[str]]] = []
    for cell in page.cells:
        if "exercise" in tags(cell):
            exercises.append((cell, []))
        elif WORKED in tags(cell) and exercises:
            exercises[-1][1].append(_printed(cell))
    for cell, printed in exercises:
        said = "".join(printed)
        if NOT_TRIED not in _printed(cell):
            raise BuildError(f"{quote(cell)}\nUntouched, it must print {NOT_TRIED!r}")
        if RIGHT not in said or WRONG in said or NOT_TRIED in said:
            raise BuildError(f"{quote(cell)}\nIts solution does not pass its check:\n{said}")
        cell.outputs = []  # Nobody can try it on a page.


def _printed(cell: NotebookNode) -> str:
    return "".join(output.get("text", "") for output in cell.outputs)
