"""Checks for a chapter's exercises, which say "right" or give a hint that names the likely slip.

A blank in an exercise is Python's ``...``. A check that meets one says that the exercise has not
been tried, and raises nothing, so a chapter that nobody has touched still runs to its end.
"""

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

RIGHT = "✓ Right."
WRONG = "✗ Not yet."
NOT_TRIED = "Not tried yet."


class _VerdictError(Exception):
    """Ends a check early, with what to tell the reader."""


def exercise(check: Callable[..., None]) -> Callable[..., None]:
    """Make ``check`` print the first thing that it finds wrong, or that the answer is right.

    An error in the reader's own code is not caught, since its traceback is the best hint.
    """

    @functools.wraps(check)
    def checked(*answers: object, **named: object) -> None:
        try:
            check(*answers, **named)
        except _VerdictError as verdict:
            print(verdict)
        else:
            print(RIGHT)

    return checked


def require(condition: object, hint: str) -> None:
    """End the check with ``hint`` unless the condition holds."""
    if not condition:
        raise _VerdictError(f"{WRONG} {hint}")


def tried(name: str, answer: Any) -> Any:
    """Return the answer called ``name``, or end the check if it is still a blank."""
    parts = answer if isinstance(answer, list | tuple) else [answer]
    if any(part is ... for part in parts):
        raise _VerdictError(f"{NOT_TRIED} Replace the ... in {name}, and run the cell again.")
    require(answer is not None, f"{name} gives None. Is a return missing?")
    return answer


def numbers(name: str, answer: object, shape: tuple[int, ...] | None = None) -> NDArray[np.float64]:
    """An answer as an array, whether it came as a number, a list, a tensor or a pandas object.

    If a ``shape`` is given, the answer must have it, apart from any axes of length 1.
    """
    try:
        array = np.asarray(_plain(tried(name, answer)), dtype=np.float64)
    except (TypeError, ValueError):
        raise _VerdictError(
            f"{WRONG} {name} should be a number, or an array of numbers with rows of one length."
        ) from None
    require(not np.isnan(array).any(), f"{name} holds NaN. Look for 0/0, or a negative's log.")
    if shape is None:
        return array
    wanted = f"have the shape {tuple(shape)}" if len(shape) else "be a single number"
    require(
        array.squeeze().shape == tuple(length for length in shape if length != 1),
        f"{name} should {wanted}, but its shape is {array.shape}.",
    )
    return array.reshape(shape)


def expect(
    name: str,
    answer: object,
    right: object,
    hint: str,
    slips: Mapping[str, object] | None = None,
    *,
    rtol: float = 1e-3,
    atol: float = 1e-6,
    share: bool = False,
) -> None:
    """End the check unless the numbers in ``answer`` are close to those in ``right``.

    ``slips`` maps a hint to the answer that a particular mistake would give, and ``hint`` serves
    for any other mistake. With ``share``, a fraction may also be given as a percentage.
    """
    wanted = np.asarray(_plain(right), dtype=np.float64)
    given = numbers(name, answer, wanted.shape)

    def matches(value: object) -> bool:
        other = np.asarray(_plain(value), dtype=np.float64)
        return any(np.allclose(given / unit, other, rtol, atol) for unit in (1, 100)[: 1 + share])

    if not matches(wanted):
        known = [*(slips or {}).items(), (f"{name} has the wrong sign.", -wanted)]
        require(False, next((text for text, value in known if matches(value)), hint))


def choose(name: str, answer: object, right: object, others: Mapping[Any, str]) -> None:
    """End the check unless ``answer`` is the choice ``right``. ``others`` has a hint for each rest.

    Case and surrounding spaces do not matter, and "yes" and "no" stand for true and false.
    """
    given = _word(tried(name, answer))
    hints = {_word(choice): hint for choice, hint in others.items()}
    choices = ", ".join(sorted(map(repr, [right, *others])))
    require(given == _word(right), hints.get(given, f"{name} should be one of {choices}."))


def _word(choice: object) -> str:
    word = str(_plain(choice)).strip().lower()
    return {"yes": "true", "no": "false"}.get(word, word)


def _plain(value: object) -> object:
    """Numbers, text and nested lists of them, from whichever library's containers."""
    if hasattr(value, "to_numpy"):  # a data frame would otherwise give its column names
        value = value.to_numpy()
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        value = value.values()
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_plain(part) for part in value]
    return value
