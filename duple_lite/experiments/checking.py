"""Running a sample of the records again, to see that they are what the code gives."""

import math
import random
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd

from duple_lite.experiments.records import Record, Run
from duple_lite.experiments.results import MISSING, OTHER_DATA, OUTDATED, Results
from duple_lite.experiments.running import outcomes, with_trials
from duple_lite.settings import Training

MAX_STEPS = 5_000
"""A longer run is repeated only this far, and judged by its losses."""
TOLERANCE = 0.002
"""For a metric, and for the first epoch's loss as a share of it."""
LATER_LOSS_TOLERANCE = 0.05
EXACT_STEPS = 500
"""Rounding differs between machines and grows in training. After this many steps it can move the
best epoch, so a metric is then allowed 1/√users: two standard errors of a hit rate."""


def check(runs: list[Run], results: Results, seed: int = 0, **workers: Any) -> Iterator[str]:
    """Faults: runs without a current record, and sampled records that a rerun contradicts.

    Records of another copy of a data set are no fault. They are named, and cannot be checked.
    """
    recorded = {run: record for run in with_trials(runs) if (record := results.record(run))}
    states = {run: results.state(run) for run in with_trials(runs)}
    for data, count in Counter(r.data for r in states if states[r] == OTHER_DATA).items():
        print(
            f"{'skipped':9}{count:,} records of {data}, which were made from other data: the files "
            "on this machine differ. Run without --check to record your own beside them."
        )
    for state in (OUTDATED, MISSING):
        if some := [run for run in states if states[run] == state]:
            yield (
                f"{len(some):,} runs have no current record in {results.folder.resolve()}: "
                f"it is {state}. The first is the {some[0]}."
            )
    if set(states.values()) == {OTHER_DATA}:
        yield "Nothing could be checked, as every record was made from other data."
    tasks = []
    for run in sample([run for run in recorded if run.study != "search"], seed):
        settings, steps = results.settings(run), _steps(recorded[run])
        assert settings is not None
        if isinstance(settings, Training) and steps > MAX_STEPS:
            settings = settings.change(epochs=max(1, recorded[run]["epochs"] * MAX_STEPS // steps))
        tasks.append((run, settings))
    for run, again in outcomes(tasks, **workers):
        found = [again] if isinstance(again, str) else list(differences(recorded[run], again))
        print(f"{'DIFFERS' if found else 'agrees':9}{run}", flush=True)
        yield from (f"The {run}: {difference}" for difference in found)


def sample(runs: list[Run], seed: int) -> list[Run]:
    """One run of each study on each data set, and every quick one."""
    shuffled = random.Random(seed).sample(runs, len(runs))
    chosen = {(r.data, r.study, r.model if r.study == "quick" else ""): r for r in shuffled}
    return [run for run in runs if run in chosen.values()]


def differences(record: Record, again: Record) -> Iterator[str]:
    """Where two records of one run are further apart than the tolerances allow."""
    losses = zip(record["curve"].get("loss", []), again["curve"].get("loss", []), strict=False)
    for epoch, (old, new) in enumerate(losses, 1):
        if not math.isclose(old, new, rel_tol=TOLERANCE if epoch == 1 else LATER_LOSS_TOLERANCE):
            yield f"the loss of epoch {epoch} is recorded as {old} but is {new}."
            break
    if (steps := _steps(record)) > MAX_STEPS:
        return
    allowed = TOLERANCE if steps <= EXACT_STEPS else record["counts"]["users"] ** -0.5
    old, new = (
        pd.json_normalize({key: r.get(key, {}) for key in ("validation", "metrics")}).iloc[0]
        for r in (record, again)
    )
    for name in old.index[~((new.reindex(old.index) - old).abs() <= allowed)]:
        yield f"{name} is recorded as {old[name]} but is {new.get(name)}; {allowed:.3f} is allowed."


def _steps(record: Record) -> int:
    """Roughly how many batches the run trained on."""
    if "batch_size" not in record["settings"]:
        return 0
    return record["epochs"] * -(
        -record["counts"]["interactions"] // record["settings"]["batch_size"]
    )
