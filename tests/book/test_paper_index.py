"""The index leads to each numbered equation, in the book and in the library.

The build checks that the links to chapters resolve, and the browser tests those to the source.
"""

import inspect
import re
import sys

import nbformat
import pytest
from myst_parser.mdit_to_docutils.base import default_slugify

import duple_lite as dl
from tests.book.source_links import INDEX, source_links
from tests.planted import quick
from tools.build_book import ROOT

RECF_CHAPTERS = {"08", "09", "10"}


def numbered_equations():
    for path in sorted(ROOT.glob("notebooks/*.ipynb")):
        cells = nbformat.read(path, as_version=4).cells
        prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
        paper = "RECF" if path.stem[:2] in RECF_CHAPTERS else "DUPLE"
        for heading, section in re.findall(r"(?ms)^#+ ([^\n]+)(.*?)(?=^#|\Z)", prose):
            for number in re.findall(r"\\tag\{(\d+)\}", section):
                yield paper, int(number), f"{path.name}#{default_slugify(heading)}"


def rows_of(paper):
    """The index's row for each equation's number."""
    part = INDEX.read_text("utf-8").partition(f"\n## {paper}\n")[2].partition("\n## ")[0]
    rows = re.findall(r"(?m)^\| Eq\. ([\d and]+) \|(.*)", part)
    return {int(n): row for numbers, row in rows for n in numbers.split(" and ")}


def functions_of(paper):
    return {(n, found) for n, row in rows_of(paper).items() for _, found in source_links(row)}


@pytest.mark.parametrize(("paper", "numbers"), [("DUPLE", range(1, 13)), ("RECF", [1, 2, 9])])
def test_each_equation_is_where_the_index_says(paper, numbers):
    rows = rows_of(paper)
    found = [(n, place) for source, n, place in numbered_equations() if source == paper]
    assert {n for n, _ in found} == set(numbers)
    assert [place for n, place in found if f"{place})" not in rows[n]] == []


@pytest.mark.parametrize(("paper", "numbers"), [("DUPLE", range(1, 13)), ("RECF", [1, 2, 5, 6, 9])])
def test_each_equation_links_to_code_that_bears_its_number(paper, numbers):
    assert {n for n, _ in functions_of(paper)} == set(numbers)
    for n, found in functions_of(paper):
        # A class is the only thing in its module, whose docstring speaks for it.
        docstring = (inspect.getmodule(found) if inspect.isclass(found) else found).__doc__
        assert str(n) in re.search(r"Eq\. (\d+)(?: and (\d+))?", docstring).groups(), found


@pytest.mark.parametrize(
    ("paper", "models", "unused"),
    [
        ("DUPLE", ["duple", "duple-covariance"], {3, 10}),
        ("RECF", ["recf"], {1}),  # the planted data has ready vectors in place of skip-gram's
    ],
)
def test_training_calls_the_code_that_the_index_links_to(data, paper, models, unused):
    called, before = set(), sys.getprofile()
    sys.setprofile(lambda frame, *_: called.add(frame.f_code))
    try:
        for name in models:
            dl.fit(name, data, **quick(name))
    finally:
        sys.setprofile(before)

    def code(found):
        return inspect.unwrap(found.__init__ if inspect.isclass(found) else found).__code__

    assert {n for n, found in functions_of(paper) if code(found) not in called} == unused
