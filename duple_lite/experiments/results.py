"""A folder of records, seen through the declared grids. Only current records are used."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from duple_lite.data import named
from duple_lite.errors import InputError
from duple_lite.experiments import grids, records
from duple_lite.experiments.performing import fingerprint
from duple_lite.experiments.records import CRITERION, Record, Run
from duple_lite.models import model_class
from duple_lite.settings import Settings

CURRENT, OUTDATED, OTHER_DATA, MISSING = STATES = ("current", "outdated", "other data", "missing")


class Results:
    """The records in ``folder``.

    With ``check_data``, a record counts only if it was made from the data on this machine. The
    book leaves that out, as it builds without the data. ``may_be_empty`` is for a folder that is
    about to be filled.
    """

    def __init__(
        self, folder: str | Path, *, check_data: bool = False, may_be_empty: bool = False
    ) -> None:
        self.folder, self.check_data = Path(folder).expanduser(), check_data
        self._stored: dict[str, dict[str, list[Record]]] = {}
        self._editions: dict[tuple[str, bool], str] = {}
        where = self.folder.resolve()
        if where.is_file():
            raise InputError(f"{where} is a file. Name a folder for the records.")
        if not (may_be_empty or any(any(self._paths(data)) for data in named.DATASETS)):
            fault = "holds no records" if where.exists() else "does not exist"
            raise InputError(
                f"{where} {fault}. Name the folder that `duple-lite reproduce --out` wrote, "
                "which has a folder in it for each data set."
            )

    def settings(self, run: Run) -> Settings | None:
        """What ``run`` trains with, or ``None`` until all of its trials are recorded."""
        found = [self.record(trial) for trial in grids.trials_for(run)]
        trials = [record for record in found if record]
        if len(trials) < len(found):
            return None
        if trials and not run.searched:
            best = max(trials, key=lambda trial: trial["validation"][CRITERION])["changes"]
        else:
            best = trials[0]["best"] if trials else {}
        changes = grids.RECIPES[run.recipe] | grids.limits(run) | best | run.changes
        return model_class(run.model).defaults.change(**changes)

    def record(self, run: Run) -> Record | None:
        """The record of ``run``, if it has one with today's settings, revision and data."""
        of_this_data = self._of_this_data(run)
        if not of_this_data or (settings := self.settings(run)) is None:
            return None
        revision = model_class(run.model).revision
        today = {"settings": asdict(settings), "revision": revision, "plan": grids.plan(run)}
        return next((r for r in of_this_data if all(r.get(k) == today[k] for k in today)), None)

    def state(self, run: Run) -> str:
        """One of ``STATES``. An outdated record has other settings, or an older revision."""
        if self.record(run):
            return CURRENT
        if self._of_this_data(run):
            return OUTDATED
        return OTHER_DATA if self._of_data(run.data).get(run.stem) else MISSING

    def add(self, run: Run, record: Record) -> None:
        """Store a new record beside those that ``run`` has."""
        stored = self._of_data(run.data)
        records.write(self.folder, run, record)
        stored[run.stem].append(run.keys | record)

    def of(self, target: str, **only: str | None) -> list[Record]:
        """The current records of a target; ``only`` takes a ``data``, ``model`` or ``recipe``."""
        return [record for run in grids.declared(target, **only) if (record := self.record(run))]

    def _of_this_data(self, run: Run) -> list[Record]:
        found = self._of_data(run.data).get(run.stem, [])
        return [record for record in found if record["fingerprint"] == self._edition(run)]

    def _edition(self, run: Run) -> str:
        """The one fingerprint whose records count, so that two copies of a data set never mix.

        Where the folder has records of several copies, it is that of the copy on this machine,
        or else the one with the most records.
        """
        key = (run.data, run.density is not None)
        if self.check_data:
            return fingerprint(*key)
        if key not in self._editions:
            stored = (record for each in self._of_data(run.data).values() for record in each)
            counts = Counter(
                r["fingerprint"] for r in stored if (r.get("density") is not None) == key[1]
            )
            here = len(counts) > 1 and named.is_available(run.data) and fingerprint(*key)
            self._editions[key] = max(counts, key=lambda each: (each == here, counts[each]))
        return self._editions[key]

    def _of_data(self, data: str) -> dict[str, list[Record]]:
        """A data set's records, by the stem of their run."""
        if data not in self._stored:
            stored = defaultdict(list)
            for path in sorted(self._paths(data)):
                stored[records.STEM.sub(r"\1", path.stem)].append(records.read(path))
            self._stored[data] = stored
        return self._stored[data]

    def _paths(self, data: str) -> Iterator[Path]:
        return (self.folder / data).glob("[a-z]*-*-*.json")
