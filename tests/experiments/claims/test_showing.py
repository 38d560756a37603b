"""The chart, the page and the tables say what the verdicts say."""

import matplotlib.pyplot as plt
import pytest
from bs4 import BeautifulSoup

from duple_lite.errors import InputError
from duple_lite.experiments import claims
from duple_lite.experiments.claims import duple, page, recf
from duple_lite.experiments.claims.picture import SUBJECTS
from duple_lite.experiments.claims.rules import CANNOT_BE_TESTED, NOT_RUN
from duple_lite.experiments.results import Results
from tests.experiments.claims.worlds import PAPER, PUBLISHED, rankings, ratings


@pytest.fixture(scope="module")
def verdicts():
    """A world in which NARRE is ahead of DUPLE by one point, but not of its covariance form."""
    records = rankings({"narre": 9, "duple-covariance": 10}, ["ml-small"])
    return duple.verdicts(records, PAPER) + recf.verdicts(ratings())


def test_the_chart_marks_each_verdict_on_its_claims_row(verdicts):
    figure = claims.chart(verdicts)
    texts = [(text.get_position()[1], text.get_text()) for text in figure.axes[0].texts]
    plt.close(figure)
    rows = [y for y, text in texts if text == "DUPLE beats its baselines"]
    assert [[text for y, text in texts if y == row][1:] for row in rows] == [["✘", "–"], ["✔", "–"]]
    with pytest.raises(InputError, match="No verdict is on 'bpr'"):
        claims.chart(verdicts, "bpr")


def test_every_verdict_links_to_the_evidence_for_its_own_claim(verdicts):
    links = BeautifulSoup(page.every_claim(verdicts).markup, "html.parser").select("a")
    folds = BeautifulSoup("".join(page.evidence(verdicts, m) for m in SUBJECTS), "html.parser")
    assert len({link["href"] for link in links}) == len(verdicts)
    for link, verdict in zip(links, verdicts, strict=True):
        fold = folds.find(id=link["href"][1:]).parent
        assert (link.text, fold.summary.text) == (verdict.verdict, verdict.claim.text)
    assert "DUPLE over NARRE−1.0" in folds.find(id="duple-best-uniform").parent.text


def test_the_tables_hold_each_tally_and_each_comparison(verdicts):
    names = ["model", "key", "recipe"]
    wanted = ("duple", "best", "uniform")
    row = claims.verdict_table(verdicts).set_index(names).loc[wanted]
    assert list(row[["verdict", "supporting", "contradicting"]]) == ["does not hold", 0, 1]
    found = claims.comparison_table(verdicts).groupby(names).get_group(wanted)
    assert list(found["mean"]) == pytest.approx([7, 6, 4, -1], abs=0.1)


def test_without_records_nothing_is_decided(tmp_path):
    found = claims.verdicts(Results(tmp_path, may_be_empty=True), PUBLISHED)
    assert {each.verdict for each in found} == {NOT_RUN, CANNOT_BE_TESTED}
    assert claims.comparison_table(found).empty
    assert "<table" not in page.every_claim(found).markup + page.evidence(found, "recf")
