"""The build runs each folded solution, and refuses one that does not pass its check."""

from contextlib import redirect_stdout
from io import StringIO

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tools.errors import BuildError
from tools.execution import cells_to_run
from tools.solutions import prove_solutions, with_solutions_as_cells

CHECK = """\
from duple_lite.interactive.exercises import exercise, expect
check = exercise(lambda answer: expect("answer", answer, 42, "Multiply."))"""


def executed(blank, solution):
    fold = f"<details>\n\nWhy.\n\n```python\n{solution}\n```\n\n</details>"
    cells = [
        new_code_cell(CHECK),
        new_code_cell(blank, metadata={"tags": ["exercise"]}),
        new_markdown_cell(fold, metadata={"tags": ["solution"]}),
    ]
    page, variables = with_solutions_as_cells(new_notebook(cells=cells)), {}
    for cell in cells_to_run(page):
        with redirect_stdout(StringIO()) as printed:
            exec(cell.source, variables)
        cell.outputs = [new_output("stream", text=printed.getvalue())]
    return page


def test_a_solution_is_run_inside_its_fold():
    page = executed("check(...)", "check(6 * 7)")
    prove_solutions(page)
    _, blank, opening, code, closing = page.cells
    assert opening.source.endswith("Why.")
    assert (code.source, code.outputs[0].text) == ("check(6 * 7)", "✓ Right.\n")
    assert (closing.source, blank.outputs) == ("</details>", [])


@pytest.mark.parametrize(
    ("blank", "solution", "message"),
    [
        ("check(...)", "check(6 + 7)", "(?s)does not pass.*Multiply"),
        ("check(...)", "answer = 42", "does not pass"),
        ("check(...)", "check(42)\ncheck(0)", "does not pass"),
        ("check(42)", "check(42)", "Untouched"),
    ],
)
def test_an_unproved_exercise_stops_the_build(blank, solution, message):
    with pytest.raises(BuildError, match=message):
        prove_solutions(executed(blank, solution))
