"""Make a chapter's page: the notebook's present prose and tags, with the outputs of its run."""

import copy
import re

from nbformat import NotebookNode

from duple_lite.errors import InputError
from duple_lite.interactive.quizzes import read_question
from tools.errors import BuildError
from tools.execution import cells_to_run, describe_failure, quote, tags
from tools.folds import fold_labels

PYTHON_WARNING = re.compile(r"^\S.*:\d+: \w+: .*", flags=re.MULTILINE)
PROGRESS_BAR = re.compile(r"\[[\d:]+(<[\d:?]+)?, +[\d.?]+ ?\w*/\w+.*\]")
WIDGET = "application/vnd.jupyter.widget-view+json"


def make_page(source: NotebookNode, executed: NotebookNode) -> NotebookNode:
    """Give the code cells of ``source`` their outputs; refuse errors and Python warnings."""
    page = copy.deepcopy(source)
    page.metadata["language_info"] = executed.metadata.language_info
    page.metadata.pop("widgets", None)
    injected = [cell for cell in executed.cells if "injected-parameters" in tags(cell)]
    results = [cell for cell in executed.cells if cell not in injected]

    for cell, result in zip(cells_to_run(page), results, strict=True):
        _check(result, may_raise="raises-exception" in tags(cell))
        cell.execution_count = result.execution_count
        cell.outputs = _presentable(result.outputs)
        if labels := fold_labels(cell):
            cell.metadata["mystnb"] = labels | cell.metadata.get("mystnb", {})
        if injected and "parameters" in tags(cell):
            assignments = injected[0].source.strip().partition("\n")[2]
            cell.source += f"\n\n# This page was built with:\n{assignments}"
    for cell in page.cells:
        if cell.cell_type == "markdown":
            _set_question(cell)
    return page


def remarks(executed: NotebookNode) -> list[str]:
    """What a run wrote to standard error, progress aside. It goes to the log, not the page."""
    text = "".join(_stderr(cell) for cell in executed.cells)
    return [line for line in _without_progress(text).splitlines() if line.strip()]


def _set_question(cell: NotebookNode) -> None:
    """Give a quiz question the markup that the page and the slides style."""
    try:
        question = read_question(cell.source)
    except InputError as error:
        raise BuildError(str(error)) from error
    if question:
        cell.source = question.for_page()


def _check(cell: NotebookNode, may_raise: bool) -> None:
    if not may_raise and any(output.output_type == "error" for output in cell.outputs):
        raise BuildError(describe_failure(cell))
    if warnings := PYTHON_WARNING.findall(_stderr(cell).replace("\r", "\n")):
        raise BuildError("\n".join([quote(cell), "Python warned:", *warnings]))


def _stderr(cell: NotebookNode) -> str:
    return "".join(output.text for output in cell.outputs if output.get("name") == "stderr")


def _presentable(outputs: list[NotebookNode]) -> list[NotebookNode]:
    """Drop standard error and progress bars. Of a widget, which needs a kernel, keep any HTML."""
    kept: list[NotebookNode] = []
    for output in copy.deepcopy(outputs):
        is_widget = output.get("data", {}).pop(WIDGET, None) is not None
        if output.get("name") == "stderr" or (is_widget and "text/html" not in output.data):
            continue
        if kept and output.output_type == kept[-1].output_type == "stream":
            kept[-1].text += output.text
        else:
            kept.append(output)
    for output in kept:
        if output.output_type == "stream":
            output.text = _without_progress(output.text)
    return [output for output in kept if output.output_type != "stream" or output.text.strip()]


def _without_progress(text: str) -> str:
    """What a terminal would be left showing, less the lines that are progress bars."""
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n")]
    return "\n".join(line for line in lines if not PROGRESS_BAR.search(line))
