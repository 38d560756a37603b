"""DUPLE's training speed between two marks: its dense form, and its bare matrix products."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity
from torch.utils._python_dispatch import TorchDispatchMode

from benchmarks.shapes import small
from benchmarks.steps import trainer_of
from benchmarks.timing import Figures, side_by_side
from duple_lite.models.base import pairwise_loss
from duple_lite.models.duple import Duple
from duple_lite.models.duple.equations import precision_preference
from duple_lite.tensors.deferred import computed
from duple_lite.tensors.products import unit

REPEATS = 7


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
        if operation.overloadpacket.__name__ in ("mm", "addmm", "bmm"):
            self.calls.append(partial(operation, *(x.detach() for x in args), **(kwargs or {})))
        return operation(*args, **(kwargs or {}))

    def again(self, times: int) -> None:
        """Run them alone."""
        for call in self.calls * times:
            call()


def measure(device: torch.device) -> Figures:
    """Both forms from the same start, with the same batch size and threads.

    The fast form is timed over whole epochs, sampling included, and the dense over single steps.
    """
    data = small()
    fast, dense = (trainer_of(kind, data.likes, device) for kind in (Duple, DenseDuple))
    batches, epochs = fast.sampler.epoch(), fast.epochs()
    with Products() as products:
        loss = fast.step(batches[0])
    torch.testing.assert_close(loss, dense.step(batches[0]))
    epoch, dense_step, bare = side_by_side(
        lambda: next(epochs),
        lambda: dense.step(batches[0]),
        lambda: products.again(len(batches)),
        repeats=REPEATS,
    )
    step, size = epoch / len(batches), batches.shape[2]
    return {
        "data": data.name,
        "batch size": size,
        "triplets a second": size / step,
        "triplets a second, dense form": size / dense_step,
        "times the dense form": dense_step / step,
        "milliseconds a step": 1e3 * step,
        "milliseconds of its matrix products": 1e3 * bare / len(batches),
        "times its matrix products": epoch / bare,
        "times the dense form, were it only those products": dense_step * len(batches) / bare,
    }
