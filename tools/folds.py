"""The words on a folded cell, which say what it holds."""

import re

from nbformat import NotebookNode

from tools.execution import tags

FOLDING_TAGS = {"hide-input", "hide-output", "hide-cell"}
MOST_NAMES = 4
PARAMETER = re.compile(r"^(\w+)\s*[:=]", flags=re.MULTILINE)
DEFINITION = re.compile(r"^(?:def|class) (\w+)", flags=re.MULTILINE)
IMPORT = re.compile(r"^(?:import|from) \w", flags=re.MULTILINE)
TABLE = re.compile(r"<table|^\|.*-.*\|$", flags=re.MULTILINE)


def fold_labels(cell: NotebookNode) -> dict[str, str]:
    """MyST-NB's two prompts for an executed cell, or none if the cell is not folded."""
    if "solution" in tags(cell):
        return {"code_prompt_show": "Show solution", "code_prompt_hide": "Hide solution"}
    if not FOLDING_TAGS & set(tags(cell)):
        return {}
    own = cell.metadata.get("mystnb", {}).get("code_prompt_show")
    return dict.fromkeys(("code_prompt_show", "code_prompt_hide"), own or _contents(cell))


def _contents(cell: NotebookNode) -> str:
    if "hide-output" in tags(cell):
        return "Full {type}"  # MyST-NB writes "source" or "output" there.
    if "parameters" in tags(cell):
        return _listing("Parameters", PARAMETER.findall(cell.source))
    if cell.outputs:
        return f"Code for this {_kind_of_output(cell)}"
    if IMPORT.search(cell.source):
        return "Imports and set-up"
    if names := DEFINITION.findall(cell.source):
        return _listing("Helper code", names)
    # A cell that only asserts is the evidence for a sentence beside it.
    return "Checks of the text" if "assert" in cell.source else "Set-up for what follows"


def _kind_of_output(cell: NotebookNode) -> str:
    shown = [output.get("data", {}) for output in cell.outputs]
    markup = "\n".join(data.get("text/html", "") + data.get("text/markdown", "") for data in shown)
    has_image = any(kind.startswith("image/") for data in shown for kind in data)
    if has_image or re.search("<svg|<img|data-figure", markup):
        return "figure"
    return "table" if TABLE.search(markup) else "result"


def _listing(title: str, names: list[str]) -> str:
    rest = " and more" if len(names) > MOST_NAMES else ""
    return f"{title}: {', '.join(names[:MOST_NAMES])}{rest}" if names else title
