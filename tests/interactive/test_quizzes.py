import pytest

from duple_lite import InputError
from duple_lite.interactive.quizzes import read_question
from tests.book.small_books import question


def test_a_page_has_every_reason():
    read = read_question(question("No", "Right", "No"))
    assert (read.prompt, read.answer.letter) == ("**Question 1.** Why?", "B")
    assert read.options[0].text == "`a` is $x_0$."
    assert [f"Reason {n}" in read.for_page() for n in range(3)] == [True, True, True]
    assert read_question("Prose, and no question.") is None


@pytest.mark.parametrize(
    "source",
    [
        question("No", "No"),
        question("Right", "Right"),
        question("Right"),
        question("Right", "No", "Perhaps"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused(source):
    with pytest.raises(InputError, match="one is right"):
        read_question(source)
