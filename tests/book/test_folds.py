"""What a folded cell says that it holds."""

import pytest
from nbformat.v4 import new_code_cell, new_output

from tools.folds import fold_labels


def labels(source="", tags=("hide-input",), shown=None, **metadata):
    outputs = [new_output("display_data", shown)] if shown else []
    cell = new_code_cell(source, outputs=outputs, metadata={"tags": list(tags), **metadata})
    return set(fold_labels(cell).values())


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ({"source": "import torch\n\ndef f(): ..."}, "Imports and set-up"),
        ({"source": "def say():\n    def inner(): ...\nclass Row: ..."}, "Helper code: say, Row"),
        ({"source": "assert 1 < 2"}, "Checks of the text"),
        ({"source": "x = 1"}, "Set-up for what follows"),
        (
            {
                "source": "a = 1\nb: int = 2\nc = 3\nd = 4\ne = 5",
                "tags": ["parameters", "hide-cell"],
            },
            "Parameters: a, b, c, d and more",
        ),
        ({"shown": {"image/png": ""}}, "Code for this figure"),
        ({"shown": {"text/html": "<div><table></table></div>"}}, "Code for this table"),
        ({"shown": {"text/markdown": "| a |\n|---|\n| 7 |"}}, "Code for this table"),
        ({"shown": {"text/markdown": "A well-known sentence."}}, "Code for this result"),
        ({"mystnb": {"code_prompt_show": "My words"}}, "My words"),
    ],
)
def test_a_fold_says_what_it_holds(cell, expected):
    assert labels(**cell) == {expected}


def test_a_solution_says_so_and_an_open_cell_has_no_label():
    assert labels(tags=["solution", "hide-cell"]) == {"Show solution", "Hide solution"}
    assert labels(tags=["parameters"]) == set()
