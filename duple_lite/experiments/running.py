"""Running whatever a grid still lacks, in parallel, with each record stored as it comes."""

from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed, parallel_config
from tqdm import tqdm

from duple_lite.devices import worker_device
from duple_lite.errors import InputError, TrainingError, out_of_memory
from duple_lite.experiments import grids
from duple_lite.experiments.performing import perform
from duple_lite.experiments.records import Record, Run
from duple_lite.experiments.results import Results
from duple_lite.settings import Settings

Task = tuple[Run, Settings]


def with_trials(runs: list[Run]) -> list[Run]:
    """The trials that ``runs`` need, and then ``runs``."""
    return [*dict.fromkeys(trial for run in runs for trial in grids.trials_for(run)), *runs]


def complete(runs: list[Run], results: Results, **workers: Any) -> list[str]:
    """Record each of ``runs`` that has no current record. Returns a message for each failure."""
    waiting = [run for run in with_trials(runs) if results.record(run) is None]
    failures = []
    with tqdm(total=len(waiting), unit="run", disable=not waiting) as bar:
        # A tuned run becomes ready once its trials are in, and may then prove to be current.
        while ready := [(run, s) for run in waiting if (s := results.settings(run)) is not None]:
            started = {run for run, _ in ready}
            waiting = [run for run in waiting if run not in started]
            tasks = [task for task in ready if results.record(task[0]) is None]
            bar.update(len(ready) - len(tasks))
            for run, outcome in outcomes(tasks, folder=results.folder, **workers):
                if isinstance(outcome, str):
                    failures.append(f"The {run} failed. {outcome}")
                else:
                    results.add(run, outcome)
                bar.update()
    return failures + [f"The {run} waits for a trial that failed." for run in waiting]


def outcomes(
    tasks: Iterable[Task],
    *,
    device: str = "auto",
    jobs: int = 1,
    scheduler: str | None = None,
    folder: Path | None = None,
) -> Iterator[tuple[Run, Record | str]]:
    """Each run with its record, or with why it failed, in the order that they end.

    A search keeps its trials in ``folder`` as it goes, unless it runs on a cluster.
    """
    with ExitStack() as stack:
        if scheduler:
            stack.enter_context(_client(scheduler))
            stack.enter_context(parallel_config("dask"))
            jobs, folder = -1, None
        left, alone = dict(tasks), False
        while left:
            # A process that dies takes the whole pool with it. Runs start in order, so trying the
            # first one alone soon finds which is at fault.
            some = list(left.items())[: 1 if alone else None]
            pool = Parallel(jobs, return_as="generator_unordered", batch_size=1)
            try:
                for run, outcome in pool(delayed(_attempt)(*task, device, folder) for task in some):
                    del left[run]
                    yield run, outcome
            except BrokenExecutor:
                if alone:
                    del left[run := some[0][0]]
                    yield run, "Its process was killed, most likely for want of memory."
            alone = not alone


def _attempt(
    run: Run, settings: Settings, device: str, folder: Path | None
) -> tuple[Run, Record | str]:
    try:
        return run, perform(run, settings, str(worker_device(device)), folder)
    except (InputError, TrainingError) as error:
        return run, str(error)
    except Exception as error:  # whatever stops one run, the others go on
        return run, out_of_memory(error) or f"{type(error).__name__}: {error}"


def _client(address: str) -> Any:
    try:
        from distributed import Client

        return Client(address)
    except ImportError as error:
        raise InputError('A cluster needs Dask: pip install "duple-lite[cluster]".') from error
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
