"""What ``duple-lite reproduce`` does and prints."""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

from duple_lite.data import named
from duple_lite.devices import choose_device
from duple_lite.errors import InputError
from duple_lite.experiments import checking, cost, grids, running
from duple_lite.experiments.performing import dataset
from duple_lite.experiments.records import Run
from duple_lite.experiments.results import STATES, Results
from duple_lite.settings import checked_number

SHIPPED = Path("data/results")
TABLE_2 = {
    "amazon-women": (19_972, 285_508, 326_968, 1_095),
    "amazon-men": (4_807, 43_832, 70_723, 985),
    "amazon-phones": (9_103, 51_497, 132_422, 1_103),
    "ml-small": (579, 6_296, 48_395, 698),
    "ml-1m": (5_950, 3_532, 574_619, 543),
    "ml-10m": (66_028, 10_254, 4_980_475, 446),
}
"""The users, items, interactions and attributes that DUPLE's paper prints."""


def reproduce(
    target: str,
    *,
    data: str | None = None,
    model: str | None = None,
    recipe: str | None = None,
    out: Path | None = None,
    dry_run: bool = False,
    check: bool = False,
    seed: int = 0,
    **workers: Any,
) -> int:
    """Run, list or check a target, and return the exit status. ``workers`` go to ``outcomes``."""
    runs = grids.declared(target, data, model, recipe)
    named.is_available(runs[0].data)  # refuses an unknown name
    choose_device(workers.get("device", "auto"))
    checked_number("jobs", workers.get("jobs", 1), 1, whole=True)
    if out is None and not SHIPPED.is_dir():
        raise InputError(f"There is no {SHIPPED} here. Name a folder for the records with --out.")
    results = Results(out or SHIPPED, check_data=not dry_run, may_be_empty=True)
    if dry_run:
        _print_state(runs, results)
        _print_cost(runs, results)
        return 0
    _print_counts(running.with_trials(runs))
    if check:
        faults = list(checking.check(runs, results, seed, **workers))
    else:
        _print_cost(runs, results)
        faults = running.complete(runs, results, **workers)
        _print_state(runs, results)
    for fault in faults:
        print(fault, file=sys.stderr)
    return int(bool(faults))


def _print_counts(runs: list[Run]) -> None:
    """Read the data before any work starts, and set its counts beside the paper's."""
    for name, rating in dict.fromkeys((run.data, run.density is not None) for run in runs):
        data = dataset(name)
        if not rating and name in TABLE_2:
            pairs = zip(data.likes.stats().items(), TABLE_2[name], strict=True)
            counts = [f"{ours:,} {what} (Table 2: {theirs:,})" for (what, ours), theirs in pairs]
            print(f"{name}: {', '.join(counts)}", flush=True)


def _print_cost(runs: list[Run], results: Results) -> None:
    if waiting := [run for run in running.with_trials(runs) if results.record(run) is None]:
        seconds = cost.estimate(waiting, {name: counts[2] for name, counts in TABLE_2.items()})
        print(
            f"Runs to do: {len(waiting):,}. Going by the book's own records, their training takes "
            f"roughly {cost.in_words(seconds)} on one core. Validation comes on top of that.",
            flush=True,
        )


def _print_state(runs: list[Run], results: Results) -> None:
    runs = running.with_trials(runs)
    counts = Counter((run.data, run.study, results.state(run)) for run in runs)
    print(f"{'data':21}{'study':12}", *(f"{state:>10}" for state in STATES))
    for data, study in sorted({(run.data, run.study) for run in runs}):
        print(f"{data:21}{study:12}", *(f"{counts[data, study, state]:10}" for state in STATES))
    print(f"Records are in {results.folder.resolve()}")
