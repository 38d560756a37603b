"""The verdicts and their comparisons as data frames, for a reader who wants to check them."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from duple_lite.experiments.claims.rules import Verdict

_NAMES = ["model", "key", "recipe"]


def verdict_table(verdicts: Sequence[Verdict]) -> pd.DataFrame:
    """A row for each verdict, with its tally on the paper's own data and that on the stand-ins."""
    rows = [
        {name: getattr(each, name) for name in _NAMES}
        | {"claim": each.claim.text, "where": each.claim.where, "verdict": each.verdict}
        | asdict(each.own)
        | {f"stand_ins_{name}": count for name, count in asdict(each.stand_ins).items()}
        | {"test": each.claim.test}
        for each in verdicts
    ]
    return pd.DataFrame(rows)


def comparison_table(verdicts: Sequence[Verdict]) -> pd.DataFrame:
    """A row for each measure of each comparison that was run, with its corrected interval."""
    rows = [
        (
            *(getattr(verdict, name) for name in _NAMES),
            *(" ".join(finding.case.data), finding.case.stand_in, finding.case.detail),
            *(reading.name, reading.outcome, reading.covers),
            *(measure, interval.mean, interval.low, interval.high),
        )
        for verdict in verdicts
        for finding in verdict.findings
        for reading in finding.readings
        for measure, interval in reading.intervals.items()
    ]
    columns = [*_NAMES, "data", "stand_in", "detail", "comparison", "outcome", "covers"]
    return pd.DataFrame(rows, columns=[*columns, "measure", "mean", "low", "high"])
