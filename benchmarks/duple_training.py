"""DUPLE's training speed between two marks: its dense form, and its bare matrix products."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity
from torch.utils._python_dispatch import TorchDispatchMode

from benchmarks.shapes import small
from benchmarks.steps import stepping, trainer_of
from benchmarks.timing import Figures, side_by_side
from duple_lite.data import named
from duple_lite.data.dataset import Dataset
from duple_lite.models import MODELS, model_class
from duple_lite.models.base import TripletModel, pairwise_loss
from duple_lite.models.duple import Duple
from duple_lite.models.duple.equations import precision_preference
from duple_lite.tensors.deferred import computed
from duple_lite.tensors.products import unit

REPEATS = 7
LARGE_BATCH, DENSE_BATCH = 8192, 512
PRODUCTS = ("mm", "addmm", "bmm", "convolution", "convolution_backward")


class DenseDuple(Duple):
    """The same loss, from the attributes x attributes matrix (WV)(WV)ᵀ of every triplet."""

    def loss(self, users: Tensor, items: Tensor) -> Tensor:
        W, embedded = self.to_attributes, computed(self.items(items))
        mean, factor = computed(self.distribution(users))
        t, mapped = self.bags.dense(items), W @ factor
        offsets = t - unit(mean @ W.T)[:, None]
        specific = -((offsets @ (mapped @ mapped.mT)) * offsets).sum(-1)
        similarity = cosine_similarity(embedded[:, :1] @ W.T, t, dim=-1)
        general = precision_preference(embedded, mean, factor)
        return pairwise_loss(general) + pairwise_loss(specific) + pairwise_loss(similarity)


class Products(TorchDispatchMode):
    """Keeps the matrix products that run within it, forward and backward, to run them again."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: list[Callable[[], Tensor]] = []

    def __torch_dispatch__(
        self, operation: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if operation.overloadpacket.__name__ in PRODUCTS:
            self.calls.append(
                partial(
                    operation,
                    *(x.detach() if isinstance(x, Tensor) else x for x in args),
                    **(kwargs or {}),
                )
            )
        return operation(*args, **(kwargs or {}))

    def again(self, times: int) -> None:
        """Run them alone."""
        for call in self.calls * times:
            call()


def measure(device: torch.device) -> Figures:
    """DUPLE at its default batch on a small data set."""
    return _beside_the_dense_form(small(), Duple.defaults.batch_size, device)


def large_batch(device: torch.device) -> Figures:
    """DUPLE at a large batch on MovieLens 1M, and every other trained model's speed there."""
    if not named.is_available("ml-1m"):
        return {"not run": "it needs ml-1m in the data folder"}
    data = named.load("ml-1m")
    kinds = {name: model_class(name) for name in MODELS}
    trainers = {
        name: trainer_of(kind, data.likes, device, batch_size=LARGE_BATCH)
        for name, kind in kinds.items()
        if issubclass(kind, TripletModel)
    }
    batches = trainers["duple"].sampler.epoch()[:10]
    times = side_by_side(*(stepping(each, batches) for each in trainers.values()))
    rates = {name: batches[:, 0].numel() / time for name, time in zip(trainers, times, strict=True)}
    return _beside_the_dense_form(data, LARGE_BATCH, device) | {
        "triplets a second, by model": rates
    }


def _beside_the_dense_form(data: Dataset, size: int, device: torch.device) -> Figures:
    """Both forms from the same start, with the same threads.

    The fast form is timed over whole epochs, sampling included, and the dense over single steps.
    Those have at most ``DENSE_BATCH`` triplets, because a larger batch would need tens of gigabytes
    and be no quicker for each triplet.
    """
    fast, dense = (
        trainer_of(kind, data.likes, device, batch_size=size) for kind in (Duple, DenseDuple)
    )
    batches, epochs = fast.sampler.epoch(), fast.epochs()
    some = batches[0, :, :DENSE_BATCH]
    torch.testing.assert_close(fast.step(some), dense.step(some))
    with Products() as products:
        fast.step(batches[0])
    epoch, dense_step, bare = side_by_side(
        lambda: next(epochs),
        lambda: dense.step(some),
        lambda: products.again(len(batches)),
        repeats=REPEATS,
    )
    rate, dense_rate = batches[:, 0].numel() / epoch, some.shape[1] / dense_step
    return {
        "data": data.name,
        "batch size": batches.shape[2],
        "triplets a second": rate,
        "triplets a second, dense form": dense_rate,
        "times the dense form": rate / dense_rate,
        "milliseconds a step": 1e3 * epoch / len(batches),
        "milliseconds of its matrix products": 1e3 * bare / len(batches),
        "times its matrix products": epoch / bare,
        "times the dense form, were it only those products": rate / dense_rate * epoch / bare,
    }
