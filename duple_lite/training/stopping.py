"""Running epochs until validation stops improving, and going back to the best one."""

from collections.abc import Callable, Iterable, Sequence

import pandas as pd
from torch import Tensor
from tqdm import tqdm

from duple_lite.models.base import Model
from duple_lite.settings import Settings

Row = dict[str, float]
Watcher = Callable[[Model], Row]
"""Called after each epoch. What it returns joins that epoch's row of the history."""
Validator = Callable[[Model], tuple[float, Settings, Row]]
"""Gives a model's validation score (higher is better), the settings that reach it, and metrics."""
Hopeless = Callable[[list[float]], bool]
"""Says from the validation scores so far whether to give up."""


class EarlyStopping:
    """Remembers the epoch at which a model did best on validation."""

    def __init__(
        self, validate: Validator, patience: float, hopeless: Hopeless | None = None
    ) -> None:
        self.validate, self.patience, self.hopeless = validate, patience, hopeless
        self.scores: list[float] = []
        self.best_epoch = 0
        self._best: tuple[Settings, dict[str, Tensor]] | None = None

    @property
    def exhausted(self) -> bool:
        """Whether the last ``patience`` epochs have brought nothing better, or it is hopeless."""
        waited = len(self.scores) - self.best_epoch
        return waited >= self.patience or bool(self.hopeless and self.hopeless(self.scores))

    def update(self, model: Model) -> Row:
        """Measure the model after an epoch, and return its validation metrics.

        Once it is exhausted its choice is final, even if training goes on for another stopper.
        """
        score, settings, metrics = self.validate(model)
        better = not self.best_epoch or (
            not self.exhausted and score > self.scores[self.best_epoch - 1]
        )
        self.scores.append(score)
        if better:
            self.best_epoch = len(self.scores)
            self._best = settings, {key: x.clone() for key, x in model.state_dict().items()}
        return metrics

    def restore(self, model: Model) -> None:
        """Put the model back as it was at its best. Its settings then hold that epoch."""
        if self._best:
            settings, state = self._best
            model.load_state_dict(state)
            model.settings = settings.change(epochs=self.best_epoch)


def run_epochs(
    model: Model,
    epochs: Iterable[Row],
    stoppers: Sequence[EarlyStopping] = (),
    *,
    total: int | None = None,
    progress: bool = False,
    watch: Watcher | None = None,
) -> pd.DataFrame:
    """Run ``epochs`` until they end or all ``stoppers`` are exhausted, and return the history."""
    rows = []
    with tqdm(epochs, type(model).__name__, total, unit="epoch", disable=not progress) as bar:
        for row in bar:
            row |= watch(model) if watch else {}
            for stopper in stoppers:
                row |= stopper.update(model)
            rows.append(row)
            shown = [key for key in row if key in ("loss", "rmse") or "ndcg" in key][:2]
            bar.set_postfix({key: f"{row[key]:.3f}" for key in shown}, refresh=False)
            if stoppers and all(stopper.exhausted for stopper in stoppers):
                break
    return pd.DataFrame(rows)
