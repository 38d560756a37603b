"""RECF's tables, on made-up records whose story is known."""

import math

import pytest

from duple_lite.experiments import grids, recf_tables

SLOPES = {"svd": 0.5, "recf": 0.1, "phase 1": 0.15}  # how fast an error grows with sparsity


def world():
    """A record for each declared run."""
    records = []
    for run in grids.declared("recf"):
        method = f"{run.model} {run.changes.get('control', '')}".strip()
        first, last = (
            3 + run.seed + SLOPES.get(name, 0) * -math.log10(run.density)
            for name in ("phase 1", method)
        )
        followed = [9, first, 9, last]
        curve = {"loss": [4, 3, 2, 1], "phase": [1, 1, 2, 2]}
        if method == "recf":
            curve |= {"test/mae": [value - 1 for value in followed], "test/rmse": followed}
        counts = {"ratings": 1, "labels": 2, "validation": 3, "test": 4}
        metrics = {"mae": last - 1, "rmse": last}
        records.append(
            {**vars(run), "counts": counts, "kept": {}, "metrics": metrics, "curve": curve}
        )
    return records


def test_the_tables_have_a_row_for_each_run_and_each_followed_sweep():
    records = world()
    table = recf_tables.errors(records)
    assert len(table.drop_duplicates(recf_tables.RUN)) == len(records)
    plain = table[table["method"] == "recf"]
    assert recf_tables.curves(records)["sweep"].tolist() == [1, 2, 3, 4] * len(plain)
    ends = recf_tables.phase_ends(records).groupby("method")
    assert set(ends.get_group("phase 1")["sweep"]) == {2}
    assert ends.get_group("phase 2")["rmse"].tolist() == plain["rmse"].tolist()


def test_a_summary_is_taken_over_the_splits():
    by = ["data", "density", "recipe", "method"]
    summary = recf_tables.summarise(recf_tables.errors(world()), by, "rmse").set_index(by)
    found = summary.loc["douban-book", 0.001, "literal", "svd"].tolist()
    assert found == pytest.approx([3 + 2 + 0.5 * 3, 2.776 * math.sqrt(2.5 / 5), 5], abs=1e-3)
    assert recf_tables.summarise(recf_tables.errors([]), by, "rmse").empty
