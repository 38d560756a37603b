"""Write the repository's address into _config.yml, and into each chapter's set-up cell for Colab.

Colab opens a chapter as it is committed, so the chapter itself must say where the rest is.
"""

import argparse
import re
import sys
from pathlib import Path
from typing import Any

import nbformat
import yaml
from nbformat import NotebookNode

from tools import ROOT
from tools.command import reported
from tools.errors import BuildError
from tools.execution import SET_UP, read_notebook, tags

# Colab opens notebooks from no other host.
GITHUB = re.compile(r"(https://github\.com/[\w-]+/[\w.-]+?)(?:\.git)?/?", re.ASCII)
SETTING = re.compile(r'^(repository:\n  url: )"[^"\n]*"', re.MULTILINE)
CELL = """\
# On Colab, this fetches the book and installs its library. Anywhere else it does nothing.
import sys

if "google.colab" in sys.modules:
    import os
    import pathlib
    import subprocess

    address = "{address}"
    assert address, "Put the address of the book's repository in the line above."
    clone = pathlib.Path.home() / "duple-lite"
    if not clone.exists():
        subprocess.check_call(["git", "clone", "--depth=1", address, clone])
    subprocess.check_call([sys.executable, "-m", "pip", "install", f"{{clone}}[notebooks]"])
    # pip has replaced Colab's old chardet, which Python may have loaded already.
    for module in [name for name in sys.modules if name.split(".")[0] == "chardet"]:
        del sys.modules[module]
    os.chdir(clone / "notebooks")"""


def checked(address: str) -> str:
    """An address in its plain form. An empty one stands for none."""
    if not address:
        return ""
    if not (match := GITHUB.fullmatch(address)):
        raise BuildError(f"{address!r} is not of the form https://github.com/OWNER/NAME.")
    return match[1]


def read_address(root: Path) -> str:
    """The address in the book's settings."""
    return checked(yaml.safe_load((root / "_config.yml").read_bytes())["repository"]["url"])


def write_address(root: Path, address: str) -> list[Path]:
    """Make the settings and every chapter agree on ``address``; return the files that changed."""
    address, config = checked(address), root / "_config.yml"
    settings, found = SETTING.subn(rf'\1"{address}"', config.read_text("utf-8"))
    if not found:
        raise BuildError('_config.yml needs the line `repository:`, and under it `  url: ""`.')
    texts = {config: settings}
    for path in sorted(root.glob("notebooks/*.ipynb")):
        try:
            notebook = read_notebook(path)
        except BuildError as error:
            raise BuildError(f"Nothing was changed, because of {path.name}. {error}") from error
        if (cells := _with_set_up(notebook.cells, address)) != notebook.cells:
            notebook.cells = cells
            texts[path] = nbformat.writes(notebook) + "\n"
    changed = [path for path, text in texts.items() if text != path.read_text("utf-8")]
    for path in changed:
        partial = path.with_suffix(".partial")
        partial.write_text(texts[path], "utf-8", newline="\n")
        partial.replace(path)
    return changed


def with_buttons(config: dict[str, Any], fallback: str = "") -> dict[str, Any]:
    """The book's settings, with those buttons that would lead somewhere.

    ``fallback`` serves while the settings have no address. The chapters do not know it, so it
    brings no Colab button.
    """
    own = checked(config["repository"]["url"])
    if not (address := own or checked(fallback)):
        return config
    launch = {"notebook_interface": "jupyterlab", "binderhub_url": "https://mybinder.org"}
    if own:
        launch["colab_url"] = "https://colab.research.google.com"
    return config | {
        "repository": config["repository"] | {"url": address},
        "launch_buttons": launch,
        "html": config.get("html", {}) | {"use_repository_button": True},
    }


def _with_set_up(cells: list[NotebookNode], address: str) -> list[NotebookNode]:
    """The cells, with one set-up cell ahead of all other code. The book and slides leave it out."""
    metadata = {"tags": [SET_UP, "remove-cell"], "slideshow": {"slide_type": "skip"}}
    cell = nbformat.v4.new_code_cell(CELL.format(address=address), id=SET_UP)
    cell.metadata = nbformat.from_dict(metadata)
    others = [other for other in cells if SET_UP not in tags(other)]
    place = next((n for n, other in enumerate(others) if other.cell_type == "code"), len(others))
    return [*others[:place], cell, *others[place:]]


@reported
def main(argv: list[str] | None) -> str:
    """The command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "address",
        nargs="?",
        help='https://github.com/OWNER/NAME, or "" for none (default: the one in _config.yml)',
    )
    address = parser.parse_args(argv).address
    changed = write_address(ROOT, read_address(ROOT) if address is None else address)
    return f"The address is {read_address(ROOT) or 'not set'}. Files to commit: {len(changed)}."


if __name__ == "__main__":
    sys.exit(main())
