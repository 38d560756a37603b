"""Copy the book's sources into the folder that notebooks run in and Sphinx reads."""

import json
import re
import shutil
from pathlib import Path

import jupytext
import nbformat
import yaml

from tools.address import with_buttons
from tools.errors import BuildError
from tools.execution import read_notebook

FOLDERS = ("book", "notebooks", "data")
# Citations on any page resolve to this one, so a preview keeps it whole.
BIBLIOGRAPHY = "book/bibliography"


def stage(root: Path, staged: Path, address: str = "") -> None:
    """Make ``staged`` a fresh copy of the sources, all but the notebooks themselves."""
    config = with_buttons(yaml.safe_load((root / "_config.yml").read_bytes()), address)
    if staged.exists():
        shutil.rmtree(staged)
    ignore = shutil.ignore_patterns("*.ipynb", ".*", "__pycache__")
    for folder in FOLDERS:
        (staged / folder).mkdir(parents=True)
        if (root / folder).is_dir():
            shutil.copytree(root / folder, staged / folder, ignore=ignore, dirs_exist_ok=True)
    shutil.copyfile(root / "_toc.yml", staged / "_toc.yml")
    (staged / "_config.yml").write_text(yaml.safe_dump(config, sort_keys=False), "utf-8")


def find_pages(root: Path, names: list[str]) -> list[Path]:
    """The pages with these names or paths; every page if there are no names."""
    pages = sorted([*root.glob("notebooks/*.ipynb"), *root.glob("book/*.md")])
    wanted = {Path(name).stem for name in names}
    if unknown := wanted - {page.stem for page in pages}:
        known = ", ".join(page.stem for page in pages)
        raise BuildError(f"No page is named {', '.join(sorted(unknown))}. The pages: {known}.")
    return [page for page in pages if not wanted or page.stem in wanted]


def has_code(page: Path) -> bool:
    """Whether a page is run: a chapter, or a page of MyST that has a ``code-cell``."""
    return page.suffix == ".ipynb" or "\n```{code-cell}" in page.read_text("utf-8")


def read_page(page: Path) -> nbformat.NotebookNode:
    """A page that has code, as a notebook."""
    return read_notebook(page) if page.suffix == ".ipynb" else jupytext.read(page, fmt="md:myst")


def write_page(staged: Path, page: Path, executed: nbformat.NotebookNode) -> None:
    """Stage a page's executed notebook in place of its source."""
    path = staged / page.parent.name / page.name
    path.unlink(missing_ok=True)
    nbformat.write(executed, path.with_suffix(".ipynb"))


def outline_other_pages(root: Path, staged: Path, chosen: list[Path]) -> None:
    """Reduce the pages not chosen to their headings, so that links to them still resolve."""
    whole = {page.relative_to(root).with_suffix("").as_posix() for page in chosen} | {BIBLIOGRAPHY}
    for path in staged.glob("book/*.md"):
        if f"book/{path.stem}" not in whole:
            path.unlink()
    for name in toc_files(yaml.safe_load((root / "_toc.yml").read_text("utf-8"))):
        if name in whole:
            continue
        file = name + (".ipynb" if name.startswith("notebooks/") else ".md")
        outline = "\n\n".join(_headings(root / file) or [f"# {Path(name).name}"])
        if file.endswith(".md"):
            (staged / file).write_text(outline, "utf-8")
        else:
            cells = [nbformat.v4.new_markdown_cell(outline)]
            nbformat.write(nbformat.v4.new_notebook(cells=cells), staged / file)


def toc_files(toc: dict) -> list[str]:
    """The pages under an entry of _toc.yml, in reading order."""
    files = [toc[key] for key in ("root", "file") if key in toc]
    children = [child for key in ("parts", "chapters", "sections") for child in toc.get(key, [])]
    return files + [file for child in children for file in toc_files(child)]


def _headings(page: Path) -> list[str]:
    if not page.exists():
        return []
    text = page.read_text("utf-8")
    if page.suffix == ".ipynb":
        cells = json.loads(text)["cells"]
        text = "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
    prose = re.sub(r"^(`{3,}).*?^\1$", "", text, flags=re.MULTILINE | re.DOTALL)
    return re.findall(r"^#+ .*", prose, flags=re.MULTILINE)
