"""Which settings a search tries, and when it gives up on a trial.

A search goes in waves. The trials of a wave depend only on the seed and on earlier waves, so they
can run at the same time, and a search that is run again, or for longer, repeats itself.

The first trial has the model's defaults. Up to the eighth, trials are spread over the whole space
by a Sobol sequence. After that, three in four are near the best so far.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import count, islice
from typing import Any

import numpy as np
from scipy.stats import qmc

from duple_lite.errors import InputError
from duple_lite.settings import Range, SearchSpace, Settings

SPREAD = 8
"""How many trials come before any is placed near the best."""
NEAR = 0.2
"""How far such a trial may be from the best, as a share of each range."""
EDGE = 0.1
"""A value within this share of the end of its range is at the edge."""
ROOM = 0.4
"""A range is widened until it goes on for this share of itself beyond the best value."""
GRACE = 10
"""The epochs that every trial is given."""
MOST_EXTRA = 12
"""The most trials that are added because the best is at an edge."""

Changes = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    """One setting to try. ``leader`` holds the validation scores of the best earlier trial."""

    number: int
    changes: Changes
    leader: Sequence[float] = ()
    scores: Sequence[float] = ()
    """Once it has run: its validation score after each epoch. Higher is better."""
    score: float = -math.inf
    """The score of the model that it ended with. It stays at -inf if training failed."""
    seconds: float = 0.0

    def is_hopeless(self, scores: Sequence[float]) -> bool:
        """Whether a trial with these scores so far is both slow and too flat to catch up.

        It is slow if it lacks the score that the leader had in a third of the epochs. It is too
        flat if twice its gain over the last half of its epochs would still leave it behind the
        leader.
        """
        if (epochs := len(scores)) < GRACE or not self.leader:
            return False
        best, gain = max(scores), max(scores) - max(scores[: epochs // 2])
        return best < max(self.leader[: epochs // 3]) and best + 2 * gain < max(
            self.leader[:epochs]
        )


@dataclass
class Progress:
    """How far a search has come. It has ended when no trial is ``waiting``."""

    space: SearchSpace
    done: list[Trial] = field(default_factory=list)
    waiting: list[Trial] = field(default_factory=list)

    @property
    def best(self) -> Trial:
        """The trial with the highest score, or the first of several."""
        return max(self.done, key=lambda trial: trial.score)


@dataclass(frozen=True)
class Plan:
    """A search of ``space``, which starts from the settings ``start``."""

    start: Settings
    space: SearchSpace
    trials: int
    seed: int = 0
    widen: bool = False
    """Whether a range grows when the best value is at its edge. That may add trials."""

    def __post_init__(self) -> None:
        for name, values in self.space.items():
            if not isinstance(values, Range | list) or not values:
                raise InputError(f"The space of {name} must be a Range or a list, not {values!r}.")
            for value in (values.low, values.high) if isinstance(values, Range) else values:
                self.start.change(**{name: value})

    def follow(self, outcome: Callable[[Trial], Trial | None]) -> Progress:
        """Replay the search. ``outcome`` gives a trial with its scores, or None if it is to run."""
        progress, points = Progress(self.space), self._points()
        while not progress.waiting and (wave := self._wave(progress, points)):
            found = list(map(outcome, wave))
            progress.done += filter(None, found)
            progress.waiting = [t for t, result in zip(wave, found, strict=True) if not result]
        return progress

    def edges(self, progress: Progress) -> dict[str, str]:
        """The settings whose best value is at the "low" or "high" edge of what was searched.

        It is so if it is near the end of its range, or if no trial went beyond it. The end of what
        a setting allows is no edge.
        """
        found = {}
        for name, values in progress.space.items():
            if isinstance(values, Range) and (best := progress.best.changes[name]) is not None:
                places = [_place(values, trial.changes[name]) for trial in progress.done]
                place, (least, most) = _place(values, best), self._limits(name)
                if place >= min(1 - EDGE, max(places)) and best < most:
                    found[name] = "high"
                elif place <= max(EDGE, min(places)) and best > least:
                    found[name] = "low"
        return found

    def _wave(self, progress: Progress, points: Iterator[np.ndarray]) -> list[Trial]:
        first = len(progress.done)
        size = 2 if first < 4 else max(4, first // 4)
        edges = self.edges(progress) if self.widen and first >= min(SPREAD, self.trials) else {}
        last = self.trials + (MOST_EXTRA if edges and first >= self.trials else 0)
        if (size := min(size, last - first)) <= 0:
            return []
        progress.space = progress.space | {n: self._wider(progress, n, edges[n]) for n in edges}
        tried, wave = [trial.changes for trial in progress.done], list[Trial]()
        for number in range(first, first + size):
            # Rounding can repeat a trial, and a small space can run out of new ones.
            ideas = (self._changes(number, progress, point) for point in islice(points, 100))
            if (changes := next((each for each in ideas if each not in tried), None)) is not None:
                tried.append(changes)
                leader = progress.best.scores if first else ()
                wave.append(Trial(first + len(wave), changes, leader))
        return wave

    def _changes(self, number: int, progress: Progress, point: np.ndarray) -> Changes:
        if number == 0:
            return {name: getattr(self.start, name) for name in self.space}
        changes = {}
        for (name, values), place in zip(progress.space.items(), point, strict=False):
            if number >= SPREAD and number % 4 < 3 and isinstance(values, Range):
                best = np.clip(_place(values, progress.best.changes[name]), 0, 1)
                place = np.clip(best + NEAR * (2 * place - 1), 0, 1)
            changes[name] = _value(values, place)
        return changes

    def _points(self) -> Iterator[np.ndarray]:
        """Sobol's points, shifted by the seed. SciPy's own scrambling differs between versions."""
        width = max(len(self.space), 1)
        sobol = qmc.Sobol(width, scramble=False)
        shift = np.random.default_rng([self.seed, 5]).random(width)
        for power in count(6):
            yield from (sobol.random_base2(max(power - 1, 6)) + shift) % 1

    def _wider(self, progress: Progress, name: str, side: str) -> Range:
        """The range with room beyond the best value on one side, within what the setting allows."""
        values, (least, most) = progress.space[name], self._limits(name)
        assert isinstance(values, Range)
        place = np.clip(_place(values, progress.best.changes[name]), 0, 1)
        beyond = min(place - ROOM, 0) if side == "low" else max(place + ROOM, 1)
        end = min(max(_value(values, beyond), least), most)
        end = type(values.low)(end)
        return replace(values, low=end) if side == "low" else replace(values, high=end)

    def _limits(self, name: str) -> tuple[float, float]:
        setting = next(each for each in fields(self.start) if each.name == name)
        return setting.metadata.get("range", (-math.inf, math.inf))


def _place(values: Range, value: float | None) -> float:
    """Where a value lies in a range, from 0 at its low end to 1 at its high end."""
    if value is None:
        return 0.5
    scale = (lambda x: math.log(max(x, 1e-300))) if values.log else float
    return (scale(value) - scale(values.low)) / (scale(values.high) - scale(values.low))


def _value(values: Range | list[Any], place: float) -> Any:
    """The value at a place from 0 to 1. A real number has two significant digits."""
    if isinstance(values, list):
        return values[int(place * len(values))]
    low, high = values.low, values.high
    value = low * (high / low) ** place if values.log else low + (high - low) * place
    if not (isinstance(low, int) and isinstance(high, int)):
        rounded = float(f"{value:.2g}" if values.log else f"{value:.3g}")
        return min(max(rounded, low), high) if 0 <= place <= 1 else rounded
    if values.log and low.bit_count() == high.bit_count() == 1:
        return 2 ** max(round(math.log2(value)), 0)
    return round(value)
