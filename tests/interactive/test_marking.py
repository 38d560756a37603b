import sys

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse

from duple_lite.interactive.marking import call, close, expect, memory_needed, worked_example

WANTED = [[1 / 3, 0], [2, -5]]


@pytest.mark.parametrize(
    "form",
    [
        list,
        iter,
        np.float32,
        pd.DataFrame,
        sparse.csr_array,
        lambda rows: np.array(rows, object),
        lambda rows: np.array(rows, complex),
        lambda rows: torch.tensor(rows, requires_grad=True),
        lambda rows: tuple(list(torch.tensor(row)) for row in rows),
    ],
)
def test_the_form_of_an_answer_does_not_count(form):
    assert close(call(form, WANTED), WANTED)
    assert not close(call(form, [[0.34, 0], [2, -5]]), WANTED)


def test_a_small_number_is_not_mistaken_for_zero():
    assert not close(0, 1e-7)
    assert close(1e-7, 0)


@pytest.mark.parametrize(
    ("answer", "parts", "message"),
    [
        (None, None, "`return` missing"),
        ([[1, 2], [3]], None, "differ in shape"),
        (1.5, 2, "return 2 things, not 1"),
        (np.ones((2, 1)), None, r"expected the shape \(2,\), but got the shape \(2, 1\)"),
        (["a", "b"], None, r"expected \[1, 1\], but got \['a', 'b'\]"),
    ],
)
def test_a_malformed_answer_is_told_what_is_wrong(answer, parts, message):
    with pytest.raises(AssertionError, match=message):
        expect(call(lambda: answer, parts=parts), [1, 1], "It")


def test_a_long_answer_is_quoted_where_it_first_differs():
    with pytest.raises(AssertionError, match=r"It, entry \[1, 1\]: expected 0, but got 1.$"):
        expect(np.diag([0, 1, 1, 1.0]), np.zeros((4, 4)), "It")


def test_a_warning_does_not_reach_standard_error_where_it_would_cost_the_marks(capsys):
    worked_example(lambda: print("Careful", file=sys.stderr))
    out, err = capsys.readouterr()
    assert (out.startswith("Careful\nPassed"), err) == (True, "")


def test_a_view_takes_no_memory():
    assert memory_needed(lambda: torch.ones(1000).expand(1000, 1000)) < 1e5
    assert memory_needed(lambda: torch.ones(1000, 1000)) == 4e6
