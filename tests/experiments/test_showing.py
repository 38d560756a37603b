"""The phrases, tables and downloads of the results chapters."""

from base64 import b64decode

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from duple_lite.data.named import DATASETS
from duple_lite.experiments import showing


def parsed(html):
    return BeautifulSoup(html._repr_html_(), "html.parser")


def test_a_stand_in_always_says_so():
    assert showing.title("amazon-men") == "Men's Clothing"
    for name, about in DATASETS.items():
        assert showing.title(name).endswith("(stand-in)") == about.stand_in


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (showing.span([3.04, np.nan, -1.26]), "−1.3 to 3.0"),
        (showing.span([[0.96], [1.04]]), "1.0"),
        (showing.span([-0.01, 2], "+.1f"), "+0.0 to +2.0"),
        (showing.share(5, 5, "run"), "all five runs"),
        (showing.share(1, 1, "run"), "the one run"),
        (showing.share(2, 12, "run"), "two of the 12 runs"),
        (showing.share(0, 12, "run"), "no run"),
        (showing.signed(2, 1), "▲ +2.0 ± 1.0"),
        (showing.signed(-2, 1), "▼ −2.0 ± 1.0"),
        (showing.signed(-2, 3), "−2.0 ± 3.0"),
        (showing.signed(2, np.nan), "+2.0"),
    ],
)
def test_numbers_in_words(found, expected):
    assert found == expected


def test_a_table_keeps_each_cell_under_its_names():
    columns = pd.MultiIndex.from_product([["AUC", "MRR"], ["Paper", "Ours"]])
    index = pd.MultiIndex.from_product([["films", "books"], ["BPR"]])
    cells = pd.DataFrame([["a", "b", "c", None], ["e", "▲ 2 ± 1", "g", "h"]], index, columns)
    rows = [
        [cell.get_text() for cell in row for _ in range(int(cell.get("colspan", 1)))]
        for row in parsed(showing.table(cells)).find_all("tr")
    ]
    assert rows == [
        ["", "AUC", "AUC", "MRR", "MRR"],
        ["", "Paper", "Ours", "Paper", "Ours"],
        ["films", "", "", "", ""],
        ["BPR", "a", "b", "c", "not run"],
        ["books", "", "", "", ""],
        ["BPR", "e", "▲ 2 ±1", "g", "h"],
    ]


def test_text_stays_text():
    text = "<img src=x> & <b>"
    page = parsed(showing.folded(text, showing.table(pd.DataFrame({text: {text: text}}))))
    assert not page.find(["img", "b"])
    assert page.get_text().count(text) == 4


def test_a_link_holds_its_file():
    (link,) = parsed(showing.downloads({"A table": {"t.csv": "λ,1\n"}})).find_all("a")
    assert link["download"] == "t.csv"
    assert b64decode(link["href"].partition("base64,")[2]).decode() == "λ,1\n"
