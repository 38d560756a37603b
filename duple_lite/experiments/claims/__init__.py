"""The two papers' claims, each judged from the recorded runs by rules that were fixed first.

``chart(verdicts(Results("data/results"), "data/published"))`` draws the main findings.
"""

from pathlib import Path

from duple_lite.experiments import duple_tables
from duple_lite.experiments.claims import duple, recf
from duple_lite.experiments.claims.picture import chart
from duple_lite.experiments.claims.rules import Verdict
from duple_lite.experiments.claims.tables import comparison_table, verdict_table
from duple_lite.experiments.results import Results

__all__ = ["Verdict", "chart", "comparison_table", "verdict_table", "verdicts"]


def verdicts(results: Results, published: str | Path) -> list[Verdict]:
    """DUPLE's claims and then RECF's. ``published`` is the folder of DUPLE's printed tables."""
    ranking, rating = (results.of(name) + results.of(f"{name}-full") for name in ("duple", "recf"))
    return duple.verdicts(ranking, duple_tables.published(published)) + recf.verdicts(rating)
