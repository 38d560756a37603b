"""What the tests of the graded assignments are written with.

They judge an answer's values and shape, whether it comes as a list, an array or a tensor. A hint is
given only when the answer is the one that the hinted slip produces.
"""

import copy
import sys
import tracemalloc
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import redirect_stderr
from typing import Any

import numpy as np
import torch
from scipy import sparse

__tracebackhide__ = True  # A student's traceback shows their code and the test, without this file.

# Loose enough for single precision. The second is a share of the largest expected entry.
RELATIVE_ERROR, ERROR_NEAR_ZERO = 1e-3, 1e-4
MOST_ENTRIES_QUOTED = 12


def worked_example(test: Callable[[], None]) -> None:
    """Run the test that students see, and say so if it passes."""
    _run(test, "Passed: the worked example. The marker also tries the task's other cases.")


def other_cases(test: Callable[[], None]) -> None:
    """Run the hidden test, and say so if it passes."""
    _run(test, "Passed: the other cases. This task has full marks.")


def _run(test: Callable[[], None], success: str) -> None:
    # nbgrader gives no marks to a cell that writes to standard error, even if it is only a warning.
    with redirect_stderr(sys.stdout):
        test()
    print(success)


def call(function: Callable[..., Any], *arguments: Any, parts: int | None = None) -> Any:
    """A student's answer as an array, or as a list of ``parts`` arrays.

    The function gets copies of the arguments, so it is free to change them. Real numbers come back
    in double precision, so that one task's answer can be passed to another's.
    """
    answer = function(*_copies(arguments))
    if answer is None:
        raise AssertionError("Your function returned nothing. Is its `return` missing?")
    if parts is None:
        return _as_array(answer)
    arrays = [_as_array(part) for part in answer] if np.iterable(answer) else [_as_array(answer)]
    if len(arrays) != parts:
        raise AssertionError(f"Your function should return {parts} things, not {len(arrays)}.")
    return arrays


def close(got: Any, wanted: Any) -> bool:
    """Whether the two have the same shape and, but for rounding, the same values."""
    got, wanted = _as_array(got), _as_array(wanted)
    return _same_shape(got, wanted.shape) and bool(_agreement(got, wanted).all())


def expect_shape(got: np.ndarray, shape: tuple[int, ...], subject: str) -> None:
    """Fail unless ``got`` has this shape. One number may also come as an array of one."""
    if not _same_shape(got, shape):
        wanted = f"the shape {shape}" if shape else "a single value"
        raise AssertionError(f"{subject}: expected {wanted}, but got the shape {got.shape}.")


def expect(got: Any, wanted: Any, subject: str, slips: Mapping[str, Any] | None = None) -> None:
    """Fail unless ``got`` is close to ``wanted``. The message starts with ``subject``.

    ``slips`` maps each hint to the wrong answer that earns it. Any other wrong answer gets no hint.
    """
    got, wanted = _as_array(got), _as_array(wanted)
    if close(got, wanted):
        return
    expect_shape(got, wanted.shape, subject)
    hints = [hint for hint, wrong in (slips or {}).items() if close(got, wrong)]
    if wanted.size > MOST_ENTRIES_QUOTED:
        place = tuple(np.argwhere(~_agreement(got, wanted))[0].tolist())
        got, wanted, subject = got[place], wanted[place], f"{subject}, entry {list(place)}"
    difference = f"{subject}: expected {_quote(wanted)}, but got {_quote(got)}."
    raise AssertionError("\n".join([difference, *hints]))


def memory_needed(function: Callable[..., Any], *arguments: Any) -> int:
    """The bytes of the call's largest tensor, or of NumPy's and Python's peak if that is more."""
    copies, sizes = _copies(arguments), [0]

    class Watch(torch.overrides.TorchFunctionMode):
        def __torch_function__(
            self, operation: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            made = operation(*args, **(kwargs or {}))
            if isinstance(made, torch.Tensor) and made.layout == torch.strided:
                sizes.append(made.untyped_storage().nbytes())
            return made

    function(*_copies(arguments))  # so that what it imports on first use is not counted
    tracemalloc.start()
    try:
        with Watch():
            function(*copies)
        return max(*sizes, tracemalloc.get_traced_memory()[1])
    finally:
        tracemalloc.stop()


def _copies(arguments: Sequence[Any]) -> list[Any]:
    return [a.clone() if isinstance(a, torch.Tensor) else copy.deepcopy(a) for a in arguments]


def _as_array(answer: Any) -> np.ndarray:
    if isinstance(answer, torch.Tensor):
        answer = answer.to_dense().numpy(force=True)
    elif sparse.issparse(answer):
        answer = answer.toarray()
    elif isinstance(answer, Sequence | Iterator) and not isinstance(answer, str):
        answer = [_as_array(row) for row in answer]
        if len({row.shape for row in answer}) > 1:
            raise AssertionError("Your answer should be one array, but its parts differ in shape.")
    array = np.asarray(answer)
    if array.dtype == object:
        array = np.array(array.tolist())
    array = np.real_if_close(array)  # `eig` gives complex numbers even when all of them are real
    return array.astype(float) if array.dtype.kind == "f" else array


def _same_shape(got: np.ndarray, shape: tuple[int, ...]) -> bool:
    return got.shape == shape or (shape == () and got.size == 1)


def _agreement(got: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    if not {got.dtype.kind, wanted.dtype.kind} <= set("biuf"):
        return np.asarray(got.astype(object) == wanted.astype(object))
    got, wanted = got.astype(float), wanted.astype(float)
    largest = np.abs(wanted[np.isfinite(wanted)]).max(initial=0) or 1
    return np.isclose(got, wanted, RELATIVE_ERROR, ERROR_NEAR_ZERO * largest, equal_nan=True)


def _quote(values: np.ndarray) -> str:
    rounded = {"float_kind": "{:.5g}".format, "bool": str}
    text = np.array2string(np.asarray(values), separator=", ", formatter=rounded)  # type: ignore[arg-type]
    return " ".join(text.split())
