"""RecTools' SASRec. RecTools needs older libraries, so this runs in an environment of its own."""

import logging
import warnings
from functools import cache
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
import torch
from pytorch_lightning import Trainer, seed_everything
from rectools.dataset import Dataset
from rectools.models import SASRecModel
from rectools.models.nn.transformers.lightning import TransformerLightningModule
from torch import Tensor
from torch.nn.functional import cross_entropy

from benchmarks.peers_models import Scored, Stages, Task

HISTORIES_IN_A_STAGE = 20_000
"""Validation comes after about so many, since with few users an epoch is only a few steps."""
KEPT = 10
"""Only each user's best items are asked for, since the measure reads no others."""
PLACES_AT_ONCE = 256


class QuickSoftmax(TransformerLightningModule):
    """RecTools' softmax loss, computed without the padding and in pieces that fit the cache.

    It is several times quicker on a CPU, so the times that we record favour SASRec.
    """

    def training_step(self, batch: dict[str, Tensor], batch_idx: int) -> Tensor:
        items, real = self.torch_model.item_model.get_all_embeddings(), batch["y"] != 0
        states, wanted = self.torch_model.encode_sessions(batch, items)[real], batch["y"][real]
        size = len(wanted) if wanted.is_cuda else PLACES_AT_ONCE
        pieces = zip(states.split(size), wanted.split(size), strict=True)
        losses = [cross_entropy(state @ items.T, y, reduction="sum") for state, y in pieces]
        return torch.stack(losses).sum() / len(wanted)


def quiet_trainer() -> Trainer:
    """A trainer that prints and saves nothing. It takes a GPU if there is one."""
    off = ["enable_checkpointing", "enable_progress_bar", "enable_model_summary", "logger"]
    return Trainer(devices=1, **dict.fromkeys(off, False))


def stages(task: Task, **settings: Any) -> Stages:
    """Two blocks of self-attention, trained by a full softmax.

    It reads a user's last 50 likes, or fewer if that covers the whole history of nine in ten.
    """
    logging.disable(logging.INFO)
    warnings.filterwarnings("ignore", module="pydantic|pytorch_lightning|rectools")
    seed_everything(task.seed)
    likes = task.likes
    assert likes.times is not None
    users, items = likes.matrix.nonzero()
    ties = np.random.default_rng(task.seed).random(len(users))
    order = pd.to_datetime(np.lexsort((ties, likes.times)).argsort(), unit="s")
    log = pd.DataFrame({"user_id": users, "item_id": items, "weight": 1.0, "datetime": order})
    data = Dataset.construct(log)
    model = SASRecModel(
        n_blocks=2,
        n_heads=1,
        session_max_len=min(50, int(np.quantile(np.bincount(users), 0.9))),
        get_trainer_func=quiet_trainer,
        lightning_module_type=QuickSoftmax,
        **settings,
    )

    def scores(rows: Tensor) -> Tensor:
        found, everyone = torch.full((len(rows), len(likes.items)), -1e9), best()
        listed = everyone[everyone["user_id"].isin(rows.numpy())]
        places = pd.Index(rows.numpy()).get_indexer(listed["user_id"])
        found[places, listed["item_id"].tolist()] = -torch.tensor(listed["rank"].to_numpy("f4"))
        return found

    @cache
    def best() -> pd.DataFrame:
        return model.recommend(np.unique(users), data, KEPT, filter_viewed=True)

    more = max(5, HISTORIES_IN_A_STAGE // len(likes.users))
    for epochs in count(more, more):
        model.fit_partial(data, more, more)
        best.cache_clear()
        yield epochs, Scored(likes, scores, len(likes.items))
