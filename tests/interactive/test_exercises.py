from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import torch

from duple_lite.interactive.exercises import NOT_TRIED, RIGHT, WRONG, choose, exercise, expect


@exercise
def check_halves(answer):
    expect("halves", answer, [0.5, 1.5], "Halve them.", {"You doubled them.": [2, 6]})


@pytest.mark.parametrize(
    "answer",
    [
        [0.5, 1.5],
        (Fraction(1, 2), 1.5001),
        (n / 2 for n in (1, 3)),
        {"one": 0.5, "three": 1.5},
        np.array([[0.5], [1.5]]),
        pd.Series([0.5, 1.5], ["a", "b"]),
        pd.DataFrame({"halves": [0.5, 1.5]}),
        torch.tensor([0.5, 1.5], requires_grad=True),
        [torch.tensor(0.5), np.float32(1.5)],
    ],
)
def test_a_right_answer_is_right_in_any_container(answer, capsys):
    check_halves(answer)
    assert capsys.readouterr().out == f"{RIGHT}\n"


@pytest.mark.parametrize(
    ("answer", "verdict", "hint"),
    [
        (..., NOT_TRIED, "in halves"),
        ([0.5, ...], NOT_TRIED, "in halves"),
        (None, WRONG, "return"),
        ([2, 6], WRONG, "You doubled them."),
        ([-0.5, -1.5], WRONG, "wrong sign"),
        ([1.5, 0.5], WRONG, "Halve them."),
        ([50, 150], WRONG, "Halve them."),
        (0.5, WRONG, "shape (2,)"),
        ([0.5, np.nan], WRONG, "NaN"),
        ("half", WRONG, "array of numbers"),
        ([[0.5], [1, 2]], WRONG, "array of numbers"),
    ],
)
def test_any_other_answer_is_told_what_is_wrong(answer, verdict, hint, capsys):
    check_halves(answer)
    printed = capsys.readouterr().out
    assert printed.startswith(verdict)
    assert hint in printed


def test_a_share_may_be_a_percentage(capsys):
    check = exercise(lambda answer: expect("share", answer, 0.25, "No.", share=True))
    for answer in (0.25, 25, 2.5):
        check(answer)
    assert capsys.readouterr().out.splitlines() == [RIGHT, RIGHT, f"{WRONG} No."]


def test_a_choice_may_be_spelt_in_other_ways_and_each_wrong_one_has_its_hint(capsys):
    check = exercise(lambda answer: choose("it", answer, True, {False: "Look again."}))
    for answer in (True, " Yes", torch.tensor(True), "no", "maybe"):
        check(answer)
    assert capsys.readouterr().out.splitlines() == [
        *[RIGHT] * 3,
        f"{WRONG} Look again.",
        f"{WRONG} it should be one of False, True.",
    ]


def test_an_error_in_the_readers_code_keeps_its_traceback():
    check = exercise(lambda function: expect("f", function(0), 1, "No."))
    with pytest.raises(ZeroDivisionError):
        check(lambda x: 1 / x)
