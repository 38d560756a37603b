"""The marks and the messages that right, blank and wrong answers get."""

import ast
import copy
import importlib
import re
from functools import cache

import matplotlib.pyplot as plt
import pandas as pd
import pytest

import duple_lite as dl
from tests.course import second_solutions
from tests.course.marking import CODE_MARKS, NAMES, built, code, run, source
from tests.course.slips import SLIPS
from tools.build_course import vary

TASKS = [(name, task) for name in NAMES for task in SLIPS[name]]
SEEDS = (0, 1, 7, 42, 2027)


@pytest.fixture(scope="module", autouse=True)
def _load_once_and_draw_nothing():
    with pytest.MonkeyPatch.context() as patch, plt.rc_context():
        patch.setattr(dl, "load", cache(dl.load))
        patch.setattr(plt, "show", plt.close)
        yield


@cache
def prepared(name):
    """An assignment's code cells, and the variables that its set-up makes."""
    cells = code(source(name))
    return cells, run([cells["seed"], cells["set-up"]])[2]


def mark(name, task, answer, seed=0):
    """What one task's test raises, if anything. No other task has been answered."""
    cells, variables = prepared(name)
    variables = variables | {"seed": seed}
    exec(answer, variables)
    return run([cells[f"test-{task}"]], variables)[1].get(f"test-{task}")


def function_name(cell):
    return re.match(r"def (\w+)", cell.source)[1]


def second_solution(cell):
    task = cell.metadata.nbgrader.grade_id.replace("-", "_")
    return f"from {second_solutions.__name__} import {task} as {function_name(cell)}"


def hints(cell):
    """A test's hints: the message of each assertion, and the keys of each table of slips."""
    nodes = list(ast.walk(ast.parse(cell.source)))
    texts = [node.msg for node in nodes if isinstance(node, ast.Assert)]
    texts += [key for node in nodes if isinstance(node, ast.Dict) for key in node.keys]
    return {text.value for text in texts if " " in text.value}


@pytest.mark.filterwarnings("ignore::RuntimeWarning:tests.course.second_solutions")
@pytest.mark.parametrize("name", NAMES)
def test_both_solutions_get_full_marks_and_reach_the_same_table(name):
    """The tasks' other versions are run whole by the `course` fixture, whose seed is odd."""
    key = code(vary(source(name), 0)).values()
    other, tables = copy.deepcopy(list(key)), []
    for cell in other:
        if cell.metadata.nbgrader.solution:
            cell.source = second_solution(cell)
    for cells in (key, other):
        marks, errors, variables = run(cells)
        assert (marks, errors) == (CODE_MARKS, {})
        tables.append(pd.DataFrame(variables["table"]).infer_objects())
    numbers = (table.apply(pd.to_numeric, errors="coerce") for table in tables)
    pd.testing.assert_frame_equal(*numbers, rtol=0.01, atol=1e-4)


@pytest.mark.filterwarnings("ignore::RuntimeWarning:tests.course.second_solutions")
@pytest.mark.parametrize(("name", "task"), TASKS)
def test_both_solutions_pass_alone_at_any_seed_and_are_told_so(name, task, capsys):
    cell = prepared(name)[0][task]
    capsys.readouterr()
    for seed in SEEDS:
        for answer in (cell.source, second_solution(cell)):
            assert mark(name, task, answer, seed) is None
            said = capsys.readouterr().out
            assert re.fullmatch("Passed: the worked.*\nPassed: the other.*\n", said)


@pytest.mark.parametrize(("name", "task"), TASKS)
def test_each_typical_slip_gets_its_own_hint_and_each_hint_has_a_slip(name, task):
    cells, given = prepared(name)[0], set()
    solution, offered = cells[task].source, hints(cells[f"test-{task}"])
    for right, wrong, words in SLIPS[name][task]:
        assert right in solution
        for seed in SEEDS:
            error = mark(name, task, solution.replace(right, wrong), seed)
            assert isinstance(error, AssertionError), (wrong, seed, error)
            found = [hint for hint in offered if hint in str(error).splitlines()]
            assert [words in hint for hint in found] == [True], (wrong, seed, error)
            given.update(found)
    assert given == offered


@pytest.mark.parametrize(("name", "task"), TASKS)
def test_an_answer_that_is_wrong_in_another_way_gets_no_hint(name, task):
    cells = prepared(name)[0]
    function = function_name(cells[task])
    spoilt = f"""
def spoil(answer):
    if isinstance(answer, tuple):
        return tuple(map(spoil, answer))
    return "maybe" if isinstance(answer, str) else answer * 1.0 + 7.7

def {function}(*arguments, right={function}):
    answer = right(*arguments)
    return arguments[0].fill(7.7) if answer is None else spoil(answer)
"""
    error = mark(name, task, cells[task].source + spoilt)
    assert re.fullmatch(r".+: expected .+, but got .+", str(error))


@pytest.mark.parametrize(("name", "task"), TASKS)
def test_a_test_and_a_students_variables_leave_each_other_alone(name, task):
    cells, variables = prepared(name)
    scratch = dict.fromkeys(["k", "d", "U", "V", "W", "C", "z", "got", "draw", "worthwhile"])
    mine = variables | scratch
    run([cells[task]], mine)
    before = dict(mine)
    assert run([cells[f"test-{task}"]], mine)[1] == {}
    assert [key for key in mine if key != "_" and mine[key] is not before.get(key)] == []


@pytest.mark.parametrize("name", NAMES)
def test_every_task_is_tested_here(name):
    tasks = {key for key, cell in code(source(name)).items() if cell.metadata.nbgrader.solution}
    assert tasks == set(SLIPS[name])


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("duple_lite.plots", "use_style"),
        ("duple_lite.data.split", "leave_one_out"),
        ("duple_lite.experiments.statistics", "paired"),
    ],
)
def test_assignments_that_an_earlier_release_handed_out_can_still_import(module, name):
    assert callable(getattr(importlib.import_module(module), name))


@pytest.mark.parametrize("name", NAMES)
def test_the_blanks_get_no_marks(course, name):
    cells = code(built(course, "release", name))
    marks, errors, _ = run(cells.values())
    assert marks == 0
    tests = [key for key in cells if key.startswith("test-")]
    assert {type(errors[key]) for key in tests} == {NotImplementedError}


@pytest.mark.parametrize("name", NAMES)
def test_last_years_answers_lose_marks(name):
    old, new = (code(vary(source(name), seed)).values() for seed in (6, 7))
    pairs = zip(old, new, strict=True)
    copied = [then if now.metadata.nbgrader.solution else now for then, now in pairs]
    tasks = [c for c in copied if c.metadata.nbgrader.solution or c.metadata.nbgrader.grade]
    assert 0 < run(tasks, prepared(name)[1] | {"seed": 7})[0] < CODE_MARKS


@pytest.mark.parametrize("name", NAMES)
def test_seeds_that_share_a_version_differ_in_their_data(name, capsys):
    def introduction(seed):
        cells = code(vary(source(name), seed))
        run(cells[key] for key in ("seed", "set-up", "claims") if key in cells)
        return capsys.readouterr().out

    assert introduction(0) == introduction(0) != introduction(2)
