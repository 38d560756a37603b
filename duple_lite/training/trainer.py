"""The one training loop of every model that learns from triplets (Algorithm 1 of DUPLE)."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from duple_lite import devices
from duple_lite.data.dataset import Likes
from duple_lite.errors import InputError, TrainingError
from duple_lite.models.base import TripletModel
from duple_lite.tensors.deferred import Rows
from duple_lite.training.optimiser import LazyAdam
from duple_lite.training.sampling import TripletSampler, by_user


class Trainer:
    """Trains ``model`` on the device where it is. It sees no held-out data."""

    def __init__(self, model: TripletModel, likes: Likes, seed: int = 0) -> None:
        settings = model.settings
        self.model, self.seed = model, seed
        self.sampler = TripletSampler(
            likes.matrix, settings.batch_size, settings.negatives, seed, model.device
        )
        self.optimiser = LazyAdam(model.parameters(), settings.learning_rate)
        self.penalty = settings.penalty / self.sampler.batch_size  # the loss is a mean
        self._looked_up: list[Any] = []
        self._replay: tuple[object, devices.Replay] = None, devices.Replay()

    def epochs(self) -> Iterator[dict[str, float]]:
        """Train, yielding each epoch's number, mean loss and seconds."""
        for epoch in range(1, self.model.settings.epochs + 1):
            start = time.perf_counter()
            with devices.seeded((self.seed * 65_537 + epoch) % 2**63, self.model.device):
                losses = self.steps(self.sampler.epoch()).cpu()
            if len(broken := (~losses.isfinite()).nonzero()):
                raise TrainingError(
                    f"The loss stopped being a number at step {int(broken[0]) + 1} of epoch "
                    f"{epoch}. Try a lower learning_rate."
                )
            seconds = time.perf_counter() - start
            yield {"epoch": epoch, "loss": float(losses.mean()), "seconds": seconds}

    def step(self, batch: Tensor) -> Tensor:
        """Learn from one batch (3, batch), and return its loss."""
        return self.steps(batch[None])[0]

    def steps(self, batches: Tensor) -> Tensor:
        """Learn from batches (steps, 3, batch) of a user, a liked item and a negative.

        It returns their losses, without waiting for the device.
        """
        batches = by_user(batches) if self.model.groups_triplets else batches
        learn = self._replayed(batches.shape[2]) if self.model.replayable else self._learn
        with self._training():
            return torch.stack([learn(batch) for batch in batches])

    def _learn(self, batch: Tensor) -> Tensor:
        loss = self.model.loss(batch[0], batch[1:].T.contiguous())
        self.optimiser.step(loss, self._penalties())
        return loss.detach()

    def _replayed(self, size: int) -> Callable[[Tensor], Tensor]:
        """``_learn``, which a GPU records afresh whenever a number that it rests on changes."""
        key = (size, self.model.settings, self.optimiser.learning_rate, self.penalty)
        if key != self._replay[0]:
            self._replay = key, devices.Replay()
        return partial(self._replay[1], self._learn)

    @contextmanager
    def _training(self) -> Iterator[None]:
        """Turn on dropout and gradients, and note what each embedding is asked for."""
        with ExitStack() as stack, torch.enable_grad():
            stack.callback(self.model.train().eval)
            for module in self.model.modules():
                if self.penalty and isinstance(module, nn.Embedding):
                    note = module.register_forward_hook(
                        lambda *call: self._looked_up.append(call[2])
                    )
                    stack.enter_context(note)
            yield

    def _penalties(self) -> list[tuple[Tensor, Tensor]]:
        """The rows that were looked up, each with the gradient of penalty / 2 × ‖row‖²."""
        found, self._looked_up = self._looked_up, []
        if self.penalty and not found:
            raise InputError(
                f"penalty applies to the rows that a loss looks up by calling an nn.Embedding, and "
                f"{type(self.model).__name__}.loss called none. Call one, or set penalty=0."
            )
        pairs = [
            (rows.table, rows.counts[:, None]) if isinstance(rows, Rows) else (rows, 1)
            for rows in found
        ]
        return [(x, x.detach() * (self.penalty * count)) for x, count in pairs if x.requires_grad]
